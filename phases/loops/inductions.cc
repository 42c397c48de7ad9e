#include "phases/loops/inductions.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>

#include "graph/evaluate.h"
#include "graph/fold.h"
#include "graph/loops.h"

namespace sunda {
namespace {

int64_t Apply(Op op, Type type, int64_t x, int64_t y) {
  const auto wrapped = [&](int64_t value) {
    return Value::Stored(KindOf(type), static_cast<uint64_t>(value));
  };
  return Evaluate(op, type, type, wrapped(x), wrapped(y)).i64();
}

bool Scales(Op op) { return op == Op::kMul || op == Op::kShl; }
bool IsSum(Op op) { return op == Op::kAdd || op == Op::kSub; }

}  // namespace

Inductions::Inductions(const StructuredGraph& graph, BlockId header,
                       std::span<const NodeId> hoisted)
    : graph_(graph),
      header_(header),
      begin_(graph.block(header).begin),
      end_(graph.block(graph.block(header).latch).end),
      forms_(end_ - begin_) {
  for (const NodeId id : hoisted) forms_[id - begin_] = {0, 0};
  const auto is_invariant = [&](NodeId id) { return IsInvariant(id); };
  for (NodeId id = begin_; id < end_; ++id) {
    if (!Has(graph[id].op, kFixed) && std::ranges::all_of(graph.inputs(id), is_invariant)) {
      forms_[id - begin_] = {0, 0};
    }
  }
  const NodeId end_of_phis = graph.end_of_phis(header);
  for (NodeId id = begin_; id < end_; ++id) {
    if (!IsInteger(graph[id].type) || IsInvariant(id)) continue;
    forms_[id - begin_] = id < end_of_phis ? FormOfPhi(id) : FormOfArithmetic(id);
  }
  FindCountedLoop();
}

// The back edge must give it itself plus or minus some invariants.
Inductions::Form Inductions::FormOfPhi(NodeId phi) const {
  constexpr int kMaxTerms = 4;
  std::optional<int64_t> step = 0;
  NodeId rest = graph_[phi].in[1];
  for (int terms = 0; terms < kMaxTerms && IsSum(graph_[rest].op); ++terms) {
    const Node& sum = graph_[rest];
    const int side = sum.op == Op::kAdd && IsInvariant(sum.in[0]) ? 0 : 1;
    if (!IsInvariant(sum.in[side])) return {};
    const std::optional<int64_t> term = IntegerConstant(graph_, sum.in[side]);
    step = step && term ? std::optional(Apply(sum.op, sum.type, *step, *term)) : std::nullopt;
    rest = sum.in[1 - side];
  }
  return rest == phi ? Form{1, step} : Form{};
}

Inductions::Form Inductions::FormOfArithmetic(NodeId id) const {
  const Node& node = graph_[id];
  if (!IsSum(node.op) && !Scales(node.op) && node.op != Op::kNeg) return {};
  const Form x = FormOf(node.in[0]);
  const Form y = node.op == Op::kNeg ? Form{0, 0} : FormOf(node.in[1]);
  const bool is_linear = !Scales(node.op) || y.size == 0 || (node.op == Op::kMul && x.size == 0);
  const uint32_t size = 1 + x.size + y.size;
  if (!is_linear || size > kMaxSize) return {};
  return {size, x.step && y.step ? CombineSteps(graph_, id, *x.step, *y.step) : std::nullopt};
}

void Inductions::FindCountedLoop() {
  const std::optional<Counter> counter = FindCounter(graph_, header_);
  if (!counter || counter->phi_is_left != counter->outcome || !IsInvariant(counter->limit) ||
      graph_[counter->phi].type != Type::kI32 || ConstantStep(counter->phi) != 1) {
    return;
  }
  counted_ = {counter->phi, counter->initial, counter->limit, !counter->outcome,
              Edge{header_, counter->outcome ? 0U : 1U}};
}

NodeId Inductions::EmitWithPhis(Builder& b, NodeId id, NodeMap map, NodeMap value_of_phi) const {
  if (id == kNoNode) return kNoNode;
  if (IsInvariant(id)) return map(id);
  const Node& node = graph_[id];
  if (node.op == Op::kPhi) return value_of_phi(id);
  const NodeId x = EmitWithPhis(b, node.in[0], map, value_of_phi);
  return b.Floating(node.op, node.type, x, EmitWithPhis(b, node.in[1], map, value_of_phi));
}

NodeId Inductions::EmitFirst(Builder& b, NodeId id, NodeMap map) const {
  return EmitWithPhis(b, id, map, [&](NodeId phi) { return map(graph_[phi].in[0]); });
}

NodeId Inductions::EmitStep(Builder& b, NodeId id, NodeMap map) const {
  const Node& node = graph_[id];
  if (const std::optional<int64_t> step = ConstantStep(id)) return b.Integer(node.type, *step);
  if (node.op == Op::kPhi) {
    return EmitWithPhis(b, node.in[1], map, [&](NodeId) { return b.Integer(node.type, 0); });
  }
  const auto part = [&](NodeId input) {
    if (input == kNoNode) return kNoNode;
    return Scales(node.op) && IsInvariant(input) ? map(input) : EmitStep(b, input, map);
  };
  const NodeId x = part(node.in[0]);
  return b.Floating(node.op, node.type, x, part(node.in[1]));
}

std::optional<int64_t> CombineSteps(const StructuredGraph& graph, NodeId id, int64_t step_of_input0,
                                    int64_t step_of_input1) {
  const Node& node = graph[id];
  if (!IsInteger(node.type)) return std::nullopt;
  if (IsSum(node.op) || node.op == Op::kNeg) {
    return Apply(node.op, node.type, step_of_input0, step_of_input1);
  }
  if (!Scales(node.op) || !IsConstant(graph, node.in[1])) return std::nullopt;
  return Apply(node.op, node.type, step_of_input0, graph[node.in[1]].value().i64());
}

NodeId EmitLimit(Builder& b, NodeId bound, int32_t reach, int32_t lowest) {
  const NodeId clamped = b.Binary(Op::kMax, bound, b.I32(lowest + reach));
  return b.Binary(Op::kSub, clamped, b.I32(reach));
}

}  // namespace sunda
