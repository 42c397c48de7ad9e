#!/usr/bin/env bash
# `sunda java` and the bare jar, as a user meets them.
# shellcheck disable=SC2016  # The dollar signs are Java's.
set -euxo pipefail
sunda=$PWD/tools/sunda
streams=$PWD/benchmarks/workloads/streams.jar
mkdir "$TEST_TMPDIR/just the jar"
cp tools/sunda.jar "$TEST_TMPDIR/just the jar/renamed.jar"
cp tests/offload/tests.jar "$TEST_TMPDIR"
cd "$TEST_TMPDIR"

# usage: fails STATUS MESSAGE COMMAND...
fails() {
  local status=0
  "${@:3}" >out 2>error || status=$?
  [[ $status == "$1" && ! -s out ]]
  grep --fixed-strings -- "$2" error
}

# The report is the program's only trace, and the words after Sunda's options are the JVM's.
"$sunda" java --require --device=cpu --report 'a "report".json' -cp tests.jar Sample squares \
  --verbose -h -- >out 2>error
[[ $(<out) == '[squares, --verbose, -h, --] 328350' && ! -s error ]]
[[ $(tr -d ' \n' <'a "report".json') =~ ^'[{"site":"Sample.lambda$main$0(Sample.java:'[0-9]+')","device":"cpu","launches":1,"items":100,"resumed_on_host":0,"refusal":null,"compile_ms":'[0-9.E-]+',"copy_ms":'[0-9.E-]+',"kernel_ms":'[0-9.E-]+',"bytes_to_device":'[0-9]+',"bytes_from_device":'[0-9]+'}]'$ ]]
"$sunda" java --report empty.json "-javaagent:$sunda.jar" -cp tests.jar Sample squares
[[ $(<empty.json) == '[]' ]]
"$sunda" java --require -cp tests.jar Sample daemon

# A refusal is silent, explained or fatal, and is in the report even if the program dies.
"$sunda" java -cp tests.jar Sample clock 2>error
[[ ! -s error ]]
"$sunda" java --verbose -cp tests.jar Sample clock 2>error
grep -E '^sunda: Sample.lambda.* is refused: Sample.java:[0-9]+: .*nanoTime' error
grep 'inlined from' error && exit 1
fails 1 'OffloadException: Sample.lambda' "$sunda" java --require --report refused.json -cp tests.jar Sample clock
grep -E '"refusal": "Sample.java:[0-9]+: .*nanoTime' refused.json
"$sunda" java --device hsa --report absent.json -cp tests.jar Sample clock
grep '"refusal": "device hsa is not available' absent.json

"$sunda" java --require --dump dump --dump-filter 'Sample.*' -cp tests.jar Sample squares
grep --quiet --fixed-strings 'Sample.lambda$main$0' dump/index.html
fails 2 'empty.json' "$sunda" java --dump empty.json -cp tests.jar Sample

fails 2 "unknown device 'gpu'" "$sunda" java --device gpu -cp tests.jar Sample
fails 2 'cannot write the report: no/folder' "$sunda" java --report no/folder -cp tests.jar Sample
fails 2 "sunda.require is true or false, not 'yes'" "$sunda" java -Dsunda.require=yes Sample
fails 2 "sunda.shuffle is an integer, not 'x'" "$sunda" java -Dsunda.shuffle=x Sample
fails 2 'from the boot class path' "$sunda" java "-Xbootclasspath/a:$sunda.jar" Sample
fails 2 '--report' "$sunda" java --report
fails 2 "give the arguments that 'java' would get" "$sunda" java --verbose
fails 2 'cannot run /nowhere/bin/java' env JAVA_HOME=/nowhere "$sunda" java Sample

# The jar alone takes every library but the C and C++ runtimes from itself.
agent=(java '-javaagent:just the jar/renamed.jar' --enable-native-access=ALL-UNNAMED -cp tests.jar)
"${agent[@]}" -Dsunda.require -Dsunda.device=cuda-sim Sample libraries >out
grep 'libabsl_status.*(deleted)' out
grep -E 'absl|sunda|LLVM' out | grep -v '(deleted)' && exit 1
# With nowhere to unpack them, the stream runs on the JVM.
"${agent[@]}" -Djava.io.tmpdir=missing -Dsunda.report=missing.json -Dsunda.shuffle=1 Sample squares
grep 'cannot load Sunda.s native library' missing.json

checksums() { "$@" -cp "$streams" Streams saxpy blackScholes spmv | cut -c1-14,26-; }
checksums java >expected
checksums "$sunda" java --require --report streams.json | diff expected -
[[ $(grep --count '"launches": 12,' streams.json) == 3 ]]
