#include "graph/verifier.h"

#include <cstddef>
#include <cstdint>
#include <span>

#include <string_view>
#include <vector>

#include "absl/strings/str_format.h"
#include "base/status.h"
#include "graph/signature.h"

namespace sunda {
namespace {

std::string_view Describe(Type type) { return type == Type::kVoid ? "no value" : NameOf(type); }

bool IsCanonical(Type type, Value value) {
  type = ElementOf(type);
  if (type == Type::kBool) return value.bits <= 1;
  if (type == Type::kRef) return value.bits == 0;
  return value == Value::Stored(KindOf(type), value.bits);
}

class Verifier {
 public:
  Verifier(const StructuredGraph& graph, bool is_compiled)
      : graph_(graph), is_compiled_(is_compiled), known_in_(graph.node_count()) {}

  // Each pass relies on what those before it have established.
  absl::Status Run() {
    for (const auto pass : {&Verifier::CheckLayout, &Verifier::CheckEdges, &Verifier::CheckNodes}) {
      for (BlockId id = 0; id < graph_.block_count(); ++id) {
        SUNDA_RETURN_IF_ERROR((this->*pass)(id));
      }
    }
    return absl::OkStatus();
  }

 private:
  template <typename... Arguments>
  absl::Status Fail(NodeId id, const absl::FormatSpec<Arguments...>& format,
                    const Arguments&... arguments) const {
    const Node& node = graph_[id];
    return absl::InvalidArgumentError(
        absl::StrFormat("%s: %s %s", graph_.origins().Describe(node.position), InfoOf(node.op).name,
                        absl::StrFormat(format, arguments...)));
  }

  absl::Status CheckLayout(BlockId id) {
    const Block& block = graph_.block(id);
    const NodeId next =
        id + 1 < graph_.block_count() ? graph_.block(id + 1).begin : graph_.node_count();
    if (block.end != next || block.begin >= block.end) {
      return absl::InvalidArgumentError(
          absl::StrFormat("%s: block %d is not closed", graph_.method().name, id));
    }
    for (NodeId n = block.begin; n < block.end; ++n) {
      const Node& node = graph_[n];
      if (Has(node.op, kTerminator) != (n == block.terminator())) {
        return Fail(n, "is misplaced: a block has one terminator, at its end");
      }
      if (node.op == Op::kPhi && n != block.begin && graph_[n - 1].op != Op::kPhi) {
        return Fail(n, "is not at the start of its block");
      }
      const bool floats = graph_.is_folded() && !Has(node.op, kFixed);
      known_in_[n] = floats ? node.block : id;
    }
    return absl::OkStatus();
  }

  absl::Status CheckEdges(BlockId id) {
    const Block& block = graph_.block(id);
    const NodeId last = block.terminator();
    const Op op = graph_[last].op;
    const uint32_t count = op == Op::kIf ? 2 : op == Op::kGoto ? 1 : 0;
    for (uint32_t way = 0; way < count; ++way) {
      const BlockId to = block.successors[way];
      if (to == kNoBlock) return Fail(last, "goes to a label that was not bound after it");
      const std::span<const Edge> edges = graph_.predecessors(to);
      const uint32_t index = block.phi_index[way];
      if (index >= edges.size() || edges[index].from != id || edges[index].successor != way) {
        return Fail(last, "is not among the predecessors of its successor");
      }
      const Block& target = graph_.block(to);
      if (to <= id && target.latch != id) return Fail(last, "goes backwards but ends no loop");
      const BlockId around = target.is_loop_header() ? graph_.outer_loop(to) : target.loop;
      if (around != kNoBlock && !graph_.LoopContains(around, id)) {
        return Fail(last, "enters a loop other than through its header");
      }
    }
    if (const BlockId outer = block.is_loop_header() ? graph_.outer_loop(id) : kNoBlock;
        outer != kNoBlock && !graph_.LoopContains(outer, block.latch)) {
      return Fail(graph_.block(block.latch).terminator(), "ends a loop after the loop around it");
    }
    return absl::OkStatus();
  }

  absl::Status CheckNodes(BlockId id) {
    for (NodeId n = graph_.block(id).begin; n < graph_.block(id).end; ++n) {
      if (Has(graph_[n].op, kCompiled) && !is_compiled_) {
        return Fail(n, "is made by the compiler, and cannot be in a method's own graph");
      }
      if (graph_.is_folded() && graph_.stamp(n).is_empty()) return Fail(n, "has an empty stamp");
      SUNDA_RETURN_IF_ERROR(CheckInputs(n, id));
      SUNDA_RETURN_IF_ERROR(CheckPayload(n));
      SUNDA_RETURN_IF_ERROR(CheckTypes(n, id));
    }
    return absl::OkStatus();
  }

