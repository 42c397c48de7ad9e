#!/usr/bin/env bash
# Fails if compiling the workloads takes over a tenth more instructions than compile_cost.txt says.
# Unlike a time, the count does not depend on what else the machine is doing.
set -euo pipefail

JAVA_TOOL_OPTIONS='-Xint -XX:+UseSerialGC -XX:-UsePerfData' valgrind --quiet --tool=callgrind \
  --instr-atstart=no --collect-atstart=no --callgrind-out-file="$TEST_TMPDIR/counts" \
  benchmarks/compile_cost

status=0
while read -r target baseline; do
  count=$(sed -n 's/^totals: //p' "$(grep -l "Client Request: $target\$" "$TEST_TMPDIR"/counts.*)")
  echo "$target $count"
  if ((count > baseline * 11 / 10 || count < baseline * 8 / 10)); then
    echo "$target: compile_cost.txt has $baseline. If the change is worth it, update that." >&2
    status=1
  fi
done <benchmarks/compile_cost.txt
exit $status
