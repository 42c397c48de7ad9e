#!/usr/bin/env bash
# Holds `cpu` to the interpreter on random loops over rows, records, narrow values and uneven loops.
set -euo pipefail

bazel test //tests/amd64:{accesses,neighbours,nests,refill,shorts}_test --test_arg=1500 --test_timeout=1800 --nocache_test_results
