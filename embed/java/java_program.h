// The Program of a JVM, which loads, verifies, links and initializes the classes itself. Asking for
// a method's graph may load classes, but runs no static initializer.

#ifndef SUNDA_EMBED_JAVA_JAVA_PROGRAM_H_
#define SUNDA_EMBED_JAVA_JAVA_PROGRAM_H_

#include <chrono>
#include <mutex>
#include <optional>
#include <unordered_map>

#include "absl/status/statusor.h"
#include "embed/java/jvm.h"
#include "embed/java/linker.h"
#include "embed/java/symbol_table.h"
#include "graph/graph.h"
#include "graph/program.h"

namespace sunda::java {

class JavaProgram final : public Program {
 public:
  explicit JavaProgram(Jvm& jvm) : symbols_(jvm), linker_(symbols_) {}

  absl::StatusOr<const StructuredGraph*> Body(const Method& method) override;
  bool IsInitialized(const Class& type) override;
  std::optional<Value> ConstantValue(const Field& field) override;

  // What Body keeps, made anew. Adds the time that the JVM took to hand over and link classes to
  // `jvm_time`.
  absl::StatusOr<StructuredGraph> Translate(const Method& method,
                                            std::chrono::nanoseconds& jvm_time);

  SymbolTable& symbols() { return symbols_; }
  Linker& linker() { return linker_; }

 private:
  SymbolTable symbols_;
  Linker linker_;

  std::mutex mutex_;
  std::unordered_map<const Method*, absl::StatusOr<StructuredGraph>> bodies_;
};

// A view of a JavaProgram that has translated nothing yet, so that compiling through it takes the
// whole time from bytecode to code. It is for one thread, and must outlive what is compiled.
class UntranslatedProgram final : public Program {
 public:
  explicit UntranslatedProgram(JavaProgram& program) : program_(program) {}

  absl::StatusOr<const StructuredGraph*> Body(const Method& method) override;
  bool IsInitialized(const Class& type) override;
  std::optional<Value> ConstantValue(const Field& field) override;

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

#endif  // SUNDA_EMBED_JAVA_JAVA_PROGRAM_H_
