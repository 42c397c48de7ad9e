#!/usr/bin/env bash
# Holds whole programs under `sunda java` against plain `java`: random ones from seed $1 on, and the
# scenarios at ten times their size. It takes the default JDK, 21 and the newest, with each collector.
set -euo pipefail
seed=${1:-1000}

scripts/install_conda_packages.sh "$PWD/out/jdk21" scripts/soak/conda_packages.txt
bazel run --ui_event_filters=-info --script_path=out/programs //tests/programs:run
usual=$(dirname "$(dirname "$(realpath "$(command -v javac)")")")
# shellcheck source=tests/newest_jdk.sh
newest=$(XML_OUTPUT_FILE=/dev/null && source tests/newest_jdk.sh >&2 && echo "$JAVA_HOME")

status=0
programs() {
  out/programs programs run "$seed" "$@" || status=1
  seed=$((seed + $1))
}

for JAVA_HOME in "$usual" "$PWD/out/jdk21/lib/jvm" ${newest:+"$newest"}; do
  export JAVA_HOME
  for collector in -XX:+Use{G1,Parallel,Serial,Z,Shenandoah}GC; do
    if ! "$JAVA_HOME/bin/java" "$collector" -version &>/dev/null; then
      echo "skipped: $JAVA_HOME does not run with $collector"
      continue
    fi
    programs 200 "$collector"
    programs 40 "$collector" -Dsunda.device=cuda-sim
    out/programs scenarios -Dscale=10 "$collector" || status=1
  done
done
exit "$status"
