// The operators that the builder makes of several ops, against C++'s own.

#include <cmath>
#include <cstdint>
#include <optional>
#include <random>
#include <utility>

#include "sunda/tests/support.h"

namespace sunda {
namespace {

using enum BinaryOp;

// Around every power of two that matters, and at random.
std::vector<uint64_t> Integers() {
  std::vector<uint64_t> values = {7, 3'037'000'500, (1ULL << 63) + (1ULL << 39) + 1};
  for (const int bit : {0, 7, 16, 31, 32, 63}) {
    for (const uint64_t near : {-1, 0, 1}) {
      values.insert(values.end(), {(1ULL << bit) + near, -(1ULL << bit) + near});
    }
  }
  std::mt19937_64 random(1);
  for (int bits = 0; bits < 64; bits += 9) values.push_back(random() >> bits);
  return values;
}

// Nothing for an error.
template <typename T>
std::optional<T> Expected(BinaryOp op, T x, T y, bool is_checked) {
  T result = 0;
  const auto unless = [&](bool overflows) {
    return overflows && is_checked ? std::nullopt : std::optional(result);
  };
  const bool negates = std::is_signed_v<T> && y == static_cast<T>(-1);
  switch (op) {
    case kAdd: return unless(__builtin_add_overflow(x, y, &result));
    case kSub: return unless(__builtin_sub_overflow(x, y, &result));
    case kMul: return unless(__builtin_mul_overflow(x, y, &result));
    case kDiv:
      if (y == 0) return std::nullopt;
      return negates ? unless(__builtin_sub_overflow(0, x, &result)) : x / y;
    case kRem: return y == 0 ? std::nullopt : std::optional<T>(negates ? 0 : x % y);
    case kMin: return std::min(x, y);
    case kMax: return std::max(x, y);
    case kShr: return x >> (y & (8 * sizeof(T) - 1));
    case kLt: return x < y;
    case kLe: return x <= y;
    case kGt: return x > y;
    default: return x >= y;
  }
}

// A launch for all pairs that give a result, and a call for some of those that do not.
template <typename T>
void CheckOperator(BinaryOp op, bool is_checked, const std::shared_ptr<Device>& device) {
  SCOPED_TRACE(kTypeOf<T>.ToString() + " operator " + std::to_string(static_cast<int>(op)));
  Module module;
  const ValueType array = ArrayOf(kTypeOf<T>);
  const auto apply = Install<void(std::span<T>, std::span<T>)>(
      Define(module, {array, array, kI32}, kVoid,
             [&](FunctionBuilder& b) {
               b.SetSemantics({.check_overflow = is_checked});
               const Expr i = b.Param(2);
               const Expr result = b.Binary(op, b.Load(b.Param(0), i), b.Load(b.Param(1), i));
               b.Store(b.Param(0), i, b.Convert(result, kTypeOf<T>));
             }),
      device);
  std::vector<T> xs, ys, expected;
  for (const T x : Integers()) {
    for (const T y : Integers()) {
      if (const std::optional<T> result = Expected(op, x, y, is_checked)) {
        xs.push_back(x), ys.push_back(y), expected.push_back(*result);
      } else if (device->name() == "interp" || x == y || y == static_cast<T>(-1)) {
        T left[] = {x}, right[] = {y};
        const std::optional<Failure> failure = FailureOf(apply.Launch(1, left, right));
        ASSERT_TRUE(failure) << x << " and " << y;
        ASSERT_EQ(failure->code, y == 0 ? ErrorCode::kDivisionByZero : ErrorCode::kOverflow);
      }
    }
  }
  ASSERT_EQ(apply.Launch(xs.size(), xs, ys), absl::OkStatus());
  EXPECT_EQ(xs, expected);
}

TEST(ArithmeticTest, IntegersOfEitherSignWrapOrAreChecked) {
  for (const auto& device : TestDevices()) {
    SCOPED_TRACE(device->name());
    for (const auto check : {CheckOperator<int32_t>, CheckOperator<uint32_t>,
                             CheckOperator<int64_t>, CheckOperator<uint64_t>}) {
      for (const BinaryOp op : {kAdd, kSub, kMul, kDiv, kRem}) check(op, true, device);
      for (const BinaryOp op : {kMul, kDiv, kMin, kMax, kShr, kLt, kLe, kGt, kGe}) {
        check(op, false, device);
      }
    }
  }
}

Datum Evaluate(const Datum& x, ValueType result, const std::function<Expr(FunctionBuilder&)>& code,
               const std::shared_ptr<Device>& device) {
  Module module;
  const Function& f = Define(module, {x.type()}, result, [&](auto& b) { b.Return(code(b)); });
  const absl::StatusOr<Result> outcome = Executable::Install(f, device, 0, kVerified)->Call({{x}});
  return outcome.ok() ? outcome->value : Datum();
}

template <typename To, typename From>
void ExpectConverts(From x, To expected) {
  for (const auto& device : TestDevices()) {
    const auto convert = [](FunctionBuilder& b) { return b.Convert(b.Param(0), kTypeOf<To>); };
    EXPECT_EQ(Evaluate(x, kTypeOf<To>, convert, device).template As<To>(), expected)
        << +x << " on " << device->name();
  }
}

TEST(ArithmeticTest, Conversions) {
  ExpectConverts<int64_t>(uint32_t{0xFFFFFFFF}, 0xFFFFFFFF);
  ExpectConverts<uint64_t>(int32_t{-1}, UINT64_MAX);
  ExpectConverts<int8_t>(int64_t{0x180}, -128);
  ExpectConverts<uint16_t>(int8_t{-1}, 0xFFFF);
  ExpectConverts<double>(true, 1);
  ExpectConverts<double>(uint32_t{0x80000000}, 0x1p31);
  // Just past halfway between two floats, which only the lowest bit shows.
  ExpectConverts<float>((uint64_t{1} << 63) + (uint64_t{1} << 39) + 1, 0x1.000002p63F);
  ExpectConverts<double>(UINT64_MAX, 0x1p64);
  ExpectConverts<uint64_t>(0x1.8p63, uint64_t{3} << 62);
  ExpectConverts<uint64_t>(1e30F, UINT64_MAX);
  ExpectConverts<uint64_t>(-5.0, 0);
  ExpectConverts<uint64_t>(std::nan(""), 0);
  ExpectConverts<uint32_t>(3e9F, 3'000'000'000);
  ExpectConverts<uint32_t>(1e10, UINT32_MAX);
  ExpectConverts<uint8_t>(300.5, 255);
  ExpectConverts<int16_t>(-1e9, INT16_MIN);
}

// Each is computed in doubles, so a float's rounding all but hides the last bit.
TEST(ArithmeticTest, MathFunctionsOfFloats) {
  using enum UnaryOp;
  constexpr double kX = 0.625;
  const std::pair<UnaryOp, double> unary[] = {
      {kExpm1, std::expm1(kX)}, {kLog10, std::log10(kX)}, {kLog1p, std::log1p(kX)},
      {kCbrt, std::cbrt(kX)},   {kTan, std::tan(kX)},     {kAsin, std::asin(kX)},
      {kAcos, std::acos(kX)},   {kAtan, std::atan(kX)},   {kSinh, std::sinh(kX)},
      {kCosh, std::cosh(kX)},   {kTanh, std::tanh(kX)}};
  const std::pair<BinaryOp, double> binary[] = {
      {kPow, std::pow(kX, 3)}, {kHypot, std::hypot(kX, 3)}, {kAtan2, std::atan2(kX, 3)}};
  const auto expect = [&](const std::function<Expr(FunctionBuilder&)>& code, double expected) {
    EXPECT_EQ(Evaluate(float{kX}, kF32, code, TestDevices().front()).As<float>(),
              static_cast<float>(expected));
  };
  for (const auto& [op, expected] : unary) {
    expect([&](FunctionBuilder& b) { return b.Unary(op, b.Param(0)); }, expected);
  }
  for (const auto& [op, expected] : binary) {
    expect([&](FunctionBuilder& b) { return b.Binary(op, b.Param(0), b.F32(3)); }, expected);
  }
}

TEST(ArithmeticTest, UnaryOperatorsAndBools) {
  for (const auto& device : TestDevices()) {
    const auto checked = [&](UnaryOp op, const Datum& x) {
      const auto code = [&](FunctionBuilder& b) {
        b.SetSemantics({.check_overflow = true});
        return b.Unary(op, b.Param(0));
      };
      return Evaluate(x, x.type(), code, device);
    };
    EXPECT_EQ(checked(UnaryOp::kNeg, INT32_MAX).As<int32_t>(), -INT32_MAX);
    EXPECT_EQ(checked(UnaryOp::kNeg, INT32_MIN).type(), kVoid);
    EXPECT_EQ(checked(UnaryOp::kAbs, INT64_MIN).type(), kVoid);
    EXPECT_EQ(checked(UnaryOp::kNeg, 1U).type(), kVoid);
    EXPECT_EQ(checked(UnaryOp::kAbs, UINT32_MAX).As<uint32_t>(), UINT32_MAX);
    EXPECT_EQ(checked(UnaryOp::kNot, false).As<bool>(), true);
    EXPECT_EQ(checked(UnaryOp::kLeadingZeros, uint64_t{1}).As<uint64_t>(), 63);
    EXPECT_EQ(checked(UnaryOp::kExp, 1.0F).As<float>(), std::exp(1.0F));

    const auto same = [](FunctionBuilder& b) { return b.Eq(b.Param(0), b.Bool(false)); };
    EXPECT_EQ(Evaluate(false, kBool, same, device).As<bool>(), true);
    const auto bits = [](FunctionBuilder& b) { return b.Bitcast(b.Param(0), kU32); };
    EXPECT_EQ(Evaluate(-2.0F, kU32, bits, device).As<uint32_t>(), 0xC0000000);
    const auto rest = [](FunctionBuilder& b) { return b.Rem(b.Param(0), b.F64(2)); };
    EXPECT_EQ(Evaluate(-7.5, kF64, rest, device).As<double>(), -1.5);
  }
}

}  // namespace
}  // namespace sunda
