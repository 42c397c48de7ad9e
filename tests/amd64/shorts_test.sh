#!/usr/bin/env bash
# Holds `cpu` to the interpreter on arithmetic over bytes and shorts, which it keeps in narrow lanes
# where the values fit. The argument, if any, is how many random programs to run.
set -euo pipefail
source tests/amd64/programs.sh

items=300
narrow=(i8 u8 u8 i16 u16)

random_kernel() {
  local body='v0 = a[i]; next = Add i, 1; v1 = a[next]; v2 = b[i]' n x y a b out
  for ((n = 3; n < 5 + RANDOM % 9; n++)); do
    x=v$((n - 1))
    pick "v$((RANDOM % n))" "v$((RANDOM % 3))" 1 3 -2 127 128 255 256 -257 32767 32768 65535 && y=$picked
    pick Add Sub Mul And And Or Xor Min Max unary shift shift select select
    case $picked in
      unary) pick Neg Not Abs && body+="; v$n = $picked $x" ;;
      shift) pick Shl Shr UShr && body+="; v$n = $picked $x, $((RANDOM % 3 ? RANDOM % 9 : RANDOM % 18))" ;;
      select)
        pick Eq Ne Lt Le Below && body+="; p$n = $picked $x, $y"
        pick And Or Xor && body+="; q$n = Lt v0, v1; c$n = $picked p$n, q$n"
        pick 0 "$y" v2 && body+="; v$n = Select c$n, v$((RANDOM % n)), $picked"
        ;;
      *) body+="; v$n = $picked $x, $y" ;;
    esac
  done
  pick "${narrow[@]}" && a=$picked
  pick "${narrow[@]}" && b=$picked
  pick "${narrow[@]}" i32 && out=$picked
  pick "out[i] = v$((n - 1))" "long: i64 = Convert v2; wide[i] = long; out[i] = v$((n - 1))"
  cat <<END
; run: kernel$1<$items>(make_$a($((items + 1))), make_$b($items), [0*$items], [0*$items]) exits 0
func kernel$1(a: ${a}[], b: ${b}[], out: ${out}[], wide: i64[], i: i32) {
${body//; /$'\n'}
${picked//; /$'\n'}
  Return
}
END
}

{
  RANDOM=1
  for kind in i8 u8 i16 u16; do maker "$kind"; done
  for ((n = 0; n < ${1-300}; n++)); do random_kernel "$n"; done
} | check_on_cpu
expect_instruction 'vp(add|sub|mull|mins|maxs|cmpgt)[bw]' 4 kernel{0..19}
