#!/usr/bin/env bash
# Installs the command, and the simulators where it looks for them. The tree may be moved.
set -euo pipefail
prefix=$1

install -D --target-directory "$prefix/bin" tools/sunda
install -D --target-directory "$prefix/lib" tools/libsunda_*.so
install -D --mode 644 --target-directory "$prefix/share/java" tools/sunda.jar
echo "Installed $prefix/bin/sunda"
