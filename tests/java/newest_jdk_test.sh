#!/bin/bash
# Compiles the conformance tests with the newest JDK installed, and runs them in that JDK's JVM.
set -euo pipefail

feature_version() { sed -n 's/^JAVA_VERSION="\([0-9]*\).*/\1/p' "$1/release"; }

home=$(dirname "$(dirname "$(realpath "$(command -v javac)")")")
default=$home
for candidate in /usr/lib/jvm/*; do
  [[ -x $candidate/bin/javac && -f $candidate/release ]] || continue
  if (($(feature_version "$candidate") > $(feature_version "$home"))); then home=$candidate; fi
done
if [[ $home == "$default" ]]; then
  echo "skipped: no JDK is newer than $default"
  echo '<testsuite><testcase name="newest_jdk"><skipped/></testcase></testsuite>' >"$XML_OUTPUT_FILE"
  exit 0
fi

"$home/bin/javac" -g -d "$TEST_TMPDIR/classes" \
  tests/java/*.java tests/java/java17/*.java benchmarks/workloads/Kernels.java
"$home/bin/jar" --create --file "$TEST_TMPDIR/tests.jar" -C "$TEST_TMPDIR/classes" .
JAVA_HOME=$home exec tests/java/conformance --gtest_filter='interp.*:cpu.*' "$TEST_TMPDIR/tests.jar"
