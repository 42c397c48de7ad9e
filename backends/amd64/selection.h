// Instruction selection: LIR in lanes to x86 over virtual registers.
//
// A value with several lanes becomes as many vector registers as it fills, its "parts". Selection
// is generous: it emits every instruction, lets a user look through to the inputs of its operand's
// definition where that is better, and leaves what is then unused to dead-code removal.

#ifndef SUNDA_BACKENDS_AMD64_SELECTION_H_
#define SUNDA_BACKENDS_AMD64_SELECTION_H_

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "backends/amd64/machine_function.h"
#include "lir/lir.h"

namespace sunda::amd64 {

MachineFunction SelectInstructions(const lir::Function& source);

// The rest is shared by the select_*.cc files.

struct Parts {
  std::array<Reg, kMaxLanes * 8 / kVectorBytes> regs;
  int count = 0;

  Reg operator[](int part) const { return regs[part]; }
  void push_back(Reg reg) { regs[count++] = reg; }
};

template <typename Make>
Parts EachPart(int count, Make make) {
  Parts parts;
  for (int part = 0; part < count; ++part) parts.push_back(make(part));
  return parts;
}

class Selection {
 public:
  Selection(const lir::Function& source, MachineFunction& machine);
  void Run();

 private:
  using Instruction = lir::Instruction;
  using Opcode = lir::Opcode;

  struct Selected {
    Parts parts;
    uint32_t written_at = 0;  // The index of the last instruction so far to write it.
    uint32_t reads = 0;
    bool is_variable = false;   // Written more than once, and so given its registers beforehand.
    bool is_uniform = false;    // It has lanes, but they are all the same.
    bool is_wide_mask = false;  // Of 64-bit lanes, as a comparison of such gives.
    // A mask of the other width, or a sign-extended index, made at instruction `converted_at`.
    uint32_t converted_at = 0;
    uint32_t converted = 0;  // Indexes conversions_.
  };

  // An access that is made together with its neighbours.
  struct Joined {
    Parts values;  // Of a load, if they are ready.
    Parts words;   // Or else what holds its elements, with this many bits above them.
    int32_t bits_above = 0;
    std::vector<uint32_t> stores;  // Of the last store: all of them.
  };

  // selection.cc: values and control.
  void Select(const Instruction& instruction);
  void SelectTerminator(const lir::Block& block);
  void MarkAddresses();
  std::optional<bool> KnownOutcome(Reg condition);
  void SelectMove(const Instruction& instruction);
  int lanes(Reg reg) const { return source_.registers[reg].lanes; }
  Type type(Reg reg) const { return source_.type(reg); }
  static Type ClassOf(Type type, int lanes = 1) {
    return lanes > 1 || IsFloat(type) ? kVector : kGeneral;
  }
  static int PartCount(int lanes, bool is_64_bit) {
    return lanes == 1 ? 1 : lanes / (is_64_bit ? 4 : 8);
  }
  const Parts& PartsOf(Reg reg);
  Reg Scalar(Reg reg) { return reg == kNoReg ? kNoReg : PartsOf(reg)[0]; }
  void Define(Reg reg, const Parts& parts);
  void Define(Reg reg, Reg scalar) { Define(reg, Parts{{scalar}, 1}); }
  // The instruction of this block that computed the register, if its inputs have not changed since.
  const Instruction* Definition(Reg reg) const;
  // Calls `convert` unless it was called for the register's present value in this block.
  template <typename Convert>
  Parts Converted(Reg reg, Convert convert) {
    Selected& value = values_[reg];
    if (value.converted_at <= value.written_at || value.converted_at < block_begin_) {
      conversions_.push_back(convert());
      value.converted = static_cast<uint32_t>(conversions_.size() - 1);
      value.converted_at = index_;
    }
    return conversions_[value.converted];
  }

  // select_scalar.cc
  Reg SelectScalar(const Instruction& instruction);
  Reg ScalarArithmetic(Opcode opcode, Type type, Type operand, Reg a, Reg b);
  Reg ScalarConversion(Opcode opcode, Type type, Type operand, Reg a);
  Reg ScalarSelect(const Instruction& instruction);
  Condition SetFlags(Reg condition);
  Condition SetFlagsBy(const Instruction& comparison);
  Reg ScalarMask(Reg condition, Type type);

