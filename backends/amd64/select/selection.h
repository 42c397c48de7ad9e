// Instruction selection: LIR in lanes to x86 over virtual registers.
//
// A value with several lanes becomes as many vector registers as it fills, its "parts". A mask has
// the parts of a value with some size of element, and is converted where it meets another.
// Selection is generous: it emits every instruction, lets a user look through to the inputs of its
// operand's definition where that is better, and leaves what is then unused to dead-code removal.

#ifndef SUNDA_BACKENDS_AMD64_SELECT_SELECTION_H_
#define SUNDA_BACKENDS_AMD64_SELECT_SELECTION_H_

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "backends/amd64/machine_function.h"
#include "lir/lir.h"

namespace sunda::amd64 {

MachineFunction SelectInstructions(const lir::Function& source, Level level);

// The rest is shared by the files of this folder.

struct Parts {
  std::array<Reg, kMaxLanes * 8 / 32> regs;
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

// How a value lies in its parts.
struct Layout {
  int element;  // In bytes.
  int lanes;    // Of one part.
  int parts;

  int bytes() const { return element * lanes; }
  int length() const { return std::max(bytes(), kBlockBytes); }
  int all_lanes() const { return lanes * parts; }
  uint64_t sign_bit() const { return uint64_t{1} << (8 * element - 1); }
  // The same bytes, as other elements.
  Layout As(int other) const { return {other, bytes() / other, parts}; }
};

constexpr int ElementBytes(Type type) { return BitWidth(type) / 8; }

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
    bool is_variable = false;  // Written more than once, and so given its registers beforehand.
    bool is_uniform = false;   // It has lanes, but they are all the same.
    uint8_t mask_element = 0;  // Of a mask, unless it has the usual one.
    // A mask for another element, or a sign-extended index, made at instruction `converted_at`.
    uint8_t converted_element = 0;
    uint32_t converted_at = 0;
    uint32_t converted = 0;  // Indexes conversions_.
  };

  // An access that is made together with its neighbours.
  struct Joined {
    Parts values;  // Of a load, in elements of this size.
    int element = 4;
    int32_t bits_above = -1;       // Unless negative, those are words with its elements inside.
    std::vector<uint32_t> stores;  // Of the last store: all of them.
  };

  // selection.cc: values and control.
  void Select(const Instruction& instruction);
  void SelectTerminator(const lir::Block& block);
  void MarkAddresses();
  std::optional<bool> KnownOutcome(Reg condition);
  int lanes(Reg reg) const { return source_.registers[reg].lanes; }
  Type type(Reg reg) const { return source_.type(reg); }
  Layout LayoutFor(int element, int lanes) const {
    const int in_part = std::min(lanes, set_.vector_bytes / element);
    return {element, in_part, lanes / in_part};
  }
  Layout LayoutOf(Reg reg) const {
    return LayoutFor(type(reg) == Type::kBool ? MaskElement(reg) : ElementBytes(type(reg)),
                     lanes(reg));
  }
  const Parts& PartsOf(Reg reg);
  Reg Scalar(Reg reg) { return reg == kNoReg ? kNoReg : PartsOf(reg)[0]; }
  void Define(Reg reg, const Parts& parts);
  void Define(Reg reg, Reg scalar) { Define(reg, Parts{{scalar}, 1}); }
  void Copy(Reg to, Reg from);
  // The instruction of this block that computed the register, if its inputs have not changed since.
  const Instruction* Definition(Reg reg) const;
  // Calls `convert` unless it was called for the register's present value in this block.
  template <typename Convert>
  Parts Converted(Reg reg, int element, Convert convert) {
    Selected& value = values_[reg];
    if (value.converted_at <= value.written_at || value.converted_at < block_begin_ ||
        std::cmp_not_equal(value.converted_element, element)) {
      value.converted_element = static_cast<uint8_t>(element);
      conversions_.push_back(convert());
      value.converted = static_cast<uint32_t>(conversions_.size() - 1);
      value.converted_at = index_;
    }
    return conversions_[value.converted];
  }

