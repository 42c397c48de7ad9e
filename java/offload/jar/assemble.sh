#!/usr/bin/env bash
# Makes sunda.jar from jars, its manifest, licences and shared libraries. Beside each library goes
# NAME.order, which lists the libraries that it needs, each after its own, and ends with itself.
set -euo pipefail
output=$1
shift

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
native=$stage/sunda/linux-amd64
mkdir -p "$native" "$stage/META-INF"
quick=(-J-XX:TieredStopAtLevel=1 -J-XX:+UseSerialGC)

# Every system has the C and C++ runtimes, and a process must have one copy of them.
runtimes='^(ld-linux.*|lib(c|dl|gcc_s|m|pthread|rt|stdc\+\+))\.so'
dynamic() { readelf --dynamic "$2" | sed -En "s/.*\(($1)\).*\[(.*)\]/\2/p"; }

add_library() {
  local name=${1##*/} needed each
  local -A paths=([$name]=$1)
  while read -r needed _ each _; do
    [[ $each != /* || $needed =~ $runtimes ]] || paths[$needed]=$each
  done < <(ldd "$1")
  for each in "${!paths[@]}"; do
    strip -o "$native/$each" "${paths[$each]}"
    if [[ $(dynamic 'RPATH|RUNPATH' "$native/$each") ]]; then
      echo "$each has a search path, which would point into a shared temporary folder" >&2
      exit 1
    fi
    echo "$each $each"
    for needed in $(dynamic NEEDED "$native/$each"); do
      [[ $needed =~ $runtimes ]] || echo "$needed $each"
    done
  done | sort | tsort >"$native/$name.order"
}

for file in "$@"; do
  case $file in
    *.jar) (archive=$PWD/$file && cd "$stage" && jar "${quick[@]}" --extract --file "$archive" sunda) ;;
    *.so) add_library "$file" ;;
    *.MF) manifest=$file ;;
    *) cp --dereference "$file" "$stage/META-INF" ;;
  esac
done

# Inflating the native library would cost a program more time than loading it.
jar "${quick[@]}" --create --file "$output" --no-compress --date 2000-01-01T00:00:00Z \
  --manifest "$manifest" -C "$stage" .
