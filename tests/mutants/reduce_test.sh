#!/usr/bin/env bash
# The random programs catch the mutant $1, and the reducer shrinks the one that does to a few lines
# that still fail with the mutant, and pass without it.
set -euo pipefail
found=$TEST_TMPDIR/found.sir small=$TEST_TMPDIR/small.sir
fail() { echo "$1" >&2 && exit 1; }

tests/mutants/catch_test.sh "$1" cpu --statements=12 --save="$found"
tests/mutants/faulty_reduce cpu "$found" | tee "$small"
wc "$found" "$small"
(($(wc -l <"$small") <= 25 && $(wc -c <"$small") <= 800)) || fail "the reproducer is not small"
(($(wc -c <"$small") * 4 < $(wc -c <"$found"))) || fail "the program was too small to show anything"

# The reducer refuses a file that does not fail.
tests/mutants/faulty_reduce cpu "$small" >/dev/null
SUNDA_TEST_DEVICE=cpu tests/sir/sir_test "$small"

refuses() {
  cat >"$found"
  ! tests/mutants/faulty_reduce cpu "$found" 2>"$small" && grep "$1" "$small"
}
refuses 'agrees with the interpreter' <<'END'
func f(a: i32[], i: i32) {
  a[i] = i
  Return
}
; run: f<9>([0*9])
END
refuses 'no one right result' <<'END'
func items_race(a: i32[], i: i32) {
  a[0] = i
  Return
}
; run: items_race<9>([0])
END
refuses 'no one right result' <<'END'
func load_is_unchecked(a: i32[]) -> i32 {
  x = Load i32, a, 1
  Return x
}
; run: load_is_unchecked([0])
END
