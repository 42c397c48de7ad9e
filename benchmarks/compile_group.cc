#include <memory>

#include "base/status.h"
#include "benchmarks/groups.h"
#include "benchmarks/peers/llvm_compiler.h"

namespace sunda::bench {

absl::Status AddCompileGroup(Suite& suite) {
  Table& table = suite.report().Add({
      .group = "compile",
      .title = "Compiling one kernel: Sunda from bytecode, LLVM 19 `-O2` from unoptimized IR.",
      .unit = "us",
      .columns = {"PTX", "HSAIL", "AVX2", "AVX-512", "LLVM-PTX", "LLVM-x86"},
      .ratios = {{"LLVM / Sunda, PTX", "PTX", "LLVM-PTX"},
                 {"LLVM / Sunda, AVX2", "AVX2", "LLVM-x86"},
                 {"LLVM / Sunda, AVX-512", "AVX-512", "LLVM-x86"},
                 {"HSAIL / PTX", "PTX", "HSAIL"}},
  });

  const auto sunda = [&](std::string_view column, Target target) {
    suite.MeasureKernels(table, column, [=](Workload& workload) -> absl::StatusOr<Trial> {
      return [=, &workload] { return workload.TimeCompilation(target); };
    });
  };
  sunda("PTX", {Architecture::kPtx});
  sunda("HSAIL", {Architecture::kHsail});
  sunda("AVX2", {.architecture = Architecture::kAmd64, .level = amd64::Level::kAvx2});
  sunda("AVX-512", {.architecture = Architecture::kAmd64, .level = amd64::Level::kAvx512});

  const auto llvm = [&](std::string_view column, LlvmCompiler::Output output) {
    suite.MeasureKernels(table, column, [=](Workload& workload) -> absl::StatusOr<Trial> {
      SUNDA_ASSIGN_OR_RETURN(const std::shared_ptr<LlvmCompiler> compiler,
                             LlvmCompiler::For(workload.name(), output));
      return [=] { return compiler->TimeCompilation(); };
    });
  };
  llvm("LLVM-PTX", LlvmCompiler::Output::kPtx);
  llvm("LLVM-x86", LlvmCompiler::Output::kX86);
  return absl::OkStatus();
}

}  // namespace sunda::bench
