// When a method is compiled again, on every device that compiles.

#include "runtime/code_cache/variants.h"

#include <cmath>
#include <cstdint>
#include <deque>
#include <numeric>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "runtime/tests/harness.h"

namespace sunda {
namespace {

using Ints = std::vector<int32_t>;
constexpr int kLarge = Variants::kLargeLaunch;

class VariantsTest : public DeviceTest {
 protected:
  void SetUp() override {
    DeviceTest::SetUp();
    if (device_ != nullptr && is_interpreter()) GTEST_SKIP() << "the interpreter compiles nothing";
    host_.initialize = [this](const Class& type) {
      program_.initialized.insert(type.name);
      return Completion();
    };
  }

  // Returns how often `fill` has been compiled by then.
  int Fill(ExternalMethod& fill, int value, int size) {
    Ints out(size), expected(size);
    Launch(fill, {host_.Wrap(out), Value::I32(value)}, size);
    std::iota(expected.begin(), expected.end(), value);
    EXPECT_EQ(out, expected);
    return fill.compilation_count();
  }
};

TEST_P(VariantsTest, AnArgumentIsConstantUntilItChanges) {
  const auto fill = Install("fill", 1);
  EXPECT_EQ(Fill(*fill, 1, 0), 0);
  EXPECT_EQ(Fill(*fill, 1, kLarge), 1);
  EXPECT_EQ(Fill(*fill, 1, 2 * kLarge), 1);
  for (int value = 2; value < 20; ++value) EXPECT_EQ(Fill(*fill, value, kLarge), 2);
}

TEST_P(VariantsTest, AFieldIsConstantUntilItChanges) {
  const auto fill = Install("fill_with_scale", 1);
  const auto compilations = [&](int value, int size) {
    host_.StoreStatic(program_.FieldNamed("scale"), Value::I32(value));
    Ints out(size);
    Launch(*fill, {host_.Wrap(out)}, size);
    EXPECT_EQ(out, Ints(size, value));
    return fill->compilation_count();
  };
  EXPECT_EQ(compilations(1, 3), 1);
  EXPECT_EQ(compilations(2, 3), 1);
  EXPECT_EQ(compilations(2, kLarge), 2);
  for (int value = 3; value < 20; ++value) EXPECT_EQ(compilations(value, kLarge), 3);
}

TEST_P(VariantsTest, OnlyLargeLaunchesGetConstants) {
  const auto fill = Install("fill", 1);
  for (int value = 0; value < 5; ++value) EXPECT_EQ(Fill(*fill, value, kLarge - 1), 1);
  EXPECT_EQ(Fill(*fill, 7, kLarge), 2);
  EXPECT_EQ(Fill(*fill, 8, 3), 2);

  const auto same = Install("same_i32", 0);
  for (int value = 0; value < 5; ++value) {
    EXPECT_EQ(Launch(*same, {Value::I32(value)}).result.i32(), value);
  }
  EXPECT_EQ(same->compilation_count(), 1);
}

TEST_P(VariantsTest, AnAwkwardFirstLaunchDoesNotSlowTheRest) {
  const auto fill = Install("fill", 1);
  Ints too_short(kLarge - 1);
  const Value arguments[] = {host_.Wrap(too_short), Value::I32(1)};
  const Outcome outcome = fill->Launch(host_, arguments, {kLarge, 1, 1}).value();
  ASSERT_TRUE(outcome.threw());
  host_.Release(outcome.exception);
  for (int repetition = 0; repetition < 3; ++repetition) EXPECT_EQ(Fill(*fill, 1, kLarge), 2);

  const auto six = Install("store_six", 1);
  std::vector<Ints> arrays(6, Ints(kLarge));
  std::vector<Value> handles(6, host_.Wrap(arrays[0]));
  Launch(*six, handles, kLarge);
  for (int i = 1; i < 6; ++i) handles[i] = host_.Wrap(arrays[i]);
  for (int repetition = 0; repetition < 3; ++repetition) Launch(*six, handles, kLarge);
  EXPECT_EQ(six->compilation_count(), 2);
}

TEST_P(VariantsTest, TheirNumberIsBounded) {
  // Each pair of its six arrays being one is a case that no earlier variant accepts.
  const auto method = Install("store_six", 1);
  for (int first = 0; first < 6; ++first) {
    for (int second = first + 1; second < 6; ++second) {
      std::vector<Ints> arrays(6, Ints(10));
      std::vector<Value> arguments(6);
      for (int i = 0; i < 6; ++i) arguments[i] = host_.Wrap(arrays[i == second ? first : i]);
      Launch(*method, arguments, 10);
      for (int i = 0; i < 6; ++i) {
        EXPECT_EQ(arrays[i], Ints(10, i == first ? 2 : (i == second ? 0 : 1)));
      }
    }
  }
  EXPECT_EQ(method->compilation_count(), int{Variants::kMaxSpecialized} + 1);
}

TEST_P(VariantsTest, ASpeculationIsDroppedOnlyIfItFailsOften) {
  const auto method = Install("sines", 1);
  std::vector<double> values(8 * kLarge, 0.5), out(values.size());
  const std::vector<Value> arguments = {host_.Wrap(values), host_.Wrap(out)};
  values[77] = 1e300;
  for (int repetition = 0; repetition < 20; ++repetition) {
    EXPECT_EQ(Launch(*method, arguments, std::ssize(out)).host_items, 1U);
  }
  EXPECT_EQ(method->compilation_count(), 1);
  const double on_host = out[77];
  EXPECT_NEAR(on_host, std::sin(1e300), 1e-15);

  std::ranges::fill(values, 1e300);
  Launch(*method, arguments, std::ssize(out));
  EXPECT_EQ(Launch(*method, arguments, std::ssize(out)).host_items, 0U);
  EXPECT_EQ(method->compilation_count(), 2);
  EXPECT_EQ(out, std::vector(out.size(), on_host));
}

TEST_P(VariantsTest, OneItemInitializesAClassAndTheRestRunCompiled) {
  const auto method = Install("lazily_count", 1);
  Ints counts(50'000);
  EXPECT_EQ(Launch(*method, {host_.Wrap(counts)}, std::ssize(counts)).host_items, 1U);
  EXPECT_EQ(counts, Ints(counts.size(), 1));
  EXPECT_EQ(method->compilation_count(), 2);
}

TEST_P(VariantsTest, ALaunchFromAClassInitializerDoesNotKeepCompiling) {
  const auto method = Install("lazily_count", 1);
  const auto finish = std::exchange(host_.initialize, [](const Class&) { return Completion(); });
  Ints counts(5000);
  EXPECT_EQ(Launch(*method, {host_.Wrap(counts)}, 5000).host_items, 5000U);
  EXPECT_EQ(method->compilation_count(), 1);

  host_.initialize = finish;
  EXPECT_EQ(Launch(*method, {host_.Wrap(counts)}, 5000).host_items, 1U);
  EXPECT_EQ(counts, Ints(5000, 2));
}

// Each item shows the profile one class, and each compilation inlines 100,000 nodes, though all are
// dead.
TEST_P(VariantsTest, ALargeKernelIsNotCompiledForEveryNewClass) {
  if (GetParam() != "cpu") GTEST_SKIP() << "the limit is the same on every device";
  constexpr int kClasses = 20;
  std::string text = "func waste(x0: i32) {\n";
  for (int i = 0; i < 1000; ++i) absl::StrAppend(&text, "x", i + 1, " = Mul x", i, ", x0\n");
  text += "Return\n}\nfunc count(counts: i32[], i: i32) {\n";
  for (int i = 0; i < 100; ++i) {
    absl::StrAppend(&text, "x", i, " = Xor i, ", i, "\nCall waste(x", i, ")\n");
  }
  for (int i = 0; i < kClasses; ++i) {
    text += absl::Substitute(
        "is$0 = Eq i, $0\nIf is$0, use$0, next$0\nuse$0:\nInitialize C$0\nGoto next$0\nnext$0:\n",
        i);
  }
  text += "counts[i] = 1\nReturn\n}\n";
  for (int i = 0; i < kClasses; ++i) absl::StrAppend(&text, "class C", i, "\n");
  TestProgram program(Must(TextProgram::Parse(text, "large.sir")));
  host_.initialize = [&](const Class& type) {
    program.initialized.insert(type.name);
    return Completion();
  };
  const auto method =
      Must(ExternalMethod::Install(program, program.Find("count"), device_,
                                   {.dimensions = 1, .policy = {.inline_everything = true}}));
  Ints counts(kClasses);
  Launch(*method, {host_.Wrap(counts)}, kClasses);
  EXPECT_EQ(counts, Ints(kClasses, 1));
  EXPECT_EQ(method->compilation_count(), 5);
}

TEST_P(VariantsTest, ALaunchThatHasBegunIsNotRefused) {
  host_.functions["note"] = [](auto) { return Completion(); };
  Ints counts(100);
  EXPECT_EQ(Launch(*Install("lazily_note", 1), {host_.Wrap(counts)}, 100).host_items, 100U);
  EXPECT_EQ(counts, Ints(100, 1));
}

TEST_P(VariantsTest, AWithdrawnAssumptionCostsOneCompilation) {
  const auto fill = Install("fill", 1);
  const int withdrawals = GetParam() == "cpu" ? 300 : 2;
  std::deque<Assumption> assumptions;
  for (int count = 1; count <= withdrawals; ++count) {
    program_.assumption = &assumptions.emplace_back();
    EXPECT_EQ(Fill(*fill, 1, 10), count);
    EXPECT_EQ(Fill(*fill, 1, 10), count);
    assumptions.back().Withdraw();
  }
  if (GetParam() != "cpu") return;
  // A program that never settles.
  Ints out(1);
  EXPECT_EQ(TryLaunch(*fill, {host_.Wrap(out), Value()}, {1, 1, 1}).status().message(),
            "cannot offload fill, which keeps changing as it is compiled");
}

TEST_P(VariantsTest, AnExceptionThatIsOftenCaughtStaysOnTheDevice) {
  const auto method = Install("gather_or_default", 1);
  Ints values = {5}, indices(100, 1), out(100);
  const std::vector<Value> arguments = {host_.Wrap(values), host_.Wrap(indices), host_.Wrap(out)};
  EXPECT_GT(Launch(*method, arguments, 100).exits_for(ExitCause::kCheck), 0U);
  out.assign(100, 0);
  EXPECT_EQ(Launch(*method, arguments, 100).host_items, 0U);
  EXPECT_EQ(out, Ints(100, -1));
  EXPECT_EQ(method->compilation_count(), 2);
}

INSTANTIATE_TEST_SUITE_P(, VariantsTest, testing::ValuesIn(TestDevices()), TestNameOf);

}  // namespace
}  // namespace sunda
