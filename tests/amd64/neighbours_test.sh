#!/usr/bin/env bash
# Holds `cpu` to the interpreter where each item accesses neighbouring elements, in a record or along
# a row. The back end joins such accesses, which moves them past others.
# The argument, if any, is how many random records, pixels and loops to add.
set -euo pipefail
source tests/amd64/programs.sh

items=43

# The roots make lanes worth having.
roots='f: f32 = Convert i; r1 = Sqrt f; r2 = Sqrt r1; r3 = Sqrt r2; r4 = Sqrt r3; roots[i] = r4'

# on_two_arrays NAME KIND ELEMENTS-PER-ITEM BODY RESULT: it is run with `b` apart from `a`, and as `a`.
on_two_arrays() {
  local name=$1 kind=$2 data="make_$2($(($3 * items)))"
  cat <<END
; run: $name<$items>($data, $data, [0*$items], [0*$items]) exits 0
; run: $name<$items>($data, \$0, [0*$items], [0*$items]) exits 0
func $name(a: ${kind}[], b: ${kind}[], out: $(type_of "$kind")[], roots: f32[], i: i32) {
${4//; /$'\n'}
${roots//; /$'\n'}
  out[i] = $5
  Return
}
END
}

# Runs of loads and stores, in any direction, on an item's own 24 elements of two arrays or one.
random_record() {
  local name=record$1 body='' n=0 run k array what first step length
  pick "${kinds[@]}" i32 f64 && local kind=$picked
  pick 'which = Add i, 0' 'which = Sub 42, i' 'far = Mul i, 17; which = Rem far, 43'
  body+="$picked; start = Mul which, 24; v0: $(type_of "$kind") = 1"
  for ((run = 2 + RANDOM % 4; run > 0; run--)); do
    pick a b && array=$picked
    pick load store && what=$picked
    pick 2 3 4 4 5 8 16 && length=$picked
    pick 1 1 1 -1 && step=$picked
    first=$((RANDOM % (25 - length) + (step < 0 ? length - 1 : 0)))
    for ((k = 0; k < length; k++, n++)); do
      body+="; k$n = Add start, $((first + step * k))"
      # Now and then another access comes between.
      local this=$what on=$array
      ((RANDOM % 9)) || { pick load store && this=$picked && pick a b && on=$picked; }
      if [[ $this == load ]]; then
        body+="; x$n = Load $kind, $on, k$n; v$((n + 1)) = Sub x$n, v$n"
      else
        body+="; Store $kind, $on, k$n, v$n; v$((n + 1)) = Sub 3, v$n"
      fi
    done
  done
  on_two_arrays "$name" "$kind" 24 "$body" "v$n"
}

# pixel NAME KIND STRIDE 'LOADS' 'STORES': those channels, in that order. The arrays end with the last
# pixel.
pixel() {
  local name=$1 kind=$2 stride=$3 n=0 k
  local body="scaled = Mul i, $stride; start = Add scaled, $((stride < 0 ? -stride * (items - 1) : 0))"
  body+='; v0: i32 = 77'
  for k in $4; do
    body+="; k$n = Add start, $k; x$n = Load $kind, a, k$n; v$((n + 1)) = Sub x$n, v$n"
    ((++n))
  done
  for k in $5; do
    body+="; k$n = Add start, $k; Store $kind, b, k$n, v$n; v$((n + 1)) = Mul v$n, 37"
    ((++n))
  done
  on_two_arrays "$name" "$kind" "${stride#-}" "$body" "v$n"
}

random_pixel() {
  local kind stride list k lists=('' '')
  pick i8 u8 i16 u16 && kind=$picked
  pick 2 2 3 3 4 4 5 -2 -3 && stride=$picked
  for list in 0 1; do
    local first=$RANDOM
    for ((k = 0; k < ${stride#-} + (RANDOM % 4 == 0 ? RANDOM % 3 - 1 : 0); k++)); do
      lists[list]+=" $(((first + k) % ${stride#-}))"
    done
  done
  pixel "pixel$1" "$kind" "$stride" "${lists[@]}"
}

# A loop whose trips access each other's elements, so that lanes along it must keep their order.
random_trips() {
  local kind stride k n=0 offset
  pick "${kinds[@]}" i32 && kind=$picked
  pick 1 2 2 3 4 4 -2 && stride=$picked
  local body="scaled = Mul j, $stride; start = Add scaled, $((stride < 0 ? -stride * 150 : 0)); v0 = Load $kind, x, j"
  offset=$((4 + RANDOM % 4))
  for ((k = 3 + RANDOM % 4; k > 0; k--, n++)); do
    # Mostly a run of neighbours, with one of them a trip behind.
    pick $((offset + n)) $((offset + n)) $((offset + n - 1)) $((offset - stride)) && body+="; k$n = Add start, $picked"
    if ((RANDOM % 8)); then
      body+="; Store $kind, a, k$n, v$n; v$((n + 1)) = Add v$n, v0"
    else
      body+="; x$n = Load $kind, a, k$n; v$((n + 1)) = Sub x$n, v$n"
    fi
  done
  cat <<END
; run: trips$1(make_$kind(640), make_$kind(150), 150)
func trips$1(a: ${kind}[], x: ${kind}[], n: i32) {
  Goto loop(0)
loop(j):
  more = Lt j, n
  If more, body, done
body:
${body//; /$'\n'}
  next = Add j, 1
  Goto loop(next)
done:
  Return
}
END
}

# walk NAME KIND TEST BODY: BODY sees `at`, which goes along the item's row, and gives `x`. The loop
# carries two values that change places.
walk() {
  local name=$1_$2 kind=$2 type range
  type=$(type_of "$kind")
  local data="make_$kind($((14 * items)))"
  for range in '0, 0' '0, 3' '0, 4' '2, 13' '3, -2147483647'; do
    echo "; run: $name<$items>($data, $data, [0*$items], [0*$items], $range)"
  done
  cat <<END
; run: $name<$items>($data, \$0, [0*$items], [0*$items], 1, 12)
func $name(a: ${kind}[], b: ${kind}[], out: ${type}[], roots: f32[], first: i32, n: i32, i: i32) {
  start = Mul i, 14
  one: $type = 1
  Goto loop(first, one, one)
loop(j, p, q):
  more = $3 j, n
  If more, body, done
body:
  at = Add start, j
${4//; /$'\n'}
  difference = Sub x, q
  next = Add j, 1
  Goto loop(next, difference, p)
done:
${roots//; /$'\n'}
  out[i] = q
  Return
}
END
}

{
  RANDOM=1
  for ((n = 0; n < ${1-60}; n++)); do random_record "$n" && random_pixel "$n"; done
  for ((n = 0; n < ${1-60}; n++)); do random_trips "$n"; done
  pixel rgb u8 3 '0 1 2' '2 1 0'
  for kind in "${kinds[@]}"; do
    maker "$kind"
    walk sum "$kind" Lt "x = Load $kind, a, at"
    walk copy "$kind" Lt "x = Load $kind, a, at; Store $kind, b, at, x"
    walk delay "$kind" Le "x = Load $kind, a, at; Store $kind, b, at, p"
    walk backwards "$kind" Lt "k = Sub start, j; back = Add k, 13; x = Load $kind, a, back; Store $kind, b, at, x"
  done
} | check_on_cpu
expect_instruction vshufps 6 record{0..14}
expect_instruction vextracti128 1 copy_f32
expect_instruction 'vpor.*ymm' 1 rgb
