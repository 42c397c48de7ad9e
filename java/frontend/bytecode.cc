#include "java/frontend/bytecode.h"

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "java/frontend/byte_reader.h"
#include "java/frontend/descriptor.h"
#include "java/frontend/opcodes.h"

namespace sunda::jvm {
namespace {

// An offset that overflows gives a negative target, which is no instruction's index.
int32_t Target(uint16_t bci, int32_t offset) {
  return static_cast<int32_t>(bci + static_cast<uint32_t>(offset));
}

// False if the table is empty, out of order or longer than the method.
bool ReadSwitch(Operands form, ByteReader& in, Instruction& instruction,
                std::vector<SwitchCase>& cases) {
  in.Take(-in.offset() % 4);
  instruction.a = static_cast<int32_t>(cases.size());
  cases.push_back({0, Target(instruction.bci, in.S4())});
  const bool is_table = form == Operands::kTable;
  const int64_t low = is_table ? in.S4() : 1;
  const int64_t count = in.S4() - low + 1;
  if (count < (is_table ? 1 : 0) || static_cast<size_t>(count) > in.remaining() / 4) return false;
  for (int64_t i = 0; i < count; ++i) {
    const int32_t key = is_table ? static_cast<int32_t>(low + i) : in.S4();
    if (i > 0 && key <= cases.back().key) return false;
    cases.push_back({key, Target(instruction.bci, in.S4())});
  }
  instruction.b = static_cast<int32_t>(count + 1);
  return true;
}

// False if they make no sense.
bool ReadOperands(Operands operands, bool wide, ByteReader& in, Instruction& instruction,
                  std::vector<SwitchCase>& cases) {
  switch (operands) {
    case Operands::kNone: break;
    case Operands::kByte: instruction.a = in.S1(); break;
    case Operands::kShort: instruction.a = in.S2(); break;
    case Operands::kSlot: instruction.a = wide ? in.U2() : in.U1(); return true;
    case Operands::kSlotAndAmount:
      instruction.a = wide ? in.U2() : in.U1();
      instruction.b = wide ? in.S2() : in.S1();
      return true;
    case Operands::kShortIndex: instruction.a = in.U1(); break;
    case Operands::kIndex: instruction.a = in.U2(); break;
    case Operands::kIndexAndPadding:
      instruction.a = in.U2();
      in.U2();
      break;
    case Operands::kIndexAndDimensions:
      instruction.a = in.U2();
      instruction.b = in.U1();
      return !wide && instruction.b > 0;
    case Operands::kElementType: {
      constexpr Kind kElements[] = {Kind::kBoolean, Kind::kU16, Kind::kF32, Kind::kF64,
                                    Kind::kI8,      Kind::kI16, Kind::kI32, Kind::kI64};
      const size_t element = in.U1() - size_t{4};
      if (element >= std::size(kElements)) return false;
      instruction.kind = kElements[element];
      break;
    }
    case Operands::kOffset: instruction.a = Target(instruction.bci, in.S2()); break;
    case Operands::kLongOffset: instruction.a = Target(instruction.bci, in.S4()); break;
    case Operands::kTable:
    case Operands::kLookup: return !wide && ReadSwitch(operands, in, instruction, cases);
  }
  return !wide;
}

// The kind of value that `ldc` pushes, or kVoid if it cannot load that entry.
Kind KindOfConstant(const ConstantPool& pool, PoolIndex index) {
  switch (pool.tag(index)) {
    case Tag::kInteger: return Kind::kI32;
    case Tag::kFloat: return Kind::kF32;
    case Tag::kLong: return Kind::kI64;
    case Tag::kDouble: return Kind::kF64;
    case Tag::kClass:
    case Tag::kString:
    case Tag::kMethodHandle:
    case Tag::kMethodType: return Kind::kRef;
    case Tag::kDynamic: return DeclaredOf(pool.Dynamic(index).descriptor).kind;
    default: return Kind::kVoid;
  }
}

// Whether the local or pool entry that the instruction names is one that it can use.
bool NamesUsableOperand(const Instruction& instruction, const Code& code,
                        const ConstantPool& pool) {
  const auto is = [&](Tag tag) { return pool.tag(instruction.index()) == tag; };
  switch (instruction.action) {
    case Action::kLoadLocal:
    case Action::kStoreLocal:
    case Action::kIncrement: return std::cmp_less(instruction.a, code.max_locals);
    case Action::kPoolConstant: return instruction.kind != Kind::kVoid;
    case Action::kGetStatic:
    case Action::kPutStatic:
    case Action::kGetField:
    case Action::kPutField: return is(Tag::kField);
    case Action::kInvoke: return is(Tag::kMethod) || is(Tag::kInterfaceMethod);
    case Action::kInvokeDynamic: return is(Tag::kInvokeDynamic);
    case Action::kNew:
    case Action::kNewObjectArray:
    case Action::kNewMultiArray:
    case Action::kCheckCast:
    case Action::kInstanceOf: return is(Tag::kClass);
    default: return true;
  }
}

}  // namespace

absl::Status Malformed(uint32_t bci, const char* what) {
  return absl::InvalidArgumentError(absl::StrCat("is malformed: ", what, " at bytecode ", bci));
}

absl::Status TooLarge() { return absl::ResourceExhaustedError("is too large to translate"); }

absl::StatusOr<Bytecode> Decode(const Code& code, const ConstantPool& pool) {
  if (code.bytecodes.empty()) return Malformed(0, "no instruction");
  if (code.bytecodes.size() > UINT16_MAX) return TooLarge();
  Bytecode decoded;
  decoded.instructions.reserve(code.bytecodes.size());
  for (ByteReader in(code.bytecodes); in.remaining() > 0;) {
    const auto bci = static_cast<uint16_t>(in.offset());
    const uint8_t first = in.U1();
    const bool wide = first == kWide;
    const Opcode& opcode = kOpcodes[wide ? in.U1() : first];
    if (opcode.action == Action::kUnknown) return Malformed(bci, "an unknown opcode");
    if (opcode.action == Action::kSubroutine) return absl::UnimplementedError("uses jsr");

    Instruction& instruction = decoded.instructions.emplace_back(
        Instruction{opcode.action, opcode.kind, bci, opcode.a, opcode.b});
    const bool sensible = ReadOperands(opcode.operands, wide, in, instruction, decoded.cases);
    if (in.overran()) return Malformed(bci, "an instruction that is cut short");
    if (instruction.action == Action::kPoolConstant) {
      instruction.kind = KindOfConstant(pool, instruction.index());
    }
    if (!sensible || !NamesUsableOperand(instruction, code, pool)) {
      return Malformed(bci, "a bad operand");
    }
  }
  return decoded;
}

}  // namespace sunda::jvm
