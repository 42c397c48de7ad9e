workspace(name = "sunda")

load("//bazel:dependencies.bzl", "sunda_dependencies")

sunda_dependencies()
