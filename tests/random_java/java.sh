#!/bin/bash
# usage: java.sh CLASS [ARGUMENT...]
# The JVM's options save processor time.
exec "${JAVA_HOME:+$JAVA_HOME/bin/}java" -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xss16m \
  -Djava.io.tmpdir="${TEST_TMPDIR:-${TMPDIR:-/tmp}}" \
  -cp tests/random_java/generator.jar:tests/java/suite.jar "$@"
