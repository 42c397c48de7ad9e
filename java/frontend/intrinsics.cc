#include "java/frontend/intrinsics.h"

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "java/frontend/arithmetic.h"

namespace sunda::jvm {
namespace {

using Nodes = Builder::Nodes;

template <Op kOp>
NodeId Plain(Builder& b, Nodes x) {
  return b.Floating(kOp, b.type(x[0]), x[0], x.size() > 1 ? x[1] : kNoNode,
                    x.size() > 2 ? x[2] : kNoNode);
}

// The op gives a long for a long, but the method gives an int.
template <Op kOp>
NodeId Count(Builder& b, Nodes x) {
  return ConvertTo(b, Kind::kI32, b.Unary(kOp, x[0]));
}

template <Type kTo>
NodeId Bitcast(Builder& b, Nodes x) {
  return b.Floating(Op::kBitcast, kTo, x[0]);
}

// To the nearest integer, ties upwards. floor(x + 0.5) would round twice; x - floor(x) is exact
// except for a tiny negative x, where it stays above a half. For an infinity it is NaN.
NodeId Round(Builder& b, Nodes x) {
  const bool wide = b.type(x[0]) == Type::kF64;
  const auto constant = [&](float value) { return wide ? b.F64(value) : b.F32(value); };
  const NodeId floor = b.Unary(Op::kFloor, x[0]);
  const NodeId up = b.Compare(Op::kLe, constant(0.5F), b.Binary(Op::kSub, x[0], floor));
  const NodeId rounded = b.Select(up, b.Binary(Op::kAdd, floor, constant(1)), floor);
  return ConvertTo(b, wide ? Kind::kI64 : Kind::kI32, rounded);
}

// x - n * y, where n is the integer nearest to x / y, ties to even. Taking |x| modulo 2|y| keeps
// n's parity. Every step is exact, or overflows only where its comparison still comes out right.
NodeId NearestRemainder(Builder& b, Nodes x) {
  const auto twice = [&](NodeId value) { return b.Binary(Op::kAdd, value, value); };
  const NodeId step = b.Unary(Op::kAbs, x[1]);
  const NodeId down_0 = b.Binary(Op::kFloatRem, b.Unary(Op::kAbs, x[0]), twice(step));
  const NodeId down_1 = b.Binary(Op::kSub, down_0, step);
  const NodeId down_2 = b.Binary(Op::kSub, down_1, step);
  const NodeId down = b.Select(b.Compare(Op::kLe, step, twice(down_1)), down_2, down_1);
  const NodeId rest = b.Select(b.Compare(Op::kLt, step, twice(down_0)), down, down_0);
  const NodeId is_negative = b.Compare(Op::kLt, Bitcast<Type::kI64>(b, x), b.I64(0));
  return b.Select(is_negative, b.Unary(Op::kNeg, rest), rest);
}

// A count is taken modulo the width, so its negation is the rest of the way round.
template <Op kShift, Op kBack>
NodeId Rotate(Builder& b, Nodes x) {
  const NodeId shifted = b.Binary(kShift, x[0], x[1]);
  return b.Binary(Op::kOr, shifted, b.Binary(kBack, x[0], b.Unary(Op::kNeg, x[1])));
}

// Swaps neighbouring bytes, then neighbouring pairs of them, then halves.
NodeId ReverseBytes(Builder& b, Nodes x) {
  const Type type = b.type(x[0]);
  NodeId value = x[0];
  for (int bits = 8; bits < BitWidth(type); bits *= 2) {
    const uint64_t alternate_fields = UINT64_MAX / ((uint64_t{1} << bits) + 1);
    const NodeId mask = b.Integer(type, static_cast<int64_t>(alternate_fields));
    const NodeId shift = b.I32(bits);
    const NodeId up = b.Binary(Op::kShl, b.Binary(Op::kAnd, value, mask), shift);
    value = b.Binary(Op::kOr, up, b.Binary(Op::kAnd, b.Binary(Op::kUShr, value, shift), mask));
  }
  return value;
}

NodeId HighestOneBit(Builder& b, Nodes x) {
  const NodeId sign_bit = Is64Bit(b.type(x[0])) ? b.I64(INT64_MIN) : b.I32(INT32_MIN);
  return b.Binary(Op::kAnd, x[0], b.Binary(Op::kUShr, sign_bit, Count<Op::kLeadingZeros>(b, x)));
}

NodeId LowestOneBit(Builder& b, Nodes x) {
  return b.Binary(Op::kAnd, x[0], b.Unary(Op::kNeg, x[0]));
}

NodeId Signum(Builder& b, Nodes x) {
  return ThreeWayCompare(b, x[0], b.Integer(b.type(x[0]), 0), 0);
}

// Each has one right answer, so Math and StrictMath agree.
constexpr Intrinsic kExactMath[] = {
    {"abs", "(I)I", Plain<Op::kAbs>},
    {"abs", "(J)J", Plain<Op::kAbs>},
    {"abs", "(F)F", Plain<Op::kAbs>},
    {"abs", "(D)D", Plain<Op::kAbs>},
    {"min", "(II)I", Plain<Op::kMin>},
    {"min", "(JJ)J", Plain<Op::kMin>},
    {"min", "(FF)F", Plain<Op::kMin>},
    {"min", "(DD)D", Plain<Op::kMin>},
    {"max", "(II)I", Plain<Op::kMax>},
    {"max", "(JJ)J", Plain<Op::kMax>},
    {"max", "(FF)F", Plain<Op::kMax>},
    {"max", "(DD)D", Plain<Op::kMax>},
    {"sqrt", "(D)D", Plain<Op::kSqrt>},
    {"fma", "(FFF)F", Plain<Op::kFma>},
    {"fma", "(DDD)D", Plain<Op::kFma>},
    {"floor", "(D)D", Plain<Op::kFloor>},
    {"ceil", "(D)D", Plain<Op::kCeil>},
    {"rint", "(D)D", Plain<Op::kRint>},
    {"round", "(F)I", Round},
    {"round", "(D)J", Round},
    {"IEEEremainder", "(DD)D", NearestRemainder},
    {"multiplyHigh", "(JJ)J", Plain<Op::kMulHigh>},
};

// Math may be an ulp off. StrictMath must give fdlibm's bits, which these ops do not.
constexpr Intrinsic kTranscendental[] = {
    {"exp", "(D)D", Plain<Op::kExp>},      {"expm1", "(D)D", Plain<Op::kExpm1>},
    {"log", "(D)D", Plain<Op::kLog>},      {"log10", "(D)D", Plain<Op::kLog10>},
    {"log1p", "(D)D", Plain<Op::kLog1p>},  {"pow", "(DD)D", Plain<Op::kPow>},
    {"cbrt", "(D)D", Plain<Op::kCbrt>},    {"hypot", "(DD)D", Plain<Op::kHypot>},
    {"sin", "(D)D", Plain<Op::kSin>},      {"cos", "(D)D", Plain<Op::kCos>},
    {"tan", "(D)D", Plain<Op::kTan>},      {"asin", "(D)D", Plain<Op::kAsin>},
    {"acos", "(D)D", Plain<Op::kAcos>},    {"atan", "(D)D", Plain<Op::kAtan>},
    {"atan2", "(DD)D", Plain<Op::kAtan2>}, {"sinh", "(D)D", Plain<Op::kSinh>},
    {"cosh", "(D)D", Plain<Op::kCosh>},    {"tanh", "(D)D", Plain<Op::kTanh>},
};

constexpr Intrinsic kInteger[] = {
    {"bitCount", "(I)I", Count<Op::kPopCount>},
    {"numberOfLeadingZeros", "(I)I", Count<Op::kLeadingZeros>},
    {"numberOfTrailingZeros", "(I)I", Count<Op::kTrailingZeros>},
    {"reverse", "(I)I", Plain<Op::kReverseBits>},
    {"reverseBytes", "(I)I", ReverseBytes},
    {"rotateLeft", "(II)I", Rotate<Op::kShl, Op::kUShr>},
    {"rotateRight", "(II)I", Rotate<Op::kUShr, Op::kShl>},
    {"highestOneBit", "(I)I", HighestOneBit},
    {"lowestOneBit", "(I)I", LowestOneBit},
    {"signum", "(I)I", Signum},
    {"min", "(II)I", Plain<Op::kMin>},
    {"max", "(II)I", Plain<Op::kMax>},
};

constexpr Intrinsic kLong[] = {
    {"bitCount", "(J)I", Count<Op::kPopCount>},
    {"numberOfLeadingZeros", "(J)I", Count<Op::kLeadingZeros>},
    {"numberOfTrailingZeros", "(J)I", Count<Op::kTrailingZeros>},
    {"reverse", "(J)J", Plain<Op::kReverseBits>},
    {"reverseBytes", "(J)J", ReverseBytes},
    {"rotateLeft", "(JI)J", Rotate<Op::kShl, Op::kUShr>},
    {"rotateRight", "(JI)J", Rotate<Op::kUShr, Op::kShl>},
    {"highestOneBit", "(J)J", HighestOneBit},
    {"lowestOneBit", "(J)J", LowestOneBit},
    {"signum", "(J)I", Signum},
    {"min", "(JJ)J", Plain<Op::kMin>},
    {"max", "(JJ)J", Plain<Op::kMax>},
};

constexpr Intrinsic kFloat[] = {
    {"floatToRawIntBits", "(F)I", Bitcast<Type::kI32>},
    {"intBitsToFloat", "(I)F", Bitcast<Type::kF32>},
};

constexpr Intrinsic kDouble[] = {
    {"doubleToRawLongBits", "(D)J", Bitcast<Type::kI64>},
    {"longBitsToDouble", "(J)D", Bitcast<Type::kF64>},
};

struct Family {
  std::string_view class_name;
  std::span<const Intrinsic> intrinsics;
};

constexpr Family kFamilies[] = {
    {"java/lang/Math", kExactMath},
    {"java/lang/Math", kTranscendental},
    {"java/lang/StrictMath", kExactMath},
    {"java/lang/Integer", kInteger},
    {"java/lang/Long", kLong},
    {"java/lang/Float", kFloat},
    {"java/lang/Double", kDouble},
};

}  // namespace

const Intrinsic* FindIntrinsic(std::string_view class_name, std::string_view name,
                               std::string_view descriptor) {
  for (const Family& family : kFamilies) {
    if (family.class_name != class_name) continue;
    for (const Intrinsic& intrinsic : family.intrinsics) {
      if (intrinsic.name == name && intrinsic.descriptor == descriptor) return &intrinsic;
    }
  }
  return nullptr;
}

StructuredGraph IntrinsicBody(const Intrinsic& intrinsic, const Method& method) {
  Builder b(method);
  std::vector<NodeId> arguments(method.parameters.size());
  for (uint32_t i = 0; i < arguments.size(); ++i) arguments[i] = b.Param(i);
  b.Return(intrinsic.emit(b, arguments));
  return b.Finish();
}

}  // namespace sunda::jvm
