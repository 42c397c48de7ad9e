// Fails each call of the CUDA and HSA libraries in turn, and holds the runtime to its contract:
//
// - A launch that returns has done just what the interpreter does.
// - One that is refused has changed nothing.
// - kDataLoss comes only from a call that can leave the caller's arrays half written.
// - The next launch works, or is refused if the device is lost.
// - Nothing is left behind, and the API is never misused.

#include <dlfcn.h>

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/external_tool.h"
#include "base/status.h"
#include "runtime/cuda/cuda_device.h"
#include "runtime/discovery.h"
#include "runtime/hsa/api.h"
#include "runtime/hsa/hsa_device.h"
#include "runtime/reduction.h"
#include "runtime/tests/simulators.h"
#include "runtime/tests/world.h"

namespace sunda {
namespace {

using Names = std::set<std::string>;

struct Scenario {
  enum Sort : uint8_t { kCall, kLaunch, kReduction };

  const char* name;
  Sort sort;
  const char* kernel;  // Of objects.sir.
  int items;
  bool writes_arrays;  // Of primitives. Nothing else can be left half written.
  const char* setup = "make_tree";
  uint32_t warm_up_items = 0;
  std::chrono::milliseconds max_pin_time{0};
};

constexpr std::chrono::milliseconds kStaged{5};

constexpr Scenario kScenarios[] = {
    {"a plain call", Scenario::kCall, "mass_at", 4, false},
    {"an array that is updated", Scenario::kLaunch, "bump_each", 300, true, "set_each"},
    {"an array that is filled", Scenario::kLaunch, "set_each", 30, true},
    {"many small arrays", Scenario::kLaunch, "fill_rows", 30, true, "make_rows"},
    {"allocation", Scenario::kLaunch, "make_points", 10, false},
    {"items that deoptimize", Scenario::kLaunch, "deoptimize_with_scratch_objects", 30, true},
    {"slices", Scenario::kLaunch, "use_scratch", 10, true},
    {"a warm-up", Scenario::kLaunch, "bump_each", 30, true, "make_tree", 8},
    {"a staged array", Scenario::kLaunch, "bump_each", 300, true, "set_each", 0, kStaged},
    {"staged rows", Scenario::kLaunch, "fill_rows", 1500, true, "make_rows", 0, kStaged},
    {"a reduction", Scenario::kReduction, "mass_at", 30, false},
    {"a reduction with effects", Scenario::kReduction, "bump_and_weigh", 30, true},
};

struct Usage {
  const char* failed_function;
  int64_t live;
  int64_t mistakes;  // So far.
};

struct Simulator {
  std::string device;
  const char* library;
  const char* planner;
  Usage (*usage)();
  absl::StatusOr<std::shared_ptr<Device>> (*open)(const std::string& library);
  int out_of_memory;
  int fatal;
  Names functions;  // All that the runtime looks up.
  Names unswept;    // Those that cannot fail, or that only a Buffer needs: see sunda/tests.
  Names losing;     // Whose failure can leave arrays half written.
};

#define SUNDA_CUDA_NAME(name, symbol, parameters) #symbol,
#define SUNDA_HSA_NAME(function) #function,

const Simulator kSimulators[] = {
    {"cuda-sim",
     kCudaSimulator,
     "sunda_cuda_sim_plan_faults",
     [] {
       const SundaCudaSimUsage usage = CudaUsage();
       return Usage{usage.failed_function,
                    usage.context_retains + usage.pushed_contexts + usage.allocated_bytes,
                    usage.abandoned};
     },
     [](const std::string& library) { return OpenCudaDevice("cuda", library); },
     cuda::kOutOfMemory,
     719,
     {SUNDA_CUDA_FUNCTIONS(SUNDA_CUDA_NAME)},
     {"cuGetErrorName", "cuGetErrorString", "cuCtxSynchronize", "cuMemsetD8_v2"},
     {"cuMemcpyDtoH_v2"}},
    {"hsa-sim",
     kHsaSimulator,
     "sunda_hsa_sim_plan_faults",
     [] {
       const SundaHsaSimUsage usage = HsaUsage();
       return Usage{usage.failed_function, usage.references + usage.objects,
                    usage.abandoned + usage.misuses};
     },
     [](const std::string& library) { return hsa::Open("hsa", library); },
     HSA_STATUS_ERROR_OUT_OF_RESOURCES,
     HSA_STATUS_ERROR_FATAL,
     {SUNDA_HSA_FUNCTIONS(SUNDA_HSA_NAME)},
     {"hsa_status_string", "hsa_signal_wait_acquire", "hsa_queue_load_read_index_acquire",
      "hsa_queue_inactivate"},
     {"dispatch", "hsa_signal_store_release", "hsa_queue_add_write_index_relaxed"}},
};

// A scenario that is installed on a device.
class Subject {
 public:
  Subject(TestProgram& program, const Scenario& scenario, const std::string& device)
      : scenario_(scenario) {
    const Method& kernel = program.Find(scenario.kernel);
    if (scenario.sort == Scenario::kReduction) {
      reduction_ = Must(Reduction::Install(
          program, Must(Reducer::Of(kernel, program.Find("add_longs"))), Must(OpenDevice(device))));
    } else {
      method_ =
          Must(ExternalMethod::Install(program, kernel, Must(OpenDevice(device)),
                                       {.dimensions = scenario.sort == Scenario::kLaunch ? 1 : 0,
                                        .warm_up_items = scenario.warm_up_items}));
    }
  }