  absl::Status CheckInputs(NodeId id, BlockId block) const {
    const bool is_phi = graph_[id].op == Op::kPhi;
    const std::span<const NodeId> inputs = graph_.inputs(id);
    const std::span<const Edge> edges = graph_.predecessors(block);
    if (is_phi && inputs.size() != edges.size()) {
      return Fail(id, "has %d inputs for %d predecessors", inputs.size(), edges.size());
    }
    for (size_t i = 0; i < inputs.size(); ++i) {
      const BlockId where = is_phi ? edges[i].from : known_in_[id];
      if (inputs[i] >= (is_phi ? graph_.block(where).end : id)) {
        return Fail(id, "has an input %d that does not come before it", i + 1);
      }
      if (!graph_.Dominates(known_in_[inputs[i]], where)) {
        return Fail(id, "has an input %d, from %s, that is not computed on every path to it", i + 1,
                    graph_.origins().Describe(graph_[inputs[i]].position));
      }
    }
    return absl::OkStatus();
  }

  absl::Status CheckPayload(NodeId id) const {
    const Node& node = graph_[id];
    switch (node.op) {
      case Op::kConstant:
        if (!IsCanonical(node.type, node.value())) return Fail(id, "is no %s", NameOf(node.type));
        break;
      case Op::kParam:
        if (node.index() >= graph_.method().parameters.size()) return Fail(id, "does not exist");
        break;
      case Op::kLoad:
      case Op::kStore: return CheckAccess(id);
      case Op::kFetchAdd:
      case Op::kExchange:
      case Op::kCompareExchange:
        SUNDA_RETURN_IF_ERROR(CheckAtomic(id, node.access().kind));
        return CheckAccess(id);
      case Op::kMaskedFetchAdd: return CheckAtomic(id, node.access().kind);
      case Op::kFetchAddField:
      case Op::kExchangeField:
      case Op::kCompareExchangeField: return CheckAtomic(id, node.field().type.kind);
      case Op::kNewArray:
        if (node.class_operand().element == Kind::kVoid) return Fail(id, "needs an array class");
        if (node.input_count > 1 && node.class_operand().element != Kind::kRef) {
          return Fail(id, "has more lengths than its class has dimensions");
        }
        break;
      case Op::kNew:
        if (node.class_operand().element != Kind::kVoid) return Fail(id, "cannot make an array");
        break;
      case Op::kCallVirtual:
        if (node.input_count == 0 || graph_[graph_.inputs(id)[0]].type != Type::kRef) {
          return Fail(id, "needs a reference to dispatch on");
        }
        break;
      default: break;
    }
    return absl::OkStatus();
  }

  absl::Status CheckAtomic(NodeId id, Kind kind) const {
    const Op op = graph_[id].op;
    const bool adds = op == Op::kFetchAdd || op == Op::kFetchAddField || op == Op::kMaskedFetchAdd;
    if (kind == Kind::kI32 || kind == Kind::kI64 || (kind == Kind::kRef && !adds)) {
      return absl::OkStatus();
    }
    return Fail(id, "is not defined on %s", NameOf(kind));
  }

  absl::Status CheckAccess(NodeId id) const {
    // Inlining can bring a declared array to a cast, on a path that no item takes.
    if (graph_[id].input_count == 0 || graph_.is_folded()) return absl::OkStatus();
    const Kind kind = graph_[id].access().kind;
    const Kind element = DeclaredElement(graph_.method(), graph_[graph_.inputs(id)[0]]);
    if (element == Kind::kVoid || IsAccessibleAs(element, kind)) return absl::OkStatus();
    return Fail(id, "of %s goes through an array of %s", NameOf(kind), NameOf(element));
  }

