#include "tests/gpu/assemblers.h"

#include <unistd.h>

#include "base/external_tool.h"
#include "base/status.h"

namespace sunda {
namespace {

constexpr char kPtxas[] = "/usr/local/cuda/bin/ptxas";

}  // namespace

bool HasPtxas() { return access(kPtxas, X_OK) == 0; }

absl::StatusOr<std::string> RunPtxas(const std::string& ptx, int sm) {
  SUNDA_ASSIGN_OR_RETURN(const ToolFolder folder, ToolFolder::Create());
  SUNDA_RETURN_IF_ERROR(folder.Write("kernel.ptx", ptx));
  return folder.Run({kPtxas, "--verbose", "--warning-as-error", "--generate-line-info",
                     "--gpu-name=sm_" + std::to_string(sm), "kernel.ptx"});
}

absl::Status RunHsailAsm(const std::string& hsail) {
  SUNDA_ASSIGN_OR_RETURN(const ToolFolder folder, ToolFolder::Create());
  SUNDA_RETURN_IF_ERROR(folder.Write("kernel.hsail", hsail));
  return folder.Run({FindTool("HSAILasm").value(), "kernel.hsail"}).status();
}

}  // namespace sunda
