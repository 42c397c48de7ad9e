// Moving values between lanes, between sizes of element, and from general registers.

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

#include "backends/amd64/select/selection.h"

namespace sunda::amd64 {

X86 Selection::Extension(int from, bool is_signed) {
  if (from == 1) return is_signed ? X86::kVFromI8 : X86::kVFromU8;
  if (from == 2) return is_signed ? X86::kVFromI16 : X86::kVFromU16;
  return is_signed ? X86::kVFromI32 : X86::kVFromU32;
}

Parts Selection::VectorConversion(const Instruction& instruction) {
  const Reg input = instruction.in[0];
  const Parts& parts = PartsOf(input);
  const Layout layout = LayoutOf(input);
  const Type from = type(input);
  const Type to = type(instruction.result);
  const int element = ElementBytes(to);
  if (instruction.opcode == Opcode::kBitcast) return parts;
  if (IsInteger(from) && IsInteger(to)) {
    const bool is_signed = instruction.opcode == Opcode::kConvert;
    const Instruction* load = FoldableLoad(input);
    if (load != nullptr && from == Type::kI32 && to == Type::kI64 && is_signed &&
        source_.is_whole_vector(*load)) {
      return LoadConsecutive(*load, element);
    }
    return Resize(parts, layout, element, is_signed);
  }
  const auto convert = [&](X86 row) {
    return Convert(parts, layout, element, row, IsFloat(to) ? element : layout.element);
  };
  if (IsFloat(from) && IsFloat(to)) {
    return convert(to == Type::kF64 ? X86::kVToDoubles : X86::kVToFloats);
  }
  if (from == Type::kI32) return convert(X86::kVFromInts);
  if (to == Type::kI32) return convert(X86::kVToInts);
  if (set_.has_long_arithmetic) return convert(IsFloat(to) ? X86::kVFromLongs : X86::kVToLongs);
  if (to != Type::kF64) return LaneByLane(instruction);

  // Both halves convert exactly, the lower one by way of 2^52, and the sum rounds once.
  const Reg bias = out_.Splat(Value::F64(0x1p52).bits, 8);
  const Reg odd_words = out_.Pooled(EachElement(4, kBlockBytes, [](int k) { return 2 * k + 1; }));
  return EachPart(parts.count, [&](int part) {
    const Reg upper = Vector(X86::kVFromInts, layout,
                             {Vector(X86::kVPermuteInts, layout, {odd_words, parts[part]})});
    const Reg lower = Vector(X86::kFSub, layout, {MixHalves(layout, parts[part], bias), bias});
    return FloatArithmetic(Opcode::kFma, layout, upper, out_.Splat(Value::F64(0x1p32).bits, 8),
                           lower);
  });
}

Parts Selection::Broadcast(Reg reg, Layout layout) {
  const Instruction* load = FoldableLoad(reg);
  Reg all = kNoReg;
  if (type(reg) == Type::kBool) {
    // It fills the register, so that it suits any element.
    const Reg bits = General(X86::kNeg, true, {Scalar(reg)});
    all = set_.has_masks() ? out_.Emit(Bank::kMask, {X86::kKFromBits}, {bits})
                           : BroadcastGeneral(bits, LayoutFor(4, kMaxLanes));
  } else if (load != nullptr && SizeOf(load->kind) >= layout.element) {
    all = out_.Load(Bank::kVector, OpOn(X86::kVBroadcast, layout), AddressOf(*load));
  } else {
    all = IsFloat(type(reg)) ? Vector(X86::kVBroadcast, layout, {Scalar(reg)})
                             : BroadcastGeneral(Scalar(reg), layout);
  }
  const auto stride = static_cast<uint32_t>(source_.registers[reg].stride);
  return EachPart(layout.parts, [&](int part) {
    if (stride == 0) return all;
    const VectorBits offsets = EachElement(layout.element, layout.bytes(), [&](int lane) {
      return (part * layout.lanes + lane) * stride;
    });
    return Vector(X86::kVAdd, layout, {all, out_.Pooled(offsets)});
  });
}

Reg Selection::BroadcastGeneral(Reg general, Layout layout) {
  if (set_.has_permutes) return Vector(X86::kVBroadcastBits, layout, {general});
  return Vector(X86::kVBroadcast, layout,
                {out_.Emit(Bank::kVector, {X86::kBitsToFloat}, {general})});
}

// A register that starts with those lanes, which are a power of two and aligned to it.
Reg Selection::Slice(const Parts& parts, Layout layout, int first_lane, int lanes) {
  Reg reg = parts[first_lane / layout.lanes];
  const int offset = first_lane % layout.lanes * layout.element;
  if (offset == 0) return reg;
  if (lanes * layout.element > kBlockBytes) return Vector(X86::kVUpperHalf, layout, {reg});
  if (offset >= kBlockBytes) reg = Vector(X86::kVBlock, layout, {reg}, offset / kBlockBytes);
  if (offset % kBlockBytes == 0) return reg;
  return out_.Emit(Bank::kVector, {X86::kVDropBytes, 1, kBlockBytes}, {reg}, offset % kBlockBytes);
}

// One register of `count` pieces, which are made in order. Each starts a register.
Reg Selection::Join(int piece_bytes, int first, int count, absl::FunctionRef<Reg(int)> make_piece) {
  if (count == 1) return make_piece(first);
  const Reg lower = Join(piece_bytes, first, count / 2, make_piece);
  const Reg upper = Join(piece_bytes, first + count / 2, count / 2, make_piece);
  const int half = piece_bytes * count / 2;
  const X86 row = half == 4    ? X86::kVJoin4
                  : half == 8  ? X86::kVJoin8
                  : half == 16 ? X86::kVJoin16
                               : X86::kVJoin32;
  return Vector(row, {1, 2 * half, 1}, {lower, upper});
}

// `row` makes elements of `to` bytes. Its narrower side is the start of a register.
Parts Selection::Convert(const Parts& parts, Layout from, int to, X86 row, int op_element) {
  const Layout layout = LayoutFor(to, from.all_lanes());
  const MachineOp op{row, op_element, std::max(from.length(), layout.length())};
  const int pieces = std::max(layout.lanes / from.lanes, 1);
  const int lanes = layout.lanes / pieces;
  return EachPart(layout.parts, [&](int part) {
    return Join(lanes * to, part * pieces, pieces, [&](int piece) {
      return out_.Emit(Bank::kVector, op, {Slice(parts, from, piece * lanes, lanes)});
    });
  });
}

// Extends or wraps integers.
Parts Selection::Resize(const Parts& parts, Layout from, int to, bool is_signed) {
  if (to == from.element) return parts;
  if (to > from.element) return Convert(parts, from, to, Extension(from.element, is_signed), to);
  if (!set_.has_permutes) return Pack(parts, from, to, /*is_mask=*/false);
  const Layout layout = LayoutFor(to, from.all_lanes());
  return EachPart(layout.parts, [&](int part) {
    return Pick(parts.regs, from.As(to), layout.lanes,
                [&](int lane) { return (part * layout.lanes + lane) * (from.element / to); });
  });
}

// Halves the elements until they have `to` bytes. Packing saturates, so the rest is cleared first.
Parts Selection::Pack(Parts parts, Layout from, int to, bool is_mask) {
  if (!is_mask && to < 4) {
    const Reg low_bits = out_.Splat((1 << 8 * to) - 1, from.element);
    parts = EachPart(parts.count,
                     [&](int part) { return Vector(X86::kVAnd, from, {parts[part], low_bits}); });
  }
  for (; from.element > to; from = LayoutFor(from.element / 2, from.all_lanes())) {
    const X86 row = from.element == 8   ? X86::kVShuffle
                    : is_mask           ? X86::kVPackMasks
                    : from.element == 4 ? X86::kVPackInts
                                        : X86::kVPackShorts;
    parts = EachPart((parts.count + 1) / 2, [&](int part) {
      const Reg second = parts[std::min(2 * part + 1, parts.count - 1)];
      const Reg packed = Vector(row, from, {parts[2 * part], second}, 0b10'00'10'00);
      if (from.bytes() == kBlockBytes) return packed;
      return Vector(X86::kVPermuteLongs, from, {packed}, 0b11'01'10'00);
    });
  }
  return parts;
}

// A register whose lanes are the elements that `index_of` names, counting through all the sources.
// A lane with a negative index gets anything. Each source after the first takes one permutation.
Reg Selection::Pick(std::span<const Reg> sources, Layout source, int lanes,
                    absl::FunctionRef<int(int)> index_of) {
  const int element = source.element;
  const Layout layout{element, std::max(source.length() / element, lanes), 1};
  std::array<int, kMaxLanes> from{};   // By lane: the source.
  std::array<int, kMaxLanes> place{};  // Its element, or the lane's own once it is in `all`.
  for (int lane = 0; lane < lanes; ++lane) {
    const int index = index_of(lane);
    from[lane] = index < 0 ? -1 : index / source.lanes;
    place[lane] = index < 0 ? 0 : index % source.lanes;
  }
  const auto order = [&](int second) {
    return out_.Pooled(EachElement(element, lanes * element, [&](int lane) {
      return from[lane] > second ? 0 : place[lane] + (from[lane] == second ? layout.lanes : 0);
    }));
  };
  const std::span<const int> needed(from.data(), lanes);
  const int last = std::ranges::max(needed);
  Reg all = kNoReg;
  int taken = 0;
  for (int next = 0; next <= last; ++next) {
    if (std::ranges::find(needed, next) == needed.end()) continue;
    if (taken++ == 0) {
      all = sources[next];
      continue;
    }
    all = Vector(X86::kVPermuteTwo, layout, {all, order(next), sources[next]});
    for (int lane = 0; lane < lanes; ++lane) {
      if (from[lane] <= next) place[lane] = lane;
    }
  }
  return taken > 1 ? all : Vector(X86::kVPermute, layout, {order(last + 1), all});
}

}  // namespace sunda::amd64
