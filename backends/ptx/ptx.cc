#include "backends/ptx/ptx.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/check.h"
#include "lir/emit/text_assembler.h"

namespace sunda::ptx {
namespace {

using lir::Instruction;
using lir::Opcode;
using lir::Word;

struct Architecture {
  int sm;
  std::string_view version;  // The first that knows it, so that the oldest drivers load the text.
};

constexpr Architecture kArchitectures[] = {
    {75, "6.3"}, {80, "7.0"}, {86, "7.1"}, {89, "7.8"}, {90, "7.8"}, {100, "8.6"}, {120, "8.7"},
};

const Architecture& ArchitectureFor(int sm) {
  const Architecture* newest = kArchitectures;
  for (const Architecture& architecture : kArchitectures) {
    if (architecture.sm <= sm) newest = &architecture;
  }
  return *newest;
}

struct RegisterClass {
  std::string_view type;
  Word prefix;
  int reserved;  // The first registers are the patterns' scratch.
};

constexpr std::array<RegisterClass, 5> kClasses = {{
    {".pred", "%p", 1},
    {".b32", "%r", 2},
    {".b64", "%rd", 2},
    {".f32", "%f", 0},
    {".f64", "%fd", 1},
}};

size_t ClassOf(Type type) {
  switch (type) {
    case Type::kBool: return 0;
    case Type::kI64: return 2;
    case Type::kF32: return 3;
    case Type::kF64: return 4;
    default: return 1;
  }
}

// Float arithmetic says .rn, without which ptxas may fuse it. A pattern writes its result only once
// it has read its inputs, since the two may be one register.
std::string_view FloatPattern(Opcode opcode) {
  switch (opcode) {
    case Opcode::kAdd: return "add.rn.#t #r, #a, #b";
    case Opcode::kSub: return "sub.rn.#t #r, #a, #b";
    case Opcode::kMul: return "mul.rn.#t #r, #a, #b";
    case Opcode::kNeg: return "neg.#t #r, #a";
    case Opcode::kAbs: return "abs.#t #r, #a";
    case Opcode::kSqrt: return "sqrt.rn.#t #r, #a";
    case Opcode::kFloor: return "cvt.rmi.#t.#t #r, #a";
    case Opcode::kCeil: return "cvt.rpi.#t.#t #r, #a";
    case Opcode::kRint: return "cvt.rni.#t.#t #r, #a";
    case Opcode::kFma: return "fma.rn.#t #r, #a, #b, #c";
    case Opcode::kEq: return "setp.eq.#s #r, #a, #b";
    case Opcode::kNe: return "setp.neu.#s #r, #a, #b";
    case Opcode::kLt: return "setp.lt.#s #r, #a, #b";
    case Opcode::kLe: return "setp.le.#s #r, #a, #b";
    case Opcode::kMove: return "mov.#t #r, #a";
    case Opcode::kBitcast: return "mov.b#w #r, #a";
    default: SUNDA_UNREACHABLE();
  }
}

std::string_view IntegerPattern(Opcode opcode, bool wide) {
  switch (opcode) {
    case Opcode::kAdd: return "add.#t #r, #a, #b";
    case Opcode::kSub: return "sub.#t #r, #a, #b";
    case Opcode::kMul: return "mul.lo.#t #r, #a, #b";
    case Opcode::kDiv: return "div.#t #r, #a, #b";
    case Opcode::kRem: return "rem.#t #r, #a, #b";
    case Opcode::kMulHigh: return "mul.hi.#t #r, #a, #b";
    case Opcode::kNeg: return "neg.#t #r, #a";
    case Opcode::kAbs: return "abs.#t #r, #a";
    case Opcode::kMin: return "min.#t #r, #a, #b";
    case Opcode::kMax: return "max.#t #r, #a, #b";
    case Opcode::kAnd: return "and.b#w #r, #a, #b";
    case Opcode::kOr: return "or.b#w #r, #a, #b";
    case Opcode::kXor: return "xor.b#w #r, #a, #b";
    case Opcode::kNot: return "not.b#w #r, #a";
    case Opcode::kShl: return "shl.b#w #r, #a, #b";
    case Opcode::kShr: return "shr.s#w #r, #a, #b";
    case Opcode::kUShr: return "shr.u#w #r, #a, #b";
    // A count has 32 bits whatever is counted.
    case Opcode::kPopCount:
      return wide ? "popc.b64 %r0, #a\ncvt.u64.u32 #r, %r0" : "popc.b32 #r, #a";
    case Opcode::kLeadingZeros:
      return wide ? "clz.b64 %r0, #a\ncvt.u64.u32 #r, %r0" : "clz.b32 #r, #a";
    case Opcode::kTrailingZeros:
      return wide ? "brev.b64 %rd1, #a\nclz.b64 %r0, %rd1\ncvt.u64.u32 #r, %r0"
                  : "brev.b32 %r0, #a\nclz.b32 #r, %r0";
    case Opcode::kReverseBits: return "brev.b#w #r, #a";
    case Opcode::kEq: return "setp.eq.#s #r, #a, #b";
    case Opcode::kNe: return "setp.ne.#s #r, #a, #b";
    case Opcode::kLt: return "setp.lt.#s #r, #a, #b";
    case Opcode::kLe: return "setp.le.#s #r, #a, #b";
    case Opcode::kBelow: return "setp.lt.u#v #r, #a, #b";
    case Opcode::kZeroExtend: return "cvt.u64.u32 #r, #a";
    case Opcode::kMove:
    case Opcode::kBitcast: return "mov.b#w #r, #a";
    default: SUNDA_UNREACHABLE();
  }
}

// Both factors fit in 32 bits.
constexpr std::string_view kNarrowProduct =
    "cvt.u32.u64 %r0, #a\ncvt.u32.u64 %r1, #b\nmul.wide.s32 #r, %r0, %r1";
// By a constant whose halves are #0, the low one, and #1. ptxas takes one instruction more.
constexpr std::string_view kProductByHalves =
    "mov.b64 {%r0, %r1}, #a\nmul.wide.u32 %rd1, %r0, #0\nmov.b64 {_, %r0}, %rd1\n"
    "mad.lo.u32 %r1, %r1, #0, %r0\ncvt.u32.u64 %r0, #a\nmad.lo.u32 %r1, %r0, #1, %r1\n"
    "cvt.u32.u64 %r0, %rd1\nmov.b64 #r, {%r0, %r1}";

// An instruction has room for a double's upper half. A longer one takes two instructions to make,
// but only one to load from constant memory, of which a module has 64 KiB.
bool IsLongDouble(const lir::Register& reg) {
  return reg.is_constant && reg.type == Type::kF64 && static_cast<uint32_t>(reg.value.bits) != 0;
}

// Sorted.
std::vector<uint64_t> PoolOfLongDoubles(const lir::Function& function) {
  constexpr size_t kMaxDoubles = 1024;
  std::vector<uint64_t> pool;
  for (const lir::Register& reg : function.registers) {
    if (IsLongDouble(reg) && pool.size() < kMaxDoubles) pool.push_back(reg.value.bits);
  }
  std::ranges::sort(pool);
  pool.erase(std::ranges::unique(pool).begin(), pool.end());
  return pool;
}

std::string_view ConditionPattern(Opcode opcode) {
  switch (opcode) {
    case Opcode::kAnd: return "and.pred #r, #a, #b";
    case Opcode::kOr: return "or.pred #r, #a, #b";
    case Opcode::kXor: return "xor.pred #r, #a, #b";
    case Opcode::kNot: return "not.pred #r, #a";
    case Opcode::kMove: return "mov.pred #r, #a";
    default: SUNDA_UNREACHABLE();
  }
}

std::string_view ConvertPattern(Type from, Type to) {
  if (IsFloat(to)) return from == Type::kF32 ? "cvt.#t.#s #r, #a" : "cvt.rn.#t.#s #r, #a";
  if (!IsFloat(from)) return "cvt.#t.#s #r, #a";
  // cvt saturates, but takes NaN to 0 only from f32 to 32 bits.
  if (from == Type::kF32 && to == Type::kI32) return "cvt.rzi.#t.#s #r, #a";
  return "cvt.rzi.#t.#s #r, #a\nsetp.nan.#s %p0, #a, #a\nselp.#t #r, 0, #r, %p0";
}

// #0 is the type in memory, #1#2 the address and #3 the order.
std::string_view AccessPattern(const Instruction& access) {
  switch (access.opcode) {
    case Opcode::kLoad:
      if (access.mask() != lir::kNoReg) {
        return (access.flags & lir::kReadOnly) != 0 ? "@#d ld.global.nc.#0 #r, [#1#2]"
                                                    : "@#d ld#3.global.#0 #r, [#1#2]";
      }
      return (access.flags & lir::kReadOnly) != 0 ? "ld.global.nc.#0 #r, [#1#2]"
                                                  : "ld#3.global.#0 #r, [#1#2]";
    case Opcode::kStore: return "st#3.global.#0 [#1#2], #c";
    case Opcode::kAtomicAdd:
      return access.result == lir::kNoReg ? "red#3.global.add.#0 [#1#2], #c"
                                          : "atom#3.global.add.#0 #r, [#1#2], #c";
    default: break;
  }
  // These have no form without a result, so a scratch register takes it.
  const bool swaps = access.opcode == Opcode::kExchange;
  if (access.result != lir::kNoReg) {
    return swaps ? "atom#3.global.exch.b#w #r, [#1#2], #c"
                 : "atom#3.global.cas.b#w #r, [#1#2], #d, #c";
  }
  if (SizeOf(access.kind) == 8) {
    return swaps ? "atom#3.global.exch.b64 %rd1, [#1#2], #c"
                 : "atom#3.global.cas.b64 %rd1, [#1#2], #d, #c";
  }
  return swaps ? "atom#3.global.exch.b32 %r0, [#1#2], #c"
               : "atom#3.global.cas.b32 %r0, [#1#2], #d, #c";
}

// A sequentially consistent access is one of these after a fence. The scope is the GPU, since the
// host does not touch its memory during a launch.
Word OrderOf(const Instruction& access) {
  if (!access.is_ordered()) return "";
  if (access.opcode == Opcode::kLoad) return ".acquire.gpu";
  const bool only_writes = access.opcode == Opcode::kStore ||
                           (access.opcode == Opcode::kAtomicAdd && access.result == lir::kNoReg);
  return only_writes ? ".release.gpu" : ".acq_rel.gpu";
}

class Assembler final : public lir::TextAssembler {
 public:
  Assembler(const lir::Function& function, lir::CodeMarks* marks)
      : TextAssembler(function, marks),
        pool_(PoolOfLongDoubles(function)),
        widenings_(function.registers.size(), Opcode::kMove) {}

