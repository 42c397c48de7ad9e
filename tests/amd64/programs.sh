# What the scripts that write .sir programs for the back end share.
# shellcheck shell=bash disable=SC2034

kinds=(i8 u8 i16 u16 i32 i64 f32 f64)
type_of() { [[ $1 == [iu]8 || $1 == [iu]16 ]] && echo i32 || echo "$1"; }

# make_KIND(n) gives an array whose elements differ.
maker() {
  local value='Mul k, 0x3779B1C5'
  [[ $(type_of "$1") == i32 ]] || value='Convert k'
  cat <<END
class Of_$1: $1[]
func make_$1(n: i32) -> $1[] {
  a = NewArray Of_$1, n
  Goto loop(0)
loop(k):
  more = Lt k, n
  If more, body, done
body:
  value: $(type_of "$1") = $value
  a[k] = value
  next = Add k, 1
  Goto loop(next)
done:
  Return a
}
END
}

pick() { shift $((RANDOM % $#)) && picked=$1; }

# For a test that would pass on any right code: at least `least` of the functions that follow have
# an instruction that matches the pattern. They are launched, unless `are_calls` is set.
expect_instruction() {
  local pattern=$1 least=$2 name found=0 dims=(--dims 1)
  [[ ! ${are_calls-} ]] || dims=()
  for name in "${@:3}"; do
    tools/sunda compile "$TEST_TMPDIR/program.sir" "$name" --target amd64 "${dims[@]}" -o "$TEST_TMPDIR/code"
    if grep -Eq "$pattern" "$TEST_TMPDIR/code"; then found=$((found + 1)); fi
  done
  ((found >= least)) || { echo "only $found of ${*:3} have $pattern" >&2 && return 1; }
}

# The input is the program.
check_on_cpu() {
  cat >"$TEST_TMPDIR/program.sir"
  local device devices=(cpu)
  [[ $(tools/sunda devices) != *AVX-512* ]] || devices+=(cpu-avx2)
  for device in "${devices[@]}"; do
    SUNDA_TEST_DEVICE=$device tests/sir/sir_test --gtest_brief=1 "$TEST_TMPDIR/program.sir"
  done
}
