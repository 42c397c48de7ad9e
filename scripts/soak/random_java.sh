#!/usr/bin/env bash
# Holds random Java programs against the JVM on every available device, from seed $1 on.
set -euo pipefail

bazel run --ui_event_filters=-info //tests/random_java -- \
  run "${1:-0}" cpu=3000 cpu-avx2=1500 cuda-sim=500 hsa-sim=40 interp=100 cuda=500 hsa=40
