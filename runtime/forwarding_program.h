// A Program that answers as another does, for one that adds to it or watches it.

#ifndef SUNDA_RUNTIME_FORWARDING_PROGRAM_H_
#define SUNDA_RUNTIME_FORWARDING_PROGRAM_H_

#include <optional>

#include "absl/status/statusor.h"
#include "graph/program.h"

namespace sunda {

class ForwardingProgram : public Program {
 public:
  explicit ForwardingProgram(Program& inner) : inner_(inner) {}

  absl::StatusOr<const StructuredGraph*> Body(const Method& method) override {
    if (const StructuredGraph* own = OwnBody(method)) return own;
    return inner_.Body(method);
  }
  const Assumption* AssumptionAbout(const Method& method) override {
    return OwnBody(method) != nullptr ? nullptr : inner_.AssumptionAbout(method);
  }
  bool IsInitialized(const Class& type) override { return inner_.IsInitialized(type); }
  std::optional<Value> ConstantValue(const Field& field) override {
    return inner_.ConstantValue(field);
  }
  bool IsSubtype(const Class& type, const Class& of) override { return inner_.IsSubtype(type, of); }
  const Method* Dispatch(const Method& method, const Class& receiver) override {
    return inner_.Dispatch(method, receiver);
  }
  const Class* ExceptionClass(Trap trap) override { return inner_.ExceptionClass(trap); }
  bool ChecksArrayStores() override { return inner_.ChecksArrayStores(); }
  bool HasUncheckedLoads() override { return inner_.HasUncheckedLoads(); }
  const MathFunction* MathFunctionOf(Op op) override { return inner_.MathFunctionOf(op); }

 private:
  // Null unless the method is one that this program adds.
  virtual const StructuredGraph* OwnBody(const Method& /*method*/) const { return nullptr; }

  Program& inner_;
};

}  // namespace sunda

#endif  // SUNDA_RUNTIME_FORWARDING_PROGRAM_H_
