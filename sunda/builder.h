// Gives a function its body.
//
//   FunctionBuilder b(module.Declare("sum", {ConstArrayOf(kF64)}, kF64));
//   const Variable sum = b.NewVariable(b.F64(0));
//   b.For(b.I32(0), b.Length(b.Param(0)), [&](Expr i) {
//     b.Set(sum, b.Add(b.Get(sum), b.Load(b.Param(0), i)));
//   });
//   b.Return(b.Get(sum));
//   absl::Status status = b.Finish();
//
// Each call adds code to the current block, in the order in which it runs. The builder makes the
// SSA form, and the compiler the frame states.
//
// No call fails by itself. The first misuse is kept, with the position that was set at the time,
// and Finish returns it; until then any call is safe, with any argument. Code that nothing leads
// to, such as what follows a Return, is checked and dropped.

#ifndef SUNDA_SUNDA_BUILDER_H_
#define SUNDA_SUNDA_BUILDER_H_

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "sunda/failure.h"
#include "sunda/module.h"
#include "sunda/operators.h"
#include "sunda/types.h"

namespace sunda::inline v1 {

// The operators, which operators.h describes.
#define SUNDA_ENUMERATE(name, c_name) k##name,
enum class UnaryOp : uint8_t { SUNDA_UNARY_OPERATORS(SUNDA_ENUMERATE) };
enum class BinaryOp : uint8_t { SUNDA_BINARY_OPERATORS(SUNDA_ENUMERATE) };
#undef SUNDA_ENUMERATE

// Handles, which only the builder that made them accepts.

// A value that has been computed. It may be used wherever every path has computed it.
struct Expr {
  uint64_t id = 0;
};
// Holds one value after another. It may be read wherever every path has set it.
struct Variable {
  uint64_t id = 0;
};
// The start of a plain block.
struct BlockLabel {
  uint64_t id = 0;
};

// What the language checks. The compiler drops the checks that it proves, so most cost nothing.
struct Semantics {
  // An access through null or out of bounds is an error. Otherwise it is undefined, as in C.
  bool check_accesses = true;
  // An integer Add, Sub, Mul, Div, Neg or Abs that does not fit is an error. Otherwise it wraps.
  bool check_overflow = false;
};

// For one thread at a time.
class FunctionBuilder {
 public:
  // Code that adds to the current block.
  using Code = std::function<void()>;
  // One way of a Switch: `body` runs for any of `values`.
  struct Arm {
    std::vector<int64_t> values;
    Code body;
  };

  // Starts in the function's first block, at the line of its declaration.
  explicit FunctionBuilder(const Function& function);
  ~FunctionBuilder();

  // Makes the code the function's body. A misuse is kInvalidArgument, and a function past a limit
  // kResourceExhausted; the message starts "FILE:LINE: ", and another builder may try again. Every
  // block that control can reach must have been finished, by a Return if by nothing else.
  absl::Status Finish();
  // The first misuse so far. What concerns the flow of control is not known until Finish.
  const absl::Status& status() const;
  // Reports a mistake that the front end has found itself, as a misuse at the current line.
  void Reject(std::string_view message);

  // The source line of the code that follows, for misuses, errors and dumps.
  void SetLine(int line);
  // What the code that follows checks.
  void SetSemantics(Semantics semantics);

  // Values -------------------------------------------------------------------------------------

  // The parameter at `index`, from 0.
  Expr Param(int index);
  // The type of a value; void for the Call of a function that has no result.
  ValueType TypeOf(Expr value);

  // Constants, which may be used anywhere. An Integer wraps to its type, and a Float rounds.
  Expr Bool(bool value);
  Expr Integer(ValueType type, int64_t value);
  Expr Float(ValueType type, double value);
  Expr Null(ValueType type);
  Expr I32(int32_t value) { return Integer(kI32, value); }
  Expr I64(int64_t value) { return Integer(kI64, value); }
  Expr F32(float value);
  Expr F64(double value) { return Float(kF64, value); }