  std::string Assemble(const Architecture& architecture) {
    Write(".version ", architecture.version, "\n.target ", Word("sm_", architecture.sm),
          "\n.address_size 64\n\n");
    DeclarePool();
    Write(".visible .entry ", function().name, "(");
    std::string_view separator = "\n";
    for (const lir::Parameter& parameter : function().parameters) {
      Write(separator, "  .param .", lir::StorageType(KindOf(parameter.type)), " ",
            kParameterPrefix, parameter.name);
      separator = ",\n";
    }
    Write(")\n{\n");
    DeclareRegisters();
    WriteBlocks(kDialect);
    Write("}\n");
    for (size_t file = 0; file < files().size(); ++file) {
      Write(".file ", FileNumber(file), " \"", files()[file], "\"\n");
    }
    return Finish();
  }

 private:
  // Keeps parameters apart from PTX's reserved words.
  static constexpr std::string_view kParameterPrefix = "p_";
  static constexpr Dialect kDialect = {
      .label_prefix = "$B",
      .jump = "bra #0",
      .branch_if = "@#a bra #0",
      .branch_unless = "@!#a bra #0",
      .address = "%rd0",
      // ptxas makes one IMAD.WIDE of this pair, but two or three instructions of a mad.wide.
      .index = "mul.wide.s32 #0, #b, #1\nadd.s64 #0, #a, #0",
      .move_address = "mov.b64 #0, #a",
  };

