#!/usr/bin/env bash
# Parallel streams on a GPU that fails. With SUNDA_SOAK set, each call of each driver fails in turn.
set -euo pipefail
report=$TEST_TMPDIR/report.json
log=$TEST_TMPDIR/log

# usage: run cuda|hsa PLAN [OPTION...]
run() {
  env "SUNDA_${1^^}_SIM_FAULTS=$2" timeout 300 tools/sunda java --device "$1-sim" "${@:3}" \
    --report "$report" -XX:TieredStopAtLevel=1 -XX:+UseSerialGC \
    -cp tests/offload/tests.jar Faults 2>"$log" || cat "$log"
}

# usage: expect cuda|hsa PLAN ENDINGS TEXT-IN-THE-REPORT [OPTION...]
expect() {
  local endings
  endings=$(run "$1" "$2" "${@:5}")
  echo "$1 $2: $endings"
  [[ $endings == "$3" ]]
  grep --quiet "$4" "$report"
}

# Fails each call in turn, until the program makes no more. An array is at risk only while it is
# copied back, and a resident one once a CUDA kernel has written it.
# usage: sweep cuda|hsa FAULT
sweep() {
  local call endings function has_launched='' reported=0
  for ((call = 1; ; call++)); do
    endings=$(run "$1" "call=$call $2")
    function=$(sed --quiet 's/.*_SIM_FAULTS: failing //p' "$log")
    case "$function: $endings" in
      ': right right right') break ;;
      *': right right right') ;;
      'cuMemcpyDtoH_v2: right right reported') ((++reported)) ;;
      "${has_launched:-never}"*': reported right right') ((++reported)) ;;
      *) echo "$1 call=$call $2, which is $function: $endings" && exit 1 ;;
    esac
    if [[ $function == cuLaunchKernel ]]; then has_launched=cu; fi
  done
  echo "java on $1-sim, $2: $((call - 1)) faults, of which $reported were reported as a loss"
  [[ $1 == hsa ]] || ((reported > 0))
}

expect cuda 'memory=4096' 'right right right' CUDA_ERROR_OUT_OF_MEMORY
expect cuda 'ptx=62' 'right right right' CUDA_ERROR_UNSUPPORTED_PTX_VERSION
# Before a kernel has written the resident array, and after.
expect cuda 'function=cuLaunchKernel call=1 error=719 lasting=1' 'right right right' LAUNCH_FAILED
expect cuda 'function=cuLaunchKernel call=2 error=719 lasting=1' 'reported right right' LAUNCH_FAILED
# Between the stages of the sum.
between='function=cuLaunchKernel call=4 error=701'
expect cuda "$between" 'right right right' LAUNCH_OUT_OF_RESOURCES
expect cuda "$between" 'right right right' LAUNCH_OUT_OF_RESOURCES --require
# Half way through the sum's partial results.
expect hsa 'function=dispatch call=3 error=0x1016 lasting=1' 'right right right' 'dispatch failed'

if [[ -v SUNDA_SOAK ]]; then
  sweep cuda 'error=2'
  sweep cuda 'error=719 lasting=1'
  sweep hsa 'error=0x1008'
  sweep hsa 'error=0x1016 lasting=1'
fi
