#!/usr/bin/env bash
# Holds each math function to MPFR at 10 million inputs, and prints its largest error.
set -euo pipefail

bazel run //tests/math:accuracy_test -- --samples=10000000 --gtest_brief=1
