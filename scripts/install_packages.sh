#!/usr/bin/env bash
# Installs those packages of a list that are missing, and says which.
set -euo pipefail
list=${1:-$(dirname "$0")/packages.txt}

if ! command -v dpkg-query >/dev/null; then
  echo "dev: this is not Debian; install the equivalents of $list yourself" >&2
  exit
fi

mapfile -t missing < <(comm -23 \
  <(grep '^[a-z]' "$list" | sort) \
  <(dpkg-query --show --showformat '${db:Status-Status} ${Package}\n' |
    sed -n 's/^installed //p' | sort))
((${#missing[@]})) || exit 0

echo "dev: installing ${missing[*]}" >&2
apt=(env DEBIAN_FRONTEND=noninteractive apt-get --quiet --yes)
if ((EUID != 0)); then
  if ! command -v sudo >/dev/null; then
    echo "dev: that needs root, and there is no sudo; run $(realpath "$0") $* as root" >&2
    exit 1
  fi
  apt=(sudo "${apt[@]}")
fi
"${apt[@]}" update >&2
"${apt[@]}" install --no-install-recommends "${missing[@]}" >&2
