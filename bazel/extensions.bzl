"""Gives MODULE.bazel the repositories that wrap the system's libraries."""

load(":system.bzl", "system_libraries")

def _system_impl(_ctx):
    system_libraries()

system = module_extension(_system_impl)
