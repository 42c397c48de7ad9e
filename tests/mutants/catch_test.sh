#!/usr/bin/env bash
# Runs random programs from seed 1 on, with a mutant in the compiler, until one has a wrong result or
# fails verification. A crash or any other error does not count: catch_test.sh NAME DEVICE [FLAG...]
set -euo pipefail
name=$1
flags=(--device="$2" "${@:3}")
last_seed=20000

for ((seed = 1; seed <= last_seed; seed++)); do
  log=$("tests/mutants/${name}_random" "${flags[@]}" --seed="$seed" \
    --count=$((last_seed - seed + 1)) --gtest_fail_fast 2>&1) && break
  seed=$(sed -n '/^\[  FAILED/q; s/^\[ RUN  *\] Seed\.//p' <<<"$log" | tail -n 1)
  [[ $seed ]] || { echo "$log" && exit 1; }
  if grep -q '^wrong result in run' <<<"$log"; then
    how="a wrong result"
  elif grep -q '^error in run .*INTERNAL: after' <<<"$log"; then
    how="the verifier"
  else
    continue
  fi
  # A program that fails anyway catches nothing.
  log=$(tests/sir/random_test "${flags[@]}" --save= --seed="$seed" --count=1 2>&1) ||
    { echo "$log" && exit 1; }
  printf 'caught %-32s on %-8s in %5d programs, by %s\n' "$name" "$2" "$seed" "$how"
  exit
done
echo "$name survived $last_seed programs on $2" && exit 1
