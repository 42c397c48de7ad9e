#!/usr/bin/env bash
# The sweep itself: it calls nothing that is unsafe, and it finds a fault that is planted.
set -euo pipefail
sweep=$PWD/tests/sweep/sweep
subjects=$PWD/tests/sweep
mkdir "$TEST_TMPDIR/empty"
cd "$TEST_TMPDIR/empty"

status=0
"$sweep" --verbose --share=0 --items=150 --steps=500 --negate=Hazards.planted \
  "$subjects/hazards.jar" >../output 2>&1 || status=$?
# Where the JDK's own code is stopped differs from one JDK to the next.
sed -E 's/: (java|jdk|sun)\.[^)]*/: .../; s/\[[0-9]+\] is/[...] is/; s/ in [0-9]+ calls//' ../output |
  diff "$subjects/hazards.txt" -
[[ $status == 1 ]]
cd ..
rmdir empty

rejects() {
  local status=0
  "$sweep" "${@:2}" 2>error || status=$?
  [[ $status == 2 ]] && grep -qF "$1" error
}
echo 'not a class' >Broken.class
jar --create --no-manifest --file broken.jar Broken.class
rejects 'missing.jar is neither a file nor a module' missing.jar
rejects 'Broken.class is not a JAR' Broken.class
rejects 'the file of Broken is damaged' broken.jar