  absl::StatusOr<Outcome> Run(World& world) {
    if (scenario_.sort == Scenario::kLaunch) {
      return method_->Launch(world.host, world.arguments, {scenario_.items, 1, 1},
                             {.max_pin_time = scenario_.max_pin_time});
    }
    if (scenario_.sort == Scenario::kCall) {
      std::vector<Value> arguments = world.arguments;
      arguments.push_back(Value::I32(scenario_.items - 1));
      return method_->Call(world.host, arguments);
    }
    SUNDA_ASSIGN_OR_RETURN(ReductionOutcome outcome,
                           reduction_->Reduce(world.host, world.arguments, scenario_.items));
    outcome.result = outcome.words.at(0);
    return Outcome(outcome);
  }

 private:
  const Scenario& scenario_;
  std::unique_ptr<ExternalMethod> method_;
  std::unique_ptr<Reduction> reduction_;
};

enum Ending : uint8_t { kOnDevice, kOnHost, kRefused, kLost, kEndingCount };

class FaultsTest : public testing::TestWithParam<const Simulator*> {
 protected:
  void SetUp() override { mistakes_ = simulator_.usage().mistakes; }
  void TearDown() override {
    Plan("");
    ExpectNothingLeft();
  }

  void Plan(const std::string& plan) const {
    ASSERT_TRUE(
        FunctionOf<bool(const char*)>(simulator_.library, simulator_.planner)(plan.c_str()));
  }

  std::string Failed() const {
    const char* function = simulator_.usage().failed_function;
    return function != nullptr ? function : "";
  }

  void ExpectNothingLeft() const {
    EXPECT_EQ(simulator_.usage().live, 0);
    EXPECT_EQ(simulator_.usage().mistakes, mistakes_);
  }

  World NewWorld() {
    return {program_, scenario_->setup, scenario_->items, /*max_copied_bytes=*/0};
  }

  void Choose(const Scenario& scenario) {
    scenario_ = &scenario;
    World world = NewWorld();
    before_ = world.Describe();
    result_ = Must(Subject(program_, scenario, "interp").Run(world)).result;
    after_ = world.Describe();
  }

  Ending Run(Subject& subject) {
    World world = NewWorld();
    const size_t handles = world.host.handle_count();
    const absl::StatusOr<Outcome> outcome = subject.Run(world);
    EXPECT_EQ(world.host.handle_count(), handles);
    error_ = outcome.ok() ? outcome->interruption : outcome.status();
    if (outcome.ok()) {
      EXPECT_TRUE(world.Describe() == after_) << error_;
      EXPECT_EQ(outcome->result, result_);
      return error_.ok() ? kOnDevice : kOnHost;
    }
    if (absl::IsDataLoss(error_)) {
      EXPECT_TRUE(scenario_->writes_arrays && simulator_.losing.contains(Failed())) << error_;
      return kLost;
    }
    EXPECT_TRUE(world.Describe() == before_) << error_;
    return kRefused;
  }

