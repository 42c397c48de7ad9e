#!/usr/bin/env bash
# A quick run still checks each peer's answers against the JVM's.
set -euxo pipefail
out=$TEST_TMPDIR/out

benchmarks/benchmarks compile call --quick >"$out"
grep 'not measurements' "$out"
# The tables have a figure in every cell of every kernel's row.
[[ $(grep -cE '^\| [a-zA-Z]+ +(\| +[0-9.]+ ){6}(\| +[0-9.]+x ){4}\|$' "$out") == 26 ]]
grep -E '^\| add +\| +[0-9.]+ \|' "$out"

# There are four times and four ratios where ISPC is installed.
benchmarks/benchmarks cpu --quick >"$out"
[[ $(grep -cE '^\| [a-zA-Z]+ +(\| +[0-9.]+ ){3,4}(\| +[0-9.]+x ){3,4}\|$' "$out") == 26 ]]
benchmarks/chart.sh "$out" >"$out.svg"
[[ $(grep -cE '>(HotSpot|OpenMP|saxpy|newton|Geometric mean)</text>' "$out.svg") == 5 ]]

benchmarks/benchmarks objects --quick >"$out"
[[ $(grep -cE '^\| (bodies|rays) +(\| +[0-9.]+ ){3}(\| +[0-9.]+x ){2}\|$' "$out") == 2 ]]

benchmarks/benchmarks interfaces --quick >"$out"
[[ $(grep -cE '^\| (add|map|sum|objects)[0-9, ]+(\| +[0-9.]+ ){3}\|' "$out") == 8 ]]
[[ $(grep -cE '^\| (add|map)[0-9, ]+(\| +[0-9.]+ ){4}\|$' "$out") == 2 ]]

benchmarks/benchmarks cpu-avx2 spmv --quick >"$out"
[[ $(grep -oE '^\| [a-zA-Z]+' "$out" | xargs) == '| Kernel | spmv | Geometric' ]]

benchmarks/benchmarks streams --quick --benchmark_filter='saxpy|grayscale|dot|earlyMatch|noStream' >"$out"
[[ $(grep -cE '^\| (saxpy|grayscale|dot) +(\| +[0-9.]+ ){4}(\| +[0-9.]+x ){2}\|$' "$out") == 3 ]]
[[ $(grep -cE '^\| (earlyMatch|noStream) +(\| +[0-9.]+ ){2}\| +[0-9.]+x \|$' "$out") == 2 ]]
# Twelve calls take at least twelve times the best, but for rounding.
awk -F '|' '/^\| (saxpy|grayscale|dot) / && ($3 < 11 * $5 || $4 < 11 * $6) { exit 1 }' "$out"

# These need NVIDIA's tools, and say so if one is missing.
if benchmarks/benchmarks nvrtc spmv --quick >"$out" 2>&1; then
  grep -E '^\| spmv +(\| +[0-9.]+ ){4}(\| +[0-9.]+x ){2}\|$' "$out"
else
  grep -E 'libnv.*cannot open shared object' "$out"
fi
if benchmarks/benchmarks sass spmv --quick >"$out" 2>&1; then
  grep -E '^\| spmv +(\| +[0-9.]+ ){6}(\| +[0-9.]+x ){2}\|$' "$out"
else
  grep -E 'no CUDA toolkit|nvdisasm is not on PATH' "$out"
fi

benchmarks/benchmarks spvm 2>"$out" && exit 1
grep 'spvm is no group, kernel or option' "$out"
