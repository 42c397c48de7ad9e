#!/usr/bin/env bash
# usage: run.sh [newest] programs|scenarios ARGUMENT...
# Runs RandomPrograms or Scenarios, and so what they start, on the JDK of JAVA_HOME or the newest.
set -euo pipefail

if [[ $1 == newest ]]; then
  shift
  # shellcheck source=tests/newest_jdk.sh
  source tests/newest_jdk.sh
fi

declare -A main_class=([programs]=RandomPrograms [scenarios]=Scenarios)
# The JVM's options save processor time.
exec "${JAVA_HOME:+$JAVA_HOME/bin/}java" -XX:TieredStopAtLevel=1 -XX:+UseSerialGC \
  -Djava.io.tmpdir="${TEST_TMPDIR:-${TMPDIR:-/tmp}}" \
  -cp tests/programs/generator.jar:tests/programs/scenarios.jar:tests/programs/library.jar \
  "${main_class[$1]}" "${@:2}"
