#include "graph/builder.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "base/check.h"
#include "graph/fold.h"

namespace sunda {
namespace {

uint32_t Hash(Op op, Type type, NodeId a, NodeId b, NodeId c, uint64_t payload) {
  constexpr uint64_t kMultiplier = 0x9E3779B97F4A7C15;
  uint64_t hash = (uint64_t{a} << 32 | b) * kMultiplier;
  hash ^= std::rotl(payload, 17) + (uint64_t{c} << 16) + (static_cast<uint64_t>(op) << 8) +
          static_cast<uint64_t>(type);
  return static_cast<uint32_t>(((hash ^ hash >> 32) * kMultiplier) >> 32);
}

Builder::Nodes Optional(const NodeId& id) { return {&id, id == kNoNode ? 0U : 1U}; }

}  // namespace

Builder::Builder(const Method& method) {
  graph_.method_ = &method;
  graph_.origins_ = std::make_shared<Origins>();
  SetLine(0);
  Open({});
  // The parameters come first: a frame that is resumed has its live values, but no arguments.
  for (uint32_t index = 0; index < method.parameters.size(); ++index) {
    Floating(Op::kParam, TypeOf(method.parameters[index].kind), kNoNode, kNoNode, kNoNode, index);
  }
}

Builder::Builder(const Method& method, std::shared_ptr<Origins> origins, NodeId expected_nodes) {
  graph_.method_ = &method;
  graph_.origins_ = std::move(origins);
  graph_.is_folded_ = true;
  graph_.nodes_.reserve(expected_nodes);
  graph_.stamps_.reserve(expected_nodes);
  graph_.blocks_.reserve(expected_nodes / 4);
  graph_.edges_.reserve(expected_nodes / 4);
  value_table_.assign(std::bit_ceil(2 * expected_nodes + 2), kNoNode);
  Open({});
}

StructuredGraph Builder::Finish() {
  SUNDA_CHECK(!open_);
  std::vector<Block>& blocks = graph_.blocks_;
  BlockId loop = kNoBlock;
  uint32_t depth = 0;
  for (BlockId id = 0; id < blocks.size(); ++id) {
    if (blocks[id].is_loop_header()) {
      loop = id;
      ++depth;
    }
    blocks[id].loop = loop;
    blocks[id].loop_depth = depth;
    if (loop != kNoBlock && blocks[loop].latch == id) {
      loop = graph_.outer_loop(loop);
      --depth;
    }
  }
  return std::move(graph_);
}

void Builder::SetLine(int line) {
  std::vector<Position>& positions = origins().positions;
  if (position_ != kNoPosition && positions[position_].line == line) return;
  position_ = static_cast<PositionId>(positions.size());
  positions.push_back({graph_.method_, line});
}

NodeId Builder::Append(Op op, Type type, Nodes inputs, uint64_t payload, BlockId block) {
  SUNDA_CHECK(open_);
  overflowed_ |= inputs.size() > Node::kMaxInputs;
  Node node{
      op,        type,   static_cast<uint16_t>(inputs.size()), block, {kNoNode, kNoNode, kNoNode},
      position_, payload};
  if (inputs.size() <= Node::kInlineInputs) {
    for (size_t i = 0; i < inputs.size(); ++i) node.in[i] = inputs[i];
  } else {
    node.in[0] = static_cast<NodeId>(graph_.input_pool_.size());
    graph_.input_pool_.insert(graph_.input_pool_.end(), inputs.begin(), inputs.end());
  }
  graph_.nodes_.push_back(node);
  if (graph_.is_folded_) graph_.stamps_.push_back(Stamp::Any(type));
  return graph_.node_count() - 1;
}

NodeId Builder::Floating(Op op, Type type, NodeId a, NodeId b, NodeId c, uint64_t payload) {
  if (graph_.is_folded_) {
    if (Has(op, kCommutative) && ShouldCommute(graph_, a, b)) std::swap(a, b);
    if (a != kNoNode) {
      if (const NodeId folded = Fold(*this, {op, type, a, b, c}); folded != kNoNode) return folded;
    }
    return ValueNumber(op, type, a, b, c, payload);
  }
  const NodeId inputs[] = {a, b, c};
  const Nodes present(inputs, std::ranges::find(inputs, kNoNode));
  BlockId block = 0;
  for (const NodeId input : present) block = std::max(block, graph_[input].block);
  return Append(op, type, present, payload, block);
}

NodeId Builder::ValueNumber(Op op, Type type, NodeId a, NodeId b, NodeId c, uint64_t payload) {
  const size_t mask = value_table_.size() - 1;
  size_t slot = Hash(op, type, a, b, c, payload) & mask;
  for (; value_table_[slot] != kNoNode; slot = (slot + 1) & mask) {
    const Node& old = graph_[value_table_[slot]];
    if (old.op == op && old.payload == payload && old.type == type && old.in[0] == a &&
        old.in[1] == b && old.in[2] == c) {
      return value_table_[slot];
    }
  }

  const Stamp stamp = StampOfFloating(op, type, a, b, c, payload);
  if (stamp.is_exact() && op != Op::kConstant && ElementOf(type) != Type::kRef) {
    return Constant(type, Value::I64(stamp.low));
  }
  const NodeId inputs[] = {a, b, c};
  size_t count = 0;
  BlockId block = 0;
  for (; count < std::size(inputs) && inputs[count] != kNoNode; ++count) {
    block = std::max(block, graph_[inputs[count]].block);
  }
  const NodeId id = Append(op, type, {inputs, count}, payload, block);
  graph_.stamps_[id] = stamp;
  value_table_[slot] = id;
  if (++value_count_ * 2 > mask) GrowValueTable();
  return id;
}

void Builder::GrowValueTable() {
  const std::vector<NodeId> old =
      std::exchange(value_table_, std::vector(value_table_.size() * 4, kNoNode));
  const size_t mask = value_table_.size() - 1;
  for (const NodeId id : old) {
    if (id == kNoNode) continue;
    const Node& node = graph_[id];
    size_t slot = Hash(node.op, node.type, node.in[0], node.in[1], node.in[2], node.payload) & mask;
    while (value_table_[slot] != kNoNode) slot = (slot + 1) & mask;
    value_table_[slot] = id;
  }
}

Stamp Builder::StampOfFloating(Op op, Type type, NodeId a, NodeId b, NodeId c,
                               uint64_t payload) const {
  if (IsFloat(ElementOf(type))) return {};
  if (op == Op::kConstant) return Stamp::Exactly(static_cast<int64_t>(payload));
  if (op == Op::kArrayLength) return Stamp::Between(0, INT32_MAX);
  if (op == Op::kBroadcast) return graph_.stamp(a);
  if (op == Op::kRamp) {
    const Stamp reach = StampOf(Op::kMul, Type::kI32, Type::kI32, graph_.stamp(b),
                                Stamp::Between(0, LanesOf(type) - 1), {});
    return StampOf(Op::kAdd, Type::kI32, Type::kI32, graph_.stamp(a), reach, {});
  }
  if (!Has(op, kArithmetic)) return Stamp::Any(type);
  const auto stamp = [&](NodeId id) -> const Stamp& {
    return graph_.stamp(id == kNoNode ? a : id);
  };
  return StampOf(op, ElementOf(type), ElementOf(graph_[a].type), stamp(a), stamp(b), stamp(c));
}

NodeId Builder::Param(uint32_t index) {
  if (!graph_.is_folded_) return index;
  const Kind kind = graph_.method().parameters[index].kind;
  const NodeId id = Floating(Op::kParam, TypeOf(kind), kNoNode, kNoNode, kNoNode, index);
  Narrow(id, Stamp::Of(kind));
  return id;
}

NodeId Builder::FrameState(uint32_t resume_point, Nodes inputs) {
  BlockId block = 0;
  for (const NodeId input : inputs) block = std::max(block, graph_[input].block);
  return Append(Op::kFrameState, Type::kVoid, inputs, resume_point, block);
}

void Builder::Narrow(NodeId id, const Stamp& stamp) {
  if (!graph_.is_folded_) return;
  // Dead code can contradict itself, and every stamp in a graph must admit some value.
  if (const Stamp both = Intersect(graph_.stamps_[id], stamp); !both.is_empty()) {
    graph_.stamps_[id] = both;
  }
}

NodeId Builder::Fixed(Op op, Type type, Nodes inputs, uint64_t payload) {
  const NodeId id = Append(op, type, inputs, payload, current_block());
  // An element as narrow as the storage holds its bits, and so is signed.
  if (op == Op::kLoad ||
      (op == Op::kMaskedLoad && 8 * SizeOf(graph_[id].access().kind) < BitWidth(ElementOf(type)))) {
    Narrow(id, Stamp::Of(graph_[id].access().kind));
  }
  if (op == Op::kUnlikely) graph_.blocks_.back().is_unlikely = true;
  if (op == Op::kLoadField) Narrow(id, Stamp::Of(graph_[id].field().type.kind));
  if (op == Op::kAllocate || op == Op::kObjectAt) Narrow(id, Stamp::Exactly(1));
  return id;
}

void Builder::Close(Op op, Nodes inputs, uint64_t payload) {
  graph_.blocks_.back().end = Fixed(op, Type::kVoid, inputs, payload) + 1;
  open_ = false;
}

Label Builder::NewLabel() {
  last_arrival_.push_back(kNoArrival);
  return static_cast<Label>(last_arrival_.size() - 1);
}

void Builder::Arrive(Label target, uint32_t successor, Nodes values) {
  uint32_t& last = last_arrival_[static_cast<uint32_t>(target)];
  arrivals_.push_back({{current_block(), successor},
                       static_cast<uint32_t>(arrival_values_.size()),
                       static_cast<uint32_t>(values.size()),
                       last});
  arrival_values_.insert(arrival_values_.end(), values.begin(), values.end());
  last = static_cast<uint32_t>(arrivals_.size() - 1);
}

void Builder::Goto(Label target, Nodes values) {
  Close(Op::kGoto, {});
  Arrive(target, 0, values);
}

void Builder::If(NodeId condition, Label on_true, Nodes true_values, Label on_false,
                 Nodes false_values) {
  if (graph_.is_folded_) {
    const Node& node = graph_[condition];
    if (node.op == Op::kNot) {
      If(node.in[0], on_false, false_values, on_true, true_values);
      return;
    }
    if (node.op == Op::kConstant) {
      const bool holds = node.payload != 0;
      Goto(holds ? on_true : on_false, holds ? true_values : false_values);
      return;
    }
    if (on_true == on_false) {
      std::vector<NodeId> values(true_values.size(), kNoNode);
      for (size_t i = 0; i < values.size(); ++i) {
        if (true_values[i] != kNoNode && false_values[i] != kNoNode) {
          values[i] = Select(condition, true_values[i], false_values[i]);
        }
      }
      Goto(on_true, values);
      return;
    }
  }
  Close(Op::kIf, {{condition}});
  Arrive(on_true, 0, true_values);
  Arrive(on_false, 1, false_values);
}

void Builder::Return(NodeId value) { Close(Op::kReturn, Optional(value)); }
void Builder::ReturnToCaller(const Method& function, NodeId value) {
  Close(Op::kReturnToCaller, Optional(value), ToPayload(function));
}

void Builder::Throw(NodeId exception) { Close(Op::kThrow, {{exception}}); }
void Builder::Deoptimize(NodeId state, Exit exit) {
  Close(Op::kDeoptimize, {{state}}, ToPayload(exit));
}

void Builder::Connect(Edge edge, BlockId to, uint32_t phi_index) {
  graph_.blocks_[edge.from].successors[edge.successor] = to;
  graph_.blocks_[edge.from].phi_index[edge.successor] = phi_index;
}

BlockId Builder::Open(std::span<const Edge> predecessors) {
  const BlockId id = graph_.block_count();
  Block block{.begin = graph_.node_count(),
              .first_predecessor = static_cast<uint32_t>(graph_.edges_.size()),
              .predecessor_count = static_cast<uint32_t>(predecessors.size())};
  for (uint32_t i = 0; i < predecessors.size(); ++i) {
    const Edge edge = predecessors[i];
    Connect(edge, id, i);
    graph_.edges_.push_back(edge);
    block.dominator = i == 0 ? edge.from : graph_.CommonDominator(block.dominator, edge.from);
  }
  if (!predecessors.empty()) {
    // Skew-binary jump pointers (Myers, "An applicative random-access stack", 1983).
    const Block& parent = graph_.block(block.dominator);
    const Block& near = graph_.block(parent.ancestor);
    const Block& far = graph_.block(near.ancestor);
    const bool equal_leaps =
        parent.dominator_depth - near.dominator_depth == near.dominator_depth - far.dominator_depth;
    block.ancestor = equal_leaps ? near.ancestor : block.dominator;
    block.dominator_depth = parent.dominator_depth + 1;
  }
  graph_.blocks_.push_back(block);
  open_ = true;
  return id;
}

NodeId Builder::Merge(Nodes values) {
  if (std::ranges::find(values, kNoNode) != values.end()) return kNoNode;
  if (std::ranges::all_of(values, [&](NodeId value) { return value == values[0]; })) {
    return values[0];
  }
  const NodeId phi = Fixed(Op::kPhi, type(values[0]), values);
  if (graph_.is_folded_) {
    Stamp stamp = Stamp::Empty();
    for (const NodeId value : values) {
      if (graph_[value].op != Op::kUndefined) stamp = Union(stamp, graph_.stamp(value));
    }
    Narrow(phi, stamp);
  }
  return phi;
}

bool Builder::Bind(Label label) {
  SUNDA_CHECK(!open_);
  scratch_arrivals_.clear();
  for (uint32_t i = last_arrival_[static_cast<uint32_t>(label)]; i != kNoArrival;
       i = arrivals_[i].previous) {
    scratch_arrivals_.push_back(i);
  }
  if (scratch_arrivals_.empty()) return false;
  std::ranges::reverse(scratch_arrivals_);
  scratch_edges_.clear();
  for (const uint32_t i : scratch_arrivals_) scratch_edges_.push_back(arrivals_[i].edge);

  if (scratch_edges_.size() == 1 && scratch_edges_[0].from == current_block() &&
      graph_.nodes_.back().op == Op::kGoto) {
    graph_.nodes_.pop_back();
    if (graph_.is_folded_) graph_.stamps_.pop_back();
    open_ = true;
  } else {
    Open(scratch_edges_);
  }

  merged_.resize(arrivals_[scratch_arrivals_[0]].value_count);
  for (uint32_t value = 0; value < merged_.size(); ++value) {
    scratch_values_.clear();
    for (const uint32_t i : scratch_arrivals_) {
      scratch_values_.push_back(arrival_values_[arrivals_[i].first_value + value]);
    }
    merged_[value] = Merge(scratch_values_);
  }
  return true;
}

BlockId Builder::BeginLoop(Nodes initial, NodeId state) {
  scratch_values_.assign(initial.begin(), initial.end());  // `initial` may be merged().
  Close(Op::kGoto, Optional(state));
  const BlockId header = Open({{Edge{current_block(), 0}}});
  graph_.edges_.emplace_back();  // Room for the back edge.
  merged_.clear();
  for (const NodeId value : scratch_values_) {
    merged_.push_back(Fixed(Op::kPhi, type(value), {{value}}));
  }
  return header;
}

void Builder::EndLoop(BlockId header, Nodes next) {
  if (!open_) return;
  Close(Op::kGoto, {});
  Block& block = graph_.blocks_[header];
  block.latch = current_block();
  block.predecessor_count = 2;
  graph_.edges_[block.first_predecessor + 1] = {block.latch, 0};
  Connect({block.latch, 0}, header, 1);
  for (uint32_t i = 0; i < next.size(); ++i) {
    Node& phi = graph_.nodes_[block.begin + i];
    phi.input_count = 2;
    phi.in[1] = next[i];
  }
}

}  // namespace sunda
