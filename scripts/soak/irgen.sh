#!/usr/bin/env bash
# Holds both x86 devices and each simulator to the interpreter on random IR programs, each device on
# seeds of its own. Prints what ran, and the CPU time that it took.
set -euo pipefail
TIMEFORMAT='%0U s user, %0S s system'

bazel build //tests/sir:random_test
mkdir -p out/soak

# run DEVICE --seed=SEED FLAG...
run() {
  local log=out/soak/irgen.$1.${2#--seed=}.log
  echo "random_test --device=$*"
  if ! time bazel-bin/tests/sir/random_test --device="$1" "${@:2}" &>"$log"; then
    grep -E '^(wrong result|error) in run' "$log" || grep '^\[ RUN' "$log" | tail -n 1
    echo "failed: see $log" && exit 1
  fi
  tail -n 4 "$log"
}

# About one program in ten is interpreted throughout, while it warms up, so the counts allow for it.
run cpu --seed=1000000 --count=10000
run cpu --seed=2000000 --count=102000 --statements=6 --launches=2
run cpu-avx2 --seed=5000000 --count=10000
run cpu-avx2 --seed=6000000 --count=51000 --statements=6 --launches=2
run cuda-sim --seed=3000000 --count=11000 --statements=15 --launches=2
# Only a program's first kernel is finalized in a batch, and any other costs four times as much.
run hsa-sim --seed=4000000 --count=11500 --statements=6 --launches=1 --forced_exits=0
