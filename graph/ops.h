// The op table. An op is declared here once; the verifier, the text form and the LIR derive from
// it. The type is not part of the op: Add adds integers and floats of any width, and vectors of
// them lane by lane.

#ifndef SUNDA_GRAPH_OPS_H_
#define SUNDA_GRAPH_OPS_H_

#include <cstdint>
#include <string_view>

// clang-format off

// Total functions of their inputs, which Evaluate() defines and the LIR shares.
//   name           signature      traits
#define SUNDA_ARITHMETIC_OPS(OP) \
  OP(Add,           Number2,       kCommutative) /* Wraps on integers; rounds to nearest on floats. */ \
  OP(Sub,           Number2,       0) \
  OP(Mul,           Number2,       kCommutative) \
  OP(Div,           Number2,       0)            /* Integers truncate and wrap; a zero divisor counts as one. */ \
  OP(Rem,           Integer2,      0)            /* x - Div(x, y) * y, and zero for a zero divisor. */ \
  OP(MulHigh,       Integer2,      kCommutative) /* The upper half of the signed product. */ \
  OP(Neg,           Number1,       0) \
  OP(Abs,           Number1,       0)            /* The minimum integer stays itself. */ \
  OP(Min,           Number2,       kCommutative) /* NaN wins, and -0 is less than +0. */ \
  OP(Max,           Number2,       kCommutative) \
  OP(And,           Bits2,         kCommutative) \
  OP(Or,            Bits2,         kCommutative) \
  OP(Xor,           Bits2,         kCommutative) \
  OP(Not,           Bits1,         0) \
  OP(Shl,           Shift,         0)            /* The count is an i32, taken modulo the width. */ \
  OP(Shr,           Shift,         0)            /* Shifts the sign in. */ \
  OP(UShr,          Shift,         0)            /* Shifts zeros in. */ \
  OP(PopCount,      Integer1,      0) \
  OP(LeadingZeros,  Integer1,      0)            /* The width, for zero. */ \
  OP(TrailingZeros, Integer1,      0)            /* The width, for zero. */ \
  OP(ReverseBits,   Integer1,      0) \
  OP(Sqrt,          Float1,        0) \
  OP(Floor,         Float1,        0) \
  OP(Ceil,          Float1,        0) \
  OP(Rint,          Float1,        0)            /* To the nearest integer, ties to even. */ \
  OP(Fma,           Float3,        0)            /* x * y + z, rounded once. */ \
  OP(Eq,            Equality,      kCommutative) /* False if either is NaN. Identity on references. */ \
  OP(Ne,            Equality,      kCommutative) /* Not Eq. */ \
  OP(Lt,            Order,         0)            /* Signed. False if either is NaN. */ \
  OP(Le,            Order,         0) \
  OP(Below,         UnsignedOrder, 0)            /* Unsigned Lt. */ \
  OP(Select,        Select,        0)            /* condition ? x : y */ \
  OP(Convert,       Convert,       0)            /* Integers sign-extend or wrap. Float to integer truncates, saturates and takes NaN to 0. */ \
  OP(Truncate,      Truncate,      0)            /* Float to integer; the minimum integer when out of range or NaN. */ \
  OP(ZeroExtend,    ZeroExtend,    0) \
  OP(Bitcast,       Bitcast,       0)

