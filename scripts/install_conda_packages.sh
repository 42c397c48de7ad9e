#!/usr/bin/env bash
# usage: install_conda_packages.sh FOLDER [LIST]
# Installs the packages of the list, or of conda_packages.txt, unless the folder already has them.
set -euo pipefail
folder=$1
list=${2:-$(dirname "$0")/conda_packages.txt}

if cmp --silent "$list" "$folder/packages.txt"; then exit; fi
if ! command -v micromamba >/dev/null; then
  echo "dev: there is no micromamba, so what needs a program of $list is left out" >&2
  exit
fi

echo "dev: installing the packages of $list in $folder" >&2
micromamba create --quiet --yes --prefix "$folder" --override-channels --channel conda-forge \
  --file "$list" >&2
cp "$list" "$folder/packages.txt"
