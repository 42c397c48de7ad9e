#!/usr/bin/env bash
# Moves ASM and Gson's JSON writer under sunda.shaded, where they cannot clash with a program's own.
set -euo pipefail
output=$PWD/$1 rules=$PWD/$2 asm=$PWD/$3 gson=$PWD/$4 jarjar=$PWD/$5

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
cd "$stage"
jar --extract --file "$asm" org/objectweb/asm
jar --extract --file "$gson" com/google/gson/stream/Json{Writer,Scope}.class
jar --create --file plain.jar --no-manifest --date 2000-01-01T00:00:00Z org com
java -jar "$(realpath "$jarjar")" process "$rules" plain.jar "$output"
