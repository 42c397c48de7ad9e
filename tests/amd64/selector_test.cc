// Runs the selector's code for every op, element, kind of access and number of lanes, on each level
// that the machine has.

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <regex>
#include <string>
#include <tuple>
#include <vector>

#include "graph/signature.h"
#include "runtime/cpu/cpu_device.h"
#include "tests/amd64/checked_function.h"

namespace sunda {
namespace {

using amd64::Level;
using lir::kNoReg;
using lir::Reg;
using enum Type;

constexpr Type kNumbers[] = {kI8, kI16, kI32, kI64, kF32, kF64};

struct Operation {
  Op op;
  Type operand;
  Type result;
};

// What lowering can give the selector.
std::vector<Operation> AllOperations(Level level) {
  std::vector<Operation> all;
  const auto add = [&](Op op, Type operand, Type result) {
    if (Admits(op, VectorOf(operand, 8), VectorOf(result, 8))) all.push_back({op, operand, result});
  };
  for (const Type a : kNumbers) {
    for (const Op op : {Op::kAdd,  Op::kSub,  Op::kMul,  Op::kDiv,      Op::kRem,  Op::kMulHigh,
                        Op::kNeg,  Op::kAbs,  Op::kAnd,  Op::kOr,       Op::kXor,  Op::kNot,
                        Op::kShl,  Op::kShr,  Op::kUShr, Op::kPopCount, Op::kSqrt, Op::kFloor,
                        Op::kCeil, Op::kRint, Op::kFma,  Op::kSelect}) {
      add(op, a, a);
    }
    for (const Op op : {Op::kEq, Op::kLt, Op::kBelow}) add(op, a, kBool);
    for (const Op op : {Op::kNe, Op::kLe}) {
      if (IsFloat(a)) add(op, a, kBool);
    }
    for (const Op op : {Op::kMin, Op::kMax, Op::kLeadingZeros, Op::kTrailingZeros}) {
      const bool is_count = op != Op::kMin && op != Op::kMax;
      if (IsInteger(a) && (!is_count || amd64::InstructionSetOf(level).has_bit_counts))
        add(op, a, a);
    }
    for (const Type b : kNumbers) {
      add(IsFloat(a) && IsInteger(b) ? Op::kTruncate : Op::kConvert, a, b);
      if (IsNarrow(a) || (a == kI32 && b == kI64)) add(Op::kZeroExtend, a, b);
      if (IsFloat(a) != IsFloat(b) && BitWidth(a) == BitWidth(b)) add(Op::kBitcast, a, b);
    }
  }
  for (const Op op : {Op::kAnd, Op::kOr, Op::kXor, Op::kNot}) add(op, kBool, kBool);
  return all;
}

Reg RandomMask(CheckedFunction& f) {
  const Type type = kNumbers[f.Below(std::size(kNumbers))];
  const Reg a = f.Input(type);
  // Some are empty, or all but empty.
  return f.Apply(f.Below(4) == 0 ? Op::kEq : Op::kLt, kBool, a,
                 f.Below(8) == 0 ? a : f.Input(type));
}

Reg Leaf(CheckedFunction& f, Type type) {
  const int choice = f.Below(8);
  if (choice == 0) return f.Broadcast(type, type == kI32 ? f.Below(3) : 0);
  const Reg value = type == kBool ? RandomMask(f) : f.Input(type);
  return choice == 1 ? f.Variable(value) : value;
}

// Keeps to what lir/lir.h promises of divisors and shift counts.
template <typename Operand>
Reg Apply(CheckedFunction& f, const Operation& operation, Operand operand_of) {
  const auto [op, operand, result] = operation;
  const auto or_constant = [&](Type type) {
    return f.Below(3) == 0 ? f.Constant(type, f.RandomValue(type)) : operand_of(type);
  };
  switch (InfoOf(op).signature) {
    case Signature::kSelect: {
      const Reg mask = or_constant(kBool);
      const Reg chosen = or_constant(operand);
      return f.Apply(op, result, mask, chosen, or_constant(operand));
    }
    case Signature::kShift: {
      const int width = BitWidth(operand);
      const Reg count =
          f.Below(2) == 0
              ? f.Constant(kI32, Value::I32(f.Below(3) == 0 ? width - 1 : f.Below(width)))
              : f.Apply(Op::kAnd, kI32, f.Input(kI32), f.Constant(kI32, Value::I32(width - 1)));
      return f.Apply(op, result, operand_of(operand), count);
    }
    case Signature::kFloat3: {
      const Reg a = operand_of(operand);
      const Reg b = or_constant(operand);
      return f.Apply(op, result, a, b, or_constant(operand));
    }
    case Signature::kNumber2:
    case Signature::kInteger2:
    case Signature::kBits2:
    case Signature::kEquality:
    case Signature::kOrder:
    case Signature::kUnsignedOrder: {
      Reg a = operand_of(operand);
      Reg b = or_constant(operand);
      if (f.Below(4) == 0) std::swap(a, b);
      const bool divides = IsInteger(operand) && (op == Op::kDiv || op == Op::kRem);
      while (divides && std::ranges::any_of(f.values(b), [](Value v) { return v.bits + 1 <= 1; })) {
        b = f.Apply(Op::kAdd, operand, b, f.Constant(operand, Value::I32(7)));
      }
      return f.Apply(op, result, a, b);
    }
    // Which NaN an op gives is open, so its bits are not looked at.
    case Signature::kBitcast: return f.Apply(op, result, f.Input(operand));
    default: return f.Apply(op, result, operand_of(operand));
  }
}

class SelectorTest : public testing::TestWithParam<std::tuple<Level, int>> {
 protected:
  void SetUp() override {
    if (level() > OpenCpuDevice(1).value()->target()->level) GTEST_SKIP() << "no such processor";
  }