  static MachineOp OpOn(X86 row, Layout layout) {
    const bool is_scalar = layout.lanes == 1 && MachineOp{row}.has(kScalarForm);
    return {row, layout.element, is_scalar ? 0 : layout.length()};
  }
  Reg Vector(X86 row, Layout layout, std::initializer_list<Reg> inputs, int32_t immediate = 0) {
    return out_.Emit(Bank::kVector, OpOn(row, layout), inputs, immediate);
  }
  Reg General(X86 row, bool is_64_bit, std::initializer_list<Reg> inputs, int32_t immediate = 0) {
    return out_.Emit(Bank::kGeneral, {row, is_64_bit ? 8 : 4}, inputs, immediate);
  }
  Reg Zero() { return out_.Splat(0, 8); }

  // scalars.cc
  Reg SelectScalar(const Instruction& instruction);
  Reg ScalarArithmetic(Opcode opcode, Type type, Type operand, Reg a, Reg b);
  Reg ScalarConversion(Opcode opcode, Type type, Type operand, Reg a);
  Reg ScalarSelect(const Instruction& instruction);
  Condition SetFlags(Reg condition);
  Condition SetFlagsBy(const Instruction& comparison);
  Reg ScalarMask(Reg condition, Type type);

  // arithmetic.cc. FloatArithmetic serves scalars too.
  Parts VectorArithmetic(const Instruction& instruction);
  Parts EachPartOf(const Instruction& instruction, absl::FunctionRef<Reg(int, Reg, Reg, Reg)> make);
  Parts VectorSelect(const Instruction& select);
  std::optional<X86> AsMinOrMax(const Instruction& select) const;
  Reg FloatArithmetic(Opcode opcode, Layout layout, Reg a, Reg b, Reg c);
  Reg IntegerArithmetic(Opcode opcode, Layout layout, Reg a, Reg b);
  Reg CountBits(Layout layout, Reg a);
  Reg MixHalves(Layout longs, Reg lower, Reg upper);
  Reg SignsOfLongs(Layout longs, Reg a);
  Reg MultiplyLongs(Layout longs, Reg a, Reg b);
  Reg MultiplyHigh(Layout layout, Reg a, Reg b);
  Reg ShiftBy(Opcode opcode, Layout layout, Reg a, int count);
  Parts VectorShift(const Instruction& instruction);
  Parts VectorDivision(const Instruction& instruction);
  Parts LaneByLane(const Instruction& instruction);
  Parts OrRoutine(const Instruction& instruction);

  // masks.cc. FloatComparison and Blend serve scalars too.
  Bank mask_bank() const { return set_.has_masks() ? Bank::kMask : Bank::kVector; }
  int ChooseMaskElement() const;
  int MaskElement(Reg mask) const;
  bool IsUniform(Reg reg) const { return values_[reg].is_uniform || source_.is_constant(reg); }
  Parts Mask(Reg reg, int element);
  Parts ConvertMask(Parts parts, Layout from, Layout to);
  void DefineMask(Reg reg, const Parts& parts, int element);
  void SelectMask(const Instruction& instruction);
  void MaskLogic(const Instruction& instruction);
  Reg FloatComparison(Opcode opcode, Layout layout, Reg a, Reg b);
  Reg IntegerComparison(Opcode opcode, Layout layout, Reg a, Reg b);
  Reg Blend(Layout layout, Reg mask, Reg if_set, Reg if_clear);
  void TestMask(Reg mask);  // Sets the zero flag if it has no lane.
  Reg LaneBits(Reg mask, int lanes);
  Reg LaneBits(const Parts& mask, Layout layout);
  Parts Ranks(Reg mask);

