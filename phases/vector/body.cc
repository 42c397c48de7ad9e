#include "phases/vector/body.h"

#include <algorithm>
#include <span>
#include <vector>

namespace sunda {
namespace {

// Counting lanes costs a short trip, and refilling them several.
constexpr int kTripsPerSample = 16;

}  // namespace

Body::Body(const Divergence& divergence, int lanes, Builder& builder, NodeMap invariants)
    : divergence_(divergence),
      scope_(divergence.scope()),
      source_(scope_.graph),
      lanes_(lanes),
      b_(builder),
      variables_(builder),
      values_(divergence, lanes, builder, variables_, invariants),
      all_lanes_(b_.Constant(MaskOf(lanes), Value::Bool(true))),
      no_lanes_(b_.Constant(MaskOf(lanes), Value::Bool(false))),
      mask_(variables_.New(no_lanes_)),
      done_(b_.NewLabel()) {
  entries_.reserve(scope_.last() - scope_.first() + 1);
  for (BlockId block = scope_.first(); block <= scope_.last(); ++block) {
    Entry& added = entries_.emplace_back(b_.NewLabel());
    added.waiting_lanes = variables_.New(no_lanes_);
    added.first_phi = added.waiting_lanes + 1;
    for (const NodeId phi : PhisOf(block)) variables_.New(b_.Undefined(values_.TypeOf(phi)));
  }
}

std::span<const NodeId> Body::PhisOf(BlockId block) const {
  if (block == scope_.header) return {};
  const std::span<const NodeId> nodes = scope_.schedule.nodes(block);
  const auto is_phi = [&](NodeId id) { return source_[id].op == Op::kPhi; };
  return {nodes.begin(), std::ranges::find_if_not(nodes, is_phi)};
}

void Body::AddIncoming(BlockId block, std::vector<Variable>& list) {
  const size_t count = PhisOf(block).size();
  for (Variable i = 0; i < count; ++i) list.push_back(entry(block).first_phi + i);
}

// Nobody need count the lanes at a block that all of them will reach.
void Body::AddWaiting(BlockId block, std::vector<Variable>& list) {
  if (!divergence_.IsFull(block)) list.push_back(entry(block).waiting_lanes);
  AddIncoming(block, list);
}

void Body::ListCarried() {
  for (BlockId block = scope_.first(); block <= scope_.last(); ++block) {
    std::vector<Variable>& carried = entry(block).carried;
    carried = lasting_;
    if (until_sample_ != kNoVariable) carried.push_back(until_sample_);
    if (!divergence_.IsFull(block)) carried.push_back(mask_);
    AddIncoming(block, carried);
    for (const BlockId other : divergence_.waiting(block)) AddWaiting(other, carried);
  }
  for (const Divergence::Lifetime& lifetime : divergence_.lifetimes()) {
    const Variable variable = values_.VariableOf(lifetime);
    for (BlockId block = lifetime.first; block <= lifetime.last; ++block) {
      entry(block).carried.push_back(variable);
    }
    for (BlockId loop = scope_.LoopOf(scope_.schedule.block_of(lifetime.value));
         loop != kNoBlock && loop >= lifetime.first; loop = scope_.OuterLoop(loop)) {
      entry(loop).changing.push_back(variable);
    }
  }
  if (parked_ == kNoVariable) return;
  for (Entry& block : entries_) {
    std::ranges::sort(block.carried);
    block.carried.erase(std::ranges::unique(block.carried).begin(), block.carried.end());
  }
}

NodeId Body::WriteUnmasked(NodeId index, Label give_up, const Sampling& sampling) {
  index_ = index;
  give_up_ = give_up;
  sampling_ = sampling;
  if (sampling.header != kNoBlock) lasting_ = {idleness_ = variables_.New(sampling.idleness)};
  WriteBlocks();
  return b_.is_open() && idleness_ != kNoVariable ? variables_.Get(idleness_) : sampling.idleness;
}

void Body::WriteMasked(NodeId index, NodeId count) {
  index_ = index;
  if (lanes_ > 1) {
    const NodeId lanes = b_.Floating(Op::kRamp, VectorOf(Type::kI32, lanes_), b_.I32(0), b_.I32(1));
    variables_.Set(mask_, b_.Compare(Op::kLt, lanes, b_.Broadcast(count, lanes_)));
  }
  WriteBlocks();
}

// Each time round, the lanes that are not parked take the next items.
NodeId Body::WriteRefilling(NodeId index, NodeId end) {
  const BlockId header = sampling_.header = divergence_.refilled();
  const Type integers = VectorOf(Type::kI32, lanes_);
  const Variable indices = variables_.New(b_.Undefined(integers));
  lasting_ = {indices, parked_ = variables_.New(no_lanes_)};
  AddIncoming(header, lasting_);
  for (const Divergence::Lifetime& lifetime : divergence_.lifetimes()) {
    if (lifetime.first == scope_.first()) lasting_.push_back(values_.VariableOf(lifetime));
  }
  const auto lasting_and = [&](NodeId next) {
    std::vector<NodeId> values = variables_.Values(lasting_);
    values.push_back(next);
    return values;
  };
  const BlockId loop = b_.BeginLoop(lasting_and(index));
  variables_.SetMerged(lasting_);
  index = b_.merged().back();

  const NodeId free = b_.Unary(Op::kNot, variables_.Get(parked_));
  const NodeId ranks = b_.Floating(Op::kRank, integers, free);
  const NodeId left = b_.Broadcast(b_.Binary(Op::kSub, end, index), lanes_);
  const NodeId mask = LanesWhere(free, b_.Compare(Op::kLt, ranks, left), true);
  const NodeId next = b_.Binary(Op::kAdd, index, CountLanes(mask));
  const NodeId fresh = b_.Binary(Op::kAdd, b_.Broadcast(index, lanes_), ranks);
  variables_.Set(indices, index_ = b_.Select(mask, fresh, variables_.Get(indices)));
  has_more_items_ = b_.Compare(Op::kLt, next, end);
  variables_.Set(mask_, mask);
  variables_.Set(entry(header).waiting_lanes, variables_.Get(parked_));
  variables_.Set(parked_, no_lanes_);
  WriteBlocks();

  const Label again = b_.NewLabel();
  const Label finished = b_.NewLabel();
  if (b_.is_open()) b_.If(AnyLane(variables_.Get(parked_)), again, finished);
  b_.Bind(again);
  b_.EndLoop(loop, lasting_and(next));
  b_.Bind(finished);
  return next;
}

// `write` closes a side path that is taken if the condition holds. Returns whether the other way is
// open.
template <typename Write>
bool Body::IfUnlikely(NodeId condition, Write write) {
  const Label aside = b_.NewLabel();
  const Label on = b_.NewLabel();
  b_.If(condition, aside, on);
  if (b_.Bind(aside)) {
    if (b_.graph()[condition].op != Op::kConstant) b_.Fixed(Op::kUnlikely, Type::kVoid, {});
    variables_.Aside(write);
  }
  return b_.Bind(on);
}

void Body::WriteBlocks() {
  if (sampling_.header != kNoBlock) until_sample_ = variables_.New(b_.I32(kTripsPerSample));
  ListCarried();
  if (scope_.index != kNoNode) values_.Define(scope_.index, index_, all_lanes_);
  for (BlockId block = scope_.first(); block <= scope_.last(); ++block) {
    if (block != scope_.first() && !Enter(block)) continue;
    Variable incoming = entry(block).first_phi;
    for (const NodeId id : scope_.schedule.nodes(block)) {
      if (!b_.is_open()) break;
      if (id == scope_.index) continue;
      if (source_[id].op == Op::kPhi) {
        values_.Define(id, variables_.Get(incoming), MaskIn(block));
        // No lane is parked while the loop runs.
        if (block == divergence_.refilled())
          variables_.Set(incoming, b_.Undefined(values_.TypeOf(id)));
        ++incoming;
      } else if (!divergence_.is_invariant(id) && !divergence_.Omits(source_[id].op)) {
        WriteNode(id, block);
      }
    }
  }
  for (const auto& [state, exit] : exits_) {
    if (!b_.Bind(exit.first)) continue;
    b_.SetPosition(exit.second->position);
    WriteExit(*exit.second, scope_.last(), all_lanes_);
    b_.Goto(done_);
  }
  variables_.Bind(done_, lasting_);
}

bool Body::Enter(BlockId block) {
  const Entry& here = entry(block);
  if (here.unless_empty && variables_.Bind(*here.unless_empty, here.carried)) {
    const NodeId is_empty = b_.Unary(Op::kNot, AnyLane(variables_.Get(mask_)));
    if (IfUnlikely(is_empty, [&] { Transfer(block, kNoBlock, no_lanes_); })) {
      b_.Goto(here.label, variables_.Values(here.carried));
    }
  }
  if (!variables_.Bind(here.label, here.carried)) return false;
  if (source_.block(block).is_loop_header()) BeginLoop(block);
  return true;
}

// Only what can change in the loop gets a Phi, so that the rest stays invariant.
void Body::BeginLoop(BlockId header) {
  std::vector<Variable>& changing = entry(header).changing;
  const size_t first_phi = changing.size();
  AddIncoming(header, changing);
  const auto is_in_loop = [&](Edge edge) { return source_.LoopContains(header, edge.from); };
  for (const BlockId block : divergence_.waiting(header)) {
    if (std::ranges::any_of(source_.predecessors(block), is_in_loop)) AddWaiting(block, changing);
  }
  if (divergence_.is_masked() || divergence_.is_left_unevenly(header)) changing.push_back(mask_);
  if (header == sampling_.header) changing.push_back(until_sample_);
  if (header == sampling_.header && idleness_ != kNoVariable) changing.push_back(idleness_);

  entry(header).new_header = b_.BeginLoop(variables_.Values(changing));
  variables_.SetMerged(changing);
  size_t next = first_phi;
  for (const NodeId phi : PhisOf(header)) values_.KeepStamp(phi, b_.merged(next++), header);
}

void Body::WriteNode(NodeId id, BlockId block) {
  const Node& node = source_[id];
  b_.SetPosition(node.position);
  if (Has(node.op, kTerminator)) {
    WriteTerminator(block);
  } else if (node.op == Op::kGuard) {
    WriteGuard(id, block);
  } else if (id == scope_.test()) {
    values_.Define(id, b_.Bool(StayingSuccessor(source_, block) == 0), all_lanes_);
  } else if (divergence_.is_speculated(id)) {
    values_.Speculate(id, block, MaskIn(block), [&](NodeId holds) { return Require(holds); });
  } else if (node.op != Op::kFrameState) {
    values_.Widen(id, block, MaskIn(block));
  }
}

bool Body::Require(NodeId condition) {
  const Label next = b_.NewLabel();
  b_.If(condition, next, *give_up_);
  return b_.Bind(next);
}

void Body::WriteGuard(NodeId id, BlockId block) {
  const Node& guard = source_[id];
  const NodeId condition = values_.Use(guard.in[0], block);
  const NodeId mask = MaskIn(block);
  const bool is_varying = divergence_.stride(guard.in[0], block) == kVarying;
  const NodeId failing = is_varying ? LanesWhere(mask, condition, false) : mask;
  const NodeId fails = is_varying ? AnyLane(failing) : b_.Unary(Op::kNot, condition);
  if (give_up_ && !divergence_.follows_store(id)) {
    Require(b_.Unary(Op::kNot, fails));
    return;
  }
  const Label stay = b_.NewLabel();
  if (lanes_ == 1) {
    const auto [exit, is_new] = exits_.try_emplace({guard.in[1], guard.exit().cause});
    if (is_new) exit->second = {b_.NewLabel(), &guard};
    b_.If(condition, stay, exit->second.first);
    b_.Bind(stay);
    return;
  }
  // An unmasked body cannot go on with some of its lanes.
  const bool some_may_stay = is_varying && divergence_.is_masked();
  const bool can_pass = IfUnlikely(fails, [&] {
    WriteExit(guard, block, some_may_stay ? failing : mask);
    if (some_may_stay) {
      const NodeId staying = LanesWhere(mask, condition, true);
      const Label none = b_.NewLabel();
      b_.If(AnyLane(staying), stay, {{staying}}, none, {});
      if (!b_.Bind(none)) return;
      b_.Fixed(Op::kUnlikely, Type::kVoid, {});
    }
    Transfer(block, kNoBlock, no_lanes_);
  });
  if (can_pass) b_.Goto(stay, {{mask}});
  if (b_.Bind(stay)) variables_.Set(mask_, b_.merged(0));
}

void Body::WriteExit(const Node& exit, BlockId block, NodeId lanes) {
  b_.Fixed(Op::kUnlikely, Type::kVoid, {});
  const NodeId state = values_.UseState(exit.in[exit.input_count - 1], block);
  NodeId indices = index_;
  if (LanesOf(b_.type(indices)) != lanes_) {
    indices = b_.Floating(Op::kRamp, VectorOf(Type::kI32, lanes_), index_, b_.I32(1));
  }
  b_.Fixed(Op::kRecordExit, Type::kVoid, {{lanes, indices, state}}, exit.payload);
}

void Body::WriteTerminator(BlockId block) {
  const Node& node = source_.terminator(block);
  const auto [target, other] = scope_.successors(block);
  if (other != kNoBlock) {
    WriteBranch(block);
    return;
  }
  if (node.op == Op::kDeoptimize && give_up_) {
    b_.Goto(*give_up_);
    return;
  }
  if (node.op == Op::kDeoptimize) WriteExit(node, block, MaskIn(block));
  if (target != kNoBlock) SetPhis({block, source_.block(block).successors[0] == target ? 0U : 1U});
  if (target <= block && target == sampling_.header) WriteSample(block);
  Transfer(block, target, MaskIn(block));
}

void Body::WriteBranch(BlockId block) {
  const auto [on_true, on_false] = source_.block(block).successors;
  const auto [near, far] = std::minmax(on_true, on_false);
  const NodeId condition = source_.terminator(block).in[0];
  const NodeId test = values_.Use(condition, block);
  const NodeId mask = MaskIn(block);
  // A lane that goes the other way will set these again, if it gets there.
  for (const uint32_t way : {0U, 1U}) SetPhis({block, way});
  if (divergence_.stride(condition, block) == kVarying) {
    Wait(far, LanesWhere(mask, test, far == on_true));
    Transfer(block, near, LanesWhere(mask, test, near == on_true), far);
  } else if (divergence_.IsFull(block) && divergence_.IsFull(near) && divergence_.IsFull(far)) {
    b_.If(test, entry(on_true).label, variables_.Values(entry(on_true).carried),
          entry(on_false).label, variables_.Values(entry(on_false).carried));
  } else if (IfUnlikely(far == on_true ? test : b_.Unary(Op::kNot, test),
                        [&] { Transfer(block, far, mask); })) {
    Transfer(block, near, mask);
  }
}

// Now and then counts the running lanes, before they go round the loop again.
void Body::WriteSample(BlockId latch) {
  const Label go_on = b_.NewLabel();
  const NodeId idleness = parked_ == kNoVariable ? variables_.Get(idleness_) : kNoNode;
  const NodeId trips = b_.Binary(Op::kAdd, variables_.Get(until_sample_), b_.I32(-1));
  IfUnlikely(b_.Compare(Op::kEq, trips, b_.I32(0)), [&] {
    const NodeId running = CountLanes(MaskIn(latch));
    if (parked_ == kNoVariable) {
      const NodeId too_few = b_.Binary(Op::kSub, b_.I32(sampling_.sparse_lanes), running);
      b_.Goto(go_on, {{b_.I32(kTripsPerSample), b_.Binary(Op::kAdd, idleness, too_few)}});
      return;
    }
    const Label park = b_.NewLabel();
    const NodeId has_room = b_.Compare(Op::kLt, running, b_.I32(lanes_ * 3 / 4 + 1));
    b_.If(b_.Binary(Op::kAnd, has_room, has_more_items_), park, {}, go_on,
          {{b_.I32(kTripsPerSample), kNoNode}});
    if (!b_.Bind(park)) return;
    b_.Fixed(Op::kUnlikely, Type::kVoid, {});
    variables_.Set(parked_, MaskIn(latch));
    Transfer(latch, kNoBlock, no_lanes_);
  });
  b_.Goto(go_on, {{trips, idleness}});
  b_.Bind(go_on);
  variables_.Set(until_sample_, b_.merged(0));
  if (idleness != kNoNode) variables_.Set(idleness_, b_.merged(1));
}

void Body::SetPhis(Edge edge) {
  const Block& from = source_.block(edge.from);
  const BlockId target = from.successors[edge.successor];
  const bool is_joined = divergence_.IsWaitedAt(target, edge.from);
  Variable incoming = entry(target).first_phi;
  for (const NodeId phi : PhisOf(target)) {
    NodeId value =
        values_.UseFor(phi, source_.inputs(phi)[from.phi_index[edge.successor]], edge.from);
    if (is_joined) value = b_.Select(MaskIn(edge.from), value, variables_.Get(incoming));
    variables_.Set(incoming++, value);
  }
}

void Body::Wait(BlockId block, NodeId lanes) {
  const Variable waiting = entry(block).waiting_lanes;
  variables_.Set(waiting, b_.Binary(Op::kOr, variables_.Get(waiting), lanes));
}

// Closes the open block. `lanes` go to `target`, if there is one, and the lowest block with lanes
// is next. If others have just gone to `also_waiting`, there may be no `lanes`.
void Body::Transfer(BlockId from, BlockId target, NodeId lanes, BlockId also_waiting) {
  const std::span<const BlockId> waiting = divergence_.waiting(from);
  const BlockId next = waiting.empty() ? target : std::min(waiting.front(), target);
  if (next == kNoBlock) {
    b_.Goto(done_, variables_.Values(lasting_));
    return;
  }
  Entry& there = entry(next);
  if (next <= from) {
    variables_.Set(mask_, lanes);
    b_.EndLoop(there.new_header, variables_.Values(there.changing));
    return;
  }
  Label label = there.label;
  if (target != kNoBlock && (target != next || !divergence_.IsFull(next))) Wait(target, lanes);
  if (!divergence_.IsFull(next)) {
    variables_.Set(mask_, variables_.Get(there.waiting_lanes));
    if (target != next || also_waiting != kNoBlock) {
      if (!there.unless_empty) there.unless_empty = b_.NewLabel();
      label = *there.unless_empty;
    }
  }
  b_.Goto(label, variables_.Values(there.carried));
}

}  // namespace sunda
