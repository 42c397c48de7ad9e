#include "runtime/hsa/executable.h"

#include "base/external_tool.h"
#include "base/status.h"

namespace sunda::hsa {
namespace {

absl::StatusOr<std::string> Assemble(const std::string& assembler, const std::string& hsail) {
  SUNDA_ASSIGN_OR_RETURN(const ToolFolder folder, ToolFolder::Create());
  SUNDA_RETURN_IF_ERROR(folder.Write("kernel.hsail", hsail));
  SUNDA_RETURN_IF_ERROR(folder.Run({assembler, "kernel.hsail", "-o", "kernel.brig"}).status());
  return folder.Read("kernel.brig");
}

}  // namespace

absl::Status Executable::Build(const Agent& agent, const std::string& assembler,
                               const std::string& hsail) {
  SUNDA_ASSIGN_OR_RETURN(const std::string brig, Assemble(assembler, hsail));
  SUNDA_RETURN_IF_ERROR(Finalize(agent, brig));
  SUNDA_RETURN_IF_ERROR(SUNDA_HSA_CREATE(executable_, api_, hsa_executable_create, HSA_PROFILE_FULL,
                                         HSA_EXECUTABLE_STATE_UNFROZEN, nullptr));
  SUNDA_RETURN_IF_ERROR(SUNDA_HSA_CALL(api_, hsa_executable_load_code_object, executable_.get(),
                                       agent.handle, code_.get(), nullptr));
  return SUNDA_HSA_CALL(api_, hsa_executable_freeze, executable_.get(), nullptr);
}

absl::Status Executable::Finalize(const Agent& agent, const std::string& brig) {
  static_assert(__STDCPP_DEFAULT_NEW_ALIGNMENT__ >= 16, "the string is aligned as BRIG must be");
  auto* module = reinterpret_cast<hsa_ext_module_t>(const_cast<char*>(brig.data()));
  // The program points into `brig`, which outlives it.
  Owned program(api_.hsa_ext_program_destroy);
  SUNDA_RETURN_IF_ERROR(SUNDA_HSA_CREATE(program, api_, hsa_ext_program_create,
                                         HSA_MACHINE_MODEL_LARGE, HSA_PROFILE_FULL,
                                         HSA_DEFAULT_FLOAT_ROUNDING_MODE_NEAR, nullptr));
  SUNDA_RETURN_IF_ERROR(SUNDA_HSA_CALL(api_, hsa_ext_program_add_module, program.get(), module));
  return SUNDA_HSA_CREATE(code_, api_, hsa_ext_program_finalize, program.get(), agent.isa,
                          HSA_EXT_FINALIZER_CALL_CONVENTION_AUTO, hsa_ext_control_directives_t{},
                          nullptr, HSA_CODE_OBJECT_TYPE_PROGRAM);
}

absl::StatusOr<KernelObject> Executable::FindKernel(const Agent& agent,
                                                    const std::string& entry) const {
  KernelObject kernel;
  hsa_executable_symbol_t symbol{};
  SUNDA_RETURN_IF_ERROR(SUNDA_HSA_CALL(api_, hsa_executable_get_symbol, executable_.get(), nullptr,
                                       ("&" + entry).c_str(), agent.handle, 0, &symbol));
  const auto get = [&](hsa_executable_symbol_info_t attribute, void* value) {
    return SUNDA_HSA_CALL(api_, hsa_executable_symbol_get_info, symbol, attribute, value);
  };
  SUNDA_RETURN_IF_ERROR(get(HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT, &kernel.handle));
  SUNDA_RETURN_IF_ERROR(
      get(HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_KERNARG_SEGMENT_SIZE, &kernel.kernarg_bytes));
  SUNDA_RETURN_IF_ERROR(
      get(HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_GROUP_SEGMENT_SIZE, &kernel.group_bytes));
  SUNDA_RETURN_IF_ERROR(
      get(HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_PRIVATE_SEGMENT_SIZE, &kernel.private_bytes));
  return kernel;
}

}  // namespace sunda::hsa
