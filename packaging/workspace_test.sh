#!/usr/bin/env bash
# Builds the first example in another Bazel workspace, which gets Sunda from a git repository. That
# holds the files of this checkout as they are now.
set -euxo pipefail

checkout=$(dirname "$(realpath WORKSPACE)")
export HOME=$TEST_TMPDIR
mkdir "$HOME/sunda" "$HOME/project"
cp examples/first_kernel.cc "$HOME/project"
tar --create --directory "$checkout" --exclude={./.git,./out,'./bazel-*'} . |
  tar --extract --directory "$HOME/sunda"
cd "$HOME/sunda"
git init --quiet --initial-branch main
git add .
git -c user.name=test -c user.email=test@example.com commit --quiet --message 'The checkout'

cd "$HOME/project"
cat >WORKSPACE <<END
load("@bazel_tools//tools/build_defs/repo:git.bzl", "git_repository")

git_repository(name = "sunda", remote = "file://$HOME/sunda", branch = "main")

load("@sunda//bazel:dependencies.bzl", "sunda_dependencies")

sunda_dependencies()
END
cat >BUILD <<'END'
cc_binary(name = "first_kernel", srcs = ["first_kernel.cc"], deps = ["@sunda//:sunda"])

# Unlike a binary, a test is linked dynamically.
cc_test(name = "dynamic", srcs = ["first_kernel.cc"], deps = ["@sunda//:sunda"])
END
cat >.bazelrc <<'END'
build --repo_env=CC=clang-19 --cxxopt=-std=c++20
END

# All of the library is compiled again, so that is unoptimized, outside a sandbox, and with
# precompiled headers, which need the same -fPIC as the sources.
bazel --batch --output_user_root="$HOME/output" --host_jvm_args=-XX:TieredStopAtLevel=1 \
  build --spawn_strategy=local --define=sunda_precompile=true --copt=-fPIC --noshow_progress //:all
[[ $(bazel-bin/first_kernel) == '12 24 36' && $(bazel-bin/dynamic) == '12 24 36' ]]
