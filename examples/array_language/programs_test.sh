#!/usr/bin/env bash
# A program prints what follows `#>` in its comments. A loop that a device refuses would print more.
set -euo pipefail
language=$PWD/examples/array_language/array_language
cd examples/array_language/programs

for device in interp cpu cuda-sim hsa-sim cuda hsa; do
  # Only a GPU may be missing.
  if [[ $device =~ ^(cuda|hsa)$ ]] && ! "$language" /dev/null "$device"; then continue; fi
  for program in *.arr; do
    echo "$program on $device"
    diff <(sed -n 's/.*#> //p' "$program") <("$language" "$program" "$device" 2>&1)
  done
done

cd "$TEST_TMPDIR"
expect() {
  printf '%b' "$1" >p.arr
  diff <(printf '%b\n' "$2") <("$language" p.arr cpu 2>&1)
}
expect '\xEF\xBB\xBFlet\tx = 1; # One.\r\nprint(x);\r\nprint(x / 0);' \
  '1\np.arr:3: division by zero\n  at main (p.arr:3)'
expect 'let x = 1;\nlet y = x + 1.5;' 'p.arr:2: in main: Add is not defined on i32 and f64'
expect 'let x = (1;' 'p.arr:1: in main: expected ), found ;'
expect 'let s = 0;\nparallel for i in 0..9 { s = i; }' \
  'p.arr:2: in parallel for: s cannot be assigned here'
expect 'fn f(x: int) -> int {\n  if x > 0 { return 1; }\n}' \
  'p.arr:2: in f: the block is unfinished: it needs a Return, Goto, Branch or Fail'
expect 'assert(1 > 2);' 'p.arr:1: the assertion failed\n  at main (p.arr:1)'
expect "print($(printf '(%.0s' {1..100000})" 'p.arr:1: in main: this is nested too deeply'
expect 'parallel for i in 5..7 { print(i); }' \
  'p.arr:1: cannot offload: every work item calls print, which is a host function\n5\n6'
