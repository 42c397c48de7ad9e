#include "phases/copier.h"

#include <algorithm>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "base/check.h"
#include "graph/fold.h"
#include "graph/loops.h"
#include "graph/schedule.h"

namespace sunda {

Copier::Copier(const StructuredGraph& source, Builder& builder, const Schedule* schedule)
    : source_(source),
      b_(builder),
      schedule_(schedule),
      // Any value of a method's own graph may turn out to be needed by a frame state.
      live_(source.is_folded() ? FindLiveNodes(source)
                               : std::vector<uint8_t>(source.node_count(), 1)),
      map_(source.node_count(), kNoNode),
      labels_(source.block_count()),
      new_headers_(source.block_count(), kNoBlock) {}

void Copier::CopyGraph() {
  CopyContents(0);
  CopyBlocks(1, source_.block_count() - 1);
}

void Copier::CopyBlocks(BlockId first, BlockId last) {
  for (BlockId block = first; block <= last; ++block) {
    if (!Bind(block)) continue;
    if (source_.block(block).is_loop_header()) {
      if (!EnterLoop(block)) {
        block = source_.block(block).latch;
        continue;
      }
      BeginLoop(block);
    }
    CopyContents(block);
  }
}

bool Copier::Bind(BlockId block) {
  const std::optional<Label> label = std::exchange(labels_[block], std::nullopt);
  if (!label || !b_.Bind(*label)) return false;
  size_t next = 0;
  for (NodeId phi = source_.block(block).begin; source_[phi].op == Op::kPhi; ++phi) {
    if (is_live(phi)) map_[phi] = b_.merged(next++);
  }
  carried_.assign(b_.merged().begin() + next, b_.merged().end());
  return true;
}

void Copier::CopyContents(BlockId block) {
  EnterBlock(block);
  const NodeId terminator = source_.block(block).terminator();
  if (!b_.is_open()) return;
  if (schedule_ == nullptr) {
    for (NodeId id = source_.end_of_phis(block); id < terminator; ++id) {
      if (is_live(id) && !CopyNode(id)) return;
    }
  } else {
    for (const NodeId id : schedule_->nodes(block)) {
      if (source_[id].op != Op::kPhi && id != terminator && !CopyNode(id)) return;
    }
  }
  b_.SetPosition(MapPosition(source_[terminator].position));
  CopyTerminator(block);
}

// Returns whether the block is still open.
inline bool Copier::CopyNode(NodeId id) {
  if (map_[id] != kNoNode) return true;
  const Node& node = source_[id];
  b_.SetPosition(MapPosition(node.position));
  map_[id] = Has(node.op, kFixed) ? CopyFixed(id) : CopyFloating(id);
  return b_.is_open();
}

// Value numbering can leave a node standing in a block that is skipped, though others still use it.
NodeId Copier::MapOnDemand(NodeId id) {
  const PositionId position = b_.position();
  const size_t base = pending_.size();
  pending_.push_back(id);
  while (pending_.size() > base) {
    const NodeId top = pending_.back();
    SUNDA_CHECK(!Has(source_[top].op, kFixed));
    const size_t waiting = pending_.size();
    for (const NodeId input : source_.inputs(top)) {
      if (map_[input] == kNoNode) pending_.push_back(input);
    }
    if (pending_.size() > waiting) continue;
    pending_.pop_back();
    if (map_[top] != kNoNode) continue;
    b_.SetPosition(MapPosition(source_[top].position));
    map_[top] = CopyFloating(top);
  }
  b_.SetPosition(position);
  return map_[id];
}

std::vector<NodeId> Copier::MapAll(std::span<const NodeId> ids) {
  std::vector<NodeId> copies;
  copies.reserve(ids.size());
  for (const NodeId id : ids) copies.push_back(Map(id));
  return copies;
}

void Copier::MapToMerged(std::span<const NodeId> ids) {
  for (size_t i = 0; i < ids.size(); ++i) map_[ids[i]] = b_.merged(i);
}

NodeId Copier::CopyFloating(NodeId id) {
  const Node& node = source_[id];
  if (node.op == Op::kFrameState) return b_.FrameState(node.index(), MapInputs(id));
  const NodeId x = Map(node.in[0]);
  const NodeId y = Map(node.in[1]);
  const NodeId copy = b_.Floating(node.op, node.type, x, y, Map(node.in[2]), node.payload);
  // A leaf's stamp was stated, and cannot be worked out again.
  if (x == kNoNode && node.op != Op::kConstant && source_.is_folded()) {
    b_.Narrow(copy, source_.stamp(id));
  }
  return copy;
}

NodeId Copier::CopyFixed(NodeId id) {
  const Node& node = source_[id];
  if (node.op == Op::kGuard) {
    const std::optional<int64_t> holds = IntegerConstant(b_.graph(), Map(node.in[0]));
    if (holds == 0) b_.Deoptimize(Map(node.in[1]), node.exit());
    if (holds) return kNoNode;
  }
  if (node.input_count > Node::kInlineInputs) {
    return b_.Fixed(node.op, node.type, MapInputs(id), node.payload);
  }
  const NodeId inputs[] = {Map(node.in[0]), Map(node.in[1]), Map(node.in[2])};
  return b_.Fixed(node.op, node.type, {inputs, node.input_count}, node.payload);
}

Label Copier::LabelOf(BlockId block) {
  if (!labels_[block]) labels_[block] = b_.NewLabel();
  return *labels_[block];
}

std::vector<NodeId> Copier::ValuesOn(Edge edge) {
  std::vector<NodeId> values;
  for (NodeId phi = source_.block(TargetOf(edge)).begin; source_[phi].op == Op::kPhi; ++phi) {
    if (is_live(phi)) values.push_back(Map(InputOn(edge, phi)));
  }
  Carry(edge, values);
  return values;
}

void Copier::CopyTerminator(BlockId block) {
  const Node& node = source_.terminator(block);
  const BlockId first = source_.block(block).successors[0];
  switch (node.op) {
    case Op::kGoto:
      if (first <= block && new_headers_[first] != kNoBlock) {
        EndLoop(first);
      } else {
        Follow({block, 0});
      }
      break;
    case Op::kIf: {
      const NodeId condition = Map(node.in[0]);
      const Jump on_true = JumpAlong({block, 0});
      const Jump on_false = JumpAlong({block, 1});
      b_.If(condition, on_true.label, on_true.values, on_false.label, on_false.values);
      break;
    }
    case Op::kReturn: b_.Return(Map(node.in[0])); break;
    case Op::kReturnToCaller: b_.ReturnToCaller(node.method(), Map(node.in[0])); break;
    case Op::kDeoptimize: b_.Deoptimize(Map(node.in[0]), node.exit()); break;
    default: SUNDA_UNREACHABLE();
  }
}

bool Copier::IsCarried(NodeId phi) const {
  const Node& node = source_[phi];
  return is_live(phi) && node.in[1] != phi && node.in[1] != node.in[0];
}

std::vector<NodeId> Copier::CarriedPhis(BlockId header) const {
  std::vector<NodeId> phis;
  for (NodeId phi = source_.block(header).begin; source_[phi].op == Op::kPhi; ++phi) {
    if (IsCarried(phi)) phis.push_back(phi);
  }
  return phis;
}

NodeId Copier::StateBeforeLoop(BlockId header) {
  return Map(source_.terminator(source_.preheader(header)).in[0]);
}

void Copier::BeginLoop(BlockId header) {
  const NodeId first_phi = source_.block(header).begin;
  const NodeId end_phi = source_.end_of_phis(header);
  std::vector<NodeId> initial;
  for (NodeId phi = first_phi; phi < end_phi; ++phi) {
    if (IsCarried(phi)) initial.push_back(map_[phi]);
  }
  initial.insert(initial.end(), carried_.begin(), carried_.end());
  new_headers_[header] = b_.BeginLoop(initial, StateBeforeLoop(header));
  carried_.assign(b_.merged().end() - carried_.size(), b_.merged().end());
  size_t next = 0;
  for (NodeId phi = first_phi; phi < end_phi; ++phi) {
    if (!IsCarried(phi)) continue;
    map_[phi] = b_.merged(next++);
    if (source_.is_folded()) b_.Narrow(map_[phi], source_.stamp(phi));
  }

  const std::optional<Counter> counter =
      source_.is_folded() ? FindCounter(source_, header) : std::nullopt;
  if (!counter) return;
  // What is invariant can be copied now, and may have a better stamp than it had.
  const auto stamp = [&](NodeId id) {
    return source_[id].block < header ? b_.graph().stamp(Map(id)) : source_.stamp(id);
  };
  const Type type = source_[counter->phi].type;
  const Stamp within = Refine(Stamp::Any(type), counter->comparison, counter->phi_is_left,
                              counter->outcome, stamp(counter->limit));
  const Stamp start = stamp(counter->initial);
  b_.Narrow(map_[counter->phi], CounterStamp(type, start, stamp(counter->step), within));
}

void Copier::EndLoop(BlockId header) {
  std::vector<NodeId> next;
  for (NodeId phi = source_.block(header).begin; source_[phi].op == Op::kPhi; ++phi) {
    if (IsCarried(phi)) next.push_back(Map(source_[phi].in[1]));
  }
  Carry({source_.block(header).latch, 0}, next);
  b_.EndLoop(std::exchange(new_headers_[header], kNoBlock), next);
}

void Copier::ForgetLoopBody(BlockId header) {
  const NodeId end = source_.block(source_.block(header).latch).end;
  std::fill(map_.begin() + source_.end_of_phis(header), map_.begin() + end, kNoNode);
}

NodeId Copier::MapIsEntered(BlockId header) {
  const std::optional<int> stay = StayingSuccessor(source_, header);
  if (!stay) return b_.Bool(true);
  const NodeId condition = Map(source_.terminator(header).in[0]);
  return *stay == 0 ? condition : b_.Unary(Op::kNot, condition);
}

void Copier::CopyLoop(BlockId header, std::span<const NodeId> carried) {
  carried_.assign(carried.begin(), carried.end());
  BeginLoop(header);
  CopyContents(header);
  CopyBlocks(header + 1, source_.block(header).latch);
  carried_.clear();
}

bool Copier::CopyBody(BlockId header) {
  CopyContents(header);
  CopyBlocks(header + 1, source_.block(header).latch);
  return Bind(header);
}

}  // namespace sunda
