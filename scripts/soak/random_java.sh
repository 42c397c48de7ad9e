#!/usr/bin/env bash
# Holds random Java programs against the JVM on every available device, from seed $1 on.
set -euo pipefail

bazel run --ui_event_filters=-info //tests/random_java -- \
  run "${1:-0}" cpu=10000 cuda-sim=2000 hsa-sim=200 interp=500 cuda=2000 hsa=200
