#include "harness/check.h"

#include <vector>

#include "gmock/gmock.h"
#include "java/tests/fixture.h"
#include "runtime/interpreter/interpreter.h"

namespace sunda::java {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class CheckTest : public JavaTest {
 protected:
  static Verdict Check(const Method& method, Range range, const Snapshot& before,
                       const Snapshot& after, CheckOptions options = {}) {
    return CheckCall(java(), method, range, before, after, options).value();
  }
};

TEST_F(CheckTest, ReferenceRunsItemsInIndexOrder) {
  const Value arguments[] = {Ints(std::vector<int32_t>(8)), Ints({0})};
  const Method& number = Entry("Subjects.number");
  EXPECT_FALSE(java().RunReference(number, arguments, {3, {2, 0, 2}}).threw());
  EXPECT_FALSE(java().RunReference(number, arguments, {3, {2, 2, 2}}).threw());
  EXPECT_THAT(java().ReadArray<int32_t>(arguments[0]),
              ElementsAre(0, 1, 10, 11, 100, 101, 110, 111));
}

TEST_F(CheckTest, DeepCopyKeepsIdentity) {
  Snapshot original;
  const Datum shared = original.Add({.element = Kind::kI32, .elements = std::vector<std::byte>(4)});
  const Datum rows =
      original.Add({.type = "int[][]", .element = Kind::kRef, .parts = {{Kind::kRef}, shared}});
  original.arguments = {shared, shared, rows};
  const Method& pair = Entry("Subjects.pair");
  const OwnedValues first = java().Restore(original).value();
  const OwnedValues copy = java().Restore(java().Capture(pair, first.values())).value();

  const std::span<const Value> values = copy.values();
  EXPECT_FALSE(host().SameObject(values[0], first.values()[0]));
  EXPECT_TRUE(host().SameObject(values[0], values[1]));
  EXPECT_TRUE(host().SameObject(values[0], host().LoadElement(values[2], 1, Kind::kRef)));
  EXPECT_EQ(FindDifference(java().Capture(pair, values), original), std::nullopt);
}

TEST_F(CheckTest, HigherItemsOfALaunchThatThrewMayOrMayNotHaveRun) {
  const Method& quotients = Entry("Subjects.quotients");
  const Range range = {1, {5, 1, 1}};
  const Value divisors = Ints({1, 2, 0, 3, 4});
  const Value arguments[] = {Ints({0, 0, 0, 0, 0}), divisors};
  const Snapshot before = java().Capture(quotients, arguments);
  const auto verdict_on = [&](const std::vector<int32_t>& out, bool threw = true) {
    const Value after[] = {Ints(out), divisors};
    Snapshot snapshot = java().Capture(quotients, after);
    if (threw) snapshot.exception = {"java.lang.ArithmeticException: / by zero"};
    return Check(quotients, range, before, snapshot);
  };
  EXPECT_EQ(verdict_on({60, 30, 0, 0, 0}).agreement, Verdict::kSame);
  EXPECT_EQ(verdict_on({60, 30, 0, 0, 15}).agreement, Verdict::kSame);
  EXPECT_EQ(verdict_on({60, 0, 0, 20, 15}).difference, "argument 1[1] is 0, but should be 30");
  EXPECT_EQ(verdict_on({60, 30, 0, 21, 15}).agreement, Verdict::kDifferent);
  EXPECT_THAT(verdict_on({60, 30, 0, 0, 0}, false).difference, HasSubstr("threw nothing"));
}

TEST_F(CheckTest, AmplifiedLastBitsPassButOneWrongBitDoesNot) {
  const Method& chaos = Entry("Subjects.chaos");
  const Range range = {1, {1024, 1, 1}};
  const Value arguments[] = {java().NewArray(std::vector<double>(1024)).value()};
  const Snapshot before = java().Capture(chaos, arguments);
  Interpreter interpreter(java().program(), host());
  const Completion completion = RunInOrder(host(), chaos, arguments, range,
                                           [&](auto item) { return interpreter.Run(chaos, item); });
  Snapshot after = java().Capture(chaos, arguments, &completion);

  EXPECT_EQ(Check(chaos, range, before, after).agreement, Verdict::kSameButForLastBits);
  after.objects[0].elements[8 * 1000] ^= std::byte{1};
  const Verdict verdict = Check(chaos, range, before, after);
  EXPECT_EQ(verdict.agreement, Verdict::kDifferent);
  EXPECT_THAT(verdict.difference, HasSubstr("argument 1[1000]"));
}

TEST_F(CheckTest, ReloadingStartsStaticFieldsAfresh) {
  const Method& count = *java().Reload(Entry("Subjects.count")).value();
  const Snapshot after = Interpret(count);
  EXPECT_EQ(Check(count, {}, {}, after, {.reload = true}).agreement, Verdict::kSame);
  EXPECT_EQ(Check(count, {}, {}, after).agreement, Verdict::kDifferent);
}

}  // namespace
}  // namespace sunda::java
