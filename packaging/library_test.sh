#!/usr/bin/env bash
# Builds the first examples against an installed tree that has been moved, as a user would.
set -euxo pipefail

packaging/install.sh "$TEST_TMPDIR/installed"
packaging/make_deb.sh "$TEST_TMPDIR"
grep -q "version = \"$(<packaging/VERSION)\"" MODULE.bazel
mkdir "$TEST_TMPDIR/project"
cp examples/first_kernel.{c,cc} examples/CMakeLists.txt "$TEST_TMPDIR/project"
cd "$TEST_TMPDIR/project"
prefix="$TEST_TMPDIR/moved here"
mv ../installed "$prefix"
warnings=(-Wall -Wextra -Werror)

# pkg-config, whose output has a backslash before the space.
flags=$(PKG_CONFIG_PATH=$prefix/lib/pkgconfig pkg-config --cflags --libs sunda)
xargs g++ -std=c++20 "${warnings[@]}" -include sunda/core.h first_kernel.cc -o in_cc <<<"$flags"
xargs gcc -std=c99 "${warnings[@]}" -pedantic first_kernel.c -o in_c <<<"$flags"
[[ $(./in_cc) == '12 24 36' && $(./in_c) == '12 24 36' ]]

# The library finds the simulators beside itself.
sed 's/"auto"/"cuda-sim"/' first_kernel.c >simulated.c
xargs gcc simulated.c -o simulated <<<"$flags"
[[ $(./simulated) == '12 24 36' ]]

CC=clang-19 CXX=clang++-19 cmake -S . -B build -DCMAKE_PREFIX_PATH="$prefix"
cmake --build build
[[ $(build/first_kernel) == '12 24 36' && $(build/first_kernel_in_c) == '12 24 36' ]]

# It exports every function of the C API, and nothing of LLVM, Abseil or the back ends.
nm --dynamic --defined-only --demangle --format just-symbols "$prefix/lib/libsunda.so" >exports
diff <(grep '^sunda_' exports | sort) \
  <(grep -oP '^(?!typedef|//).*?\Ksunda_\w+(?=\()' "$prefix/include/sunda/c.h" | sort)
grep -Ev '^(sunda_|(vtable for |typeinfo (name )?for )?sunda::(v1::)?[A-Z])' exports && exit 1

# The package has the same tree, and says what it needs.
dpkg-deb --extract ../sunda_*_amd64.deb package
diff <(cd "$prefix" && find . | sort) <(cd package/usr && find . | sort)
[[ $(dpkg-deb --field ../sunda_*_amd64.deb Depends) == libabsl2*libstdc++6* ]]
[[ $(LD_LIBRARY_PATH=package/usr/lib ./simulated) == '12 24 36' ]]
package/usr/bin/sunda devices
