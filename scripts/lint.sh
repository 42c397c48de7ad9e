#!/usr/bin/env bash
# Runs every linter, even after one has failed. Run it from the repository's root.
set -uo pipefail

# Runs a command on the source files that `find`'s tests select: each_file TEST... -- COMMAND...
each_file() {
  local tests=()
  while [[ $1 != -- ]]; do tests+=("$1") && shift; done
  find . \( -name .git -o -path ./out \) -prune -o -type f \( "${tests[@]}" \) -exec "${@:2}" {} +
}

failed=()
each_file -name '*.cc' -o -name '*.[ch]' -o -name '*.js' -- clang-format-19 --dry-run --Werror ||
  failed+=(clang-format)
each_file -name '*.sh' -o -path ./dev -o -path ./.ci/run -- shellcheck --external-sources || failed+=(shellcheck)
# Only Debian's own Node.js knows where Debian keeps eslint's modules.
NODE_PATH=/usr/share/nodejs each_file -name '*.js' -- eslint --format unix || failed+=(eslint)
# A jar builds only if javac -Xlint:all has nothing to say.
bazel query 'kind(java_jar, //...)' | xargs bazel build --keep_going || failed+=(javac)
bazel build --config=tidy //... || failed+=(clang-tidy)

if ((${#failed[@]})); then
  echo "lint failed: ${failed[*]}" >&2
  exit 1
fi
echo "lint passed"
