#include "tests/amd64/checked_function.h"

#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <utility>

#include "backends/amd64/emit/emitter.h"
#include "backends/amd64/emit/encoder.h"
#include "backends/amd64/select/selection.h"
#include "base/check.h"
#include "graph/evaluate.h"
#include "runtime/cpu/executable_memory.h"

namespace sunda {
namespace {

using lir::kNoReg;
using lir::Opcode;

Value Read(const char* at, Kind kind) {
  uint64_t raw = 0;
  std::memcpy(&raw, at, SizeOf(kind));
  return Value::Stored(kind, raw);
}

void Write(char* at, Kind kind, Value value) { std::memcpy(at, &value.bits, SizeOf(kind)); }

bool IsNan(Kind kind, Value value) {
  return kind == Kind::kF32 ? std::isnan(value.f32())
                            : kind == Kind::kF64 && std::isnan(value.f64());
}

char* GuardedMemory() {
  constexpr size_t kBytes = CheckedFunction::kMemoryBytes;
  static char* const memory = [] {
    char* const all = static_cast<char*>(
        mmap(nullptr, 3 * kBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    SUNDA_CHECK(mprotect(all + kBytes, kBytes, PROT_READ | PROT_WRITE) == 0);
    return all + kBytes;
  }();
  return memory;
}

}  // namespace

CheckedFunction::CheckedFunction(int lanes, uint64_t seed) : lanes_(lanes), random_(seed) {
  static const std::string* const noise = [] {
    std::minstd_rand random;  // NOLINT: it is meant to repeat.
    auto* bytes = new std::string(kMemoryBytes, 0);
    for (char& byte : *bytes) byte = static_cast<char>(random() >> 8);
    return bytes;
  }();
  before_ = after_ = *noise;
  function_.parameters = {{Type::kI64, 0, "memory"}};
  out_.BeginBlock();
  memory_ = Define(Type::kI64, {Opcode::kParameter}, Lanes(lanes), 1);
  consecutive_ = Strided(0, 1);
}

lir::Reg CheckedFunction::Define(Type type, lir::Instruction instruction, Lanes values, int lanes) {
  const Reg reg = out_.Define(type, instruction, lanes);
  values_.resize(reg + 1);
  values_[reg] = std::move(values);
  return reg;
}

int32_t CheckedFunction::Allocate(Kind kind) {
  SUNDA_CHECK(next_free_ + 8 * lanes_ <= kMemoryBytes / 4 * 3);
  return std::exchange(next_free_, next_free_ + std::max(lanes_ * SizeOf(kind), 8));
}

Value CheckedFunction::RandomValue(Type type) {
  if (type == Type::kBool) return Value::Bool(Below(2) == 0);
  const uint64_t sign = uint64_t{1} << (BitWidth(type) - 1);
  const uint64_t choices[] = {0,          1,         3,        5,
                              UINT64_MAX, sign,      sign - 1, random_() >> Below(64),
                              random_(),  random_(), random_()};
  const uint64_t bits = choices[Below(std::size(choices))];
  if (!IsFloat(type) || Below(4) == 0) return Value::Stored(KindOf(type), bits);
  const double number = static_cast<int16_t>(bits) / 4.0;
  return type == Type::kF32 ? Value::F32(static_cast<float>(number)) : Value::F64(number);
}

lir::Reg CheckedFunction::Input(Type type) {
  Lanes values(lanes_);
  for (Value& value : values) value = RandomValue(type);
  return Input(type, values);
}

lir::Reg CheckedFunction::Input(Type type, const Lanes& values) {
  const Kind kind = KindOf(type);
  const int32_t offset = Allocate(kind);
  for (int lane = 0; lane < lanes_; ++lane) {
    for (std::string* memory : {&before_, &after_}) {
      Write(&(*memory)[offset + lane * SizeOf(kind)], kind, values[lane]);
    }
  }
  return Load(type, kind, kNoReg, consecutive_, offset, kNoReg);
}

lir::Reg CheckedFunction::Constant(Type type, Value value) {
  const Reg reg = function_.NewConstant(type, value);
  function_.registers[reg].lanes = static_cast<uint8_t>(lanes_);
  values_.resize(reg + 1);
  values_[reg].assign(lanes_, value);
  return reg;
}

lir::Reg CheckedFunction::Broadcast(Type type, int32_t stride) {
  const Kind kind = KindOf(IsNarrow(type) ? Type::kI32 : type);
  const int32_t offset = Allocate(kind);
  const Value first = Read(&after_[offset], kind);
  Reg scalar =
      Define(TypeOf(kind),
             {Opcode::kLoad, kind, 0, kNoReg, {memory_, kNoReg, kNoReg, kNoReg}, offset}, {}, 1);
  // Or else the load could be folded.
  if (Below(2) == 0) scalar = out_.Compute(Opcode::kMove, TypeOf(kind), scalar);
  function_.registers[scalar].stride = stride;
  if (type == Type::kBool)
    scalar = out_.Compute(Opcode::kLt, type, scalar, out_.Constant(Type::kI32, 0));
  Lanes values(lanes_);
  for (int lane = 0; lane < lanes_; ++lane) {
    values[lane] = type == Type::kBool
                       ? Value::Bool(first.i32() < 0)
                       : Value::Stored(KindOf(type), first.bits + int64_t{lane} * stride);
  }
  return Define(type, {.opcode = Opcode::kBroadcast, .in = {scalar, kNoReg, kNoReg, kNoReg}},
                values, lanes_);
}

lir::Reg CheckedFunction::Strided(int32_t first, int32_t stride) {
  Lanes values(lanes_);
  for (int lane = 0; lane < lanes_; ++lane) values[lane] = Value::I32(first + lane * stride);
  const Reg start = out_.Constant(Type::kI32, first);
  const Reg reg = Define(
      Type::kI32, {.opcode = Opcode::kMove, .in = {start, kNoReg, kNoReg, kNoReg}}, values, 1);
  function_.registers[reg].stride = stride;
  return reg;
}

lir::Reg CheckedFunction::Bases(const Lanes& offsets) {
  const Reg start =
      Define(Type::kI64, {.opcode = Opcode::kBroadcast, .in = {memory_, kNoReg, kNoReg, kNoReg}},
             Lanes(lanes_), lanes_);
  return Apply(Op::kAdd, Type::kI64, start, Input(Type::kI64, offsets));
}

lir::Reg CheckedFunction::Apply(Op op, Type type, Reg a, Reg b, Reg c) {
  Lanes values(lanes_);
  for (int lane = 0; lane < lanes_; ++lane) {
    const auto in = [&](Reg reg) { return reg == kNoReg ? Value{} : values_[reg][lane]; };
    values[lane] = Evaluate(op, type, this->type(a), in(a), in(b), in(c));
  }
  return Define(type, {.opcode = lir::OpcodeOf(op), .in = {a, b, c, kNoReg}}, values, lanes_);
}

lir::Reg CheckedFunction::Variable(Reg from) {
  const Reg reg = Define(type(from), {Opcode::kUndefined}, values_[from], lanes_);
  out_.Move(reg, from);
  return reg;
}

size_t CheckedFunction::OffsetOf(Kind kind, Reg base, Reg index, int32_t offset, int lane) const {
  return values_[base][lane].i64() + values_[index][lane].i64() * SizeOf(kind) + offset;
}

lir::Reg CheckedFunction::Load(Type type, Kind kind, Reg base, Reg index, int32_t offset,
                               Reg mask) {
  if (base == kNoReg) base = memory_;
  Lanes values(lanes_);
  for (int lane = 0; lane < lanes_; ++lane) {
    if (mask != kNoReg && values_[mask][lane].bits == 0) continue;
    const Value element = Read(&after_.at(OffsetOf(kind, base, index, offset, lane)), kind);
    values[lane] = Value::Stored(KindOf(type), element.bits);
  }
  const Reg loaded = Define(
      type, {Opcode::kLoad, kind, 0, kNoReg, {base, index, kNoReg, mask}, offset}, values, lanes_);
  return mask == kNoReg ? loaded : Apply(Op::kSelect, type, mask, loaded, Constant(type, {}));
}

void CheckedFunction::Store(Kind kind, Reg base, Reg index, int32_t offset, Reg value, Reg mask) {
  if (base == kNoReg) base = memory_;
  for (int lane = 0; lane < lanes_; ++lane) {
    if (mask != kNoReg && values_[mask][lane].bits == 0) continue;
    Write(&after_.at(OffsetOf(kind, base, index, offset, lane)), kind, values_[value][lane]);
  }
  out_.Append({Opcode::kStore, kind, 0, kNoReg, {base, index, value, mask}, offset});
}

void CheckedFunction::CheckScalar(Opcode opcode, Type type, Reg mask, uint64_t expected) {
  const Kind kind = KindOf(type);
  const int32_t offset = Allocate(kind);
  Write(&after_[offset], kind, {expected});
  out_.Append({Opcode::kStore,
               kind,
               0,
               kNoReg,
               {memory_, kNoReg, out_.Compute(opcode, type, mask), kNoReg},
               offset});
}

void CheckedFunction::Check(Reg reg) {
  if (type(reg) == Type::kBool) {
    uint64_t bits = 0;
    Lanes ranks(lanes_);
    for (int lane = 0; lane < lanes_; ++lane) {
      ranks[lane] = Value::I32(std::popcount(bits));
      bits |= values_[reg][lane].bits << lane;
    }
    CheckScalar(Opcode::kActiveLanes, Type::kI64, reg, bits);
    CheckScalar(Opcode::kCountLanes, Type::kI32, reg, std::popcount(bits));
    CheckScalar(Opcode::kAnyLane, Type::kBool, reg, bits != 0 ? 1 : 0);
    reg = Define(Type::kI32, {.opcode = Opcode::kRank, .in = {reg, kNoReg, kNoReg, kNoReg}}, ranks,
                 lanes_);
  }
  const Kind kind = KindOf(type(reg));
  const int32_t offset = Allocate(kind);
  Store(kind, kNoReg, consecutive_, offset, reg, kNoReg);
  for (int lane = 0; lane < lanes_; ++lane) {
    if (IsNan(kind, values_[reg][lane])) nans_.emplace_back(offset + lane * SizeOf(kind), kind);
  }
}

std::string CheckedFunction::Run(amd64::Level level) {
  out_.Return();
  amd64::MachineFunction machine = amd64::SelectInstructions(function_, level);
  const lir::Allocation allocation = amd64::AllocateRegisters(machine);
  if (allocation.spill_bytes > amd64::kMaxSpillBytes) return "it spills too much";
  const amd64::Code code = amd64::Emit(machine, allocation, nullptr);
  listing_ = amd64::Disassemble(code.bytes.substr(0, code.instruction_bytes));

  char* const memory = GuardedMemory();
  before_.copy(memory, kMemoryBytes);
  const ExecutableMemory entry = MapExecutable(code.bytes).value();
  reinterpret_cast<void (*)(const void*, void*)>(entry.get())(static_cast<const void*>(&memory),
                                                              nullptr);
  for (const auto& [offset, kind] : nans_) {
    const Value found = Read(memory + offset, kind);
    if (IsNan(kind, found)) Write(&after_[offset], kind, found);
  }
  if (after_ == std::string_view(memory, kMemoryBytes)) return "";
  const auto wrong = std::mismatch(after_.begin(), after_.end(), memory).first - after_.begin();
  return "byte " + std::to_string(wrong) + " is wrong after\n" + listing_;
}

}  // namespace sunda
