// Selection for accesses to elements that are not side by side. Where every lane makes one, a plain
// access for each beats a scatter, a loop over the lanes, and a gather of addresses known
// beforehand.

#include <algorithm>
#include <bit>
#include <cstdint>

#include "backends/amd64/select/selection.h"

namespace sunda::amd64 {

Layout Selection::WordsOf(const Instruction& access) const {
  const Reg value = access.opcode == Opcode::kLoad ? access.result : access.in[2];
  return LayoutFor(std::max(SizeOf(access.kind), 4), lanes(value));
}

Parts Selection::Indices(const Instruction& access) {
  const Reg index = access.in[1];
  const Layout layout = LayoutFor(4, WordsOf(access).all_lanes());
  if (index == kNoReg) return EachPart(layout.parts, [&](int /*part*/) { return Zero(); });
  return lanes(index) > 1 ? PartsOf(index) : Broadcast(index, layout);
}

// A gather or a scatter clears its mask as it goes. This is no Move, which might be left out.
Reg Selection::MaskToUseUp(const Instruction& access, int part) {
  const Layout words = WordsOf(access);
  if (access.mask() == kNoReg) {
    return out_.InRegister(
        set_.has_masks() ? out_.MaskConstant(UINT64_MAX) : out_.Splat(UINT64_MAX, 8),
        words.bytes());
  }
  const Reg mask = Mask(access.mask(), words.element)[part];
  return set_.has_masks() ? out_.Emit(Bank::kMask, {X86::kKMov, 8}, {mask})
                          : Vector(X86::kVMov, words, {mask});
}

void Selection::StageAddresses(const Instruction& access) {
  const auto [base, index, value, mask] = access.in;
  if (lanes(base) > 1) StoreParts(LayoutOf(base), Address{} + LaneBuffer::kBases, PartsOf(base));
  if (index != kNoReg && lanes(index) > 1) {
    StoreParts(LayoutOf(index), Address{} + LaneBuffer::kIndices, PartsOf(index));
  }
}

Address Selection::AddressOfLane(const Instruction& access, int lane) {
  const auto [base, index, value, mask] = access.in;
  Instruction uniform_part = access;
  if (index != kNoReg && lanes(index) > 1) uniform_part.in[1] = kNoReg;
  Address address = AddressOf(uniform_part);
  if (lanes(base) > 1) {
    address.base = ScalarLoad(Address{} + (LaneBuffer::kBases + 8 * lane), Kind::kI64);
  }
  if (index == kNoReg) return address;
  if (lanes(index) == 1) return address + lane * StepOf(access);
  address.index = ScalarLoad(Address{} + (LaneBuffer::kIndices + 4 * lane), Kind::kI32);
  if ((access.flags & lir::kHasNaturalIndex) == 0) {
    address.index = General(X86::kSignExtend, true, {address.index});
  }
  return address;
}

int32_t Selection::StepOf(const Instruction& access) const {
  return access.in[1] == kNoReg ? 0 : source_.registers[access.in[1]].stride * SizeOf(access.kind);
}

// `address_of` is asked for each piece in turn, of 4, 8 or 16 bytes.
Reg Selection::LoadPieces(int piece_bytes, int bytes, absl::FunctionRef<Address(int)> address_of) {
  if (piece_bytes < kBlockBytes) {
    return Join(piece_bytes, 0, bytes / piece_bytes, [&](int piece) {
      return out_.Load(Bank::kVector, {X86::kFLoad, piece_bytes}, address_of(piece));
    });
  }
  constexpr int kPairBytes = 2 * kBlockBytes;
  return Join(kPairBytes, 0, bytes / kPairBytes, [&](int pair) {
    const Reg lower = out_.Load(Bank::kVector, {X86::kVMov, 4, kBlockBytes}, address_of(2 * pair));
    return out_.Load(Bank::kVector, {X86::kVJoin16, 4, kPairBytes}, address_of(2 * pair + 1),
                     kNoReg, lower);
  });
}

Parts Selection::LoadScattered(const Instruction& load) {
  const int size = SizeOf(load.kind);
  const Layout words = WordsOf(load);
  const bool has_one_base = lanes(load.in[0]) == 1;
  if (load.mask() == kNoReg && size >= 4 && (!has_one_base || StepOf(load) != 0)) {
    StageAddresses(load);
    return EachPart(words.parts, [&](int part) {
      return LoadPieces(size, words.bytes(),
                        [&](int lane) { return AddressOfLane(load, part * words.lanes + lane); });
    });
  }
  if (has_one_base) return size < 4 ? GatherNarrow(load) : Gather(load);
  AccessEachLane(X86::kLoadEachLane, load);
  return LoadParts(words, Address{} + LaneBuffer::kValues);
}

Parts Selection::Gather(const Instruction& load) {
  const Layout words = WordsOf(load);
  const Parts indices = Indices(load);
  return EachPart(words.parts, [&](int part) {
    const Reg index =
        Slice(indices, LayoutFor(4, words.all_lanes()), part * words.lanes, words.lanes);
    return out_.Load(Bank::kVector, OpOn(X86::kVGather, words),
                     {Scalar(load.in[0]), index, load.kind, load.immediate},
                     MaskToUseUp(load, part));
  });
}

// Gathers the aligned word around each element, which cannot reach into another page.
Parts Selection::GatherNarrow(const Instruction& load) {
  const int size = SizeOf(load.kind);
  const int log_size = std::countr_zero(static_cast<unsigned>(size));
  const Layout words = WordsOf(load);
  const Reg base = Scalar(load.in[0]);
  const Reg aligned = General(X86::kAnd, true, {base, out_.Immediate(-4)});
  const Reg skipped = General(X86::kUShrBy, false,
                              {General(X86::kAnd, false, {base, out_.Immediate(3)})}, log_size);
  const Reg offsets = BroadcastGeneral(
      General(X86::kAdd, false, {skipped, out_.Immediate(load.immediate / size)}), words);

  const Parts indices = Indices(load);
  return EachPart(words.parts, [&](int part) {
    const Reg element = Vector(X86::kVAdd, words, {indices[part], offsets});
    const Reg word_index = Vector(X86::kVUShrBy, words, {element}, 2 - log_size);
    const Reg word = out_.Load(Bank::kVector, OpOn(X86::kVGather, words),
                               {aligned, word_index, Kind::kI32}, MaskToUseUp(load, part));
    // Up to the top of the word, then down again with the right extension.
    const Reg above = Vector(X86::kVAndNot, words, {element, out_.Splat(4 / size - 1, 4)});
    const Reg top =
        Vector(X86::kVShl, words, {word, Vector(X86::kVShlBy, words, {above}, 3 + log_size)});
    return FromTopOfWord(words, top, load.kind);
  });
}

Reg Selection::FromTopOfWord(Layout words, Reg part, Kind kind) {
  return Vector(IsSigned(kind) ? X86::kVShrBy : X86::kVUShrBy, words, {part},
                32 - 8 * SizeOf(kind));
}

// Lowest lane first, as the items' order has it. A scatter keeps that order too.
void Selection::StoreScattered(const Instruction& store) {
  const auto [base, index, value, mask] = store.in;
  const Layout words = WordsOf(store);
  const Parts values = Resize(PartsOf(value), LayoutOf(value), words.element);
  if (mask != kNoReg && set_.has_scatters && SizeOf(store.kind) >= 4 && lanes(base) == 1) {
    const Parts indices = Indices(store);
    for (int part = 0; part < words.parts; ++part) {
      const Reg slice =
          Slice(indices, LayoutFor(4, words.all_lanes()), part * words.lanes, words.lanes);
      out_.Store(OpOn(X86::kVScatter, words), {Scalar(base), slice, store.kind, store.immediate},
                 values[part], MaskToUseUp(store, part));
    }
    return;
  }
  const Address buffer = Address{} + LaneBuffer::kValues;
  StoreParts(words, buffer, values);
  if (mask != kNoReg) {
    AccessEachLane(X86::kStoreEachLane, store);
    return;
  }
  StageAddresses(store);
  for (int lane = 0; lane < words.all_lanes(); ++lane) {
    const Reg word =
        ScalarLoad(buffer + words.element * lane, words.element == 8 ? Kind::kI64 : Kind::kI32);
    out_.Store(IntegerStore(store.kind), AddressOfLane(store, lane), word);
  }
}

void Selection::AccessEachLane(X86 row, const Instruction& access) {
  const Reg base = access.in[0];
  const int count = WordsOf(access).all_lanes();
  if (lanes(base) > 1) StoreParts(LayoutOf(base), Address{} + LaneBuffer::kBases, PartsOf(base));
  StoreParts(LayoutFor(4, count), Address{} + LaneBuffer::kIndices, Indices(access));
  const Reg bits = LaneBits(access.mask(), count);
  out_.Store({row}, {lanes(base) > 1 ? kNoReg : Scalar(base), bits, access.kind, access.immediate},
             kNoReg);
}

}  // namespace sunda::amd64
