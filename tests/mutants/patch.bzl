"""The part of sunda.jar that a mutant changes."""

load("//bazel:cc.bzl", "cc_binary", "cc_library")
load("//bazel:java.bzl", "java_jar")
load(":planted.bzl", "planted")

def patch(name, mutant):
    """Builds the native library, or the one Java file, with the mutant in it.

    Args:
      name: The mutant's.
      mutant: From program_mutants.bzl.

    Returns:
      The name of the file that is built.
    """
    is_java = mutant.file.endswith(".java")
    library = "//java/offload:classes" if is_java else "//java/offload/jni:native"
    source = name + "_source"
    planted(name = source, file = mutant.file, library = library, new = mutant.new, old = mutant.old)
    if is_java:
        java_jar(name = name, srcs = [source], deps = [library], tags = ["manual"])
        return name + ".jar"

    cc_library(name = name, srcs = [source], deps = [library], tags = ["manual"], alwayslink = True)
    cc_binary(
        name = name + ".so",
        linkopts = ["-Wl,--version-script=$(location //java/offload/jni:exports.lds)", "-Wl,-z,nodelete"],
        linkshared = True,
        tags = ["manual"],
        deps = [name, "//java/offload/jni:exports.lds"],
    )
    return name + ".so"
