// Runs random programs on every device against the interpreter. One that fails is printed as a
// `.sir` file, which sir_test runs again and `reduce` shrinks.

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <fstream>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/flags/flag.h"
#include "absl/flags/parse.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "base/status.h"
#include "graph/tests/support.h"
#include "graph/text.h"
#include "graph/text/words.h"
#include "runtime/discovery.h"
#include "tests/sir/differential.h"
#include "tests/sir/hsa_batch.h"
#include "tests/sir/random_program.h"
#include "tests/sir/trial.h"

ABSL_FLAG(uint64_t, seed, 1, "The first program's seed; the next has the next.");
ABSL_FLAG(uint64_t, count, 1000, "How many programs to run.");
ABSL_FLAG(int, statements, 30, "How long a program may be. A short one is easier to debug.");
ABSL_FLAG(int, launches, 3, "How often to launch each program. Each launch may need a variant.");
ABSL_FLAG(int, forced_exits, 1, "How many of each program's frame states to leave at, one by one.");
ABSL_FLAG(std::string, device, "", "Run every program on this device, and on no other.");
ABSL_FLAG(std::string, save, "",
          "Write each program to this file before it runs, in case it crashes.");

namespace sunda::sir {
namespace {

using Devices = std::vector<std::shared_ptr<Device>>;

// The names that the phases give to Compilation::Count.
constexpr const char* kTransformations[] = {
    "dry-run",         "mask-remainder", "overlap-test",     "unroll-row-walk",
    "unroll-fully",    "mask-items",     "refill",           "unroll-short-loop",
    "vectorize-items", "vectorize-loop", "unroll-partially", "predicate-loads",
    "step-pointers",   "promote",        "promote-loads",    "promote-with-test",
    "unroll-and-jam",  "byte-lanes",     "short-lanes",
};

absl::StatusOr<Trial> ProgramOf(uint64_t seed) {
  return MakeRandomProgram(seed, absl::GetFlag(FLAGS_statements), absl::GetFlag(FLAGS_launches));
}

// Does nothing unless `seed` is the first of a batch.
absl::Status Preload(HsaBatch& batch, uint64_t seed) {
  constexpr uint64_t kBatchSize = 50;
  const uint64_t done = seed - absl::GetFlag(FLAGS_seed);
  if (done % kBatchSize != 0) return absl::OkStatus();
  std::vector<Trial> trials(std::min(kBatchSize, absl::GetFlag(FLAGS_count) - done));
  for (Trial& trial : trials) {
    SUNDA_ASSIGN_OR_RETURN(trial, ProgramOf(seed++));
  }
  return batch.Preload(trials);
}

Devices OpenDevices() {
  const std::string name = absl::GetFlag(FLAGS_device);
  if (name.empty()) return OpenAllDevices();
  const std::shared_ptr<Device> device = OpenDevice(name).value();
  const auto loader = std::dynamic_pointer_cast<hsa::ModuleLoader>(device);
  return {loader != nullptr ? std::make_shared<HsaBatch>(loader) : device};
}

// How much of the work was the devices': a comparison of the interpreter with itself shows nothing.
struct Tally {
  void Add(const Report& report) {
    launches += report.outcomes.size();
    refusals += report.refusals;
    kernels += report.kernels;
    if (report.kernels > 0) ++by_lanes[report.lanes];
    for (const auto& [name, count] : report.transformations) ++by_transformation[std::string(name)];
    for (const Outcome& outcome : report.outcomes) {
      items += outcome.started_items;
      host_items += outcome.host_items;
      for (size_t cause = 0; cause < exits.size(); ++cause) exits[cause] += outcome.exits[cause];
    }
  }

  void Print() const {
    absl::PrintF("%d programs, %d of them compiled: %d kernels, %d launches and %d refusals.\n",
                 programs, compiled_programs, kernels, launches, refusals);
    absl::PrintF("Installed methods by lanes: %s\n",
                 absl::StrJoin(by_lanes, ", ", absl::PairFormatter(": ")));
    absl::PrintF("By transformation: %s\n",
                 absl::StrJoin(by_transformation, ", ", absl::PairFormatter(": ")));
    absl::PrintF("%d items, of which the host finished %d. Exits:", items, host_items);
    for (size_t cause = 0; cause < exits.size(); ++cause) {
      absl::PrintF(" %s %d", text::kExitNames[cause], exits[cause]);
    }
    absl::PrintF("\n");
  }

