// The x86 instructions that the back end uses, as opcodes of the LIR.
//
// A row names LLVM's opcodes for when the last input is a register, is in memory, and is an integer
// constant. One row serves both widths, and scalars and vectors, through these placeholders:
//   #  32 or 64      @  SS, SD, PSY or PDY      &  PS or PD      $  D or Q
//   !  nothing or 64, as in VCVTSI642SD         ~  nothing or 32, as in ADD64ri32

#ifndef SUNDA_BACKENDS_AMD64_MACHINE_OPS_H_
#define SUNDA_BACKENDS_AMD64_MACHINE_OPS_H_

#include <cstdint>
#include <string_view>

#include "lir/lir.h"

// clang-format off
//   name              register          memory            constant     traits
#define SUNDA_X86_OPS(OP) \
  /* General registers. */ \
  OP(Mov,              "MOV#rr",         "MOV#rm",         "MOV#ri",    0) \
  OP(Add,              "ADD#rr",         "ADD#rm",         "ADD#ri~",   kTied | kCommutes) \
  OP(Sub,              "SUB#rr",         "SUB#rm",         "SUB#ri~",   kTied) \
  OP(And,              "AND#rr",         "AND#rm",         "AND#ri~",   kTied | kCommutes) \
  OP(Or,               "OR#rr",          "OR#rm",          "OR#ri~",    kTied | kCommutes) \
  OP(Xor,              "XOR#rr",         "XOR#rm",         "XOR#ri~",   kTied | kCommutes) \
  OP(Mul,              "IMUL#rr",        "IMUL#rm",        "IMUL#rri~", kTied | kCommutes) \
  OP(Neg,              "NEG#r",          "",               "",          kTied) \
  OP(Not,              "NOT#r",          "",               "",          kTied) \
  OP(ShlBy,            "SHL#ri",         "",               "",          kTied | kImmediate) \
  OP(ShrBy,            "SAR#ri",         "",               "",          kTied | kImmediate) \
  OP(UShrBy,           "SHR#ri",         "",               "",          kTied | kImmediate) \
  OP(Shl,              "SHLX#rr",        "",               "",          0) \
  OP(Shr,              "SARX#rr",        "",               "",          0) \
  OP(UShr,             "SHRX#rr",        "",               "",          0) \
  OP(SignExtend,       "MOVSX64rr32",    "MOVSX64rm32",    "",          0) \
  OP(CountBits,        "POPCNT#rr",      "",               "",          0) \
  OP(Compare,          "CMP#rr",         "CMP#rm",         "CMP#ri~",   kSetsFlags) \
  OP(Test,             "TEST#rr",        "",               "",          kSetsFlags) \
  OP(MoveIf,           "CMOV#rr",        "CMOV#rm",        "",          kTied | kImmediate | kReadsFlags) \
  /* Floats, and the bits of any vector. */ \
  OP(FAdd,             "VADD@rr",        "VADD@rm",        "",          kCommutes) \
  OP(FSub,             "VSUB@rr",        "VSUB@rm",        "",          0) \
  OP(FMul,             "VMUL@rr",        "VMUL@rm",        "",          kCommutes) \
  OP(FDiv,             "VDIV@rr",        "VDIV@rm",        "",          0) \
  OP(FMin,             "VMIN@rr",        "VMIN@rm",         "",          0) \
  OP(FMax,             "VMAX@rr",        "VMAX@rm",         "",          0) \
  OP(FSqrt,            "VSQRT@r",        "VSQRT@m",        "",          kMerges) \
  OP(FRound,           "VROUND@ri",      "VROUND@mi",      "",          kMerges | kImmediate) \
  OP(FCompare,         "VCMP@rri",       "VCMP@rmi",       "",          kImmediate) \
  OP(FOrder,           "VUCOMI@rr",      "VUCOMI@rm",      "",          kSetsFlags) \
  OP(VMov,             "VMOVAPSYrr",     "VMOVUPSYrm",     "",          0) \
  OP(VAnd,             "VPANDYrr",       "VPANDYrm",       "",          kCommutes) \
  OP(VAndNot,          "VPANDNYrr",      "VPANDNYrm",      "",          0) /* ~first & second */ \
  OP(VOr,              "VPORYrr",        "VPORYrm",        "",          kCommutes) \
  OP(VXor,             "VPXORYrr",       "VPXORYrm",       "",          kCommutes) \
  OP(VTest,            "VTEST&Yrr",      "VTEST&Yrm",      "",          kSetsFlags) \
  OP(VSigns,           "VMOVMSK&Yrr",    "",               "",          0) \
  /* Conversions. The width is the destination's, unless the name says what that is. */ \
  OP(IntToFloat,       "VCVTSI!2SSrr",   "",               "",          kMerges) \
  OP(IntToDouble,      "VCVTSI!2SDrr",   "",               "",          kMerges) \
  OP(TruncateFloat,    "VCVTTSS2SI!rr",  "",               "",          0) \
  OP(TruncateDouble,   "VCVTTSD2SI!rr",  "",               "",          0) \
  OP(FloatToDouble,    "VCVTSS2SDrr",    "",               "",          kMerges) \
  OP(DoubleToFloat,    "VCVTSD2SSrr",    "",               "",          kMerges) \
  OP(BitsToFloat,      "VMOV64toPQIrr",  "",               "",          0) \
  OP(FloatToBits,      "VMOVPQIto64rr",  "",               "",          0) \
  OP(VFromInts,        "VCVTDQ2&Yrr",    "",               "",          0) \
  OP(VTruncate,        "VCVTT&2DQYrr",   "",               "",          0) \
  OP(VToDoubles,       "VCVTPS2PDYrr",   "",               "",          0) \
  OP(VToFloats,        "VCVTPD2PSYrr",   "",               "",          0) \
  OP(VSignExtend,      "VPMOVSXDQYrr",   "",               "",          0) \
  OP(VZeroExtend,      "VPMOVZXDQYrr",   "",               "",          0) \
  /* Vectors of integers. */ \
  OP(VAdd,             "VPADD$Yrr",      "VPADD$Yrm",      "",          kCommutes) \
  OP(VSub,             "VPSUB$Yrr",      "VPSUB$Yrm",      "",          0) \
  OP(VMul,             "VPMULLDYrr",     "VPMULLDYrm",     "",          kCommutes) \
  OP(VMulEven,         "VPMULDQYrr",     "VPMULDQYrm",     "",          kCommutes) \
  OP(VUMulEven,        "VPMULUDQYrr",    "VPMULUDQYrm",    "",          kCommutes) \
  OP(VMin,             "VPMINSDYrr",     "VPMINSDYrm",     "",          kCommutes) \
  OP(VMax,             "VPMAXSDYrr",     "VPMAXSDYrm",     "",          kCommutes) \
  OP(VAbs,             "VPABSDYrr",      "VPABSDYrm",      "",          0) \
  OP(VEqual,           "VPCMPEQ$Yrr",    "VPCMPEQ$Yrm",    "",          kCommutes) \
  OP(VGreater,         "VPCMPGT$Yrr",    "VPCMPGT$Yrm",    "",          0) \
  OP(VSumBytes,        "VPSADBWYrr",     "VPSADBWYrm",      "",          0) \
  OP(VShlBy,           "VPSLL$Yri",      "",               "",          kImmediate) \
  OP(VShrBy,           "VPSRADYri",      "",               "",          kImmediate) \
  OP(VUShrBy,          "VPSRL$Yri",      "",               "",          kImmediate) \
  OP(VShl,             "VPSLLV$Yrr",     "VPSLLV$Yrm",     "",          0) \
  OP(VShr,             "VPSRAVDYrr",     "VPSRAVDYrm",     "",          0) \
  OP(VUShr,            "VPSRLV$Yrr",     "VPSRLV$Yrm",     "",          0) \
  /* Vectors of shorts. */ \
  OP(WAdd,             "VPADDWYrr",      "VPADDWYrm",       "",          kCommutes) \
  OP(WSub,             "VPSUBWYrr",      "VPSUBWYrm",       "",          0) \
  OP(WMul,             "VPMULLWYrr",     "VPMULLWYrm",      "",          kCommutes) \
  OP(WMin,             "VPMINSWYrr",     "VPMINSWYrm",      "",          kCommutes) \
  OP(WMax,             "VPMAXSWYrr",     "VPMAXSWYrm",      "",          kCommutes) \
  OP(WAbs,             "VPABSWYrr",      "VPABSWYrm",       "",          0) \
  OP(WEqual,           "VPCMPEQWYrr",    "VPCMPEQWYrm",     "",          kCommutes) \
  OP(WGreater,         "VPCMPGTWYrr",    "VPCMPGTWYrm",     "",          0) \
  OP(WSumBytePairs,    "VPMADDUBSWYrr",  "VPMADDUBSWYrm",   "",          0) \
  OP(WSumPairs,        "VPMADDWDYrr",    "VPMADDWDYrm",     "",          0) \
  OP(WShlBy,           "VPSLLWYri",      "",                "",          kImmediate) \
  OP(WShrBy,           "VPSRAWYri",      "",                "",          kImmediate) \
  OP(WUShrBy,          "VPSRLWYri",      "",                "",          kImmediate) \
  OP(WSignExtend,      "VPMOVSXWDYrr",   "",                "",          0) \
  OP(WZeroExtend,      "VPMOVZXWDYrr",   "",                "",          0) \
  /* Shuffles. */ \
  OP(VBroadcast,       "VPBROADCAST$Yrr", "",              "",          0) \
  OP(VUpperHalf,       "VEXTRACTI128rr", "",               "",          kImmediate) \
  OP(VJoinHalves,      "VINSERTI128rr",  "",               "",          kImmediate) \
  OP(VShuffle,         "VSHUFPSYrri",    "VSHUFPSYrmi",    "",          kImmediate) \
  OP(VShuffleBytes,    "VPSHUFBYrr",     "VPSHUFBYrm",     "",          0) \
  OP(VPermuteLongs,    "VPERMQYri",      "",               "",          kImmediate) \
  OP(VPermuteInts,     "VPERMDYrr",      "VPERMDYrm",      "",          0) /* (order, values) */ \
  OP(VMix,             "VPBLENDDYrri",   "VPBLENDDYrmi",   "",          kImmediate) \
  /* Accesses, whose operands are those of the LIR's. With no base they address the scratch area. */ \
  OP(Load,             "",               "MOV#rm",         "",          kLoads) \
  OP(LoadI8,           "",               "MOVSX32rm8",     "",          kLoads) \
  OP(LoadU8,           "",               "MOVZX32rm8",     "",          kLoads) \
  OP(LoadI16,          "",               "MOVSX32rm16",    "",          kLoads) \
  OP(LoadU16,          "",               "MOVZX32rm16",    "",          kLoads) \
  OP(FLoad,            "",               "VMOV@rm",        "",          kLoads) \
  OP(VLoad,            "",               "VMOVUPSYrm",     "",          kLoads) \
  OP(VLoadI8,          "",               "VPMOVSXB$Yrm",   "",          kLoads) \
  OP(VLoadU8,          "",               "VPMOVZXB$Yrm",   "",          kLoads) \
  OP(VLoadI16,         "",               "VPMOVSXW$Yrm",   "",          kLoads) \
  OP(VLoadU16,         "",               "VPMOVZXW$Yrm",   "",          kLoads) \
  OP(VLoadI32,         "",               "VPMOVSXDQYrm",    "",          kLoads) \
  OP(WLoadI8,          "",               "VPMOVSXBWYrm",    "",          kLoads) \
  OP(WLoadU8,          "",               "VPMOVZXBWYrm",    "",          kLoads) \
  OP(VLoadOne,         "",               "VPBROADCAST$Yrm", "",         kLoads) \
  OP(VLoadHalf,        "",               "VMOVUPSrm",      "",          kLoads) \
  OP(VLoadMasked,      "",               "VMASKMOV&Yrm",   "",          kLoads) \
  OP(Store,            "",               "MOV#mr",         "MOV#mi~",   kStores) \
  OP(Store8,           "",               "MOV8mr",         "",          kStores) \
  OP(Store16,          "",               "MOV16mr",        "",          kStores) \
  OP(AddInPlace,       "",               "ADD#mr",         "ADD#mi~",   kStores) \
  OP(FStore,           "",               "VMOV@mr",        "",          kStores) \
  OP(VStore,           "",               "VMOVUPSYmr",     "",          kStores) \
  OP(VStoreHalf,       "",               "VMOVUPSmr",      "",          kStores) \
  /* Each of these has its own case in the emitter, and may become several instructions. */ \
  OP(Argument,         "",               "",               "",          kSpecial) /* The pointer to the parameters. */ \
  OP(SetIf,            "SETCCr",         "",               "",          kSpecial | kReadsFlags) \
  OP(Divide,           "IDIV#r",         "",               "",          kSpecial) /* The remainder if `immediate` is 1. */ \
  OP(MulHigh,          "IMUL#r",         "",               "",          kSpecial) \
  OP(Fma,              "VFMADD213@r",    "VFMADD213@m",    "",          kSpecial) \
  OP(VBlend,           "VBLENDV&Yrrr",   "VBLENDV&Yrmr",   "",          kSpecial) /* (mask, if clear, if set) */ \
  OP(VLoadUpperHalf,   "",               "VINSERTI128rm",  "",          kSpecial | kLoads) /* The lower comes as a mask would. */ \
  OP(VGather,          "",               "VPGATHERD$Yrm",  "",          kSpecial | kLoads) \
  OP(VStoreMasked,     "",               "VMASKMOV&Ymr",   "",          kSpecial | kStores) \
  OP(LoadEachLane,     "",               "",               "",          kSpecial | kStores) /* (base, lane bits): see ScratchArea. */ \
  OP(StoreEachLane,    "",               "",               "",          kSpecial | kStores) \
  OP(AddEachLane,      "",               "",               "",          kSpecial | kStores) /* Atomic; leaves the old values. */ \
  OP(CallEachLane,     "",               "",               "",          kSpecial | kStores) /* (lane bits, routine): see EmitCallsForLanes. */ \
  OP(SumLanes,         "",               "",               "",          kSpecial) /* (lane bits): leaves the running sums. */ \
  OP(FetchAdd,         "",               "LXADD#",         "",          kSpecial | kStores) \
  OP(Exchange,         "",               "XCHG#rm",        "",          kSpecial | kStores) \
  OP(CompareExchange,  "",               "LCMPXCHG#",      "",          kSpecial | kStores) \
  OP(Fence,            "MFENCE",         "",               "",          kSpecial | kStores) \
  OP(Poll,             "",               "",               "",          kSpecial | kImmediate) /* Indexes `poll_costs`. */ \
  /* Only the emitter uses these. */ \
  OP(AddInto,          "",               "LEA64_32r",      "",          0) \
  OP(FmaInto,          "VFMADD231@r",    "",               "",          0) \
  OP(ByteToInt,        "MOVZX32rr8",     "",               "",          0) \
  OP(TrailingZeros,    "TZCNT32rr",      "",               "",          0) \
  OP(ClearLowestBit,   "BLSR32rr",       "",               "",          0) \
  OP(WidenEax,         "CDQ",            "",               "",          0) \
  OP(WidenRax,         "CQO",            "",               "",          0) \
  OP(Push,             "PUSH64r",        "",               "",          0) \
  OP(Pop,              "POP64r",         "",               "",          0) \
  OP(ZeroUpper,        "VZEROUPPER",     "",               "",          0) \
  OP(Call,             "CALL64r",        "CALL64m",        "",          0) \
  OP(Ret,              "RET64",          "",               "",          0)
