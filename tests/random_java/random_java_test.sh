#!/bin/bash
# The same few programs each time, on every available device.
exec tests/random_java/java.sh RandomJava run 100 \
  cpu=100 cuda-sim=25 interp=10 hsa-sim=4 cuda=4 hsa=4
