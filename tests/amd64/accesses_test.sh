#!/usr/bin/env bash
# Holds `cpu` to the interpreter on each kind and stride of access, and on loops over rows whose
# accesses overlap by each distance. The back end has a way of its own for each.
# The argument, if any, is how many random loops to add.
set -euo pipefail
source tests/amd64/programs.sh

# The roots make lanes worth having. The arrays end where the items' elements do.
strided() {
  local kind=$1 stride=$2 items=75
  local reach=$(((items - 1) * ${stride#-}))
  cat <<END
; run: ${kind}_by_$stride<$items>(make_$kind($((reach + 1))), make_$kind($((reach + 1))), [0*$items]) exits 0
func ${kind}_by_$stride(from: ${kind}[], to: ${kind}[], roots: f32[], i: i32) {
  scaled = Mul i, $stride
  at = Add scaled, $((stride < 0 ? reach : 0))
  back = Sub $reach, at
  x = from[at]
  to[back] = x
  f: f32 = Convert i
  r1 = Sqrt f
  r2 = Sqrt r1
  roots[i] = r2
  Return
}
END
}

# row NAME FROM-KIND TO-KIND TEST BODY [EXPECTED]: BODY sees j, and `at` = j + d.
row() {
  local name=$1_$2_$3 from=$2 to=$3 other=\$0 d
  [[ $from == "$to" ]] || other="make_$to(60)"
  for d in -9 -8 -7 -1 0 1 7 8 9 30; do
    echo "; run: $name(make_$from(60), $other, $d, 9, 50)"
  done
  cat <<END
; run: $name(make_$from(60), make_$to(60), 1, 9, 50) ${6-exits 0}
; run: $name(make_$from(60), make_$to(60), 0, 0, 8) ${6-exits 0}
; run: $name(make_$from(60), make_$to(60), 0, 5, -2147483647) exits 0
; run: $name(make_$from(60), make_$to(60), -2147483600, 2147483600, 2147483646)
func $name(a: ${from}[], b: ${to}[], d: i32, first: i32, n: i32) -> i32 {
  Goto loop(first)
loop(j):
  more = $4 j, n
  If more, body, done
body:
  at = Add j, d
${5//; /$'\n'}
  Goto latch
latch:
  next = Add j, 1
  Goto loop(next)
done:
  Return j
}
END
}

# Loads, and stores that may depend on them, near the counter or not.
random_row() {
  local body='v0 = a[j]' k index array
  for ((k = 1; k <= 2 + RANDOM % 4; k++)); do
    pick "Add j, $((RANDOM % 19 - 9))" 'Add j, 0' 'Add at, 0' 'Add at, 1' 'Add d, 20' 'Sub 59, j' \
      'Max at, 15' 'Min j, 33' && index=$picked
    pick a b && array=$picked
    body+="; k$k = $index"
    pick load load store store 'store if'
    case $picked in
      load) body+="; x$k = ${array}[k$k]; v$k = Sub x$k, v$((k - 1))" ;;
      store) body+="; ${array}[k$k] = v$((k - 1)); v$k = Neg v$((k - 1))" ;;
      *)
        pick "Lt v$((k - 1)), 9" 'Lt j, 30' 'Ne at, 21' 'Lt d, 1'
        body+="; v$k = Neg v$((k - 1)); is$k = $picked; If is$k, yes$k, no$k; yes$k:"
        body+="; ${array}[k$k] = v$k; Goto no$k; no$k:"
        ;;
    esac
  done
  pick "${kinds[@]}"
  row "random$1" "$picked" "$picked" Lt "$body" ''
}

{
  RANDOM=1
  for ((n = 0; n < ${1-30}; n++)); do random_row "$n"; done
  for kind in "${kinds[@]}"; do
    maker "$kind"
    for stride in -40 -5 -2 -1 2 3 4 5 6 40; do strided "$kind" "$stride"; done
  done
  for kind in i8 i16 i32 f64; do
    row shift "$kind" "$kind" Lt 'x = a[j]; y = Add x, x; b[at] = y'
    row inclusive "$kind" "$kind" Le 'x = a[at]; y = Add x, x; b[j] = y'
    row store_then_load "$kind" "$kind" Lt 'b[j] = 5; x = a[at]; y = Add x, x; b[j] = y'
    row two_stores "$kind" "$kind" Lt 'a[j] = 5; b[at] = 7'
    row one_element "$kind" "$kind" Lt 'x = a[20]; y = b[at]; z = Add x, y; b[at] = z'
    row sometimes "$kind" "$kind" Lt \
      'x = a[at]; low = And j, 3; is = Ne low, 0; If is, store, latch; store:; b[j] = x'
  done
  row channels u8 u8 Lt 'k = Add j, j; x = a[k]; k1 = Add k, 1; y = a[k1]; b[k] = y; b[k1] = x' ''
  row spilling_channels u8 u8 Lt 'k = Add j, j; x = b[k]; k2 = Add k, 2; y = Add x, 1; b[k2] = y' ''
  row clamped i8 i32 Lt 'low = Max at, 12; k = Min low, 40; x = a[k]; b[j] = x'
  row looked_up u8 i16 Lt 'k = a[j]; m = And k, 31; x = a[m]; b[at] = x'
  row masked i8 i32 Lt 'x = a[at]; y = And x, 255; b[j] = y'
  row masked_and_kept i16 i32 Lt 'x = a[at]; y = And x, 65535; z = Add x, y; b[j] = z'
} | check_on_cpu
