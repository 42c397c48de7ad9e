#!/usr/bin/env bash
# usage: scripts/soak/fuzz.sh [LIBFUZZER-FLAG...]
# Runs each fuzzer under ASan and UBSan. A flag such as -runs=1000000 or -seed=7 goes to all of them.
set -euo pipefail

bazel test --config=asan --keep_going --nocache_test_results --test_output=all \
  --test_timeout=86400 --test_arg=-runs=50000 "${@/#/--test_arg=}" //tests/fuzz
