// The Driver API: loading PTX, and finding and launching its kernels.

#include <algorithm>
#include <bit>
#include <cstdio>
#include <cstring>
#include <span>
#include <utility>

#include "simulators/cuda/driver/driver.h"
#include "simulators/cuda/machine/device_limits.h"
#include "simulators/cuda/machine/launch.h"
#include "simulators/cuda/parser/parser.h"

namespace sunda::cuda_sim {
namespace {

// The simulator allocates no registers. This many never limits the size of a block.
constexpr int kReportedRegisters = 32;

// A log that the caller asked for through two JIT options.
struct Log {
  char* buffer = nullptr;
  void** size = nullptr;  // The capacity going in, and the length coming out.

  void Write(std::string_view text) const {
    if (buffer == nullptr || size == nullptr) return;
    const auto capacity = static_cast<unsigned>(std::bit_cast<uintptr_t>(*size));
    if (capacity == 0) return;
    const size_t length = text.copy(buffer, capacity - 1);
    buffer[length] = '\0';
    *size = std::bit_cast<void*>(length);
  }
};

bool ReadJitOptions(std::span<const CUjit_option> options, void** values, Log& info, Log& errors) {
  for (size_t i = 0; i < options.size(); ++i) {
    switch (options[i]) {
      case CU_JIT_INFO_LOG_BUFFER: info.buffer = static_cast<char*>(values[i]); break;
      case CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES: info.size = &values[i]; break;
      case CU_JIT_ERROR_LOG_BUFFER: errors.buffer = static_cast<char*>(values[i]); break;
      case CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES: errors.size = &values[i]; break;
      case CU_JIT_OPTIMIZATION_LEVEL:
      case CU_JIT_LOG_VERBOSE:
      case CU_JIT_GENERATE_LINE_INFO: break;
      default: return false;
    }
  }
  return true;
}

// Gives handles to a module and its kernels.
CUmodule Install(Driver& driver, Module module) {
  const auto handle = driver.NewHandle<CUmodule>();
  LoadedModule& loaded = driver.context.modules[handle] = {std::move(module)};
  for (const auto& [name, function] : loaded.module.functions) {
    if (!function.is_kernel) continue;
    const auto kernel = driver.NewHandle<CUfunction>();
    loaded.kernels[name] = kernel;
    driver.context.kernels[kernel] = {name, &function};
  }
  return handle;
}

template <typename Body>
CUresult WithKernel(CUfunction kernel, Body body, const char* function = __builtin_FUNCTION()) {
  return WithContext(
      [&](Driver& driver) {
        const auto entry = driver.context.kernels.find(kernel);
        return entry == driver.context.kernels.end() ? CUDA_ERROR_INVALID_HANDLE
                                                     : body(driver, entry->second);
      },
      function);
}

bool HasValidGeometry(const Launch& launch) {
  for (int axis = 0; axis < 3; ++axis) {
    if (launch.grid[axis] == 0 || launch.grid[axis] > kMaxGrid[axis]) return false;
    if (launch.block[axis] == 0 || launch.block[axis] > kMaxBlock[axis]) return false;
  }
  return Volume(launch.block) <= launch.kernel->max_threads;
}

// `arguments` holds a pointer to each argument.
bool GatherArguments(void** arguments, Launch& launch) {
  for (const Variable& parameter : launch.kernel->signature.parameters) {
    if (arguments == nullptr || *arguments == nullptr) return false;
    std::memcpy(&launch.parameters[parameter.offset], *arguments++, parameter.size);
  }
  return true;
}

// `extra` lists keys and values that describe one buffer, which holds all the arguments.
bool CopyArgumentBuffer(void** extra, Launch& launch) {
  const uint8_t* buffer = nullptr;
  const size_t* size = nullptr;
  for (; std::bit_cast<uintptr_t>(extra[0]) != CU_LAUNCH_PARAM_END_AS_INT; extra += 2) {
    switch (std::bit_cast<uintptr_t>(extra[0])) {
      case CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT:
        buffer = static_cast<const uint8_t*>(extra[1]);
        break;
      case CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT: size = static_cast<const size_t*>(extra[1]); break;
      default: return false;
    }
  }
  if (size == nullptr || *size != launch.parameters.size() || (buffer == nullptr && *size != 0)) {
    return false;
  }
  std::copy_n(buffer, *size, launch.parameters.begin());
  return true;
}

}  // namespace

extern "C" {

CUresult cuModuleLoadDataEx(CUmodule* module, const void* image, unsigned option_count,
                            CUjit_option* options, void** values) {
  return WithContext([&](Driver& driver) {
    if (module == nullptr || image == nullptr ||
        (option_count > 0 && (options == nullptr || values == nullptr))) {
      return CUDA_ERROR_INVALID_VALUE;
    }
    Log info;
    Log errors;
    if (!ReadJitOptions({options, option_count}, values, info, errors)) {
      return CUDA_ERROR_NOT_SUPPORTED;
    }
    Module parsed;
    const auto newest =
        static_cast<int>(std::min<int64_t>(kNewestPtxVersion, driver.faults.newest_ptx()));
    const LoadError error =
        ParseModule(static_cast<const char*>(image), newest, driver.memory, parsed);
    info.Write("");
    errors.Write(error.log);
    return error.result == CUDA_SUCCESS ? Answer(module, Install(driver, std::move(parsed)))
                                        : error.result;
  });
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
  return WithContext([&](Driver& driver) {
    if (function == nullptr || name == nullptr) return CUDA_ERROR_INVALID_VALUE;
    const auto loaded = driver.context.modules.find(module);
    if (loaded == driver.context.modules.end()) return CUDA_ERROR_INVALID_HANDLE;
    const auto kernel = loaded->second.kernels.find(name);
    return kernel == loaded->second.kernels.end() ? CUDA_ERROR_NOT_FOUND
                                                  : Answer(function, kernel->second);
  });
}

CUresult cuModuleUnload(CUmodule module) {
  return WithContext([&](Driver& driver) {
    const auto loaded = driver.context.modules.extract(module);
    if (loaded.empty()) return CUDA_ERROR_INVALID_HANDLE;
    for (const auto& [name, kernel] : loaded.mapped().kernels) driver.context.kernels.erase(kernel);
    return CUDA_SUCCESS;
  });
}

CUresult cuFuncGetAttribute(int* value, CUfunction_attribute attribute, CUfunction function) {
  return WithKernel(function, [&](Driver&, const Kernel& kernel) {
    switch (attribute) {
      case CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK:
        return Answer(value, kernel.function->max_threads);
      case CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES:
      case CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES: return Answer(value, 0);
      case CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES: return Answer(value, kernel.function->frame_bytes);
      case CU_FUNC_ATTRIBUTE_NUM_REGS: return Answer(value, kReportedRegisters);
    }
    return CUDA_ERROR_INVALID_VALUE;
  });
}

CUresult cuOccupancyMaxPotentialBlockSize(int* grid_size, int* block_size, CUfunction function,
                                          CUoccupancyB2DSize shared_bytes_for, size_t shared_bytes,
                                          int block_size_limit) {
  return WithKernel(function, [&](Driver&, const Kernel& kernel) {
    if (grid_size == nullptr || block_size == nullptr || block_size_limit < 0) {
      return CUDA_ERROR_INVALID_VALUE;
    }
    if (shared_bytes_for != nullptr || shared_bytes != 0) return CUDA_ERROR_NOT_SUPPORTED;
    *block_size = static_cast<int>(kernel.function->max_threads);
    if (block_size_limit != 0) *block_size = std::min(*block_size, block_size_limit);
    return Answer(grid_size, kMultiprocessors * (kThreadsPerMultiprocessor / *block_size));
  });
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                        CUstream stream, void** arguments, void** extra) {
  return WithKernel(function, [&](Driver& driver, const Kernel& kernel) {
    if (!IsDefaultStream(stream)) return CUDA_ERROR_INVALID_HANDLE;
    if (shared_bytes != 0) return CUDA_ERROR_NOT_SUPPORTED;
    Launch launch{kernel.function,
                  {grid_x, grid_y, grid_z},
                  {block_x, block_y, block_z},
                  std::vector<uint8_t>(kernel.function->parameter_bytes)};
    const bool has_arguments = extra == nullptr
                                   ? GatherArguments(arguments, launch)
                                   : arguments == nullptr && CopyArgumentBuffer(extra, launch);
    if (!has_arguments || !HasValidGeometry(launch)) return CUDA_ERROR_INVALID_VALUE;

    ++driver.launches;
    const Fault fault = Run(launch, driver.memory);
    if (fault.result != CUDA_SUCCESS) {
      // The API has no channel for the details.
      std::fprintf(stderr, "cuda-sim: kernel %s: %s\n", kernel.name.c_str(), fault.message.c_str());
    }
    // A real launch is asynchronous, so its fault is the answer to the next call, not to this one.
    driver.context.fault = fault.result;
    return CUDA_SUCCESS;
  });
}

}  // extern "C"
}  // namespace sunda::cuda_sim
