"""Puts a file's bytes in a C++ library."""

load("@rules_cc//cc:defs.bzl", "cc_library")

_HEADER = """// Generated from {src}.
#pragma once
#include <string_view>
namespace {namespace} {{
std::string_view {function}();
}}
"""

_SOURCE = """// Generated from {src}.
#include "{header}"
asm(R"(
  .pushsection .rodata
  .balign 16
{symbol}_begin:
  .incbin "{path}"
{symbol}_end:
  .byte 0
  .popsection
)");
extern "C" [[gnu::visibility("hidden")]] const char {symbol}_begin[], {symbol}_end[];
std::string_view {namespace}::{function}() {{ return {{{symbol}_begin, {symbol}_end}}; }}
"""

def _embedding_impl(ctx):
    fields = dict(
        src = ctx.file.src.short_path,
        path = ctx.file.src.path,
        header = ctx.outputs.header.short_path,
        namespace = ctx.attr.namespace,
        function = ctx.attr.function,
        symbol = ctx.attr.namespace.replace("::", "_") + "_" + ctx.attr.function,
    )
    ctx.actions.write(ctx.outputs.header, _HEADER.format(**fields))

    # The compiler's dependency list leaves out what .incbin reads, so the source carries the file's
    # digest, and the file comes along as a header.
    ctx.actions.run_shell(
        outputs = [ctx.outputs.source],
        inputs = [ctx.file.src],
        command = '{ printf "%s// " "$1"; sha256sum <"$2"; } >"$3"',
        arguments = [_SOURCE.format(**fields), ctx.file.src.path, ctx.outputs.source.path],
        mnemonic = "Embed",
    )

_embedding = rule(_embedding_impl, attrs = {
    "src": attr.label(allow_single_file = True),
    "namespace": attr.string(),
    "function": attr.string(),
    "header": attr.output(),
    "source": attr.output(),
})

def cc_embed(name, src, function, namespace = "sunda", testonly = False, **kwargs):
    """A library whose NAME.h declares `std::string_view FUNCTION()`, the bytes of `src`.

    The bytes are aligned to 16, and a zero that is not part of the view follows them.
    """
    _embedding(
        name = name + "_embedding",
        src = src,
        namespace = namespace,
        function = function,
        header = name + ".h",
        source = name + ".cc",
        testonly = testonly,
    )
    cc_library(
        name = name,
        srcs = [name + ".cc"],
        hdrs = [name + ".h"],
        textual_hdrs = [src],
        testonly = testonly,
        **kwargs
    )
