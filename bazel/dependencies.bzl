"""What a WORKSPACE calls to use Sunda."""

load(":offline.bzl", "offline_rule_sets")
load(":system.bzl", "system_libraries")

def sunda_dependencies():
    """Declares the repositories that Sunda needs. They wrap Debian's packages: nothing is downloaded."""

    # Only Debian's Bazel has no version. A release fetches the real rule sets by itself.
    if not native.bazel_version[:1].isdigit():
        offline_rule_sets()
    system_libraries()
