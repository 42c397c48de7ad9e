// The x86 instructions that the back end uses, as opcodes of the LIR.
//
// A row names LLVM's opcodes: the plain one, the EVEX one ("=" if it is spelt alike), and the one
// whose last input is an integer constant. The encoder takes EVEX only where it must. One row
// serves all elements and lengths, through these placeholders:
//   #  the element's bits         $  B, W, D or Q     ^  D or Q     &  PS or PD
//   @  SS, SD, PS or PD           %  the length: nothing or Y; with EVEX, Z128, Z256 or Z
//   *  r, or m if the last input is in memory
//   !  nothing or 64, as in VCVTSI642SD               ~  nothing or 32, as in ADD64ri32

#ifndef SUNDA_BACKENDS_AMD64_MACHINE_OPS_H_
#define SUNDA_BACKENDS_AMD64_MACHINE_OPS_H_

#include <bit>
#include <cstdint>
#include <string_view>

#include "lir/lir.h"

// clang-format off
//   name             plain             EVEX                 constant     traits
#define SUNDA_X86_OPS(OP) \
  /* General registers. */ \
  OP(Mov,             "MOV#r*",         "",                  "MOV#ri",    0) \
  OP(Add,             "ADD#r*",         "",                  "ADD#ri~",   kTied | kCommutes) \
  OP(Sub,             "SUB#r*",         "",                  "SUB#ri~",   kTied) \
  OP(And,             "AND#r*",         "",                  "AND#ri~",   kTied | kCommutes) \
  OP(Or,              "OR#r*",          "",                  "OR#ri~",    kTied | kCommutes) \
  OP(Xor,             "XOR#r*",         "",                  "XOR#ri~",   kTied | kCommutes) \
  OP(Mul,             "IMUL#r*",        "",                  "IMUL#rri~", kTied | kCommutes) \
  OP(Neg,             "NEG#r",          "",                  "",          kTied) \
  OP(Not,             "NOT#r",          "",                  "",          kTied) \
  OP(ShlBy,           "SHL#ri",         "",                  "",          kTied | kImmediate) \
  OP(ShrBy,           "SAR#ri",         "",                  "",          kTied | kImmediate) \
  OP(UShrBy,          "SHR#ri",         "",                  "",          kTied | kImmediate) \
  OP(Shl,             "SHLX#rr",        "",                  "",          0) \
  OP(Shr,             "SARX#rr",        "",                  "",          0) \
  OP(UShr,            "SHRX#rr",        "",                  "",          0) \
  OP(SignExtend,      "MOVSX64r*32",    "",                  "",          0) \
  OP(CountBits,       "POPCNT#rr",      "",                  "",          0) \
  OP(LeadingZeros,    "LZCNT#rr",       "",                  "",          0) \
  OP(TrailingZeros,   "TZCNT#rr",       "",                  "",          0) \
  OP(Compare,         "CMP#r*",         "",                  "CMP#ri~",   kSetsFlags) \
  OP(Test,            "TEST#rr",        "",                  "",          kSetsFlags) \
  OP(MoveIf,          "CMOV#r*",        "",                  "",          kTied | kImmediate | kReadsFlags) \
  /* Floats, and the bits of any vector. */ \
  OP(FAdd,            "VADD@%r*",       "=",                 "",          kCommutes | kMaskable) \
  OP(FSub,            "VSUB@%r*",       "=",                 "",          kMaskable) \
  OP(FMul,            "VMUL@%r*",       "=",                 "",          kCommutes | kMaskable) \
  OP(FDiv,            "VDIV@%r*",       "=",                 "",          kMaskable) \
  OP(FMin,            "VMIN@%r*",       "=",                 "",          kMaskable) \
  OP(FMax,            "VMAX@%r*",       "=",                 "",          kMaskable) \
  OP(FSqrt,           "VSQRT@%*",       "=",                 "",          kKeepsUpper | kMaskable) \
  OP(FRound,          "VROUND@*i",      "VRNDSCALE@Z*",      "",          kKeepsUpper | kImmediate) \
  OP(VRound,          "VROUND&%*i",     "VRNDSCALE&%r*i",    "",          kImmediate) \
  OP(FCompare,        "VCMP@%r*i",      "=",                 "",          kImmediate) \
  OP(FOrder,          "VUCOMI@%r*",     "=",                 "",          kSetsFlags) \
  OP(VMov,            "VMOVUPS%r*",     "=",                 "",          0) \
  OP(VAnd,            "VPAND%r*",       "VPAND^%r*",         "",          kCommutes | kBitwise) \
  OP(VAndNot,         "VPANDN%r*",      "VPANDN^%r*",        "",          kBitwise) /* ~first & second */ \
  OP(VOr,             "VPOR%r*",        "VPOR^%r*",          "",          kCommutes | kBitwise) \
  OP(VXor,            "VPXOR%r*",       "VPXOR^%r*",         "",          kCommutes | kBitwise) \
  OP(VLogic,          "",               "VPTERNLOG^%r*i",    "",          kTied | kImmediate) /* By a truth table. */ \
  /* Conversions of scalars, whose element is the integer's, and of vectors, whose length is the wider side's. */ \
  OP(IntToFloat,      "VCVTSI!2SS%rr",  "=",                 "",          kKeepsUpper) \
  OP(IntToDouble,     "VCVTSI!2SD%rr",  "=",                 "",          kKeepsUpper) \
  OP(TruncateFloat,   "VCVTTSS2SI!%rr", "=",                 "",          0) \
  OP(TruncateDouble,  "VCVTTSD2SI!%rr", "=",                 "",          0) \
  OP(FloatToDouble,   "VCVTSS2SD%rr",   "=",                 "",          kKeepsUpper) \
  OP(DoubleToFloat,   "VCVTSD2SS%rr",   "=",                 "",          kKeepsUpper) \
  OP(BitsToFloat,     "VMOV64toPQI%rr", "=",                 "",          0) \
  OP(FloatToBits,     "VMOVPQIto64%rr", "=",                 "",          0) \
  OP(VFromInts,       "VCVTDQ2&%rr",    "=",                 "",          0) /* The element is the float's, in these four. */ \
  OP(VFromLongs,      "",               "VCVTQQ2&%rr",       "",          0) \
  OP(VToInts,         "VCVTT&2DQ%rr",   "=",                 "",          0) \
  OP(VToLongs,        "",               "VCVTT&2QQ%rr",      "",          0) \
  OP(VToDoubles,      "VCVTPS2PD%rr",   "=",                 "",          0) \
  OP(VToFloats,       "VCVTPD2PS%rr",   "=",                 "",          0) \
  OP(VFromI8,         "VPMOVSXB$%r*",   "=",                 "",          0) /* The element is the result's, in these six. */ \
  OP(VFromU8,         "VPMOVZXB$%r*",   "=",                 "",          0) \
  OP(VFromI16,        "VPMOVSXW$%r*",   "=",                 "",          0) \
  OP(VFromU16,        "VPMOVZXW$%r*",   "=",                 "",          0) \
  OP(VFromI32,        "VPMOVSXDQ%r*",   "=",                 "",          0) \
  OP(VFromU32,        "VPMOVZXDQ%r*",   "=",                 "",          0) \
  /* Vectors of integers. */ \
  OP(VAdd,            "VPADD$%r*",      "=",                 "",          kCommutes | kMaskable) \
  OP(VSub,            "VPSUB$%r*",      "=",                 "",          kMaskable) \
  OP(VMul,            "VPMULL$%r*",     "=",                 "",          kCommutes | kMaskable) \
  OP(VMulEven,        "VPMULDQ%r*",     "=",                 "",          kCommutes) \
  OP(VUMulEven,       "VPMULUDQ%r*",    "=",                 "",          kCommutes) \
  OP(VMin,            "VPMINS$%r*",     "=",                 "",          kCommutes | kMaskable) \
  OP(VMax,            "VPMAXS$%r*",     "=",                 "",          kCommutes | kMaskable) \
  OP(VAbs,            "VPABS$%r*",      "=",                 "",          kMaskable) \
  OP(VCountBits,      "",               "VPOPCNT$%r*",       "",          kMaskable) \
  OP(VLeadingZeros,   "",               "VPLZCNT$%r*",       "",          kMaskable) \
  OP(VSumBytes,       "VPSADBW%r*",     "",                  "",          0) \
  OP(VSumBytePairs,   "VPMADDUBSW%r*",  "",                  "",          0) \
  OP(VSumShortPairs,  "VPMADDWD%r*",    "",                  "",          0) \
  OP(VShlBy,          "VPSLL$%ri",      "=",                 "",          kImmediate | kMaskable) \
  OP(VShrBy,          "VPSRA$%ri",      "=",                 "",          kImmediate | kMaskable) \
  OP(VUShrBy,         "VPSRL$%ri",      "=",                 "",          kImmediate | kMaskable) \
  OP(VRotateBy,       "",               "VPROL$%ri",         "",          kImmediate | kMaskable) \
  OP(VShl,            "VPSLLV$%r*",     "=",                 "",          kMaskable) \
  OP(VShr,            "VPSRAV$%r*",     "=",                 "",          kMaskable) \
  OP(VUShr,           "VPSRLV$%r*",     "=",                 "",          kMaskable) \
  /* Masks in vector registers. */ \
  OP(VEqual,          "VPCMPEQ$%r*",    "",                  "",          kCommutes) \
  OP(VGreater,        "VPCMPGT$%r*",    "",                  "",          0) \
  OP(VTest,           "VPTEST%r*",      "",                  "",          kSetsFlags) \
  OP(VSigns,          "VMOVMSK&%rr",    "",                  "",          0) \
  OP(VByteSigns,      "VPMOVMSKB%rr",   "",                  "",          0) \
  /* Masks in their own registers. The element of a K op has a bit for each lane. */ \
  OP(VCompare,        "",               "VPCMP$%r*i",        "",          kImmediate) \
  OP(VUCompare,       "",               "VPCMPU$%r*i",       "",          kImmediate) \
  OP(VShareBits,      "",               "VPTESTM$%r*",       "",          kCommutes) \
  OP(VShareNoBit,     "",               "VPTESTNM$%r*",      "",          kCommutes) \
  OP(VChoose,         "",               "VPBLENDM$%r*k",     "",          0) /* (mask, if clear, if set) */ \
  OP(KMov,            "KMOV$kk",        "",                  "",          0) \
  OP(KFromBits,       "KMOVQkr",        "",                  "",          0) \
  OP(KToBits,         "KMOV$rk",        "",                  "",          0) \
  OP(KAnd,            "KAND$rr",        "",                  "",          0) \
  OP(KAndNot,         "KANDN$rr",       "",                  "",          0) /* ~first & second */ \
  OP(KOr,             "KOR$rr",         "",                  "",          0) \
  OP(KXor,            "KXOR$rr",        "",                  "",          0) \
  OP(KNot,            "KNOT$rr",        "",                  "",          0) \
  OP(KUShrBy,         "KSHIFTR$ri",     "",                  "",          kImmediate) \
  OP(KJoin8,          "KUNPCKBWrr",     "",                  "",          0) /* (upper, lower) */ \
  OP(KJoin16,         "KUNPCKWDrr",     "",                  "",          0) \
  OP(KJoin32,         "KUNPCKDQrr",     "",                  "",          0) \
  OP(KTest,           "KORTEST$rr",     "",                  "",          kSetsFlags) \
  /* Shuffles. A block is 16 bytes of a register, and those that do not say otherwise stay within blocks. */ \
  OP(VBroadcast,      "VPBROADCAST$%r*","=",                 "",          0) \
  OP(VBroadcastBits,  "",               "VPBROADCAST$r%rr",  "",          0) \
  OP(VBlock,          "VEXTRACTI128rr", "VEXTRACTI32x4%rr",  "",          kImmediate) /* Brings it to the bottom. */ \
  OP(VUpperHalf,      "",               "VEXTRACTI64x4Zrr",  "",          kEndsInOne) \
  OP(VDropBytes,      "VPSRLDQ%ri",     "=",                 "",          kImmediate) \
  OP(VJoin4,          "VPUNPCKLDQ%rr",  "=",                 "",          0) /* (lower, upper): that many bytes of each. */ \
  OP(VJoin8,          "VPUNPCKLQDQ%rr", "=",                 "",          0) \
  OP(VJoin16,         "VINSERTI128r*",  "VINSERTI32x4%r*",   "",          kEndsInOne) \
  OP(VJoin32,         "",               "VINSERTI64x4Zr*",   "",          kEndsInOne) \
  OP(VPackInts,       "VPACKUSDW%r*",   "",                  "",          0) \
  OP(VPackShorts,     "VPACKUSWB%r*",   "",                  "",          0) \
  OP(VPackMasks,      "VPACKSSWB%r*",   "",                  "",          0) \
  OP(VShuffle,        "VSHUFPS%r*i",    "=",                 "",          kImmediate) \
  OP(VShuffleBytes,   "VPSHUFB%r*",     "=",                 "",          0) \
  OP(VMix,            "VPBLENDD%r*i",   "",                  "",          kImmediate) \
  OP(VPermuteLongs,   "VPERMQYri",      "",                  "",          kImmediate) /* Across blocks, as are the next three. */ \
  OP(VPermuteInts,    "VPERMDYr*",      "",                  "",          0) /* (order, values) */ \
  OP(VPermute,        "",               "VPERM$%r*",         "",          0) /* (order, values) */ \
  OP(VPermuteTwo,     "",               "VPERMT2$%r*",       "",          kTied) /* (values, order, more values) */ \
  /* Accesses. Any other op with a * is a load too, if its instruction has a kind. */ \
  OP(LoadI8,          "MOVSX32rm8",     "",                  "",          0) \
  OP(LoadU8,          "MOVZX32rm8",     "",                  "",          0) \
  OP(LoadI16,         "MOVSX32rm16",    "",                  "",          0) \
  OP(LoadU16,         "MOVZX32rm16",    "",                  "",          0) \
  OP(FLoad,           "VMOV@%rm",       "=",                 "",          0) \
  OP(KLoad,           "KMOVQkm",        "",                  "",          0) \
  OP(VLoadMasked,     "VMASKMOV&%rm",   "VMOVDQU#%rmkz",     "",          0) \
  OP(Store,           "MOV#mr",         "",                  "MOV#mi~",   kStores) \
  OP(StoreNarrow,     "MOV#mr",         "",                  "",          kStores) \
  OP(AddInPlace,      "ADD#mr",         "",                  "ADD#mi~",   kStores) \
  OP(FStore,          "VMOV@%mr",       "=",                 "",          kStores) \
  OP(KStore,          "KMOVQmk",        "",                  "",          kStores) \
  OP(VStore,          "VMOVUPS%mr",     "=",                 "",          kStores) \
  /* Each of these has its own case in the emitter, and may become several instructions. */ \
  OP(Argument,        "",               "",                  "",          kSpecial) /* The pointer to the parameters. */ \
  OP(SetIf,           "SETCCr",         "",                  "",          kSpecial | kReadsFlags) \
  OP(Divide,          "IDIV#r",         "",                  "",          kSpecial) /* The remainder if `immediate` is 1. */ \
  OP(MulHigh,         "IMUL#r",         "",                  "",          kSpecial) \
  OP(Fma,             "VFMADD213@%*",   "=",                 "",          kSpecial) \
  OP(VBlend,          "VBLENDV&%r*r",   "",                  "",          kSpecial) /* (mask, if clear, if set) */ \
  OP(VBlendBytes,     "VPBLENDVB%r*r",  "",                  "",          kSpecial) \
  OP(VGather,         "VPGATHERD$%rm",  "=",                 "",          kSpecial) /* Uses its mask up, as does the next. */ \
  OP(VScatter,        "",               "VPSCATTERD$%mr",    "",          kSpecial | kStores) \
  OP(VStoreMasked,    "VMASKMOV&%mr",   "VMOVDQU#%mrk",      "",          kSpecial | kStores) \
  OP(LoadEachLane,    "",               "",                  "",          kSpecial | kStores) /* (base, lane bits): see LaneBuffer. */ \
  OP(StoreEachLane,   "",               "",                  "",          kSpecial | kStores) \
  OP(AddEachLane,     "",               "",                  "",          kSpecial | kStores) /* Atomic; leaves the old values. */ \
  OP(CallEachLane,    "",               "",                  "",          kSpecial | kStores) /* (lane bits, routine): see EmitCallsForLanes. */ \
  OP(SumLanes,        "",               "",                  "",          kSpecial) /* (lane bits): leaves the running sums. */ \
  OP(FetchAdd,        "LXADD#",         "",                  "",          kSpecial | kStores) \
  OP(Exchange,        "XCHG#rm",        "",                  "",          kSpecial | kStores) \
  OP(CompareExchange, "LCMPXCHG#",      "",                  "",          kSpecial | kStores) \
  OP(Fence,           "MFENCE",         "",                  "",          kSpecial | kStores) \
  OP(Poll,            "",               "",                  "",          kSpecial | kImmediate) /* Indexes `poll_costs`. */ \
  /* Only the emitter uses these. */ \
  OP(AddInto,         "LEA64_32r",      "",                  "",          0) \
  OP(FmaInto,         "VFMADD231@%r",   "=",                 "",          0) \
  OP(ByteToInt,       "MOVZX32rr8",     "",                  "",          0) \
  OP(ClearLowestBit,  "BLSR#rr",        "",                  "",          0) \
  OP(WidenEax,        "CDQ",            "",                  "",          0) \
  OP(WidenRax,        "CQO",            "",                  "",          0) \
  OP(Push,            "PUSH64r",        "",                  "",          0) \
  OP(Pop,             "POP64r",         "",                  "",          0) \
  OP(ZeroUpper,       "VZEROUPPER",     "",                  "",          0) \
  OP(Call,            "CALL64*",        "",                  "",          0) \
  OP(Ret,             "RET64",          "",                  "",          0)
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
  kEndsInOne = 1 << 3,
  kKeepsUpper = 1 << 4,  // As a scalar, takes the rest of its result from an extra first input.
  kSetsFlags = 1 << 5,
  kReadsFlags = 1 << 6,  // `immediate` is a Condition.
  kStores = 1 << 7,
  kSpecial = 1 << 8,
  kMaskable = 1 << 9,
  kBitwise = 1 << 10,  // Maskable on elements of 4 and 8 bytes.
  // These follow from the patterns.
  kMemoryForm = 1 << 11,
  kConstantForm = 1 << 12,
  kScalarForm = 1 << 13,
};

