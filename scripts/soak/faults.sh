#!/usr/bin/env bash
# Fails each CUDA and HSA call in turn, with every kernel loaded anew, and under a JVM too. Then
# compiles, launches and releases a million times, and checks that the process has not grown.
set -euo pipefail

bazel test --test_env=SUNDA_SOAK=1 --test_timeout=3600 --test_output=all --nocache_test_results \
  --test_arg=--gtest_brief //runtime/tests:faults_test //tests/offload:faults_test
