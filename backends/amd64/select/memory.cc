// Selection for loads, stores and atomics. An idle lane touches nothing, and a store never writes
// back what it read, since that could undo another thread's write.

#include <algorithm>
#include <cstdint>
#include <optional>

#include "backends/amd64/select/selection.h"

namespace sunda::amd64 {

// Of the first lane's element, if the index has a stride.
Address Selection::AddressOf(const Instruction& access) {
  Address address{Scalar(access.in[0]), kNoReg, access.kind, access.immediate};
  if (source_.is_constant(access.in[0])) {
    address.base =
        Converted(access.in[0], 8, [&] { return Parts{{out_.InRegister(address.base)}, 1}; })[0];
  }
  const Reg index = access.in[1];
  if (index == kNoReg) return address;
  // An index that is not negative is an address as it stands: see machine_function.h. That of an
  // idle lane can be anything.
  const bool first_lane_may_be_idle = access.mask() != kNoReg && StepOf(access) != 0;
  const auto extend = [&] { return Parts{{General(X86::kSignExtend, true, {Scalar(index)})}, 1}; };
  address.index = (access.flags & lir::kHasNaturalIndex) != 0 && !first_lane_may_be_idle
                      ? Scalar(index)
                      : Converted(index, 8, extend)[0];
  return address;
}

Reg Selection::ScalarLoad(const Address& address, Kind kind) {
  if (IsFloat(TypeOf(kind))) return out_.Load(Bank::kVector, {X86::kFLoad, SizeOf(kind)}, address);
  return out_.Load(Bank::kGeneral, IntegerLoad(kind), address);
}

void Selection::ScalarStore(const Address& address, Kind kind, Reg value) {
  out_.Store(IsFloat(TypeOf(kind)) ? MachineOp{X86::kFStore, SizeOf(kind)} : IntegerStore(kind),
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
  out_.Store({X86::kAddInPlace, SizeOf(store.kind)}, AddressOf(store), Scalar(amount));
  return true;
}

const lir::Instruction* Selection::FoldableLoad(Reg reg) const {
  const Instruction* load = Definition(reg);
  return load != nullptr && load->opcode == Opcode::kLoad && values_[reg].reads == 1 &&
                 values_[reg].written_at + 1 == index_
             ? load
             : nullptr;
}

// Touches the bytes of one part and no others. Only eight bytes, or a double, fill less than a
// block. The bits that a mask has beyond their lanes must then be cleared.
Reg Selection::LoadPart(Layout layout, const Address& address, Reg mask) {
  const bool is_short = layout.bytes() < kBlockBytes;
  if (mask == kNoReg) {
    return out_.Load(Bank::kVector, is_short ? MachineOp{X86::kFLoad, 8} : OpOn(X86::kVMov, layout),
                     address);
  }
  if (is_short) mask = out_.Emit(Bank::kMask, {X86::kKMov, 1}, {mask});
  return out_.Load(Bank::kVector, OpOn(X86::kVLoadMasked, layout), address, mask);
}

void Selection::StorePart(Layout layout, const Address& address, Reg value, Reg mask) {
  const bool is_short = layout.bytes() < kBlockBytes;
  if (mask == kNoReg) {
    out_.Store(is_short ? MachineOp{X86::kFStore, 8} : OpOn(X86::kVStore, layout), address, value);
    return;
  }
  if (is_short) mask = out_.Emit(Bank::kMask, {X86::kKMov, 1}, {mask});
  out_.Store(OpOn(X86::kVStoreMasked, layout), address, value, mask);
}

Parts Selection::LoadParts(Layout layout, const Address& address) {
  return EachPart(layout.parts,
                  [&](int part) { return LoadPart(layout, address + part * layout.bytes()); });
}

void Selection::StoreParts(Layout layout, const Address& address, const Parts& parts) {
  for (int part = 0; part < parts.count; ++part) {
    StorePart(layout, address + part * layout.bytes(), parts[part]);
  }
}

// Bytes and shorts can be masked only by a mask register.
bool Selection::IsConsecutive(const Instruction& access) const {
  return SizeOf(access.kind) >= 4 || set_.has_masks() ? source_.is_consecutive(access)
                                                      : source_.is_whole_vector(access);
}

Parts Selection::LoadConsecutive(const Instruction& load, int element) {
  const int size = SizeOf(load.kind);
  const Layout layout = LayoutFor(element, lanes(load.result));
  const Address first = AddressOf(load);
  return EachPart(layout.parts, [&](int part) {
    const Address address = first + part * layout.lanes * size;
    const Reg mask = load.mask() == kNoReg ? kNoReg : Mask(load.mask(), element)[part];
    if (size == element) return LoadPart(layout, address, mask);
    MachineOp op = OpOn(Extension(size, size == 4 || IsSigned(load.kind)), layout);
    if (mask != kNoReg) op.masking = Masking::kZero;
    return out_.Load(Bank::kVector, op, address, mask);
  });
}

Parts Selection::VectorLoad(const Instruction& load) {
  const int element = ElementBytes(type(load.result));
  if (IsConsecutive(load)) return LoadConsecutive(load, element);
  if (const std::optional<Parts> joined = LoadWithNeighbours(load)) return *joined;
  return Resize(LoadScattered(load), WordsOf(load), element);
}

void Selection::VectorStore(const Instruction& store) {
  if (!IsConsecutive(store)) {
    if (!StoreWithNeighbours()) StoreScattered(store);
    return;
  }
  const auto [base, index, value, mask] = store.in;
  const Layout layout = LayoutFor(SizeOf(store.kind), lanes(value));
  const Parts values = Resize(PartsOf(value), LayoutOf(value), layout.element);
  const Address first = AddressOf(store);
  for (int part = 0; part < layout.parts; ++part) {
    StorePart(layout, first + part * layout.bytes(), values[part],
              mask == kNoReg ? kNoReg : Mask(mask, layout.element)[part]);
  }
}

Reg Selection::ScalarUpdate(const Instruction& update) {
  const X86 row = update.opcode == Opcode::kAtomicAdd  ? X86::kFetchAdd
                  : update.opcode == Opcode::kExchange ? X86::kExchange
                                                       : X86::kCompareExchange;
  return out_.Update({row, SizeOf(update.kind)}, AddressOf(update), Scalar(update.in[2]),
                     Scalar(update.expected()));
}

Parts Selection::VectorAtomicAdd(const Instruction& add) {
  const auto [base, index, value, mask] = add.in;
  const Layout layout = LayoutOf(value);
  const Address buffer = Address{} + LaneBuffer::kValues;
  const Parts values = PartsOf(value);
  StoreParts(layout, buffer, values);
  if (lanes(base) > 1 ||
      (index != kNoReg && (lanes(index) > 1 || source_.registers[index].stride != 0))) {
    AccessEachLane(X86::kAddEachLane, add);
    return LoadParts(layout, buffer);
  }

  // A counter is contended, so it is changed once for all lanes.
  const Reg total = General(X86::kSumLanes, layout.element == 8, {LaneBits(mask, lanes(value))});
  const Reg old = out_.Update({X86::kFetchAdd, layout.element}, AddressOf(add), total);
  const Reg start = BroadcastGeneral(old, layout);
  const Parts sums = LoadParts(layout, buffer);
  return EachPart(layout.parts, [&](int part) {
    return Vector(X86::kVAdd, layout,
                  {start, Vector(X86::kVSub, layout, {sums[part], values[part]})});
  });
}

}  // namespace sunda::amd64