  static Word FileNumber(size_t file) { return {"", static_cast<int64_t>(file) + 1}; }

  void DeclarePool() {
    if (pool_.empty()) return;
    Write(".const .f64 doubles", Word("[", std::ssize(pool_)), "] = {");
    std::string_view separator = "\n  ";
    for (const uint64_t bits : pool_) {
      Write(std::exchange(separator, ",\n  "), Word::Constant(Type::kF64, {bits}));
    }
    Write("};\n\n");
  }

  void DeclareRegisters() {
    std::array<int, kClasses.size()> counts{};
    for (lir::Reg reg = 0; reg < function().registers.size(); ++reg) {
      if (function().is_constant(reg)) continue;
      const size_t index = ClassOf(function().type(reg));
      SetName(reg, {kClasses[index].prefix, kClasses[index].reserved + counts[index]++});
    }
    for (size_t index = 0; index < kClasses.size(); ++index) {
      const auto& [type, prefix, reserved] = kClasses[index];
      const int count = reserved + counts[index];
      if (count > 0) Write("  .reg ", type, " ", prefix, Word("<", count), ">;\n");
    }
    Write("\n");
  }

  void WriteSourceLine(size_t file, int line) override {
    Write("  .loc ", FileNumber(file), Word(" ", line), " 0\n");
  }

