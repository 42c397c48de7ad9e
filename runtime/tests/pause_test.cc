// Pauses and deadlines on `cpu`. tests/sir/pause_test.cc has the many shapes of kernel.

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <ctime>
#include <memory>
#include <set>
#include <span>
#include <thread>
#include <vector>

#include "runtime/cpu/cpu_device.h"
#include "runtime/tests/harness.h"
#include "runtime/tests/moving_host.h"
#include "runtime/tests/spy_device.h"

namespace sunda {
namespace {

using Ints = std::vector<int32_t>;
using std::chrono::microseconds;

std::chrono::nanoseconds ThreadTime() {
  timespec time = {};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

// The parameter is the number of threads.
class PauseTest : public testing::TestWithParam<int> {
 protected:
  absl::StatusOr<Outcome> Launch(const char* kernel, const std::vector<Value>& arguments,
                                 int32_t items, microseconds max_pin_time) {
    const Method& method = program_.Find(kernel);
    const auto dimensions = static_cast<int>(method.parameters.size() - arguments.size());
    return Must(ExternalMethod::Install(program_, method, device_, {.dimensions = dimensions}))
        ->Launch(host_, arguments, {items, 1, 1}, {.max_pin_time = max_pin_time});
  }

  template <typename T>
  Value Wrap(std::vector<T>& elements) {
    return host_.Wrap(std::span(elements));
  }

  TestProgram program_{"pause.sir"};
  MovingHost host_;
  const std::shared_ptr<SpyDevice> device_ =
      std::make_shared<SpyDevice>(Must(OpenCpuDevice(GetParam())));
};

TEST_P(PauseTest, AnItemThatNeverEndsByItselfPauses) {
  constexpr int kItems = 20'000;
  const std::thread::id caller = std::this_thread::get_id();
  for (const int first : {0, kItems / 2, kItems - 1}) {
    Ints flag(2), counts(kItems);
    int pins = 0;
    host_.before_pin = [&] {
      EXPECT_EQ(std::this_thread::get_id(), caller);
      if (++pins == 30) flag[0] = 1;
      return absl::OkStatus();
    };
    Must(Launch("wait", {Wrap(flag), Wrap(counts), Value::I32(first)}, kItems, microseconds(200)));
    EXPECT_EQ(counts, Ints(kItems, 1));
  }
}

TEST_P(PauseTest, ALongThatLooksLikeAnAddressStaysAsItIs) {
  constexpr int kItems = 64;
  std::vector<uint64_t> from(kItems), to(kItems);
  Ints counts(kItems);
  const auto longs = [&](std::vector<uint64_t>& bits) {
    return Must(host_.Wrap(Kind::kI64, bits.data(), kItems));
  };
  const std::vector<Value> arguments = {longs(from), longs(to), Wrap(counts), Value::I32(50)};
  Must(Launch("carry", arguments, kItems, microseconds(1)));
  const std::set<uint64_t> addresses = host_.addresses();
  ASSERT_LE(addresses.size(), from.size());
  std::ranges::copy(addresses, from.begin());
  const std::vector<uint64_t> expected = from;
  Must(Launch("carry", arguments, kItems, microseconds(1)));
  EXPECT_EQ(host_.addresses(), addresses);
  EXPECT_EQ(to, expected);
  EXPECT_EQ(counts, Ints(kItems, 100));
}

TEST_P(PauseTest, AFailureToPinAgainIsALoss) {
  Ints flag(2), counts(1000);
  host_.before_pin = [&] {
    return host_.pin_count() < 20 ? absl::OkStatus() : absl::ResourceExhaustedError("no room");
  };
  const absl::Status status =
      Launch("wait", {Wrap(flag), Wrap(counts), Value::I32(0)}, 1000, microseconds(200)).status();
  EXPECT_TRUE(absl::IsDataLoss(status)) << status;
  EXPECT_FALSE(host_.is_pinned());
  EXPECT_EQ(counts, Ints(1000));
}

TEST_P(PauseTest, TheCallerIsCalledInEachPause) {
  Ints flag(2), counts(1000);
  uint64_t pauses = 0;
  device_->run = [&](Kernel& kernel, Job& job) {
    job.at_pause = [&] {
      EXPECT_FALSE(host_.is_pinned());
      if (++pauses == 10) flag[0] = 1;
      return absl::OkStatus();
    };
    return kernel.Run(job);
  };
  Must(Launch("wait", {Wrap(flag), Wrap(counts), Value::I32(0)}, 1000, microseconds(200)));
  EXPECT_EQ(host_.pin_count(), pauses + 1);
  EXPECT_EQ(counts, Ints(1000, 1));

  pauses = 0;
  EXPECT_EQ(Must(Launch("churn", {Value::I32(19)}, 1, microseconds(1))).result.i32(), 1162261467);
  EXPECT_GT(pauses, 3U);  // With no array at all.
}

TEST_P(PauseTest, AnErrorInAPauseEndsTheJob) {
  Ints flag(2), counts(1000);
  int pauses = 0;
  device_->run = [&](Kernel& kernel, Job& job) {
    job.at_pause = [&] {
      if (++pauses > 3) flag[0] = 1;
      return pauses == 3 ? absl::ResourceExhaustedError("no room") : absl::OkStatus();
    };
    return kernel.Run(job);
  };
  const absl::Status status =
      Launch("wait", {Wrap(flag), Wrap(counts), Value::I32(0)}, 1000, microseconds(200)).status();
  EXPECT_TRUE(absl::IsDataLoss(status)) << status;
  EXPECT_EQ(pauses, 3);
  EXPECT_FALSE(host_.is_pinned());
  EXPECT_EQ(counts, Ints(1000));
}

// By the caller's own processor time, which a busy machine does not lengthen.
TEST_P(PauseTest, ASlowCallDoesNotPutOffTheNextPause) {
  constexpr std::chrono::milliseconds kCallTime(40);
  Ints flag(2), counts(1000);
  int pauses = 0;
  std::chrono::nanoseconds resumed{0};
  std::chrono::nanoseconds longest_run{0};
  device_->run = [&](Kernel& kernel, Job& job) {
    job.at_pause = [&] {
      const std::chrono::nanoseconds start = ThreadTime();
      if (pauses != 0) longest_run = std::max(longest_run, start - resumed);
      if (++pauses >= 5) flag[0] = 1;
      do {
        resumed = ThreadTime();
      } while (flag[0] == 0 && resumed - start < kCallTime);
      return absl::OkStatus();
    };
    return kernel.Run(job);
  };
  Must(Launch("wait", {Wrap(flag), Wrap(counts), Value::I32(0)}, 1000, microseconds(200)));
  EXPECT_GE(pauses, 5);
  EXPECT_LT(longest_run, kCallTime / 2);
}

TEST_P(PauseTest, NoItemStartsAfterTheDeadlineButTheFirst) {
  constexpr int kItems = 100'000;
  const auto method =
      Must(ExternalMethod::Install(program_, program_.Find("count"), device_, {.dimensions = 1}));
  for (const bool has_passed : {true, false}) {
    Ints counts(kItems);
    const Value arguments[] = {Wrap(counts)};
    LaunchOptions options;
    options.sharing.max_time = has_passed ? std::chrono::nanoseconds(1) : std::chrono::hours(1);
    const uint64_t started =
        Must(method->Launch(host_, arguments, {kItems, 1, 1}, options)).started_items;
    EXPECT_GT(started, 0U);
    EXPECT_EQ(started <= uint64_t{32} * GetParam(), has_passed);  // A vector for each thread.
    EXPECT_EQ(started == kItems, !has_passed);
    Ints expected(started, 1);
    expected.resize(kItems);
    EXPECT_EQ(counts, expected);
  }
}

INSTANTIATE_TEST_SUITE_P(, PauseTest, testing::Values(1, 5));

}  // namespace
}  // namespace sunda