  // select_vector.cc. FloatArithmetic serves scalars too.
  Parts SelectVector(const Instruction& instruction);
  Reg FloatArithmetic(Opcode opcode, Type type, bool is_vector, Reg a, Reg b, Reg c);
  Reg FloatComparison(Opcode opcode, Type type, bool is_vector, Reg a, Reg b);
  Reg IntegerArithmetic(Opcode opcode, bool is_64_bit, Reg a, Reg b);
  Reg IntegerComparison(Opcode opcode, bool is_64_bit, Reg a, Reg b);
  std::optional<X86> AsMinOrMax(const Instruction& select) const;
  Reg CountBits(bool is_64_bit, Reg a);
  Reg MultiplyLongs(Reg a, Reg b);
  Reg MultiplyLongsHigh(Reg a, Reg b);
  Reg MultiplyBy(uint64_t factor, bool is_64_bit, Reg a);
  Parts VectorShift(const Instruction& instruction);
  Parts VectorDivision(const Instruction& instruction);
  Parts VectorConversion(const Instruction& instruction);
  Parts MaskLogic(const Instruction& instruction);
  Parts SafeDivisors(const Parts& longs);
  Parts LaneByLane(const Instruction& instruction);

  // select_shorts.cc
  bool IsShort(Reg reg) const { return reg < short_fits_.size() && short_fits_[reg] != 0; }
  void SelectShort(const Instruction& instruction);
  Reg ShortArithmetic(const Instruction& instruction, int part);
  Reg ShortPart(Reg reg, int part);
  bool StoreShorts(const Instruction& store);  // Declines a value that is not short.

  // select_lanes.cc: moving values between lanes, widths and general registers.
  Parts Mask(Reg reg, bool is_wide);
  Parts Broadcast(Reg reg, int lanes);
  Reg StrideVector(int stride, int part);
  Parts Widen(const Parts& parts, MachineOp op);
  Parts Narrow(const Parts& parts, MachineOp op);
  Parts HalvesOfLongs(const Parts& parts, bool upper);
  Reg LaneBits(Reg mask, int lanes);
  Parts Ranks(Reg mask);
  Parts OrRoutine(const Instruction& instruction);
  void StoreToScratch(const Parts& parts, int32_t offset);
  Parts LoadFromScratch(int count, int32_t offset);
  Reg Blend(bool is_64_bit, Reg mask, Reg if_set, Reg if_clear);
  Reg Vector(X86 row, bool is_64_bit, std::initializer_list<Reg> inputs, int32_t immediate = 0) {
    return out_.Emit(kVector, {row, is_64_bit, true}, inputs, immediate);
  }
  Reg General(X86 row, bool is_64_bit, std::initializer_list<Reg> inputs, int32_t immediate = 0) {
    return out_.Emit(kGeneral, {row, is_64_bit}, inputs, immediate);
  }

  // select_memory.cc
  Address AddressOf(const Instruction& access);
  Reg ScalarLoad(const Address& address, Kind kind);
  void ScalarStore(const Address& address, Kind kind, Reg value);
  bool AddInPlace(const Instruction& store);
  // The load just before, if nothing else reads its result. Its user may then make it instead.
  const Instruction* FoldableLoad(Reg reg) const;
  std::optional<Parts> LoadAsLongs(Reg reg);
  Parts VectorLoad(const Instruction& load);
  void VectorStore(const Instruction& store);
  Reg ScalarUpdate(const Instruction& update);
  Parts VectorAdd(const Instruction& add);
  bool IsConsecutive(const Instruction& access) const;
  Parts Indices(const Instruction& access, int lanes);
  Parts Gather(const Instruction& load);
  Parts GatherNarrow(const Instruction& load);
  Reg FromTopOfWord(Reg words, Kind kind);
  void AccessEachLane(X86 row, const Instruction& access, int lanes);

  // select_scattered.cc
  Parts LoadScattered(const Instruction& load);
  void StoreScattered(const Instruction& store);
  void StageAddresses(const Instruction& access);
  Address AddressOfLane(const Instruction& access, int lane);  // Once they are staged.
  int32_t StepOf(const Instruction& access) const;  // In bytes, from one lane to the next.
  Reg LoadPieces(int piece_bytes, absl::FunctionRef<Address(int)> address_of);

  // select_neighbours.cc. The first two decline an access that has none.
  std::optional<Parts> LoadWithNeighbours(const Instruction& load);
  bool StoreWithNeighbours();
  std::vector<uint32_t> FindRun() const;
  std::vector<uint32_t> FindNeighbours() const;
  Parts LoadColumns(const Instruction& load, int bytes, int part);
  Parts Transpose(const Parts& rows);

  // select_channels.cc. The stores are in the order of their addresses, and fill up to four bytes
  // for each lane, with no gap between lanes.
  Parts LoadChannels(const Instruction& load);
  void StoreChannels(std::span<const uint32_t> stores);

  const lir::Function& source_;
  MachineWriter out_;
  std::vector<Selected> values_;
  std::vector<Parts> conversions_;
  const std::vector<uint8_t> short_fits_;
  std::map<Reg, Parts> shorts_;
  uint32_t index_ = 0;  // Of the instruction being selected.
  uint32_t block_begin_ = 0;
  uint32_t block_end_ = 0;
  std::map<uint32_t, Joined> joined_;  // By index.
  Reg parameters_ = kNoReg;
};

}  // namespace sunda::amd64

#endif  // SUNDA_BACKENDS_AMD64_SELECTION_H_
