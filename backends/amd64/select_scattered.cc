// Selection for accesses that every lane makes, to elements that are not side by side. A plain
// access for each lane beats a gather, and a loop over the lanes.

#include <cstdint>

#include "backends/amd64/selection.h"

namespace sunda::amd64 {

void Selection::StageAddresses(const Instruction& access) {
  const auto [base, index, value, mask] = access.in;
  if (lanes(base) > 1) StoreToScratch(PartsOf(base), ScratchArea::kBases);
  if (index != kNoReg && lanes(index) > 1) StoreToScratch(PartsOf(index), ScratchArea::kIndices);
}

Address Selection::AddressOfLane(const Instruction& access, int lane) {
  const auto [base, index, value, mask] = access.in;
  Instruction uniform_part = access;
  if (index != kNoReg && lanes(index) > 1) uniform_part.in[1] = kNoReg;
  Address address = AddressOf(uniform_part);
  if (lanes(base) > 1) {
    address.base = ScalarLoad(Address{} + (ScratchArea::kBases + 8 * lane), Kind::kI64);
  }
  if (index == kNoReg) return address;
  if (lanes(index) == 1) return address + lane * StepOf(access);
  address.index = ScalarLoad(Address{} + (ScratchArea::kIndices + 4 * lane), Kind::kI32);
  if ((access.flags & lir::kHasNaturalIndex) == 0) {
    address.index = General(X86::kSignExtend, true, {address.index});
  }
  return address;
}

int32_t Selection::StepOf(const Instruction& access) const {
  return access.in[1] == kNoReg ? 0 : source_.registers[access.in[1]].stride * SizeOf(access.kind);
}

// `address_of` is asked for each piece in turn, of 4, 8 or 16 bytes.
Reg Selection::LoadPieces(int piece_bytes, absl::FunctionRef<Address(int)> address_of) {
  if (piece_bytes == 16) {
    const Reg lower = out_.Load(kVector, {X86::kVLoadHalf}, address_of(0));
    return out_.Load(kVector, {X86::kVLoadUpperHalf}, address_of(1), lower);
  }
  const MachineOp broadcast{X86::kVLoadOne, piece_bytes == 8};
  const int words = piece_bytes / 4;
  Reg all = out_.Load(kVector, broadcast, address_of(0));
  for (int piece = 1; piece * piece_bytes < kVectorBytes; ++piece) {
    const Reg next = out_.Load(kVector, broadcast, address_of(piece));
    all = Vector(X86::kVMix, false, {all, next}, ((1 << words) - 1) << (piece * words));
  }
  return all;
}

Parts Selection::LoadScattered(const Instruction& load) {
  const int size = SizeOf(load.kind);
  StageAddresses(load);
  return EachPart(PartCount(lanes(load.result), size == 8), [&](int part) {
    return LoadPieces(
        size, [&](int lane) { return AddressOfLane(load, part * kVectorBytes / size + lane); });
  });
}

// Lowest lane first, as the items' order has it.
void Selection::StoreScattered(const Instruction& store) {
  const Kind word = SizeOf(store.kind) == 8 ? Kind::kI64 : Kind::kI32;
  StoreToScratch(PartsOf(store.in[2]), ScratchArea::kValues);
  StageAddresses(store);
  for (int lane = 0; lane < lanes(store.in[2]); ++lane) {
    const Reg value = ScalarLoad(Address{} + (ScratchArea::kValues + SizeOf(word) * lane), word);
    out_.Store(IntegerStore(store.kind), AddressOfLane(store, lane), value);
  }
}

}  // namespace sunda::amd64