  // Runs `trial` with the first call failing, then the second, until none does.
  template <typename Trial>
  void Sweep(Trial trial) {
    for (const bool is_lasting : {false, true}) {
      for (int call = 1; !HasFailure(); ++call) {
        const std::string plan =
            absl::StrCat("call=", call, " lasting=", is_lasting ? 1 : 0,
                         " error=", is_lasting ? simulator_.fatal : simulator_.out_of_memory);
        SCOPED_TRACE(plan);
        trial(plan, is_lasting);
        const std::string failed = Failed();
        Plan("");
        if (failed.empty()) break;
        swept_.insert(failed);
        ++faults_;
      }
    }
  }

  void RunTwice(Subject& subject, bool is_lasting) {
    const Ending first = Run(subject);
    const std::string failed = Failed();
    const Ending second = Run(subject);
    SCOPED_TRACE(Failed());
    if (Failed().empty()) EXPECT_EQ(second, kOnDevice) << error_;
    if (failed.empty()) {
      EXPECT_EQ(first, kOnDevice);
      if (!Failed().empty()) ++endings_[second];
      return;
    }
    ++endings_[first];
    EXPECT_EQ(second, is_lasting || failed == "cuCtxPushCurrent_v2" ? kRefused : kOnDevice)
        << error_;
  }

  const Simulator& simulator_ = *GetParam();
  TestProgram program_{"objects.sir"};
  int64_t mistakes_ = 0;

  const Scenario* scenario_ = nullptr;
  std::vector<uint64_t> before_;
  std::vector<uint64_t> after_;
  Value result_;
  absl::Status error_;  // Of the last run.

