// Searches a kernel's code, the parts behind its exits included, for what decides how an item that
// deoptimizes may be finished.

#ifndef SUNDA_JAVA_OFFLOAD_JNI_CALLERS_H_
#define SUNDA_JAVA_OFFLOAD_JNI_CALLERS_H_

#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "graph/program.h"
#include "java/program/java_program.h"
#include "runtime/forwarding_program.h"

namespace sunda::offload {

struct Findings {
  // "File.java:7: calls ...", for a call that may look at its callers or that the search cannot
  // follow. The interpreter's frames are not the JVM's, so reflection and logging would see
  // Sunda's.
  std::optional<std::string> caller_sensitive_call;
  // Some field, or element with a constant index, is both read and written, as a flag would be.
  // Another item may change it, and an item that is run again would then go another way.
  bool has_flag = false;
};

// Notes the methods that one kernel's compilations ask about. Several threads may use it at once.
class RecordingProgram final : public ForwardingProgram {
 public:
  // `inner` is `java`, or adds to it.
  RecordingProgram(Program& inner, java::JavaProgram& java)
      : ForwardingProgram(inner), inner_(inner), java_(java) {}

  absl::StatusOr<const StructuredGraph*> Body(const Method& method) override;
  const Method* Dispatch(const Method& method, const Class& receiver) override;

  // Searches all of each method noted so far, compiled or not, and the program's own methods and
  // lambdas that those lead to. It may load classes, but initializes none.
  Findings Search();

 private:
  void Note(const Method& method);

  Program& inner_;
  java::JavaProgram& java_;

  std::mutex mutex_;
  std::vector<const Method*> methods_;  // In the order of their first mention.
  std::set<const Method*> noted_;       // The same.
  std::set<const Method*> dispatched_;  // Virtual methods of which a target is among them.
};

}  // namespace sunda::offload

#endif  // SUNDA_JAVA_OFFLOAD_JNI_CALLERS_H_
