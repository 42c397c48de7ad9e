// Retypes vectors of i32s to bytes or shorts, of which a register holds more.
//
// The low bits of a sum, a product or a bitwise op need only the low bits of its inputs. Other ops
// need inputs whose stamps fit. One pass forwards finds the least width in which each node's low
// bits follow from loads of bytes and shorts. One pass backwards finds the widths in which they are
// wanted: by a narrow store, by a comparison, or as a whole value that is worth extending.

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <span>
#include <vector>

#include "graph/fold.h"
#include "graph/signature.h"
#include "phases/copier.h"
#include "phases/phases.h"

namespace sunda {
namespace {

// Widths are in bytes, so a set of them is their sum.
constexpr int kWide = 4;

bool FitsSigned(const Stamp& stamp, int width) {
  const int64_t limit = int64_t{1} << (8 * width - 1);
  return stamp.low >= -limit && stamp.high < limit;
}

bool FitsUnsigned(const Stamp& stamp, int width) {
  return stamp.low >= 0 && stamp.high < int64_t{1} << 8 * width;
}

bool IsComparison(Op op) { return op == Op::kEq || op == Op::kLt || op == Op::kBelow; }

class Widths {
 public:
  Widths(const StructuredGraph& graph, const VectorUnit& unit)
      : graph_(graph), unit_(unit), facts_(graph.node_count()) {
    for (NodeId id = 0; id < graph.node_count(); ++id) FindLeast(id);
    // Only a Phi's inputs can come after it.
    for (NodeId id = 0; id < graph.node_count(); ++id) {
      if (graph[id].op == Op::kPhi) WantAll(id, kWide);
    }
    for (NodeId id = graph.node_count(); id-- > 0;) FindWanted(id);
  }

  bool changes_anything() const { return changes_anything_; }
  bool is_narrowable(NodeId id) const { return facts_[id].least != kWide; }
  bool is_wanted(NodeId id, int width) const { return (facts_[id].wanted & width) != 0; }
  // The width that a store or a comparison works in, or from which an i32 is extended.
  int chosen(NodeId id) const { return facts_[id].chosen; }

  // The op that gives the node's low bits from those of its operands, if there is one.
  std::optional<Op> NarrowOp(NodeId id, int width) const {
    const Node& node = graph_[id];
    const auto all_fit = [&](auto fits) {
      return fits(graph_.stamp(node.in[0]), width) &&
             (node.in[1] == kNoNode || fits(graph_.stamp(node.in[1]), width));
    };
    const auto is_by_few_bits = [&] {
      const std::optional<int64_t> count = IntegerConstant(graph_, node.in[1]);
      return count && *count >= 0 && *count < int64_t{8} * width;
    };
    const auto only_if = [](bool holds, Op op) { return holds ? std::optional(op) : std::nullopt; };
    switch (node.op) {
      case Op::kAdd:
      case Op::kSub:
      case Op::kNeg:
      case Op::kAnd:
      case Op::kOr:
      case Op::kXor:
      case Op::kNot:
      case Op::kSelect: return node.op;
      case Op::kMul: return only_if(width > 1, node.op);
      case Op::kShl: return only_if(is_by_few_bits(), node.op);
      case Op::kShr:
      case Op::kUShr:
        if (!is_by_few_bits()) return std::nullopt;
        if (all_fit(FitsUnsigned)) return Op::kUShr;
        return only_if(node.op == Op::kShr && all_fit(FitsSigned), node.op);
      case Op::kAbs:
      case Op::kMin:
      case Op::kMax: return only_if(all_fit(FitsSigned), node.op);
      case Op::kEq:
      case Op::kLt:
      case Op::kBelow:
        if (all_fit(FitsSigned)) return node.op;
        return only_if(all_fit(FitsUnsigned), node.op == Op::kEq ? Op::kEq : Op::kBelow);
      default: return std::nullopt;
    }
  }

 private:
  struct Facts {
    uint8_t least = kWide;
    uint8_t loads = 0;   // How often its expression has a load, up to 2.
    uint8_t wanted = 0;  // Of a mask: by its users.
    uint8_t chosen = kWide;
  };

  // Within one register there is nothing to gain.
  bool IsCandidate(NodeId id) const {
    const Type type = graph_[id].type;
    return ElementOf(type) == Type::kI32 && LanesOf(type) > unit_.lanes();
  }

