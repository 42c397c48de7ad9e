// The opcode table (JVMS 7): for each opcode, its instruction and the operands that follow it.

#ifndef SUNDA_JAVA_FRONTEND_OPCODES_H_
#define SUNDA_JAVA_FRONTEND_OPCODES_H_

#include <array>
#include <cstdint>
#include <initializer_list>

#include "java/frontend/bytecode.h"

namespace sunda::jvm {

enum class Operands : uint8_t {
  kNone,
  kByte,
  kShort,
  kSlot,
  kSlotAndAmount,
  kShortIndex,
  kIndex,
  kIndexAndPadding,
  kIndexAndDimensions,
  kElementType,
  kOffset,
  kLongOffset,
  kTable,
  kLookup,
};

struct Opcode {
  Action action = Action::kUnknown;
  Kind kind = Kind::kVoid;
  Operands operands = Operands::kNone;
  int16_t a = 0;  // The operands that the opcode implies.
  int16_t b = 0;
};

inline constexpr uint8_t kWide = 0xC4;

// Opcodes come in runs, so the table is written as runs, each from its first opcode.
class OpcodeTable {
 public:
  constexpr OpcodeTable() {
    AddConstants();
    AddAccesses(0x15, Action::kLoadLocal, Action::kLoadElement);    // iload to saload
    AddAccesses(0x36, Action::kStoreLocal, Action::kStoreElement);  // istore to sastore
    AddStackAndArithmetic();
    AddControl();
    AddObjects();
  }

  constexpr const Opcode& operator[](uint8_t opcode) const { return opcodes_[opcode]; }

 private:
  static constexpr Kind kIntegers[] = {Kind::kI32, Kind::kI64};
  static constexpr Kind kNumbers[] = {Kind::kI32, Kind::kI64, Kind::kF32, Kind::kF64};
  static constexpr Kind kValues[] = {Kind::kI32, Kind::kI64, Kind::kF32, Kind::kF64, Kind::kRef};
  static constexpr Kind kNarrow[] = {Kind::kI8, Kind::kU16, Kind::kI16};

  template <typename A = int, typename B = int>
  constexpr void Add(Action action, Kind kind = Kind::kVoid, Operands operands = Operands::kNone,
                     A a = {}, B b = {}) {
    opcodes_[next_++] = {action, kind, operands, static_cast<int16_t>(a), static_cast<int16_t>(b)};
  }

  constexpr void AddConstants() {
    const auto constants = [&](Kind kind, int first, int last) {
      for (int a = first; a <= last; ++a) Add(Action::kConstant, kind, Operands::kNone, a);
    };
    next_ = 0x00;  // nop to ldc2_w
    Add(Action::kNothing);
    constants(Kind::kRef, 0, 0);
    constants(Kind::kI32, -1, 5);
    constants(Kind::kI64, 0, 1);
    constants(Kind::kF32, 0, 2);
    constants(Kind::kF64, 0, 1);
    Add(Action::kConstant, Kind::kI32, Operands::kByte);
    Add(Action::kConstant, Kind::kI32, Operands::kShort);
    Add(Action::kPoolConstant, Kind::kVoid, Operands::kShortIndex);
    Add(Action::kPoolConstant, Kind::kVoid, Operands::kIndex);
    Add(Action::kPoolConstant, Kind::kVoid, Operands::kIndex);
  }

  constexpr void AddAccesses(int first, Action local, Action element) {
    next_ = first;
    for (const Kind kind : kValues) Add(local, kind, Operands::kSlot);
    for (const Kind kind : kValues) {
      for (int slot = 0; slot < 4; ++slot) Add(local, kind, Operands::kNone, slot);
    }
    for (const Kind kind : kValues) Add(element, kind);
    for (const Kind kind : kNarrow) Add(element, kind);
  }

