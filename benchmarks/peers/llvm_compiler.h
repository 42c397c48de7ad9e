// LLVM's -O2 pipeline and code generator, run in this process on one kernel of kernels.inc.

#ifndef SUNDA_BENCHMARKS_PEERS_LLVM_COMPILER_H_
#define SUNDA_BENCHMARKS_PEERS_LLVM_COMPILER_H_

#include <memory>
#include <string_view>

#include "absl/status/statusor.h"
#include "benchmarks/workloads/timing.h"

namespace sunda::bench {

class LlvmCompiler {
 public:
  enum class Output { kPtx, kX86 };

  // Reads clang's unoptimized IR, drops the other kernels and makes the target machine.
  static absl::StatusOr<std::unique_ptr<LlvmCompiler>> For(std::string_view kernel, Output output);
  ~LlvmCompiler();

  // Compiles a copy of the IR, and returns how long that took, not counting the copying.
  absl::StatusOr<Seconds> TimeCompilation();

 private:
  struct State;

  explicit LlvmCompiler(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace sunda::bench

#endif  // SUNDA_BENCHMARKS_PEERS_LLVM_COMPILER_H_
