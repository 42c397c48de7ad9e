#include "backends/hsail/hsail.h"

#include <array>
#include <cstddef>
#include <string>
#include <string_view>

#include "base/check.h"
#include "lir/allocate/linear_scan.h"
#include "lir/emit/text_assembler.h"

namespace sunda::hsail {
namespace {

using lir::Instruction;
using lir::Opcode;
using lir::Word;

struct RegisterClass {
  Word prefix;
  int count;
  int reserved;  // The first registers are the patterns' scratch: $c0, $s0, and $d0 to $d2.
  int slot_size;
};

// Either kind of value alone can fill the 256 registers that a GCN work item has, so spilling more
// is left to the finalizer. A condition is spilled as 32 bits.
constexpr std::array<RegisterClass, lir::RegisterFile::kMaxBanks> kClasses = {{
    {"$c", 128, 1, 4},
    {"$s", 256, 1, 4},
    {"$d", 128, 3, 8},
}};
static_assert(kClasses[0].count <= 128 && kClasses[1].count + 2 * kClasses[2].count <= 2048,
              "HSAIL's limits");

int ClassOf(Type type) {
  if (type == Type::kBool) return 0;
  return Is64Bit(type) ? 2 : 1;
}

class Registers final : public lir::RegisterFile {
 public:
  std::array<Bank, kMaxBanks> banks() const override {
    std::array<Bank, kMaxBanks> banks;
    for (size_t i = 0; i < banks.size(); ++i) {
      banks[i] = {kClasses[i].count - kClasses[i].reserved, kClasses[i].slot_size};
    }
    return banks;
  }
  int BankOf(const lir::Register& reg) const override { return ClassOf(reg.type); }
};

// A pattern writes its result only once it has read its inputs, since the two may be one register.
std::string_view PatternOf(Opcode opcode, Type from, Type to) {
  const bool is_float = IsFloat(from);
  const bool wide = Is64Bit(from);
  switch (opcode) {
    case Opcode::kAdd: return "add_#t #r, #a, #b";
    case Opcode::kSub: return "sub_#t #r, #a, #b";
    case Opcode::kMul: return "mul_#t #r, #a, #b";
    case Opcode::kDiv: return "div_#t #r, #a, #b";
    case Opcode::kRem: return "rem_#t #r, #a, #b";
    case Opcode::kMulHigh:  // mulhi_s32 crashes gccbrig.
      return wide ? "mulhi_s64 #r, #a, #b"
                  : "cvt_s64_s32 $d1, #a\ncvt_s64_s32 $d2, #b\nmul_s64 $d1, $d1, $d2\n"
                    "shr_u64 $d1, $d1, 32\ncvt_u32_u64 #r, $d1";
    case Opcode::kNeg: return "neg_#t #r, #a";
    case Opcode::kAbs: return "abs_#t #r, #a";
    case Opcode::kMin: return "min_#t #r, #a, #b";
    case Opcode::kMax: return "max_#t #r, #a, #b";
    case Opcode::kAnd: return "and_b#w #r, #a, #b";
    case Opcode::kOr: return "or_b#w #r, #a, #b";
    case Opcode::kXor: return "xor_b#w #r, #a, #b";
    case Opcode::kNot: return "not_b#w #r, #a";
    case Opcode::kShl: return "shl_u#w #r, #a, #b";
    case Opcode::kShr: return "shr_s#w #r, #a, #b";
    case Opcode::kUShr: return "shr_u#w #r, #a, #b";
    // A count has 32 bits whatever is counted. firstbit and lastbit give all ones for zero.
    case Opcode::kPopCount:
      return wide ? "popcount_u32_b64 $s0, #a\ncvt_u64_u32 #r, $s0" : "popcount_u32_b32 #r, #a";
    case Opcode::kLeadingZeros:
      return wide ? "firstbit_u32_u64 $s0, #a\nmin_u32 $s0, $s0, 64\ncvt_u64_u32 #r, $s0"
                  : "firstbit_u32_u32 $s0, #a\nmin_u32 #r, $s0, 32";
    case Opcode::kTrailingZeros:
      return wide ? "lastbit_u32_u64 $s0, #a\nmin_u32 $s0, $s0, 64\ncvt_u64_u32 #r, $s0"
                  : "lastbit_u32_u32 $s0, #a\nmin_u32 #r, $s0, 32";
    case Opcode::kReverseBits: return "bitrev_b#w #r, #a";
    case Opcode::kSqrt: return "sqrt_#t #r, #a";
    case Opcode::kFloor: return "floor_#t #r, #a";
    case Opcode::kCeil: return "ceil_#t #r, #a";
    case Opcode::kRint: return "rint_#t #r, #a";
    case Opcode::kFma: return "fma_#t #r, #a, #b, #c";
    case Opcode::kEq: return "cmp_eq_b1_#s #r, #a, #b";
    case Opcode::kNe: return is_float ? "cmp_neu_b1_#s #r, #a, #b" : "cmp_ne_b1_#s #r, #a, #b";
    case Opcode::kLt: return "cmp_lt_b1_#s #r, #a, #b";
    case Opcode::kLe: return "cmp_le_b1_#s #r, #a, #b";
    case Opcode::kBelow: return "cmp_lt_b1_u#v #r, #a, #b";
    case Opcode::kSelect: return "cmov_b#w #r, #a, #b, #c";
    case Opcode::kConvert:
      return is_float && !IsFloat(to) ? "cvt_zeroi_sat_#t_#s #r, #a" : "cvt_#t_#s #r, #a";
    case Opcode::kZeroExtend: return "cvt_u64_u32 #r, #a";
    default: SUNDA_UNREACHABLE();
  }
}

// #0 is the width, #1#2 the address, #3 the order of an update and #4 its old value. All of HSAIL's
// orders but `rlx` are sequentially consistent. The scope is the system, since arrays are the
// host's own memory.
std::string_view AtomicPattern(const Instruction& access) {
  switch (access.opcode) {
    case Opcode::kLoad: return "atomic_ld_global_scacq_system_b#0 #r, [#1#2]";
    case Opcode::kStore: return "mov_b#0 #4, #c\natomicnoret_st_global_screl_system_b#0 [#1#2], #4";
    case Opcode::kAtomicAdd:
      return access.result == lir::kNoReg ? "atomicnoret_add_global_#3_system_u#0 [#1#2], #c"
                                          : "atomic_add_global_#3_system_u#0 #4, [#1#2], #c";
    case Opcode::kExchange: return "atomic_exch_global_#3_system_b#0 #4, [#1#2], #c";
    default: return "atomic_cas_global_#3_system_b#0 #4, [#1#2], #d, #c";
  }
}

class Assembler final : public lir::TextAssembler {
 public:
  Assembler(const lir::Function& function, lir::CodeMarks* marks)
      : TextAssembler(function, marks) {}

