#!/usr/bin/env bash
# Installs the command, the library, and the simulators where both look for them. The tree may be
# moved.
set -euo pipefail
prefix=$1

# Writes standard input to a file of the tree.
write() { install -D --mode 644 /dev/stdin "$prefix/$1"; }

install -D --target-directory "$prefix/bin" tools/sunda
install -D --target-directory "$prefix/lib" tools/libsunda_*.so sunda/libsunda.so
install -D --mode 644 --target-directory "$prefix/share/java" tools/sunda.jar

for file in pkgconfig/sunda.pc cmake/sunda/sunda-config{,-version}.cmake; do
  sed "s/@VERSION@/$(<packaging/VERSION)/" "packaging/${file##*/}" | write "lib/$file"
done

# The public headers, and under sunda/core those of the compiler that they lead to.
declare -A is_installed
headers=(sunda/*.h)
for ((i = 0; i < ${#headers[@]}; ++i)); do
  header=${headers[i]}
  [[ -z ${is_installed[$header]-} ]] || continue
  is_installed[$header]=yes
  [[ $header == sunda/* ]] && place=$header || place=sunda/core/$header
  sed -E '/^#include "(absl|sunda)\//! s|^#include "|&sunda/core/|' "$header" | write "include/$place"
  mapfile -t -O "${#headers[@]}" headers < <(sed -En '/"absl\//! s/^#include "(.*)".*/\1/p' "$header")
done

echo "Installed Sunda in $prefix"
