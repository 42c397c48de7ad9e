#!/usr/bin/env bash
# Builds everything without the precompiled headers, which would hide a missing #include.
set -euo pipefail

bazel build --compilation_mode=fastbuild --experimental_convenience_symlinks=ignore \
  --define=sunda_precompile=false --keep_going //...
