#!/usr/bin/env bash
# Measures how the time and memory of compiling grow with a graph, and what a refusal costs.
set -euo pipefail

bazel run --ui_event_filters=-info //tests/limits:scaling
