// A module owns what a language declares: functions, records and errors.
//
//   Module module;
//   const Function& square = module.Declare("square", {kF32}, kF32, {"shapes.arr", 3});
//
// FunctionBuilder then gives the function its body. Declaring comes first so that functions can
// call each other in any order.

#ifndef SUNDA_SUNDA_MODULE_H_
#define SUNDA_SUNDA_MODULE_H_

#include <functional>
#include <memory>
#include <source_location>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "graph/program.h"
#include "sunda/failure.h"
#include "sunda/types.h"

namespace sunda {

class Profile;

inline namespace v1 {

class Datum;
class Heap;
class Module;
class ModuleTables;

// A place in the language's source.
struct SourcePosition {
  // The caller's place in its C++ source, for a function that has no other.
  static SourcePosition Here(std::source_location here = std::source_location::current()) {
    return {here.file_name(), static_cast<int>(here.line())};
  }

  std::string file;
  int line = 0;  // From 1, or 0 if unknown.
};

// Code of the language's own that a function can call. A work item that calls it deoptimizes,
// and finishes on the thread that launched it. `heap` holds the arguments' objects, and the
// callback may launch again. An error status stops the item as an ErrorCode::kHost, or passes on
// the Failure that it has.
using HostCallback =
    std::function<absl::StatusOr<Datum>(Heap& heap, std::span<const Datum> arguments)>;

// A function of a module, which never changes once it is declared.
struct Function : Method, Declaration {
  Module* module = nullptr;                // Its owner.
  std::vector<ValueType> parameter_types;  // A launch's indices are the last, as i32s.
  ValueType result_type;                   // Void if there is no result.
  int line = 0;                            // Where it is declared, in `source_file`.
  HostCallback callback;                   // Empty unless it is a host function.
};

// It must outlive all that refers to its declarations. Any number of threads may declare, build and
// launch at once. It is the Program that the compiler asks, so a subclass can answer differently.
class Module : public Program {
 public:
  Module();
  ~Module() override;

  // A function that is yet to get its body. Its name serves only messages and dumps.
  const Function& Declare(std::string name, std::vector<ValueType> parameters,
                          ValueType result = kVoid,
                          SourcePosition position = SourcePosition::Here());
  // A function that `callback` runs on the host.
  const Function& DeclareHostFunction(std::string name, std::vector<ValueType> parameters,
                                      ValueType result, HostCallback callback);

  // A record with no fields yet, so that a field can refer to it.
  const Record& DeclareRecord(std::string name);
  // Adds a field, which is zero or null in a new object.
  const Member& DeclareField(const Record& record, std::string name, ValueType type);

  // An error of the language's own, for FunctionBuilder::Check and Fail.
  ErrorCode DeclareError(std::string message);

  // From now on `function` has the body of `replacement`, which must be built and have the same
  // type. This keeps a host function on the device, or redefines a function: code that is installed
  // is compiled again by its next launch.
  absl::Status Substitute(const Function& function, const Function& replacement);

  // What is known of the branches of the module's functions, which their compilations use. It has
  // the counts given to FunctionBuilder::Profiled, and what the interpreter has seen since.
  Profile& profile();

  // The function's graph, once it is built.
  absl::StatusOr<const StructuredGraph*> Body(const Method& method) override;
  // That the function keeps its body.
  const Assumption* AssumptionAbout(const Method& method) override;
  // Whether a builder has accessed an array without Semantics::check_accesses. A subclass whose
  // Body gives graphs from elsewhere must answer for those.
  bool HasUncheckedLoads() override;

 private:
  friend class ModuleTables;

  std::unique_ptr<ModuleTables> tables_;
};

}  // namespace v1
}  // namespace sunda

#endif  // SUNDA_SUNDA_MODULE_H_
