#include "tests/sir/trial.h"

#include <sys/time.h>

#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "base/check.h"
#include "base/status.h"

namespace sunda::sir {
namespace {

absl::Status FindAgain(const TextProgram& program, const Method*& method,
                       std::vector<Argument>& arguments) {
  SUNDA_ASSIGN_OR_RETURN(method, program.Find(method->name));
  for (Argument& argument : arguments) {
    if (argument.maker != nullptr) {
      SUNDA_RETURN_IF_ERROR(FindAgain(program, argument.maker, argument.inputs));
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Trial> Trial::Make(std::string source, std::string settings,
                                  std::vector<Invocation> invocations) {
  SUNDA_ASSIGN_OR_RETURN(std::shared_ptr<TextProgram> program,
                         TextProgram::Parse(source, "random.sir"));
  for (Invocation& invocation : invocations) {
    SUNDA_RETURN_IF_ERROR(FindAgain(*program, invocation.method, invocation.arguments));
  }
  return Trial{std::move(source), std::move(program), std::move(settings), std::move(invocations)};
}

absl::StatusOr<Trial> Trial::Read(const std::string& file, const std::string& name) {
  Trial trial;
  SUNDA_ASSIGN_OR_RETURN(trial.program, TextProgram::Parse(file, name));
  trial.source = PrintText(*trial.program, trial.program->functions());
  int number = 0;
  for (const std::string& line : std::vector<std::string>(absl::StrSplit(file, '\n'))) {
    ++number;
    absl::Status status;
    if (constexpr std::string_view kWith = "; with:"; line.starts_with(kWith)) {
      trial.settings = line.substr(kWith.size());
      status = Words(trial.settings).TakeSettings().status();
    } else if (constexpr std::string_view kRun = "; run:"; line.starts_with(kRun)) {
      absl::StatusOr<Invocation> invocation =
          Words(line.substr(kRun.size())).TakeInvocation(*trial.program);
      status = invocation.status();
      if (status.ok()) trial.invocations.push_back(*std::move(invocation));
    }
    if (status.ok() && trial.invocations.size() > 1) {
      const Invocation& first = trial.invocations.front();
      const Invocation& last = trial.invocations.back();
      if (first.method != last.method || first.dimensions != last.dimensions) {
        status = absl::InvalidArgumentError(
            "every run must launch the same function in as many dimensions");
      }
    }
    if (!status.ok()) {
      return absl::InvalidArgumentError(absl::StrCat(name, ":", number, ": ", status.message()));
    }
  }
  if (trial.invocations.empty()) return absl::InvalidArgumentError(name + " has no `; run:` line");
  return trial;
}

std::string Trial::Directives() const {
  std::string lines = settings.empty() ? "" : "; with:" + settings + "\n";
  for (const Invocation& invocation : invocations) lines += "; run: " + ToString(invocation) + "\n";
  return lines;
}

std::vector<Reference> Trial::Interpret() const {
  std::vector<Reference> references;
  references.reserve(invocations.size());
  for (const Invocation& invocation : invocations) references.emplace_back(*program, invocation);
  return references;
}

Installed Trial::Install(std::shared_ptr<Device> device) const {
  return {*program, invocations[0], std::move(device), Words(settings).TakeSettings().value()};
}

Report Trial::RunOn(const std::shared_ptr<Device>& device,
                    std::span<const Reference> references) const {
  Report report;
  Installed installed = Install(device);
  for (size_t run = 0; run < references.size(); ++run) {
    const absl::StatusOr<Observation> actual = installed.Observe(invocations[run]);
    // Such as one that always throws, or waits for a volatile field.
    if (absl::StrContains(actual.status().message(), "cannot offload: every work item")) {
      ++report.refusals;
      continue;
    }
    if (actual.ok()) report.outcomes.push_back(actual->outcome);
    const std::string objection = references[run].Objection(actual);
    if (objection.empty()) continue;
    report.verdict = actual.ok() ? Verdict::kWrongResult : Verdict::kError;
    report.objection = absl::StrCat(actual.ok() ? "wrong result" : "error", " in run ", run, " on ",
                                    std::string(device->name()), ": ", objection);
    break;
  }
  report.kernels = installed.method().compilation_count();
  if (const auto compiled = installed.method().latest_compilation()) {
    report.lanes = compiled->kernel.lanes;
    report.forced_exit_count = compiled->forced_exit_count;
    report.transformations = compiled->transformations;
  }
  return report;
}

void LimitProcessorTime(std::chrono::microseconds time) {
  if (__has_feature(address_sanitizer)) time *= 50;  // That build is unoptimized too.
  const itimerval timer = {.it_value = {time.count() / 1'000'000, time.count() % 1'000'000}};
  SUNDA_CHECK(setitimer(ITIMER_PROF, &timer, nullptr) == 0);
}

}  // namespace sunda::sir
