#!/bin/bash
# Without HotSpot's math routines, a kernel that keeps doubles is refused, and the rest stay right.
set -euo pipefail

export JAVA_TOOL_OPTIONS='-XX:+UnlockDiagnosticVMOptions -XX:-UseLibmIntrinsic -Dmath.routines=false'
exec tests/java/conformance tests/java/java17.jar \
  --gtest_filter='cpu.HostMathTest.testExp:cpu.HostMathTest.testFloats:interp.HostMathTest.testExp'
