// Integer arithmetic. It is done on unsigned 64-bit values and truncated, so it wraps.

#include <algorithm>
#include <type_traits>

#include "simulators/cuda/instructions/instruction_set.h"

namespace sunda::cuda_sim {
namespace {

template <typename T>
T MultiplyHigh(T a, T b) {
  if constexpr (sizeof(T) < 8) return FromBits<T>(ToBits(a) * ToBits(b) >> kBitWidth<T>);
  return static_cast<T>(static_cast<__uint128_t>(a) * static_cast<__uint128_t>(b) >> 64);
}

template <typename T>
T Negate(T a) {
  return FromBits<T>(0 - ToBits(a));
}

// Division by zero does not trap, and its result is unspecified: here, this.
constexpr uint64_t kUnspecified = 0xBAD0BAD0BAD0BAD0;

template <typename T>
T Divide(T a, T b) {
  if (b == 0) return FromBits<T>(kUnspecified);
  if (std::is_signed_v<T> && b == static_cast<T>(-1)) return Negate(a);
  return static_cast<T>(a / b);
}

template <typename T>
T Remainder(T a, T b) {
  if (b == 0) return FromBits<T>(kUnspecified);
  return FromBits<T>(ToBits(a) - ToBits(Divide(a, b)) * ToBits(b));
}

template <typename T>
void DefineArithmetic(InstructionSet& set) {
  set.Define<T>("add", [](T a, T b) { return FromBits<T>(ToBits(a) + ToBits(b)); });
  set.Define<T>("sub", [](T a, T b) { return FromBits<T>(ToBits(a) - ToBits(b)); });
  set.Define<T>("mul.lo", [](T a, T b) { return FromBits<T>(ToBits(a) * ToBits(b)); });
  set.Define<T>("mul.hi", [](T a, T b) { return MultiplyHigh(a, b); });
  set.Define<T>("mad.lo",
                [](T a, T b, T c) { return FromBits<T>(ToBits(a) * ToBits(b) + ToBits(c)); });
  set.Define<T>("mad.hi",
                [](T a, T b, T c) { return FromBits<T>(ToBits(MultiplyHigh(a, b)) + ToBits(c)); });
  set.Define<T>("div", [](T a, T b) { return Divide(a, b); });
  set.Define<T>("rem", [](T a, T b) { return Remainder(a, b); });
  set.Define<T>("min", [](T a, T b) { return std::min(a, b); });
  set.Define<T>("max", [](T a, T b) { return std::max(a, b); });
  if constexpr (std::is_signed_v<T>) {
    set.Define<T>("neg", [](T a) { return Negate(a); });
    set.Define<T>("abs", [](T a) { return a < 0 ? Negate(a) : a; });
  }
}

template <typename T, typename Wide>
void DefineWidening(InstructionSet& set) {
  set.Define<T>("mul.wide", [](T a, T b) { return FromBits<Wide>(ToBits(a) * ToBits(b)); });
  set.Define<T>("mad.wide",
                [](T a, T b, Wide c) { return FromBits<Wide>(ToBits(a) * ToBits(b) + ToBits(c)); });
}

enum class Carrying : uint8_t { kAdd, kSubtract, kMultiplyLow, kMultiplyHigh };

// The result in the low half; the high half is nonzero if there is a carry or a borrow.
uint64_t ComputeWithCarry(Carrying operation, uint32_t a, uint32_t b, uint32_t c, uint64_t carry) {
  switch (operation) {
    case Carrying::kAdd: return carry + a + b;
    case Carrying::kSubtract: return a - (carry + b);
    case Carrying::kMultiplyLow: return carry + (uint64_t{a} * b & UINT32_MAX) + c;
    case Carrying::kMultiplyHigh: return carry + MultiplyHigh(a, b) + c;
  }
  return 0;
}

template <Carrying kOperation, bool kReadsCarry, bool kWritesCarry>
bool ExecuteWithCarry(const Instruction& instruction, Warp& warp, Mask mask) {
  ForEachLane(mask, [&](int lane) {
    const auto operand = [&](int index) -> uint64_t& {
      return warp.registers[instruction.operands[index]][lane];
    };
    const Mask bit = Mask{1} << lane;
    const uint64_t carry = kReadsCarry && (warp.carry & bit) != 0 ? 1 : 0;
    const uint64_t result = ComputeWithCarry(kOperation, operand(1), operand(2), operand(3), carry);
    operand(0) = result;
    if (kWritesCarry) warp.carry = result >> 32 != 0 ? warp.carry | bit : warp.carry & ~bit;
  });
  return true;
}

template <Carrying kOperation>
void DefineCarrying(InstructionSet& set, const std::string& name, const std::string& half) {
  const std::vector<Type> operands(half.empty() ? 3 : 4, TypeOf<uint32_t>());
  set.Add(name + half + ".cc.u32", {ExecuteWithCarry<kOperation, false, true>, operands});
  set.Add(name + "c" + half + ".cc.u32", {ExecuteWithCarry<kOperation, true, true>, operands});
  set.Add(name + "c" + half + ".u32", {ExecuteWithCarry<kOperation, true, false>, operands});
}

}  // namespace

void DefineIntegerInstructions(InstructionSet& set) {
  ForEachType<int16_t, uint16_t, int32_t, uint32_t, int64_t, uint64_t>(
      [&]<typename T> { DefineArithmetic<T>(set); });
  DefineWidening<int16_t, int32_t>(set);
  DefineWidening<uint16_t, uint32_t>(set);
  DefineWidening<int32_t, int64_t>(set);
  DefineWidening<uint32_t, uint64_t>(set);
  DefineCarrying<Carrying::kAdd>(set, "add", "");
  DefineCarrying<Carrying::kSubtract>(set, "sub", "");
  DefineCarrying<Carrying::kMultiplyLow>(set, "mad", ".lo");
  DefineCarrying<Carrying::kMultiplyHigh>(set, "mad", ".hi");
}

}  // namespace sunda::cuda_sim
