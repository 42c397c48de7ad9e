#!/bin/bash
# Compiles the conformance tests with the newest JDK installed, and runs them in that JDK's JVM.
set -euo pipefail

# shellcheck source=tests/newest_jdk.sh
source tests/newest_jdk.sh

sources=(tests/java/{.,other,java17}/*.java benchmarks/workloads/Kernels.java)
if (($(feature_version "$JAVA_HOME") >= 21)); then sources+=(tests/java/java21/*.java); fi
"$JAVA_HOME/bin/javac" -g -d "$TEST_TMPDIR/classes" "${sources[@]}"
"$JAVA_HOME/bin/jar" --create --file "$TEST_TMPDIR/tests.jar" -C "$TEST_TMPDIR/classes" .
exec tests/java/conformance --gtest_filter='interp.*:cpu.*' "$TEST_TMPDIR/tests.jar"
