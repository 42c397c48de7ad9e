#!/usr/bin/env bash
set -euxo pipefail

# The second time, the files are there already.
packaging/install.sh "$TEST_TMPDIR/a prefix"
packaging/install.sh "$TEST_TMPDIR/a prefix"
cp benchmarks/workloads/{streams,workloads}.jar "$TEST_TMPDIR"
cd "$TEST_TMPDIR"
mv "a prefix" "moved here"
ln -s "moved here/bin/sunda" link

for device in interp cuda-sim hsa-sim; do
  output=$(./link run -cp workloads.jar Kernels.saxpy --device "$device" --range 2 --check -- \
    2 '[1,2]' '[0.5,0.25]' '[0,0]')
  [[ ${output// /} == *'[2.5,4.25]]'* ]]
done

./link java --require --report report.json -cp streams.jar StartUp tinyStream
grep '"launches": 1' report.json

# The simulators came from the installed tree, and not from the build.
rm -r "moved here/lib"
./link run -cp workloads.jar Workloads.add --device cuda-sim -- 1 2 2>error && exit 1
grep 'cuda-sim is not available' error
