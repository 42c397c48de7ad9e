#!/usr/bin/env bash
# Runs the named scripts of scripts/soak, or all, even after one has failed. Run it from the
# repository's root. What each prints is kept in out/soak.
set -uo pipefail

all=(scripts/soak/*.sh)
all=("${all[@]##*/}")
all=("${all[@]%.sh}")
(($#)) || set -- "${all[@]}"
for name in "$@"; do
  if [[ ! -f scripts/soak/$name.sh ]]; then
    echo "soak: there is no '$name'; the choices are ${all[*]}" >&2
    exit 2
  fi
done

scripts/install_packages.sh scripts/soak/packages.txt || exit
mkdir -p out/soak
failed=()
for name in "$@"; do
  echo "== $name"
  "scripts/soak/$name.sh" 2>&1 | tee "out/soak/$name.log" || failed+=("$name")
done

if ((${#failed[@]})); then
  echo "soak failed: ${failed[*]}" >&2
  exit 1
fi
echo "soak passed"
