#include "tests/java/tester.h"

#include <algorithm>
#include <cinttypes>
#include <cstdio>
#include <string>

#include "base/status.h"
#include "gtest/gtest.h"
#include "harness/check.h"

namespace sunda::java {
namespace {

int64_t NeedsOf(const KernelInterface& kernel) {
  return (kernel.heap.uses_scratch ? kScratch : 0) |
         (kernel.heap.arena_bytes_per_item != 0 ? kArena : 0) | (kernel.calls.empty() ? 0 : kCalls);
}

std::string ExitsOf(const Outcome& outcome) {
  std::string text = "exits, in the order of Case.Cause:";
  for (const uint64_t count : outcome.exits) text += " " + std::to_string(count);
  return text;
}

// Where the stack runs out is not Java's to say, and HotSpot tells only once where it missed a
// class.
std::string SteadyTrace(const ExceptionImage& exception) {
  if (exception.summary == "java.lang.StackOverflowError") return exception.summary;
  return exception.trace.substr(0, exception.trace.find("java.lang.ClassNotFoundException"));
}

}  // namespace

absl::StatusOr<std::unique_ptr<ExternalMethod>> Tester::Install(
    const Case& test, std::optional<uint32_t> forced_exit) {
  SUNDA_ASSIGN_OR_RETURN(const Method* method,
                         test.reloads ? java_.Reload(*test.method) : test.method);
  InstallOptions options = {.dimensions = test.range.dimensions,
                            .verify = true,
                            .policy = {.inline_everything = test.options.inlines_everything,
                                       .shares_heap = test.options.shares_heap,
                                       .matches_host_math = test.options.matches_math,
                                       .forced_exit = forced_exit},
                            .warm_up_items = test.options.warm_up_items};
  if (test.options.inline_budget >= 0) options.policy.inline_budget = test.options.inline_budget;
  if (!forced_exit && test.options.forced_exit >= 0) {
    options.policy.forced_exit = test.options.forced_exit;
  }
  return ExternalMethod::Install(program_, *method, device_, options);
}

// As another agent would.
absl::Status Tester::Redefine(const Case& test) {
  if (test.redefined == nullptr) return absl::OkStatus();
  JavaVM* vm = nullptr;
  void* environment = nullptr;
  java_.program().symbols().jvm().env()->GetJavaVM(&vm);
  vm->GetEnv(&environment, JVMTI_VERSION_11);
  auto* jvmti = static_cast<jvmtiEnv*>(environment);
  const jvmtiCapabilities capabilities = {.can_redefine_classes = 1};
  const jvmtiClassDefinition definition = {
      test.redefined->ref, static_cast<jint>(test.class_file.size()), test.class_file.data()};
  jvmti->AddCapabilities(&capabilities);
  const jvmtiError error = jvmti->RedefineClasses(1, &definition);
  jvmti->DisposeEnvironment();
  if (error == JVMTI_ERROR_NONE) return absl::OkStatus();
  return absl::InternalError("redefining gave JVMTI error " + std::to_string(error));
}

// The outcome's references are good only for telling whether they are null.
absl::StatusOr<Outcome> Tester::LaunchAndCompare(const Case& test, ExternalMethod& installed,
                                                 Range range) {
  SUNDA_ASSIGN_OR_RETURN(const OwnedValues arguments, java_.Restore(test.before));
  SUNDA_ASSIGN_OR_RETURN(Outcome outcome,
                         installed.Launch(java_.host(), arguments.values(), range.extent));
  if (absl::IsInternal(outcome.interruption)) return outcome.interruption;
  const Completion completion{outcome.result, outcome.exception};
  const Snapshot after =
      java_.Capture(installed.method(), arguments.values(), &completion, test.before.scope);
  SUNDA_ASSIGN_OR_RETURN(
      const Verdict verdict,
      CheckCall(java_, installed.method(), range, test.before, after, {.reload = test.reloads}));
  EXPECT_NE(verdict.agreement, Verdict::kDifferent) << verdict.difference;
  if (test.options.matches_math) EXPECT_EQ(verdict.difference, "");
  if (after.exception && verdict.exception) {
    EXPECT_EQ(SteadyTrace(*after.exception), SteadyTrace(*verdict.exception));
  }
  SUNDA_RETURN_IF_ERROR(java_.Restore(test.before).status());
  return outcome;
}

absl::Status Tester::RunAsStated(const Case& test) {
  SUNDA_RETURN_IF_ERROR(Redefine(test));
  std::unique_ptr<ExternalMethod>& installed =
      installed_[{test.method, test.range.dimensions, test.options}];
  if (installed == nullptr || test.reloads) {
    SUNDA_ASSIGN_OR_RETURN(installed, Install(test, std::nullopt));
  }
  const int earlier_compilations = installed->compilation_count();
  SUNDA_ASSIGN_OR_RETURN(const Outcome outcome, LaunchAndCompare(test, *installed, test.range));
  if (test.ends_anyhow) {
    std::printf("%" PRIu64 " of %" PRIu64 " items finished on the host; %s\n", outcome.host_items,
                outcome.started_items, ExitsOf(outcome).c_str());
    return absl::OkStatus();
  }
  EXPECT_EQ(outcome.threw(), test.throws);
  if (!compiles()) return absl::OkStatus();

  SCOPED_TRACE(ExitsOf(outcome));
  EXPECT_GE(outcome.host_items, test.fewest_on_host);
  EXPECT_LE(outcome.host_items, test.most_on_host);
  for (size_t cause = 0; cause < kExitCauseCount; ++cause) {
    EXPECT_TRUE(outcome.exits[cause] == 0 || (test.causes >> cause & 1) != 0) << "cause " << cause;
  }
  if (test.needs >= 0) EXPECT_EQ(NeedsOf(installed->latest_compilation()->kernel), test.needs);
  if (test.compilations >= 0) {
    EXPECT_EQ(installed->compilation_count() - earlier_compilations, test.compilations);
  }
  return absl::OkStatus();
}

std::string Tester::RefusalOf(const Case& test) const {
  const std::optional<Target> target = device_->target();
  if (!target) return "";
  const bool is_gpu = target->architecture != Architecture::kAmd64;
  return is_gpu && test.refusal.empty() ? test.refusal_by_gpu : test.refusal;
}

void Tester::Run(const Case& test) {
  const absl::Status status = RunAsStated(test);
  if (const std::string refusal = RefusalOf(test); refusal.empty()) {
    EXPECT_TRUE(status.ok()) << status;
  } else {
    EXPECT_TRUE(absl::IsUnimplemented(status)) << status;
    EXPECT_NE(status.ToString().find(refusal), std::string::npos) << status;
  }
}

absl::Status Tester::RunForced(const Case& test, StressLimits limits, uint64_t& forced) {
  SUNDA_RETURN_IF_ERROR(Redefine(test));
  Range range = test.range;
  for (int32_t& size : range.extent) size = std::min(size, limits.items);
  // The first round forces nothing, and a compilation that follows an exit may have more numbers.
  uint32_t count = 1;
  uint32_t stride = 1;
  for (std::optional<uint32_t> number; number.value_or(0) < count;) {
    SCOPED_TRACE(number ? "forced exit " + std::to_string(*number) : "no forced exit");
    SUNDA_ASSIGN_OR_RETURN(const auto installed, Install(test, number.value_or(UINT32_MAX)));
    SUNDA_ASSIGN_OR_RETURN(const Outcome outcome, LaunchAndCompare(test, *installed, range));
    const auto compiled = installed->latest_compilation();
    if (compiled == nullptr || testing::Test::HasFailure()) break;
    if (number) forced += outcome.exits_for(ExitCause::kForced);
    count = std::max(count, compiled->forced_exit_count);
    // An odd stride meets both sorts of number.
    if (!number) stride = (count / limits.numbers) | 1;
    number = number ? *number + stride : limits.turn % stride;
  }
  return absl::OkStatus();
}

uint64_t Tester::Stress(const Case& test, StressLimits limits) {
  uint64_t forced = 0;
  if (!compiles() || !RefusalOf(test).empty()) return forced;
  const absl::Status status = RunForced(test, limits, forced);
  EXPECT_TRUE(status.ok()) << status;
  return forced;
}

}  // namespace sunda::java
