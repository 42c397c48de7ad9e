"""The C++ rules, with precompiled system headers under `--define=sunda_precompile=true`."""

load("@rules_cc//cc:defs.bzl", plain_binary = "cc_binary", plain_library = "cc_library", plain_test = "cc_test")

def _precompiled(attributes, is_test):
    # A header fits only the language and the flags that it was compiled with.
    if "copts" in attributes or "srcs" not in attributes:
        return attributes
    header = str(Label("//bazel:test_headers" if is_test else "//bazel:system_headers"))
    enabled = str(Label("//bazel:precompile"))
    return dict(
        attributes,
        copts = select({enabled: ["-include-pch", "$(execpath %s)" % header], "//conditions:default": []}),
        deps = attributes.get("deps", []) + select({enabled: [header], "//conditions:default": []}),
    )

def cc_library(**attributes):
    plain_library(**_precompiled(attributes, attributes.get("testonly", False)))

def cc_binary(**attributes):
    plain_binary(**_precompiled(attributes, attributes.get("testonly", False)))

def cc_test(**attributes):
    plain_test(**_precompiled(attributes, True))