  static Level level() { return std::get<0>(GetParam()); }
  static int lanes() { return std::get<1>(GetParam()); }

  // Four ways to say where: by a stride, by indices, by bases, and by both.
  static void CheckAccesses(Kind kind, Type type, int stride, int way, uint64_t seed) {
    CheckedFunction f(lanes(), seed);
    const int size = SizeOf(kind);
    const int channels = 1 + f.Below(std::clamp(std::abs(stride), 1, 4));
    const int reach = (lanes() - 1) * stride;
    Reg mask = f.Below(3) == 0 ? RandomMask(f) : kNoReg;
    // The elements touch an end of the memory. With a mask, an idle lane's may lie beyond.
    int idle = 0;
    while (mask != kNoReg && idle < lanes() - 1 && f.values(mask)[lanes() - 1 - idle].bits == 0)
      ++idle;
    const int low = std::min(reach - idle * stride, 0);
    const int high = std::max(reach - idle * stride, 0) + channels;
    const int first = f.Below(2) == 0 ? -low : CheckedFunction::kMemoryBytes / size - high;
    Reg base = kNoReg;
    Reg index = f.Strided(first, stride);
    if (way >= 2) {
      CheckedFunction::Lanes offsets = f.values(index);
      for (Value& offset : offsets) offset = Value::I64((offset.i64() - 1) * size);
      base = f.Bases(offsets);
      index = f.Strided(1, 0);
    }
    if (way % 2 == 1) index = f.Input(kI32, CheckedFunction::Lanes(f.values(index)));
    std::vector<Reg> values(channels);
    for (int k = 0; k < channels; ++k) values[k] = f.Load(type, kind, base, index, k * size, mask);
    for (Reg& value : values) f.Check(std::exchange(value, f.Input(type)));
    for (int k = 0; k < channels; ++k) f.Store(kind, base, index, k * size, values[k], mask);
    ASSERT_EQ(f.Run(level()), "") << NameOf(kind) << " as " << NameOf(type) << " by " << stride;
  }
};

TEST_P(SelectorTest, EachOperation) {
  uint64_t seed = 0;
  for (const Operation& operation : AllOperations(level())) {
    CheckedFunction f(lanes(), ++seed);
    for (int n = 0; n < 8; ++n) {
      f.Check(Apply(f, operation, [&](Type type) { return Leaf(f, type); }));
    }
    ASSERT_EQ(f.Run(level()), "") << InfoOf(operation.op).name << " " << NameOf(operation.operand);
  }
}

// Long enough to use every register, and to spill. Values that are read once get combined.
TEST_P(SelectorTest, RandomExpressions) {
  const std::vector<Operation> all = AllOperations(level());
  for (uint64_t seed = 0; seed < 150; ++seed) {
    CheckedFunction f(lanes(), seed);
    std::vector<Reg> live;
    const auto operand_of = [&](Type type) {
      const auto found = std::ranges::find_if(live.rbegin(), live.rend(), [&](Reg reg) {
        return f.type(reg) == type && f.Below(4) != 0;
      });
      if (found == live.rend()) return Leaf(f, type);
      const Reg reg = *found;
      if (f.Below(2) == 0) live.erase(found.base() - 1);
      return reg;
    };
    const Type favourite = kNumbers[seed % std::size(kNumbers)];
    for (int n = 0; n < 60;) {
      const Operation& operation = all[f.Below(static_cast<int>(all.size()))];
      const bool is_likely = operation.operand == favourite || operation.operand == kBool;
      if (!is_likely && f.Below(8) != 0) continue;
      Reg value = Apply(f, operation, operand_of);
      if (operation.result != kBool && f.Below(4) == 0) {
        const Reg mask = operand_of(kBool);
        const Reg old =
            f.Below(3) == 0 ? f.Constant(operation.result, {}) : operand_of(operation.result);
        value = f.Apply(Op::kSelect, operation.result, mask, value, old);
      }
      live.push_back(f.Below(10) == 0 ? f.Variable(value) : value);
      ++n;
    }
    for (const Reg reg : live) f.Check(reg);
    ASSERT_EQ(f.Run(level()), "") << "seed " << seed;
  }
}

TEST_P(SelectorTest, Accesses) {
  uint64_t seed = 0;
  for (const Kind kind : {Kind::kI8, Kind::kU8, Kind::kI16, Kind::kU16, Kind::kI32, Kind::kI64}) {
    for (const Type type : {kI8, kI16, TypeOf(kind)}) {
      if (BitWidth(type) < 8 * SizeOf(kind)) continue;
      for (const int stride : {1, 1, 1, 0, -1, 2, 3, -3, 4, 5, 8, 9, -20}) {
        for (const int way : {0, 0, 0, 0, 1, 2, 3}) {
          ASSERT_NO_FATAL_FAILURE(CheckAccesses(kind, type, stride, way, ++seed));
        }
      }
    }
  }
}

TEST_P(SelectorTest, CombinesInstructions) {
  CheckedFunction f(lanes(), 1);
  const auto constant = [&](Type type, int value) { return f.Constant(type, Value::I32(value)); };
  for (const Type type : {kI32, kI64}) {
    const Reg a = f.Input(type);
    const Reg b = f.Input(type);
    const Reg left = f.Apply(Op::kShl, type, a, constant(kI32, 5));
    f.Check(f.Apply(Op::kOr, type, left,
                    f.Apply(Op::kUShr, type, a, constant(kI32, BitWidth(type) - 5))));
    f.Check(f.Apply(Op::kXor, type, f.Apply(Op::kAnd, type, a, b), f.Input(type)));
    const Reg is_even =
        f.Apply(Op::kEq, kBool, f.Apply(Op::kAnd, type, a, constant(type, 1)), constant(type, 0));
    const Reg is_odd = f.Apply(Op::kNot, kBool, is_even);
    f.Check(f.Apply(Op::kSelect, type, is_odd, f.Apply(Op::kSub, type, a, b), b));
    const Reg is_less = f.Apply(Op::kLt, kBool, a, b);
    f.Check(f.Apply(Op::kAnd, kBool, f.Apply(Op::kBelow, kBool, b, a), is_less));
    f.Check(is_less);
  }
  ASSERT_EQ(f.Run(level()), "");
  if (level() == Level::kAvx2) return;
  for (const char* pattern :
       {"vprolq", "vpternlogd", "vptestmq", "vpsubd\t.mm[0-9]+ .k", "vpcmpltud\tk. .k"}) {
    EXPECT_TRUE(std::regex_search(f.listing(), std::regex(pattern))) << pattern << f.listing();
  }
}

INSTANTIATE_TEST_SUITE_P(, SelectorTest,
                         testing::Combine(testing::Values(Level::kAvx2, Level::kAvx512),
                                          testing::Values(8, 16, 32, 64)),
                         [](const auto& info) {
                           return (std::get<0>(info.param) == Level::kAvx2 ? "avx2_x"
                                                                           : "avx512_x") +
                                  std::to_string(std::get<1>(info.param));
                         });

}  // namespace
}  // namespace sunda