  Names swept_;
  int faults_ = 0;
  int endings_[kEndingCount] = {};
};

TEST_P(FaultsTest, AnyCallMayFail) {
  Sweep([&](const std::string& plan, bool /*is_lasting*/) {
    Plan(plan);
    const absl::Status status = OpenDevice(simulator_.device).status();
    EXPECT_TRUE(status.ok() || (absl::IsUnavailable(status) && !Failed().empty())) << status;
    ExpectNothingLeft();
  });
  for (const Scenario& scenario : kScenarios) {
    SCOPED_TRACE(scenario.name);
    Choose(scenario);
    // Loading on hsa-sim runs the assembler, so the quick form loads most kernels only once.
    std::optional<Subject> subject;
    const bool stays_loaded = simulator_.device == "hsa-sim" && &scenario != kScenarios &&
                              std::getenv("SUNDA_SOAK") == nullptr;
    if (stays_loaded) Run(subject.emplace(program_, scenario, simulator_.device));
    Sweep([&](const std::string& plan, bool is_lasting) {
      if (!stays_loaded) subject.emplace(program_, scenario, simulator_.device);
      Plan(plan);
      RunTwice(*subject, is_lasting);
      if (stays_loaded) return;
      subject.reset();
      ExpectNothingLeft();
    });
  }

  for (const std::string& function : simulator_.functions) {
    EXPECT_NE(swept_.contains(function), simulator_.unswept.contains(function)) << function;
  }
  for (const int count : endings_) EXPECT_GT(count, 0);
  std::printf(
      "%s: %d faults in %zu functions; the launch that met one went on %d times, was "
      "finished by the host %d, was refused %d, and reported a loss %d\n",
      simulator_.device.c_str(), faults_, swept_.size(), endings_[kOnDevice], endings_[kOnHost],
      endings_[kRefused], endings_[kLost]);
}

TEST_P(FaultsTest, AnyFunctionMayBeMissingFromTheLibrary) {
  Dl_info loaded;
  ASSERT_NE(dladdr(FunctionOf<void>(simulator_.library, simulator_.planner), &loaded), 0);
  std::ifstream file(loaded.dli_fname, std::ios::binary);
  const std::string library(std::istreambuf_iterator<char>(file), {});
  const ToolFolder folder = Must(ToolFolder::Create());
  for (const std::string& function : simulator_.functions) {
    std::string renamed = library;  // The dynamic symbols' names come first in the file.
    renamed.at(renamed.find('\0' + function + '\0') + 1) = 'X';
    ASSERT_TRUE(folder.Write(function, renamed).ok());
    const std::string path = folder.PathOf(function);
    const absl::Status status = simulator_.open(path).status();
    // Unoptimized, a simulator refers to its own functions by name, and then does not even load.
    const bool loads = !absl::StrContains(status.message(), "undefined symbol");
    EXPECT_EQ(status, absl::UnavailableError(
                          loads ? absl::StrCat(path, " has no function ", function)
                                : absl::StrCat(path, ": undefined symbol: X", function.substr(1))));
  }
}

TEST_P(FaultsTest, WhatDoesNotFitTheDeviceIsLeftToTheHost) {
  // An HSA agent has only the kernel's arguments in memory of its own.
  for (const Scenario& scenario :
       std::span(kScenarios).first(simulator_.device == "hsa-sim" ? 1 : std::size(kScenarios))) {
    SCOPED_TRACE(scenario.name);
    Choose(scenario);
    Subject subject(program_, scenario, simulator_.device);
    int64_t bytes = 1;
    for (; bytes < 1 << 30; bytes *= 2) {
      Plan(absl::StrCat("memory=", bytes));
      if (Run(subject) == kOnDevice) break;
      EXPECT_TRUE(absl::IsResourceExhausted(error_)) << error_;
    }
    EXPECT_GT(bytes, 1);
    EXPECT_LE(bytes, 1 << 20);
  }
}

using CudaFaultsTest = FaultsTest;

TEST_P(CudaFaultsTest, ADriverThatCannotCompileOrHasLostItsContextIsNoDevice) {
  Choose(kScenarios[0]);
  Subject subject(program_, kScenarios[0], "cuda-sim");
  const auto expect = [&](const char* plan, const char* cause) {
    Plan(plan);
    EXPECT_EQ(Run(subject), kRefused);
    EXPECT_TRUE(absl::StrContains(error_.message(), cause)) << error_;
    Plan(plan);
    const absl::Status status = OpenDevice("cuda-sim").status();
    EXPECT_TRUE(absl::IsUnavailable(status) && absl::StrContains(status.message(), cause))
        << status;
  };
  expect("ptx=62", ".version 6.3 is newer than this driver's 6.2");
  expect("function=cuModuleLoadDataEx call=1 error=221", "CUDA_ERROR_JIT_COMPILER_NOT_FOUND");
  expect("function=cuModuleGetFunction call=1 error=500", "finding the kernel failed");
  Plan("ptx=63");
  EXPECT_EQ(Run(subject), kOnDevice);
  expect("function=cuCtxPushCurrent_v2 call=1 error=702", "CUDA_ERROR_LAUNCH_TIMEOUT");
}

TEST_P(CudaFaultsTest, AGpuThatIsTakenIsPassedOver) {
  cuda::Driver two_gpus = Must(cuda::Driver::Load(kCudaSimulator));
  two_gpus.get_device_count = [](int* count) { return *count = 2, cuda::kSuccess; };
  two_gpus.get_device = [](cuda::Ordinal* gpu, int) { return *gpu = 0, cuda::kSuccess; };
  Plan("function=cuDevicePrimaryCtxRetain call=1 error=46");
  EXPECT_EQ(OpenCudaDevice("cuda", two_gpus).status(), absl::OkStatus());
  EXPECT_EQ(Failed(), "cuDevicePrimaryCtxRetain");
}

INSTANTIATE_TEST_SUITE_P(Cuda, CudaFaultsTest, testing::Values(&kSimulators[0]));
INSTANTIATE_TEST_SUITE_P(Cuda, FaultsTest, testing::Values(&kSimulators[0]));
INSTANTIATE_TEST_SUITE_P(Hsa, FaultsTest, testing::Values(&kSimulators[1]));

}  // namespace
}  // namespace sunda
