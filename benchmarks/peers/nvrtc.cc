#include "benchmarks/peers/nvrtc.h"

#include <iterator>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "base/status.h"
#include "benchmarks/peers/cuda_c_source.h"
#include "runtime/gpu/shared_library.h"

namespace sunda::bench {
namespace {

constexpr int kPtxInput = 2;  // NVJITLINK_INPUT_PTX

absl::Status Check(int result, const char* library) {
  if (result == 0) return absl::OkStatus();
  return absl::InternalError(absl::StrCat(library, " failed with the code ", result));
}

}  // namespace

std::string CudaSourceOf(std::string_view kernel) {
  const std::string wanted = "KERNEL(" + std::string(kernel) + ",";
  const std::vector<std::string> paragraphs = absl::StrSplit(std::string(CudaCSource()), "\n\n");
  std::string source;
  for (const std::string& paragraph : paragraphs) {
    if (paragraph.starts_with(wanted)) return source + paragraph;
    if (!paragraph.starts_with("KERNEL(")) source += paragraph + "\n";
  }
  return "#error There is no such kernel.";
}

absl::StatusOr<Nvrtc> Nvrtc::Load() {
  Nvrtc nvrtc;
  SUNDA_ASSIGN_OR_RETURN(const SharedLibrary compiler, SharedLibrary::Open("libnvrtc.so"));
  SUNDA_RETURN_IF_ERROR(compiler.Find("nvrtcCreateProgram", nvrtc.create_program_));
  SUNDA_RETURN_IF_ERROR(compiler.Find("nvrtcCompileProgram", nvrtc.compile_program_));
  SUNDA_RETURN_IF_ERROR(compiler.Find("nvrtcDestroyProgram", nvrtc.destroy_program_));
  SUNDA_ASSIGN_OR_RETURN(const SharedLibrary linker, SharedLibrary::Open("libnvJitLink.so"));
  SUNDA_RETURN_IF_ERROR(linker.Find("nvJitLinkCreate", nvrtc.create_link_));
  SUNDA_RETURN_IF_ERROR(linker.Find("nvJitLinkAddData", nvrtc.add_to_link_));
  SUNDA_RETURN_IF_ERROR(linker.Find("nvJitLinkComplete", nvrtc.complete_link_));
  SUNDA_RETURN_IF_ERROR(linker.Find("nvJitLinkDestroy", nvrtc.destroy_link_));
  return nvrtc;
}

absl::Status Nvrtc::Compile(const std::string& source, Output output) const {
  // --minimal leaves out headers that no kernel here needs, which makes NVRTC faster.
  const char* const options[] = {output == Output::kPtx ? "-arch=compute_75" : "-arch=sm_90",
                                 "--fmad=false", "--minimal", "--no-cache"};
  Handle program = nullptr;
  SUNDA_RETURN_IF_ERROR(
      Check(create_program_(&program, source.c_str(), "kernel.cu", 0, nullptr, nullptr), "NVRTC"));
  const int result = compile_program_(program, std::size(options), options);
  destroy_program_(&program);
  return Check(result, "NVRTC");
}

absl::Status Nvrtc::Assemble(std::string_view ptx) const {
  const char* const options[] = {"-arch=sm_90", "-no-cache"};
  Handle link = nullptr;
  SUNDA_RETURN_IF_ERROR(Check(create_link_(&link, std::size(options), options), "nvJitLink"));
  int result = add_to_link_(link, kPtxInput, ptx.data(), ptx.size(), "kernel.ptx");
  if (result == 0) result = complete_link_(link);
  destroy_link_(&link);
  return Check(result, "nvJitLink");
}

}  // namespace sunda::bench
