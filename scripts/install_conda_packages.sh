#!/usr/bin/env bash
# Installs the packages of conda_packages.txt in a folder, unless it already has them.
set -euo pipefail
folder=$1
list=$(dirname "$0")/conda_packages.txt

if cmp --silent "$list" "$folder/packages.txt"; then exit; fi
if ! command -v micromamba >/dev/null; then
  echo "dev: there is no micromamba, so the peers that need a program of $list are left out" >&2
  exit
fi

echo "dev: installing the packages of $list in $folder" >&2
micromamba create --quiet --yes --prefix "$folder" --override-channels --channel conda-forge \
  --file "$list" >&2
cp "$list" "$folder/packages.txt"
