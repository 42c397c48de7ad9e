// Runs random programs on every device against the interpreter. One that fails is printed as a
// `.sir` file, which sir_test runs again.

#include <gtest/gtest.h>

#include <array>
#include <cstdint>
#include <cstdio>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/flags/flag.h"
#include "absl/flags/parse.h"
#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "base/status.h"
#include "graph/tests/support.h"
#include "graph/text.h"
#include "graph/text/words.h"
#include "runtime/discovery.h"
#include "tests/sir/differential.h"
#include "tests/sir/invocation.h"
#include "tests/sir/random_program.h"

ABSL_FLAG(uint64_t, seed, 1, "The first program's seed; the next has the next.");
ABSL_FLAG(uint64_t, count, 1500, "How many programs to run.");
ABSL_FLAG(int, statements, 30, "How long a program may be. A short one is easier to debug.");
ABSL_FLAG(int, forced_exits, 1, "How many of each program's frame states to leave at, one by one.");
ABSL_FLAG(std::string, device, "", "Run every program on this device, and on no other.");
ABSL_FLAG(bool, print, false, "Print each program before it runs, in case it crashes.");

namespace sunda {
namespace {

using Devices = std::vector<std::shared_ptr<Device>>;

// How much of the work was the devices': a comparison of the interpreter with itself shows nothing.
struct Tally {
  void Add(const Outcome& outcome) {
    items += outcome.started_items;
    host_items += outcome.host_items;
    for (size_t cause = 0; cause < exits.size(); ++cause) exits[cause] += outcome.exits[cause];
  }

  void Print() const {
    absl::PrintF("%d items, of which the host finished %d. Exits:", items, host_items);
    for (size_t cause = 0; cause < exits.size(); ++cause) {
      absl::PrintF(" %s %d", text::kExitNames[cause], exits[cause]);
    }
    absl::PrintF("\n");
  }

  uint64_t items = 0;
  uint64_t host_items = 0;
  std::array<uint64_t, kExitCauseCount> exits = {};
};

class RandomTest : public testing::Test {
 public:
  RandomTest(uint64_t seed, Devices devices, Tally& tally)
      : seed_(seed), devices_(std::move(devices)), tally_(tally) {
    // Its finalizer is GCC, which takes a hundred times as long as all the rest.
    if (devices_.size() > 1 && seed % 100 != 0) {
      std::erase_if(devices_, [](const auto& device) { return device->name() == "hsa-sim"; });
    }
  }

  void TestBody() override {
    made_ = MakeRandomProgram(seed_, absl::GetFlag(FLAGS_statements));
    const absl::Status status = RunEverywhere();
    EXPECT_TRUE(status.ok()) << status.message() << "\n" << File();
  }

 private:
  std::string File() const {
    std::string file = made_.source + "; with:" + settings_ + "\n";
    for (const std::string& invocation : made_.invocations) file += "; run: " + invocation + "\n";
    return file;
  }

  absl::Status RunEverywhere() {
    SUNDA_ASSIGN_OR_RETURN(program_, TextProgram::Parse(made_.source, "random.sir"));
    if (seed_ % 8 == 0) {
      const std::string printed = PrintText(*program_, program_->functions());
      SUNDA_ASSIGN_OR_RETURN(const auto again, TextProgram::Parse(printed, "printed.sir"));
      EXPECT_EQ(PrintText(*again, again->functions()), printed);
    }
    for (const std::string& text : made_.invocations) {
      SUNDA_ASSIGN_OR_RETURN(invocations_.emplace_back(), Words(text).TakeInvocation(*program_));
      references_.emplace_back(*program_, invocations_.back());
    }

    Random random(seed_);
    for (const std::shared_ptr<Device>& device : devices_) {
      SUNDA_ASSIGN_OR_RETURN(const uint32_t exits,
                             RunOn(device, made_.settings, invocations_.size()));
      for (int i = 0; i < absl::GetFlag(FLAGS_forced_exits) && exits > 0; ++i) {
        const std::string forced = " forced_exit " + std::to_string(random() % exits);
        SUNDA_RETURN_IF_ERROR(RunOn(device, made_.settings + forced, 1).status());
      }
    }
    return absl::OkStatus();
  }

  // Runs the first `count` invocations. Gives the number of exits that can be forced.
  absl::StatusOr<uint32_t> RunOn(const std::shared_ptr<Device>& device, std::string settings_text,
                                 size_t count) {
    settings_ = std::move(settings_text);
    if (absl::GetFlag(FLAGS_print)) std::fputs(File().c_str(), stderr);
    SUNDA_ASSIGN_OR_RETURN(const Settings settings, Words(settings_).TakeSettings());
    Installed method(*program_, invocations_[0], device, settings);
    for (size_t run = 0; run < count; ++run) {
      const absl::StatusOr<Observation> actual = method.Observe(invocations_[run]);
      // Such as one that always throws, or waits for a volatile field.
      if (absl::StrContains(actual.status().message(), "cannot offload: every work item")) continue;
      const std::string objection = references_[run].Objection(actual);
      if (actual.ok()) tally_.Add(actual->outcome);
      if (objection.empty()) continue;
      return absl::InternalError("run " + std::to_string(run) + " on " +
                                 std::string(device->name()) + ": " + objection);
    }
    return method.forced_exit_count();
  }

  uint64_t seed_;
  Devices devices_;
  Tally& tally_;
  RandomProgram made_;
  std::string settings_;  // The last that were tried.
  std::unique_ptr<TextProgram> program_;
  std::vector<Invocation> invocations_;
  std::vector<Reference> references_;
};

}  // namespace
}  // namespace sunda

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  absl::ParseCommandLine(argc, argv);
  const std::string only = absl::GetFlag(FLAGS_device);
  const sunda::Devices devices =
      only.empty() ? sunda::OpenAllDevices() : sunda::Devices{sunda::OpenDevice(only).value()};
  sunda::Tally tally;
  for (uint64_t i = 0; i < absl::GetFlag(FLAGS_count); ++i) {
    const uint64_t seed = absl::GetFlag(FLAGS_seed) + i;
    testing::RegisterTest("Seed", std::to_string(seed).c_str(), nullptr, nullptr, __FILE__,
                          __LINE__,
                          [&, seed] { return new sunda::RandomTest(seed, devices, tally); });
  }
  const int status = RUN_ALL_TESTS();
  tally.Print();
  return status;
}
