#!/usr/bin/env bash
# Draws the table of the `cpu` group, from any Markdown file that has it, as SVG:
#
#   benchmarks/chart.sh docs/performance.md >docs/performance.svg
set -euo pipefail
if (($# != 1)); then
  echo "usage: $0 TABLES.md >CHART.svg" >&2
  exit 2
fi

# The kernel's name and each peer's ratio, as CSV under a line of names.
ratios=$(awk -F ' *[|] *' '
  /^[|] Kernel .* Best peer . Sunda/ {
    for (i = 3; i < NF - 1; i++) if (index($i, " / Sunda")) columns[++count] = i
  }
  count && !/^[|]/ { exit }
  count && !/^[|] -/ {
    printf "%s", $2
    for (i = 1; i <= count; i++) printf ",%s", $columns[i]
    print ""
  }' "$1" | sed -E 's/[*]| . Sunda//g; s/([0-9])x/\1/g')
if [[ ! $ratios ]]; then
  echo "$0: $1 has no table of the cpu group; ./dev bench cpu prints one" >&2
  exit 1
fi

# There is no background, and the colours show on white and on black.
gnuplot <<END
\$ratios <<DATA
$ratios
DATA
rows = |\$ratios| - 1
set terminal svg size 760, 100 + 19 * rows font "sans-serif,14" noenhanced name "Ratios"
set datafile separator ","
set linetype 1 linecolor "#d95f02" pointtype 7
set linetype 2 linecolor "#2b8cd6" pointtype 5
set linetype 3 linecolor "#1b9e77" pointtype 9
ink = "#7d8590"
set border 1 linecolor rgb ink
set tics nomirror scale 0 textcolor rgb ink
set grid xtics ytics linetype 1 linecolor rgb ink linewidth 0.2
set key above horizontal reverse Left samplen 1 textcolor rgb ink
set logscale x 2
set format x "%gx"
set xlabel "The peer's time over Sunda's. Right of the line, Sunda is faster." textcolor rgb ink
set yrange [rows - 0.4:-0.6]
set arrow from first 1, graph 0 to first 1, graph 1 nohead linecolor rgb ink linewidth 1.5
plot for [peer = 2:*] \$ratios using peer:0:ytic(1) title columnheader(peer) pointsize 0.8
END
