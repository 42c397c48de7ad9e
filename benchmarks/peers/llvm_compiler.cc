#include "benchmarks/peers/llvm_compiler.h"

#include <string>
#include <utility>

#include "base/status.h"
#include "benchmarks/peers/nvptx_ir.h"
#include "benchmarks/peers/x86_ir.h"
#include "llvm-c/BitReader.h"
#include "llvm-c/Core.h"
#include "llvm-c/Target.h"
#include "llvm-c/TargetMachine.h"
#include "llvm-c/Transforms/PassBuilder.h"

namespace sunda::bench {
namespace {

template <typename Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, void (*)(Handle)>;

absl::Status TakeError(char* message) {
  const Owned<char*> owned(message, LLVMDisposeMessage);
  return absl::InternalError(message);
}

void InitializeTargets() {
  LLVMInitializeNVPTXTargetInfo();
  LLVMInitializeNVPTXTarget();
  LLVMInitializeNVPTXTargetMC();
  LLVMInitializeNVPTXAsmPrinter();
  LLVMInitializeX86TargetInfo();
  LLVMInitializeX86Target();
  LLVMInitializeX86TargetMC();
  LLVMInitializeX86AsmPrinter();
}

// Leaves the other kernels for dead-code elimination to remove.
void KeepOnly(LLVMValueRef kernel, LLVMModuleRef module) {
  for (LLVMValueRef f = LLVMGetFirstFunction(module); f != nullptr; f = LLVMGetNextFunction(f))
    if (f != kernel && !LLVMIsDeclaration(f)) LLVMSetLinkage(f, LLVMInternalLinkage);
}

}  // namespace

struct LlvmCompiler::State {
  absl::Status RunPasses(LLVMModuleRef on, const char* passes) const {
    const Owned<LLVMPassBuilderOptionsRef> options(LLVMCreatePassBuilderOptions(),
                                                   LLVMDisposePassBuilderOptions);
    LLVMPassBuilderOptionsSetSLPVectorization(options.get(), true);  // As clang -O2 does.
    LLVMErrorRef error = LLVMRunPasses(on, passes, machine.get(), options.get());
    if (error == nullptr) return absl::OkStatus();
    const Owned<char*> message(LLVMGetErrorMessage(error), LLVMDisposeErrorMessage);
    return absl::InternalError(message.get());
  }

  Owned<LLVMContextRef> context{LLVMContextCreate(), LLVMContextDispose};
  Owned<LLVMTargetMachineRef> machine{nullptr, LLVMDisposeTargetMachine};
  LLVMModuleRef module = nullptr;  // The context owns it.
  LLVMCodeGenFileType file_type = LLVMObjectFile;
};

LlvmCompiler::LlvmCompiler(std::unique_ptr<State> state) : state_(std::move(state)) {}
LlvmCompiler::~LlvmCompiler() = default;

absl::StatusOr<std::unique_ptr<LlvmCompiler>> LlvmCompiler::For(std::string_view kernel,
                                                                Output output) {
  InitializeTargets();
  const bool is_ptx = output == Output::kPtx;
  auto state = std::make_unique<State>();
  if (is_ptx) state->file_type = LLVMAssemblyFile;

  const std::string_view ir = is_ptx ? NvptxIr() : X86Ir();
  const Owned<LLVMMemoryBufferRef> buffer(
      LLVMCreateMemoryBufferWithMemoryRange(ir.data(), ir.size(), "kernels", false),
      LLVMDisposeMemoryBuffer);
  if (LLVMParseBitcodeInContext2(state->context.get(), buffer.get(), &state->module)) {
    return absl::InternalError("LLVM cannot read clang's IR");
  }

  const char* triple = LLVMGetTarget(state->module);
  LLVMTargetRef target = nullptr;
  if (char* error = nullptr; LLVMGetTargetFromTriple(triple, &target, &error)) {
    return TakeError(error);
  }
  state->machine.reset(LLVMCreateTargetMachine(target, triple, is_ptx ? "sm_75" : "x86-64-v3", "",
                                               LLVMCodeGenLevelDefault, LLVMRelocPIC,
                                               LLVMCodeModelDefault));

  LLVMValueRef function = LLVMGetNamedFunction(state->module, std::string(kernel).c_str());
  if (function == nullptr) return absl::NotFoundError("kernels.inc lacks this kernel");
  KeepOnly(function, state->module);
  SUNDA_RETURN_IF_ERROR(state->RunPasses(state->module, "globaldce"));
  return std::unique_ptr<LlvmCompiler>(new LlvmCompiler(std::move(state)));
}

absl::StatusOr<Seconds> LlvmCompiler::TimeCompilation() {
  const Owned<LLVMModuleRef> copy(LLVMCloneModule(state_->module), LLVMDisposeModule);
  return Time([&] {
    SUNDA_RETURN_IF_ERROR(state_->RunPasses(copy.get(), "default<O2>"));
    LLVMMemoryBufferRef code = nullptr;
    if (char* error = nullptr; LLVMTargetMachineEmitToMemoryBuffer(
            state_->machine.get(), copy.get(), state_->file_type, &error, &code)) {
      return TakeError(error);
    }
    LLVMDisposeMemoryBuffer(code);
    return absl::OkStatus();
  });
}

}  // namespace sunda::bench
