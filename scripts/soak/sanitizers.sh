#!/usr/bin/env bash
# Runs the C++ tests under ASan and UBSan, and the test of threads ten times under TSan.
set -euo pipefail

flags=(--keep_going --test_timeout=14400
  "--test_env=LSAN_OPTIONS=suppressions=$PWD/scripts/soak/jvm_leaks.txt")
# The limits are of an optimized build's time, memory and stack.
tests=$(bazel query 'kind(cc_test, //...) except //tests/limits/...')

status=0
xargs bazel test "${flags[@]}" --config=asan <<<"$tests" || status=1
bazel test "${flags[@]}" --config=tsan --runs_per_test=10 //runtime/tests:threads_test || status=1
exit "$status"
