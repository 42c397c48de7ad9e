// Moving values between lanes, between widths, and to and from general registers.

#include <cstdint>

#include "backends/amd64/selection.h"

namespace sunda::amd64 {

Parts Selection::Mask(Reg reg, bool is_wide) {
  const Parts& parts = PartsOf(reg);
  if (values_[reg].is_wide_mask == is_wide) return parts;
  // All its parts are one register if it is the same in all lanes.
  if (parts.count > 1 ? parts[0] == parts[1] : source_.is_constant(reg)) {
    return EachPart(PartCount(lanes(reg), is_wide), [&](int /*part*/) { return parts[0]; });
  }
  return Converted(reg, [&] {
    return is_wide ? Widen(parts, {X86::kVSignExtend}) : HalvesOfLongs(parts, /*upper=*/false);
  });
}

Reg Selection::StrideVector(int stride, int part) {
  VectorBits bits;
  for (int lane = 0; lane < 8; ++lane) bits[lane] = (8 * part + lane) * stride;
  return out_.Pooled(bits);
}

Parts Selection::Broadcast(Reg reg, int lanes) {
  const bool wide = Is64Bit(type(reg));
  const Instruction* load = FoldableLoad(reg);
  Reg all = kNoReg;
  if (load != nullptr && SizeOf(load->kind) >= 4) {
    all = out_.Load(kVector, {X86::kVLoadOne, wide}, AddressOf(*load));
  } else {
    Reg value = Scalar(reg);
    if (type(reg) == Type::kBool) value = General(X86::kNeg, false, {value});
    if (!IsFloat(type(reg))) value = Vector(X86::kBitsToFloat, true, {value});
    all = Vector(X86::kVBroadcast, wide, {value});
  }
  const int stride{source_.registers[reg].stride};
  return EachPart(PartCount(lanes, wide), [&](int part) {
    return stride == 0 ? all : Vector(X86::kVAdd, false, {all, StrideVector(stride, part)});
  });
}

// `op` makes four 64-bit lanes from the lower half of its input.
Parts Selection::Widen(const Parts& parts, MachineOp op) {
  return EachPart(2 * parts.count, [&](int part) {
    const Reg whole = parts[part / 2];
    return out_.Emit(kVector, op,
                     {part % 2 == 0 ? whole : Vector(X86::kVUpperHalf, false, {whole}, 1)});
  });
}

// `op` makes the lower half of its result from four 64-bit lanes.
Parts Selection::Narrow(const Parts& parts, MachineOp op) {
  return EachPart(parts.count / 2, [&](int part) {
    return Vector(
        X86::kVJoinHalves, false,
        {out_.Emit(kVector, op, {parts[2 * part]}), out_.Emit(kVector, op, {parts[2 * part + 1]})},
        1);
  });
}

Parts Selection::HalvesOfLongs(const Parts& parts, bool upper) {
  return EachPart(parts.count / 2, [&](int part) {
    const Reg mixed = Vector(X86::kVShuffle, false, {parts[2 * part], parts[2 * part + 1]},
                             upper ? 0b11'01'11'01 : 0b10'00'10'00);
    return Vector(X86::kVPermuteLongs, true, {mixed}, 0b11'01'10'00);
  });
}

// An absent mask has every lane.
Reg Selection::LaneBits(Reg mask, int lanes) {
  if (mask == kNoReg) return out_.Immediate((int64_t{1} << lanes) - 1);
  const Parts parts = Mask(mask, /*is_wide=*/false);
  Reg bits = General(X86::kVSigns, false, {parts[0]});
  for (int part = 1; part < parts.count; ++part) {
    bits = General(X86::kOr, false,
                   {bits, General(X86::kShlBy, false, {General(X86::kVSigns, false, {parts[part]})},
                                  8 * part)});
  }
  return bits;
}

// Running sums, by doubling the distance. A mask's lane counts as -1.
Parts Selection::Ranks(Reg mask) {
  const Parts bits = Mask(mask, /*is_wide=*/false);
  const auto moved_up = [&](Reg sums, int distance) {
    VectorBits order;
    for (int lane = 0; lane < 8; ++lane) order[lane] = lane - distance;
    const Reg rotated = Vector(X86::kVPermuteInts, false, {out_.Pooled(order), sums});
    return Vector(X86::kVMix, false, {rotated, out_.Splat(0, false)}, (1 << distance) - 1);
  };
  Reg before = out_.Splat(0, false);
  return EachPart(bits.count, [&](int part) {
    Reg sums = bits[part];
    for (const int distance : {1, 2, 4}) {
      sums = Vector(X86::kVAdd, false, {sums, moved_up(sums, distance)});
    }
    sums = Vector(X86::kVAdd, false, {sums, before});
    before = Vector(X86::kVPermuteInts, false, {out_.Splat(7, false), sums});
    return Vector(X86::kVSub, false, {bits[part], sums});
  });
}

// A scalar is the first lane of its register.
Parts Selection::OrRoutine(const Instruction& instruction) {
  const auto [value, x, y, routine] = instruction.in;
  const Parts parts = PartsOf(value);
  const bool is_vector = lanes(value) > 1;
  const auto nans_in = [&](int part) {
    const Reg mask = FloatComparison(Opcode::kNe, Type::kF64, is_vector, parts[part], parts[part]);
    return General(X86::kVSigns, true, {mask});
  };
  Reg bits = is_vector ? nans_in(0) : General(X86::kAnd, false, {nans_in(0), out_.Immediate(1)});
  for (int part = 1; part < parts.count; ++part) {
    bits = General(X86::kOr, false, {bits, General(X86::kShlBy, false, {nans_in(part)}, 4 * part)});
  }
  StoreToScratch(PartsOf(x), ScratchArea::kIndices);
  if (y != kNoReg) StoreToScratch(PartsOf(y), ScratchArea::kBases);
  StoreToScratch(parts, ScratchArea::kValues);
  const Reg address = out_.Immediate(source_.registers[routine].value.i64());
  out_.Emit(Type::kVoid, {X86::kCallEachLane}, {bits, address});
  return LoadFromScratch(parts.count, ScratchArea::kValues);
}

void Selection::StoreToScratch(const Parts& parts, int32_t offset) {
  for (int part = 0; part < parts.count; ++part) {
    out_.Store({X86::kVStore}, Address{} + (offset + part * kVectorBytes), parts[part]);
  }
}

Parts Selection::LoadFromScratch(int count, int32_t offset) {
  return EachPart(count, [&](int part) {
    return out_.Load(kVector, {X86::kVLoad}, Address{} + (offset + part * kVectorBytes));
  });
}

Reg Selection::Blend(bool is_64_bit, Reg mask, Reg if_set, Reg if_clear) {
  return Vector(X86::kVBlend, is_64_bit, {mask, if_clear, if_set});
}

}  // namespace sunda::amd64
