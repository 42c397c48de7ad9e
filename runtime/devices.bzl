"""Gives binaries and tests every device, the simulators included.

A simulator is loaded by its plain name, and //runtime:discovery puts a binary's own folder and
`../lib` in its RUNPATH. An installed tree has the simulators in PREFIX/lib; in a build, this macro
copies them beside the package's binaries. Under `--define=sunda_simulators=none` it leaves them to
LD_LIBRARY_PATH.
"""

load("@rules_cc//cc:defs.bzl", "cc_library")

SIMULATORS = [
    "//simulators/cuda:libsunda_cuda_sim.so",
    "//simulators/hsa:libsunda_hsa_sim.so",
]

def sunda_devices(name, **kwargs):
    """Declares the library that this package's binaries depend on in place of //runtime:discovery.

    Args:
      name: The library's name. A package has at most one.
      **kwargs: Common attributes, such as `visibility`.
    """
    copies = [simulator.split(":")[1] for simulator in SIMULATORS]
    native.genrule(
        name = name + "_simulators",
        srcs = [Label(simulator) for simulator in SIMULATORS],
        outs = copies,
        cmd = "cp $(SRCS) $(RULEDIR)",
        **kwargs
    )
    cc_library(
        name = name,
        data = select({str(Label("//bazel:no_simulators")): [], "//conditions:default": copies}),
        deps = [Label("//runtime:discovery")],
        **kwargs
    )
