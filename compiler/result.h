// A compiled kernel, with all that the runtime needs to use it. It refers to the Program's symbols.

#ifndef SUNDA_COMPILER_RESULT_H_
#define SUNDA_COMPILER_RESULT_H_

#include <chrono>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "abi/kernel_interface.h"
#include "abi/prologue.h"

namespace sunda {

class Assumption;

struct PhaseTime {
  std::string_view name;
  std::chrono::nanoseconds time;
};

struct CompilationResult {
  std::string entry;  // The kernel's name in `code`.
  // PTX or HSAIL text; or position-independent machine code, to be placed at a multiple of 32 and
  // entered at its first byte.
  std::string code;
  size_t instruction_bytes = 0;  // Of machine code: what follows is constants.

  Prologue prologue;
  KernelInterface kernel;
  std::vector<const Assumption*> assumptions;  // It must not be launched once one is withdrawn.
  uint32_t forced_exit_count = 0;              // Policy::forced_exit can be any number below this.
  // The nodes that inlining made, over all its attempts. The time to compile is in proportion.
  uint64_t work = 0;
  std::vector<PhaseTime> phase_times;
  std::map<std::string_view, uint32_t> transformations;  // How often the phases made each.
};

}  // namespace sunda

#endif  // SUNDA_COMPILER_RESULT_H_
