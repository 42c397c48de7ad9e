"""Stand-ins for the rule sets that Bazel would otherwise download."""

def _files_impl(ctx):
    for path, text in ctx.attr.files.items():
        ctx.file(path, text)

_files = repository_rule(_files_impl, attrs = {"files": attr.string_dict()})

def _forward_to_native(rules):
    return "".join(["def %s(**kwargs):\n    native.%s(**kwargs)\n" % (r, r) for r in rules])

def _unless_declared(name, files):
    if not native.existing_rule(name):
        _files(name = name, files = files)

def offline_rule_sets():
    """Declares the repositories that Bazel's own tools load, so that a build needs no network."""
    cc = ["binary", "import", "library", "test", "toolchain", "toolchain_suite"]
    _unless_declared(name = "rules_cc", files = {
        "cc/BUILD": "",
        "cc/defs.bzl": _forward_to_native(["cc_" + rule for rule in cc]),
    })
    java = ["binary", "import", "library", "runtime", "test", "toolchain"]
    _unless_declared(name = "rules_java", files = {
        "java/BUILD": "",
        "java/defs.bzl": _forward_to_native(["java_" + rule for rule in java]),
    })
    _unless_declared(name = "remote_coverage_tools", files = {
        "BUILD": "".join([
            "filegroup(name = %r, visibility = ['//visibility:public'])\n" % name
            for name in ["coverage_report_generator", "lcov_merger"]
        ]),
    })
