#include "harness/snapshot.h"

#include <cmath>
#include <initializer_list>

#include "gtest/gtest.h"

namespace sunda {
namespace {

Datum AddFloats(Snapshot& snapshot, std::initializer_list<float> elements) {
  ObjectImage array = {.element = Kind::kF32};
  for (const float element : elements) array.Append({Kind::kF32, Value::F32(element)});
  return snapshot.Add(array);
}

Snapshot Floats(std::initializer_list<float> elements) {
  Snapshot snapshot;
  snapshot.arguments = {AddFloats(snapshot, elements)};
  return snapshot;
}

TEST(FindDifference, NansAreAlikeButZerosAreNot) {
  EXPECT_EQ(FindDifference(Floats({NAN, 1}), Floats({-std::nanf("7"), 1})), std::nullopt);
  EXPECT_EQ(FindDifference(Floats({1, 0.0F}), Floats({1, -0.0F})),
            "argument 1[1] is 0.0, but should be -0.0");
  EXPECT_EQ(FindDifference(Floats({NAN}), Floats({0.1F})),
            "argument 1[0] is NaN, but should be 0.1");
}

TEST(FindDifference, ToleranceIsRelativeToTheLargestFiniteFloat) {
  const Snapshot expected = Floats({1000, 0, INFINITY});
  EXPECT_EQ(FindDifference(Floats({1000, 0.5, INFINITY}), expected, {1e-3}), std::nullopt);
  EXPECT_NE(FindDifference(Floats({1000, 2, INFINITY}), expected, {1e-3}), std::nullopt);
  EXPECT_NE(FindDifference(Floats({1000, NAN, INFINITY}), expected, {1e-3}), std::nullopt);
}

TEST(FindDifference, LengthsCount) {
  EXPECT_EQ(FindDifference(Floats({1}), Floats({1, 2})),
            "argument 1 is an array f32[] of length 1, but should be an array f32[] of length 2");
}

TEST(FindDifference, IdentityCounts) {
  Snapshot same = Floats({1});
  same.result = same.arguments[0];
  Snapshot equal = Floats({1});
  equal.result = AddFloats(equal, {1});
  EXPECT_EQ(FindDifference(same, same), std::nullopt);
  EXPECT_EQ(FindDifference(equal, same),
            "the result is an array f32[] of length 1, but should be another one");
  EXPECT_NE(FindDifference(same, equal), std::nullopt);
}

TEST(FindDifference, FollowsFieldsAndCycles) {
  const auto ring = [](float weight) {
    Snapshot snapshot;
    const Datum weights = AddFloats(snapshot, {weight});
    const Datum itself = {Kind::kRef, {2}};
    snapshot.result = snapshot.Add(
        {.type = "Ring", .parts = {itself, weights}, .field_names = {"next", "weights"}});
    return snapshot;
  };
  EXPECT_EQ(FindDifference(ring(1), ring(1)), std::nullopt);
  EXPECT_EQ(FindDifference(ring(1), ring(2)), "the result.weights[0] is 1.0, but should be 2.0");
}

}  // namespace
}  // namespace sunda
