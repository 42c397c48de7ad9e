#!/usr/bin/env bash
# Runs Sunda's device tests and benchmarks. It needs x86-64 Linux, glibc 2.36 and an NVIDIA driver.
set -uo pipefail

usage() {
  cat <<'END'
usage: ./run [--sanitize] [--simulate]

  --sanitize  run the tests under compute-sanitizer, which must be on PATH
  --simulate  use the simulator, cuda-sim, in place of a GPU

The logs and the benchmarks' tables are left in the folder `results`, beside this script.
END
}

device=cuda
checker=()
bench_options=()
random_programs=2000
for option; do
  case $option in
    --sanitize) checker=(compute-sanitizer --error-exitcode 1 --target-processes all) ;;
    --simulate) device=cuda-sim && bench_options=(--quick) && random_programs=100 ;;
    --help | -h) usage && exit ;;
    *) usage >&2 && exit 2 ;;
  esac
done
if ((${#checker[@]})) && ! command -v compute-sanitizer >/dev/null; then
  echo "run: compute-sanitizer, of the CUDA toolkit, is not on PATH" >&2
  exit 2
fi

bundle=$(dirname "$(realpath "$0")")
results=$bundle/results
rm -rf "$results" && mkdir -p "$results/tmp" && cd "$bundle/files" || exit
export JAVA_HOME=$bundle/jre TEST_TMPDIR=$results/tmp SUNDA_TEST_DEVICE=$device
export LD_LIBRARY_PATH=$bundle/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
# The bundle's C++ library needs glibc 2.36, so the machine's own is used if it will do.
tools/sunda devices &>/dev/null || LD_LIBRARY_PATH=$bundle/lib/c++:$LD_LIBRARY_PATH

tools/sunda devices | tee "$results/devices.txt" | grep "^$device "
tools/sunda run -cp benchmarks/workloads/workloads.jar Workloads.add --device "$device" -- 1 2 \
  >/dev/null || exit

passed=0
failed=0
# tally NAME STATUS
tally() {
  if (($2 == 0)); then
    echo "ok      $1" && passed=$((passed + 1))
  else
    echo "FAILED  $1: see $results/$1.log" && failed=$((failed + 1))
  fi
}

# A program that ran no test has not passed.
device_test() {
  local log=$results/${1##*/}.log
  "${checker[@]}" "$@" &>"$log" && grep -qE '^\[  PASSED  \] [1-9]' "$log"
  tally "${1##*/}" $?
}

shopt -s globstar
device_test runtime/tests/contract_test --gtest_filter="*/${device/-/_}"
device_test tests/gpu/execution_test
device_test tests/java/conformance --gtest_filter="${device/-/_}.*" tests/java/java17.jar
device_test tests/sir/sir_test tests/sir/**/*.sir
device_test tests/sir/random_test --count "$random_programs"

benchmarks/gpu_benchmarks call "$device" "${bench_options[@]}" \
  >"$results/tables.md" 2>"$results/benchmarks.log"
tally benchmarks $?
cat "$results/tables.md"
echo
echo "On $device: $passed passed, $failed failed"
((failed == 0))
