"""Compiles a kernel ahead of time.

    sunda_kernel(
        name = "saxpy",
        srcs = ["kernels.sir"],  # Or jars.
        method = "saxpy",        # Or "Class.method".
        target = "ptx",
        dimensions = 1,
    )

makes saxpy.ptx, as `sunda compile` would. A kernel that Sunda refuses fails the build.
"""

_EXTENSIONS = {"amd64": "s", "amd64-avx512": "s", "hsail": "hsail", "ptx": "ptx"}

def _sunda_kernel_impl(ctx):
    code = ctx.actions.declare_file("%s.%s" % (ctx.label.name, _EXTENSIONS[ctx.attr.target]))
    args = ctx.actions.args().add("compile")
    if all([src.extension == "jar" for src in ctx.files.srcs]):
        args.add_joined("-cp", ctx.files.srcs, join_with = ":")
    elif len(ctx.files.srcs) == 1:
        args.add_all(ctx.files.srcs)
    else:
        fail("must be one .sir file, or jars", "srcs")
    args.add_all([ctx.attr.method, "--target", ctx.attr.target, "-o", code])
    if ctx.attr.dimensions:
        args.add("--dims", ctx.attr.dimensions)
    ctx.actions.run(
        executable = ctx.executable._sunda,
        arguments = [args],
        inputs = ctx.files.srcs,
        outputs = [code],
        mnemonic = "SundaKernel",
        progress_message = "Compiling %s to %s" % (ctx.attr.method, ctx.attr.target),
        use_default_shell_env = True,  # To find `java`.
    )
    return DefaultInfo(files = depset([code]))

sunda_kernel = rule(_sunda_kernel_impl, attrs = {
    "srcs": attr.label_list(
        allow_empty = False,
        allow_files = [".jar", ".sir"],
        mandatory = True,
        doc = "One .sir file, or a class path.",
    ),
    "method": attr.string(mandatory = True, doc = "A function of the file, or CLASS.METHOD."),
    "target": attr.string(default = "ptx", values = _EXTENSIONS.keys()),
    "dimensions": attr.int(values = [0, 1, 2, 3], doc = "How many last parameters are indices."),
    # Sunda runs on the one platform that it builds for, so it need not be built a second time.
    "_sunda": attr.label(default = Label("//tools:sunda"), executable = True, cfg = "target"),
})
