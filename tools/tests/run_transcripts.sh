#!/bin/bash
# Runs each case of the given transcripts in a temporary folder. A case is:
#
#   $ COMMAND   run by bash, with pipefail
#   > LINE      standard output, all of it and exactly
#   ! TEXT      something that standard error contains
#   ? STATUS    the exit status, if it is not 0
set -euo pipefail

root=$PWD
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cp tools/tests/sample.jar tools/tests/sample.sir "$folder"
cd "$folder"
export PATH=$root/tools:$PATH
unset CLASSPATH

cases=0
failures=0
command=

check_case() {
  [[ -n $command ]] || return 0
  local status=0 faults=() text
  bash -o pipefail -c "$command" >stdout 2>stderr </dev/null || status=$?
  [[ $status == "$expected_status" ]] || faults+=("exit status $status, not $expected_status")
  printf %s "$expected_output" | cmp -s - stdout || faults+=("standard output is not: $expected_output")
  for text in "${expected_errors[@]}"; do
    grep -qF -- "$text" stderr || faults+=("standard error lacks: $text")
  done
  cases=$((cases + 1))
  if ((${#faults[@]} > 0)); then
    failures=$((failures + 1))
    printf '%s\n' "FAILED $place: $command" "${faults[@]}" "-- stdout" "$(head -c 2000 stdout)" \
      "-- stderr" "$(head -c 2000 stderr)" ""
  fi
}

for transcript in "$@"; do
  number=0
  while IFS= read -r line; do
    number=$((number + 1))
    case $line in
      '$ '*)
        check_case
        command=${line:2} place=$transcript:$number
        expected_output='' expected_errors=() expected_status=0
        ;;
      '> '*) expected_output+=${line:2}$'\n' ;;
      '! '*) expected_errors+=("${line:2}") ;;
      '? '*) expected_status=${line:2} ;;
      '' | '#'*) ;;
      *) echo "$transcript:$number: not part of a case" && exit 1 ;;
    esac
  done <"$root/$transcript"
done
check_case

echo "$cases cases, $failures failed"
((cases > 0 && failures == 0))