  // Apply an operator. Nothing is converted implicitly.
  Expr Unary(UnaryOp op, Expr x);
  Expr Binary(BinaryOp op, Expr x, Expr y);
  // The same by name: Sqrt(x), Add(x, y).
#define SUNDA_UNARY(name, c_name) \
  Expr name(Expr x) { return Unary(UnaryOp::k##name, x); }
#define SUNDA_BINARY(name, c_name) \
  Expr name(Expr x, Expr y) { return Binary(BinaryOp::k##name, x, y); }
  SUNDA_UNARY_OPERATORS(SUNDA_UNARY)
  SUNDA_BINARY_OPERATORS(SUNDA_BINARY)
#undef SUNDA_UNARY
#undef SUNDA_BINARY

  // x * y + z on floats, rounded once.
  Expr Fma(Expr x, Expr y, Expr z);
  // condition ? x : y, both of which have been computed.
  Expr Select(Expr condition, Expr x, Expr y);
  // A bool or a number as the number type `to`. An integer wraps to a narrower one. A float goes to
  // an integer by truncating and saturating, and NaN to 0.
  Expr Convert(Expr x, ValueType to);
  // The bits of a number as another type of the same width.
  Expr Bitcast(Expr x, ValueType to);

  // Variables ----------------------------------------------------------------------------------

  // One that is not set yet.
  Variable NewVariable(ValueType type);
  // One that has the type of `initial`, and is set to it here.
  Variable NewVariable(Expr initial);
  // The value that it has here. A later Set does not change the result.
  Expr Get(Variable variable);
  // Gives it a value of its type.
  void Set(Variable variable, Expr value);

  // Arrays and records. An index or a length may be any integer. --------------------------------

  // An array of zeros or nulls. One that does not outlive its work item costs little or nothing.
  Expr NewArray(ValueType element, Expr length);
  // The number of elements, as an i32.
  Expr Length(Expr array);
  // Read and write an element.
  Expr Load(Expr array, Expr index);
  void Store(Expr array, Expr index, Expr value);
  // Update an element of 32 or 64 integer bits indivisibly, and give its old value. The last stores
  // `value` only if that is `expected`.
  Expr AtomicAdd(Expr array, Expr index, Expr value);
  Expr AtomicExchange(Expr array, Expr index, Expr value);
  Expr AtomicCompareExchange(Expr array, Expr index, Expr expected, Expr value);

  // An object whose fields are zero or null.
  Expr New(const Record& record);
  // Read and write a field.
  Expr Load(Expr object, const Member& field);
  void Store(Expr object, const Member& field, Expr value);

  // Calls and errors ---------------------------------------------------------------------------

  // Calls a function of the same module, which may be this one.
  Expr Call(const Function& callee, std::span<const Expr> arguments);
  Expr Call(const Function& callee, std::initializer_list<Expr> arguments) {
    return Call(callee, std::span(arguments));
  }
  // Finish the block by leaving the function.
  void Return();
  void Return(Expr value);
  // Raises `error` unless `condition` holds.
  void Check(Expr condition, ErrorCode error);
  // Finishes the block by raising `error`.
  void Fail(ErrorCode error);

  // Structured control. A Code that is empty adds nothing. --------------------------------------

  // Runs `then` if `condition` holds, and `otherwise` if not.
  void If(Expr condition, const Code& then, const Code& otherwise = nullptr);
  // Runs `body` as long as the code of `condition` gives true.
  void While(const std::function<Expr()>& condition, const Code& body);
  // Runs `body` for each integer from `begin` up to, but not including, `end`.
  void For(Expr begin, Expr end, const std::function<void(Expr index)>& body);
  // Runs the arm that has the integer `value`, or `otherwise`. Control never falls through.
  void Switch(Expr value, const std::vector<Arm>& arms, const Code& otherwise = nullptr);
  // Finish the block by leaving the innermost loop, or going on with its next iteration.
  void Break();
  void Continue();

  // The same without callbacks, for a front end that goes through its source in one pass. Each
  // Begin needs an End.
  void BeginIf(Expr condition);
  void Else();
  void BeginLoop();                     // Repeats until a Break.
  void BreakUnless(Expr condition);     // The test of a while loop.
  Expr BeginFor(Expr begin, Expr end);  // Returns the index.
  void BeginSwitch(Expr value);
  void Case(std::span<const int64_t> values);  // Starts an arm, and ends the last.
  void Default();                              // Likewise, for all other values.
  void End();

  // Plain blocks, for bytecode or `goto`. They may come in any order and form any loops. ---------

  // A label that is not bound yet.
  BlockLabel NewLabel();
  // Starts the label's block. Control does not fall into it: the current block must be finished.
  void Bind(BlockLabel label);
  // Finish the block by going to a label.
  void Goto(BlockLabel target);
  void Branch(Expr condition, BlockLabel on_true, BlockLabel on_false);

  // Profiles -----------------------------------------------------------------------------------

  // `condition`, with how often the language's interpreter has found it true and false, for a
  // branch that tests the result. A way that was never taken in 8 times or more is left out of the
  // kernel, and an item that takes it after all finishes on the host.
  Expr Profiled(Expr condition, uint64_t times_true, uint64_t times_false);

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace sunda::inline v1

#endif  // SUNDA_SUNDA_BUILDER_H_
