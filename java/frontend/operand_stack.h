// The instructions that only rearrange the operand stack. They count in slots, of which a long or a
// double takes two; the stacks here have one entry for each value.

#ifndef SUNDA_JAVA_FRONTEND_OPERAND_STACK_H_
#define SUNDA_JAVA_FRONTEND_OPERAND_STACK_H_

#include <algorithm>
#include <cstddef>
#include <vector>

#include "java/frontend/bytecode.h"

namespace sunda::jvm {

// Runs a kPop, kDuplicate or kSwap. False if the stack is too low, or a value would be split.
template <typename Entry, typename IsWide>
bool ShuffleStack(const Instruction& instruction, std::vector<Entry>& stack, IsWide is_wide) {
  bool fits = true;
  const auto below = [&](ptrdiff_t height, int slots) {
    while (slots > 0 && height > 0) slots -= is_wide(stack[--height]) ? 2 : 1;
    fits = fits && slots == 0;
    return height;
  };
  const bool swaps = instruction.action == Action::kSwap;
  const ptrdiff_t height = std::ssize(stack);
  const ptrdiff_t top = below(height, swaps ? 1 : instruction.a);
  const ptrdiff_t under = below(top, swaps ? 1 : instruction.b);
  if (!fits) return false;

  if (instruction.action == Action::kPop) {
    stack.resize(top);
    return true;
  }
  for (ptrdiff_t i = top; !swaps && i < height; ++i) stack.push_back(Entry(stack[i]));
  std::rotate(stack.begin() + under, stack.begin() + (swaps ? top : height), stack.end());
  return true;
}

}  // namespace sunda::jvm

#endif  // SUNDA_JAVA_FRONTEND_OPERAND_STACK_H_
