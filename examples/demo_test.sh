#!/usr/bin/env bash
set -euxo pipefail

picture="$TEST_TMPDIR/a picture.png"
examples/demo "$picture" | tee "$TEST_TMPDIR/output"
[[ $(grep --count 'x  matches$' "$TEST_TMPDIR/output") == 10 ]]

# The PNG's header has the width and the height. A picture of one colour would take under 5 kB.
[[ $(od -An -j16 -N8 -tu4 --endian=big "$picture" | xargs) == "1024 768" ]]
(($(stat --format=%s "$picture") > 20000))
