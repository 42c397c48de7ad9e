// Rewrites arithmetic into what the target has: see lir/lir.h. Launch-invariant nodes stay as they
// are, since the prologue computes those.
//
// On the CPU it also takes `row = x / n, column = x % n` apart. The runtime then hands out spans
// that lie within one row, so the row is the same in all lanes and the column counts up with them.

#include <cstdint>
#include <optional>
#include <vector>

#include "graph/fold.h"
#include "phases/copier.h"
#include "phases/phases.h"
#include "phases/scalar/division.h"
#include "snippets/snippets.h"

namespace sunda {
namespace {

// Shorter rows would leave most lanes idle.
constexpr int32_t kMinRowLength = 16;

class Expander final : public Copier {
 public:
  Expander(const StructuredGraph& source, Builder& builder, Compilation& compilation)
      : Copier(source, builder),
        compilation_(compilation),
        invariants_(source, compilation.prologue) {}

 private:
  NodeId StateBeforeLoop(BlockId /*header*/) override { return kNoNode; }

  NodeId CopyFloating(NodeId id) override {
    const Node& node = source_[id];
    if (node.op == Op::kScratchStart && compilation_.takes_spans && compilation_.dimensions > 0) {
      return ScratchInSpan();
    }
    if (!Has(node.op, kArithmetic) || invariants_.contains(id)) return Copier::CopyFloating(id);
    const NodeId x = Map(node.in[0]);
    const NodeId y = Map(node.in[1]);
    if (InfoOf(node.op).signature == Signature::kShift) {
      return b_.Binary(node.op, x, b_.Binary(Op::kAnd, y, b_.I32(BitWidth(node.type) - 1)));
    }
    NodeId expanded = kNoNode;
    if ((node.op == Op::kDiv || node.op == Op::kRem) && IsInteger(node.type)) {
      expanded = SplitsRows(node) ? RowOrColumn(node.op, x, y)
                                  : Divide(node.op, x, y, invariants_.contains(node.in[1]));
    } else if (!IsNative(node)) {
      expanded = ExpandPortably(b_, node.op, node.type, x, y);
    } else {
      return Copier::CopyFloating(id);
    }
    b_.Narrow(expanded, source_.stamp(id));
    return expanded;
  }

  NodeId CopyFixed(NodeId id) override {
    const Node& node = source_[id];
    if (node.op == Op::kLoad && IsOnlyReadUnsigned(id)) {
      Access access = node.access();
      access.kind = access.kind == Kind::kI8 ? Kind::kU8 : Kind::kU16;
      return b_.Fixed(Op::kLoad, node.type, MapInputs(id), ToPayload(access));
    }
    if (node.op != Op::kStore || SizeOf(node.access().kind) >= 4) return Copier::CopyFixed(id);
    const NodeId inputs[] = {Map(node.in[0]), Map(node.in[1]),
                             WithoutNarrowing(Map(node.in[2]), 8 * SizeOf(node.access().kind))};
    return b_.Fixed(Op::kStore, node.type, inputs, node.payload);
  }

  NodeId ScratchInSpan() {
    const NodeId x = b_.Param(compilation_.prologue.argument_count());
    const NodeId place = b_.Binary(Op::kSub, x, b_.Floating(Op::kSpanStart, Type::kI32));
    return b_.Binary(Op::kAdd, b_.Floating(Op::kSpanScratch, Type::kI32),
                     b_.Binary(Op::kMul, place, b_.Floating(Op::kScratchBytes, Type::kI32)));
  }

  // Whether it loads a signed byte or short, whose every user clears the sign's extension.
  bool IsOnlyReadUnsigned(NodeId load) {
    const Kind kind = source_[load].access().kind;
    if (kind != Kind::kI8 && kind != Kind::kI16) return false;
    if (bits_read_.empty()) FindBitsRead();
    return bits_read_[load] >> 8 * SizeOf(kind) == 0;
  }

  void FindBitsRead() {
    bits_read_.resize(source_.node_count());
    for (NodeId id = 0; id < source_.node_count(); ++id) {
      if (!is_live(id)) continue;
      const auto mask = MatchWithConstant(source_, id, Op::kAnd);
      for (const NodeId input : source_.inputs(id)) {
        bits_read_[input] |= mask ? static_cast<uint32_t>(mask->constant) : UINT32_MAX;
      }
    }
  }

  // A value with the same low bits.
  NodeId WithoutNarrowing(NodeId value, int bits) const {
    const StructuredGraph& graph = b_.graph();
    const auto mask = MatchWithConstant(graph, value, Op::kAnd);
    if (mask && (~mask->constant & ((1 << bits) - 1)) == 0) return mask->input;
    const auto down = MatchWithConstant(graph, value, Op::kShr);
    const auto up = down ? MatchWithConstant(graph, down->input, Op::kShl) : std::nullopt;
    return up && up->constant == down->constant && up->constant <= 32 - bits ? up->input : value;
  }

  bool IsNative(const Node& node) const {
    const Type operand = node.input_count > 0 ? source_[node.in[0]].type : Type::kVoid;
    return compilation_.capabilities.has(node.op, node.type, operand);
  }

  NodeId Divide(Op op, NodeId x, NodeId divisor, bool is_invariant) {
    return ExpandDivision(b_, op, x, divisor, is_invariant || IsConstant(b_.graph(), divisor),
                          compilation_.capabilities);
  }

  bool SplitsRows(const Node& division) {
    PrologueBuilder& prologue = compilation_.prologue;
    const Node& dividend = source_[division.in[0]];
    const bool divides_x =
        dividend.op == Op::kParam && dividend.index() == prologue.argument_count();
    if (!compilation_.takes_spans || !prologue.may_assume() || !divides_x ||
        !invariants_.contains(division.in[1])) {
      return false;
    }

    const uint32_t length = invariants_.StepOf(division.in[1]);
    if (!compilation_.row_length) {
      const uint32_t least =
          prologue.AddStep({Op::kConstant, Type::kI32, Type::kI32, {}, kMinRowLength});
      const uint32_t is_long =
          prologue.AddStep({Op::kLe, Type::kBool, Type::kI32, {least, length}, 0});
      if (prologue.AssumeValue(is_long, Value::Bool(true))) compilation_.row_length = length;
    }
    return compilation_.row_length == length;
  }

  NodeId RowOrColumn(Op op, NodeId x, NodeId length) {
    const NodeId start = b_.Floating(Op::kSpanStart, Type::kI32);
    b_.Narrow(start, b_.graph().stamp(x));
    const NodeId row = Divide(Op::kDiv, start, length, /*is_invariant=*/true);
    return op == Op::kDiv ? row : b_.Binary(Op::kSub, x, b_.Binary(Op::kMul, row, length));
  }

  Compilation& compilation_;
  LaunchInvariants invariants_;
  std::vector<uint32_t> bits_read_;  // By node, once a signed load has asked.
};

}  // namespace

std::optional<StructuredGraph> Expand(const StructuredGraph& graph, Compilation& compilation) {
  return CopyWith<Expander>(graph, compilation);
}

}  // namespace sunda
