#!/usr/bin/env bash
# Holds `cpu` to the interpreter on loops that a few items stay in for long, where lanes are refilled.
# The argument, if any, is how many random programs to run.
set -euo pipefail
source tests/amd64/programs.sh

items=3001

# One item in nine or so makes up to 127 trips, and the others up to 3.
random_kernel() {
  local before inside after
  pick 'Goto enter(h)' \
    'odd = Lt h, 0; If odd, one, enter(i); one:; from = table[low]; Goto enter(from)' \
    'none = Eq low, 2; If none, finish(h), enter(h)' \
    'Goto sum(0, h); sum(k, s):; t = Mul s, 5; k1 = Add k, 1; on = Lt k, low; If on, again, enter(t); again:; Goto sum(k1, t)' \
    'gone = Eq i, 2500; If gone, leave, enter(h); leave:; LeaveDevice; Goto enter(i)'
  before=$picked
  pick 'Goto latch(y)' \
    'bits = And y, 255; found = Eq bits, 7; If found, finish(y), latch(y)' \
    'is = Lt y, 0; If is, other, latch(y); other:; q = Div y, 7; Goto latch(q)' \
    'mark = Add i, j; rare = Eq mark, 2077; If rare, out, latch(y); out:; LeaveDevice; Goto latch(kept)' \
    'm = And y, 3; e = table[m]; Goto latch(e)'
  inside=$picked
  pick 'Goto finish(p)' 'r = Add j, kept; Goto finish(r)' \
    'wide: f64 = Convert kept; w = Add wide, d; r: i32 = Convert w; Goto finish(r)' \
    'r = Xor x, h; big = Lt 50, j; If big, finish(r), finish(trips)'
  after=$picked
  cat <<END
; run: kernel$1<$items>([0*$items], [3 1 4 1])
func kernel$1(results: i32[], table: i32[], i: i32) {
  h = Mul i, $((RANDOM << 15 | RANDOM | 1 << 30 | 1))
  top = UShr h, 29
  mixed = UShr h, 13
  low = And mixed, 3
  many = And mixed, 127
  is_long = Eq top, 5
  trips = Select is_long, many, low
${before//; /$'\n'}
enter(kept):
  Goto loop(0, kept, i, 0.5)
loop(j, x, p, d):
  more = Lt j, trips
  If more, body, done
body:
  scaled = Mul x, 1103515245
  sum0 = Add scaled, p
  shifted = UShr sum0, 7
  y = Xor shifted, sum0
${inside//; /$'\n'}
latch(z):
  z1 = Add z, kept
  d1 = Add d, 0.25
  next = Add j, 1
  Goto loop(next, z1, x, d1)
done:
${after//; /$'\n'}
finish(result):
  old = results[i]
  new = Add old, result
  results[i] = new
  Return
}
END
}

{
  RANDOM=1
  # Several threads would take spans too short to refill.
  echo '; with: max_threads 1'
  for ((n = 0; n < ${1-20}; n++)); do random_kernel "$n"; done
} | check_on_cpu
expect_instruction popcnt 4 kernel{0..9}
