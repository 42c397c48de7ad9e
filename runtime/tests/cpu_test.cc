// The thread pool, and what a launch on the CPU costs.

#include <unistd.h>

#include <atomic>
#include <chrono>
#include <cstdlib>
#include <fstream>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "runtime/cpu/thread_pool.h"
#include "runtime/tests/harness.h"

namespace {
thread_local int allocation_count = 0;
}  // namespace

void* operator new(size_t bytes) {
  ++allocation_count;
  return std::malloc(bytes);
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, size_t /*bytes*/) noexcept { std::free(memory); }

namespace sunda {
namespace {

// Holds each worker until `expected` have come.
class Meeting final : public ThreadPool::Task {
 public:
  explicit Meeting(int expected) : expected_(expected) {}

  void Help() override {
    ++arrived;
    Wait();
    ++left;
  }
  void Wait() const {
    while (arrived < expected_) std::this_thread::yield();
  }

  std::atomic<int> arrived = 0;
  std::atomic<int> left = 0;

 private:
  int expected_;
};

TEST(ThreadPoolTest, WakesWorkersAndWaitsForThem) {
  ThreadPool pool(3);
  for (int round = 0; round < 200; ++round) {
    const int workers = 1 + round % 3;
    Meeting meeting(workers);
    {
      ThreadPool::Crew crew(pool, meeting);
      crew.GrowTo(1);
      crew.GrowTo(workers == 3 ? 100 : workers);
      meeting.Wait();
    }
    ASSERT_EQ(meeting.left, workers);
    if (round % 5 == 0) std::this_thread::sleep_for(std::chrono::microseconds(300));
  }
}

TEST(ThreadPoolTest, ASecondCallerGetsHelpOnceTheFirstIsDone) {
  ThreadPool pool(2);
  Meeting first(1);
  Meeting second(2);
  ThreadPool::Crew waiting(pool, second);
  {
    ThreadPool::Crew crew(pool, first);
    crew.GrowTo(1);
    waiting.GrowTo(2);
    first.Wait();
  }
  EXPECT_EQ(second.arrived, 0);
  waiting.GrowTo(2);
  second.Wait();
}

TEST(ThreadPoolTest, AForkedChildHasWorkersOfItsOwn) {
#ifdef __has_feature
#if __has_feature(thread_sanitizer)
  GTEST_SKIP() << "ThreadSanitizer cannot start threads after a fork";
#endif
#endif
  auto pool = std::make_unique<ThreadPool>(2);
  Meeting in_parent(2);
  ThreadPool::Crew holder(*pool, in_parent);
  holder.GrowTo(2);
  in_parent.Wait();
  const auto in_child = [&] {
    alarm(20);
    Meeting meeting(2);
    {
      ThreadPool::Crew crew(*pool, meeting);
      crew.GrowTo(2);
      meeting.Wait();
    }
    pool.reset();
    _exit(meeting.left);
  };
  EXPECT_EXIT(in_child(), testing::ExitedWithCode(2), "");
}

int ThreadCount() {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "Threads:") continue;
  int count = 0;
  status >> count;
  return count;
}

using CpuTest = DeviceTest;

TEST_P(CpuTest, AWarmCallAllocatesNothing) {
  PlainHost host;
  std::vector<int32_t> values(16);
  const Value arguments[] = {host.Wrap(std::span(values)), Value::I32(3)};
  const auto fill = Install("fill", 1);
  const auto element = Install("element", 0);
  const auto run = [&] {
    return fill->Launch(host, arguments, {16, 1, 1}).ok() ? element->Call(host, arguments)->result
                                                          : Value();
  };
  run();
  const int before = allocation_count;
  const Value result = run();
  EXPECT_EQ(allocation_count, before);
  EXPECT_EQ(result.i32(), 6);
}

TEST_P(CpuTest, ShortRowsGetFewerLanes) {
  for (const auto [width, lanes] : {std::pair(12, 8), std::pair(28, 8), std::pair(20, 16)}) {
    std::vector<int32_t> out(size_t{100} * width);
    const auto method = Install("fill_grid", 2);
    EXPECT_EQ(Launch(*method, {host_.Wrap(out), Value::I32(width)}, width, 100).lanes, lanes);
    EXPECT_EQ(out.back(), 100 * width - 1);
  }
}

TEST_P(CpuTest, ThreadsFollowTheWorkAndEndWithTheDevice) {
  const int alone = ThreadCount();
  auto method = Install("spin", 1);
  std::vector<int32_t> out(8);
  Launch(*method, {host_.Wrap(out), Value::I32(1)}, 1);
  EXPECT_EQ(ThreadCount(), alone);

  // The same variant has by now been measured as very cheap.
  out.resize(1000);
  for (int round = 0; round < 3; ++round) Launch(*method, {host_.Wrap(out), Value::I32(0)}, 70);
  Launch(*method, {host_.Wrap(out), Value::I32(100'000)}, 1000);
  EXPECT_EQ(method->compilation_count(), 1);
  EXPECT_GT(ThreadCount(), alone + 1);

  method.reset();
  device_.reset();
  // A joined thread may be listed a moment longer.
  for (int wait = 0; wait < 1000 && ThreadCount() != alone; ++wait) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  EXPECT_EQ(ThreadCount(), alone);
}

TEST_P(CpuTest, ALaunchUsesNoMoreThreadsThanItMay) {
  const int alone = ThreadCount();
  const auto method = Install("spin", 1);
  std::vector<int32_t> out(1000);
  for (const int threads : {1, 3}) {
    Must(TryLaunch(*method, {host_.Wrap(out), Value::I32(100'000)}, {1000, 1, 1},
                   {.max_threads = threads}));
    EXPECT_EQ(ThreadCount(), alone + threads - 1);
  }
}

INSTANTIATE_TEST_SUITE_P(, CpuTest, testing::Values("cpu-5"), TestNameOf);

}  // namespace
}  // namespace sunda
