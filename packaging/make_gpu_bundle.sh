#!/usr/bin/env bash
# Packs this program's runfiles into an archive, with a Java runtime and the shared libraries that
# they need, apart from glibc's.
set -euo pipefail
archive=$1

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
bundle=$stage/sunda-gpu-bundle
mkdir -p "$bundle/lib/c++"
cp --recursive --dereference . "$bundle/files"
chmod --recursive u+w "$bundle/files"
mv "$bundle/files/packaging/run_gpu_bundle.sh" "$bundle/run"
rm -r "$bundle/files/packaging"

jlink --add-modules java.base --strip-debug --no-header-files --no-man-pages --output "$bundle/jre"

glibc='/(ld-linux[^/]*|lib(c|dl|m|pthread|rt))\.so'
while IFS= read -r -d '' file; do
  [[ $(head --bytes 4 "$file" | tr -d '\0') == $'\x7fELF' ]] || continue
  strip "$file"
  ldd "$file" | sed -n 's/.* => \(\/.*\) (0x.*/\1/p'
done < <(find "$bundle" -type f \( -executable -o -name '*.so' \) -print0) |
  sort --unique | grep --invert-match --fixed-strings "$stage" | grep -Ev "$glibc" |
  xargs --delimiter '\n' cp --dereference --target-directory "$bundle/lib"
mv "$bundle"/lib/lib{stdc++,gcc_s}.so.* "$bundle/lib/c++"

tar --create --gzip --file "$archive" --sort name --owner 0 --group 0 -C "$stage" sunda-gpu-bundle
echo "Wrote $archive ($(($(stat --format %s "$archive") / 1000000)) MB)"
