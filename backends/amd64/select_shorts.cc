// Selection for the values of backends/amd64/short_lanes.h. Each also gets its usual form, for the
// users that are not short.

#include <cstdint>

#include "backends/amd64/selection.h"
#include "backends/amd64/short_lanes.h"

namespace sunda::amd64 {
namespace {

X86 ShortLoad(Kind kind) {
  if (SizeOf(kind) == 2) return X86::kVLoad;
  return kind == Kind::kI8 ? X86::kWLoadI8 : X86::kWLoadU8;
}

}  // namespace

Reg Selection::ShortPart(Reg reg, int part) {
  if (reg == kNoReg) return kNoReg;
  if (!source_.is_constant(reg)) return shorts_.at(reg)[part];
  const uint64_t bits = source_.registers[reg].value.bits;
  return out_.Splat(static_cast<uint16_t>(type(reg) == Type::kBool ? -bits : bits) * 0x10001U,
                    false);
}

void Selection::SelectShort(const Instruction& instruction) {
  const Reg result = instruction.result;
  const Parts parts = EachPart(lanes(result) / kShortsPerVector, [&](int part) {
    if (instruction.opcode != Opcode::kLoad) return ShortArithmetic(instruction, part);
    return out_.Load(kVector, {ShortLoad(instruction.kind)},
                     AddressOf(instruction) + part * kShortsPerVector * SizeOf(instruction.kind));
  });
  shorts_[result] = parts;
  const bool is_signed = (short_fits_[result] & kFitsSigned) != 0;
  Define(result, Widen(parts, {is_signed ? X86::kWSignExtend : X86::kWZeroExtend}));
}

Reg Selection::ShortArithmetic(const Instruction& instruction, int part) {
  const Reg a = ShortPart(instruction.in[0], part);
  const Reg b = ShortPart(instruction.in[1], part);
  const auto emit = [&](X86 row, Reg x, Reg y) { return Vector(row, false, {x, y}); };
  const auto shift = [&](X86 row) {
    return Vector(row, false, {a}, source_.registers[instruction.in[1]].value.i32());
  };
  switch (instruction.opcode) {
    case Opcode::kMove: return a;
    case Opcode::kAdd: return emit(X86::kWAdd, a, b);
    case Opcode::kSub: return emit(X86::kWSub, a, b);
    case Opcode::kMul: return emit(X86::kWMul, a, b);
    case Opcode::kNeg: return emit(X86::kWSub, out_.Splat(0, false), a);
    case Opcode::kAbs: return Vector(X86::kWAbs, false, {a});
    case Opcode::kMin: return emit(X86::kWMin, a, b);
    case Opcode::kMax: return emit(X86::kWMax, a, b);
    case Opcode::kEq: return emit(X86::kWEqual, a, b);
    case Opcode::kLt: return emit(X86::kWGreater, b, a);
    case Opcode::kShl: return shift(X86::kWShlBy);
    case Opcode::kShr:
    case Opcode::kUShr:
      return shift((short_fits_[instruction.in[0]] & kFitsUnsigned) != 0 ? X86::kWUShrBy
                                                                         : X86::kWShrBy);
    case Opcode::kSelect: {
      const Reg chosen = emit(X86::kVAnd, a, b);
      const Reg otherwise = ShortPart(instruction.in[2], part);
      if (otherwise == out_.Splat(0, false)) return chosen;
      return emit(X86::kVOr, chosen, emit(X86::kVAndNot, a, otherwise));
    }
    default: return IntegerArithmetic(instruction.opcode, false, a, b);  // On bits.
  }
}

bool Selection::StoreShorts(const Instruction& store) {
  const Reg value = store.in[2];
  const int size = SizeOf(store.kind);
  if (!shorts_.contains(value) || size >= 4 || !source_.is_whole_vector(store)) {
    return false;
  }
  for (int part = 0; part < lanes(value) / kShortsPerVector; ++part) {
    const Address address = AddressOf(store) + part * kShortsPerVector * size;
    const Reg shorts = ShortPart(value, part);
    if (size == 2) {
      out_.Store({X86::kVStore}, address, shorts);
      continue;
    }
    constexpr int32_t kEven[] = {0x06040200, 0x0E0C0A08};
    const Reg packed =
        Vector(X86::kVShuffleBytes, false,
               {shorts, out_.Pooled({kEven[0], kEven[1], 0, 0, kEven[0], kEven[1], 0, 0})});
    out_.Store({X86::kVStoreHalf}, address, Vector(X86::kVPermuteLongs, true, {packed}, 0b10'00));
  }
  return true;
}

}  // namespace sunda::amd64