  constexpr void AddStackAndArithmetic() {
    constexpr Operands kNone = Operands::kNone;
    next_ = 0x57;  // pop to swap
    for (const int slots : {1, 2}) Add(Action::kPop, Kind::kVoid, kNone, slots);
    for (const int slots : {1, 2}) {
      for (const int under : {0, 1, 2}) Add(Action::kDuplicate, Kind::kVoid, kNone, slots, under);
    }
    Add(Action::kSwap);

    next_ = 0x60;  // iadd to iinc
    for (const Op op : {Op::kAdd, Op::kSub, Op::kMul, Op::kDiv}) {
      for (const Kind kind : kNumbers) Add(Action::kBinary, kind, kNone, 0, op);
    }
    for (const Kind kind : kNumbers) {
      Add(Action::kBinary, kind, kNone, 0, IsFloat(TypeOf(kind)) ? Op::kFloatRem : Op::kRem);
    }
    for (const Kind kind : kNumbers) Add(Action::kNegate, kind);
    for (const Op op : {Op::kShl, Op::kShr, Op::kUShr}) {
      for (const Kind kind : kIntegers) Add(Action::kShift, kind, kNone, 0, op);
    }
    for (const Op op : {Op::kAnd, Op::kOr, Op::kXor}) {
      for (const Kind kind : kIntegers) Add(Action::kBinary, kind, kNone, 0, op);
    }
    Add(Action::kIncrement, Kind::kI32, Operands::kSlotAndAmount);

    next_ = 0x85;  // i2l to dcmpg
    for (const Kind from : kNumbers) {
      for (const Kind to : kNumbers) {
        if (from != to) Add(Action::kConvert, from, kNone, to);
      }
    }
    for (const Kind to : kNarrow) Add(Action::kConvert, Kind::kI32, kNone, to);
    Add(Action::kCompare, Kind::kI64);
    for (const Kind kind : {Kind::kF32, Kind::kF64}) {
      for (const int if_nan : {-1, 1}) Add(Action::kCompare, kind, kNone, if_nan);
    }
  }

  constexpr void AddControl() {
    const auto branches = [&](Action action, Kind kind, Relation last) {
      for (int relation = 0; relation <= static_cast<int>(last); ++relation) {
        Add(action, kind, Operands::kOffset, 0, relation);
      }
    };
    next_ = 0x99;  // ifeq to return
    branches(Action::kIfZero, Kind::kI32, Relation::kLe);
    branches(Action::kIfCompare, Kind::kI32, Relation::kLe);
    branches(Action::kIfCompare, Kind::kRef, Relation::kNe);
    Add(Action::kGoto, Kind::kVoid, Operands::kOffset);
    Add(Action::kSubroutine);
    Add(Action::kSubroutine, Kind::kVoid, Operands::kSlot);
    Add(Action::kSwitch, Kind::kI32, Operands::kTable);
    Add(Action::kSwitch, Kind::kI32, Operands::kLookup);
    for (const Kind kind : kValues) Add(Action::kReturn, kind);
    Add(Action::kReturn);

    next_ = 0xC6;  // ifnull to jsr_w
    branches(Action::kIfZero, Kind::kRef, Relation::kNe);
    Add(Action::kGoto, Kind::kVoid, Operands::kLongOffset);
    Add(Action::kSubroutine);
  }

  constexpr void AddObjects() {
    const auto indexed = [&](Action action) { Add(action, Kind::kVoid, Operands::kIndex); };
    next_ = 0xB2;  // getstatic to monitorexit
    indexed(Action::kGetStatic);
    indexed(Action::kPutStatic);
    indexed(Action::kGetField);
    indexed(Action::kPutField);
    for (const Invoke invoke : {Invoke::kVirtual, Invoke::kSpecial, Invoke::kStatic}) {
      Add(Action::kInvoke, Kind::kVoid, Operands::kIndex, 0, invoke);
    }
    Add(Action::kInvoke, Kind::kVoid, Operands::kIndexAndPadding, 0, Invoke::kInterface);
    Add(Action::kInvokeDynamic, Kind::kVoid, Operands::kIndexAndPadding);
    indexed(Action::kNew);
    Add(Action::kNewPrimitiveArray, Kind::kVoid, Operands::kElementType);
    indexed(Action::kNewObjectArray);
    Add(Action::kArrayLength);
    Add(Action::kThrow);
    indexed(Action::kCheckCast);
    indexed(Action::kInstanceOf);
    Add(Action::kMonitorEnter);
    Add(Action::kMonitorExit);

    next_ = 0xC5;  // multianewarray
    Add(Action::kNewMultiArray, Kind::kVoid, Operands::kIndexAndDimensions);
  }

  std::array<Opcode, 256> opcodes_{};
  int next_ = 0;
};

inline constexpr OpcodeTable kOpcodes;

}  // namespace sunda::jvm

#endif  // SUNDA_JAVA_FRONTEND_OPCODES_H_
