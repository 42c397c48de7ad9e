// The options of a launch and of an installed method, on every device.

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <vector>

#include "graph/profile.h"
#include "runtime/substitutions.h"
#include "runtime/tests/harness.h"

namespace sunda {
namespace {

using Ints = std::vector<int32_t>;

class OptionsTest : public DeviceTest {
 protected:
  OptionsTest() {
    host_.functions["note"] = [](auto) { return Completion(); };
    host_.initialize = [this](const Class& type) {
      program_.initialized.insert(type.name);
      return Completion();
    };
  }

  // Ones from `begin` up to `end`.
  static Ints Ran(size_t size, uint64_t begin, uint64_t end) {
    Ints counts(size);
    std::ranges::fill(std::span(counts).subspan(begin, end - begin), 1);
    return counts;
  }
};

TEST_P(OptionsTest, ALaunchStartsAtItsFirstItem) {
  const auto method = Install("count3", 3);
  for (const uint64_t first : {0, 1, 7, 35, 104, 105}) {
    Ints counts(105);
    const Outcome outcome =
        Must(TryLaunch(*method, {host_.Wrap(counts), Value::I32(7), Value::I32(5)}, {7, 5, 3},
                       {.first_item = first}));
    EXPECT_EQ(outcome.started_items, 105 - first);
    EXPECT_EQ(counts, Ran(105, first, 105));
  }
  EXPECT_EQ(
      TryLaunch(*method, {Value(), Value(), Value()}, {7, 5, 3}, {.first_item = 106}).status(),
      absl::InvalidArgumentError("count3: cannot start at item 106 of 105"));

  Ints out(100, -1);
  Must(TryLaunch(*Install("fill", 1), {host_.Wrap(out), Value::I32(0)}, {100, 1, 1},
                 {.first_item = 50}));
  EXPECT_EQ(out[49], -1);
  EXPECT_EQ(out[50], 50);
}

TEST_P(OptionsTest, ALaunchMayStopWhenManyItemsDeoptimize) {
  if (is_interpreter()) GTEST_SKIP() << "nothing deoptimizes in the interpreter";
  constexpr int kItems = 50'000;
  for (const int period : {1, 1000}) {
    Ints flags(kItems), counts(kItems);
    for (int i = 0; i < kItems; i += period) flags[i] = 1;
    std::vector<double> out(kItems);
    const Outcome outcome =
        Must(TryLaunch(*Install("note_flagged", 1),
                       {host_.Wrap(flags), host_.Wrap(out), host_.Wrap(out), host_.Wrap(counts)},
                       {kItems, 1, 1}, {.may_stop_early = true}));
    EXPECT_EQ(counts, Ran(kItems, 0, outcome.started_items));
    EXPECT_EQ(outcome.exits_for(ExitCause::kUnsupported), outcome.host_items);
    EXPECT_LT(outcome.host_items, 500U);
    EXPECT_EQ(outcome.started_items == kItems, period == 1000);
  }
}

TEST_P(OptionsTest, ALaunchMayStopWhenItIsRefusedMidway) {
  if (is_interpreter()) GTEST_SKIP() << "the interpreter refuses nothing";
  Ints counts(100);
  const Outcome outcome = Must(TryLaunch(*Install("lazily_note", 1), {host_.Wrap(counts)},
                                         {100, 1, 1}, {.may_stop_early = true}));
  EXPECT_EQ(outcome.started_items, 1U);
  EXPECT_EQ(counts, Ran(100, 0, 1));
}

TEST_P(OptionsTest, ALongLaunchUnpinsItsArrays) {
  if (!GetParam().starts_with("cpu")) GTEST_SKIP() << "only the CPU pauses";
  int unpins = 0;
  host_.after_unpin = [&] { ++unpins; };
  const auto method = Install("spin", 1);
  Ints whole(20'000), sliced(whole.size());
  Launch(*method, {host_.Wrap(whole), Value::I32(5000)}, 20'000);
  EXPECT_EQ(unpins, 1);
  Must(TryLaunch(*method, {host_.Wrap(sliced), Value::I32(5000)}, {20'000, 1, 1},
                 {.max_pin_time = std::chrono::microseconds(100)}));
  EXPECT_GT(unpins, 4);
  EXPECT_EQ(sliced, whole);
}

TEST_P(OptionsTest, CostsAreMeasuredOnRequest) {
  if (is_interpreter()) GTEST_SKIP() << "the interpreter has no such costs";
  const auto method = Install("count", 1);
  Ints counts(1000);
  const Costs cold = Launch(*method, {host_.Wrap(counts)}, 1000).costs;
  EXPECT_GT(cold.compile_time.count(), 0);
  EXPECT_EQ(cold.kernel_time.count(), 0);
  const Costs warm =
      Must(TryLaunch(*method, {host_.Wrap(counts)}, {1000, 1, 1}, {.measure = true})).costs;
  EXPECT_EQ(warm.compile_time.count(), 0);
  EXPECT_GT(warm.kernel_time.count(), 0);
  EXPECT_GT(warm.copy_time.count(), 0);
  const uint64_t copied = GetParam().starts_with("cuda") ? 4000 : 0;
  EXPECT_EQ(warm.bytes_to_device, copied);
  EXPECT_EQ(warm.bytes_from_device, copied);
}

TEST_P(OptionsTest, ABranchThatWarmUpNeverTookIsLeftOutUntilItIsCommon) {
  if (is_interpreter()) GTEST_SKIP() << "the interpreter compiles nothing";
  Profile profile;
  const auto method =
      Install("diagonal", {.dimensions = 2, .profile = &profile, .warm_up_items = 8});
  Ints counts(1000);
  const std::vector<Value> arguments = {host_.Wrap(counts)};
  // Items 1 to 8 are off the diagonal.
  const Outcome first = Must(TryLaunch(*method, arguments, {1000, 3, 1}, {.first_item = 1}));
  EXPECT_EQ(first.exits_for(ExitCause::kNeverExecuted), 2U);
  EXPECT_EQ(first.host_items, 10U);
  EXPECT_EQ(counts, Ran(1000, 1, 3));
  EXPECT_EQ(method->compilation_count(), 1);

  Launch(*method, arguments, 20, 20);
  EXPECT_EQ(Launch(*method, arguments, 20, 20).host_items, 0U);
  EXPECT_EQ(counts[19], 2);
  EXPECT_GT(profile.version(), 0U);
}

TEST_P(OptionsTest, ARefusalComesBeforeWarmUp) {
  if (is_interpreter()) GTEST_SKIP() << "the interpreter refuses nothing";
  Ints counts(100);
  const auto method = Install("always_note", {.dimensions = 1, .warm_up_items = 8});
  EXPECT_TRUE(
      absl::IsUnimplemented(TryLaunch(*method, {host_.Wrap(counts)}, {100, 1, 1}).status()));
  EXPECT_EQ(counts, Ints(100));
}

TEST_P(OptionsTest, SubstitutionsReplaceMethods) {
  Substitutions program(program_);
  program.Replace("same_i32", Op::kNeg);
  const auto twice = [](Builder& b) { return b.Binary(Op::kAdd, b.Param(0), b.Param(0)); };
  EXPECT_EQ(program.Replace(program_.Find("note"), twice), absl::OkStatus());
  PlainHost host;
  const auto call = [&](std::string_view name) {
    const auto method = Must(ExternalMethod::Install(program, program_.Find(name), device_));
    return Must(method->Call(host, {{Value::I32(21)}})).result.i32();
  };
  EXPECT_EQ(call("same_i32"), -21);
  EXPECT_EQ(call("note"), 42);
  EXPECT_EQ(call("same_i8"), 21);
}

TEST(SubstitutionsTest, RefusesWhatDoesNotFit) {
  TestProgram inner;
  Substitutions program(inner);
  for (const Op op : {Op::kSqrt, Op::kAdd, Op::kLt, Op::kCall, Op::kReturn, Op::kLeaveDevice}) {
    const absl::Status status = program.Replace(inner.Find("same_i32"), op);
    EXPECT_TRUE(std::string(status.message()).starts_with("cannot replace same_i32: ")) << status;
  }
  program.Replace("same_i32", Op::kSqrt);
  EXPECT_TRUE(std::string(program.Body(inner.Find("same_i32")).status().message())
                  .starts_with("has a replacement that does not fit: "));
}

INSTANTIATE_TEST_SUITE_P(, OptionsTest, testing::ValuesIn(TestDevices()), TestNameOf);

}  // namespace
}  // namespace sunda
