#!/usr/bin/env bash
# A small share of scripts/soak/sweep.sh.
set -euo pipefail
cd tests/sweep
loops=$TEST_TMPDIR/loops.jar
java -XX:TieredStopAtLevel=1 -cp generator.jar:asm.jar IrreducibleLoops "$loops" 12 1
only='Irreducible|java.lang.(StrictMath|Long)\.|org.apache.commons.math3.util.ArithmeticUtils\.'
only+='|jdk.internal.util.ArraysSupport.mismatch\(\[I'  # Its substitute, on bad ranges too.
./sweep --items=96 --steps=2000 --only="$only" java.base /usr/share/java/commons-math3.jar "$loops"
