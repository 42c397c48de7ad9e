// From BRIG to a kernel object: programs, code objects and executables.

#include <hsa/hsa.h>
#include <hsa/hsa_ext_finalize.h>

// Brig.h uses the fixed-width integers without including them.
#include <hsa/Brig.h>

#include <algorithm>
#include <cstdio>
#include <string_view>
#include <utility>

#include "simulators/hsa/runtime.h"

namespace sunda::hsa_sim {
namespace {

// The extension's codes are not of the core enumeration.
hsa_status_t ExtensionStatus(int code) { return static_cast<hsa_status_t>(code); }

bool IsCompatible(const BrigModuleHeader& module, hsa_default_float_rounding_mode_t rounding) {
  const auto* bytes = reinterpret_cast<const char*>(&module);
  const auto* sections = reinterpret_cast<const uint64_t*>(bytes + module.sectionIndex);
  const char* code = bytes + sections[BRIG_SECTION_INDEX_CODE];
  const auto* directive = reinterpret_cast<const BrigDirectiveModule*>(
      code + reinterpret_cast<const BrigSectionHeader*>(code)->headerByteCount);
  const BrigRound8_t wanted = rounding == HSA_DEFAULT_FLOAT_ROUNDING_MODE_ZERO
                                  ? BRIG_ROUND_FLOAT_ZERO
                                  : BRIG_ROUND_FLOAT_NEAR_EVEN;
  return directive->base.kind == BRIG_KIND_DIRECTIVE_MODULE &&
         directive->profile == BRIG_PROFILE_FULL && directive->machineModel == BRIG_MACHINE_LARGE &&
         (directive->defaultFloatRound == BRIG_ROUND_FLOAT_DEFAULT ||
          directive->defaultFloatRound == wanted);
}

template <typename Body>
hsa_status_t WithProgram(hsa_ext_program_t program, Body body,
                         const char* function = __builtin_FUNCTION()) {
  return WithRuntime(
      [&](Runtime& runtime) {
        const auto found = runtime.programs.find(program.handle);
        if (found == runtime.programs.end()) {
          return ExtensionStatus(HSA_EXT_STATUS_ERROR_INVALID_PROGRAM);
        }
        return body(runtime, found->second);
      },
      function);
}

template <typename Body>
hsa_status_t WithExecutable(hsa_executable_t executable, Body body,
                            const char* function = __builtin_FUNCTION()) {
  return WithRuntime(
      [&](Runtime& runtime) {
        const auto found = runtime.executables.find(executable.handle);
        if (found == runtime.executables.end()) return HSA_STATUS_ERROR_INVALID_EXECUTABLE;
        return body(runtime, found->second);
      },
      function);
}

}  // namespace

extern "C" {

hsa_status_t hsa_ext_program_create(hsa_machine_model_t machine_model, hsa_profile_t profile,
                                    hsa_default_float_rounding_mode_t default_float_rounding_mode,
                                    const char* /*options*/, hsa_ext_program_t* program) {
  Spoil(program);
  return WithRuntime([&](Runtime& runtime) {
    if (machine_model != HSA_MACHINE_MODEL_LARGE || profile != HSA_PROFILE_FULL ||
        program == nullptr) {
      return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    }
    program->handle = runtime.NewHandle();
    runtime.programs[program->handle] = {default_float_rounding_mode};
    return HSA_STATUS_SUCCESS;
  });
}

hsa_status_t hsa_ext_program_destroy(hsa_ext_program_t program) {
  return Release([&](Runtime& runtime) {
    return runtime.programs.erase(program.handle) > 0
               ? HSA_STATUS_SUCCESS
               : runtime.NotLive(ExtensionStatus(HSA_EXT_STATUS_ERROR_INVALID_PROGRAM));
  });
}

hsa_status_t hsa_ext_program_add_module(hsa_ext_program_t program, hsa_ext_module_t module) {
  return WithProgram(program, [&](Runtime&, Program& found) {
    if (module == nullptr || reinterpret_cast<uintptr_t>(module) % 16 != 0 ||
        std::string_view(module->identification, sizeof module->identification) != "HSA BRIG" ||
        module->brigMajor != 1) {
      return ExtensionStatus(HSA_EXT_STATUS_ERROR_INVALID_MODULE);
    }
    if (!IsCompatible(*module, found.rounding)) {
      return ExtensionStatus(HSA_EXT_STATUS_ERROR_INCOMPATIBLE_MODULE);
    }
    if (std::ranges::count(found.modules, module) > 0) {
      return ExtensionStatus(HSA_EXT_STATUS_ERROR_MODULE_ALREADY_INCLUDED);
    }
    found.modules.push_back(module);
    return HSA_STATUS_SUCCESS;
  });
}

hsa_status_t hsa_ext_program_finalize(hsa_ext_program_t program, hsa_isa_t isa,
                                      int32_t /*call_convention*/,
                                      hsa_ext_control_directives_t /*control_directives*/,
                                      const char* /*options*/,
                                      hsa_code_object_type_t code_object_type,
                                      hsa_code_object_t* code_object) {
  Spoil(code_object);
  std::vector<std::string> modules;
  const hsa_status_t status = WithProgram(program, [&](Runtime&, const Program& found) {
    if (isa.handle != kIsa) return HSA_STATUS_ERROR_INVALID_ISA;
    if (code_object_type != HSA_CODE_OBJECT_TYPE_PROGRAM || code_object == nullptr) {
      return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    }
    for (const BrigModuleHeader* module : found.modules) {
      modules.emplace_back(reinterpret_cast<const char*>(module), module->byteCount);
    }
    return HSA_STATUS_SUCCESS;
  });
  if (status != HSA_STATUS_SUCCESS) return status;

  absl::StatusOr<CodeObject> code = Finalize(modules);  // Slow, so outside the lock.
  if (!code.ok()) {
    std::fprintf(stderr, "hsa-sim: %s\n", std::string(code.status().message()).c_str());
    return ExtensionStatus(HSA_EXT_STATUS_ERROR_FINALIZATION_FAILED);
  }
  return Locked([&](Runtime& runtime) {
    code_object->handle = runtime.NewHandle();
    runtime.code_objects[code_object->handle] = *std::move(code);
    return HSA_STATUS_SUCCESS;
  });
}

hsa_status_t hsa_code_object_destroy(hsa_code_object_t code_object) {
  return Release([&](Runtime& runtime) {
    for (const auto& [handle, executable] : runtime.executables) {
      if (std::ranges::count(executable.code_objects, code_object.handle) == 0) continue;
      runtime.Complain("a code object is destroyed before the executable that loaded it");
    }
    return runtime.code_objects.erase(code_object.handle) > 0
               ? HSA_STATUS_SUCCESS
               : runtime.NotLive(HSA_STATUS_ERROR_INVALID_CODE_OBJECT);
  });
}

hsa_status_t hsa_executable_create(hsa_profile_t profile, hsa_executable_state_t executable_state,
                                   const char* /*options*/, hsa_executable_t* executable) {
  Spoil(executable);
  return WithRuntime([&](Runtime& runtime) {
    if (profile != HSA_PROFILE_FULL || executable == nullptr) {
      return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    }
    executable->handle = runtime.NewHandle();
    runtime.executables[executable->handle] = {executable_state == HSA_EXECUTABLE_STATE_FROZEN};
    return HSA_STATUS_SUCCESS;
  });
}

hsa_status_t hsa_executable_destroy(hsa_executable_t executable) {
  return Release([&](Runtime& runtime) {
    const auto found = runtime.executables.extract(executable.handle);
    if (found.empty()) return runtime.NotLive(HSA_STATUS_ERROR_INVALID_EXECUTABLE);
    for (const auto& [name, symbol] : found.mapped().symbols) runtime.kernels.erase(symbol);
    return HSA_STATUS_SUCCESS;
  });
}

hsa_status_t hsa_executable_load_code_object(hsa_executable_t executable, hsa_agent_t agent,
                                             hsa_code_object_t code_object,
                                             const char* /*options*/) {
  return WithExecutable(executable, [&](Runtime& runtime, Executable& found) {
    if (agent.handle != kAgent) return HSA_STATUS_ERROR_INVALID_AGENT;
    if (found.frozen) return HSA_STATUS_ERROR_FROZEN_EXECUTABLE;
    const auto code = runtime.code_objects.find(code_object.handle);
    if (code == runtime.code_objects.end()) return HSA_STATUS_ERROR_INVALID_CODE_OBJECT;
    found.code_objects.push_back(code_object.handle);
    for (const auto& [name, kernel] : code->second) {
      const auto [symbol, is_new] = found.symbols.try_emplace(name, runtime.NewHandle());
      if (!is_new) return HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS;
      runtime.kernels[symbol->second] = {kernel, executable.handle};
    }
    return HSA_STATUS_SUCCESS;
  });
}

hsa_status_t hsa_executable_freeze(hsa_executable_t executable, const char* /*options*/) {
  return WithExecutable(executable, [&](Runtime&, Executable& found) {
    return std::exchange(found.frozen, true) ? HSA_STATUS_ERROR_FROZEN_EXECUTABLE
                                             : HSA_STATUS_SUCCESS;
  });
}

hsa_status_t hsa_executable_get_symbol(hsa_executable_t executable, const char* module_name,
                                       const char* symbol_name, hsa_agent_t agent,
                                       int32_t /*call_convention*/,
                                       hsa_executable_symbol_t* symbol) {
  return WithExecutable(executable, [&](Runtime&, const Executable& found) {
    if (symbol_name == nullptr) return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    if (agent.handle != kAgent) return HSA_STATUS_ERROR_INVALID_AGENT;
    const auto entry = found.symbols.find(symbol_name);
    // Only symbols of program linkage are known, and those take no module name.
    if (module_name != nullptr || entry == found.symbols.end()) {
      return HSA_STATUS_ERROR_INVALID_SYMBOL_NAME;
    }
    return Answer(symbol, hsa_executable_symbol_t{entry->second});
  });
}

hsa_status_t hsa_executable_symbol_get_info(hsa_executable_symbol_t executable_symbol,
                                            hsa_executable_symbol_info_t attribute, void* value) {
  return WithRuntime([&](Runtime& runtime) {
    const auto found = runtime.kernels.find(executable_symbol.handle);
    if (found == runtime.kernels.end()) return HSA_STATUS_ERROR_INVALID_EXECUTABLE_SYMBOL;
    const auto& [kernel, executable] = found->second;
    switch (attribute) {
      case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT:
        return Answer<uint64_t>(value, runtime.executables[executable].frozen ? found->first : 0);
      case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_KERNARG_SEGMENT_SIZE:
        return Answer(value, kernel.kernarg_bytes);
      case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_KERNARG_SEGMENT_ALIGNMENT:
        return Answer(value, kernel.kernarg_alignment);
      case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_GROUP_SEGMENT_SIZE:
        return Answer(value, kernel.group_bytes);
      case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_PRIVATE_SEGMENT_SIZE:
        return Answer(value, kernel.private_bytes);
      default: return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    }
  });
}

}  // extern "C"

}  // namespace sunda::hsa_sim
