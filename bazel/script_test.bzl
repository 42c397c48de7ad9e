"""A test that is a script. Bazel 9 has no sh_test built in."""

def _script_test_impl(ctx):
    executable = ctx.actions.declare_file(ctx.label.name + ".run")
    ctx.actions.symlink(output = executable, target_file = ctx.file.src, is_executable = True)
    runfiles = ctx.runfiles(files = ctx.files.data)
    for target in ctx.attr.data:
        runfiles = runfiles.merge(target[DefaultInfo].default_runfiles)
    return DefaultInfo(executable = executable, runfiles = runfiles)

script_test = rule(
    _script_test_impl,
    doc = "Runs the executable `src` in a folder where each file of `data` has its source path.",
    test = True,
    attrs = {
        "src": attr.label(allow_single_file = True, mandatory = True),
        "data": attr.label_list(allow_files = True),
    },
)
