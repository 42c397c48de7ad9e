# shellcheck shell=bash
# Sourced by a test. Sets JAVA_HOME to the newest JDK installed, or skips the test if that is the
# default one.

feature_version() { sed -n 's/^JAVA_VERSION="\([0-9]*\).*/\1/p' "$1/release"; }

default=$(dirname "$(dirname "$(realpath "$(command -v javac)")")")
export JAVA_HOME=$default
for candidate in /usr/lib/jvm/*; do
  [[ -x $candidate/bin/javac && -f $candidate/release ]] || continue
  if (($(feature_version "$candidate") > $(feature_version "$JAVA_HOME"))); then JAVA_HOME=$candidate; fi
done
if [[ $JAVA_HOME == "$default" ]]; then
  echo "skipped: no JDK is newer than $default"
  echo '<testsuite><testcase name="newest_jdk"><skipped/></testcase></testsuite>' >"$XML_OUTPUT_FILE"
  exit 0
fi
