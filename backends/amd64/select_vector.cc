// Selection for arithmetic in lanes. A mask has all the bits of a lane set, or none.

#include <bit>
#include <cstdint>
#include <optional>

#include "backends/amd64/selection.h"
#include "base/check.h"

namespace sunda::amd64 {
namespace {

constexpr uint64_t SignBit(bool is_64_bit) { return uint64_t{1} << (is_64_bit ? 63 : 31); }

}  // namespace

Parts Selection::SelectVector(const Instruction& instruction) {
  const Opcode opcode = instruction.opcode;
  const Type result = type(instruction.result);
  const Type operand = type(instruction.in[0]);
  // Floating-point code of this many parts is bound by its loads, so a constant is loaded once.
  constexpr int kPartsToShareLoad = 4;
  Reg loaded[] = {kNoReg, kNoReg, kNoReg};
  const auto in = [&](int input, int part) {
    const Reg reg = instruction.in[input];
    if (reg == kNoReg) return kNoReg;
    const Parts& parts = PartsOf(reg);
    if (parts.count < kPartsToShareLoad || !source_.is_constant(reg) || !IsFloat(type(reg))) {
      return parts[part];
    }
    if (loaded[input] == kNoReg) loaded[input] = out_.InRegister(parts[part]);
    return loaded[input];
  };
  const auto each = [&](auto make) {
    return EachPart(PartsOf(instruction.in[opcode == Opcode::kSelect ? 1 : 0]).count, make);
  };

  if (opcode == Opcode::kSelect) {
    if (const std::optional<X86> row = AsMinOrMax(instruction)) {
      return each(
          [&](int part) { return Vector(*row, Is64Bit(result), {in(1, part), in(2, part)}); });
    }
    const Parts mask = Mask(instruction.in[0], Is64Bit(result));
    return each(
        [&](int part) { return Blend(Is64Bit(result), mask[part], in(1, part), in(2, part)); });
  }
  if (operand == Type::kBool) return MaskLogic(instruction);
  if (result == Type::kBool) {
    values_[instruction.result].is_wide_mask = Is64Bit(operand);
    return each([&](int part) {
      return IsFloat(operand)
                 ? FloatComparison(opcode, operand, true, in(0, part), in(1, part))
                 : IntegerComparison(opcode, Is64Bit(operand), in(0, part), in(1, part));
    });
  }
  if (result != operand) return VectorConversion(instruction);
  if (IsFloat(result)) {
    return each([&](int part) {
      return FloatArithmetic(opcode, result, true, in(0, part), in(1, part), in(2, part));
    });
  }
  if (opcode == Opcode::kShl || opcode == Opcode::kShr || opcode == Opcode::kUShr) {
    return VectorShift(instruction);
  }
  if (opcode == Opcode::kDiv || opcode == Opcode::kRem) {
    return Is64Bit(result) ? LaneByLane(instruction) : VectorDivision(instruction);
  }
  if ((instruction.flags & lir::kHasNarrowFactors) != 0) {
    return each([&](int part) { return Vector(X86::kVMulEven, true, {in(0, part), in(1, part)}); });
  }
  if (opcode == Opcode::kMul && source_.is_constant(instruction.in[1])) {
    const uint64_t factor = source_.registers[instruction.in[1]].value.bits;
    return each([&](int part) { return MultiplyBy(factor, Is64Bit(result), in(0, part)); });
  }
  return each([&](int part) {
    return IntegerArithmetic(opcode, Is64Bit(result), in(0, part), in(1, part));
  });
}

// x86's minimum of floats is just `a < b ? a : b`, and its maximum `b < a ? a : b`.
std::optional<X86> Selection::AsMinOrMax(const Instruction& select) const {
  const auto [condition, a, b, unused] = select.in;
  const Instruction* test = Definition(condition);
  if (!IsFloat(type(a)) || test == nullptr || test->opcode != Opcode::kLt) return std::nullopt;
  if (test->in[0] == a && test->in[1] == b) return X86::kFMin;
  if (test->in[0] == b && test->in[1] == a) return X86::kFMax;
  return std::nullopt;
}

Reg Selection::FloatArithmetic(Opcode opcode, Type type, bool is_vector, Reg a, Reg b, Reg c) {
  const bool wide = Is64Bit(type);
  const auto emit = [&](X86 row, std::initializer_list<Reg> inputs, int32_t immediate = 0) {
    return out_.Emit(kVector, {row, wide, is_vector}, inputs, immediate);
  };
  constexpr int32_t kToNearest = 8;  // These three also keep the inexact flag quiet.
  constexpr int32_t kDown = 9;
  constexpr int32_t kUp = 10;
  switch (opcode) {
    case Opcode::kAdd: return emit(X86::kFAdd, {a, b});
    case Opcode::kSub: return emit(X86::kFSub, {a, b});
    case Opcode::kMul: return emit(X86::kFMul, {a, b});
    case Opcode::kDiv: return emit(X86::kFDiv, {a, b});
    case Opcode::kNeg: return emit(X86::kVXor, {a, out_.Splat(SignBit(wide), wide)});
    case Opcode::kAbs: return emit(X86::kVAnd, {a, out_.Splat(~SignBit(wide), wide)});
    case Opcode::kSqrt: return emit(X86::kFSqrt, {a});
    case Opcode::kFloor: return emit(X86::kFRound, {a}, kDown);
    case Opcode::kCeil: return emit(X86::kFRound, {a}, kUp);
    case Opcode::kRint: return emit(X86::kFRound, {a}, kToNearest);
    case Opcode::kFma:
      return out_.function().is_constant(b) ? emit(X86::kFma, {b, a, c})
                                            : emit(X86::kFma, {a, b, c});
    default: SUNDA_UNREACHABLE();
  }
}

Reg Selection::FloatComparison(Opcode opcode, Type type, bool is_vector, Reg a, Reg b) {
  enum Predicate : uint8_t {
    kEq = 0x00,
    kNe = 0x04,
    kLt = 0x11,
    kLe = 0x12,
    kGe = 0x1D,
    kGt = 0x1E
  };
  const MachineOp op{X86::kFCompare, Is64Bit(type), is_vector};
  if (opcode == Opcode::kEq || opcode == Opcode::kNe) {
    return out_.Emit(kVector, op, {a, b}, opcode == Opcode::kEq ? kEq : kNe);
  }
  if (out_.function().is_constant(a)) {
    return out_.Emit(kVector, op, {b, a}, opcode == Opcode::kLt ? kGt : kGe);
  }
  return out_.Emit(kVector, op, {a, b}, opcode == Opcode::kLt ? kLt : kLe);
}

Reg Selection::IntegerArithmetic(Opcode opcode, bool is_64_bit, Reg a, Reg b) {
  const auto emit = [&](X86 row, std::initializer_list<Reg> inputs) {
    return Vector(row, is_64_bit, inputs);
  };
  const auto negated = [&] { return emit(X86::kVSub, {out_.Splat(0, false), a}); };
  switch (opcode) {
    case Opcode::kAdd: return emit(X86::kVAdd, {a, b});
    case Opcode::kSub: return emit(X86::kVSub, {a, b});
    case Opcode::kMul: return is_64_bit ? MultiplyLongs(a, b) : emit(X86::kVMul, {a, b});
    case Opcode::kMulHigh: {
      if (is_64_bit) return MultiplyLongsHigh(a, b);
      const auto odd = [&](Reg x) { return Vector(X86::kVUShrBy, true, {x}, 32); };
      const Reg from_even = odd(emit(X86::kVMulEven, {a, b}));
      const Reg odd_a = odd(a);
      return Vector(
          X86::kVMix, false,
          {from_even, emit(X86::kVMulEven, {odd_a, out_.function().is_constant(b) ? b : odd(b)})},
          0b10101010);
    }
    case Opcode::kPopCount: return CountBits(is_64_bit, a);
    case Opcode::kNeg: return negated();
    case Opcode::kAbs:
      return is_64_bit ? Vector(X86::kVBlend, true, {a, a, negated()}) : emit(X86::kVAbs, {a});
    case Opcode::kMin:
      return is_64_bit ? Blend(true, emit(X86::kVGreater, {a, b}), b, a) : emit(X86::kVMin, {a, b});
    case Opcode::kMax:
      return is_64_bit ? Blend(true, emit(X86::kVGreater, {a, b}), a, b) : emit(X86::kVMax, {a, b});
    case Opcode::kAnd: return emit(X86::kVAnd, {a, b});
    case Opcode::kAndNot: return emit(X86::kVAndNot, {b, a});
    case Opcode::kOr: return emit(X86::kVOr, {a, b});
    case Opcode::kXor: return emit(X86::kVXor, {a, b});
    case Opcode::kNot: return emit(X86::kVXor, {a, out_.Splat(UINT64_MAX, true)});
    default: SUNDA_UNREACHABLE();
  }
}

// Looks each half of a byte up, and adds the bytes of a lane.
Reg Selection::CountBits(bool is_64_bit, Reg a) {
  const auto emit = [&](X86 row, Reg x, Reg y) { return Vector(row, false, {x, y}); };
  const Reg table = out_.InRegister(out_.Pooled({0x02010100, 0x03020201, 0x03020201, 0x04030302,
                                                 0x02010100, 0x03020201, 0x03020201, 0x04030302}));
  const auto of_low_halves = [&](Reg x) {
    return emit(X86::kVShuffleBytes, table, emit(X86::kVAnd, x, out_.Splat(0x0F0F0F0F, false)));
  };
  const Reg low = of_low_halves(a);
  const Reg bytes = emit(X86::kVAdd, low, of_low_halves(Vector(X86::kVUShrBy, false, {a}, 4)));
  if (is_64_bit) return emit(X86::kVSumBytes, bytes, out_.Splat(0, false));
  return emit(X86::kWSumPairs, emit(X86::kWSumBytePairs, bytes, out_.Splat(0x01010101, false)),
              out_.Splat(0x00010001, false));
}

Reg Selection::MultiplyLongs(Reg a, Reg b) {
  const auto times_upper = [&](Reg x, Reg y) {
    return Vector(X86::kVUMulEven, true, {Vector(X86::kVUShrBy, true, {y}, 32), x});
  };
  const Reg cross = Vector(X86::kVAdd, true, {times_upper(a, b), times_upper(b, a)});
  return Vector(X86::kVAdd, true,
                {Vector(X86::kVShlBy, true, {cross}, 32), Vector(X86::kVUMulEven, true, {a, b})});
}

// The unsigned product by halves, less each factor where the other is negative.
Reg Selection::MultiplyLongsHigh(Reg a, Reg b) {
  const auto emit = [&](X86 row, Reg x, Reg y) { return Vector(row, true, {x, y}); };
  const auto upper = [&](Reg x) { return Vector(X86::kVUShrBy, true, {x}, 32); };
  const auto product_plus = [&](Reg x, Reg y, Reg carry) {
    return emit(X86::kVAdd, emit(X86::kVUMulEven, x, y), carry);
  };
  const Reg zero = out_.Splat(0, true);
  const std::optional<int64_t> constant = out_.LongIn(b);
  const Reg upper_a = upper(a);
  const Reg upper_b = constant ? out_.Splat(*constant >> 32, true) : upper(b);
  const Reg first = product_plus(upper_a, b, upper(emit(X86::kVUMulEven, a, b)));
  const Reg second = product_plus(a, upper_b, Vector(X86::kVMix, false, {first, zero}, 0b10101010));
  Reg high = product_plus(upper_a, upper_b, emit(X86::kVAdd, upper(first), upper(second)));
  const auto if_negative = [&](Reg x, Reg value) {
    return emit(X86::kVAnd, emit(X86::kVGreater, zero, x), value);
  };
  high = emit(X86::kVSub, high, if_negative(a, b));
  if (constant) return *constant < 0 ? emit(X86::kVSub, high, a) : high;
  return emit(X86::kVSub, high, if_negative(b, a));
}

Reg Selection::MultiplyBy(uint64_t factor, bool is_64_bit, Reg a) {
  if (!is_64_bit) factor = static_cast<uint32_t>(factor);
  if (std::has_single_bit(factor - 1)) {
    const Reg shifted = Vector(X86::kVShlBy, is_64_bit, {a}, std::countr_zero(factor - 1));
    return Vector(X86::kVAdd, is_64_bit, {shifted, a});
  }
  const Reg all = out_.Splat(factor, is_64_bit);
  if (!is_64_bit) return Vector(X86::kVMul, false, {a, all});
  Reg cross = Vector(X86::kVUMulEven, true, {Vector(X86::kVUShrBy, true, {a}, 32), all});
  if (factor >> 32 != 0) {
    cross = Vector(X86::kVAdd, true,
                   {cross, Vector(X86::kVUMulEven, true, {a, out_.Splat(factor >> 32, true)})});
  }
  return Vector(X86::kVAdd, true,
                {Vector(X86::kVShlBy, true, {cross}, 32), Vector(X86::kVUMulEven, true, {a, all})});
}

Reg Selection::IntegerComparison(Opcode opcode, bool is_64_bit, Reg a, Reg b) {
  const auto flipped = [&](Reg x) {
    return Vector(X86::kVXor, is_64_bit, {x, out_.Splat(SignBit(is_64_bit), is_64_bit)});
  };
  switch (opcode) {
    case Opcode::kEq: return Vector(X86::kVEqual, is_64_bit, {a, b});
    case Opcode::kLt: return Vector(X86::kVGreater, is_64_bit, {b, a});
    case Opcode::kBelow: return Vector(X86::kVGreater, is_64_bit, {flipped(b), flipped(a)});
    default: SUNDA_UNREACHABLE();  // Folding leaves no others.
  }
}

Parts Selection::MaskLogic(const Instruction& instruction) {
  Opcode opcode = instruction.opcode;
  Reg a = instruction.in[0];
  Reg b = instruction.in[1];
  if (const Instruction* inner = Definition(a); opcode == Opcode::kNot && inner != nullptr &&
                                                inner->opcode == Opcode::kNot &&
                                                !values_[inner->in[0]].is_variable) {
    values_[instruction.result].is_wide_mask = values_[inner->in[0]].is_wide_mask;
    return PartsOf(inner->in[0]);
  }
  // a & !b is one instruction.
  for (int side = 0; side < 2 && opcode == Opcode::kAnd; ++side) {
    const Instruction* negation = Definition(instruction.in[side]);
    if (negation == nullptr || negation->opcode != Opcode::kNot) continue;
    opcode = Opcode::kAndNot;
    a = instruction.in[1 - side];
    b = negation->in[0];
  }
  const bool is_wide = values_[a].is_wide_mask && (b == kNoReg || values_[b].is_wide_mask);
  values_[instruction.result].is_wide_mask = is_wide;
  const Parts left = Mask(a, is_wide);
  const Parts right = b == kNoReg ? left : Mask(b, is_wide);
  return EachPart(left.count, [&](int part) {
    return IntegerArithmetic(opcode, false, left[part], right[part]);
  });
}

Parts Selection::VectorShift(const Instruction& instruction) {
  const Opcode opcode = instruction.opcode;
  const bool wide = Is64Bit(type(instruction.result));
  const lir::Register& count = source_.registers[instruction.in[1]];
  const Parts counts = wide && !count.is_constant
                           ? Widen(PartsOf(instruction.in[1]), {X86::kVZeroExtend})
                           : PartsOf(instruction.in[1]);
  const Parts& values = PartsOf(instruction.in[0]);
  return EachPart(values.count, [&](int part) {
    const auto shift = [&](X86 by_constant, X86 by_lane, Reg x) {
      return count.is_constant ? Vector(by_constant, wide, {x}, count.value.i32())
                               : Vector(by_lane, wide, {x, counts[part]});
    };
    const Reg x = values[part];
    if (opcode == Opcode::kShl) return shift(X86::kVShlBy, X86::kVShl, x);
    if (opcode == Opcode::kUShr) return shift(X86::kVUShrBy, X86::kVUShr, x);
    if (!wide) return shift(X86::kVShrBy, X86::kVShr, x);
    if (count.is_constant && count.value.i32() != 63) {
      const Reg sign_bit = out_.Splat(SignBit(true) >> count.value.i32(), true);
      const Reg shifted = shift(X86::kVUShrBy, X86::kVUShr, x);
      return Vector(X86::kVSub, true, {Vector(X86::kVXor, true, {shifted, sign_bit}), sign_bit});
    }
    // x >> n is ~(~x >>> n) for a negative x.
    const Reg sign = Vector(X86::kVGreater, true, {out_.Splat(0, true), x});
    if (count.is_constant) return sign;
    return Vector(X86::kVXor, true,
                  {shift(X86::kVUShrBy, X86::kVUShr, Vector(X86::kVXor, true, {x, sign})), sign});
  });
}

// A quotient of 32-bit integers is never so close to a whole number that a double rounds it there.
Parts Selection::VectorDivision(const Instruction& instruction) {
  const Parts& a = PartsOf(instruction.in[0]);
  const Parts& b = PartsOf(instruction.in[1]);
  const Parts dividends = Widen(a, {X86::kVFromInts, true});
  const Parts divisors = Widen(b, {X86::kVFromInts, true});
  // Nor does an inverse that is this much too large carry it there, though it keeps a whole one
  // whole.
  const Reg inverse =
      values_[instruction.in[1]].is_uniform
          ? Vector(X86::kFDiv, true, {out_.Splat(Value::F64(1 + 0x1p-40).bits, true), divisors[0]})
          : kNoReg;
  const Parts exact = EachPart(dividends.count, [&](int part) {
    return inverse != kNoReg ? Vector(X86::kFMul, true, {dividends[part], inverse})
                             : Vector(X86::kFDiv, true, {dividends[part], divisors[part]});
  });
  const Parts quotients = Narrow(exact, {X86::kVTruncate, true});
  if (instruction.opcode == Opcode::kDiv) return quotients;
  return EachPart(a.count, [&](int part) {
    return Vector(X86::kVSub, false,
                  {a[part], Vector(X86::kVMul, false, {quotients[part], b[part]})});
  });
}

Parts Selection::VectorConversion(const Instruction& instruction) {
  const Parts& parts = PartsOf(instruction.in[0]);
  const Type from = type(instruction.in[0]);
  const Type to = type(instruction.result);
  const auto each = [&](X86 row) {
    return EachPart(parts.count, [&](int part) { return Vector(row, false, {parts[part]}); });
  };
  if (instruction.opcode == Opcode::kBitcast) {
    return values_[instruction.in[0]].is_variable ? each(X86::kVMov) : parts;
  }
  if (instruction.opcode == Opcode::kZeroExtend) return Widen(parts, {X86::kVZeroExtend});
  if (from == Type::kI32 && to == Type::kI64) {
    if (const std::optional<Parts> longs = LoadAsLongs(instruction.in[0])) return *longs;
  }
  if (from == Type::kI32) {
    return to == Type::kF32
               ? each(X86::kVFromInts)
               : Widen(parts, {to == Type::kF64 ? X86::kVFromInts : X86::kVSignExtend, true});
  }
  if (from == Type::kF32 && to != Type::kI64) {
    return to == Type::kI32 ? each(X86::kVTruncate) : Widen(parts, {X86::kVToDoubles});
  }
  if (from == Type::kF64 && to != Type::kI64) {
    return Narrow(parts, {to == Type::kI32 ? X86::kVTruncate : X86::kVToFloats, true});
  }
  if (to == Type::kI32) return HalvesOfLongs(parts, /*upper=*/false);
  if (to != Type::kF64) return LaneByLane(instruction);

  // Both halves convert exactly, the lower one by way of 2^52, and the sum rounds once.
  const Parts uppers = Widen(HalvesOfLongs(parts, /*upper=*/true), {X86::kVFromInts, true});
  const Reg bias = out_.Splat(Value::F64(0x1p52).bits, true);
  return EachPart(parts.count, [&](int part) {
    const Reg lower = Vector(X86::kFSub, true,
                             {Vector(X86::kVMix, false, {parts[part], bias}, 0b10101010), bias});
    return FloatArithmetic(Opcode::kFma, to, true, uppers[part],
                           out_.Splat(Value::F64(0x1p32).bits, true), lower);
  });
}

// An idle lane holds anything, whatever is known of the divisor, and IDIV traps on 0 and -1.
Parts Selection::SafeDivisors(const Parts& longs) {
  return EachPart(longs.count, [&](int part) {
    const Reg is_zero = Vector(X86::kVEqual, true, {longs[part], out_.Splat(0, true)});
    const Reg is_minus_one =
        Vector(X86::kVEqual, true, {longs[part], out_.Splat(UINT64_MAX, true)});
    return Blend(true, Vector(X86::kVOr, false, {is_zero, is_minus_one}), out_.Splat(1, true),
                 longs[part]);
  });
}

Parts Selection::LaneByLane(const Instruction& instruction) {
  const Kind operand = KindOf(type(instruction.in[0]));
  const Kind result = KindOf(type(instruction.result));
  const bool is_binary = instruction.in[1] != kNoReg;
  StoreToScratch(PartsOf(instruction.in[0]), ScratchArea::kIndices);
  if (is_binary) StoreToScratch(SafeDivisors(PartsOf(instruction.in[1])), ScratchArea::kBases);
  const int count = lanes(instruction.result);
  for (int lane = 0; lane < count; ++lane) {
    const auto entry = [&](int32_t array, Kind kind) {
      return Address{} + (array + lane * SizeOf(kind));
    };
    const Reg a = ScalarLoad(entry(ScratchArea::kIndices, operand), operand);
    const Reg b = is_binary ? ScalarLoad(entry(ScratchArea::kBases, operand), operand) : kNoReg;
    ScalarStore(entry(ScratchArea::kValues, result), result,
                ScalarArithmetic(instruction.opcode, TypeOf(result), TypeOf(operand), a, b));
  }
  return LoadFromScratch(PartCount(count, SizeOf(result) == 8), ScratchArea::kValues);
}

}  // namespace sunda::amd64