// clang-format on

namespace sunda::amd64 {

enum class X86 : uint8_t {
#define SUNDA_ENUMERATE(name, ...) k##name,
  SUNDA_X86_OPS(SUNDA_ENUMERATE)
#undef SUNDA_ENUMERATE
};

enum X86Trait : uint16_t {
  kTied = 1 << 0,  // Overwrites its first input.
  kCommutes = 1 << 1,
  kImmediate = 1 << 2,  // Ends in the instruction's `immediate`.
  kMerges = 1 << 3,     // As a scalar, takes the rest of its result from an extra first input.
  kSetsFlags = 1 << 4,
  kReadsFlags = 1 << 5,  // `immediate` is a Condition.
  kLoads = 1 << 6,
  kStores = 1 << 7,
  kSpecial = 1 << 8,
};

enum Form : uint8_t { kRegisterForm, kMemoryForm, kConstantForm };

struct X86Info {
  std::string_view patterns[3];  // By Form.
  uint16_t traits;
};

inline constexpr X86Info kX86Table[] = {
#define SUNDA_DESCRIBE(name, reg, memory, constant, traits) {{reg, memory, constant}, traits},
    SUNDA_X86_OPS(SUNDA_DESCRIBE)
#undef SUNDA_DESCRIBE
};

// A row of the table, with what fills its placeholders.
struct MachineOp {
  static constexpr int kVariants = 4;

