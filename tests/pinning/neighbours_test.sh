#!/usr/bin/env bash
# usage: neighbours_test.sh [newest] JAVA-OPTION...
# Runs Neighbours with its streams in kernels. The JVM must print nothing of its own.
set -euo pipefail

if [[ $1 == newest ]]; then
  shift
  # shellcheck source=tests/newest_jdk.sh
  source tests/newest_jdk.sh
fi

output=$(tools/sunda java --require -Xmx96m "$@" -cp tests/pinning/neighbours.jar Neighbours 2>&1) ||
  true
echo "$output"
[[ $output == ok ]]
