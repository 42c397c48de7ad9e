"""A library's headers without its code."""

def _cc_headers_impl(ctx):
    context = ctx.attr.library[CcInfo].compilation_context
    own = [header for header in context.headers.to_list() if header.is_source and not header.short_path.startswith("../")]
    return [CcInfo(compilation_context = context), DefaultInfo(files = depset(own))]

cc_headers = rule(
    _cc_headers_impl,
    attrs = {"library": attr.label(providers = [CcInfo], mandatory = True)},
    doc = "As a dependency it gives the library's include paths, and as data Sunda's own headers.",
)
