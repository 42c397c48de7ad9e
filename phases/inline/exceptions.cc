// Exceptions. One is the host's to throw, until the profile says that it is frequent. It is then a
// jump straight to its handler, if an inlined frame has one, with an object that is never
// allocated.

#include <algorithm>
#include <optional>
#include <span>

#include "graph/fold.h"
#include "phases/inline/frame.h"

namespace sunda {

// What such blocks do, such as building a message, is not worth compiling.
void Frame::FindDoomedBlocks() {
  for (BlockId block = source_.block_count(); block-- > 0;) {
    const NodeId last = source_.block(block).terminator();
    const auto [first, second] = source_.block(block).successors;
    if (source_[last].op == Op::kThrow) {
      // A Throw of a constant stands after a call that never returns, which says more.
      if (ThrowsOnDevice(last) || IsConstant(source_, source_[last].in[0])) continue;
      doomed_to_.resize(source_.block_count(), kNoNode);
      doomed_to_[block] = last;
    } else if (!doomed_to_.empty() && first != kNoBlock &&
               (second == kNoBlock || doomed_to_[second] != kNoNode)) {
      doomed_to_[block] = doomed_to_[first];
    }
  }
}

bool Frame::HasCatchingCaller() const {
  for (const Frame* frame = caller_; frame != nullptr; frame = frame->caller_) {
    if (frame->source_[frame->call_ + 1].op == Op::kCatch) return true;
  }
  return false;
}

bool Frame::ThrowsOnDevice(NodeId id) const {
  const Lessons& lessons = inlining_.lessons;
  if (lessons.needs_exception_objects) return false;
  if (lessons.catches_every_throw && source_[id].op == Op::kThrow && HasCatchingCaller()) {
    return true;
  }
  const Profile* profile = compilation_.policy.profile;
  return profile != nullptr && profile->ThrowsOften(SiteOf(id));
}

void Frame::LeaveToThrow(NodeId at) {
  inlining_.leaves_to_be_caught |= HasCatchingCaller();
  LeaveUnsupported(at, "throws an exception");
}

// The edge that an exception from the node takes, if what was caught is used only beyond that edge
// and the node's result only beyond the other.
std::optional<Edge> Frame::ExceptionEdgeOf(NodeId id) const {
  const NodeId caught = id + 1;
  const Block& block = source_.block(source_[id].block);
  const Node& branch = source_[block.terminator()];
  if (branch.op != Op::kIf) return std::nullopt;
  const NodeId test = branch.in[0];
  const Node& comparison = source_[test];
  if ((comparison.op != Op::kEq && comparison.op != Op::kNe) || comparison.in[0] != caught ||
      !IsConstant(source_, comparison.in[1])) {
    return std::nullopt;
  }
  for (NodeId between = caught + 1; between < block.terminator(); ++between) {
    if (between != test && !IsConstant(source_, between)) return std::nullopt;
  }
  const Edge threw{source_[id].block, comparison.op == Op::kNe ? 0U : 1U};
  const auto is_only_reached_by = [&](uint32_t way, Edge use) {
    if (use.from == threw.from) return use.successor == way;
    const BlockId target = block.successors[way];
    return source_.predecessors(target).size() == 1 && source_.Dominates(target, use.from);
  };

  for (BlockId later = threw.from + 1; later < source_.block_count(); ++later) {
    for (NodeId user = source_.block(later).begin; user < source_.block(later).end; ++user) {
      const std::span<const NodeId> inputs = source_.inputs(user);
      for (size_t i = 0; i < inputs.size(); ++i) {
        if (inputs[i] != id && inputs[i] != caught && inputs[i] != test) continue;
        const Edge use =
            source_[user].op == Op::kPhi ? source_.predecessors(later)[i] : Edge{later};
        const uint32_t way = inputs[i] == caught ? threw.successor : 1 - threw.successor;
        if (!is_only_reached_by(way, use)) return std::nullopt;
      }
    }
  }
  return threw;
}

std::optional<Label> Frame::CatcherOf(NodeId id) {
  for (Frame* frame = this; frame != nullptr; frame = frame->caller_) {
    if (frame != this) id = frame->call_;
    if (frame->source_[id].op == Op::kThrow || frame->source_[id + 1].op != Op::kCatch) continue;
    if (!frame->threw_ && frame->ExceptionEdgeOf(id)) frame->threw_ = b_.NewLabel();
    return frame->threw_;
  }
  return std::nullopt;
}

void Frame::CopyCheck(NodeId id) {
  const NodeId holds = Map(source_.inputs(id)[0]);
  if (IntegerConstant(b_.graph(), holds) == 1) return;
  const Class* type =
      ThrowsOnDevice(id) ? compilation_.program.ExceptionClass(source_[id].trap().trap) : nullptr;
  const std::optional<Label> catcher = type == nullptr ? std::nullopt : CatcherOf(id);
  if (!catcher) {
    Guard(id, holds, ExitCause::kCheck);
    return;
  }
  const NodeId state = StateAt(id);
  const Label passed = b_.NewLabel();
  const Label failed = b_.NewLabel();
  b_.If(holds, passed, failed);
  b_.Bind(failed);
  const NodeId exception = b_.Fixed(Op::kAllocate, Type::kRef, {{state}}, ToPayload(*type));
  b_.Fixed(Op::kConfine, Type::kVoid, {{exception}});
  b_.Goto(*catcher, {{exception}});
  b_.Bind(passed);
}

void Frame::CopyThrow(NodeId id) {
  if (const std::optional<Label> catcher = ThrowsOnDevice(id) ? CatcherOf(id) : std::nullopt) {
    b_.Goto(*catcher, {{Map(source_[id].in[0])}});
  } else {
    LeaveToThrow(id);
  }
}

// Sends what the node threw to its handler. On the path that is left, its Catch is null.
NodeId Frame::TakeExceptionEdge(NodeId id, NodeId result) {
  const Label went_on = b_.NewLabel();
  if (b_.is_open()) b_.Goto(went_on);
  if (b_.Bind(*std::exchange(threw_, std::nullopt))) {
    const Edge edge = *ExceptionEdgeOf(id);
    caught_.push_back({id + 1, TargetOf(edge), b_.merged(0)});
    SetMapping(id + 1, b_.merged(0));
    Follow(edge);
    SetMapping(id + 1, kNoNode);
  }
  b_.Bind(went_on);
  return result;
}

}  // namespace sunda
