// The translator's control flow: it carries the frame along jumps and exception edges, and opens
// and closes loops.
//
// A forward edge carries the stack and the locals that are live at its target. All of a loop's back
// edges meet in one latch, and carry the stack and the live locals that the loop assigns.

#ifndef SUNDA_JAVA_FRONTEND_CONTROL_FLOW_H_
#define SUNDA_JAVA_FRONTEND_CONTROL_FLOW_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "graph/builder.h"
#include "java/frontend/basic_blocks.h"
#include "java/frontend/bytecode.h"
#include "java/frontend/frame.h"
#include "java/frontend/local_liveness.h"
#include "java/frontend/resolver.h"

namespace sunda::jvm {

class ControlFlow {
 public:
  // Jumps to the first block with `frame`, which holds the parameters.
  ControlFlow(const BasicBlocks& blocks, uint32_t slot_count, Resolver& resolver, Builder& builder,
              Frame& frame, uint16_t version);

  // Called for each block in turn. Returns false if nothing leads there; otherwise the frame is
  // set.
  bool Enter(uint32_t block);
  void Finish();

  // Each of these ends the block.
  void Goto();
  // Jumps if `condition` is `sense`.
  void Branch(NodeId condition, bool sense);
  void Switch(NodeId key, std::span<const SwitchCase> cases);
  void Throw(NodeId exception);

  // Adds a fixed node that can throw, with its exception edge if a handler covers this block.
  NodeId Throwing(Op op, Type type, Builder::Nodes inputs, uint64_t payload = 0);
  void Check(TrapInfo trap, Builder::Nodes inputs) {
    trap.tag |= uint32_t{version_} << 16;
    Throwing(Op::kCheck, Type::kVoid, inputs, ToPayload(trap));
  }

  // How many values edges have carried, which can be the square of a method's size.
  size_t values_carried() const { return values_carried_; }

 private:
  static constexpr uint32_t kNotReached = UINT32_MAX;

  struct Target {
    Label entry;
    Label latch;
    uint32_t first_type = kNotReached;  // In types_: the stack, then the live locals.
    uint32_t stack_height = 0;
  };

  struct OpenLoop {
    uint32_t block;
    BlockId header;
  };

  // The keys from `low` up to the next range's.
  struct KeyRange {
    int32_t low;
    uint32_t target;
  };

  Label Depart(uint32_t block, Builder::Nodes stack, std::vector<NodeId>& values);
  void ExpectSameTypes(uint32_t block, Builder::Nodes stack);
  void Gather(Builder::Nodes stack, Slots slots, std::vector<NodeId>& values);
  void Scatter(Slots slots);
  void CloseLoops(uint32_t next_block);
  std::vector<KeyRange> RangesOf(std::span<const SwitchCase> cases) const;

  const BasicBlocks& blocks_;
  const LocalLiveness liveness_;
  Resolver& resolver_;
  Builder& b_;
  Frame& frame_;
  uint16_t version_;

  uint32_t block_ = 0;
  uint32_t entered_ = 0;  // An edge to a block before this one is a back edge.
  std::vector<Target> targets_;
  std::vector<Type> types_;
  std::vector<OpenLoop> loops_;
  Label unwind_;  // Where the exceptions that no handler matches leave the method.
  std::vector<NodeId> values_[2];
  size_t values_carried_ = 0;
};

}  // namespace sunda::jvm

#endif  // SUNDA_JAVA_FRONTEND_CONTROL_FLOW_H_
