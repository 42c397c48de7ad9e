#!/usr/bin/env bash
# Holds `cpu` to the interpreter on a loop over a row that has another loop inside, among arrays of
# arrays whose rows may be short, or overlap others.
# The argument, if any, is how many random nests to add.
set -euo pipefail
source tests/amd64/programs.sh

# rows_KIND(last) has nine rows of 60 elements, and then `last`.
row_maker() {
  cat <<END
func rows_$1(last: $1[]) -> ref[] {
  rows = NewArray Rows, 10
  Goto loop(0)
loop(k):
  more = Lt k, 9
  If more, body, done
body:
  row = Call make_$1(60)
  rows[k] = row
  next = Add k, 1
  Goto loop(next)
done:
  rows[9] = last
  Return rows
}
END
}

# nest NAME KIND BEFORE TRIP AFTER: BEFORE gives `start`, each TRIP makes `v` of `s`, and AFTER
# sees the last `s`. All see j, and TRIP also k and `row`.
nest() {
  local name=$1 kind=$2 last range
  for range in '4, 47, 10' '0, 8, 5' '4, 47, 0' '4, 47, 11' '20, 70, 3'; do
    echo "; run: $name([0..70], [9..79], make_$kind(60), rows_$kind(\$2), $range)"
  done
  # After one launch whose arrays overlap, no later one is assumed to be without.
  pick \$0 \$0+1 \$1 \$1+3
  for last in "make_$kind(29)" null "$picked" \$0+1; do
    echo "; run: $name([0..70], [9..79], $last, rows_$kind(\$2), 4, 47, 10)"
  done
  cat <<END
func $name(out: ${kind}[], a: ${kind}[], ninth: ${kind}[], rows: ref[], first: i32, n: i32, trips: i32) {
  Goto outer(first)
outer(j):
  more = Lt j, n
  If more, body, done
body:
${3//; /$'\n'}
  Goto inner(0, start)
inner(k, s):
  goes_on = Lt k, trips
  If goes_on, trip, after
trip:
  row: ${kind}[] = rows[k]
${4//; /$'\n'}
  next_k = Add k, 1
  Goto inner(next_k, v)
after:
${5//; /$'\n'}
  next_j = Add j, 1
  Goto outer(next_j)
done:
  Return
}
END
}

random_nest() {
  local kind zero before trip
  pick "${kinds[@]}" && kind=$picked
  zero="start: $(type_of "$kind") = 1"
  pick "$zero" "$zero; out[j] = start" 'start = a[j]' 'start = out[j]' \
    'back = Sub j, 1; start = out[back]' && before=$picked
  pick 'Add j, 0' 'Add j, 0' 'Add j, -2' 'Add j, k' 'Add k, 0' 'Sub 59, j' && trip="at = $picked"
  pick 'x = row[at]' 'x = row[at]' 'x = a[at]' 'x = out[j]' 'x = out[at]' \
    "own = Rem j, 10; mine: ${kind}[] = rows[own]; x = mine[k]" && trip+="; $picked"
  pick 'v = Sub x, s' 'v = Sub x, s' 'old = out[j]; v = Sub x, old; out[j] = v' \
    'v = Sub x, s; out[at] = v' 'v = Sub x, s; row[j] = v' \
    'v = Sub x, s; is = Lt j, 30; If is, yes, no; yes:; out[j] = v; Goto no; no:' \
    'v = Sub x, s; is = Lt x, s; If is, yes, no; yes:; out[j] = v; Goto no; no:' && trip+="; $picked"
  pick 'out[j] = s' 'out[j] = s' 'a[j] = s' 'ahead = Add j, 2; out[ahead] = s' \
    "last: ${kind}[] = rows[9]; last[j] = s"
  nest "random$1" "$kind" "$before" "$trip" "$picked"
}

{
  echo 'class Rows: ref[]'
  for kind in "${kinds[@]}"; do maker "$kind" && row_maker "$kind"; done
  RANDOM=1
  for ((n = 0; n < ${1-40}; n++)); do random_nest "$n"; done
  nest columns f64 'start: f64 = 0' 'x = row[j]; v = Add s, x' 'out[j] = s'
  nest in_place f64 'start: f64 = 0; out[j] = start' \
    'x = row[j]; old = out[j]; v = Add old, x; out[j] = v' 'out[j] = s'
  nest walks f32 'start: f32 = 0; own = Mul j, 4' 'at = Add own, k; x = a[at]; v = Add s, x' 'out[j] = s'
  # Lanes would get these wrong.
  nest slides i32 'start: i32 = 1' 'x = a[j]; v = Sub x, s; at = Add j, k; out[at] = v' ''
  nest looks_ahead i32 'start: i32 = 1; ahead = Add j, 1' 'x = out[ahead]; v = Add x, s; out[j] = v' ''
  nest checks_what_it_stored i32 'start: i32 = 1' \
    'old = out[j]; v = Add old, 9; out[j] = v; is = Lt v, 100; Check DivisionByZero, is' ''
} | check_on_cpu
are_calls=1 expect_instruction 'vaddp[sd].*ymm' 3 columns in_place walks