  std::string Assemble(const lir::Allocation& allocation) {
    for (lir::Reg reg = 0; reg < allocation.locations.size(); ++reg) {
      const lir::Location& location = allocation.locations[reg];
      if (location.where != lir::Location::kRegister) continue;
      const RegisterClass& bank = kClasses[ClassOf(function().type(reg))];
      SetName(reg, {bank.prefix, bank.reserved + location.index});
    }

    Write("module &sunda.module:1:0:$full:$large:$near;\n\nprog kernel &", function().name, "(");
    std::string_view separator = "\n";
    for (const lir::Parameter& parameter : function().parameters) {
      Write(separator, "  kernarg_", lir::StorageType(KindOf(parameter.type)), " %",
            parameter.name);
      separator = ",\n";
    }
    Write(")\n{\n");
    if (allocation.spill_bytes > 0) {
      Write("  align(8) spill_u8 %spill.slots", Word("[", allocation.spill_bytes), "];\n");
    }
    WriteBlocks(kDialect);
    Write("};\n");
    return Finish();
  }

 private:
  static constexpr Dialect kDialect = {
      .label_prefix = "@B",
      .jump = "br #0",
      .branch_if = "cbr_b1 #a, #0",
      .branch_unless = "not_b1 $c0, #a\ncbr_b1 $c0, #0",
      .address = "$d0",
      .index = "cvt_s64_s32 #0, #b\nmad_s64 #0, #0, #1, #a",
      .move_address = "mov_b64 #0, #a",
  };

  void WriteSourceLine(size_t file, int line) override {
    Write("  loc ", Word("", line), " \"", files()[file], "\";\n");
  }

