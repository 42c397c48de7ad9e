// Launches that share their items with the host, on every device that compiles.

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <numeric>
#include <vector>

#include "runtime/reduction.h"
#include "runtime/tests/harness.h"

namespace sunda {
namespace {

using Ints = std::vector<int32_t>;
using Items = std::vector<uint64_t>;

constexpr Sharing kHandsBack = {.hands_back = true};

class SharingTest : public DeviceTest {
 protected:
  SharingTest() : DeviceTest("sharing.sir") {
    host_.functions["note"] = [this](auto) {
      ++notes_;
      return Completion();
    };
  }

  void SetUp() override {
    DeviceTest::SetUp();
    if (!IsSkipped() && is_interpreter()) GTEST_SKIP() << "nothing deoptimizes in the interpreter";
  }

  int notes_ = 0;
};

TEST_P(SharingTest, ALaunchRunsOnlyWhatWasPrepared) {
  Ints in(100, 2), out(100);
  const auto method = Install("store_then_note", 1);
  const std::vector<Value> arguments = {host_.Wrap(in), host_.Wrap(out)};
  const LaunchOptions options = {.first_item = 10,
                                 .sharing = {.may_compile = false, .max_items = 30}};
  Outcome outcome = Must(TryLaunch(*method, arguments, {100, 1, 1}, options));
  EXPECT_EQ(outcome.obstacle, Obstacle::kNoCode);
  EXPECT_TRUE(method->Prepare(host_, arguments, {100, 1, 1}).ok());
  EXPECT_EQ(out, Ints(100));

  outcome = Must(TryLaunch(*method, arguments, {100, 1, 1}, options));
  EXPECT_EQ(outcome.started_items, 30U);
  Ints expected(100);
  std::fill_n(expected.begin() + 10, 30, 3);
  EXPECT_EQ(out, expected);
  EXPECT_EQ(method->compilation_count(), 1);
}

TEST_P(SharingTest, AnItemIsHandedBackUnlessItHasChangedWhatItReads) {
  Ints in(100, 2), out(100);
  in[5] = in[50] = -1;
  const auto method = Install("store_then_note", 1);
  Outcome outcome = Must(
      TryLaunch(*method, {host_.Wrap(in), host_.Wrap(out)}, {100, 1, 1}, {.sharing = kHandsBack}));
  EXPECT_EQ(outcome.handed_back, Items({5, 50}));
  EXPECT_EQ(notes_, 0);

  const Value both = host_.Wrap(in);
  outcome =
      Must(TryLaunch(*method, {both, both}, {100, 1, 1},
                     {.sharing = {.hands_back = true, .resumption = Resumption::kNoHostCalls}}));
  EXPECT_EQ(outcome.obstacle, Obstacle::kResumption);
  EXPECT_EQ(in[0], 2);

  outcome = Must(TryLaunch(*method, {both, both}, {100, 1, 1}, {.sharing = kHandsBack}));
  EXPECT_EQ(outcome.handed_back, Items());
  EXPECT_EQ(notes_, 2);
  EXPECT_EQ(in[5], 0);
}

TEST_P(SharingTest, ALoopIsKeptOutOfTheInterpreter) {
  Ints sums(100);
  const Value array = host_.Wrap(sums);
  const LaunchOptions options = {
      .sharing = {.hands_back = true, .resumption = Resumption::kNoLoopAfterHostCall}};
  EXPECT_EQ(
      Must(TryLaunch(*Install("note_in_loop", 1), {array, Value::I32(50)}, {100, 1, 1}, options))
          .obstacle,
      Obstacle::kResumption);
  EXPECT_EQ(sums, Ints(100));
  Must(TryLaunch(*Install("store_then_note", 1), {array, array}, {100, 1, 1}, options));
  EXPECT_EQ(sums, Ints(100, 1));
}

TEST_P(SharingTest, ARefusalBehindAnInitializerComesFirst) {
  const auto method = Install("initialize_then_note", 1);
  EXPECT_TRUE(absl::IsUnimplemented(method->Prepare(host_, {}, {100, 1, 1})));
  EXPECT_TRUE(Install("rarely_initialize", 1)->Prepare(host_, {}, {100, 1, 1}).ok());
}

TEST_P(SharingTest, AReductionHandsBackWholeRuns) {
  Reducer reducer = Must(Reducer::Of(program_.Find("note_then_load"), program_.Find("add")));
  reducer.is_commutative = true;
  const auto sum = Must(Reduction::Install(program_, reducer, device_));
  for (const int32_t size : {9, 1000, 5003, 140'001}) {
    Ints in(size);
    std::iota(in.begin(), in.end(), 0);
    for (int32_t i = 8; i < size; i += 997) in[i] = -i;
    in.back() = -1;
    const Value array[] = {host_.Wrap(in)};
    int64_t total = 0;
    for (uint64_t next = 3; next < in.size();) {
      const ReductionOutcome part = Must(sum->Reduce(
          host_, array, size,
          {.first_item = next,
           .may_stop_early = true,
           .sharing = {.hands_back = true, .max_time = std::chrono::microseconds(50)}}));
      if (!part.words.empty()) total += part.words[0].i32();
      for (const uint64_t item : part.handed_back) total += in[item];
      next += part.started_items;
    }
    const int64_t expected = std::accumulate(in.begin() + 3, in.end(), int64_t{0});
    EXPECT_EQ(static_cast<int32_t>(total), static_cast<int32_t>(expected)) << size;
    EXPECT_EQ(notes_, 0);
  }
}

INSTANTIATE_TEST_SUITE_P(, SharingTest, testing::ValuesIn(TestDevices()), TestNameOf);

}  // namespace
}  // namespace sunda
