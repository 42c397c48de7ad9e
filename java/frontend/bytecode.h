// Decodes bytecode (JVMS 6) into uniform instructions. The 202 opcodes come down to a few actions:
// `iload_1`, `iload 1` and `wide iload 1` are the same instruction here.

#ifndef SUNDA_JAVA_FRONTEND_BYTECODE_H_
#define SUNDA_JAVA_FRONTEND_BYTECODE_H_

#include <cstdint>
#include <span>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "graph/ops.h"
#include "graph/types.h"
#include "java/frontend/class_file.h"
#include "java/frontend/constant_pool.h"
#include "java/frontend/resolver.h"

namespace sunda::jvm {

// The comments name an instruction's operands. It works on values of its `kind`.
enum class Action : uint8_t {
  kUnknown,
  kSubroutine,  // jsr and ret, which Decode refuses.
  kNothing,
  kConstant,      // a: a small integer, to be taken as `kind`
  kPoolConstant,  // a: pool index
  kLoadLocal,     // a: slot
  kStoreLocal,    // a: slot
  kIncrement,     // a: slot, b: amount
  kLoadElement,
  kStoreElement,
  kPop,        // a: slots
  kDuplicate,  // Copies the top a slots to below the b slots under them.
  kSwap,
  kBinary,  // op()
  kShift,   // op()
  kNegate,
  kConvert,    // a: the Kind to convert to
  kCompare,    // a: the result if either is NaN
  kGetStatic,  // a: pool index, from here to kInstanceOf
  kPutStatic,
  kGetField,
  kPutField,
  kInvoke,  // invoke()
  kInvokeDynamic,
  kNew,
  kNewObjectArray,
  kNewMultiArray,  // b: dimensions
  kCheckCast,
  kInstanceOf,
  kNewPrimitiveArray,
  kArrayLength,
  kMonitorEnter,
  kMonitorExit,
  // These end a block. A target is a bytecode index.
  kIfZero,     // a: target; relation() to zero or null
  kIfCompare,  // a: target; relation()
  kGoto,       // a: target
  kSwitch,     // Bytecode::cases_of()
  kReturn,
  kThrow,
};

// In the opcodes' order, in which each is followed by its negation.
enum class Relation : uint8_t { kEq, kNe, kLt, kGe, kGt, kLe };

struct Instruction {
  Action action = Action::kUnknown;
  Kind kind = Kind::kVoid;
  uint16_t bci = 0;
  int32_t a = 0;
  int32_t b = 0;

  bool ends_block() const { return action >= Action::kIfZero; }
  bool is_branch() const { return action == Action::kIfZero || action == Action::kIfCompare; }
  bool falls_through() const { return !ends_block() || is_branch(); }

  Type type() const { return TypeOf(kind); }
  PoolIndex index() const { return static_cast<PoolIndex>(a); }
  Op op() const { return static_cast<Op>(b); }
  Relation relation() const { return static_cast<Relation>(b); }
  Invoke invoke() const { return static_cast<Invoke>(b); }
};

struct SwitchCase {
  int32_t key;
  int32_t target;
};

struct Bytecode {
  std::vector<Instruction> instructions;
  std::vector<SwitchCase> cases;

  // The default, whose key means nothing, and then the cases by rising key.
  std::span<const SwitchCase> cases_of(const Instruction& instruction) const {
    return std::span(cases).subspan(instruction.a, instruction.b);
  }

  template <typename Visit>
  void ForEachTarget(const Instruction& instruction, Visit visit) const {
    if (instruction.is_branch() || instruction.action == Action::kGoto) visit(instruction.a);
    if (instruction.action != Action::kSwitch) return;
    for (const SwitchCase& switch_case : cases_of(instruction)) visit(switch_case.target);
  }
};

// Checks every operand but the jump targets.
absl::StatusOr<Bytecode> Decode(const Code& code, const ConstantPool& pool);

// Errors that are reasons for Program::Body.
absl::Status Malformed(uint32_t bci, const char* what);
absl::Status TooLarge();

}  // namespace sunda::jvm

#endif  // SUNDA_JAVA_FRONTEND_BYTECODE_H_
