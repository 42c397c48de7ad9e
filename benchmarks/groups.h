// The groups of benchmarks. docs/performance.md says what each one times.

#ifndef SUNDA_BENCHMARKS_GROUPS_H_
#define SUNDA_BENCHMARKS_GROUPS_H_

#include "benchmarks/suite.h"

namespace sunda::bench {

absl::Status AddCompileGroup(Suite& suite);
absl::Status AddCpuGroup(Suite& suite);
absl::Status AddCpuAvx2Group(Suite& suite);
absl::Status AddObjectsGroup(Suite& suite);
absl::Status AddCallGroup(Suite& suite);
absl::Status AddInterfacesGroup(Suite& suite);
absl::Status AddStreamsGroup(Suite& suite);
absl::Status AddNvrtcGroup(Suite& suite);
absl::Status AddSassGroup(Suite& suite);
absl::Status AddCudaGroup(Suite& suite);
absl::Status AddCudaSimGroup(Suite& suite);

inline constexpr Group kCompileGroup = {"compile", "bytecode to code, beside LLVM -O2",
                                        AddCompileGroup};
inline constexpr Group kCpuGroup = {"cpu", "kernels on the CPU, beside HotSpot, OpenMP and ISPC",
                                    AddCpuGroup};
inline constexpr Group kCpuAvx2Group = {"cpu-avx2", "the same without AVX-512; only when named",
                                        AddCpuAvx2Group, false};
inline constexpr Group kObjectsGroup = {"objects", "kernels over objects, beside their flat twins",
                                        AddObjectsGroup};
inline constexpr Group kCallGroup = {"call", "the overhead of a warm call", AddCallGroup};
inline constexpr Group kInterfacesGroup = {
    "interfaces", "first and warm calls through C++, C, Java and the command", AddInterfacesGroup};
inline constexpr Group kStreamsGroup = {
    "streams", "unmodified programs under `sunda java` and `java`", AddStreamsGroup};
inline constexpr Group kNvrtcGroup = {"nvrtc", "bytecode to PTX and to a cubin, beside NVRTC",
                                      AddNvrtcGroup};
inline constexpr Group kSassGroup = {"sass", "what ptxas makes of the kernels, beside nvcc's",
                                     AddSassGroup};
inline constexpr Group kCudaGroup = {"cuda", "kernels on an NVIDIA GPU, beside CUDA C",
                                     AddCudaGroup};
inline constexpr Group kCudaSimGroup = {"cuda-sim", "the same on the simulator; only when named",
                                        AddCudaSimGroup, false};

}  // namespace sunda::bench

#endif  // SUNDA_BENCHMARKS_GROUPS_H_