  void WriteInstruction(const Instruction& instruction) override {
    switch (instruction.opcode) {
      case Opcode::kReturn: Expand("ret", instruction); break;
      case Opcode::kParameter: {
        const lir::Parameter& parameter = function().parameters[instruction.immediate];
        const Kind kind = KindOf(parameter.type);
        Write("  ld_kernarg_align", Word("(", SizeOf(kind)), ")_", lir::StorageType(kind), " ",
              name(instruction.result), ", [%", parameter.name, "];\n");
        break;
      }
      case Opcode::kItemIndex:
        Expand("workitemabsid_u32 #r, #0", instruction, {Word("", instruction.immediate)});
        break;
      case Opcode::kLoad:
      case Opcode::kStore:
      case Opcode::kAtomicAdd:
      case Opcode::kExchange:
      case Opcode::kCompareExchange: WriteAccess(instruction); break;
      case Opcode::kSpill:
        WriteSlotAccess(instruction.in[0], "st_spill_align(#1)_u#v #a, [%spill.slots][#0]",
                        "cvt_u32_b1 $s0, #a\nst_spill_align(#1)_u32 $s0, [%spill.slots][#0]",
                        instruction);
        break;
      case Opcode::kReload:
        WriteSlotAccess(instruction.result, "ld_spill_align(#1)_u#w #r, [%spill.slots][#0]",
                        "ld_spill_align(#1)_u32 $s0, [%spill.slots][#0]\ncvt_b1_u32 #r, $s0",
                        instruction);
        break;
      case Opcode::kMove:
      case Opcode::kBitcast:
        if (name(instruction.result).view() != name(instruction.in[0]).view()) {
          Expand("mov_b#w #r, #a", instruction);
        }
        break;
      default: WriteArithmetic(instruction); break;
    }
  }

  void WriteAccess(const Instruction& access) {
    const auto [base, displacement] = WriteAddress(access);
    const int size = SizeOf(access.kind);
    const Word offset =
        displacement == 0 ? Word() : Word(displacement > 0 ? "+" : "", displacement);
    const bool is_ordered = access.is_ordered();
    const bool loads = access.opcode == Opcode::kLoad;
    const bool updates = !loads && access.opcode != Opcode::kStore;
    if (updates || (is_ordered && size >= 4)) {
      const Word old = access.result != lir::kNoReg ? name(access.result)
                       : size == 8                  ? "$d1"
                                                    : "$s0";
      Expand(AtomicPattern(access), access,
             {Word("", size * int64_t{8}), base, offset, is_ordered ? "scar" : "rlx", old});
      return;
    }
    // No atomic is this narrow, so fences give the order.
    if (is_ordered) Expand("memfence_scar_system", access);
    Expand(loads ? "ld_global_align(#3)_#0 #r, [#1#2]" : "st_global_align(#3)_#0 #c, [#1#2]",
           access, {lir::StorageType(access.kind), base, offset, Word("", size)});
    if (is_ordered) Expand("memfence_scar_system", access);
  }

  void WriteSlotAccess(lir::Reg reg, std::string_view for_value, std::string_view for_condition,
                       const Instruction& access) {
    const Type type = function().type(reg);
    Expand(type == Type::kBool ? for_condition : for_value, access,
           {Word("", access.immediate), Word("", kClasses[ClassOf(type)].slot_size)});
  }

  void WriteArithmetic(const Instruction& instruction) {
    const Type from = function().type(instruction.in[0]);
    const Type to = function().type(instruction.result);
    if (instruction.opcode == Opcode::kTruncate) {
      // Saturation already gives the minimum below the range.
      Expand("cmp_lt_b1_#s $c0, #a, #0\ncvt_zeroi_sat_#t_#s #r, #a\ncmov_b#w #r, $c0, #r, #1",
             instruction, {lir::TruncationLimit(from, to), lir::MinimumInteger(to)});
    } else {
      Expand(PatternOf(instruction.opcode, from, to), instruction);
    }
  }
};

}  // namespace

std::string Emit(lir::Function& function, lir::CodeMarks* marks) {
  const lir::Allocation allocation = lir::AllocateRegisters(function, Registers());
  return Assembler(function, marks).Assemble(allocation);
}

}  // namespace sunda::hsail