  // conversions.cc: moving values between lanes, elements, parts and general registers.
  static X86 Extension(int from, bool is_signed);
  Parts VectorConversion(const Instruction& instruction);
  Parts Broadcast(Reg reg, Layout layout);
  Reg BroadcastGeneral(Reg general, Layout layout);
  Reg Slice(const Parts& parts, Layout layout, int first_lane, int lanes);
  Reg Join(int piece_bytes, int first, int count, absl::FunctionRef<Reg(int)> make_piece);
  Parts Convert(const Parts& parts, Layout from, int to, X86 row, int op_element);
  Parts Resize(const Parts& parts, Layout from, int to, bool is_signed = false);
  Parts Pack(Parts parts, Layout from, int to, bool is_mask);
  Reg Pick(std::span<const Reg> sources, Layout source, int lanes,
           absl::FunctionRef<int(int)> index_of);

  // memory.cc
  Address AddressOf(const Instruction& access);
  Reg ScalarLoad(const Address& address, Kind kind);
  void ScalarStore(const Address& address, Kind kind, Reg value);
  bool AddInPlace(const Instruction& store);
  // The load just before, if nothing else reads its result. Its user may then make it instead.
  const Instruction* FoldableLoad(Reg reg) const;
  Reg LoadPart(Layout layout, const Address& address, Reg mask = kNoReg);
  void StorePart(Layout layout, const Address& address, Reg value, Reg mask = kNoReg);
  Parts LoadParts(Layout layout, const Address& address);
  void StoreParts(Layout layout, const Address& address, const Parts& parts);
  bool IsConsecutive(const Instruction& access) const;
  Parts LoadConsecutive(const Instruction& load, int element);
  Parts VectorLoad(const Instruction& load);
  void VectorStore(const Instruction& store);
  Reg ScalarUpdate(const Instruction& update);
  Parts VectorAtomicAdd(const Instruction& add);

  // scattered.cc. Its values are words: elements of at least four bytes.
  Layout WordsOf(const Instruction& access) const;
  Parts Indices(const Instruction& access);
  Reg MaskToUseUp(const Instruction& access, int part);
  Parts LoadScattered(const Instruction& load);
  void StoreScattered(const Instruction& store);
  Parts Gather(const Instruction& load);
  Parts GatherNarrow(const Instruction& load);
  Reg FromTopOfWord(Layout words, Reg part, Kind kind);
  void AccessEachLane(X86 row, const Instruction& access);
  void StageAddresses(const Instruction& access);
  Address AddressOfLane(const Instruction& access, int lane);  // Once they are staged.
  int32_t StepOf(const Instruction& access) const;  // In bytes, from one lane to the next.
  Reg LoadPieces(int piece_bytes, int bytes, absl::FunctionRef<Address(int)> address_of);

  // neighbours.cc. The first two decline an access that has none.
  std::optional<Parts> LoadWithNeighbours(const Instruction& load);
  bool StoreWithNeighbours();
  std::vector<uint32_t> FindRun() const;
  std::vector<uint32_t> FindNeighbours() const;
  bool ReordersStores(std::span<const uint32_t> stores) const;
  void LoadTransposed(std::span<const uint32_t> loads);
  void StoreTransposed(std::span<const uint32_t> stores);
  Parts LoadColumns(const Instruction& load, int bytes, int part);
  Parts Transpose(Layout words, const Parts& rows);

  // channels.cc. The accesses are in the order of their addresses.
  bool IsPermuted(const Instruction& access) const;
  void LoadPermuted(std::span<const uint32_t> loads);
  void StorePermuted(std::span<const uint32_t> stores);
  void LoadChannels(const Instruction& load);
  void StoreChannels(std::span<const uint32_t> stores);

  const lir::Function& source_;
  const InstructionSet& set_;
  MachineWriter out_;
  std::vector<Selected> values_;
  std::vector<uint8_t> is_part_of_variable_;  // By machine register, as far as any is.
  std::vector<Parts> conversions_;
  int usual_mask_element_;
  uint32_t index_ = 0;  // Of the instruction being selected.
  uint32_t block_begin_ = 0;
  uint32_t block_end_ = 0;
  std::map<uint32_t, Joined> joined_;  // By index.
  Reg parameters_ = kNoReg;
};

}  // namespace sunda::amd64

#endif  // SUNDA_BACKENDS_AMD64_SELECT_SELECTION_H_