  void WriteInstruction(const Instruction& instruction) override {
    switch (instruction.opcode) {
      case Opcode::kReturn: Expand("ret", instruction); break;
      case Opcode::kParameter: {
        const lir::Parameter& parameter = function().parameters[instruction.immediate];
        Write("  ld.param.", lir::StorageType(KindOf(parameter.type)), " ",
              name(instruction.result), ", [", kParameterPrefix, parameter.name, "];\n");
        break;
      }
      case Opcode::kItemIndex: {
        constexpr Word kAxes[] = {"x", "y", "z"};
        Expand(
            "mov.u32 %r0, %ctaid.#0\nmov.u32 %r1, %ntid.#0\nmov.u32 #r, %tid.#0\n"
            "mad.lo.s32 #r, %r0, %r1, #r",
            instruction, {kAxes[instruction.immediate]});
        break;
      }
      case Opcode::kLoad:
      case Opcode::kStore:
      case Opcode::kAtomicAdd:
      case Opcode::kExchange:
      case Opcode::kCompareExchange: WriteAccess(instruction); break;
      default: WriteArithmetic(instruction); break;
    }
  }

  void WriteAccess(const Instruction& access) {
    const auto [base, displacement] = WriteAddress(access);
    if ((access.flags & lir::kSequential) != 0) Expand("fence.sc.gpu", access);
    Expand(AccessPattern(access), access,
           {lir::StorageType(access.kind), base,
            displacement == 0 ? Word() : Word("+", displacement), OrderOf(access)});
  }

