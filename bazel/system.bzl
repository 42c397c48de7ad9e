"""Wraps the system's libraries as Bazel repositories. Nothing is downloaded."""

_PREAMBLE = """load("@rules_cc//cc:defs.bzl", "cc_library")
package(default_visibility = ["//visibility:public"])
"""

def _words(ctx, argv):
    result = ctx.execute(argv)
    if result.return_code:
        fail("%s failed (./dev installs what the build needs): %s" % (" ".join(argv), result.stderr))
    return [word for word in result.stdout.replace("\n", " ").split(" ") if word]

def _as_needed(flags):
    return ["-Wl,--push-state,--as-needed"] + flags + ["-Wl,--pop-state"]

def _pkg_config_impl(ctx):
    build = _PREAMBLE
    for name, packages in ctx.attr.libraries.items():
        flags = _words(ctx, ["pkg-config", "--libs"] + packages)
        build += "cc_library(name = %r, linkopts = %r)\n" % (name, _as_needed(flags))
        build += "cc_library(name = %r, linkopts = %r)\n" % ("all_of_" + name, flags)
    ctx.file("BUILD.bazel", build)

_pkg_config = repository_rule(
    _pkg_config_impl,
    attrs = {"libraries": attr.string_list_dict()},
    environ = ["PKG_CONFIG_PATH"],
    local = True,
)

def _static_llvm(ctx, config, components):
    # Static, because loading libLLVM.so costs a process 11 ms.
    archives = _words(ctx, [config, "--link-static", "--libfiles"] + components)

    # By name, since ALL would also hide a sanitizer's malloc from the shared libraries.
    hidden = "-Wl,--exclude-libs," + ":".join([archive.split("/")[-1] for archive in archives])
    return archives + [hidden] + _as_needed(["-lz", "-l:libzstd.so.1"])

def _llvm_impl(ctx):
    config = ctx.os.environ.get("LLVM_CONFIG", "llvm-config-19")
    include = _words(ctx, [config, "--includedir"])[0]
    ctx.symlink(include + "/llvm", "include/llvm")
    ctx.symlink(include + "/llvm-c", "include/llvm-c")

    mc = _static_llvm(ctx, config, ["x86desc", "x86disassembler", "x86info"])
    compiler = _static_llvm(ctx, config, ["bitreader", "nvptxcodegen", "passes", "x86codegen"])
    ctx.file("BUILD.bazel", _PREAMBLE + """
cc_library(
    name = "headers",
    hdrs = glob(["include/**/*.h", "include/**/*.def", "include/**/*.inc"]),
    includes = ["include"],
)
cc_library(name = "mc", deps = [":headers"], linkopts = %r)
cc_library(name = "compiler", deps = [":headers"], linkopts = %r)
""" % (mc, compiler))

_llvm = repository_rule(_llvm_impl, environ = ["LLVM_CONFIG"], local = True)

def _jdk_impl(ctx):
    home = ctx.which("javac").realpath.dirname.dirname
    for header in ["jni.h", "jvmti.h", "linux/jni_md.h"]:
        ctx.symlink("%s/include/%s" % (home, header), "include/" + header.split("/")[-1])
    ctx.file("BUILD.bazel", _PREAMBLE + """
cc_library(name = "jni", hdrs = glob(["include/*.h"]), includes = ["include"])
""")

_jdk = repository_rule(_jdk_impl, local = True)

_JAVA_LIBRARIES = {
    "LICENSE-Apache-2.0": "/usr/share/common-licenses/Apache-2.0",
    "asm-all.jar": "/usr/share/java/asm-all.jar",
    "asm.jar": "/usr/share/java/asm.jar",
    "gson.jar": "/usr/share/java/gson.jar",
    "jarjar.jar": "/usr/share/java/jarjar.jar",
}

def _java_libraries_impl(ctx):
    for name, path in _JAVA_LIBRARIES.items():
        ctx.symlink(path, name)
    ctx.file("BUILD.bazel", "exports_files(%r)\n" % _JAVA_LIBRARIES.keys())

_java_libraries = repository_rule(_java_libraries_impl, local = True)

def _cuda_toolkit_impl(ctx):
    nvcc = ctx.path(ctx.os.environ.get("CUDA_HOME", "/usr/local/cuda") + "/bin/nvcc")
    header = nvcc.dirname.dirname.get_child("include").get_child("cuda.h")
    if header.exists:
        ctx.symlink(header, "include/cuda.h")
    ctx.file("BUILD.bazel", _PREAMBLE + """
cc_library(name = "driver_header", hdrs = glob(["include/*.h"], allow_empty = True), includes = ["include"])
""")
    ctx.file("defs.bzl", "CUDA_BIN = %r\n" % (str(nvcc.dirname) if nvcc.exists else None))

_cuda_toolkit = repository_rule(_cuda_toolkit_impl, environ = ["CUDA_HOME"], local = True)

def _dagre_impl(ctx):
    # This package has it in one file with its licences, where node-dagre-layout needs 200 others.
    ctx.symlink("/usr/lib/python3/dist-packages/xstatic/pkg/dagre/data/dagre.js", "dagre.js")
    ctx.file("BUILD.bazel", 'exports_files(["dagre.js"])\n')

_dagre = repository_rule(_dagre_impl, local = True)

def system_libraries():
    """Declares @system, @llvm, @jdk, @dagre, @java_libraries, and @cuda_toolkit, which benchmarks and tests use if it is there."""
    _pkg_config(name = "system", libraries = {
        "absl": ["absl_flat_hash_map", "absl_statusor", "absl_str_format", "absl_strings"],
        "absl_flags": ["absl_flags", "absl_flags_parse"],
        "benchmark": ["benchmark"],
        "gtest": ["gmock"],
        "gtest_main": ["gmock_main"],
        "mpfr": ["mpfr"],
        "png": ["libpng"],
    })
    _llvm(name = "llvm")
    _jdk(name = "jdk")
    _dagre(name = "dagre")
    _java_libraries(name = "java_libraries")
    _cuda_toolkit(name = "cuda_toolkit")
