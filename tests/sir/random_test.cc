// Runs random programs on every device against the interpreter. One that fails is printed as a
// `.sir` file, which sir_test runs again.

#include <gtest/gtest.h>

#include <cstdint>
#include <cstdio>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/flags/flag.h"
#include "absl/flags/parse.h"
#include "base/status.h"
#include "graph/text.h"
#include "runtime/discovery.h"
#include "tests/sir/differential.h"
#include "tests/sir/invocation.h"
#include "tests/sir/random_program.h"

ABSL_FLAG(uint64_t, seed, 1, "The first program's seed; the next has the next.");
ABSL_FLAG(uint64_t, count, 2000, "How many programs to run.");
ABSL_FLAG(int, statements, 30, "How long a program may be. A short one is easier to debug.");
ABSL_FLAG(std::string, device, "", "Run every program on this device, and on no other.");
ABSL_FLAG(bool, print, false, "Print each program before it runs, in case it crashes.");

namespace sunda {
namespace {

using Devices = std::vector<std::shared_ptr<Device>>;

class RandomTest : public testing::Test {
 public:
  RandomTest(uint64_t seed, Devices devices) : seed_(seed), devices_(std::move(devices)) {
    // Its finalizer is GCC, which takes a hundred times as long as all the rest.
    if (devices_.size() > 1 && seed % 100 != 0) {
      std::erase_if(devices_, [](const auto& device) { return device->name() == "hsa-sim"; });
    }
  }

  void TestBody() override {
    const RandomProgram made = MakeRandomProgram(seed_, absl::GetFlag(FLAGS_statements));
    std::string file = made.source;
    for (const std::string& invocation : made.invocations) file += "; run: " + invocation + "\n";
    if (absl::GetFlag(FLAGS_print)) std::fputs(file.c_str(), stderr);
    const absl::Status status = RunEverywhere(made);
    EXPECT_TRUE(status.ok()) << status.message() << "\n" << file;
  }

 private:
  absl::Status RunEverywhere(const RandomProgram& made) {
    SUNDA_ASSIGN_OR_RETURN(const auto program, TextProgram::Parse(made.source, "random.sir"));
    const std::string printed = PrintText(*program, *program->Find("kernel").value());
    SUNDA_ASSIGN_OR_RETURN(const auto again, TextProgram::Parse(printed, "printed.sir"));
    EXPECT_EQ(PrintText(*again, *again->Find("kernel").value()), printed);

    std::vector<std::unique_ptr<ExternalMethod>> installed(devices_.size());
    for (size_t run = 0; run < made.invocations.size(); ++run) {
      SUNDA_ASSIGN_OR_RETURN(const Invocation invocation,
                             Words(made.invocations[run]).TakeInvocation(*program));
      const Reference reference(*program, invocation);
      for (size_t i = 0; i < devices_.size(); ++i) {
        if (run == 0) {
          SUNDA_ASSIGN_OR_RETURN(installed[i],
                                 ExternalMethod::Install(*program, *invocation.method, devices_[i],
                                                         {invocation.dimensions, /*verify=*/true}));
        }
        const absl::StatusOr<Observation> actual = Observe(*installed[i], invocation);
        const std::string objection =
            actual.ok() ? reference.Objection(*actual) : actual.status().ToString();
        if (objection.empty()) continue;
        return absl::InternalError("run " + std::to_string(run) + " on " +
                                   std::string(devices_[i]->name()) + ": " + objection);
      }
    }
    return absl::OkStatus();
  }

  uint64_t seed_;
  Devices devices_;
};

}  // namespace
}  // namespace sunda

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  absl::ParseCommandLine(argc, argv);
  const std::string only = absl::GetFlag(FLAGS_device);
  const sunda::Devices devices =
      only.empty() ? sunda::OpenAllDevices() : sunda::Devices{sunda::OpenDevice(only).value()};
  for (uint64_t i = 0; i < absl::GetFlag(FLAGS_count); ++i) {
    const uint64_t seed = absl::GetFlag(FLAGS_seed) + i;
    testing::RegisterTest("Seed", std::to_string(seed).c_str(), nullptr, nullptr, __FILE__,
                          __LINE__, [&, seed] { return new sunda::RandomTest(seed, devices); });
  }
  return RUN_ALL_TESTS();
}