//   name           signature      traits                        payload
#define SUNDA_OTHER_OPS(OP) \
  /* Functions that are defined by a snippet of IR, so that every device gives the same bits. */ \
  OP(FloatRem,      Float2,        kSnippet,                     None)   /* C's fmod. */ \
  OP(Exp,           Double1,       kSnippet,                     None) \
  OP(Expm1,         Double1,       kSnippet,                     None) \
  OP(Log,           Double1,       kSnippet,                     None) \
  OP(Log10,         Double1,       kSnippet,                     None) \
  OP(Log1p,         Double1,       kSnippet,                     None) \
  OP(Pow,           Double2,       kSnippet,                     None) \
  OP(Cbrt,          Double1,       kSnippet,                     None) \
  OP(Hypot,         Double2,       kSnippet,                     None) \
  OP(Sin,           Double1,       kSnippet,                     None) \
  OP(Cos,           Double1,       kSnippet,                     None) \
  OP(Tan,           Double1,       kSnippet,                     None) \
  OP(Asin,          Double1,       kSnippet,                     None) \
  OP(Acos,          Double1,       kSnippet,                     None) \
  OP(Atan,          Double1,       kSnippet,                     None) \
  OP(Atan2,         Double2,       kSnippet,                     None)   /* (y, x). */ \
  OP(Sinh,          Double1,       kSnippet,                     None) \
  OP(Cosh,          Double1,       kSnippet,                     None) \
  OP(Tanh,          Double1,       kSnippet,                     None) \
  /* Other floating ops. */ \
  OP(Constant,      Leaf,          0,                            Value) \
  OP(Param,         Leaf,          0,                            Index) \
  OP(ArrayLength,   ArrayLength,   0,                            None)   /* Zero for null. */ \
  OP(InstanceOf,    InstanceOf,    0,                            Class)  /* False for null. */ \
  OP(HasClass,      InstanceOf,    0,                            Class)  /* Exactly that class. False for null. */ \
  OP(LaunchStatic,  Leaf,          kCompiled,                    Field)  /* A static field, read before the launch. */ \
  OP(LaunchField,   LoadField,     kCompiled,                    Field)  /* (launch-invariant object): likewise; zero if it has no such field. */ \
  OP(SpanStart,     Leaf,          kCompiled,                    None)   /* The first x that this CPU thread was handed. */ \
  OP(SpanEnd,       Leaf,          kCompiled,                    None)   /* The x after its last. */ \
  OP(SpanScratch,   Leaf,          kCompiled,                    None)   /* The ScratchStart of its first item. */ \
  OP(Undefined,     Leaf,          kCompiled,                    None)   /* Any value: for a path or a lane that has no use for one. */ \
  OP(Distance,      Distance,      kCompiled,                    None)   /* (array, other): how many bytes the other's elements start after the array's. */ \
  OP(OrRoutine,     Double3,       kCompiled,                    Address) /* (value, x, y): the value, or if that is NaN what the routine gives for x and y. */ \
  OP(Lookup,        Lookup,        kCompiled,                    Address) /* (i, constant j): element i + j of a table of doubles in this process. */ \
  OP(FrameState,    FrameState,    kCompiled,                    ResumePoint) /* (values..., the rest of the state if there is more) */ \
  OP(Virtual,       Leaf,          kCompiled,                    ResumePoint) /* In a state: the object that its part with this point describes. */ \
  /* Between scalars and vectors. A Constant of a vector type has its value in every lane. */ \
  OP(Broadcast,     Broadcast,     kCompiled,                    None)   /* (x): x in every lane. */ \
  OP(Ramp,          Ramp,          kCompiled,                    None)   /* (first, constant step): first + n * step in lane n. */ \
  OP(AnyLane,       MaskTest,      kCompiled,                    None)   /* (mask): whether it holds in some lane. */ \
  OP(CountLanes,    MaskCount,     kCompiled,                    None)   /* (mask): in how many. */ \
  OP(Rank,          MaskScan,      kCompiled,                    None)   /* (mask): for each lane, in how many of those before it. */ \
  /* What objects become: see abi/heap_layout.h. */ \
  OP(HeapBase,      Leaf,          kCompiled,                    None)   /* The launch heap's address, which an access takes as its array. */ \
  OP(ScratchStart,  Leaf,          kCompiled,                    None)   /* The offset in the launch heap of the item's own memory. */ \
  OP(ScratchBytes,  Leaf,          kCompiled,                    None) \
  OP(Elements,      Elements,      kCompiled,                    None)   /* Their address, which an access takes as its array. */ \
  OP(ClassNumber,   ArrayLength,   kCompiled,                    None)   /* Zero for null. */ \
  OP(OffsetOf,      ArrayLength,   kCompiled,                    None)   /* Of the object's record. */ \
  OP(ObjectAt,      ObjectAt,      kFixed | kCompiled,           None)   /* (offset): a record whose header has been written. */ \
  /* The fixed skeleton. Accesses are unchecked: a language that checks puts a Check first. */ \
  OP(Phi,           Phi,           kFixed,                       None)   /* One input for each predecessor. */ \
  OP(Load,          Load,          kFixed,                       Access) /* (array, index) */ \
  OP(Store,         Store,         kFixed | kEffect | kThrows,   Access) /* (array, index, value); only a reference can be refused. */ \
  OP(LoadField,     LoadField,     kFixed,                       Field)  /* (object), or () if static */ \
  OP(StoreField,    StoreField,    kFixed | kEffect,             Field)  /* (object, value), or (value) if static */ \
  /* Atomic and sequentially consistent, on i32, i64 and, but for adding, references. Each gives the old value. */ \
  OP(FetchAdd,      Update,        kFixed | kEffect,             Access) /* (array, index, value) */ \
  OP(Exchange,      Update,        kFixed | kEffect,             Access) /* (array, index, value), which the array must admit. */ \
  OP(CompareExchange, Update,      kFixed | kEffect,             Access) /* (array, index, value, expected) */ \
  OP(FetchAddField, UpdateField,   kFixed | kEffect,             Field)  /* (object, value), without the object if static */ \
  OP(ExchangeField, UpdateField,   kFixed | kEffect,             Field) \
  OP(CompareExchangeField, UpdateField, kFixed | kEffect,        Field)  /* (object, value, expected) */ \
  /* An access by each lane of the mask, lowest first. The array may be a vector of addresses. With one lane they are predicated. */ \
  OP(MaskedLoad,    MaskedLoad,    kFixed | kCompiled,           Access) /* (array, index, mask): the other lanes get anything. */ \
  OP(MaskedStore,   MaskedStore,   kFixed | kEffect | kCompiled, Access) /* (array, index, value, mask) */ \
  OP(MaskedFetchAdd, MaskedUpdate, kFixed | kEffect | kCompiled, Access) /* (array, index, value, mask) */ \
  OP(Check,         Check,         kFixed | kThrows,             Trap)   /* (condition, details...): throws unless it holds. */ \
  OP(Guard,         Guard,         kFixed | kCompiled,           Exit)   /* (condition, state): leaves the kernel unless it holds. */ \
  OP(RecordExit,    RecordExit,    kFixed | kEffect | kCompiled, Exit)   /* (mask, x, state): hands those items to the host, and goes on. */ \
  OP(Unlikely,      Nothing,       kFixed | kCompiled,           None)   /* Its block seldom runs. */ \
  OP(Call,          Call,          kFixed | kEffect | kThrows,   Method) \
  OP(CallVirtual,   Call,          kFixed | kEffect | kThrows,   Method) /* Dispatches on its first input. */ \
  OP(Initialize,    Nothing,       kFixed | kEffect | kThrows,   Class)  /* Runs the class's initializer, once. */ \
  OP(New,           New,           kFixed | kEffect | kThrows,   Class) \
  OP(NewArray,      NewArray,      kFixed | kEffect | kThrows,   Class)  /* (a length for each dimension to allocate) */ \
  OP(MonitorEnter,  Consume,       kFixed | kEffect,             None) \
  OP(MonitorExit,   Consume,       kFixed | kEffect | kThrows,   None) \
  OP(LeaveDevice,   Nothing,       kFixed,                       None)   /* For tests: the item finishes on the host. */ \
  OP(Allocate,      Allocate,      kFixed | kCompiled,           Class)  /* (state), or (state, length): leaves if memory runs out. */ \
  OP(Confine,       Consume,       kFixed | kCompiled,           None)   /* The object is incomplete, so it must never be allocated. */ \
  /* Calls that are not inlined. All of a kernel's functions are in its one graph. */ \
  OP(Entering,      Entering,      kFixed | kCompiled,           Method) /* Whether control came from an Invoke of it. An If on this starts it. */ \
  OP(Argument,      Leaf,          kFixed | kCompiled,           Index)  /* Of the function that has just started. */ \
  OP(Invoke,        Invoke,        kFixed | kEffect | kCompiled, Method) /* (arguments..., the state that waits in the call, the state before it) */ \
  OP(Catch,         Catch,         kFixed,                       None)   /* (the node just before): what it threw, or null. A branch on it is the exception edge. */ \
  /* Terminators. */ \
  OP(Goto,          Goto,          kFixed | kTerminator,         None)   /* (), or (state) on the way into a loop */ \
  OP(If,            If,            kFixed | kTerminator,         None)   /* To successor 0 if the condition holds. */ \
  OP(Return,        Return,        kFixed | kTerminator,         None) \
  OP(ReturnToCaller, ReturnToCaller, kFixed | kTerminator | kCompiled, Method) \
  OP(Throw,         Consume,       kFixed | kTerminator,         None)   /* Out of the method. */ \
  OP(Deoptimize,    Deoptimize,    kFixed | kTerminator | kCompiled, Exit) /* (state): leaves the kernel. */

