#!/usr/bin/env bash
# Packs what install.sh installs, under /usr, into a Debian package in the given folder.
set -euo pipefail
folder=$1
umask 022

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
root=$stage/debian/sunda
packaging/install.sh "$root/usr" >/dev/null
binaries=("$root"/usr/bin/* "$root"/usr/lib/*.so)
strip --strip-unneeded "${binaries[@]}"

# dpkg-shlibdeps works only in something that looks like a source package.
mkdir "$root/DEBIAN"
touch "$stage/debian/control"
libraries=$(cd "$stage" && dpkg-shlibdeps --warnings=0 -O "${binaries[@]}")

cat >"$root/DEBIAN/control" <<END
Package: sunda
Version: $(<packaging/VERSION)
Architecture: amd64
Maintainer: The Sunda maintainers
Section: devel
Priority: optional
Installed-Size: $(du --summarize --apparent-size --block-size 1K "$root/usr" | cut -f 1)
Depends: ${libraries#shlibs:Depends=}, libabsl-dev
Recommends: default-jre-headless (>= 2:1.17)
Suggests: gccbrig-11, hsail-tools, libhsail-rt-11-dev
Description: compiles a managed language's methods to GPU and SIMD kernels
 The sunda command, the library for C++ and C, and the jar.
END
echo 'activate-noawait ldconfig' >"$root/DEBIAN/triggers"
dpkg-deb --root-owner-group -Zgzip --build "$root" "$folder"
