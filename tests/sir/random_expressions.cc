// A rule of the compiler mostly goes wrong at one value, so constants are put where the values that
// they meet end. The ends are found by sampling, which owes nothing to the compiler's stamps.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <utility>
#include <vector>

#include "graph/evaluate.h"
#include "tests/sir/random_function.h"

namespace sunda::sir {
namespace {

constexpr std::array kComparisons = {Op::kEq, Op::kNe, Op::kLt,   Op::kLt,
                                     Op::kLe, Op::kLe, Op::kBelow};

}  // namespace

using enum Op;
using enum Type;

// A value that the node might have in the first launch. It is likely to be an extreme one.
Value FunctionMaker::Sample(NodeId id, int& fuel) {
  if (id == kNoNode) return {};
  const Node& node = b_.graph()[id];
  if (node.op == kConstant) return node.value();
  if (--fuel > 0) {
    if (const auto ends = ends_.find(id); ends != ends_.end()) {
      const Value first = Sample(ends->second[0], fuel);
      const Value last = Sample(ends->second[1], fuel);
      if (Chance(80) || last.bits - first.bits > 2000) return Chance(50) ? first : last;
      return Value::Stored(KindOf(node.type),
                           first.bits + UpTo(static_cast<int>(last.bits - first.bits)));
    }
    if (node.op == kPhi) return Sample(Any(b_.graph().inputs(id)), fuel);
    if (Has(node.op, kArithmetic)) {
      const Value in[] = {Sample(node.in[0], fuel), Sample(node.in[1], fuel),
                          Sample(node.in[2], fuel)};
      return Evaluate(node.op, node.type, b_.type(node.in[0]), in[0], in[1], in[2]);
    }
  }
  if (node.type == kRef) return {};
  if (!IsInteger(node.type) || Chance(40)) return RandomValue(node.type, random_);
  const Kind kind = node.op == kLoad ? node.access().kind : KindOf(node.type);
  const uint64_t sign = uint64_t{1} << (8 * SizeOf(kind) - 1);
  return Value::Stored(kind, Any(std::array<uint64_t, 4>{0, UINT64_MAX, sign, sign - 1}));
}

std::pair<int64_t, int64_t> FunctionMaker::Extremes(NodeId integer) {
  std::pair<int64_t, int64_t> extremes = {INT64_MAX, INT64_MIN};
  for (int i = 0, fuel = 0; i < 16; ++i) {
    const int64_t value = Sample(integer, fuel = 32).i64();
    extremes = {std::min(extremes.first, value), std::max(extremes.second, value)};
  }
  return extremes;
}

NodeId FunctionMaker::Near(NodeId x) {
  int fuel = 32;
  const Type type = b_.type(x);
  Value value = Sample(x, fuel);
  if (!IsInteger(type)) return b_.Constant(type, value);
  if (Chance(60)) {
    const auto [low, high] = Extremes(x);
    const int64_t end = Chance(50) ? low : high;
    // Hardly any value is at the end of a range that is its whole type.
    if (low != Stamp::Any(type).low || high != Stamp::Any(type).high) value = Value::I64(end);
  }
  const NodeId near =
      b_.Integer(type, static_cast<int64_t>(value.bits + (Chance(50) ? 0 : UpTo(2) - 1)));
  return Chance(10) ? Opaque(near) : near;
}

NodeId FunctionMaker::Constant(Type type) {
  if (type == kBool || Chance(60)) return b_.Constant(type, RandomValue(type, random_));
  const int sign = Chance(70) ? 1 : -1;
  if (IsInteger(type)) {
    const uint64_t power = uint64_t{1} << UpTo(Chance(50) ? 5 : BitWidth(type) - 1);
    const int beside = Chance(60) ? 0 : UpTo(2) - 1;
    return b_.Integer(type, static_cast<int64_t>((sign > 0 ? power : -power) + beside));
  }
  const int most = type == kF32 ? 127 : 1023;
  const int exponent = Chance(60)   ? UpTo(4) - 2
                       : Chance(50) ? most - UpTo(8)
                                    : -most + 8 - UpTo(30);
  const double power = std::ldexp(sign, exponent);
  return type == kF32 ? b_.F32(static_cast<float>(power)) : b_.F64(power);
}

// The same number, which only the prologue can tell.
NodeId FunctionMaker::Opaque(NodeId integer) {
  const NodeId zero = b_.Binary(kShr, parameters_[ProgramShape::kSmall], b_.I32(4));
  return b_.Binary(kAdd, integer, Cast(b_.type(integer), zero));
}

// One of the latest that can be used here, or kNoNode.
NodeId FunctionMaker::Recall(const std::vector<Earlier>& earlier, Type type) {
  for (size_t back = 1; back <= std::min<size_t>(earlier.size(), 24); ++back) {
    const auto [value, block] = earlier[earlier.size() - back];
    if (b_.type(value) == type && b_.graph().Dominates(block, b_.current_block()) && Chance(60)) {
      return value;
    }
  }
  return kNoNode;
}

Type FunctionMaker::AnyInteger() { return Chance(50) ? kI32 : b_.type(values_[checksum_]); }

NodeId FunctionMaker::Coordinate() {
  const size_t index = shape_.first_index + (Chance(70) ? 0 : UpTo(2));
  return index < parameters_.size() ? parameters_[index] : item_;
}

NodeId FunctionMaker::Counter() { return loops_.empty() ? b_.I32(UpTo(3)) : Any(loops_).counter; }

// What a program might index with.
NodeId FunctionMaker::Index() {
  if (!loops_.empty() && Chance(60)) {
    return Cast(kI32, (Chance(70) ? loops_.back() : Any(loops_)).induction);
  }
  if (Chance(30)) return parameters_[ProgramShape::kWidth + UpTo(2)];
  if (Chance(15)) {
    return b_.Binary(Chance(50) ? kDiv : kRem, item_, parameters_[ProgramShape::kWidth]);
  }
  return Chance(50) ? item_ : Coordinate();
}

// It may wrap between two items.
NodeId FunctionMaker::Affine() {
  const int stride = Chance(50) ? 1 : Any(std::array{2, 3, 4, 8, 64, 65, -1, -2, -64});
  const NodeId product = b_.Binary(kMul, Coordinate(), b_.I32(stride));
  if (Chance(25)) return b_.Binary(kAdd, product, Chance(50) ? Counter() : Index());
  const int64_t crossed = Chance(60) ? 0 : INT32_MAX;
  return b_.Binary(kAdd, product, b_.Integer(kI32, crossed - stride * UpTo(12)));
}

NodeId FunctionMaker::Leaf(Type type) {
  if (type == kI32 && Chance(35)) return Chance(25) ? Counter() : Index();
  if (const NodeId earlier = Chance(15) ? Recall(expressions_, type) : kNoNode;
      earlier != kNoNode) {
    return earlier;
  }
  const std::vector<size_t> found = Variables([&](Variable v) { return v.type == type; });
  if (!found.empty() && Chance(75)) return values_[Any(found)];
  return type != kI32 && Chance(type == kBool ? 90 : 30) ? Cast(type, Leaf(kI32)) : Constant(type);
}

// An element of an argument, of which the compiler knows nothing.
NodeId FunctionMaker::Datum(Type type) {
  std::vector<size_t> arrays =
      Variables([&](Variable v) { return v.is_argument_array() && TypeOf(ElementOf(v)) == type; });
  if (arrays.empty()) arrays = Variables([](Variable v) { return v.is_argument_array(); });
  const NodeId element = Access(Any(arrays), kNoNode, 0);
  if (!IsFloat(type) || IsFloat(b_.type(element)) || Chance(50)) return Cast(type, element);
  return b_.Floating(kBitcast, type, Cast(type == kF64 ? kI64 : kI32, element));
}

NodeId FunctionMaker::Apply(Op op, Type type, std::array<NodeId, 3> in) {
  if ((op == kDiv || op == kRem) && IsInteger(type) && shape_.may_trap && Chance(10)) {
    Check(Trap::kDivisionByZero, {b_.Compare(kNe, in[1], b_.Integer(type, 0))});
  }
  if (op == kBitcast && IsInteger(type)) return BitsOf(in[0]);
  const NodeId value = b_.Floating(op, type, in[0], in[1], in[2]);
  const bool compares = type == kBool && IsInteger(b_.type(in[0]));
  (compares ? comparisons_ : expressions_).push_back({value, b_.current_block()});
  return value;
}

NodeId FunctionMaker::Expression(Type type, int depth) {
  if (depth == 0 || Chance(15)) return Leaf(type);
  if (Chance(shape_.idioms)) return AnyIdiom(type, 0);
  if (shape_.objects != nullptr && Chance(25)) return ReadObject(type, depth > 1 ? 1 : 0);
  if (type != kBool && Chance(20)) return Datum(type);

  const auto& [op, result, inputs] =
      *Any(Those(shape_.overloads, [&](const Overload& o) { return o.result == type; }));
  std::array in = {kNoNode, kNoNode, kNoNode};
  for (size_t i = 0; i < inputs.size(); ++i) in[i] = Expression(inputs[i], depth - 1);
  return Apply(op, type, in);
}

NodeId FunctionMaker::Cast(Type type, NodeId value) {
  if (b_.type(value) == type) return value;
  if (type == kBool) return Test(value, Near(value));
  return b_.type(value) == kBool ? Cast(type, AsInteger(kI32, value))
                                 : b_.Floating(kConvert, type, value);
}

NodeId FunctionMaker::Test(NodeId x, NodeId y) {
  const Op op = Any(kComparisons);
  if (Chance(50)) std::swap(x, y);
  return Apply(op == kBelow && IsFloat(b_.type(x)) ? kLt : op, kBool, {x, y, kNoNode});
}

// Much like a recent test, whose outcome may just decide it or just not.
NodeId FunctionMaker::Retest() {
  const NodeId earlier = Recall(comparisons_, kBool);
  if (earlier == kNoNode || Chance(10)) return earlier == kNoNode ? Leaf(kBool) : earlier;
  const Node test = b_.graph()[earlier];
  const Type type = b_.type(test.in[0]);
  std::array in = {test.in[0], test.in[1]};
  NodeId& changed = in[b_.graph()[in[0]].op == kConstant || Chance(15) ? 0 : 1];
  if (Chance(25)) {
    changed = b_.Integer(type, UpTo(2) - 1);
  } else if (Chance(60)) {
    changed = b_.Binary(kAdd, changed, b_.Integer(type, Chance(50) ? 1 : -1));
  }
  if (Chance(20)) {
    const NodeId shift = Constant(type);
    for (NodeId& side : in) side = b_.Binary(kAdd, side, shift);
  }
  return Test(in[0], in[1]);
}

// Devices may differ in which NaN they make.
NodeId FunctionMaker::BitsOf(NodeId x) {
  const Type type = Is64Bit(b_.type(x)) ? kI64 : kI32;
  const NodeId bits = b_.Floating(kBitcast, type, x);
  const NodeId is_number = b_.Compare(kEq, x, x);
  return b_.Select(is_number, bits, b_.Integer(type, 1));
}

NodeId FunctionMaker::AsInteger(Type type, NodeId value) {
  if (b_.type(value) == kBool) {
    const NodeId one = b_.Integer(type, 1);
    return b_.Select(value, one, b_.Integer(type, 0));
  }
  return Cast(type, IsFloat(b_.type(value)) ? BitsOf(value) : value);
}

NodeId FunctionMaker::Masked(NodeId value, int mask) {
  return b_.Binary(kAnd, value, b_.I32(mask));
}

// Most go both ways among neighbouring items; some are the same for all.
NodeId FunctionMaker::Condition() {
  if (Chance(25)) return Retest();
  if (is_choosing_) return Leaf(kBool);
  if (Chance(shape_.is_dense ? 5 : 30)) return AnyIdiom(kBool, 0);
  if (Chance(30)) return Expression(kBool, 2);
  const NodeId left = Chance(20) ? Leaf(kI32) : Masked(Expression(kI32, UpTo(2)), 3);
  return Test(left, Chance(30) ? Counter() : b_.I32(UpTo(3)));
}

// Most items get past it, and in a loop it often holds only in a later iteration.
NodeId FunctionMaker::RareCondition() {
  if (Chance(15)) return Condition();
  NodeId mix = b_.Binary(kAdd, item_, parameters_[ProgramShape::kSmall]);
  if (!loops_.empty()) mix = b_.Binary(kAdd, mix, loops_.back().counter);
  const int mask = shape_.is_plain_call() ? 3 : shape_.is_regular ? 31 : 7;
  return b_.Compare(kEq, Masked(mix, mask), b_.I32(UpTo(mask)));
}

NodeId FunctionMaker::Mixed(NodeId hash, NodeId value) {
  const NodeId shifted = b_.Binary(kAdd, hash, b_.Binary(kShl, hash, b_.I32(5)));
  return b_.Binary(kXor, shifted, AsInteger(b_.type(hash), value));
}

}  // namespace sunda::sir
