// Work items that deoptimize and are finished on the host, on every device.

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <random>
#include <string>
#include <vector>

#include "runtime/tests/harness.h"

namespace sunda {
namespace {

using Ints = std::vector<int32_t>;

class ExitTest : public DeviceTest {
 protected:
  // Launches note_flagged, and checks what it computes. Returns the items that called the host.
  Ints NoteFlagged(ExternalMethod& method, Ints flags, const std::function<void()>& in_host = {}) {
    const auto size = static_cast<int>(flags.size());
    Ints noted;
    host_.functions["note"] = [&](std::span<const Value> in) {
      noted.push_back(in[0].i32());
      if (in_host) in_host();
      return Completion{Value::I32(7)};
    };
    std::vector<double> out[] = {std::vector<double>(size), std::vector<double>(size)};
    Ints counts(size);
    const std::vector<Value> arguments = {host_.Wrap(flags), host_.Wrap(out[0]), host_.Wrap(out[1]),
                                          host_.Wrap(counts)};
    const Outcome outcome = Launch(method, arguments, size);
    EXPECT_EQ(MessageOf(outcome), "");
    EXPECT_EQ(outcome.host_items, is_interpreter() ? flags.size() : noted.size());
    EXPECT_EQ(counts, Ints(size, 1));
    std::vector<double> expected[] = {std::vector<double>(size), std::vector<double>(size)};
    for (int i = 0; i < size; ++i) {
      expected[i % 2][i] = i * 0x1p33 + i * 0.5 + (flags[i] * 7 + i % 2 * i);
    }
    EXPECT_EQ(out[0], expected[0]);
    EXPECT_EQ(out[1], expected[1]);
    return noted;
  }
};

TEST_P(ExitTest, TheLowestFailingItemWins) {
  const auto method = Install("gather", 1);
  std::mt19937 random(1);
  for (const int size : {1, 9, 100, 5000, 60'000}) {
    for (const int failures : {1, 3, size}) {
      Ints started(size), finished(size), indices(size), values = {1};
      int lowest = size;
      for (int failure = 0; failure < failures; ++failure) {
        const auto item = static_cast<int>(random() % size);
        indices[item] = item + 1;
        lowest = std::min(lowest, item);
      }
      const Outcome outcome = Launch(
          *method,
          {host_.Wrap(started), host_.Wrap(values), host_.Wrap(indices), host_.Wrap(finished)},
          size);
      EXPECT_EQ(MessageOf(outcome),
                "index " + std::to_string(lowest + 1) + " is out of bounds for length 1");
      for (int i = 0; i < size; ++i) {
        ASSERT_TRUE(started[i] == 1 || (started[i] == 0 && i > lowest)) << i;
        ASSERT_EQ(finished[i], indices[i] == 0 ? started[i] : 0) << i;
      }
    }
  }
}

TEST_P(ExitTest, AnExceptionHasTheInlinedFrames) {
  Ints started(1), finished(1), indices(1);
  const Outcome outcome =
      Launch(*Install("gather", 1),
             {host_.Wrap(started), Value(), host_.Wrap(indices), host_.Wrap(finished)});
  ASSERT_TRUE(outcome.threw());
  EXPECT_EQ(host_.ExceptionOf(outcome.exception).ToString(),
            "null reference\n  at element (programs.sir:" + std::to_string(LineOf("element")) +
                ")\n  at gather (programs.sir:" + std::to_string(LineOf("gather")) + ")");
}

TEST_P(ExitTest, APlainCallThrows) {
  const auto method = Install("element", 0);
  Ints values = {5, 6};
  EXPECT_EQ(Launch(*method, {host_.Wrap(values), Value::I32(1)}).result.i32(), 6);
  EXPECT_EQ(MessageOf(Launch(*method, {host_.Wrap(values), Value::I32(-1)})),
            "index -1 is out of bounds for length 2");
}

TEST_P(ExitTest, ARangePastTheArrayKeepsTheItemsBeforeIt) {
  Ints out(1500, -1);
  const Outcome outcome = Launch(*Install("fill", 1), {host_.Wrap(out), Value::I32(0)}, 3000);
  EXPECT_EQ(MessageOf(outcome), "index 1500 is out of bounds for length 1500");
  Ints expected(out.size());
  std::iota(expected.begin(), expected.end(), 0);
  EXPECT_EQ(out, expected);
}

TEST_P(ExitTest, AnEarlyThrowEndsAnEndlessLaunch) {
  const Outcome outcome =
      Launch(*Install("fail_at", 3), {Value::I32(17), Value::I32(2)}, 1000, 1 << 30, 1 << 20);
  EXPECT_EQ(MessageOf(outcome), "division by zero");
}

TEST_P(ExitTest, ItemsResumeInOrderWithTheirValues) {
  const auto method = Install("note_flagged", 1);
  std::mt19937 random(2);
  for (const unsigned one_in : {1U, 3U, 5000U}) {
    Ints flags(20'011), expected;
    for (int i = 0; i < std::ssize(flags); ++i) {
      flags[i] = random() % one_in == 0 ? 1 : 0;
      if (flags[i] != 0) expected.push_back(i);
    }
    EXPECT_EQ(NoteFlagged(*method, flags), expected);
  }
}

TEST_P(ExitTest, ItemsThatLeftAreFinishedEvenAfterAThrow) {
  Ints flags(64), counts(64);
  std::vector<double> out(64, -1);
  flags[3] = flags[4] = flags[40] = 1;
  host_.functions["note"] = [&](std::span<const Value> in) {
    if (in[0].i32() != 3) return Completion();
    return Completion{.exception = host_.MakeException({}, {Trap::kDivisionByZero}, {})};
  };
  const Value array = host_.Wrap(out);
  const Outcome outcome = Launch(*Install("note_flagged", 1),
                                 {host_.Wrap(flags), array, array, host_.Wrap(counts)}, 64);
  EXPECT_EQ(MessageOf(outcome), "division by zero");
  for (int i = 0; i < 64; ++i) EXPECT_EQ(out[i] != -1, counts[i] == 1 && i != 3) << i;
}

TEST_P(ExitTest, AResumedItemMayLaunchAgain) {
  const auto inner = Install("count", 1);
  Ints flags(5000), counts(5000);
  flags[10] = flags[4000] = 1;
  const Value array = host_.Wrap(counts);
  NoteFlagged(*Install("note_flagged", 1), flags, [&] { Launch(*inner, {array}, 5000); });
  EXPECT_EQ(counts, Ints(5000, 2));
}

TEST_P(ExitTest, CaughtExceptionsDoNotPileUp) {
  Ints values = {5}, indices(30'000), out(indices.size()), expected(indices.size(), 5);
  for (size_t i = 0; i < indices.size(); i += 2) {
    indices[i] = 1;
    expected[i] = -1;
  }
  const Outcome outcome =
      Launch(*Install("gather_or_default", 1),
             {host_.Wrap(values), host_.Wrap(indices), host_.Wrap(out)}, std::ssize(out));
  EXPECT_EQ(MessageOf(outcome), "");
  EXPECT_EQ(out, expected);
  EXPECT_LT(host_.peak_handle_count(), 10U);
}

TEST_P(ExitTest, ARefusalComesBeforeAnyEffect) {
  if (is_interpreter()) GTEST_SKIP() << "the interpreter refuses nothing";
  Ints counts(100);
  const absl::Status status =
      TryLaunch(*Install("always_note", 1), {host_.Wrap(counts)}, {100, 1, 1}).status();
  EXPECT_TRUE(absl::IsUnimplemented(status));
  EXPECT_TRUE(std::string(status.message())
                  .starts_with("programs.sir:" + std::to_string(LineOf("always_note")) + ":"))
      << status;
  EXPECT_EQ(counts, Ints(100));
}

INSTANTIATE_TEST_SUITE_P(, ExitTest, testing::ValuesIn(TestDevices()), TestNameOf);

}  // namespace
}  // namespace sunda
