// All of this runs on a small stack. scaling.cc measures the time.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

#include "tests/limits/shapes.h"
#include "tests/limits/subject.h"

namespace sunda {
namespace {

constexpr auto kName = [](const auto& info) { return std::string(info.param.name); };

class ShapeTest : public testing::TestWithParam<Shape> {};
INSTANTIATE_TEST_SUITE_P(, ShapeTest, testing::ValuesIn(Shapes().begin(), Shapes().end()), kName);

TEST_P(ShapeTest, MemoryGrowsWithTheNodes) {
  Subject small(GetParam().write(2000));
  Subject large(GetParam().write(32'000));
  EXPECT_LT(large.parsing().peak_bytes, 32 * small.parsing().peak_bytes);
  for (const auto& [name, architecture] : kArchitectures) {
    Usage for_small;
    Usage for_large;
    ASSERT_EQ(small.Compile(architecture, for_small).status(), absl::OkStatus()) << name;
    ASSERT_EQ(large.Compile(architecture, for_large).status(), absl::OkStatus()) << name;
    // A node may cost more in the large one, whose guards are too many for the prologue to take.
    EXPECT_LT(for_large.peak_bytes, 40 * for_small.peak_bytes) << name;
  }
}

TEST_P(ShapeTest, GivesTheInterpretersAnswer) {
  Subject subject(GetParam().write(2000));
  const auto expected = subject.Run("interp");
  ASSERT_EQ(expected.status(), absl::OkStatus());
  for (const char* device : {"cpu", "cuda-sim"}) {
    const auto actual = subject.Run(device);
    ASSERT_EQ(actual.status(), absl::OkStatus()) << device;
    EXPECT_EQ(*actual, *expected) << device;
  }
}

class ExcessTest : public testing::TestWithParam<Excess> {};
INSTANTIATE_TEST_SUITE_P(, ExcessTest, testing::ValuesIn(Excesses().begin(), Excesses().end()),
                         kName);

TEST_P(ExcessTest, IsRefusedByName) {
  Subject subject(GetParam().write());
  for (const auto& [name, architecture] : kArchitectures) {
    Usage usage;
    const absl::Status refusal = subject.Compile(architecture, usage).status();
    EXPECT_THAT(std::string(refusal.message()), testing::HasSubstr(GetParam().limit)) << name;
    EXPECT_LT(subject.parsing().peak_bytes + usage.peak_bytes, 1 << 30) << name;
  }
}

}  // namespace
}  // namespace sunda
