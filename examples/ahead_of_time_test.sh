#!/usr/bin/env bash
# What the sunda_kernel rules made.
set -euxo pipefail

grep '\.entry .*saxpy' examples/saxpy_ptx.ptx
grep 'mul\.rn\.f32' examples/saxpy_ptx.ptx
grep 'vmulps' examples/saxpy_amd64.s
grep 'prog kernel .*Kernels.*saxpy' examples/java_saxpy.hsail
