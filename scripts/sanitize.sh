#!/usr/bin/env bash
# The sanitizers' quick form: the tests that reach the most code for their cost, and a short seeded
# run of the fuzzers. Run it from the repository's root. Its reports are apart from the usual
# build's, in bazel-out/k8-optasan/testlogs and bazel-out/k8-opttsan/testlogs.
set -euo pipefail

# The simulators stand in for drivers, which no sanitizer sees into either. Those of the usual build
# need not be compiled twice more, and are many times as fast.
bazel build //runtime/tests:devices_simulators
flags=(--keep_going --define=sunda_simulators=none
  "--test_env=LD_LIBRARY_PATH=$(bazel info bazel-bin)/runtime/tests")
# These would take several times as long as all the other files.
slow_files=Sir.allocation.sir:Sir.math.sir:Sir.recursion.sir:Sir.states.sir

status=0
bazel test "${flags[@]}" --config=asan \
  --test_env=SUNDA_TEST_DEVICE=cpu "--test_env=GTEST_FILTER=-$slow_files" \
  //tests/fuzz:class_test //tests/fuzz:sir_test //tests/sir:sir_test || status=1
bazel test "${flags[@]}" --config=tsan //runtime/tests:threads_test || status=1
exit "$status"
