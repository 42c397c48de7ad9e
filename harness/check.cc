#include "harness/check.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/status.h"
#include "runtime/interpreter/interpreter.h"

namespace sunda {
namespace {

// Two functions that are each within an ulp of the truth are at most 2 apart. Java allows some of
// its own to be 1.5 to 2.5 ulps off.
uint64_t MaxUlps(Op op) {
  switch (op) {
    case Op::kHypot:
    case Op::kAtan2:
    case Op::kSinh:
    case Op::kCosh:
    case Op::kTanh: return 3;
    default: return 2;
  }
}

bool AreClose(Op op, Value a, Value b) {
  if (std::isnan(a.f64()) || std::isnan(b.f64())) return std::isnan(a.f64()) && std::isnan(b.f64());
  return std::max(a.bits, b.bits) - std::min(a.bits, b.bits) <= MaxUlps(op);
}

// Computes the math functions as the language does, and holds Sunda's against each result.
class LanguageFunctions {
 public:
  explicit LanguageFunctions(Embedding& embedding) : embedding_(embedding) {}

  bool ever_differed() const { return ever_differed_; }
  const std::optional<std::string>& fault() const { return fault_; }

  std::optional<Value> Compute(Op op, std::span<const Value> inputs) {
    const auto [entry, is_new] = functions_.try_emplace(op);
    if (is_new) entry->second = embedding_.OwnFunction(op);
    const Method* function = entry->second;
    if (function == nullptr) return std::nullopt;

    if (!sunda_) sunda_.emplace(embedding_.program(), embedding_.host());
    const Value ours = sunda_->Run(*function, inputs).value;
    const Value theirs = embedding_.CallReference(*function, inputs).value;
    ever_differed_ |= ours != theirs;
    if (!fault_ && !AreClose(op, ours, theirs)) {
      std::string arguments = ToString({Kind::kF64, inputs[0]});
      if (inputs.size() > 1) arguments += ", " + ToString({Kind::kF64, inputs[1]});
      fault_ = function->name + "(" + arguments + ") is " + ToString({Kind::kF64, ours}) +
               ", but should be " + ToString({Kind::kF64, theirs});
    }
    return theirs;
  }

 private:
  Embedding& embedding_;
  std::map<Op, const Method*> functions_;
  std::optional<Interpreter> sunda_;
  bool ever_differed_ = false;
  std::optional<std::string> fault_;
};

// Repeats one call, each time from the same arguments.
class Repetition {
 public:
  // Who runs it.
  struct Engine {
    bool is_interpreter = false;  // Or else the language itself.
    Interpreter::Substitute substitute;
  };

  Repetition(Embedding& embedding, const Method& method, Range range, const Snapshot& before,
             const Scope& scope, CheckOptions options)
      : embedding_(embedding),
        method_(method),
        range_(range),
        before_(before),
        scope_(scope),
        options_(options) {}

  absl::StatusOr<Snapshot> Run(const Engine& engine, AfterThrow after_throw = AfterThrow::kStop) {
    SUNDA_ASSIGN_OR_RETURN(const Method* method,
                           options_.reload ? embedding_.Reload(method_) : &method_);
    SUNDA_ASSIGN_OR_RETURN(const OwnedValues arguments, embedding_.Restore(before_));
    Interpreter interpreter(embedding_.program(), embedding_.host(), engine.substitute);
    const auto run_item = [&](std::span<const Value> item) {
      return engine.is_interpreter ? interpreter.Run(*method, item)
                                   : embedding_.CallReference(*method, item);
    };
    const Completion completion =
        RunInOrder(embedding_.host(), *method, arguments.values(), range_, run_item, after_throw);
    Snapshot snapshot = embedding_.Capture(*method, arguments.values(), &completion, scope_);
    for (const std::string& name : unsteady_) snapshot.statics.erase(name);
    return snapshot;
  }

  // Leaves out, from `reference` and from later runs, the static fields that another run of the
  // language itself does not agree on.
  absl::Status IgnoreUnsteadyStatics(Snapshot& reference) {
    SUNDA_ASSIGN_OR_RETURN(Snapshot again, Run({}));
    Snapshot one = {.objects = reference.objects};
    again = {.statics = std::move(again.statics), .objects = std::move(again.objects)};
    for (const auto& field : reference.statics) {
      one.statics = {field};
      if (FindDifference(one, again)) unsteady_.push_back(field.first);
    }
    for (const std::string& name : unsteady_) reference.statics.erase(name);
    return absl::OkStatus();
  }

  // How the call's outcome differs from `expected`, which came from `engine`.
  absl::StatusOr<std::optional<std::string>> Compare(const Snapshot& after,
                                                     const Snapshot& expected,
                                                     const Engine& engine) {
    std::optional<std::string> difference = FindDifference(after, expected);
    if (!difference || range_.dimensions == 0 || !after.exception || !expected.exception) {
      return difference;
    }
    SUNDA_ASSIGN_OR_RETURN(const Snapshot all_items, Run(engine, AfterThrow::kGoOn));
    return FindDifference(after, expected, {.alternative = &all_items});
  }

 private:
  Embedding& embedding_;
  const Method& method_;
  Range range_;
  const Snapshot& before_;
  const Scope& scope_;
  CheckOptions options_;
  std::vector<std::string> unsteady_;
};

}  // namespace

absl::StatusOr<Verdict> CheckCall(Embedding& embedding, const Method& method, Range range,
                                  const Snapshot& before, const Snapshot& after,
                                  CheckOptions options) {
  Repetition call(embedding, method, range, before, after.scope, options);
  SUNDA_ASSIGN_OR_RETURN(Snapshot reference, call.Run({}));
  if (options.reload && !after.statics.empty() && FindDifference(after, reference)) {
    SUNDA_RETURN_IF_ERROR(call.IgnoreUnsteadyStatics(reference));
  }
  SUNDA_ASSIGN_OR_RETURN(const std::optional<std::string> difference,
                         call.Compare(after, reference, {}));
  if (!difference) return Verdict{.exception = reference.exception};

  const Repetition::Engine interpreter = {.is_interpreter = true};
  SUNDA_ASSIGN_OR_RETURN(const Snapshot interpreted, call.Run(interpreter));
  SUNDA_ASSIGN_OR_RETURN(const std::optional<std::string> from_interpreter,
                         call.Compare(after, interpreted, interpreter));
  if (from_interpreter) return Verdict{Verdict::kDifferent, *from_interpreter};

  LanguageFunctions functions(embedding);
  const auto substitute = [&](Op op, std::span<const Value> inputs) {
    return functions.Compute(op, inputs);
  };
  // After a throw, the last bits that matter may be those of a higher item.
  const AfterThrow all = AfterThrow::kGoOn;
  SUNDA_ASSIGN_OR_RETURN(const Snapshot substituted, call.Run({true, substitute}, all));
  SUNDA_ASSIGN_OR_RETURN(const Snapshot whole_reference, call.Run({}, all));
  if (functions.fault()) return Verdict{Verdict::kDifferent, *functions.fault()};
  const bool is_explained =
      functions.ever_differed() && !FindDifference(substituted, whole_reference);
  return Verdict{is_explained ? Verdict::kSameButForLastBits : Verdict::kDifferent, *difference,
                 reference.exception};
}

}  // namespace sunda
