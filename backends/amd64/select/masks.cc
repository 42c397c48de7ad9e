// Selection for masks. A part of one is a mask register where there are such, and otherwise a
// vector with all the bits of a lane set, or none.

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include "backends/amd64/select/selection.h"
#include "base/check.h"

namespace sunda::amd64 {
namespace {

// The op for a part that is in a mask register.
MachineOp MaskOp(X86 row, Layout layout) { return {row, std::max(layout.lanes / 8, 1)}; }

X86 MaskRow(lir::Opcode opcode) {
  switch (opcode) {
    case lir::Opcode::kAnd: return X86::kKAnd;
    case lir::Opcode::kOr: return X86::kKOr;
    case lir::Opcode::kXor: return X86::kKXor;
    default: SUNDA_UNREACHABLE();
  }
}

}  // namespace

// The element that masks most often meet, so that those that a loop carries are seldom converted.
int Selection::ChooseMaskElement() const {
  std::array<uint64_t, 9> votes{};
  for (const lir::Block& block : source_.blocks) {
    for (const Instruction& instruction : source_.instructions(block)) {
      const Reg result = instruction.result;
      if (result == kNoReg || lanes(result) == 1 || instruction.in[0] == kNoReg) continue;
      const Type operand = type(instruction.in[0]);
      if ((operand == Type::kBool) == (type(result) == Type::kBool)) continue;
      votes[ElementBytes(operand == Type::kBool ? type(result) : operand)] +=
          uint64_t{1} << 3 * std::min(block.loop_depth, 8U);
    }
  }
  const auto most = static_cast<int>(std::ranges::max_element(votes) - votes.begin());
  return most == 0 ? 4 : most;
}

int Selection::MaskElement(Reg mask) const {
  if (values_[mask].mask_element != 0) return values_[mask].mask_element;
  // Converting a mask costs less than spilling for it.
  constexpr int kMaxParts = 4;
  const int most = set_.has_masks() ? kMaxParts * set_.vector_bytes / lanes(mask) : 4;
  return std::min(usual_mask_element_, most);
}

Parts Selection::Mask(Reg reg, int element) {
  const Parts& parts = PartsOf(reg);
  const Layout from = LayoutOf(reg);
  if (from.element == element) return parts;
  const Layout to = LayoutFor(element, lanes(reg));
  if (IsUniform(reg)) return EachPart(to.parts, [&](int /*part*/) { return parts[0]; });
  return Converted(reg, element, [&] { return ConvertMask(parts, from, to); });
}

Parts Selection::ConvertMask(Parts parts, Layout from, Layout to) {
  if (!set_.has_masks()) {
    return to.element < from.element ? Pack(parts, from, to.element, /*is_mask=*/true)
                                     : Resize(parts, from, to.element, /*is_signed=*/true);
  }
  for (; from.lanes < to.lanes; from.lanes *= 2) {
    const X86 row = from.lanes == 8    ? X86::kKJoin8
                    : from.lanes == 16 ? X86::kKJoin16
                                       : X86::kKJoin32;
    parts = EachPart(parts.count / 2, [&](int part) {
      return out_.Emit(Bank::kMask, {row}, {parts[2 * part + 1], parts[2 * part]});
    });
  }
  return EachPart(to.parts, [&](int part) {
    const Reg whole = parts[part * to.lanes / from.lanes];
    const int below = part * to.lanes % from.lanes;
    return below == 0 ? whole : out_.Emit(Bank::kMask, MaskOp(X86::kKUShrBy, from), {whole}, below);
  });
}

void Selection::DefineMask(Reg reg, const Parts& parts, int element) {
  if (values_[reg].is_variable) {
    Define(reg, ConvertMask(parts, LayoutFor(element, lanes(reg)), LayoutOf(reg)));
  } else {
    values_[reg].mask_element = static_cast<uint8_t>(element);
    Define(reg, parts);
  }
}

void Selection::SelectMask(const Instruction& instruction) {
  const Reg result = instruction.result;
  const Reg first = instruction.in[0];
  if (instruction.opcode == Opcode::kMove) {
    const int element = MaskElement(values_[result].is_variable ? result : first);
    DefineMask(result, Mask(first, element), element);
  } else if (type(first) == Type::kBool) {
    MaskLogic(instruction);
  } else {
    const Layout layout = LayoutOf(first);
    const Parts parts = EachPartOf(instruction, [&](int /*part*/, Reg a, Reg b, Reg /*c*/) {
      return IsFloat(type(first)) ? FloatComparison(instruction.opcode, layout, a, b)
                                  : IntegerComparison(instruction.opcode, layout, a, b);
    });
    DefineMask(result, parts, layout.element);
  }
}

void Selection::MaskLogic(const Instruction& instruction) {
  Opcode opcode = instruction.opcode;
  Reg a = instruction.in[0];
  Reg b = instruction.in[1];
  const auto negated = [&](Reg reg) {
    const Instruction* definition = Definition(reg);
    return definition != nullptr && definition->opcode == Opcode::kNot ? definition->in[0] : kNoReg;
  };
  if (const Reg inner = negated(a); opcode == Opcode::kNot && inner != kNoReg) {
    DefineMask(instruction.result, PartsOf(inner), MaskElement(inner));
    return;
  }
  // a & !b is one instruction.
  for (int side = 0; side < 2 && opcode == Opcode::kAnd; ++side) {
    const Reg inner = negated(instruction.in[side]);
    if (inner == kNoReg) continue;
    opcode = Opcode::kAndNot;
    a = instruction.in[1 - side];
    b = inner;
  }
  if (b == kNoReg) b = a;
  const int element = IsUniform(b) || MaskElement(a) == MaskElement(b) ? MaskElement(a)
                      : IsUniform(a)                                   ? MaskElement(b)
                                     : MaskElement(instruction.result);
  const Layout layout = LayoutFor(element, lanes(a));
  const Parts left = Mask(a, element);
  const Parts right = Mask(b, element);
  const Parts parts = EachPart(layout.parts, [&](int part) {
    if (!set_.has_masks()) return IntegerArithmetic(opcode, layout, left[part], right[part]);
    const auto emit = [&](X86 row, std::initializer_list<Reg> inputs) {
      return out_.Emit(Bank::kMask, MaskOp(row, layout), inputs);
    };
    if (opcode == Opcode::kNot) return emit(X86::kKNot, {left[part]});
    if (opcode == Opcode::kAndNot) return emit(X86::kKAndNot, {right[part], left[part]});
    return emit(MaskRow(opcode), {left[part], right[part]});
  });
  DefineMask(instruction.result, parts, element);
}

Reg Selection::FloatComparison(Opcode opcode, Layout layout, Reg a, Reg b) {
  const auto compare = [&](Reg x, Reg y, int predicate) {
    return out_.Emit(mask_bank(), OpOn(X86::kFCompare, layout), {x, y}, predicate);
  };
  if (opcode == Opcode::kEq || opcode == Opcode::kNe) {
    return compare(a, b, opcode == Opcode::kEq ? kIsEqual : kIsNot | kIsEqual);
  }
  if (out_.function().is_constant(a)) {
    return compare(b, a, kQuiet | (opcode == Opcode::kLt ? kIsGreater : kIsGreaterOrEqual));
  }
  return compare(a, b, kQuiet | (opcode == Opcode::kLt ? kIsLess : kIsLessOrEqual));
}

// Folding leaves only Eq, Lt and Below.
Reg Selection::IntegerComparison(Opcode opcode, Layout layout, Reg a, Reg b) {
  SUNDA_CHECK(opcode == Opcode::kEq || opcode == Opcode::kLt || opcode == Opcode::kBelow);
  if (set_.has_masks()) {
    const MachineOp op = OpOn(opcode == Opcode::kBelow ? X86::kVUCompare : X86::kVCompare, layout);
    if (opcode == Opcode::kEq) return out_.Emit(Bank::kMask, op, {a, b}, kIsEqual);
    return out_.function().is_constant(a)
               ? out_.Emit(Bank::kMask, op, {b, a}, kIsNot | kIsLessOrEqual)
               : out_.Emit(Bank::kMask, op, {a, b}, kIsLess);
  }
  if (opcode == Opcode::kEq) return Vector(X86::kVEqual, layout, {a, b});
  const auto as_signed = [&](Reg x) {
    if (opcode == Opcode::kLt) return x;
    return Vector(X86::kVXor, layout, {x, out_.Splat(layout.sign_bit(), layout.element)});
  };
  return Vector(X86::kVGreater, layout, {as_signed(b), as_signed(a)});
}

Reg Selection::Blend(Layout layout, Reg mask, Reg if_set, Reg if_clear) {
  if (set_.has_masks()) return Vector(X86::kVChoose, layout, {mask, if_clear, if_set});
  // A scalar's mask may be no more than a sign.
  if (layout.lanes > 1 && out_.machine().IsZeroVector(if_clear)) {
    return Vector(X86::kVAnd, layout, {mask, if_set});
  }
  return Vector(layout.element < 4 ? X86::kVBlendBytes : X86::kVBlend, layout,
                {mask, if_clear, if_set});
}

void Selection::TestMask(Reg mask) {
  // A vector is tested whole, so the mask has to fill one.
  const Layout layout =
      LayoutOf(mask).bytes() < kBlockBytes ? LayoutFor(2, lanes(mask)) : LayoutOf(mask);
  const Parts parts = Mask(mask, layout.element);
  const int tested_last = set_.has_masks() && parts.count > 1 ? 1 : 0;
  Reg any = parts[0];
  for (int part = 1; part < parts.count - tested_last; ++part) {
    any = set_.has_masks() ? out_.Emit(Bank::kMask, MaskOp(X86::kKOr, layout), {any, parts[part]})
                           : Vector(X86::kVOr, layout, {any, parts[part]});
  }
  out_.Emit(Bank::kNone, set_.has_masks() ? MaskOp(X86::kKTest, layout) : OpOn(X86::kVTest, layout),
            {any, tested_last == 1 ? parts[parts.count - 1] : any});
}

// An absent mask has every lane.
Reg Selection::LaneBits(Reg mask, int lanes) {
  if (mask == kNoReg) return out_.Immediate(static_cast<int64_t>(UINT64_MAX >> (64 - lanes)));
  int element = set_.has_masks() ? 1 : MaskElement(mask);
  // No instruction collects the signs of shorts, or of half a block.
  if (!set_.has_masks() && element < 4) element = lanes < kBlockBytes ? 4 : 1;
  return LaneBits(Mask(mask, element), LayoutFor(element, lanes));
}

Reg Selection::LaneBits(const Parts& mask, Layout layout) {
  const MachineOp op = set_.has_masks()      ? MaskOp(X86::kKToBits, layout)
                       : layout.element == 1 ? OpOn(X86::kVByteSigns, layout)
                                             : OpOn(X86::kVSigns, layout);
  Reg bits = out_.Emit(Bank::kGeneral, op, {mask[0]});
  for (int part = 1; part < mask.count; ++part) {
    const Reg more = out_.Emit(Bank::kGeneral, op, {mask[part]});
    bits = General(X86::kOr, true, {bits, General(X86::kShlBy, true, {more}, layout.lanes * part)});
  }
  return layout.lanes == 1 ? General(X86::kAnd, false, {bits, out_.Immediate(1)}) : bits;
}

// Each lane counts the bits below its own, of the 32 that it is among, and adds those before them.
Parts Selection::Ranks(Reg mask) {
  constexpr int kWordBits = 32;
  const Layout layout = LayoutFor(4, lanes(mask));
  const Reg bits = LaneBits(mask, lanes(mask));
  Reg word = BroadcastGeneral(bits, layout);
  Reg before = kNoReg;
  return EachPart(layout.parts, [&](int part) {
    const int first = part * layout.lanes;
    if (first == kWordBits) {
      before = BroadcastGeneral(General(X86::kCountBits, false, {bits}), layout);
      word = BroadcastGeneral(General(X86::kUShrBy, true, {bits}, kWordBits), layout);
    }
    const VectorBits below = EachElement(
        4, layout.bytes(), [&](int lane) { return (1U << (first + lane) % kWordBits) - 1; });
    const Reg ranks = CountBits(layout, Vector(X86::kVAnd, layout, {word, out_.Pooled(below)}));
    return before == kNoReg ? ranks : Vector(X86::kVAdd, layout, {ranks, before});
  });
}

}  // namespace sunda::amd64