struct X86Info {
  constexpr X86Info(std::string_view plain, std::string_view evex, std::string_view constant,
                    int declared)
      : plain(plain), evex(evex == "=" ? plain : evex), constant(constant), traits(declared) {
    const std::string_view pattern = plain.empty() ? evex : plain;
    if (pattern.find('*') != std::string_view::npos) traits |= kMemoryForm;
    if (pattern.find('@') != std::string_view::npos) traits |= kScalarForm;
    if (!constant.empty()) traits |= kConstantForm;
  }

  std::string_view plain;
  std::string_view evex;
  std::string_view constant;
  int traits;
};

inline constexpr X86Info kX86Table[] = {
#define SUNDA_DESCRIBE(name, plain, evex, constant, traits) {plain, evex, constant, traits},
    SUNDA_X86_OPS(SUNDA_DESCRIBE)
#undef SUNDA_DESCRIBE
};

// What an op gives in the lanes that a mask register lacks, and the inputs that come first for it.
enum class Masking : uint8_t {
  kNone,
  kMerge,   // (old value, mask)
  kZero,    // (mask)
  kNarrow,  // (mask), of a comparison: false.
};

// A row of the table, with what fills its placeholders.
struct MachineOp {
  static constexpr int kVariants = 64;

  X86 row;
  int element = 4;  // In bytes.
  int length = 0;   // Of a vector: 16, 32 or 64 bytes.
  Masking masking = Masking::kNone;

