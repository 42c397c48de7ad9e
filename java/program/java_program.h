// The Program of a JVM, which loads, verifies, links and initializes the classes itself. Asking for
// a method's graph may load classes, but runs no static initializer that anyone could notice.
//
// It keeps no class loader alive. A kernel's own class is its caller's to keep, during a launch.

#ifndef SUNDA_JAVA_PROGRAM_JAVA_PROGRAM_H_
#define SUNDA_JAVA_PROGRAM_JAVA_PROGRAM_H_

#include <chrono>
#include <deque>
#include <map>
#include <mutex>
#include <optional>
#include <unordered_map>
#include <utility>

#include "absl/status/statusor.h"
#include "graph/graph.h"
#include "graph/program.h"
#include "java/program/linker.h"
#include "java/program/math_functions.h"
#include "java/vm/jvm.h"
#include "java/vm/symbol_table.h"
#include "runtime/forwarding_program.h"

namespace sunda::java {

class JavaProgram final : public Program {
 public:
  explicit JavaProgram(Jvm& jvm) : symbols_(jvm), linker_(symbols_), math_(symbols_) {}

  absl::StatusOr<const StructuredGraph*> Body(const Method& method) override;
  bool IsInitialized(const Class& type) override;
  std::optional<Value> ConstantValue(const Field& field) override;
  const Assumption* AssumptionAbout(const Method& method) override;
  bool IsSubtype(const Class& type, const Class& of) override;
  const Method* Dispatch(const Method& method, const Class& receiver) override;
  const Class* ExceptionClass(Trap trap) override;
  bool ChecksArrayStores() override { return true; }
  bool HasUncheckedLoads() override { return false; }
  const MathFunction* MathFunctionOf(Op op) override { return math_.Find(op); }

  // The graph that Body has given for the present code, or null.
  const StructuredGraph* BodyIfTranslated(const Method& method);

  // What Body keeps, made anew. Adds the time that the JVM took to hand over and link classes to
  // `jvm_time`.
  absl::StatusOr<StructuredGraph> Translate(const Method& method,
                                            std::chrono::nanoseconds& jvm_time);

  SymbolTable& symbols() { return symbols_; }
  Linker& linker() { return linker_; }

 private:
  struct KeptBody {
    const ClassVersion* source;
    absl::StatusOr<StructuredGraph> graph;
  };

  const ClassVersion* SourceOf(const JavaMethod& method);
  absl::StatusOr<StructuredGraph> Translate(const JavaMethod& method, const ClassVersion* source,
                                            std::chrono::nanoseconds& jvm_time);
  // Null unless there is one for the method's present code.
  const KeptBody* FindBody(const Method& method);

  SymbolTable symbols_;
  Linker linker_;
  MathFunctions math_;

  std::mutex mutex_;
  std::deque<KeptBody> bodies_;
  std::unordered_map<const Method*, const KeptBody*> latest_bodies_;
  std::map<std::pair<const Method*, const Class*>, const Method*> targets_;
};

// A view of a JavaProgram that has translated nothing yet, so that compiling through it takes the
// whole time from bytecode to code. It is for one thread, and must outlive what is compiled.
class UntranslatedProgram final : public ForwardingProgram {
 public:
  explicit UntranslatedProgram(JavaProgram& program)
      : ForwardingProgram(program), program_(program) {}

  absl::StatusOr<const StructuredGraph*> Body(const Method& method) override;
  bool IsInitialized(const Class& type) override;
  std::optional<Value> ConstantValue(const Field& field) override;
  const Assumption* AssumptionAbout(const Method& method) override;
  bool IsSubtype(const Class& type, const Class& of) override;
  const Method* Dispatch(const Method& method, const Class& receiver) override;
  const Class* ExceptionClass(Trap trap) override;

  // The time spent in the calls above so far, in two parts.
  std::chrono::nanoseconds translation_time() const { return translation_time_; }
  std::chrono::nanoseconds jvm_time() const { return jvm_time_; }

 private:
  JavaProgram& program_;
  std::unordered_map<const Method*, absl::StatusOr<StructuredGraph>> bodies_;
  std::chrono::nanoseconds translation_time_{};
  std::chrono::nanoseconds jvm_time_{};
};

}  // namespace sunda::java

#endif  // SUNDA_JAVA_PROGRAM_JAVA_PROGRAM_H_