  X86 row;
  bool is_64_bit = false;
  bool is_vector = false;

  static constexpr MachineOp FromIndex(int index) {
    return {static_cast<X86>(index / kVariants), (index & 1) != 0, (index & 2) != 0};
  }
  static constexpr MachineOp Of(lir::Opcode opcode) {
    return FromIndex(static_cast<int>(opcode) - static_cast<int>(lir::Opcode::kFirstMachineOpcode));
  }

  constexpr int index() const {
    return static_cast<int>(row) * kVariants + (is_64_bit ? 1 : 0) + (is_vector ? 2 : 0);
  }
  constexpr lir::Opcode opcode() const {
    return static_cast<lir::Opcode>(static_cast<int>(lir::Opcode::kFirstMachineOpcode) + index());
  }
  constexpr const X86Info& info() const { return kX86Table[static_cast<int>(row)]; }
  constexpr bool has(int traits) const { return (info().traits & traits) != 0; }
  constexpr bool has_form(Form form) const { return !info().patterns[form].empty(); }
};

constexpr bool IsMachineOp(lir::Opcode opcode) {
  return opcode >= lir::Opcode::kFirstMachineOpcode;
}

// As x86 numbers them. Flipping the lowest bit negates one. A Branch has one as its `immediate`.
enum Condition : uint8_t {
  kBelow = 2,
  kAboveOrEqual = 3,
  kEqual = 4,
  kNotEqual = 5,
  kAbove = 7,
  kLess = 12,
  kGreaterOrEqual = 13,
  kLessOrEqual = 14,
  kGreater = 15,
};

constexpr Condition Negate(Condition condition) { return static_cast<Condition>(condition ^ 1); }

constexpr bool IsSigned(Kind narrow) { return narrow == Kind::kI8 || narrow == Kind::kI16; }

// The scalar load or store of a kind, to or from a general register.
constexpr MachineOp IntegerLoad(Kind kind) {
  switch (kind) {
    case Kind::kI8: return {X86::kLoadI8};
    case Kind::kBoolean:
    case Kind::kU8: return {X86::kLoadU8};
    case Kind::kI16: return {X86::kLoadI16};
    case Kind::kU16: return {X86::kLoadU16};
    default: return {X86::kLoad, SizeOf(kind) == 8};
  }
}

constexpr MachineOp IntegerStore(Kind kind) {
  if (SizeOf(kind) < 4) return {SizeOf(kind) == 1 ? X86::kStore8 : X86::kStore16};
  return {X86::kStore, SizeOf(kind) == 8};
}

}  // namespace sunda::amd64

#endif  // SUNDA_BACKENDS_AMD64_MACHINE_OPS_H_
