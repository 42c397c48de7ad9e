// A PTX module, decoded for execution. Nothing here is text: an instruction is a function pointer
// and the numbers of its operands' slots. Immediates and special registers have slots too, filled
// when a function is entered, so that all operands are read the same way.

#ifndef SUNDA_SIMULATORS_CUDA_MACHINE_MODULE_H_
#define SUNDA_SIMULATORS_CUDA_MACHINE_MODULE_H_

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "simulators/cuda/machine/device_limits.h"
#include "simulators/cuda/machine/device_memory.h"

namespace sunda::cuda_sim {

struct Function;
struct Instruction;
struct Warp;

using Slot = uint32_t;
using Mask = uint32_t;  // A bit for each lane of a warp.

// Executes an instruction for the lanes in `mask`. On a fault, records it and returns false.
using Handler = bool (*)(const Instruction& instruction, Warp& warp, Mask mask);

enum class Flow : uint8_t { kNext, kBranch, kCall, kReturn };
enum class Guard : uint8_t { kAlways, kIfTrue, kIfFalse };

// The parameters of a .func, and the arguments of a call, live in local memory.
enum class Space : uint8_t { kGeneric, kGlobal, kNoncoherent, kConstant, kLocal, kParameter };

struct Instruction {
  Handler handler = nullptr;  // For Flow::kNext.
  Flow flow = Flow::kNext;
  Guard guard = Guard::kAlways;
  Space space = Space::kGeneric;
  Slot predicate = 0;
  std::array<Slot, 4> operands{};  // In the order written, leaving out the address.
  Slot base = 0;                   // The address is base + offset.
  int64_t offset = 0;
  uint32_t target = 0;  // An index into Function::code or Function::calls.
  uint32_t line = 0;
};

// A place in a frame of local memory, or in a kernel's parameter buffer.
struct Variable {
  uint32_t offset = 0;
  uint32_t size = 0;
};

constexpr uint64_t AlignUp(uint64_t offset, uint64_t alignment) {
  return (offset + alignment - 1) / alignment * alignment;
}

struct Signature {
  std::vector<Variable> parameters;
  std::vector<Variable> results;

  bool Matches(const Signature& other) const {
    return std::ranges::equal(parameters, other.parameters, {}, &Variable::size, &Variable::size) &&
           std::ranges::equal(results, other.results, {}, &Variable::size, &Variable::size);
  }
};

struct Call {
  const Function* callee = nullptr;
  Signature arguments;  // In the caller's frame.
};

struct Constant {
  Slot slot;
  uint64_t bits;
};

struct SpecialRegister {
  enum Kind : uint8_t { kThreadIndex, kBlockSize, kBlockIndex, kGridSize, kFrameAddress };

  Slot slot;
  Kind kind;
  int axis;
};

struct Function {
  bool is_kernel = false;
  Signature signature;
  uint32_t parameter_bytes = 0;  // Of a kernel.
  uint32_t frame_bytes = 0;
  uint32_t max_threads = kMaxThreadsPerBlock;
  bool reads_noncoherently = false;

  Slot slot_count = 0;
  std::vector<Constant> constants;
  std::vector<SpecialRegister> special_registers;
  std::vector<Call> calls;
  std::vector<Instruction> code;  // Ends with a return; empty if the function is only declared.
};

struct Module {
  std::map<std::string, Function, std::less<>> functions;
  std::vector<DeviceMemory::Allocation> variables;
};

}  // namespace sunda::cuda_sim

#endif  // SUNDA_SIMULATORS_CUDA_MACHINE_MODULE_H_
