#include "java/frontend/arithmetic.h"

#include <cstdint>

namespace sunda::jvm {
namespace {

NodeId SignExtend(Builder& b, NodeId value, int bits) {
  const NodeId shift = b.I32(32 - bits);
  return b.Binary(Op::kShr, b.Binary(Op::kShl, value, shift), shift);
}

// x < y, or either is NaN and `or_unordered`.
Test Less(Builder& b, NodeId x, NodeId y, bool or_unordered) {
  if (or_unordered) return {b.Compare(Op::kLe, y, x), false};
  return {b.Compare(Op::kLt, x, y), true};
}

Test Negate(Test test) { return {test.condition, !test.sense}; }

}  // namespace

NodeId ConvertTo(Builder& b, Kind kind, NodeId value) {
  switch (kind) {
    case Kind::kBoolean: return b.Binary(Op::kAnd, value, b.I32(1));
    case Kind::kU16: return b.Binary(Op::kAnd, value, b.I32(0xFFFF));
    case Kind::kI8: return SignExtend(b, value, 8);
    case Kind::kI16: return SignExtend(b, value, 16);
    default:
      return b.type(value) == TypeOf(kind) ? value : b.Floating(Op::kConvert, TypeOf(kind), value);
  }
}

NodeId ThreeWayCompare(Builder& b, NodeId x, NodeId y, int32_t if_nan) {
  const int32_t otherwise = if_nan < 0 ? -1 : 1;
  const NodeId opposite = if_nan < 0 ? b.Compare(Op::kLt, y, x) : b.Compare(Op::kLt, x, y);
  const NodeId rest = b.Select(b.Compare(Op::kEq, x, y), b.I32(0), b.I32(otherwise));
  return b.Select(opposite, b.I32(-otherwise), rest);
}

Test Relate(Builder& b, Relation relation, NodeId x, NodeId y, int32_t if_nan) {
  switch (relation) {
    case Relation::kLt: return Less(b, x, y, if_nan < 0);
    case Relation::kGe: return Negate(Less(b, x, y, if_nan < 0));
    case Relation::kGt: return Less(b, y, x, if_nan > 0);
    case Relation::kLe: return Negate(Less(b, y, x, if_nan > 0));
    default: return {b.Compare(Op::kEq, x, y), relation == Relation::kEq};
  }
}

}  // namespace sunda::jvm
