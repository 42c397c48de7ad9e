#!/bin/bash
# The conformance tests on the CPU, with items forced to leave at one frame state after another.
exec tests/java/conformance --stress --gtest_filter='cpu.*' "$@" tests/java/java17.jar
