// A program with launches of one of its functions, as one file for sir_test would have them.

#ifndef SUNDA_TESTS_SIR_TRIAL_H_
#define SUNDA_TESTS_SIR_TRIAL_H_

#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tests/sir/differential.h"
#include "tests/sir/invocation.h"

namespace sunda::sir {

enum class Verdict : uint8_t {
  kAgrees,
  kWrongResult,
  kError,  // Such as the verifier's.
  kCrash,  // Or it took too long. Only another process can tell.
};

// What a device made of a trial, up to the first launch that did not agree.
struct Report {
  Verdict verdict = Verdict::kAgrees;
  std::string objection;
  std::vector<Outcome> outcomes;
  int refusals = 0;  // Launches in which no item could have finished on the device.
  int kernels = 0;
  // Of the last kernel.
  int lanes = 0;
  uint32_t forced_exit_count = 0;
  std::map<std::string_view, uint32_t> transformations;
};

struct Trial {
  // The invocations may be of another program, whose functions have the same names.
  static absl::StatusOr<Trial> Make(std::string source, std::string settings,
                                    std::vector<Invocation> invocations);
  // The inverse of File.
  static absl::StatusOr<Trial> Read(const std::string& file, const std::string& name);

  std::string Directives() const;
  std::string File() const { return source + Directives(); }

  std::vector<Reference> Interpret() const;
  Installed Install(std::shared_ptr<Device> device) const;
  // Installs the function once, and makes a launch for each of `references`.
  Report RunOn(const std::shared_ptr<Device>& device, std::span<const Reference> references) const;

  std::string source;
  std::shared_ptr<TextProgram> program;
  std::string settings;  // As tests/sir/invocation.h spells them.
  std::vector<Invocation> invocations;
};

// SIGPROF ends the process once it has computed for this much longer. A later call starts afresh.
void LimitProcessorTime(std::chrono::microseconds time);

// A trial that takes longer is taken never to end.
inline constexpr std::chrono::seconds kMaxTrialTime{30};

}  // namespace sunda::sir

#endif  // SUNDA_TESTS_SIR_TRIAL_H_
