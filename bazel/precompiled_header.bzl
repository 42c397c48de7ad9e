"""Parses the system's headers once for a whole build. They are over half of a typical file's time."""

load("@bazel_tools//tools/build_defs/cc:action_names.bzl", "CPP_COMPILE_ACTION_NAME")
load("@bazel_tools//tools/cpp:toolchain_utils.bzl", "find_cpp_toolchain")

CLANG_TIDY_VERSION = "22"

PrecompiledInfo = provider(
    "A precompiled header can be read only by the version of clang that wrote it.",
    fields = ["for_clang_tidy"],
)

def cpp_command(ctx, **variables):
    """Returns the C++ compiler and its flags, with `variables` for create_compile_variables."""
    toolchain = find_cpp_toolchain(ctx)
    features = cc_common.configure_features(ctx = ctx, cc_toolchain = toolchain)
    cpp = ctx.fragments.cpp
    action = {"feature_configuration": features, "action_name": CPP_COMPILE_ACTION_NAME}
    return cc_common.get_tool_for_action(**action), cc_common.get_memory_inefficient_command_line(
        variables = cc_common.create_compile_variables(
            cc_toolchain = toolchain,
            feature_configuration = features,
            user_compile_flags = cpp.copts + cpp.cxxopts,
            **variables
        ),
        **action
    )

def _precompile(ctx, compiler, flags, suffix):
    output = ctx.actions.declare_file(ctx.label.name + suffix)
    ctx.actions.run(
        outputs = [output],
        executable = compiler,
        arguments = flags + ["--include=" + header for header in ctx.attr.headers] + [
            "-fpch-instantiate-templates",
            "-Xclang=-fno-pch-timestamp",
            "--language=c++-header",
            # The header records where its main file was, and a sandbox does not last.
            "/usr/include/stdint.h",
            "--output=" + output.path,
        ],
        mnemonic = "CppPrecompile",
        use_default_shell_env = True,
    )
    return output

def _precompiled_header_impl(ctx):
    compiler, flags = cpp_command(ctx)
    header = _precompile(ctx, compiler, flags, ".pch")
    for_clang_tidy = _precompile(ctx, "clang-" + CLANG_TIDY_VERSION, flags, ".tidy.pch")
    return [
        DefaultInfo(files = depset([header])),
        CcInfo(compilation_context = cc_common.create_compilation_context(headers = depset([header]))),
        PrecompiledInfo(for_clang_tidy = for_clang_tidy),
    ]

precompiled_header = rule(
    _precompiled_header_impl,
    attrs = {
        "headers": attr.string_list(doc = "As they would stand between angle brackets."),
        "_cc_toolchain": attr.label(default = "@bazel_tools//tools/cpp:current_cc_toolchain"),
    },
    fragments = ["cpp"],
    toolchains = ["@bazel_tools//tools/cpp:toolchain_type"],
)
