#!/usr/bin/env bash
# usage: run_in_jvm.sh [newest] [plain | simulated_gpu] JAVA-ARGUMENT...
# Runs the harness under `sunda java`, or with `plain` under `java` with the jar on the class path.
# The JVM must print nothing else, and leave no file behind.
set -euo pipefail

if [[ $1 == newest ]]; then
  shift
  # shellcheck source=tests/newest_jdk.sh
  source tests/newest_jdk.sh
fi

class_path=tests/offload/tests.jar
launcher=(tools/sunda java)
if [[ $1 == plain ]]; then
  shift
  class_path+=:tools/sunda.jar
  launcher=("${JAVA_HOME:+$JAVA_HOME/bin/}java" --enable-native-access=ALL-UNNAMED)
fi

if [[ $1 == simulated_gpu ]]; then
  shift
  ln --symbolic "$PWD/tools/libsunda_cuda_sim.so" "$TEST_TMPDIR/libcuda.so.1"
  export LD_LIBRARY_PATH=$TEST_TMPDIR
fi

mkdir "$TEST_TMPDIR/tmp"
status=0
"${launcher[@]}" -Dsunda.report="$TEST_TMPDIR/report.json" -Djava.io.tmpdir="$TEST_TMPDIR/tmp" \
  -XX:-OmitStackTraceInFastThrow -cp "$class_path" "$@" >"$TEST_TMPDIR/output" 2>&1 || status=$?
cat "$TEST_TMPDIR/output"
[[ $status == 0 && $(<"$TEST_TMPDIR/output") =~ ^[0-9]+\ ran,\ 0\ failed$ ]]
rmdir "$TEST_TMPDIR/tmp"
