#include "phases/inline/frame.h"

#include <algorithm>
#include <span>

#include "base/check.h"
#include "graph/fold.h"
#include "graph/limits.h"
#include "phases/states/frame_states.h"

namespace sunda {

Inlining::Inlining(Builder& builder, Compilation& compilation, SampleObjects& samples)
    : b(builder),
      compilation(compilation),
      lessons(compilation.lessons),
      invariants(builder.graph(), compilation.prologue),
      finder(builder.graph(), invariants, compilation.prologue, samples),
      start_state(builder.FrameState(0, {})),
      state(builder.graph(), start_state) {}

bool Inlining::is_past_limits() const {
  return b.overflowed() || b.graph().node_count() > kMaxNodes || state_values > kMaxStateValues;
}

Frame::Frame(const StructuredGraph& body, Inlining& inlining, std::vector<NodeId> arguments,
             Frame* caller)
    : Copier(body, inlining.b),
      inlining_(inlining),
      compilation_(inlining.compilation),
      arguments_(std::move(arguments)),
      caller_(caller),
      depth_(caller == nullptr ? 0 : caller->depth_ + 1),
      call_position_(caller == nullptr ? kNoPosition : b_.position()),
      positions_(body.origins().positions.size(), kNoPosition),
      returned_(b_.NewLabel()) {
  FindDoomedBlocks();
}

NodeId Frame::Run() {
  CopyGraph();
  return b_.Bind(returned_) ? b_.merged(0) : kNoNode;
}

PositionId Frame::MapPosition(PositionId position) {
  if (positions_[position] == kNoPosition) {
    std::vector<Position>& positions = b_.origins().positions;
    positions_[position] = static_cast<PositionId>(positions.size());
    positions.push_back(
        {&source_.method(), source_.origins().positions[position].line, call_position_});
  }
  return positions_[position];
}

void Frame::EnterBlock(BlockId block) {
  std::erase_if(open_loops_,
                [&](const OpenLoop& loop) { return !source_.LoopContains(loop.header, block); });
  for (const Caught& caught : caught_) {
    if (caught.handler == block) SetMapping(caught.catch_node, caught.exception);
  }
  if (doomed_to_.empty() || doomed_to_[block] == kNoNode) return;
  b_.SetPosition(MapPosition(source_[doomed_to_[block]].position));
  // The Params stand first, and a frame is resumed after them.
  LeaveToThrow(std::max<NodeId>(source_.end_of_phis(block), arguments_.size()));
}

NodeId Frame::CopyFloating(NodeId id) {
  const Node& node = source_[id];
  if (node.op == Op::kParam) return arguments_[node.index()];
  if (node.op == Op::kInstanceOf || node.op == Op::kHasClass) {
    return TestClass(node.op, Map(node.in[0]), node.class_operand());
  }
  return Has(node.op, kSnippet) ? CopyMath(id) : SettleIfPossible(id, Copier::CopyFloating(id));
}

NodeId Frame::CopyFixed(NodeId id) {
  const NodeId result = CopyOperation(id);
  return threw_ ? TakeExceptionEdge(id, result) : result;
}

NodeId Frame::CopyOperation(NodeId id) {
  const Node& node = source_[id];
  switch (node.op) {
    case Op::kCheck: CopyCheck(id); return kNoNode;
    case Op::kCatch: return b_.Null();
    case Op::kCall:
    case Op::kCallVirtual: return CopyCall(id);
    case Op::kInitialize:
      if (!compilation_.program.IsInitialized(node.class_operand())) {
        b_.Deoptimize(StateAt(id), {ExitCause::kUninitialized});
      }
      return kNoNode;
    case Op::kLeaveDevice: b_.Deoptimize(StateAt(id), {ExitCause::kForced}); return kNoNode;
    case Op::kNew: return b_.Fixed(Op::kAllocate, Type::kRef, {{StateAt(id)}}, node.payload);
    case Op::kNewArray: return CopyNewArray(id);
    case Op::kLoad:
      if (node.access().order != Order::kPlain && MustBeReadOnHost(nullptr)) {
        return LeaveUnsupported(id, "reads a volatile element");
      }
      return Copier::CopyFixed(id);
    case Op::kLoadField: return CopyLoadField(id);
    case Op::kMonitorEnter:
    case Op::kMonitorExit: return LeaveUnsupported(id, "uses a monitor");
    default:
      return InfoOf(node.op).payload == Payload::kField ? CopyFieldUpdate(id)
                                                        : CopyElementUpdate(id);
  }
}

void Frame::CopyTerminator(BlockId block) {
  const Node& node = source_.terminator(block);
  switch (node.op) {
    case Op::kReturn: b_.Goto(returned_, {{Map(node.in[0])}}); break;
    case Op::kThrow: CopyThrow(source_.block(block).terminator()); break;
    case Op::kIf: CopyBranch(block); break;
    default: Copier::CopyTerminator(block);
  }
}

// Removes never-executed code: a branch that has only ever gone one way becomes a Guard.
void Frame::CopyBranch(BlockId block) {
  const NodeId branch = source_.block(block).terminator();
  const NodeId condition = Map(source_[branch].in[0]);
  const Profile* profile = compilation_.policy.profile;
  const std::optional<bool> outcome = profile == nullptr || IsConstant(b_.graph(), condition)
                                          ? std::nullopt
                                          : profile->OnlyOutcome(SiteOf(branch));
  if (!outcome) {
    Copier::CopyTerminator(block);
    return;
  }
  Guard(branch, *outcome ? condition : b_.Unary(Op::kNot, condition), ExitCause::kNeverExecuted);
  Follow({block, *outcome ? 0U : 1U});
}

NodeId Frame::StateBeforeLoop(BlockId header) {
  const NodeId entry = source_.block(source_.preheader(header)).terminator();
  const NodeId state = StateAt(entry);
  OpenLoop loop{header, b_.current_block() + 1};
  if (inlining_.lessons.loops_with_effects.contains(SiteOf(entry)) || HasEffectOfItsOwn(header)) {
    NoteEffect();
  } else {
    loop.state_uses = inlining_.state_uses;
  }
  open_loops_.push_back(loop);
  return state;
}

// This spares most kernels a second attempt.
bool Frame::HasEffectOfItsOwn(BlockId header) {
  const NodeId begin = source_.block(header).begin;
  for (NodeId id = begin; id < source_.block(source_.block(header).latch).end; ++id) {
    if (source_[id].op != Op::kStore) continue;
    const NodeId array = source_[id].in[0];
    if (array < begin ? !inlining_.state.IsOlderThan(Map(array))
                      : source_[array].op != Op::kNewArray) {
      return true;
    }
  }
  return false;
}

void Frame::Guard(NodeId at, NodeId condition, ExitCause cause) {
  const std::optional<int64_t> holds = IntegerConstant(b_.graph(), condition);
  if (holds == 0) b_.Deoptimize(StateAt(at), {cause});
  if (!holds) b_.Fixed(Op::kGuard, Type::kVoid, {{condition, StateAt(at)}}, ToPayload(Exit{cause}));
}

NodeId Frame::LeaveUnsupported(NodeId at, std::string reason) {
  std::vector<std::string>& reasons = b_.origins().reasons;
  reasons.push_back(std::move(reason));
  b_.Deoptimize(StateAt(at), {ExitCause::kUnsupported, static_cast<uint32_t>(reasons.size() - 1)});
  return kNoNode;
}

NodeId Frame::StateAt(NodeId node) {
  if (inlining_.is_past_limits()) return inlining_.start_state;  // The graph will be refused.
  const std::optional<uint32_t> forced = compilation_.policy.forced_exit;
  if (forced && *forced / 2 == inlining_.state_uses) ForceExit(node, *forced % 2 == 0);
  ++inlining_.state_uses;
  LatestState& state = inlining_.state;
  if (state.get() == kNoNode) state.Set(NewState(node, live_values().Before(node)));
  return state.get();
}

void Frame::ForceExit(NodeId node, bool for_every_item) {
  const NodeId state = NewState(node, live_values().Before(node));
  NodeId hash = b_.I32(0);
  for (const NodeId part : PartsOf(b_.graph(), state)) {
    const std::span<const NodeId> values = ValuesOf(b_.graph(), part);
    for (const NodeId value : std::vector(values.begin(), values.end())) {
      if (b_.type(value) != Type::kI32) continue;
      hash = b_.Binary(Op::kMul, b_.Binary(Op::kXor, hash, value), b_.I32(0x2F0B4C47));
    }
  }
  const NodeId stays =
      for_every_item ? b_.Bool(false) : b_.Compare(Op::kLt, hash, b_.I32(INT32_MAX / 2));
  b_.Fixed(Op::kGuard, Type::kVoid, {{stays, state}}, ToPayload(Exit{ExitCause::kForced}));
}

NodeId Frame::StateInCall() {
  if (state_in_call_ == kNoNode) state_in_call_ = NewState(call_, live_values().Across(call_));
  return state_in_call_;
}

NodeId Frame::NewState(NodeId node, std::vector<NodeId> live) {
  // An exception edge parts a Catch from the result of what it follows. Neither is used on the
  // other's path, though it may count as live there.
  const auto is_missing = [&](NodeId value) {
    if (caught_.empty() || !Has(source_[value].op, kFixed)) return false;
    return !is_mapped(value) ||
           !b_.graph().Dominates(b_.graph()[Map(value)].block, b_.current_block());
  };
  std::vector<NodeId> inputs;
  inputs.reserve(live.size() + 1);
  for (const NodeId value : live) {
    inputs.push_back(is_missing(value) ? b_.Constant(source_[value].type, {}) : Map(value));
  }
  if (caller_ != nullptr) inputs.push_back(caller_->StateInCall());
  inlining_.state_values += inputs.size();
  std::vector<ResumePoint>& points = b_.origins().resume_points;
  points.push_back(
      {ResumePoint::kFrame, static_cast<uint32_t>(live.size()), &source_, node, std::move(live)});
  return b_.FrameState(static_cast<uint32_t>(points.size() - 1), inputs);
}

void Frame::NoteEffect() {
  Lessons& lessons = inlining_.lessons;
  if (inlining_.is_in_function && !lessons.calls_follow_effects) {
    lessons.calls_follow_effects = lessons.graph_is_wrong = true;
  }
  if (inlining_.state.get() == kNoNode) return;
  for (Frame* frame = this; frame != nullptr; frame = frame->caller_) {
    for (OpenLoop& loop : frame->open_loops_) {
      if (!loop.state_uses) continue;
      inlining_.state.WithdrawFromLoop(loop.new_header);
      // An exit earlier in the loop comes after this effect, from the second iteration on.
      if (std::exchange(loop.state_uses, std::nullopt) == inlining_.state_uses) continue;
      const StructuredGraph& body = frame->source_;
      lessons.loops_with_effects.insert(
          {&body, body.block(body.preheader(loop.header)).terminator()});
      lessons.graph_is_wrong = true;
    }
  }
  inlining_.state.Set(kNoNode);
}

LiveValues& Frame::live_values() {
  if (!live_values_) live_values_.emplace(source_);
  return *live_values_;
}

}  // namespace sunda
