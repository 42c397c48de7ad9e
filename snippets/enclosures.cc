#include "snippets/enclosures.h"

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

#include "snippets/functions.h"
#include "snippets/term.h"

namespace sunda {
namespace {

using snippets::Term;

// Intervals only widen, and each op in a chain is computed at least twice.
constexpr int kMaxDepth = 32;

// In each input while the others are fixed, and for Abs and a divisor on either side of zero.
bool IsMonotonic(Op op) {
  constexpr Op kOps[] = {Op::kAdd,  Op::kSub,   Op::kMul,  Op::kDiv,   Op::kNeg,    Op::kAbs,
                         Op::kMin,  Op::kMax,   Op::kSqrt, Op::kFma,   Op::kSelect, Op::kExp,
                         Op::kLog,  Op::kExpm1, Op::kCbrt, Op::kLog10, Op::kLog1p,  Op::kAsin,
                         Op::kAcos, Op::kAtan,  Op::kSinh, Op::kTanh};
  return std::ranges::count(kOps, op) != 0;
}

bool DropsLastBits(const Node& node) {
  return node.type == Type::kBool || node.op == Op::kConvert || node.op == Op::kFloor ||
         node.op == Op::kCeil || node.op == Op::kRint;
}

// These are common inputs whose results, 0 and 1, are just where an integer or a sign changes.
Term IsSpecialCase(Op op, Term x, NodeId y) {
  if (op == Op::kPow) return Equal(x, 0) | Equal(x, 1) | Equal(x.With(y), 0);
  if (y != kNoNode) return x.With(x.builder().Bool(false));
  return Equal(x, op == Op::kLog || op == Op::kLog10 || op == Op::kAcos ? 1 : 0);
}

}  // namespace

int Enclosures::DepthOf(NodeId id) {
  const StructuredGraph& graph = b_.graph();
  while (depths_.size() <= id) {
    const auto next = static_cast<NodeId>(depths_.size());
    const Op op = graph[next].op;
    int deepest = 0;
    if (IsMonotonic(op)) {
      for (const NodeId input : graph.inputs(next))
        deepest = std::max<int>(deepest, depths_[input]);
    }
    const bool has_interval = (deepest > 0 || Has(op, kSnippet)) && deepest < kMaxDepth;
    depths_.push_back(has_interval ? deepest + 1 : 0);
  }
  return depths_[id];
}

Enclosures::Interval Enclosures::IntervalOf(NodeId id) {
  if (id == kNoNode || DepthOf(id) == 0) return {{id}, b_.Bool(true)};
  if (const auto known = intervals_.find(id); known != intervals_.end()) return known->second;
  return intervals_[id] = Compute(id);
}

Enclosures::Interval Enclosures::Compute(NodeId id) {
  const Node node = b_.graph()[id];
  if (!IsMonotonic(node.op)) return AroundSnippet(node.op, node.in[0], node.in[1]);
  Interval result = AtCorners(id);
  if (result.ends.size() > 2) {
    NodeId least = result.ends[0];
    NodeId most = least;
    for (const NodeId end : result.ends) {
      least = end == least ? least : b_.Binary(Op::kMin, least, end);
      most = end == most ? most : b_.Binary(Op::kMax, most, end);
    }
    result.ends = {least, most};
  }
  if (node.op == Op::kAbs || node.op == Op::kDiv) {
    const std::vector<NodeId> ends = IntervalOf(node.in[node.input_count - 1]).ends;
    const Term has_one_sign = 0 <= (Bits(Term(b_, ends.front())) ^ Bits(Term(b_, ends.back())));
    result.valid_if = Both(result.valid_if, has_one_sign.id());
  }
  // Zero times infinity, or over zero, would be a NaN between ends that are infinite.
  if (node.op == Op::kMul || node.op == Op::kDiv || node.op == Op::kFma) {
    result.valid_if = Both(result.valid_if, IsFinite(result));
  }
  return result;
}

// The snippet is within 1 ulp of the true value and a MathFunction within 2.5, on the same side of
// zero. An ulp is at most 2^-52 of a normal number.
Enclosures::Interval Enclosures::AroundSnippet(Op op, NodeId x, NodeId y) {
  const Expansion expansion = ExpandSnippet(b_, op, x, y, /*speculate=*/true);
  const Term value(b_, expansion.value);
  const Term radius = Select(IsSpecialCase(op, {b_, x}, y), 0,
                             Fma(Abs(value), 0x1p-50, std::numeric_limits<double>::min()));
  const Term inner = Abs(value) - radius;
  Term is_valid = Abs(value) < snippets::kInfinity;
  if (op == Op::kPow) is_valid = is_valid & (Abs(value.With(y)) < snippets::kHugeExponent);
  if (expansion.valid_if != kNoNode) is_valid = is_valid & value.With(expansion.valid_if);
  return {{WithSignOf(value, Select(0 < inner, inner, 0)).id(),
           WithSignOf(value, Abs(value) + radius).id()},
          is_valid.id()};
}

Enclosures::Interval Enclosures::AtCorners(NodeId id) {
  const Node node = b_.graph()[id];
  const std::array inputs = {IntervalOf(node.in[0]), IntervalOf(node.in[1]),
                             IntervalOf(node.in[2])};
  Interval result = {{}, Both(inputs[0].valid_if, Both(inputs[1].valid_if, inputs[2].valid_if))};
  for (const NodeId x : inputs[0].ends) {
    for (const NodeId y : inputs[1].ends) {
      if (Has(node.op, kSnippet)) {
        const Interval around = AroundSnippet(node.op, x, y);
        result.ends.insert(result.ends.end(), around.ends.begin(), around.ends.end());
        result.valid_if = Both(result.valid_if, around.valid_if);
      } else if (x == y || node.in[0] != node.in[1] || node.type != Type::kBool) {
        for (const NodeId z : inputs[2].ends) {
          result.ends.push_back(b_.Floating(node.op, node.type, x, y, z));
        }
      }
    }
  }
  return result;
}

NodeId Enclosures::IsFinite(const Interval& interval) {
  if (interval.ends.size() == 1) return b_.Bool(true);
  return (Abs(Term(b_, interval.ends[0]) - Term(b_, interval.ends[1])) < snippets::kInfinity).id();
}

NodeId Enclosures::AreSame(const std::vector<NodeId>& values) {
  const Term first(b_, values[0]);
  Term same(b_, b_.Bool(true));
  for (const NodeId id : values) {
    const Term other(b_, id);
    if (first.type() == Type::kBool) {
      same = same & ~(first ^ other);
    } else {
      same = same & (IsFloat(first.type()) ? Equal(Bits(first), Bits(other)) : Equal(first, other));
    }
  }
  return same.id();
}

std::optional<Expansion> Enclosures::Settle(NodeId id) {
  const Node node = b_.graph()[id];
  // Folding makes x != y a negation.
  if (node.op == Op::kNot) {
    std::optional<Expansion> settled = Settle(node.in[0]);
    if (settled) settled->value = b_.Unary(Op::kNot, settled->value);
    return settled;
  }
  const auto has_interval = [&](NodeId input) { return DepthOf(input) != 0; };
  if (!Has(node.op, kArithmetic) || !DropsLastBits(node) ||
      std::ranges::none_of(b_.graph().inputs(id), has_interval)) {
    return std::nullopt;
  }
  const Interval corners = AtCorners(id);
  NodeId valid_if = Both(corners.valid_if, AreSame(corners.ends));
  // An end that is NaN says nothing of what lies beside it.
  for (const NodeId input : node.in) valid_if = Both(valid_if, IsFinite(IntervalOf(input)));
  // Equality is not monotonic, but holds throughout or nowhere if the order is settled.
  if (node.op == Op::kEq) {
    const NodeId order = b_.Compare(Op::kLt, node.in[0], node.in[1]);
    valid_if = Both(valid_if, AreSame(AtCorners(order).ends));
  }
  return Expansion{corners.ends[0], valid_if};
}

}  // namespace sunda
