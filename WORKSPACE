workspace(name = "sunda")

load("//bazel:offline.bzl", "offline_rule_sets")

offline_rule_sets()

load("//bazel:system.bzl", "system_libraries")

system_libraries()
