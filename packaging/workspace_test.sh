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
END
cat >.bazelrc <<'END'
build --repo_env=CC=clang-19 --cxxopt=-std=c++20
END

# Unoptimized and outside a sandbox, since all of the library is compiled again.
output=$(bazel --batch --output_user_root="$HOME/output" --host_jvm_args=-XX:TieredStopAtLevel=1 \
  run --spawn_strategy=local --noshow_progress //:first_kernel)
[[ $output == '12 24 36' ]]
