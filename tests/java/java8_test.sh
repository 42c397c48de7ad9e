#!/bin/bash
# The conformance tests as class files of Java 8, which has no nestmates and no indy concatenation.
exec tests/java/conformance --gtest_filter='interp.*:cpu.*' tests/java/java8.jar
