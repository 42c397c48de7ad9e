#!/usr/bin/env bash
# Holds a device against the JVM on code that others wrote or compiled: tests/sweep/main.cc. The
# arguments, such as --seed=2 or --device=cuda-sim, go to each sweep.
set -euo pipefail

bazel build //tests/sweep:sweep //tests/sweep:generator //tests/java:conformance
built=$PWD/bazel-bin/tests
options=("$@")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
status=0

sweep() {
  echo "-- $1"
  "$built/sweep/sweep" "${@:2}" "${options[@]}" || status=1
}

sweep 'the numbers, arrays and times of java.base' java.base \
  --only='java\.(lang\.(Math|StrictMath|Integer|Long|Character)|util\.Arrays|time)\.'
# Method handles, reflection and java.io stay with the JVM, and their helpers with them.
sweep 'all of java.base' java.base --items=96 --seed=2 --share=85
sweep commons-math3 /usr/share/java/commons-math3.jar

java -cp "$built/sweep/generator.jar:$built/sweep/asm.jar" IrreducibleLoops "$work/loops.jar" 200 1
sweep 'irreducible loops' "$work/loops.jar" --items=96

scalac -nobootcp -usejavacp -Xfatal-warnings -d "$work/idioms.jar" tests/sweep/subjects/Idioms.scala
sweep scalac "$work/idioms.jar" /usr/share/java/scala-library.jar --items=96

ecj -17 -g -nowarn -proc:none -encoding UTF-8 -d "$work/ecj" \
  tests/java/*.java tests/java/{other,java17}/*.java benchmarks/workloads/Kernels.java
jar --create --file "$work/ecj.jar" -C "$work/ecj" .
sweep ecj "$work/ecj.jar" --items=96
echo '-- the conformance tests, built by ecj'
# Two count exits that only javac's translation has.
"$built/java/conformance" --gtest_filter='cpu.*-*.testConcatenation*:*.testSwitchMap*' \
  --gtest_brief=1 "$work/ecj.jar" || status=1
exit "$status"
