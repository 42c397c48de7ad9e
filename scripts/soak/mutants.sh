#!/usr/bin/env bash
# Plants each fault of tests/mutants by itself, and prints how many random programs it takes
# to catch it. Fails if one survives.
set -euo pipefail

bazel test --nocache_test_results --test_output=all --test_summary=terse //tests/mutants:all_mutants |
  grep -E '^(caught|Executed|//)|survived'
