// Moves, logic, shifts and bit fields.

#include <algorithm>
#include <bit>
#include <type_traits>

#include "simulators/cuda/instructions/instruction_set.h"

namespace sunda::cuda_sim {
namespace {

// Shifts clamp their count to the width; they do not mask it.
template <typename T>
T ShiftLeft(T a, uint32_t count) {
  return FromBits<T>(count < kBitWidth<T> ? ToBits(a) << count : 0);
}

template <typename T>
T ShiftRight(T a, uint32_t count) {
  if constexpr (std::is_signed_v<T>) return static_cast<T>(a >> std::min(count, kBitWidth<T> - 1));
  return FromBits<T>(count < kBitWidth<T> ? ToBits(a) >> count : 0);
}

uint64_t Join(B32 low, B32 high) { return ToBits(high) << 32 | ToBits(low); }

B32 FunnelLeft(B32 low, B32 high, uint32_t count) {
  return FromBits<B32>(Join(low, high) << count >> 32);
}

B32 FunnelRight(B32 low, B32 high, uint32_t count) {
  return FromBits<B32>(Join(low, high) >> count);
}

template <typename T>
T ExtractField(T a, uint32_t position, uint32_t length) {
  position &= 0xff;
  length &= 0xff;
  if (length == 0) return 0;
  const uint32_t unused = kBitWidth<T> - std::min(length, kBitWidth<T>);
  return ShiftRight(ShiftLeft(ShiftRight(a, position), unused), unused);
}

// Each nibble of the selector picks one of eight bytes; its top bit asks for that byte's sign.
B32 Permute(B32 low, B32 high, B32 selector) {
  uint64_t result = 0;
  for (int i = 0; i < 4; ++i) {
    const uint64_t nibble = ToBits(selector) >> (4 * i);
    uint64_t byte = Join(low, high) >> (8 * (nibble & 7)) & 0xff;
    if ((nibble & 8) != 0) byte = byte >= 0x80 ? 0xff : 0;
    result |= byte << (8 * i);
  }
  return FromBits<B32>(result);
}

template <typename Whole, typename Half>
void DefinePairMoves(InstructionSet& set) {
  set.Define<Whole>(kPack, [](Half low, Half high) {
    return FromBits<Whole>(ToBits(high) << kBitWidth<Half> | ToBits(low));
  });
  const Handler unpack = [](const Instruction& instruction, Warp& warp, Mask mask) {
    ForEachLane(mask, [&](int lane) {
      const uint64_t whole = warp.registers[instruction.operands[2]][lane];
      warp.registers[instruction.operands[0]][lane] = whole;
      warp.registers[instruction.operands[1]][lane] = whole >> kBitWidth<Half>;
    });
    return true;
  };
  set.Add(InstructionSet::Spell(kUnpack, {TypeOf<Whole>()}),
          {unpack, {TypeOf<Half>(), TypeOf<Half>(), TypeOf<Whole>()}});
}

void DefineMoves(InstructionSet& set) {
  ForEachType<B16, B32, B64, int16_t, int32_t, int64_t, uint16_t, uint32_t, uint64_t, float,
              double>([&]<typename T> {
    set.Define<T>("mov", [](T a) { return a; }, Syntax::kMove);
    set.Define<T>("selp", [](T a, T b, bool first) { return first ? a : b; });
  });
  set.Define<bool>("mov", [](bool a) { return a; });
  DefinePairMoves<B32, B16>(set);
  DefinePairMoves<B64, B32>(set);
}

void DefineShifts(InstructionSet& set) {
  ForEachType<B16, B32, B64>([&]<typename T> {
    set.Define<T>("shl", [](T a, uint32_t count) { return ShiftLeft(a, count); });
  });
  ForEachType<B16, B32, B64, int16_t, int32_t, int64_t, uint16_t, uint32_t, uint64_t>(
      [&]<typename T> {
        set.Define<T>("shr", [](T a, uint32_t count) { return ShiftRight(a, count); });
      });
  set.Define<B32>("shf.l.wrap", [](B32 a, B32 b, uint32_t n) { return FunnelLeft(a, b, n % 32); });
  set.Define<B32>("shf.r.wrap", [](B32 a, B32 b, uint32_t n) { return FunnelRight(a, b, n % 32); });
  set.Define<B32>("shf.l.clamp",
                  [](B32 a, B32 b, uint32_t n) { return FunnelLeft(a, b, std::min(n, 32U)); });
  set.Define<B32>("shf.r.clamp",
                  [](B32 a, B32 b, uint32_t n) { return FunnelRight(a, b, std::min(n, 32U)); });
}

}  // namespace

void DefineBitInstructions(InstructionSet& set) {
  DefineMoves(set);
  DefineShifts(set);
  ForEachType<bool, B16, B32, B64>([&]<typename T> {
    set.Define<T>("and", [](T a, T b) { return FromBits<T>(ToBits(a) & ToBits(b)); });
    set.Define<T>("or", [](T a, T b) { return FromBits<T>(ToBits(a) | ToBits(b)); });
    set.Define<T>("xor", [](T a, T b) { return FromBits<T>(ToBits(a) ^ ToBits(b)); });
    set.Define<T>("not", [](T a) { return FromBits<T>(~ToBits(a)); });
  });
  ForEachType<B32, B64>([&]<typename T> {
    constexpr uint32_t kUnused = 64 - kBitWidth<T>;
    set.Define<T>("popc", [](T a) -> uint32_t { return std::popcount(ToBits(a)); });
    set.Define<T>("clz", [](T a) -> uint32_t { return std::countl_zero(ToBits(a)) - kUnused; });
    set.Define<T>("brev", [](T a) { return FromBits<T>(__builtin_bitreverse64(a) >> kUnused); });
  });
  ForEachType<int32_t, int64_t, uint32_t, uint64_t>([&]<typename T> {
    set.Define<T>("bfe", [](T a, uint32_t position, uint32_t length) {
      return ExtractField(a, position, length);
    });
  });
  set.Define<uint32_t, uint32_t>("dp4a", [](uint32_t a, uint32_t b, uint32_t sum) {
    for (int shift = 0; shift < 32; shift += 8) sum += (a >> shift & 0xff) * (b >> shift & 0xff);
    return sum;
  });
  set.Define<B32>("prmt", [](B32 a, B32 b, B32 selector) { return Permute(a, b, selector); });
}

}  // namespace sunda::cuda_sim
