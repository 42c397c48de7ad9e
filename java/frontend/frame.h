// The abstract interpreter's frame: the node that each local and each stack entry holds.

#ifndef SUNDA_JAVA_FRONTEND_FRAME_H_
#define SUNDA_JAVA_FRONTEND_FRAME_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "graph/builder.h"
#include "java/frontend/bytecode.h"
#include "java/frontend/operand_stack.h"

namespace sunda::jvm {

// A long or double is one stack entry, and is held by the first of its two locals. When malformed
// code asks for a value that is not there, the frame notes the fault and makes one up, so an
// instruction can be translated to its end before the fault is looked at.
class Frame {
 public:
  Frame(Builder& builder, size_t slot_count) : b_(builder), locals_(slot_count, kNoNode) {
    stack_.reserve(16);
  }

  // Null while all is well.
  const char* fault() const { return fault_; }
  void Fail(const char* fault) {
    if (fault_ == nullptr) fault_ = fault;
  }

  std::vector<NodeId>& stack() { return stack_; }
  NodeId& local(size_t slot) { return locals_[slot]; }
  NodeId Load(size_t slot, Type type) { return Expect(locals_[slot], type); }

  void Push(NodeId value) { stack_.push_back(value); }
  NodeId Pop(Type type) {
    if (stack_.empty()) return Expect(kNoNode, type);
    const NodeId value = stack_.back();
    stack_.pop_back();
    return Expect(value, type);
  }
  void Shuffle(const Instruction& instruction) {
    if (!ShuffleStack(instruction, stack_, [&](NodeId value) { return Is64Bit(b_.type(value)); })) {
      Fail(kBadOperand);
    }
  }

 private:
  static constexpr const char* kBadOperand = "an operand that is missing or of the wrong type";

  NodeId Expect(NodeId value, Type type) {
    if (value != kNoNode && b_.type(value) == type) return value;
    Fail(kBadOperand);
    return b_.Constant(type, {});
  }

  Builder& b_;
  std::vector<NodeId> locals_;
  std::vector<NodeId> stack_;
  const char* fault_ = nullptr;
};

}  // namespace sunda::jvm

#endif  // SUNDA_JAVA_FRONTEND_FRAME_H_
