"""Tests and programs that are scripts. Bazel 9 has no sh_test or sh_binary built in.

The executable `src` runs in a folder where each file of `data` has its source path.
"""

def _script_impl(ctx):
    executable = ctx.actions.declare_file(ctx.label.name + ".run")
    ctx.actions.symlink(output = executable, target_file = ctx.file.src, is_executable = True)
    runfiles = ctx.runfiles(files = ctx.files.data)
    for target in ctx.attr.data:
        runfiles = runfiles.merge(target[DefaultInfo].default_runfiles)
    return DefaultInfo(executable = executable, runfiles = runfiles)

_ATTRS = {
    "src": attr.label(allow_single_file = True, mandatory = True),
    "data": attr.label_list(allow_files = True),
}

script_binary = rule(_script_impl, attrs = _ATTRS, executable = True)
script_test = rule(_script_impl, attrs = _ATTRS, test = True)
