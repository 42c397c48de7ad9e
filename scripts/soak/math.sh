#!/usr/bin/env bash
# Holds each math function to MPFR at 10 million inputs, and prints its largest error. Then holds
# the kernels that match the JVM's bits to the default JDK, 21 and the newest.
set -euo pipefail

bazel run //tests/math:accuracy_test -- --samples=10000000 --gtest_brief=1

scripts/install_conda_packages.sh "$PWD/out/jdk21" scripts/soak/conda_packages.txt
bazel build //tests/java:conformance //tests/java:java17
usual=$(dirname "$(dirname "$(realpath "$(command -v javac)")")")
# shellcheck source=tests/newest_jdk.sh
newest=$(XML_OUTPUT_FILE=/dev/null && source tests/newest_jdk.sh >&2 && echo "$JAVA_HOME")

for jdk in "$usual" "$PWD/out/jdk21/lib/jvm" ${newest:+"$newest"}; do
  JAVA_HOME=$jdk JAVA_TOOL_OPTIONS=-Dmath.trips=100000 bazel-bin/tests/java/conformance \
    --gtest_filter='cpu.HostMathTest.*' --gtest_brief=1 bazel-bin/tests/java/java17.jar
done