  // Whether its elements reach narrow lanes without going through wide ones.
  bool IsPacked(NodeId id) const {
    constexpr int kMaxChannels = 4;
    const Node& index = graph_[graph_.inputs(id)[1]];
    if (SizeOf(graph_[id].access().kind) >= kWide || index.op != Op::kRamp ||
        IsVector(graph_[graph_.inputs(id)[0]].type)) {
      return false;
    }
    const int64_t stride = graph_[index.in[1]].value().i64();
    const bool is_full = IntegerConstant(graph_, graph_.inputs(id).back()) == 1;
    if (stride == 1) return is_full || unit_.masks_narrow_accesses;
    return is_full && unit_.permutes && std::abs(stride) <= kMaxChannels;
  }

  void FindLeast(NodeId id) {
    const Node& node = graph_[id];
    Facts& facts = facts_[id];
    if (!IsCandidate(IsComparison(node.op) ? node.in[0] : id)) return;
    if (node.op == Op::kConstant || node.op == Op::kBroadcast) facts.least = 1;
    if (node.op == Op::kMaskedLoad && IsPacked(id)) {
      facts = {static_cast<uint8_t>(SizeOf(node.access().kind)), 1};
    }
    if (!Has(node.op, kArithmetic)) return;
    int least = 1;
    for (size_t i = 0; i < node.input_count; ++i) {
      if (!IsOperand(node.op, i)) continue;
      least = std::max<int>(least, facts_[node.in[i]].least);
      facts.loads = std::min(facts.loads + facts_[node.in[i]].loads, 2);
    }
    while (least < kWide && !NarrowOp(id, least)) least *= 2;
    facts.least = least;
  }

  void WantAll(NodeId id, int widths) {
    const Node& node = graph_[id];
    const std::span<const NodeId> inputs = graph_.inputs(id);
    for (size_t i = 0; i < inputs.size(); ++i) {
      // Indices, counts and scalars stay as they are.
      const bool follows =
          ElementOf(graph_[inputs[i]].type) == Type::kBool ||
          (node.op == Op::kMaskedStore ? i == 2
                                       : Has(node.op, kArithmetic) && IsOperand(node.op, i));
      facts_[inputs[i]].wanted |= follows || widths == 0 ? widths : kWide;
    }
  }

  // The width, if any, that the whole value is best worked out in.
  int ChooseForValue(NodeId id) const {
    const Facts& facts = facts_[id];
    const bool is_wanted_narrow = (facts.wanted & ~kWide) != 0;
    // With one load, extending that is no more work than extending the result.
    if (facts.loads == 0 || (facts.loads < 2 && !is_wanted_narrow)) return kWide;
    if (IsComparison(graph_[id].op)) return facts.least;
    const Stamp& stamp = graph_.stamp(id);
    int width = facts.least;
    while (width < kWide && !FitsSigned(stamp, width) && !FitsUnsigned(stamp, width)) width *= 2;
    return width;
  }

  void FindWanted(NodeId id) {
    const Node& node = graph_[id];
    Facts& facts = facts_[id];
    if (node.op == Op::kMaskedStore && IsPacked(id)) {
      const NodeId value = graph_.inputs(id)[2];
      facts.chosen = std::max<int>(facts_[value].least, SizeOf(node.access().kind));
      WantAll(id, facts.chosen);
    } else if (facts.least == kWide) {
      // Logic on masks passes on what is wanted of it.
      const bool is_logic = ElementOf(node.type) == Type::kBool && node.in[0] != kNoNode &&
                            graph_[node.in[0]].type == node.type && node.op != Op::kPhi;
      if (facts.wanted != 0 || Has(node.op, kFixed)) WantAll(id, is_logic ? facts.wanted : kWide);
    } else if (IsComparison(node.op) && facts.wanted != 0) {
      facts.chosen = ChooseForValue(id);
      facts.wanted = facts.chosen;
      WantAll(id, facts.chosen);
    } else {
      if (is_wanted(id, kWide)) facts.chosen = ChooseForValue(id);
      if (facts.chosen != kWide) facts.wanted = (facts.wanted & ~kWide) | facts.chosen;
      WantAll(id, facts.wanted);
    }
    changes_anything_ |= facts.chosen != kWide;
  }

  const StructuredGraph& graph_;
  const VectorUnit& unit_;
  std::vector<Facts> facts_;
  bool changes_anything_ = false;
};

class Narrower final : public Copier {
 public:
  Narrower(const StructuredGraph& source, Builder& builder, const Widths& widths,
           Compilation& compilation)
      : Copier(source, builder),
        widths_(widths),
        compilation_(compilation),
        narrow_(source.node_count()) {}

