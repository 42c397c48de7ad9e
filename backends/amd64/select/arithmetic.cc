// Selection for arithmetic in lanes, on elements of any size.

#include <bit>
#include <cstdint>
#include <optional>

#include "backends/amd64/select/selection.h"
#include "base/check.h"

namespace sunda::amd64 {

Parts Selection::VectorArithmetic(const Instruction& instruction) {
  const Opcode opcode = instruction.opcode;
  const Type result = type(instruction.result);
  const Layout layout = LayoutOf(instruction.result);
  if (opcode == Opcode::kSelect) return VectorSelect(instruction);
  if (result != type(instruction.in[0])) return VectorConversion(instruction);
  if (IsFloat(result)) {
    return EachPartOf(instruction, [&](int /*part*/, Reg a, Reg b, Reg c) {
      return FloatArithmetic(opcode, layout, a, b, c);
    });
  }
  if (opcode == Opcode::kShl || opcode == Opcode::kShr || opcode == Opcode::kUShr) {
    return VectorShift(instruction);
  }
  if (opcode == Opcode::kDiv || opcode == Opcode::kRem) {
    return Is64Bit(result) ? LaneByLane(instruction) : VectorDivision(instruction);
  }
  const bool has_narrow_factors = (instruction.flags & lir::kHasNarrowFactors) != 0;
  return EachPartOf(instruction, [&](int /*part*/, Reg a, Reg b, Reg /*c*/) {
    return has_narrow_factors ? Vector(X86::kVMulEven, layout, {a, b})
                              : IntegerArithmetic(opcode, layout, a, b);
  });
}

// `make` gets the number of each part, and that part of each input but the mask of a Select.
Parts Selection::EachPartOf(const Instruction& instruction,
                            absl::FunctionRef<Reg(int, Reg, Reg, Reg)> make) {
  // Floating-point code of this many parts is bound by its loads, so a constant is loaded once.
  constexpr int kPartsToShareLoad = 4;
  const int first = instruction.opcode == Opcode::kSelect ? 1 : 0;
  const Layout layout = LayoutOf(instruction.in[first]);
  Reg loaded[] = {kNoReg, kNoReg, kNoReg};
  return EachPart(layout.parts, [&](int part) {
    Reg in[] = {kNoReg, kNoReg, kNoReg};
    for (int input = first; input < 3 && instruction.in[input] != kNoReg; ++input) {
      const Reg reg = instruction.in[input];
      in[input] = PartsOf(reg)[part];
      if (layout.parts >= kPartsToShareLoad && source_.is_constant(reg) && IsFloat(type(reg))) {
        if (part == 0) loaded[input] = out_.InRegister(in[input], layout.bytes());
        in[input] = loaded[input];
      }
    }
    return make(part, in[0], in[1], in[2]);
  });
}

Parts Selection::VectorSelect(const Instruction& select) {
  const Layout layout = LayoutOf(select.result);
  const std::optional<X86> row = AsMinOrMax(select);
  const Parts mask = Mask(select.in[0], layout.element);
  return EachPartOf(select, [&](int part, Reg /*mask*/, Reg a, Reg b) {
    return row ? Vector(*row, layout, {a, b}) : Blend(layout, mask[part], a, b);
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

Reg Selection::FloatArithmetic(Opcode opcode, Layout layout, Reg a, Reg b, Reg c) {
  const auto emit = [&](X86 row, std::initializer_list<Reg> inputs) {
    return Vector(row, layout, inputs);
  };
  const auto round = [&](int32_t mode) {
    return Vector(layout.lanes == 1 ? X86::kFRound : X86::kVRound, layout, {a}, mode);
  };
  constexpr int32_t kToNearest = 8;  // These three also keep the inexact flag quiet.
  constexpr int32_t kDown = 9;
  constexpr int32_t kUp = 10;
  switch (opcode) {
    case Opcode::kAdd: return emit(X86::kFAdd, {a, b});
    case Opcode::kSub: return emit(X86::kFSub, {a, b});
    case Opcode::kMul: return emit(X86::kFMul, {a, b});
    case Opcode::kDiv: return emit(X86::kFDiv, {a, b});
    case Opcode::kNeg: return emit(X86::kVXor, {a, out_.Splat(layout.sign_bit(), layout.element)});
    case Opcode::kAbs: return emit(X86::kVAnd, {a, out_.Splat(~layout.sign_bit(), layout.element)});
    case Opcode::kSqrt: return emit(X86::kFSqrt, {a});
    case Opcode::kFloor: return round(kDown);
    case Opcode::kCeil: return round(kUp);
    case Opcode::kRint: return round(kToNearest);
    case Opcode::kFma:
      return out_.function().is_constant(b) ? emit(X86::kFma, {b, a, c})
                                            : emit(X86::kFma, {a, b, c});
    default: SUNDA_UNREACHABLE();
  }
}

Reg Selection::IntegerArithmetic(Opcode opcode, Layout layout, Reg a, Reg b) {
  const auto emit = [&](X86 row, std::initializer_list<Reg> inputs) {
    return Vector(row, layout, inputs);
  };
  const bool is_native = layout.element < 8 || set_.has_long_arithmetic;
  const auto negated = [&] { return emit(X86::kVSub, {Zero(), a}); };
  const auto less = [&] { return IntegerComparison(Opcode::kLt, layout, b, a); };
  switch (opcode) {
    case Opcode::kAdd: return emit(X86::kVAdd, {a, b});
    case Opcode::kSub: return emit(X86::kVSub, {a, b});
    case Opcode::kMul:
      if (const std::optional<int64_t> factors = out_.LongIn(b)) {
        const uint64_t factor = *factors & (2 * layout.sign_bit() - 1);
        if (std::has_single_bit(factor - 1)) {
          const Reg shifted = ShiftBy(Opcode::kShl, layout, a, std::countr_zero(factor - 1));
          return emit(X86::kVAdd, {shifted, a});
        }
      }
      return is_native ? emit(X86::kVMul, {a, b}) : MultiplyLongs(layout, a, b);
    case Opcode::kMulHigh: return MultiplyHigh(layout, a, b);
    case Opcode::kPopCount: return CountBits(layout, a);
    case Opcode::kLeadingZeros: return emit(X86::kVLeadingZeros, {a});
    case Opcode::kTrailingZeros:
      return CountBits(layout,
                       emit(X86::kVAndNot, {a, emit(X86::kVAdd, {a, out_.Splat(UINT64_MAX, 8)})}));
    case Opcode::kNeg: return negated();
    case Opcode::kAbs:
      return is_native ? emit(X86::kVAbs, {a}) : emit(X86::kVBlend, {a, a, negated()});
    case Opcode::kMin: return is_native ? emit(X86::kVMin, {a, b}) : Blend(layout, less(), b, a);
    case Opcode::kMax: return is_native ? emit(X86::kVMax, {a, b}) : Blend(layout, less(), a, b);
    case Opcode::kAnd: return emit(X86::kVAnd, {a, b});
    case Opcode::kAndNot: return emit(X86::kVAndNot, {b, a});
    case Opcode::kOr: return emit(X86::kVOr, {a, b});
    case Opcode::kXor: return emit(X86::kVXor, {a, b});
    case Opcode::kNot: return emit(X86::kVXor, {a, out_.Splat(UINT64_MAX, 8)});
    default: SUNDA_UNREACHABLE();
  }
}

Reg Selection::CountBits(Layout layout, Reg a) {
  if (set_.has_bit_counts) return Vector(X86::kVCountBits, layout, {a});
  // Looks each half of a byte up, and adds the bytes of a lane.
  const auto emit = [&](X86 row, Reg x, Reg y) { return Vector(row, layout, {x, y}); };
  const VectorBits counts =
      EachElement(1, layout.bytes(), [](unsigned k) { return std::popcount(k % kBlockBytes); });
  const Reg table = out_.InRegister(out_.Pooled(counts), layout.bytes());
  const auto of_low_halves = [&](Reg x) {
    return emit(X86::kVShuffleBytes, table, emit(X86::kVAnd, x, out_.Splat(0x0F, 1)));
  };
  const Reg low = of_low_halves(a);
  const Reg bytes = emit(X86::kVAdd, low, of_low_halves(Vector(X86::kVUShrBy, layout, {a}, 4)));
  if (layout.element == 8) return emit(X86::kVSumBytes, bytes, Zero());
  return emit(X86::kVSumShortPairs, emit(X86::kVSumBytePairs, bytes, out_.Splat(1, 1)),
              out_.Splat(1, 2));
}

// Each long gets its lower half from one input, and its upper half from the other.
Reg Selection::MixHalves(Layout longs, Reg lower, Reg upper) {
  constexpr uint8_t kOddWords = 0b10101010;
  if (!set_.has_masks()) return Vector(X86::kVMix, longs, {lower, upper}, kOddWords);
  return Blend(longs.As(4), out_.MaskConstant(kOddWords * 0x101), upper, lower);
}

Reg Selection::SignsOfLongs(Layout longs, Reg a) {
  return set_.has_long_arithmetic ? Vector(X86::kVShrBy, longs, {a}, 63)
                                  : Vector(X86::kVGreater, longs, {Zero(), a});
}

Reg Selection::MultiplyLongs(Layout longs, Reg a, Reg b) {
  const auto times = [&](Reg x, Reg y) { return Vector(X86::kVUMulEven, longs, {x, y}); };
  const auto upper = [&](Reg x) { return Vector(X86::kVUShrBy, longs, {x}, 32); };
  const std::optional<uint64_t> constant = out_.LongIn(b);
  Reg cross = times(upper(a), b);
  if (!constant || *constant >> 32 != 0) {
    cross = Vector(X86::kVAdd, longs,
                   {cross, times(a, constant ? out_.Splat(*constant >> 32, 8) : upper(b))});
  }
  return Vector(X86::kVAdd, longs, {Vector(X86::kVShlBy, longs, {cross}, 32), times(a, b)});
}

Reg Selection::MultiplyHigh(Layout layout, Reg a, Reg b) {
  const Layout longs = layout.As(8);
  const auto emit = [&](X86 row, Reg x, Reg y) { return Vector(row, longs, {x, y}); };
  const auto upper = [&](Reg x) { return Vector(X86::kVUShrBy, longs, {x}, 32); };
  const std::optional<int64_t> constant = out_.LongIn(b);
  const Reg upper_a = upper(a);
  const Reg upper_b = constant ? out_.Splat(*constant >> 32, 4) : upper(b);
  if (layout.element == 4) {
    const Reg from_even = upper(emit(X86::kVMulEven, a, b));
    return MixHalves(longs, from_even, emit(X86::kVMulEven, upper_a, upper_b));
  }
  // The unsigned product by halves, less each factor where the other is negative.
  const auto product_plus = [&](Reg x, Reg y, Reg carry) {
    return emit(X86::kVAdd, emit(X86::kVUMulEven, x, y), carry);
  };
  const Reg first = product_plus(upper_a, b, upper(emit(X86::kVUMulEven, a, b)));
  const Reg second = product_plus(a, upper_b, emit(X86::kVAnd, first, out_.Splat(UINT32_MAX, 8)));
  Reg high = product_plus(upper_a, upper_b, emit(X86::kVAdd, upper(first), upper(second)));
  high = emit(X86::kVSub, high, emit(X86::kVAnd, SignsOfLongs(longs, a), b));
  if (constant) return *constant < 0 ? emit(X86::kVSub, high, a) : high;
  return emit(X86::kVSub, high, emit(X86::kVAnd, SignsOfLongs(longs, b), a));
}

Reg Selection::ShiftBy(Opcode opcode, Layout layout, Reg a, int count) {
  const bool is_bytes = layout.element == 1;
  if (opcode != Opcode::kShr) {
    const bool is_left = opcode == Opcode::kShl;
    const Reg shifted = Vector(is_left ? X86::kVShlBy : X86::kVUShrBy,
                               is_bytes ? layout.As(2) : layout, {a}, count);
    if (!is_bytes) return shifted;
    // Bytes shift in pairs, and must lose what comes from the other.
    return Vector(X86::kVAnd, layout,
                  {shifted, out_.Splat(is_left ? 0xFF << count : 0xFF >> count, 1)});
  }
  if (!is_bytes && (layout.element < 8 || set_.has_long_arithmetic)) {
    return Vector(X86::kVShrBy, layout, {a}, count);
  }
  if (count == 63) return SignsOfLongs(layout, a);
  const Reg sign_bit = out_.Splat(layout.sign_bit() >> count, layout.element);
  const Reg shifted = ShiftBy(Opcode::kUShr, layout, a, count);
  return Vector(X86::kVSub, layout, {Vector(X86::kVXor, layout, {shifted, sign_bit}), sign_bit});
}

Parts Selection::VectorShift(const Instruction& instruction) {
  const Opcode opcode = instruction.opcode;
  const auto [value, count, unused, no_mask] = instruction.in;
  const Layout own = LayoutOf(value);
  const int max_count = 8 * own.element - 1;
  if (source_.is_constant(count)) {
    const int bits = source_.registers[count].value.i32() & max_count;
    return EachPart(own.parts,
                    [&](int part) { return ShiftBy(opcode, own, PartsOf(value)[part], bits); });
  }
  // Bytes and shorts go by way of words.
  const Layout layout = LayoutFor(std::max(own.element, 4), lanes(value));
  const Parts values = Resize(PartsOf(value), own, layout.element, opcode == Opcode::kShr);
  const Parts counts = Resize(PartsOf(count), LayoutOf(count), layout.element);
  const Parts shifted = EachPart(layout.parts, [&](int part) {
    const auto emit = [&](X86 row, Reg x, Reg y) { return Vector(row, layout, {x, y}); };
    const Reg x = values[part];
    const Reg n =
        own.element < 4 ? emit(X86::kVAnd, counts[part], out_.Splat(max_count, 4)) : counts[part];
    if (opcode != Opcode::kShr)
      return emit(opcode == Opcode::kShl ? X86::kVShl : X86::kVUShr, x, n);
    if (layout.element == 4 || set_.has_long_arithmetic) return emit(X86::kVShr, x, n);
    // x >> n is ~(~x >>> n) for a negative x.
    const Reg sign = SignsOfLongs(layout, x);
    return emit(X86::kVXor, emit(X86::kVUShr, emit(X86::kVXor, x, sign), n), sign);
  });
  return Resize(shifted, layout, own.element);
}

// A quotient of 32-bit integers is never so close to a whole number that a double rounds it there.
Parts Selection::VectorDivision(const Instruction& instruction) {
  const Layout ints = LayoutOf(instruction.result);
  const Layout doubles = LayoutFor(8, ints.all_lanes());
  const Parts& a = PartsOf(instruction.in[0]);
  const Parts& b = PartsOf(instruction.in[1]);
  const Parts dividends = Convert(a, ints, 8, X86::kVFromInts, 8);
  const Parts divisors = Convert(b, ints, 8, X86::kVFromInts, 8);
  // Nor does an inverse that is this much too large carry it there, though it keeps a whole one
  // whole.
  const Reg inverse =
      values_[instruction.in[1]].is_uniform
          ? Vector(X86::kFDiv, doubles, {out_.Splat(Value::F64(1 + 0x1p-40).bits, 8), divisors[0]})
          : kNoReg;
  const Parts exact = EachPart(doubles.parts, [&](int part) {
    return inverse != kNoReg ? Vector(X86::kFMul, doubles, {dividends[part], inverse})
                             : Vector(X86::kFDiv, doubles, {dividends[part], divisors[part]});
  });
  const Parts quotients = Convert(exact, doubles, 4, X86::kVToInts, 8);
  if (instruction.opcode == Opcode::kDiv) return quotients;
  return EachPart(ints.parts, [&](int part) {
    return Vector(X86::kVSub, ints,
                  {a[part], Vector(X86::kVMul, ints, {quotients[part], b[part]})});
  });
}

Parts Selection::LaneByLane(const Instruction& instruction) {
  const Kind operand = KindOf(type(instruction.in[0]));
  const Kind result = KindOf(type(instruction.result));
  const Layout layout = LayoutOf(instruction.in[0]);
  const bool divides = instruction.in[1] != kNoReg;
  StoreParts(layout, Address{} + LaneBuffer::kIndices, PartsOf(instruction.in[0]));
  if (divides) {
    // An idle lane holds anything, whatever is known of the divisor, and IDIV traps on 0 and -1.
    StoreParts(layout, Address{} + LaneBuffer::kBases, EachPart(layout.parts, [&](int part) {
                 const Reg divisor = PartsOf(instruction.in[1])[part];
                 const Reg one = out_.Splat(1, 8);
                 const Reg next = Vector(X86::kVAdd, layout, {divisor, one});
                 const Reg traps =
                     IntegerComparison(Opcode::kBelow, layout, next, out_.Splat(2, 8));
                 return Blend(layout, traps, one, divisor);
               }));
  }
  for (int lane = 0; lane < layout.all_lanes(); ++lane) {
    const auto entry = [&](int32_t array, Kind kind) {
      return Address{} + (array + lane * SizeOf(kind));
    };
    const Reg a = ScalarLoad(entry(LaneBuffer::kIndices, operand), operand);
    const Reg b = divides ? ScalarLoad(entry(LaneBuffer::kBases, operand), operand) : kNoReg;
    ScalarStore(entry(LaneBuffer::kValues, result), result,
                ScalarArithmetic(instruction.opcode, TypeOf(result), TypeOf(operand), a, b));
  }
  return LoadParts(LayoutOf(instruction.result), Address{} + LaneBuffer::kValues);
}

// A scalar is the first lane of its register.
Parts Selection::OrRoutine(const Instruction& instruction) {
  const auto [value, x, y, routine] = instruction.in;
  const Layout layout = LayoutOf(value);
  const Parts parts = PartsOf(value);
  const Parts nans = EachPart(parts.count, [&](int part) {
    return FloatComparison(Opcode::kNe, layout, parts[part], parts[part]);
  });
  const Reg bits = LaneBits(nans, layout);
  StoreParts(layout, Address{} + LaneBuffer::kIndices, PartsOf(x));
  if (y != kNoReg) StoreParts(layout, Address{} + LaneBuffer::kBases, PartsOf(y));
  StoreParts(layout, Address{} + LaneBuffer::kValues, parts);
  const Reg address = out_.Immediate(source_.registers[routine].value.i64());
  out_.Emit(Bank::kNone, {X86::kCallEachLane}, {bits, address});
  return LoadParts(layout, Address{} + LaneBuffer::kValues);
}

}  // namespace sunda::amd64
