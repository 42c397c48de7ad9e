#include "java/frontend/control_flow.h"

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace sunda::jvm {

ControlFlow::ControlFlow(const BasicBlocks& blocks, uint32_t slot_count, Resolver& resolver,
                         Builder& builder, Frame& frame, uint16_t version)
    : blocks_(blocks),
      liveness_(blocks, slot_count),
      resolver_(resolver),
      b_(builder),
      frame_(frame),
      version_(version),
      targets_(blocks.count()),
      unwind_(builder.NewLabel()) {
  for (Target& target : targets_) target.entry = b_.NewLabel();
  types_.reserve(size_t{16} * blocks.count());
  for (std::vector<NodeId>& values : values_) values.reserve(32);
  const Label start = Depart(0, {}, values_[0]);
  b_.Goto(start, values_[0]);
}

// The first edge to a block sets the types that all others must bring.
void ControlFlow::ExpectSameTypes(uint32_t block, Builder::Nodes stack) {
  Target& target = targets_[block];
  const bool is_first = target.first_type == kNotReached;
  if (is_first) {
    target.first_type = static_cast<uint32_t>(types_.size());
    target.stack_height = static_cast<uint32_t>(stack.size());
  }
  if (stack.size() != target.stack_height) {
    frame_.Fail("paths that meet with stacks of different heights");
    return;
  }
  size_t next = target.first_type;
  const auto expect = [&](NodeId value) {
    const Type type = value == kNoNode ? Type::kVoid : b_.type(value);
    if (is_first) types_.push_back(type);
    if (type == Type::kVoid) frame_.Fail("a path on which a local is read before it is set");
    if (type != types_[next++]) frame_.Fail("paths that meet with values of different types");
  };
  for (const NodeId value : stack) expect(value);
  ForEachSlot(liveness_.live_at(block), [&](size_t slot) { expect(frame_.local(slot)); });
  values_carried_ += next - target.first_type;
}

void ControlFlow::Gather(Builder::Nodes stack, Slots slots, std::vector<NodeId>& values) {
  values.assign(stack.begin(), stack.end());
  ForEachSlot(slots, [&](size_t slot) { values.push_back(frame_.local(slot)); });
}

// The reverse of Gather, from the values that the builder has just merged.
void ControlFlow::Scatter(Slots slots) {
  size_t next = targets_[block_].stack_height;
  const Builder::Nodes stack = b_.merged().first(next);
  frame_.stack().assign(stack.begin(), stack.end());
  ForEachSlot(slots, [&](size_t slot) { frame_.local(slot) = b_.merged(next++); });
}

// Gives the label and the values for an edge to `block`.
Label ControlFlow::Depart(uint32_t block, Builder::Nodes stack, std::vector<NodeId>& values) {
  ExpectSameTypes(block, stack);
  const bool repeats = block < entered_;
  Gather(stack, repeats ? liveness_.carried_by(block) : liveness_.live_at(block), values);
  return repeats ? targets_[block].latch : targets_[block].entry;
}

void ControlFlow::CloseLoops(uint32_t next_block) {
  for (; !loops_.empty() && blocks_.loop_end(loops_.back().block) == next_block;
       loops_.pop_back()) {
    const OpenLoop& loop = loops_.back();
    if (b_.Bind(targets_[loop.block].latch)) b_.EndLoop(loop.header, b_.merged());
  }
}

bool ControlFlow::Enter(uint32_t block) {
  CloseLoops(block);
  block_ = block;
  entered_ = block + 1;
  if (!b_.Bind(targets_[block].entry)) return false;
  Scatter(liveness_.live_at(block));
  if (blocks_.loop_end(block) != 0) {
    targets_[block].latch = b_.NewLabel();
    Gather(frame_.stack(), liveness_.carried_by(block), values_[0]);
    loops_.push_back({block, b_.BeginLoop(values_[0])});
    Scatter(liveness_.carried_by(block));
  }
  return true;
}

void ControlFlow::Finish() {
  CloseLoops(blocks_.count());
  if (b_.Bind(unwind_)) b_.Throw(b_.merged(0));
}

void ControlFlow::Goto() {
  const Label target = Depart(blocks_.successors(block_)[0], frame_.stack(), values_[0]);
  b_.Goto(target, values_[0]);
}

void ControlFlow::Branch(NodeId condition, bool sense) {
  const std::span<const uint32_t> successors = blocks_.successors(block_);
  const Label on_true = Depart(successors[sense ? 0 : 1], frame_.stack(), values_[0]);
  const Label on_false = Depart(successors[sense ? 1 : 0], frame_.stack(), values_[1]);
  b_.If(condition, on_true, values_[0], on_false, values_[1]);
}

// Ranges that cover every int, of which no two neighbours have the same target.
std::vector<ControlFlow::KeyRange> ControlFlow::RangesOf(std::span<const SwitchCase> cases) const {
  const std::span<const uint32_t> targets = blocks_.successors(block_);
  std::vector<KeyRange> ranges = {{INT32_MIN, targets[0]}};
  const auto start_range = [&](int32_t low, uint32_t target) {
    if (ranges.back().low == low) ranges.pop_back();
    if (ranges.empty() || ranges.back().target != target) ranges.push_back({low, target});
  };
  for (size_t i = 1; i < cases.size(); ++i) {
    start_range(cases[i].key, targets[i]);
    if (cases[i].key != INT32_MAX) start_range(cases[i].key + 1, targets[0]);
  }
  return ranges;
}

// A binary search. The frame is the same throughout, so only the edges that leave carry it.
void ControlFlow::Switch(NodeId key, std::span<const SwitchCase> cases) {
  using Ranges = std::span<const KeyRange>;
  std::vector<std::pair<Label, Ranges>> pending;
  const auto label_for = [&](Ranges part, std::vector<NodeId>& values) {
    if (part.size() == 1) return Depart(part[0].target, frame_.stack(), values);
    values.clear();
    return pending.emplace_back(b_.NewLabel(), part).first;
  };

  const std::vector<KeyRange> ranges = RangesOf(cases);
  const Label root = label_for(ranges, values_[0]);
  b_.Goto(root, values_[0]);
  while (!pending.empty()) {
    const auto [label, part] = pending.back();
    pending.pop_back();
    b_.Bind(label);
    const size_t half = part.size() / 2;
    const int32_t pivot = part[half].low;
    const bool is_lone_key =
        part.size() == 3 && part[0].target == part[2].target && part[2].low == pivot + 1;
    const Label on_false = label_for(part.subspan(is_lone_key ? 2 : half), values_[1]);
    const Label on_true =
        label_for(is_lone_key ? part.subspan(1, 1) : part.first(half), values_[0]);
    b_.If(b_.Compare(is_lone_key ? Op::kEq : Op::kLt, key, b_.I32(pivot)), on_true, values_[0],
          on_false, values_[1]);
  }
}

void ControlFlow::Throw(NodeId exception) {
  const Builder::Nodes stack(&exception, 1);
  const std::span<const uint32_t> handlers = blocks_.handlers(block_);
  if (handlers.empty()) {
    b_.Throw(exception);
    return;
  }
  for (uint32_t i = 0; i < handlers.size(); ++i) {
    const PoolIndex index = blocks_.caught_class(block_, i);
    const Class* caught = index == 0 ? nullptr : resolver_.ResolveClass(index);
    if (index != 0 && caught == nullptr) continue;  // A class that cannot load has no instances.
    const Label handler = Depart(handlers[i], stack, values_[0]);
    if (index == 0) {
      b_.Goto(handler, values_[0]);
      return;
    }
    const NodeId matches =
        b_.Floating(Op::kInstanceOf, Type::kBool, exception, kNoNode, kNoNode, ToPayload(*caught));
    const Label next = b_.NewLabel();
    b_.If(matches, handler, values_[0], next, {});
    b_.Bind(next);
  }
  b_.Goto(unwind_, stack);
}

NodeId ControlFlow::Throwing(Op op, Type type, Builder::Nodes inputs, uint64_t payload) {
  const NodeId node = b_.Fixed(op, type, inputs, payload);
  if (blocks_.handlers(block_).empty()) return node;
  const NodeId exception = b_.Fixed(Op::kCatch, Type::kRef, {{node}});
  const Label threw = b_.NewLabel();
  const Label went_on = b_.NewLabel();
  b_.If(b_.Compare(Op::kNe, exception, b_.Null()), threw, went_on);
  b_.Bind(threw);
  Throw(exception);
  b_.Bind(went_on);
  return node;
}

}  // namespace sunda::jvm
