// Selection for loads, stores and atomics. An idle lane touches nothing, and a store never writes
// back what it read, since that could undo another thread's write.

#include <algorithm>
#include <bit>
#include <cstdint>
#include <optional>

#include "backends/amd64/selection.h"

namespace sunda::amd64 {
namespace {

X86 ConsecutiveLoad(Kind kind) {
  if (SizeOf(kind) == 1) return IsSigned(kind) ? X86::kVLoadI8 : X86::kVLoadU8;
  if (SizeOf(kind) == 2) return IsSigned(kind) ? X86::kVLoadI16 : X86::kVLoadU16;
  return X86::kVLoad;
}

// How many bytes of the array one part covers.
int32_t BytesPerPart(Kind kind) { return SizeOf(kind) == 8 ? kVectorBytes : 8 * SizeOf(kind); }

}  // namespace

// Of the first lane's element, if the index has a stride.
Address Selection::AddressOf(const Instruction& access) {
  Address address{Scalar(access.in[0]), kNoReg, access.kind, access.immediate};
  if (source_.is_constant(access.in[0])) {
    address.base =
        Converted(access.in[0], [&] { return Parts{{out_.InRegister(address.base)}, 1}; })[0];
  }
  const Reg index = access.in[1];
  if (index == kNoReg) return address;
  // An index that is not negative is an address as it stands: see machine_function.h. That of an
  // idle lane can be anything.
  const bool first_lane_may_be_idle = access.in[3] != kNoReg && StepOf(access) != 0;
  const auto extend = [&] { return Parts{{General(X86::kSignExtend, true, {Scalar(index)})}, 1}; };
  address.index = (access.flags & lir::kHasNaturalIndex) != 0 && !first_lane_may_be_idle
                      ? Scalar(index)
                      : Converted(index, extend)[0];
  return address;
}

Reg Selection::ScalarLoad(const Address& address, Kind kind) {
  if (IsFloat(TypeOf(kind))) return out_.Load(kVector, {X86::kFLoad, kind == Kind::kF64}, address);
  return out_.Load(kGeneral, IntegerLoad(kind), address);
}

void Selection::ScalarStore(const Address& address, Kind kind, Reg value) {
  out_.Store(
      IsFloat(TypeOf(kind)) ? MachineOp{X86::kFStore, kind == Kind::kF64} : IntegerStore(kind),
      address, value);
}

// a[i] += x is one instruction, if the load, the sum and the store follow each other.
bool Selection::AddInPlace(const Instruction& store) {
  if (index_ < block_begin_ + 2 || (store.kind != Kind::kI32 && store.kind != Kind::kI64)) {
    return false;
  }
  const Instruction& load = source_.code[index_ - 2];
  const Instruction& sum = source_.code[index_ - 1];
  const bool is_update = load.opcode == Opcode::kLoad && load.is_plain_access() &&
                         load.kind == store.kind && load.in[0] == store.in[0] &&
                         load.in[1] == store.in[1] && load.immediate == store.immediate &&
                         sum.opcode == Opcode::kAdd && sum.result == store.in[2] &&
                         std::ranges::count(sum.in, load.result) == 1;
  if (!is_update || values_[load.result].reads != 1 || values_[sum.result].reads != 1) return false;
  const Reg amount = sum.in[sum.in[0] == load.result ? 1 : 0];
  out_.Store({X86::kAddInPlace, store.kind == Kind::kI64}, AddressOf(store), Scalar(amount));
  return true;
}

// There are no masked accesses of bytes or shorts.
bool Selection::IsConsecutive(const Instruction& access) const {
  return SizeOf(access.kind) >= 4 ? source_.is_consecutive(access)
                                  : source_.is_whole_vector(access);
}

Parts Selection::Indices(const Instruction& access, int lanes) {
  const Reg index = access.in[1];
  if (index == kNoReg) {
    return EachPart(lanes / 8, [&](int /*part*/) { return out_.Splat(0, false); });
  }
  return this->lanes(index) > 1 ? PartsOf(index) : Broadcast(index, lanes);
}

const lir::Instruction* Selection::FoldableLoad(Reg reg) const {
  const Instruction* load = Definition(reg);
  return load != nullptr && load->opcode == Opcode::kLoad && values_[reg].reads == 1 &&
                 values_[reg].written_at + 1 == index_
             ? load
             : nullptr;
}

std::optional<Parts> Selection::LoadAsLongs(Reg reg) {
  const Instruction* load = FoldableLoad(reg);
  if (load == nullptr || !source_.is_whole_vector(*load)) return std::nullopt;
  const int size = SizeOf(load->kind);
  return EachPart(PartCount(lanes(reg), true), [&](int part) {
    return out_.Load(kVector, {size == 4 ? X86::kVLoadI32 : ConsecutiveLoad(load->kind), true},
                     AddressOf(*load) + 4 * size * part);
  });
}

Parts Selection::VectorLoad(const Instruction& load) {
  const bool wide = SizeOf(load.kind) == 8;
  const int count = PartCount(lanes(load.result), wide);
  const bool has_one_base = lanes(load.in[0]) == 1;
  if (const std::optional<Parts> joined = LoadWithNeighbours(load)) return *joined;
  if (load.in[3] == kNoReg && !IsConsecutive(load)) {
    const bool is_strided = has_one_base && StepOf(load) != 0;
    if (SizeOf(load.kind) >= 4 && (is_strided || !has_one_base)) return LoadScattered(load);
    if (is_strided) return LoadChannels(load);
  }
  if (!has_one_base) {
    AccessEachLane(X86::kLoadEachLane, load, lanes(load.result));
    return LoadFromScratch(count, ScratchArea::kValues);
  }
  if (!IsConsecutive(load)) return SizeOf(load.kind) < 4 ? GatherNarrow(load) : Gather(load);

  const Address first = AddressOf(load);
  return EachPart(count, [&](int part) {
    const Address address = first + part * BytesPerPart(load.kind);
    if (load.in[3] == kNoReg) return out_.Load(kVector, {ConsecutiveLoad(load.kind)}, address);
    return out_.Load(kVector, {X86::kVLoadMasked, wide}, address, Mask(load.in[3], wide)[part]);
  });
}

Parts Selection::Gather(const Instruction& load) {
  const bool wide = SizeOf(load.kind) == 8;
  const Parts indices = Indices(load, lanes(load.result));
  return EachPart(PartCount(lanes(load.result), wide), [&](int part) {
    Reg index = indices[wide ? part / 2 : part];
    if (wide && part % 2 == 1) index = Vector(X86::kVUpperHalf, false, {index}, 1);
    const Reg mask = load.in[3] == kNoReg ? kNoReg : Mask(load.in[3], wide)[part];
    return out_.Load(kVector, {X86::kVGather, wide},
                     {Scalar(load.in[0]), index, load.kind, load.immediate}, mask);
  });
}

// Gathers the aligned word around each element, which cannot reach into another page.
Parts Selection::GatherNarrow(const Instruction& load) {
  const int size = SizeOf(load.kind);
  const int log_size = std::countr_zero(static_cast<unsigned>(size));
  const Reg base = Scalar(load.in[0]);
  const Reg aligned = General(X86::kAnd, true, {base, out_.Immediate(-4)});
  const Reg skipped = General(X86::kUShrBy, false,
                              {General(X86::kAnd, false, {base, out_.Immediate(3)})}, log_size);
  const Reg offset = General(X86::kAdd, false, {skipped, out_.Immediate(load.immediate / size)});
  const Reg offsets = Vector(X86::kVBroadcast, false, {Vector(X86::kBitsToFloat, true, {offset})});

  const Parts indices = Indices(load, lanes(load.result));
  return EachPart(indices.count, [&](int part) {
    const Reg element = Vector(X86::kVAdd, false, {indices[part], offsets});
    const Reg word_index = Vector(X86::kVUShrBy, false, {element}, 2 - log_size);
    const Reg mask = load.in[3] == kNoReg ? kNoReg : Mask(load.in[3], false)[part];
    const Reg word = out_.Load(kVector, {X86::kVGather}, {aligned, word_index, Kind::kI32}, mask);
    // Up to the top of the word, then down again with the right extension.
    const Reg above = Vector(X86::kVAndNot, false, {element, out_.Splat(4 / size - 1, false)});
    const Reg top =
        Vector(X86::kVShl, false, {word, Vector(X86::kVShlBy, false, {above}, 3 + log_size)});
    return FromTopOfWord(top, load.kind);
  });
}

Reg Selection::FromTopOfWord(Reg words, Kind kind) {
  return Vector(IsSigned(kind) ? X86::kVShrBy : X86::kVUShrBy, false, {words},
                32 - 8 * SizeOf(kind));
}

void Selection::VectorStore(const Instruction& store) {
  if (StoreShorts(store) || StoreWithNeighbours()) return;
  const Parts& values = PartsOf(store.in[2]);
  if (!IsConsecutive(store) && store.in[3] == kNoReg) {
    StoreScattered(store);
    return;
  }
  if (!IsConsecutive(store)) {
    StoreToScratch(values, ScratchArea::kValues);
    AccessEachLane(X86::kStoreEachLane, store, lanes(store.in[2]));
    return;
  }

  const int size = SizeOf(store.kind);
  if (size < 4) {
    StoreChannels({&index_, 1});
    return;
  }
  const Address first = AddressOf(store);
  for (int part = 0; part < values.count; ++part) {
    const Address address = first + part * BytesPerPart(store.kind);
    if (store.in[3] != kNoReg) {
      out_.Store({X86::kVStoreMasked, size == 8}, address, values[part],
                 Mask(store.in[3], size == 8)[part]);
    } else {
      out_.Store({X86::kVStore}, address, values[part]);
    }
  }
}

Reg Selection::ScalarUpdate(const Instruction& update) {
  const X86 row = update.opcode == Opcode::kAtomicAdd  ? X86::kFetchAdd
                  : update.opcode == Opcode::kExchange ? X86::kExchange
                                                       : X86::kCompareExchange;
  return out_.Update({row, SizeOf(update.kind) == 8}, AddressOf(update), Scalar(update.in[2]),
                     Scalar(update.in[3]));
}

Parts Selection::VectorAdd(const Instruction& add) {
  const auto [base, index, value, mask] = add.in;
  const bool wide = SizeOf(add.kind) == 8;
  const Parts values = PartsOf(value);
  StoreToScratch(values, ScratchArea::kValues);
  if (lanes(base) > 1 ||
      (index != kNoReg && (lanes(index) > 1 || source_.registers[index].stride != 0))) {
    AccessEachLane(X86::kAddEachLane, add, lanes(value));
    return LoadFromScratch(values.count, ScratchArea::kValues);
  }

  // A counter is contended, so it is changed once for all lanes.
  const Reg total = General(X86::kSumLanes, wide, {LaneBits(mask, lanes(value))});
  const Reg old = out_.Update({X86::kFetchAdd, wide}, AddressOf(add), total);
  const Reg start = Vector(X86::kVBroadcast, wide, {Vector(X86::kBitsToFloat, true, {old})});
  const Parts sums = LoadFromScratch(values.count, ScratchArea::kValues);
  return EachPart(values.count, [&](int part) {
    return Vector(X86::kVAdd, wide, {start, Vector(X86::kVSub, wide, {sums[part], values[part]})});
  });
}

void Selection::AccessEachLane(X86 row, const Instruction& access, int lanes) {
  const bool has_one_base = this->lanes(access.in[0]) == 1;
  if (!has_one_base) StoreToScratch(PartsOf(access.in[0]), ScratchArea::kBases);
  StoreToScratch(Indices(access, lanes), ScratchArea::kIndices);
  const Reg bits = LaneBits(access.in[3], lanes);
  out_.Store({row},
             {has_one_base ? Scalar(access.in[0]) : kNoReg, bits, access.kind, access.immediate},
             kNoReg);
}

}  // namespace sunda::amd64
