#!/bin/bash
exec tests/random_java/java.sh RandomJava "$@"