  absl::Status CheckTypes(NodeId id, BlockId block) const {
    const Node& node = graph_[id];
    const std::span<const NodeId> inputs = graph_.inputs(id);
    if (node.op == Op::kFrameState) return CheckFrameState(id);
    if (node.op == Op::kCatch) {
      const bool follows = inputs.size() == 1 && inputs[0] + 1 == id &&
                           known_in_[id - 1] == block && Has(graph_[id - 1].op, kThrows) &&
                           node.type == Type::kRef;
      return follows ? absl::OkStatus() : Fail(id, "must directly follow an op that can throw");
    }
    // A launch has no use for the method's result.
    if (node.op == Op::kReturn && is_compiled_ && inputs.empty()) return absl::OkStatus();

    const size_t first = IsOperand(node.op, 0) ? 0 : 1;
    const Type operand = first < inputs.size() ? graph_[inputs[first]].type : Type::kVoid;
    Typing typing = TypingOf(graph_.method(), node, operand);
    if (inputs.size() != typing.inputs.size()) {
      return Fail(id, "takes %d inputs, not %d", typing.inputs.size(), inputs.size());
    }
    if (is_compiled_) AllowLoweredInputs(node, inputs, typing);
    for (size_t i = 0; i < inputs.size(); ++i) {
      const Node& input = graph_[inputs[i]];
      if (input.type != typing.inputs[i]) {
        return Fail(id, "needs %s as input %d, not %s",
                    typing.inputs[i] == Type::kVoid ? "a FrameState" : NameOf(typing.inputs[i]),
                    i + 1, Describe(input.type));
      }
      if (input.type == Type::kVoid && input.op != Op::kFrameState) {
        return Fail(id, "has an input %d that is neither a value nor a FrameState", i + 1);
      }
    }
    if (!Admits(node.op, operand, node.type)) {
      return Fail(id, "is not defined from %s to %s", NameOf(operand), NameOf(node.type));
    }
    if (node.type != typing.result) {
      return Fail(id, "gives %s, not %s", Describe(typing.result), Describe(node.type));
    }
    return CheckLanes(id);
  }

  void AllowLoweredInputs(const Node& node, std::span<const NodeId> inputs, Typing& typing) const {
    const auto allow = [&](size_t i, Type type) {
      if (graph_[inputs[i]].type == type) typing.inputs[i] = type;
    };
    // An address may stand for an array.
    if (node.op == Op::kDistance) allow(1, Type::kI64);
    if (node.op == Op::kDistance || InfoOf(node.op).payload == Payload::kAccess) {
      allow(0, Type::kI64);
    }
    if (!IsMaskedAccess(node.op)) return;
    const int lanes = LanesOf(typing.inputs[1]);
    allow(0, VectorOf(Type::kI64, lanes));
    for (const Type narrow : {VectorOf(Type::kI8, lanes), VectorOf(Type::kI16, lanes)}) {
      if (node.op == Op::kMaskedStore && FitsNarrowLanes(node.access().kind, narrow)) {
        allow(2, narrow);
      }
    }
  }

  absl::Status CheckLanes(NodeId id) const {
    const Node& node = graph_[id];
    if (IsVector(node.type) && !is_compiled_) {
      return Fail(id, "gives a vector, which cannot be in a method's own graph");
    }
    const bool shifts_narrow =
        InfoOf(node.op).signature == Signature::kShift && IsNarrow(ElementOf(node.type));
    if ((node.op == Op::kRamp || shifts_narrow) && graph_[node.in[1]].op != Op::kConstant) {
      return Fail(id, "needs a constant as input 2");
    }
    return absl::OkStatus();
  }

  absl::Status CheckFrameState(NodeId id) const {
    std::span<const NodeId> values = graph_.inputs(id);
    if (!values.empty() && graph_[values.back()].op == Op::kFrameState) {
      values = values.first(values.size() - 1);
    }
    for (const NodeId value : values) {
      if (graph_[value].type == Type::kVoid) return Fail(id, "holds something that is no value");
    }
    if (!graph_.is_folded()) return absl::OkStatus();
    const std::vector<ResumePoint>& points = graph_.origins().resume_points;
    const uint32_t point = graph_[id].index();
    if (point >= points.size()) return Fail(id, "has no resume point");
    if (values.size() == points[point].value_count) return absl::OkStatus();
    return Fail(id, "holds %d values, but %d are live", values.size(), points[point].value_count);
  }

  const StructuredGraph& graph_;
  bool is_compiled_;
  std::vector<BlockId> known_in_;  // By node: the block from which on its value can be used.
};

}  // namespace

absl::Status Verify(const StructuredGraph& graph) {
  return Verifier(graph, graph.is_folded()).Run();
}

absl::Status VerifyAsCompiled(const StructuredGraph& graph) { return Verifier(graph, true).Run(); }

}  // namespace sunda