 private:
  NodeId CopyFloating(NodeId id) override {
    if (IsComparison(source_[id].op) && widths_.chosen(id) != kWide) {
      return CopyNarrow(id, widths_.chosen(id));
    }
    const NodeId extended = CopyWanted(id);
    return extended != kNoNode ? extended : Copier::CopyFloating(id);
  }

  NodeId CopyFixed(NodeId id) override {
    const Node& node = source_[id];
    if (node.op == Op::kMaskedStore && widths_.chosen(id) != kWide) {
      std::vector<NodeId> inputs = MapInputs(id);
      inputs[2] = Narrow(source_.inputs(id)[2], widths_.chosen(id));
      return b_.Fixed(node.op, node.type, inputs, node.payload);
    }
    const NodeId extended = CopyWanted(id);
    return extended != kNoNode ? extended : Copier::CopyFixed(id);
  }

  // Makes the narrow forms of a value, and gives the whole of it if that is to come from one.
  NodeId CopyWanted(NodeId id) {
    const Node& node = source_[id];
    if (ElementOf(node.type) != Type::kI32 || !widths_.is_narrowable(id)) return kNoNode;
    int whole = widths_.chosen(id);
    if (node.op == Op::kMaskedLoad) {
      // An element is read once, since another thread may be writing it.
      whole = widths_.is_wanted(id, 2) ? 2 : widths_.is_wanted(id, 1) ? 1 : kWide;
      if (whole == kWide) return kNoNode;
      narrow_[id].fill(b_.Fixed(node.op, TypeFor(id, whole), MapInputs(id), node.payload));
      if (whole == 2) narrow_[id][0] = b_.Floating(Op::kConvert, TypeFor(id, 1), narrow_[id][1]);
    } else {
      for (const int width : {1, 2}) {
        if (widths_.is_wanted(id, width)) narrow_[id][width - 1] = CopyNarrow(id, width);
      }
    }
    if (whole == kWide) return kNoNode;
    const bool is_signed = FitsSigned(source_.stamp(id), whole);
    return b_.Floating(is_signed ? Op::kConvert : Op::kZeroExtend, node.type,
                       narrow_[id][whole - 1]);
  }

  NodeId CopyNarrow(NodeId id, int width) {
    const Node& node = source_[id];
    const Type type = IsComparison(node.op) ? node.type : TypeFor(id, width);
    if (node.op == Op::kConstant) return b_.Integer(type, node.value().i64());
    if (node.op == Op::kBroadcast) {
      // A Broadcast has the stamp of its input, which must then fit.
      const NodeId above = b_.I32(32 - 8 * width);
      const NodeId at_top = b_.Binary(Op::kShl, Map(node.in[0]), above);
      return b_.Floating(node.op, type, b_.Binary(Op::kShr, at_top, above));
    }
    compilation_.Count(width == 1 ? "byte-lanes" : "short-lanes");
    NodeId in[] = {kNoNode, kNoNode, kNoNode};
    for (size_t i = 0; i < node.input_count; ++i) {
      in[i] = IsOperand(node.op, i) ? Narrow(node.in[i], width) : Map(node.in[i]);
    }
    return b_.Floating(*widths_.NarrowOp(id, width), type, in[0], in[1], in[2]);
  }

  Type TypeFor(NodeId id, int width) const {
    return VectorOf(width == 1 ? Type::kI8 : Type::kI16, LanesOf(source_[id].type));
  }
  NodeId Narrow(NodeId id, int width) {
    Map(id);
    return narrow_[id][width - 1];
  }

  const Widths& widths_;
  Compilation& compilation_;
  std::vector<std::array<NodeId, 2>> narrow_;  // By width.
};

}  // namespace

std::optional<StructuredGraph> NarrowLanes(const StructuredGraph& graph, Compilation& compilation) {
  const auto has_narrow_access = [&] {
    for (NodeId id = 0; id < graph.node_count(); ++id) {
      if (IsMaskedAccess(graph[id].op) && SizeOf(graph[id].access().kind) < kWide) return true;
    }
    return false;
  };
  if (compilation.vector_unit == nullptr || !has_narrow_access()) return std::nullopt;
  const Widths widths(graph, *compilation.vector_unit);
  if (!widths.changes_anything()) return std::nullopt;
  return CopyWith<Narrower>(graph, widths, compilation);
}

}  // namespace sunda
