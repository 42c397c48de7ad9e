#!/usr/bin/env bash
# usage: catch_in_programs_test.sh NAME PATCH JOB
# Puts PATCH, a native library or a jar of classes, into a copy of sunda.jar. Then runs whole programs
# until a job of that kind prints something else than under `java`. A crash or a hang does not count.
set -euo pipefail
name=$1 patch=$PWD/$2 job=$3
batch=20 last_seed=400

mkdir -p "$TEST_TMPDIR/patch/sunda/linux-amd64"
cp --dereference --no-preserve=mode tools/sunda.jar "$TEST_TMPDIR"
cp --dereference tools/sunda "$TEST_TMPDIR"
(
  cd "$TEST_TMPDIR/patch"
  case $patch in
    *.so) strip -o sunda/linux-amd64/libsunda_jni.so "$patch" ;;
    *.jar) jar --extract --file "$patch" sunda ;;
  esac
  jar --update --no-compress --file ../sunda.jar sunda
)

for ((seed = 0; seed < last_seed; seed += batch)); do
  programs=(tests/programs/run.run programs run "$seed" "$batch")
  log=$(SUNDA=$TEST_TMPDIR/sunda "${programs[@]}") && continue
  caught=$(grep -B 1 "^  in ${job}[0-9]" <<<"$log" | sed -n '1s/^program \([0-9]*\) differs.*/\1/p') ||
    continue
  # Programs that fail anyway catch nothing.
  "${programs[@]}" >&2
  printf 'caught %-32s on %-8s in %5d programs, by what a whole program prints\n' "$name" cpu $((caught + 1))
  exit
done
echo "$log"
echo "$name survived $last_seed programs" && exit 1
