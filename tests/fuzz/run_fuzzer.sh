#!/usr/bin/env bash
# usage: run_fuzzer.sh FUZZER [SEEDS | LIBFUZZER-FLAG]...
# Seeds are files, the short classes of a jar, or the arguments in a transcript. An input that fails
# is kept among the test's outputs; give it to FUZZER to run it again.
set -euo pipefail

fuzzer=$1
shift
corpus=$TEST_TMPDIR/corpus
mkdir "$corpus"
flags=()
for word in "$@"; do
  case $word in
    -*) flags+=("$word") ;;
    *.jar) (jar=$PWD/$word && cd "$corpus" && jar xf "$jar" && rm -r META-INF && find . -type f -size +4k -delete) ;;
    *.transcript) sed -n 's/^\$ sunda .* -- //p' "$word" | xargs printf '%s\n' | split -l 1 - "$corpus/argument-" ;;
    *) cp "$word" "$corpus/${word//\//-}" ;;
  esac
done

log=$TEST_TMPDIR/log
if ! "$fuzzer" -seed=1 -timeout=20 -reload=0 -print_funcs=0 -artifact_prefix="$TEST_UNDECLARED_OUTPUTS_DIR/" \
  "${flags[@]}" "$corpus" 2>"$log"; then
  grep -v '^#' "$log"
  exit 1
fi
grep -E '^(#[0-9]+\s+(INITED|DONE)|Done)' "$log"