  static constexpr MachineOp Of(lir::Opcode opcode) {
    const int index = static_cast<int>(opcode) - static_cast<int>(lir::Opcode::kFirstMachineOpcode);
    return {static_cast<X86>(index / kVariants), 1 << (index & 3), 8 << (index >> 2 & 3) & ~8,
            static_cast<Masking>(index >> 4 & 3)};
  }

  constexpr int index() const {
    return static_cast<int>(row) * kVariants + std::countr_zero(static_cast<unsigned>(element)) +
           4 * (length / 16 - length / 64) + 16 * static_cast<int>(masking);
  }
  constexpr lir::Opcode opcode() const {
    return static_cast<lir::Opcode>(static_cast<int>(lir::Opcode::kFirstMachineOpcode) + index());
  }
  constexpr const X86Info& info() const { return kX86Table[static_cast<int>(row)]; }
  constexpr bool has(int traits) const { return (info().traits & traits) != 0; }
  constexpr bool is_tied() const { return has(kTied) || masking == Masking::kMerge; }
  constexpr bool commutes() const { return has(kCommutes) && masking == Masking::kNone; }
};

// The immediate of a comparison in lanes. On floats, adding kQuiet keeps NaN from raising a flag.
enum Predicate : uint8_t {
  kIsEqual = 0,
  kIsLess = 1,
  kIsLessOrEqual = 2,
  kIsNot = 4,  // Flipping this bit negates any.
  kIsGreaterOrEqual = 13,
  kIsGreater = 14,  // These two are for floats.
  kQuiet = 16,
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
    default: return {X86::kMov, SizeOf(kind)};
  }
}

constexpr MachineOp IntegerStore(Kind kind) {
  return {SizeOf(kind) < 4 ? X86::kStoreNarrow : X86::kStore, SizeOf(kind)};
}

}  // namespace sunda::amd64

#endif  // SUNDA_BACKENDS_AMD64_MACHINE_OPS_H_
