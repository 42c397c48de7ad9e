// What a FunctionBuilder holds, and the checks that its calls share.
//
// A check that fails records the misuse and answers with something harmless, such as kNoRegister.
// So the calls need no error paths: once there is a misuse, the draft is never read.

#ifndef SUNDA_SUNDA_IMPL_BUILDER_STATE_H_
#define SUNDA_SUNDA_IMPL_BUILDER_STATE_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "sunda/builder.h"
#include "sunda/impl/arithmetic.h"
#include "sunda/impl/draft.h"

namespace sunda::inline v1 {

struct FunctionBuilder::State {
  using Operand = library::Operand;
  using Register = library::Register;

  // What a handle names.
  struct Slot {
    enum Sort : uint8_t { kValue, kVariable, kLabel };

    Sort sort = kValue;
    Operand operand;  // A label's `id` is its block.
    std::optional<library::Draft::Outcomes> outcomes;
  };

  // An If, loop or Switch that has begun.
  struct Construct {
    enum Sort : uint8_t { kIf, kLoop, kSwitch };

    Sort sort;
    int line;
    uint32_t after;  // The block that follows it.
    // Where control goes if nothing else applies: the else arm, the default, or the next iteration.
    uint32_t fallback = kNoBlock;
    size_t outer_loop = 0;  // The value of `innermost_loop` around it.

    uint32_t dispatch = kNoBlock;  // The block that a Switch starts in, which its End finishes.
    Operand value;
    std::map<int64_t, uint32_t> cases;  // By the canonical bits of the value.
  };

  explicit State(const Function& function);

  void Misuse(std::string_view message);

  uint64_t NewHandle(Slot slot);
  Expr Give(Operand operand) { return {NewHandle({Slot::kValue, operand})}; }
  // `what` names the call or argument, for the message.
  Slot Find(uint64_t handle, Slot::Sort sort, std::string_view what);
  Operand Use(Expr value, std::string_view what);
  Operand UseInteger(Expr value, std::string_view what);
  // A value that may be written to a place of type `type`.
  Register Use(Expr value, ValueType type, std::string_view what);
  void RequireValues(ValueType type, std::string_view what);

  // Memory, parameters and results hold a bool as an integer.
  Register ToStorage(Expr value, ValueType type, std::string_view what);
  Expr FromStorage(Register stored, ValueType type);

  // In control.cc.
  void BranchOn(Expr condition, std::string_view what, uint32_t on_true, uint32_t on_false);
  Construct& Begin(Construct::Sort sort);
  Construct* Innermost(Construct::Sort sort, std::string_view misuse);
  Construct* InnermostLoop(std::string_view what);
  void BeginArm(const Construct& construct, uint32_t block);
  void BeginFallback(Construct::Sort sort, std::string_view what, std::string_view within);

  // In accesses.cc.
  void CheckNotNull(Register reference);
  Register UseIndex(Expr index, std::string_view what);
  ValueType Locate(Expr array, Expr index, bool writes, std::string_view what,
                   std::vector<Register>& inputs);
  Register Locate(Expr object, const Member& field, std::string_view what);
  Expr Update(Op op, Expr array, Expr index, std::initializer_list<Expr> values,
              std::string_view what);

  const Function& function;
  const uint32_t tag;  // The upper half of its handles.
  absl::Status status;
  Semantics semantics;
  library::Draft draft;
  std::vector<Slot> slots;  // The parameters are the first.
  std::vector<Construct> constructs;
  size_t innermost_loop = 0;  // One more than its index in `constructs`; 0 if there is none.
};

}  // namespace sunda::inline v1

#endif  // SUNDA_SUNDA_IMPL_BUILDER_STATE_H_