  void WriteArithmetic(const Instruction& instruction) {
    const Opcode opcode = instruction.opcode;
    const Type from = function().type(instruction.in[0]);
    const Type to = function().type(instruction.result);
    if (from == Type::kI32 && (opcode == Opcode::kConvert || opcode == Opcode::kZeroExtend)) {
      widenings_[instruction.result] = opcode;
    }
    if (opcode == Opcode::kSelect) {
      Expand("selp.#t #r, #b, #c, #a", instruction);
    } else if (opcode == Opcode::kConvert) {
      Expand(ConvertPattern(from, to), instruction);
    } else if (opcode == Opcode::kTruncate) {
      // Saturation already gives the minimum below the range.
      Expand("cvt.rzi.#t.#s #r, #a\nsetp.lt.#s %p0, #a, #0\nselp.#t #r, #r, #1, %p0", instruction,
             {lir::TruncationLimit(from, to), lir::MinimumInteger(to)});
    } else if (from == Type::kBool) {
      Expand(ConditionPattern(opcode), instruction);
    } else if (opcode == Opcode::kMul && from == Type::kI64) {
      WriteWideProduct(instruction);
    } else if (opcode == Opcode::kShl && from == Type::kI64) {
      WriteWideShift(instruction);
    } else if (!IsFloat(from)) {
      Expand(IntegerPattern(opcode, Is64Bit(from)), instruction);
    } else if (opcode == Opcode::kMin || opcode == Opcode::kMax) {
      // min and max order the zeros, but drop a NaN.
      Expand("setp.nan.#t %p0, #a, #b\n#0.#t #r, #a, #b\nselp.#t #r, #1, #r, %p0", instruction,
             {opcode == Opcode::kMin ? "min" : "max",
              to == Type::kF32 ? "0F7fc00000" : "0D7ff8000000000000"});
    } else if (opcode == Opcode::kDiv) {
      WriteQuotient(instruction);
    } else {
      WriteWithPool(FloatPattern(opcode), instruction);
    }
  }

  void WriteWideProduct(const Instruction& product) {
    const lir::Register& factor = function().registers[product.in[1]];
    if ((product.flags & lir::kHasNarrowFactors) != 0) {
      Expand(kNarrowProduct, product);
    } else if (factor.is_constant && !std::in_range<int32_t>(factor.value.i64()) &&
               !function().is_constant(product.in[0])) {
      const uint64_t bits = factor.value.bits;
      Expand(kProductByHalves, product,
             {Word("", static_cast<uint32_t>(bits)), Word("", static_cast<uint32_t>(bits >> 32))});
    } else {
      Expand(IntegerPattern(Opcode::kMul, /*wide=*/true), product);
    }
  }

  // ptxas makes one instruction of a widening product and an addition, but not of a shift.
  void WriteWideShift(const Instruction& shift) {
    const lir::Register& count = function().registers[shift.in[1]];
    const Opcode widening = widenings_[shift.in[0]];
    if (widening == Opcode::kMove || !count.is_constant || count.value.i32() > 30) {
      Expand(IntegerPattern(Opcode::kShl, /*wide=*/true), shift);
      return;
    }
    Expand("cvt.u32.u64 %r0, #a\nmul.wide.#0 #r, %r0, #1", shift,
           {widening == Opcode::kConvert ? "s32" : "u32", Word("", 1 << count.value.i32())});
  }

  void WriteQuotient(const Instruction& quotient) {
    const lir::Register& dividend = function().registers[quotient.in[0]];
    const Value one = dividend.type == Type::kF32 ? Value::F32(1) : Value::F64(1);
    const bool is_reciprocal = dividend.is_constant && dividend.value == one;
    Expand(is_reciprocal ? "rcp.rn.#t #r, #b" : "div.rn.#t #r, #a, #b", quotient);
  }

  // Only one operand can come straight from constant memory. A second would hold two registers.
  void WriteWithPool(std::string_view pattern, const Instruction& instruction) {
    for (const lir::Reg input : instruction.in) {
      if (input == lir::kNoReg || !IsLongDouble(function().registers[input])) continue;
      const auto found = std::ranges::equal_range(pool_, function().registers[input].value.bits);
      if (found.empty()) continue;
      Expand("ld.const.f64 %fd0, [doubles#0]", instruction,
             {Word("+", 8 * (found.begin() - pool_.begin()))});
      const Word literal = name(input);
      SetName(input, "%fd0");
      Expand(pattern, instruction);
      SetName(input, literal);
      return;
    }
    Expand(pattern, instruction);
  }

  const std::vector<uint64_t> pool_;
  std::vector<Opcode> widenings_;  // By register: what made it from an i32, or else kMove.
};

}  // namespace

std::string Emit(const lir::Function& function, int sm, lir::CodeMarks* marks) {
  return Assembler(function, marks).Assemble(ArchitectureFor(sm));
}

}  // namespace sunda::ptx
