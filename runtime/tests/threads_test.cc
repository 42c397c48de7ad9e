// Eight threads that compile and launch at once. scripts/sanitize.sh runs this under
// ThreadSanitizer.

#include <array>
#include <atomic>
#include <barrier>
#include <cstdint>
#include <numeric>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "runtime/discovery.h"
#include "runtime/forwarding_program.h"
#include "runtime/reduction.h"
#include "runtime/tests/harness.h"
#include "runtime/tests/world.h"

namespace sunda {
namespace {

using Ints = std::vector<int32_t>;

constexpr int kThreads = 8;
constexpr int kLarge = 1100;  // Such a launch has its arguments made constants.

// Calls `work(thread, repetition)`. The threads start each repetition together.
template <typename Work>
void InThreads(int repetitions, Work work) {
  std::barrier start(kThreads);
  std::array<std::jthread, kThreads> threads;
  for (int thread = 0; thread < kThreads; ++thread) {
    threads[thread] = std::jthread([&, thread] {
      for (int repetition = 0; repetition < repetitions; ++repetition) {
        start.arrive_and_wait();
        work(thread, repetition);
      }
    });
  }
}

Ints CountingFrom(int first, int size) {
  Ints values(size);
  std::iota(values.begin(), values.end(), first);
  return values;
}

// The interpreter would make good what a device had failed at.
Outcome Uninterrupted(absl::StatusOr<Outcome> outcome) {
  EXPECT_EQ(outcome.value().interruption, absl::OkStatus());
  return *std::move(outcome);
}

void Fill(ExternalMethod& fill, int value, int size) {
  StrictHost host;
  Ints out(size);
  Uninterrupted(fill.Launch(host, {{host.Wrap(out), Value::I32(value)}}, {size, 1, 1}));
  EXPECT_TRUE(out == CountingFrom(value, size));
}

// One whose methods are redefined, and whose classes are initialized, as they run.
class ChangingProgram final : public ForwardingProgram {
 public:
  using ForwardingProgram::ForwardingProgram;

  const Assumption* AssumptionAbout(const Method& /*method*/) override {
    return &versions_[version_];
  }
  bool IsInitialized(const Class& /*type*/) override { return is_initialized; }

  // Each thread may do so once.
  void Redefine() { versions_[version_++].Withdraw(); }

  std::atomic<bool> is_initialized = false;

 private:
  std::array<Assumption, kThreads + 1> versions_;
  std::atomic<int> version_ = 0;
};

class ThreadsTest : public DeviceTest {};

TEST_P(ThreadsTest, ShareTheVariantsOfAMethod) {
  const auto fill = Install("fill", 1);
  InThreads(6, [&](int thread, int repetition) {
    Fill(*fill, repetition < 2 ? 7 : thread,
         (thread + repetition) % 2 == 0 ? 5 + thread : 4 * kLarge);
  });
  EXPECT_GT(fill->compilation_count(), 1);
}

TEST_P(ThreadsTest, InstallAndReleaseMethodsAndDevices) {
  InThreads(3, [&](int thread, int repetition) {
    const std::shared_ptr<Device> device =
        thread % 2 == 0 ? device_ : Must(OpenDevice(device_->name()));
    Fill(*Must(ExternalMethod::Install(program_, program_.Find("fill"), device, {.dimensions = 1})),
         thread + repetition, kLarge);
  });
}

TEST_P(ThreadsTest, RunVariantsThatOthersReplace) {
  ChangingProgram program(program_);
  const auto count = Must(
      ExternalMethod::Install(program, program_.Find("lazily_count"), device_, {.dimensions = 1}));
  InThreads(kThreads, [&](int thread, int repetition) {
    StrictHost host;
    host.initialize = [&](const Class& /*type*/) {
      program.is_initialized = true;
      return Completion();
    };
    Ints counts(kLarge);
    Uninterrupted(count->Launch(host, {{host.Wrap(counts)}}, {kLarge, 1, 1}));
    EXPECT_TRUE(counts == Ints(kLarge, 1));
    if (thread == repetition) program.Redefine();
  });
  EXPECT_GE(count->compilation_count(), kThreads / 2);
}

TEST_P(ThreadsTest, LearnFromEachOthersExits) {
  const auto method = Install("gather_or_default", {.dimensions = 1, .warm_up_items = 100});
  std::atomic<uint64_t> exits = 0;
  InThreads(4, [&](int thread, int repetition) {
    StrictHost host;
    Ints values = {thread}, indices(kLarge), out(kLarge), expected(kLarge, thread);
    for (int i = thread; repetition > 0 && i < kLarge; i += 50) indices[i] = expected[i] = -1;
    const Value arguments[] = {host.Wrap(values), host.Wrap(indices), host.Wrap(out)};
    const Outcome outcome = Uninterrupted(method->Launch(host, arguments, {kLarge, 1, 1}));
    EXPECT_TRUE(out == expected);
    exits += std::reduce(outcome.exits.begin(), outcome.exits.end());
  });
  EXPECT_GT(exits, 0U);
  EXPECT_GT(method->compilation_count(), 1);
}

TEST_P(ThreadsTest, ReduceAndThrow) {
  const Reducer sum = Must(Reducer::Of(program_.Find("element"), program_.Find("add")));
  const auto reduction = Must(Reduction::Install(program_, sum, device_));
  InThreads(3, [&](int thread, int repetition) {
    StrictHost host;
    const int size = kLarge + thread;
    Ints values = CountingFrom(0, size);
    const bool overruns = (thread + repetition) % 3 == 0;
    const ReductionOutcome outcome =
        Must(reduction->Reduce(host, {{host.Wrap(values)}}, overruns ? size + 3 : size));
    ASSERT_EQ(outcome.threw(), overruns);
    if (!overruns) EXPECT_EQ(outcome.words.at(0).i32(), size * (size - 1) / 2);
  });
}

class ThreadsWithObjectsTest : public DeviceTest {
 protected:
  ThreadsWithObjectsTest() : DeviceTest("objects.sir") {}
};

// These meet new classes, outgrow the arena and scratch memory, and deoptimize in deep calls.
TEST_P(ThreadsWithObjectsTest, LeaveTheirHeapsAsTheInterpreterDoes) {
  constexpr int kItems = 70;
  for (const auto& [setup, kernel] : {std::pair{"make_shapes", "areas"},
                                      {"make_tree", "make_points"},
                                      {"make_tree", "use_scratch"},
                                      {"make_tree", "deoptimize_from_calls"}}) {
    World interpreted(program_, setup, kItems);
    interpreted.Interpret(kernel);
    const std::vector<uint64_t> expected = interpreted.Describe();
    const auto method = Install(kernel, 1);
    InThreads(2, [&](int /*thread*/, int /*repetition*/) {
      World world(program_, setup, kItems);
      world.Launch(*method);
      EXPECT_TRUE(world.Describe() == expected) << kernel;
    });
  }
}

INSTANTIATE_TEST_SUITE_P(, ThreadsTest, testing::Values("cpu-5", "cuda-sim", "hsa-sim"),
                         TestNameOf);
INSTANTIATE_TEST_SUITE_P(, ThreadsWithObjectsTest, testing::Values("cpu-5", "cuda-sim"),
                         TestNameOf);

}  // namespace
}  // namespace sunda
