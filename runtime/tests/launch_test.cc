// Calls and launches in which no item has to deoptimize, on every device.

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <numeric>
#include <thread>
#include <vector>

#include "runtime/discovery.h"
#include "runtime/tests/harness.h"

namespace sunda {
namespace {

using Ints = std::vector<int32_t>;
using LaunchTest = DeviceTest;

TEST_P(LaunchTest, RunsEachItemOnce) {
  const auto method = Install("count", 1);
  for (const int size : {0, 1, 2, 7, 8, 9, 257, 4099, 100'003}) {
    Ints counts(size + 3);
    const Outcome outcome = Launch(*method, {host_.Wrap(counts)}, size);
    Ints expected(size, 1);
    expected.resize(size + 3);
    EXPECT_EQ(counts, expected) << size;
    EXPECT_EQ(outcome.host_items, is_interpreter() ? static_cast<uint64_t>(size) : 0);
  }
}

TEST_P(LaunchTest, RunsEachItemOfABoxOnce) {
  const auto method = Install("count3", 3);
  const Extent extents[] = {{1, 1, 1},   {5, 0, 3},      {3, 5, 7},     {67, 31, 13},
                            {300, 2, 1}, {1, 70'001, 1}, {1, 2, 66'000}};
  for (const auto& [x, y, z] : extents) {
    Ints counts(x * y * z);
    Launch(*method, {host_.Wrap(counts), Value::I32(x), Value::I32(y)}, x, y, z);
    EXPECT_EQ(counts, Ints(counts.size(), 1)) << x << " " << y << " " << z;
  }
}

TEST_P(LaunchTest, CutsChunksAtTheKernelsRows) {
  const auto method = Install("coordinates", 1);
  for (const int width : {100, 3, 8, 1, 20'000}) {
    Ints out(10'007);
    Ints expected(out.size());
    for (int i = 0; i < std::ssize(out); ++i) expected[i] = i / width << 16 | i % width;
    Launch(*method, {host_.Wrap(out), Value::I32(width)}, std::ssize(out));
    EXPECT_EQ(out, expected) << width;
  }
}

TEST_P(LaunchTest, RunsMoreItemsThan32BitsCount) {
  if (GetParam() != "cpu" && GetParam() != "cuda") GTEST_SKIP() << "too slow on this device";
  constexpr int kSide = 65'539;
  Ints counts(kSide);
  Launch(*Install("diagonal", 2), {host_.Wrap(counts)}, kSide, kSide);
  EXPECT_EQ(counts, Ints(kSide, 1));
  // The longest row there can be is run to its last item.
  const Outcome last =
      Launch(*Install("fail_at", 3), {Value::I32(INT32_MAX - 1), Value::I32(0)}, INT32_MAX);
  EXPECT_EQ(MessageOf(last), "division by zero");
  EXPECT_EQ(last.host_items, 1U);
}

TEST_P(LaunchTest, ReachesPast2To31Bytes) {
  constexpr int kItems = 1025;
  constexpr int kStride = (1 << 18) + 1;
  constexpr size_t kLength = size_t{kItems - 1} * kStride + 1;
  static_assert(kLength * sizeof(int64_t) > size_t{1} << 31);
  // Untouched pages cost nothing.
  const std::unique_ptr<int64_t[], decltype(&std::free)> counts(
      static_cast<int64_t*>(std::calloc(kLength, sizeof(int64_t))), std::free);
  counts[kLength - 1] = 5;
  Launch(*Install("count_strided", 1),
         {host_.Wrap(std::span(counts.get(), kLength)), Value::I32(kStride)}, kItems);
  for (size_t i = 0; i + 1 < kItems; ++i) ASSERT_EQ(counts[i * kStride], 0x100000001) << i;
  EXPECT_EQ(counts[kLength - 1], 0x100000006);
  EXPECT_EQ(counts[kLength - 2], 0);
}

TEST_P(LaunchTest, PacksArgumentsBitForBit) {
  const std::vector<int64_t> bits = {
      -128, 0x7ff0000000000123, 0xffff, INT64_MIN + 1, 0x7f800123, 1, -32768};
  std::vector<int64_t> out(bits.size());
  std::vector<Value> arguments(bits.size());
  std::ranges::transform(bits, arguments.begin(), Value::I64);
  arguments.push_back(host_.Wrap(out));
  Launch(*Install("pack", 0), arguments);
  EXPECT_EQ(out, bits);
}

TEST_P(LaunchTest, ReturnsEveryKind) {
  const std::pair<const char*, Value> cases[] = {
      {"same_boolean", Value::Bool(true)}, {"same_i8", Value::I32(-3)},
      {"same_u16", Value::I32(0xfffe)},    {"same_i32", Value::I32(INT32_MIN)},
      {"same_i64", Value::I64(INT64_MIN)}, {"same_f32", Value{0xffc00001}},
      {"same_f64", Value::F64(-0.0)},
  };
  for (const auto& [function, value] : cases) {
    EXPECT_EQ(Launch(*Install(function, 0), {value}).result.bits, value.bits) << function;
  }
}

TEST_P(LaunchTest, ReturnsAReference) {
  const auto method = Install("choose", 0);
  bool is_first[] = {true};
  Ints first(1);
  const Value flag = host_.Wrap(std::span<bool>(is_first));
  const Value array = host_.Wrap(first);
  const Value object = host_.MakeException({}, {Trap::kNullPointer}, {});
  EXPECT_TRUE(host_.SameObject(Launch(*method, {flag, array, object}).result, array));
  is_first[0] = false;
  EXPECT_TRUE(host_.SameObject(Launch(*method, {flag, array, object}).result, object));
  EXPECT_EQ(Launch(*method, {flag, array, Value()}).result, Value());
}

TEST_P(LaunchTest, SeesThatTwoArraysAreOne) {
  const auto method = Install("write_then_read", 1);
  Ints a(100), b(100), out(100);
  const Value first = host_.Wrap(a);
  Launch(*method, {first, host_.Wrap(b), host_.Wrap(out)}, 100);
  EXPECT_EQ(out, Ints(100, 1));
  for (const Value alias : {host_.Duplicate(first), host_.Wrap(a)}) {
    std::ranges::fill(a, 0);
    std::ranges::fill(out, 0);
    Launch(*method, {first, alias, host_.Wrap(out)}, 100);
    EXPECT_EQ(out, Ints(100, 2));
    EXPECT_EQ(a, Ints(100, 2));
  }
}

TEST_P(LaunchTest, SeesThatArraysOfDifferentKindsOverlap) {
  std::vector<int64_t> memory(102, -1);
  const std::span bytes(reinterpret_cast<int8_t*>(memory.data()) + 3, 101 * 8);
  Ints out(100);
  Launch(*Install("write_long_read_byte", 1),
         {host_.Wrap(bytes), host_.Wrap(std::span(memory).subspan(1, 100)), Value::I32(5),
          host_.Wrap(out)},
         100);
  for (int i = 0; i < 100; ++i) {
    EXPECT_EQ(out[i], i);
    EXPECT_EQ(memory[i + 1], i);
  }
  EXPECT_EQ(memory.front(), -1);
  EXPECT_EQ(memory.back(), -1);
}

TEST_P(LaunchTest, ReadsStaticFieldsAtEachLaunch) {
  const auto set_statics = Must(
      ExternalMethod::Install(program_, program_.Find("set_statics"), Must(OpenDevice("interp"))));
  const auto method = Install("scaled", 1);
  for (const int scale : {2, 3}) {
    Ints table(2000, scale + 10), out(2000);
    Launch(*set_statics, {Value::I32(scale), host_.Wrap(table)});
    Launch(*method, {host_.Wrap(out)}, 2000);
    EXPECT_EQ(out, Ints(2000, scale * (scale + 10)));
  }
}

TEST_P(LaunchTest, KeepsAnotherThreadsWrites) {
  constexpr int kItems = 20'000;
  const auto method = Install("fill_even", 1);
  Ints shared(2 * kItems);
  const Value array = host_.Wrap(shared);
  Launch(*method, {array}, kItems);

  std::atomic<bool> is_done = false;
  std::atomic<int> passes = 0;
  std::thread other([&] {
    for (; !is_done; ++passes) {
      for (int i = 1; i < 2 * kItems; i += 2002) ++std::atomic_ref(shared[i]);
      std::this_thread::yield();
    }
  });
  while (passes == 0) std::this_thread::yield();
  for (int repetition = 0; repetition < 10; ++repetition) {
    for (int i = 0; i < kItems; ++i) shared[2 * i] = -1;
    Launch(*method, {array}, kItems);
  }
  is_done = true;
  other.join();
  for (int i = 0; i < kItems; ++i) {
    ASSERT_EQ(shared[2 * i], i);
    ASSERT_EQ(shared[2 * i + 1], i % 1001 == 0 ? passes.load() : 0);
  }
}

TEST_P(LaunchTest, ServesSeveralThreadsAtOnce) {
  const auto method = Install("fill", 1);
  std::vector<std::jthread> threads;
  threads.reserve(4);
  for (int thread = 0; thread < 4; ++thread) {
    threads.emplace_back([&, thread] {
      StrictHost host;
      for (int repetition = 0; repetition < 12; ++repetition) {
        Ints out(repetition % 3 == 0 ? 30'011 : 5 + repetition);
        const Value arguments[] = {host.Wrap(out), Value::I32(thread * 100 + repetition)};
        ASSERT_TRUE(method->Launch(host, arguments, {static_cast<int>(out.size()), 1, 1}).ok());
        Ints expected(out.size());
        std::iota(expected.begin(), expected.end(), thread * 100 + repetition);
        EXPECT_EQ(out, expected);
      }
    });
  }
}

TEST_P(LaunchTest, NamesWhatIsWrongWithACall) {
  const auto method = Install("fill", 1);
  Ints ints(4);
  std::vector<float> floats(4);
  const Value array = host_.Wrap(ints);
  const Value one = Value::I32(1);
  const auto error = [&](const std::vector<Value>& arguments, Extent extent = {4, 1, 1}) {
    const absl::Status status = TryLaunch(*method, arguments, extent).status();
    EXPECT_TRUE(absl::IsInvalidArgument(status));
    return std::string(status.message());
  };
  EXPECT_EQ(error({array}), "fill: takes 2 arguments besides the indices, not 1");
  EXPECT_EQ(error({host_.Wrap(floats), one}),
            "fill: argument 1 must be an array of i32, not of f32");
  EXPECT_EQ(error({array, Value::I64(1L << 32)}),
            "fill: argument 2 is not a value of kind i32: its bits are 0x100000000");
  EXPECT_EQ(error({array, one}, {-4, 1, 1}), "fill: the range of x is negative: -4");
  EXPECT_EQ(error({array, one}, {4, 2, 1}), "fill: has no index y, so its range must be 1, not 2");
  EXPECT_EQ(ints, Ints(4));
  EXPECT_EQ(
      TryLaunch(*Install("fail_at", 3), {one, one}, {INT32_MAX, INT32_MAX, 3}).status().message(),
      "fail_at: a launch has at most 2^63 - 1 items");
}

TEST_P(LaunchTest, NamesWhatCannotBeInstalled) {
  const auto error = [&](const char* function, int dimensions) {
    return ExternalMethod::Install(program_, program_.Find(function), device_, {dimensions})
        .status();
  };
  EXPECT_EQ(error("count", 4).message(), "count: a launch has 1 to 3 dimensions, not 4");
  EXPECT_TRUE(absl::IsInvalidArgument(error("count", 2)));
  EXPECT_TRUE(absl::IsInvalidArgument(error("same_i32", 2)));
  EXPECT_TRUE(absl::IsUnimplemented(error("note", 1)));
}

INSTANTIATE_TEST_SUITE_P(, LaunchTest, testing::ValuesIn(TestDevices()), TestNameOf);

}  // namespace
}  // namespace sunda