// clang-format on

namespace sunda {

enum class Op : uint8_t {
#define SUNDA_ENUMERATE(name, ...) k##name,
  SUNDA_ARITHMETIC_OPS(SUNDA_ENUMERATE) SUNDA_OTHER_OPS(SUNDA_ENUMERATE)
#undef SUNDA_ENUMERATE
};

// The types that an op takes and gives. T is the node's own type.
enum class Signature : uint8_t {
  kNumber1,  // T -> T, integer or float; the digit counts the inputs.
  kNumber2,
  kInteger1,
  kInteger2,
  kFloat1,
  kFloat2,
  kFloat3,
  kDouble1,
  kDouble2,
  kDouble3,
  kBits1,  // Integer or bool.
  kBits2,
  kShift,          // (T, i32) -> T
  kEquality,       // Two numbers or references -> bool
  kOrder,          // Two numbers -> bool
  kUnsignedOrder,  // Two integers -> bool
  kSelect,         // (bool, T, T) -> T
  kConvert,        // A number -> a number of another type
  kTruncate,       // Float -> integer
  kZeroExtend,     // An integer -> a wider one
  kBitcast,        // Integer <-> float of the same width
  kLeaf,           // () -> T
  kNothing,        // () -> void
  kConsume,        // ref -> void
  // The rest belong to one op each, whose row gives the inputs.
  kArrayLength,
  kInstanceOf,
  kElements,
  kObjectAt,
  kLookup,
  kDistance,
  kBroadcast,
  kRamp,
  kMaskTest,
  kMaskCount,
  kMaskScan,
  kFrameState,
  kPhi,
  kLoad,
  kStore,
  kLoadField,
  kStoreField,
  kUpdate,
  kUpdateField,
  kMaskedLoad,
  kMaskedStore,
  kMaskedUpdate,
  kCheck,
  kGuard,
  kRecordExit,
  kCall,
  kNew,
  kNewArray,
  kAllocate,
  kEntering,
  kInvoke,
  kReturnToCaller,
  kCatch,
  kGoto,
  kIf,
  kReturn,
  kDeoptimize,
};

// What a node's 64-bit payload holds. See Node for the accessors.
enum class Payload : uint8_t {
  kNone,
  kValue,
  kIndex,
  kAccess,
  kTrap,
  kExit,
  kResumePoint,
  kClass,
  kField,
  kMethod,
  kAddress
};

enum Trait : uint8_t {
  kCommutative = 1 << 0,
  kArithmetic = 1 << 1,  // In SUNDA_ARITHMETIC_OPS.
  kSnippet = 1 << 2,
  kFixed = 1 << 3,  // Runs where it stands in its block. Every other op floats.
  kTerminator = 1 << 4,
  kEffect = 1 << 5,    // Must not run twice.
  kThrows = 1 << 6,    // May be followed by a Catch.
  kCompiled = 1 << 7,  // Made by the compiler: never in a method's own graph.
};

struct OpInfo {
  std::string_view name;
  Signature signature;
  uint8_t traits;
  Payload payload;
};

inline constexpr OpInfo kOpTable[] = {
#define SUNDA_ARITHMETIC(name, signature, traits) \
  {#name, Signature::k##signature, kArithmetic | (traits), Payload::kNone},
#define SUNDA_OTHER(name, signature, traits, payload) \
  {#name, Signature::k##signature, traits, Payload::k##payload},
    SUNDA_ARITHMETIC_OPS(SUNDA_ARITHMETIC) SUNDA_OTHER_OPS(SUNDA_OTHER)
#undef SUNDA_ARITHMETIC
#undef SUNDA_OTHER
};

constexpr const OpInfo& InfoOf(Op op) { return kOpTable[static_cast<int>(op)]; }
constexpr bool Has(Op op, Trait trait) { return (InfoOf(op).traits & trait) != 0; }

constexpr bool IsMaskedAccess(Op op) {
  return op == Op::kMaskedLoad || op == Op::kMaskedStore || op == Op::kMaskedFetchAdd;
}

// These float, since what they read never changes, but they do follow their input.
constexpr bool ReadsImmutableMemory(Op op) {
  return op == Op::kLookup || op == Op::kArrayLength || op == Op::kElements ||
         op == Op::kClassNumber;
}

constexpr bool IsAtomic(Op op) {
  return InfoOf(op).signature == Signature::kUpdate || op == Op::kMaskedFetchAdd ||
         InfoOf(op).signature == Signature::kUpdateField;
}

}  // namespace sunda

#endif  // SUNDA_GRAPH_OPS_H_
