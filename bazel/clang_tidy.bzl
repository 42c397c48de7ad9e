"""clang-tidy as an aspect: one action for each source, with the flags that compile it.

Bazel then runs the files in parallel, and repeats only those whose source or headers changed. A
header is checked with the sources that include it.
"""

load(":precompiled_header.bzl", "CLANG_TIDY_VERSION", "PrecompiledInfo", "cpp_command")

def _clang_tidy_impl(target, ctx):
    if ctx.rule.kind not in ["cc_binary", "cc_library", "cc_test"]:
        return []
    context = target[CcInfo].compilation_context
    _, flags = cpp_command(
        ctx,
        include_directories = context.includes,
        quote_include_directories = context.quote_includes,
        system_include_directories = context.system_includes,
        preprocessor_defines = depset(transitive = [context.defines, context.local_defines]),
    )
    precompiled = [dep[PrecompiledInfo].for_clang_tidy for dep in ctx.rule.attr.deps if PrecompiledInfo in dep]
    flags = flags + (["-include-pch", precompiled[0].path] if precompiled else ctx.rule.attr.copts)
    reports = []
    for source in ctx.rule.files.srcs:
        if not source.is_source or source.extension != "cc":
            continue
        report = ctx.actions.declare_file("_tidy/%s/%s.txt" % (ctx.label.name, source.short_path))
        ctx.actions.run_shell(
            outputs = [report],
            inputs = depset([source, ctx.file._config] + precompiled, transitive = [context.headers]),
            command = 'out=$1; shift; "$@" >"$out" 2>&1 || { cat "$out"; false; }',
            arguments = [report.path, "clang-tidy-" + CLANG_TIDY_VERSION, "--quiet", "--config-file"] +
                        [ctx.file._config.path, source.path, "--"] + flags,
            mnemonic = "ClangTidy",
            progress_message = "Linting " + source.short_path,
            use_default_shell_env = True,
        )
        reports.append(report)
    return [OutputGroupInfo(clang_tidy = depset(reports))]

clang_tidy = aspect(
    _clang_tidy_impl,
    attrs = {
        "_cc_toolchain": attr.label(default = "@bazel_tools//tools/cpp:current_cc_toolchain"),
        "_config": attr.label(default = "//:.clang-tidy", allow_single_file = True),
    },
    fragments = ["cpp"],
    toolchains = ["@bazel_tools//tools/cpp:toolchain_type"],
)
