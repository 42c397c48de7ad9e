// Holds `cpu` to the interpreter while the host moves every array at every back edge: on the `run`
// lines of the `.sir` files, and on random programs.

#include <gtest/gtest.h>

#include <chrono>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "graph/tests/support.h"
#include "runtime/cpu/cpu_device.h"
#include "runtime/tests/moving_host.h"
#include "tests/selected_device.h"
#include "tests/sir/differential.h"
#include "tests/sir/random_program.h"

namespace sunda::sir {
namespace {

class PauseTest : public testing::TestWithParam<bool> {
 protected:
  void SetUp() override {
    if (IsRedundantDevice(device_->name())) GTEST_SKIP() << "cpu is the same";
  }

  // Returns how often the arrays moved.
  uint64_t Check(TextProgram& program, const Invocation& invocation, const Policy& policy) {
    const auto method =
        ExternalMethod::Install(program, *invocation.method, device_,
                                {.dimensions = invocation.dimensions, .policy = policy})
            .value();
    LiveArguments live(program, invocation, std::make_unique<MovingHost>());
    const absl::StatusOr<Outcome> outcome =
        method->Launch(live.host(), live.values(), invocation.extent,
                       {.max_pin_time = std::chrono::microseconds(1)});
    if (absl::IsUnimplemented(outcome.status())) return 0;
    EXPECT_EQ(outcome.status(), absl::OkStatus());
    if (!outcome.ok()) return 0;
    Observation seen{std::nullopt, live.ReadHeap(outcome->result), *outcome};
    if (outcome->threw()) seen.exception = live.host().ExceptionOf(outcome->exception);
    EXPECT_EQ(Reference(program, invocation).Objection(seen), "");
    return static_cast<MovingHost&>(live.host()).pin_count();
  }

  const std::shared_ptr<Device> device_ = OpenCpuDevice(3, /*only_avx2=*/GetParam()).value();
};

TEST_P(PauseTest, WrittenPrograms) {
  for (const char* name :
       {"pauses", "lanes", "launches", "calls", "objects", "phases/unroll_partially"}) {
    const std::string path = std::string("tests/sir/") + name + ".sir";
    const std::string source = ReadData(path);
    const std::unique_ptr<TextProgram> program = TextProgram::Parse(source, path).value();
    for (const std::string& line : std::vector<std::string>(absl::StrSplit(source, '\n'))) {
      constexpr std::string_view kRun = "; run:";
      if (!line.starts_with(kRun)) continue;
      SCOPED_TRACE(path + line.substr(0, 100));
      const uint64_t moves =
          Check(*program, Words(line.substr(kRun.size())).TakeInvocation(*program).value(), {});
      if (absl::EndsWith(path, "pauses.sir")) EXPECT_GT(moves, 10U);
    }
  }
}

TEST_P(PauseTest, RandomPrograms) {
  constexpr uint64_t kPrograms = 400;
  uint64_t moves = 0;
  for (uint64_t seed = 1; seed <= kPrograms && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    const Trial trial = MakeRandomProgram(seed, /*max_statements=*/30, /*launches=*/1).value();
    moves += Check(*trial.program, trial.invocations[0],
                   Words(trial.settings).TakeSettings().value().policy);
  }
  EXPECT_GT(moves, 10 * kPrograms);
}

INSTANTIATE_TEST_SUITE_P(, PauseTest, testing::Bool());

}  // namespace
}  // namespace sunda::sir
