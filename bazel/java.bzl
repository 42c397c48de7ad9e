"""Java sources to a jar with the system's JDK. Bazel's own Java rules download theirs."""

# The fixed date makes the jar reproducible. The JVM options only shorten the tools' start.
_COMMAND = """
set -euo pipefail
jar=$1 main_class=$2
shift 2
classes=$(mktemp -d)
trap 'rm -rf "$classes"' EXIT
quick=(-J-XX:TieredStopAtLevel=1 -J-XX:+UseSerialGC)
javac "${quick[@]}" -d "$classes" "$@"
jar "${quick[@]}" --create --file "$jar" --date 2000-01-01T00:00:00Z \\
  ${main_class:+--main-class "$main_class"} -C "$classes" .
"""

def _java_jar_impl(ctx):
    jar = ctx.outputs.jar
    args = ctx.actions.args()
    args.add_all([jar, ctx.attr.main_class])
    args.add_all(["-Xlint:all", "-Werror", "-g", "-encoding", "UTF-8"])
    if ctx.attr.internal_packages:
        # --release hides them.
        args.add_all(["-Xlint:-options", "--source", ctx.attr.release, "--target", ctx.attr.release])
        args.add_all(ctx.attr.internal_packages, format_each = "--add-exports=%s=ALL-UNNAMED")
    else:
        args.add("--release", ctx.attr.release)
    args.add_joined("--class-path", ctx.files.deps, join_with = ":")
    args.add_all(ctx.attr.javacopts)
    args.add_all(ctx.files.srcs)
    ctx.actions.run_shell(
        outputs = [jar],
        inputs = ctx.files.srcs + ctx.files.deps,
        command = _COMMAND,
        arguments = [args],
        mnemonic = "Javac",
        use_default_shell_env = True,
    )
    return DefaultInfo(files = depset([jar]), runfiles = ctx.runfiles([jar]))

java_jar = rule(
    _java_jar_impl,
    doc = "Makes NAME.jar, with line numbers and local names. Every javac warning is an error.",
    attrs = {
        "srcs": attr.label_list(allow_files = [".java"], mandatory = True),
        "deps": attr.label_list(allow_files = [".jar"], doc = "The class path. Not transitive."),
        "release": attr.int(default = 17, doc = "The Java version of the source and the classes."),
        "internal_packages": attr.string_list(doc = "Of the JDK, to compile against: MODULE/PACKAGE."),
        "main_class": attr.string(),
        "javacopts": attr.string_list(),
    },
    outputs = {"jar": "%{name}.jar"},
)
