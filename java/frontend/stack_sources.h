// Which instruction computed each operand of an instruction, as HotSpot works it out for the
// message of a NullPointerException: by simulating the stack in bytecode order, and only as far as
// needed.

#ifndef SUNDA_JAVA_FRONTEND_STACK_SOURCES_H_
#define SUNDA_JAVA_FRONTEND_STACK_SOURCES_H_

#include <cstdint>
#include <vector>

#include "java/frontend/bytecode.h"
#include "java/frontend/class_file.h"
#include "java/frontend/constant_pool.h"

namespace sunda::jvm {

class StackSources {
 public:
  // Answers for `goal` and the instructions that lead to it. `bytecode` must outlive this object.
  StackSources(const Bytecode& bytecode, const Code& code, const ConstantPool& pool,
               const Instruction& goal);

  // Operand 0 is the deepest. Null if it depends on the path.
  const Instruction* Operand(const Instruction& user, int operand) const;
  // Whether a store to the local may have come before this load of it.
  bool MayBeAssigned(const Instruction& load) const;

 private:
  struct Entry {
    const Instruction* source = nullptr;
    bool is_wide = false;
  };

  // Before an instruction.
  struct State {
    bool is_reached = false;
    uint64_t assigned = 0;  // The first 64 locals.
    std::vector<Entry> stack;
  };

  void Step(const Instruction& instruction);
  void Arrive(uint32_t bci, const State& state);

  const Bytecode& bytecode_;
  const ConstantPool& pool_;
  std::vector<State> states_;  // By bytecode index.
  bool reached_more_ = true;
};

}  // namespace sunda::jvm

#endif  // SUNDA_JAVA_FRONTEND_STACK_SOURCES_H_
