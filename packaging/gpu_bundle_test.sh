#!/usr/bin/env bash
# Makes the bundle, and runs it on the simulator as a machine with no JDK would.
set -euxo pipefail

archive=$TEST_TMPDIR/bundle.tar.gz
packaging/make_gpu_bundle.sh "$archive"
(($(stat --format %s "$archive") < 50000000))

mkdir "$TEST_TMPDIR/a folder" "$TEST_TMPDIR/bin"
cd "$TEST_TMPDIR"
tar --extract --file "$archive" --directory "a folder"
bundle="$PWD/a folder/sunda-gpu-bundle"
for tool in bash cat dirname grep mkdir realpath rm tee; do
  ln -s "$(command -v "$tool")" bin
done

# Whatever is not glibc's comes from the bundle.
libraries=$(LD_LIBRARY_PATH=$bundle/lib:$bundle/lib/c++ ldd "$bundle"/files/{tools/sunda,benchmarks/gpu_benchmarks} |
  grep '=>' | grep -vF "$bundle" | awk '{print $1}' | sort -u | xargs)
[[ $libraries == "libc.so.6 libm.so.6" ]]

run() { env -i PATH="$PWD/bin" "$bundle/run" "$@" >output; }

run --simulate || { cat output && tail -n 30 "$bundle"/results/*.log && exit 1; }
grep -E '^On cuda-sim: 6 passed, 0 failed$' output
grep 'A SIMULATOR' output
grep -E '^\| matmul +(\| +[0-9.]+x? ){6}\|$' output
[[ $(grep -cE '^\| (bandwidth|launch) +(\| +[0-9.]+x? ){3}\|$' output) == 2 ]]

run --sanitize 2>error && exit 1
grep 'compute-sanitizer.*is not on PATH' error

# Programs that exit with 0 but run no test fail the run.
find "$bundle/files" -type f \( -name '*_test' -o -name conformance \) \
  -exec ln --symbolic --force "$(type -P true)" {} \;
run --simulate && exit 1
grep -E '^On cuda-sim: 1 passed, 5 failed$' output
