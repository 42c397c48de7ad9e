// What the compiler asks of a language. The runtime's questions are in runtime/host.h.

#ifndef SUNDA_GRAPH_PROGRAM_H_
#define SUNDA_GRAPH_PROGRAM_H_

#include <atomic>
#include <optional>

#include "absl/status/statusor.h"
#include "graph/graph.h"
#include "graph/symbols.h"
#include "graph/types.h"

namespace sunda {

// Something that a language may take back, such as that a class keeps its methods. Installed code
// that relies on it is not called again.
class Assumption {
 public:
  bool holds() const { return holds_.load(std::memory_order_acquire); }
  void Withdraw() { holds_.store(false, std::memory_order_release); }

 private:
  std::atomic<bool> holds_ = true;
};

// How far a routine's result may be from the true value v before its last rounding, in units of
// 2^-53. The parts add up.
struct RoutineError {
  double relative = 0;  // Times |v|.
  // Times |v| too: of a logarithm if |log x| < 1/8, and of Sin, Cos and Tan if |x| > hard_limit.
  double in_hard_range = 0;
  double hard_limit = 0;
  double magnified = 0;  // Of Pow: times |v log v|, as the error of its logarithm is.
};

// A language's own version of a math op, for Policy::matches_host_math. It must be within 2.5 ulps
// of the true value, and have the snippet's special cases, such as exp(0) = 1 and log(1) = 0.
// Neither that bound nor `error` need hold for Pow with an exponent of magnitude 2^20 or more.
struct MathFunction {
  const Method* method = nullptr;  // Host::Call of it gives the bits.

  // So does each of these, if it is there. A routine for Pow is correctly rounded for the exponents
  // 1/2, 1 and 2.
  Routine routine = nullptr;
  const Method* implementation = nullptr;  // Has a body, in which the op does not occur.
  bool is_fdlibm = false;                  // It has the bits of that library's function.

  // With it, a kernel predicts most of the routine's results: see snippets/predictions.cc.
  std::optional<RoutineError> error;
};

// Several threads may call these at once.
class Program {
 public:
  virtual ~Program() = default;

  // The method's own graph: built without folding, unchanging, and alive as long as the program.
  // If there is none the host runs the method, and the error completes "..., which ": "is native".
  virtual absl::StatusOr<const StructuredGraph*> Body(const Method& method) = 0;

  // Whether an Initialize of `type` has nothing left to do.
  virtual bool IsInitialized(const Class& /*type*/) { return true; }

  // The value of a static field that is no reference and can never change again.
  virtual std::optional<Value> ConstantValue(const Field& /*field*/) { return std::nullopt; }

  // What the answer of the next Body(method) rests on, alive as long as the program; null if it is
  // final. Once that is withdrawn Body may give another graph, and the old one must stay alive.
  virtual const Assumption* AssumptionAbout(const Method& /*method*/) { return nullptr; }

  // Whether an object of exactly the class `type` is an instance of `of`.
  virtual bool IsSubtype(const Class& type, const Class& of) { return type.HasFieldsOf(&of); }

  // What a CallVirtual of `method` runs for a receiver of exactly that class. Null leaves it to the
  // host.
  virtual const Method* Dispatch(const Method& /*method*/, const Class& /*receiver*/) {
    return nullptr;
  }

  // The class of the exception for a failed Check. Null if only the host can catch one.
  virtual const Class* ExceptionClass(Trap /*trap*/) { return nullptr; }

  // Whether a Store throws for a reference that is no instance of the array's element class.
  virtual bool ChecksArrayStores() { return false; }

  // Whether some Load may be in bounds for another reason than the Checks on its own index, such as
  // that an earlier trip would have left the loop. If none is, loads may run ahead of other Checks.
  virtual bool HasUncheckedLoads() { return true; }

  // For an op with the trait kSnippet; alive as long as the program. Null if the language means
  // just what the snippet computes.
  virtual const MathFunction* MathFunctionOf(Op /*op*/) { return nullptr; }
};

}  // namespace sunda

#endif  // SUNDA_GRAPH_PROGRAM_H_
