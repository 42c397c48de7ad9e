"""A copy of one of a library's source files, with a fault in it."""

_SourcesInfo = provider("The sources of a library and of all that it depends on.", fields = ["files"])

def _sources_impl(_target, ctx):
    below = [dep[_SourcesInfo].files for dep in getattr(ctx.rule.attr, "deps", []) if _SourcesInfo in dep]
    return [_SourcesInfo(files = depset(getattr(ctx.rule.files, "srcs", []), transitive = below))]

_sources = aspect(_sources_impl, attr_aspects = ["deps"])

_REPLACE = """
text=$(<"$1")
if [[ $text != *"$3"* || $text == *"$3"*"$3"* ]]; then
  echo "tests/mutants: $1 must have this text exactly once: $3" >&2 && exit 1
fi
printf '%s\\n' "${text%%"$3"*}$4${text#*"$3"}" >"$2"
"""

def _planted_impl(ctx):
    sources = ctx.attr.library[_SourcesInfo].files.to_list()
    found = [source for source in sources if source.short_path == ctx.attr.file]
    if not found:
        fail("tests/mutants: there is no source file " + ctx.attr.file)
    copy = ctx.actions.declare_file(ctx.label.name + "/" + found[0].basename)
    ctx.actions.run_shell(
        inputs = found,
        outputs = [copy],
        command = _REPLACE,
        arguments = [found[0].path, copy.path, ctx.attr.old, ctx.attr.new],
    )
    return [DefaultInfo(files = depset([copy]))]

planted = rule(
    _planted_impl,
    attrs = {
        "library": attr.label(aspects = [_sources], mandatory = True),
        "file": attr.string(mandatory = True),
        "old": attr.string(mandatory = True),
        "new": attr.string(mandatory = True),
    },
)