  uint64_t programs = 0;
  uint64_t compiled_programs = 0;
  uint64_t kernels = 0;
  uint64_t launches = 0;
  uint64_t refusals = 0;
  std::map<int, uint64_t> by_lanes;
  std::map<std::string, uint64_t> by_transformation;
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
    LimitProcessorTime(kMaxTrialTime);
    if (auto* batch = dynamic_cast<HsaBatch*>(devices_[0].get())) {
      EXPECT_EQ(Preload(*batch, seed_), absl::OkStatus());
    }
    const uint64_t earlier_kernels = tally_.kernels;
    const absl::Status status = RunEverywhere();
    EXPECT_TRUE(status.ok()) << status.message();
    ++tally_.programs;
    if (tally_.kernels > earlier_kernels) ++tally_.compiled_programs;
  }

 private:
  absl::Status RunEverywhere() {
    SUNDA_ASSIGN_OR_RETURN(Trial trial, ProgramOf(seed_));
    if (seed_ % 16 == 0) {
      const std::string printed = PrintText(*trial.program, trial.program->functions());
      SUNDA_ASSIGN_OR_RETURN(const Trial again,
                             Trial::Read(printed + trial.Directives(), "printed.sir"));
      EXPECT_EQ(PrintText(*again.program, again.program->functions()), printed);
      EXPECT_EQ(again.Directives(), trial.Directives());
    }
    const std::vector<Reference> references = trial.Interpret();
    const std::string settings = trial.settings;
    Random random(seed_);
    for (const std::shared_ptr<Device>& device : devices_) {
      trial.settings = settings;
      SUNDA_ASSIGN_OR_RETURN(const uint32_t exits, RunOn(device, trial, references));
      for (int i = 0; i < absl::GetFlag(FLAGS_forced_exits) && exits > 0; ++i) {
        trial.settings = settings + " forced_exit " + std::to_string(random() % exits);
        SUNDA_RETURN_IF_ERROR(RunOn(device, trial, std::span(references).first(1)).status());
      }
    }
    return absl::OkStatus();
  }

  // Gives the number of exits that can be forced.
  absl::StatusOr<uint32_t> RunOn(const std::shared_ptr<Device>& device, const Trial& trial,
                                 std::span<const Reference> references) {
    if (const std::string path = absl::GetFlag(FLAGS_save); !path.empty()) {
      if (!(std::ofstream(path) << trial.File())) {
        return absl::InvalidArgumentError("cannot write " + path);
      }
    }
    const Report report = trial.RunOn(device, references);
    tally_.Add(report);
    if (report.verdict == Verdict::kAgrees) return report.forced_exit_count;
    return absl::InternalError(report.objection + "\n" + trial.File());
  }

  uint64_t seed_;
  Devices devices_;
  Tally& tally_;
};

// Programs that agree say nothing of a transformation that none of them reached.
class CoverageTest : public testing::Test {
 public:
  explicit CoverageTest(const Tally& tally) : tally_(tally) {}

  void TestBody() override {
    constexpr uint64_t kEnoughPrograms = 1000;
    if (tally_.programs < kEnoughPrograms || !absl::GetFlag(FLAGS_device).empty()) {
      GTEST_SKIP() << "it takes " << kEnoughPrograms << " programs, on all devices";
    }
    for (const char* name : kTransformations) {
      const auto found = tally_.by_transformation.find(name);
      EXPECT_GE(found == tally_.by_transformation.end() ? 0 : found->second, tally_.programs / 100)
          << "too few kernels had " << name;
    }
    for (const auto& [name, count] : tally_.by_transformation) {
      EXPECT_EQ(std::ranges::count(kTransformations, name), 1) << name << " is not listed";
    }
  }

 private:
  const Tally& tally_;
};

}  // namespace
}  // namespace sunda::sir

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  absl::ParseCommandLine(argc, argv);
  const sunda::sir::Devices devices = sunda::sir::OpenDevices();
  sunda::sir::Tally tally;
  for (uint64_t i = 0; i < absl::GetFlag(FLAGS_count); ++i) {
    const uint64_t seed = absl::GetFlag(FLAGS_seed) + i;
    testing::RegisterTest("Seed", std::to_string(seed).c_str(), nullptr, nullptr, __FILE__,
                          __LINE__,
                          [&, seed] { return new sunda::sir::RandomTest(seed, devices, tally); });
  }
  testing::RegisterTest("Coverage", "ReachesEveryTransformation", nullptr, nullptr, __FILE__,
                        __LINE__, [&] { return new sunda::sir::CoverageTest(tally); });
  const int status = RUN_ALL_TESTS();
  tally.Print();
  return status;
}
