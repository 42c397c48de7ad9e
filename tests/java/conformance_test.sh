#!/bin/bash
# The conformance tests on every available device.
exec tests/java/conformance "$@" tests/java/java17.jar
