// A Program in which a client has replaced some of another's methods.
//
//   Substitutions program(language);
//   program.Replace("Vec.root", Op::kSqrt);
//   program.Replace(twice, [](Builder& b) { return b.Binary(Op::kAdd, b.Param(0), b.Param(0)); });
//
// The compiler and the interpreter both see the replacement. The host does not: where it runs the
// method or a caller of it (Host::PrefersToRun), the original runs.

#ifndef SUNDA_RUNTIME_SUBSTITUTIONS_H_
#define SUNDA_RUNTIME_SUBSTITUTIONS_H_

#include <functional>
#include <mutex>
#include <string>
#include <unordered_map>
#include <variant>

#include "absl/status/statusor.h"
#include "graph/builder.h"
#include "runtime/forwarding_program.h"

namespace sunda {

// Replace methods before anything is compiled or interpreted. Several threads may then use it.
class Substitutions final : public ForwardingProgram {
 public:
  // Adds a method's nodes, and returns its result or kNoNode. If it leaves a block open, that
  // returns the result. Builder::graph().method() is the method that is replaced.
  using Build = std::function<NodeId(Builder&)>;
  // An op has no payload, and takes the method's parameters in order. A condition becomes 0 or 1.
  using Replacement = std::variant<Op, Build>;

  using ForwardingProgram::ForwardingProgram;

  // kInvalidArgument if the replacement does not fit the method.
  absl::Status Replace(const Method& method, const Replacement& replacement);
  // For every method with that Method::name, even one that the language has not made yet. One that
  // the replacement does not fit has no body, and the error says why.
  void Replace(std::string name, Replacement replacement);

  absl::StatusOr<const StructuredGraph*> Body(const Method& method) override;
  const Assumption* AssumptionAbout(const Method& method) override;

 private:
  std::mutex mutex_;
  std::unordered_map<std::string, Replacement> by_name_;
  std::unordered_map<const Method*, absl::StatusOr<StructuredGraph>> bodies_;
};

}  // namespace sunda

#endif  // SUNDA_RUNTIME_SUBSTITUTIONS_H_
