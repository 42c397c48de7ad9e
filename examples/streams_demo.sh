#!/usr/bin/env bash
# Runs one unmodified program under both launchers, and fails if they disagree.
set -euo pipefail

plain=$("${JAVA_HOME:+$JAVA_HOME/bin/}java" -cp examples/julia.jar Julia)
offloaded=$(tools/sunda java -cp examples/julia.jar Julia)
printf '\nAn unmodified parallel stream, examples/Julia.java:\n'
printf '  %-17s %s\n' 'java Julia' "$plain" 'sunda java Julia' "$offloaded"
[[ ${plain%%,*} == "${offloaded%%,*}" ]]
