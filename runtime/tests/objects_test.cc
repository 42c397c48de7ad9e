// Kernels that use objects, on every device. Most are held to what the interpreter does to the same
// heap.

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "runtime/tests/harness.h"
#include "runtime/tests/world.h"

namespace sunda {
namespace {

struct Case {
  const char* setup;
  const char* kernel;
  int items;
  // How many items may deoptimize in the first launch, and how many do in the second.
  uint64_t first_exits = 0;
  uint64_t second_exits = 0;
};

constexpr Case kCases[] = {
    {"make_tree", "update_fields", 3000},
    {"make_tree", "relink", 3000},
    {"make_list", "walk_list", 50'000},
    {"make_rows", "fill_rows", 3000},
    {"make_bytes", "copy_bytes", 300},
    {"make_aliases", "write_through_both", 5},
    {"make_shapes", "areas", 20'000, 1},
    {"make_shapes", "classify", 300},
    {"make_tree", "count_hits", 3000},
    {"make_rows", "count_in_rows", 3000},
    {"make_tree", "swap_references", 300},
    {"make_tree", "make_points", 3000},
    {"make_tree", "make_large_rows", 3000},
    {"make_tree", "use_scratch", 3000, 2},
    {"make_tree", "recurse", 1500, 2},
    {"make_tree", "deoptimize_with_virtual_objects", 3000, 300, 300},
    {"make_tree", "deoptimize_with_scratch_objects", 3000, 300, 300},
    {"make_tree", "deoptimize_from_calls", 3000, 300, 300},
};

// Counts the rounds of a launch, each of which gathers into a table.
class CountingHost : public PlainHost {
 public:
  std::unique_ptr<ObjectTable> NewObjectTable() override {
    ++tables;
    return PlainHost::NewObjectTable();
  }

  int tables = 0;
};

class ObjectsTest : public DeviceTest {
 protected:
  ObjectsTest() : DeviceTest("objects.sir") {}

  void SetUp() override {
    DeviceTest::SetUp();
    if (device_ != nullptr && is_interpreter()) GTEST_SKIP() << "it is what the others are held to";
  }

  const Field& FieldNamed(std::string_view name) { return program_.FieldNamed(name); }

  // The arguments of `deoptimize_flagged`, with an object for each flag.
  std::vector<Value> Flagged(PlainHost& host, std::vector<int32_t>& flags,
                             std::vector<int64_t>& sums) {
    const Class& point = program_.ClassNamed("Point");
    const Field* mass = &FieldNamed("mass");
    std::vector<Value> points(flags.size());
    for (int i = 0; i < std::ssize(flags); ++i) {
      points[i] = host.NewRecord(point, {{mass, Value::I64(i)}});
    }
    return {host.NewArrayOf(program_.ClassNamed("Refs"), points), host.Wrap(std::span(flags)),
            host.Wrap(std::span(sums))};
  }
};

TEST_P(ObjectsTest, LeaveTheHeapAsTheInterpreterDoes) {
  for (const Case& test : kCases) {
    SCOPED_TRACE(test.kernel);
    World expected(program_, test.setup, test.items);
    const auto method = Install(test.kernel, 1);
    World copying(program_, test.setup, test.items);
    expected.Interpret(test.kernel);
    EXPECT_LE(copying.Launch(*method).host_items, test.first_exits);
    EXPECT_TRUE(copying.Describe() == expected.Describe());

    World pinning(program_, test.setup, test.items, /*max_copied_bytes=*/0);
    EXPECT_EQ(pinning.Launch(*method).host_items, test.second_exits);
    EXPECT_TRUE(pinning.Describe() == expected.Describe());
  }
}

TEST_P(ObjectsTest, AnExitAtAnyStateChangesNothing) {
  if (GetParam() != "cpu" && GetParam() != "cuda-sim") GTEST_SKIP() << "too slow to compile for";
  constexpr int kItems = 43;
  for (const Case& test : kCases) {
    World expected(program_, test.setup, kItems);
    expected.Interpret(test.kernel);
    uint64_t forced = 0;
    for (uint32_t exit = 0, count = 1; exit < count; ++exit) {
      SCOPED_TRACE(std::string(test.kernel) + ", exit " + std::to_string(exit));
      const auto method = Install(test.kernel, {.dimensions = 1, .policy = {.forced_exit = exit}});
      World world(program_, test.setup, kItems);
      forced += world.Launch(*method).exits_for(ExitCause::kForced);
      ASSERT_TRUE(world.Describe() == expected.Describe());
      count = method->latest_compilation()->forced_exit_count;
    }
    EXPECT_GT(forced, 0U) << test.kernel;
  }
}

TEST_P(ObjectsTest, AMillionItemsDeoptimizeInFewRounds) {
  if (GetParam() == "cpu") GTEST_SKIP() << "cpu-5 is the harder case";
  constexpr int kItems = 1'000'000;
  CountingHost host;
  std::vector<int32_t> flags(kItems);
  std::vector<int64_t> sums(kItems);
  const std::vector<Value> arguments = Flagged(host, flags, sums);
  const auto method = Install("deoptimize_flagged", 1);
  int launches = 0;
  // When all deoptimize, each fills its place in the save area.
  for (const int period : {kItems, 100, 1}) {
    for (int i = 0; i < kItems; ++i) flags[i] = (i + 1) % period == 0 ? 1 : 0;
    std::ranges::fill(sums, 0);
    host.tables = 0;
    const Outcome outcome = Must(method->Launch(host, arguments, {kItems, 1, 1}));
    EXPECT_EQ(outcome.exits_for(ExitCause::kForced), static_cast<uint64_t>(kItems / period));
    EXPECT_LE(host.tables, 6);
    ++launches;
    const Field& hits = FieldNamed("hits");
    for (int i = 0; i < kItems; ++i) {
      ASSERT_EQ(sums[i], i + 1) << period;
      ASSERT_EQ(host.LoadField(host.LoadReference(arguments[0], i), hits).i32(), launches) << i;
    }
  }
}

TEST_P(ObjectsTest, WhatTheHostWritesMeanwhileSurvives) {
  World world(program_, "make_tree", 10);
  StrictHost& host = world.host;
  const Value first = world.In(0);
  const Value last = world.In(9);
  host.after_unpin = [&] { host.StoreField(last, FieldNamed("mass"), Value::I64(-5)); };
  world.Launch(*Install("update_fields", 1));
  EXPECT_EQ(host.LoadField(last, FieldNamed("mass")).i64(), -5);
  EXPECT_EQ(host.LoadField(last, FieldNamed("weight")).f64(), 11);

  host.after_unpin = [&] {
    host.StoreField(first, FieldNamed("hits"), Value::I32(100));
    host.StoreField(last, FieldNamed("hits"), Value::I32(200));
    host.StoreStatic(FieldNamed("total"), Value::I64(1000));
  };
  for (int i = 0; i < 10; ++i) host.StoreElement(world.arguments[2], i, Kind::kI64, Value());
  world.Launch(*Install("count_by_element", 1));
  EXPECT_EQ(host.LoadField(first, FieldNamed("hits")).i32(), 102);
  EXPECT_EQ(host.LoadField(last, FieldNamed("hits")).i32(), 200);
  EXPECT_EQ(host.LoadStatic(FieldNamed("total")).i64(), 1030);
}

TEST_P(ObjectsTest, OnlyLargeArraysArePinned) {
  World world(program_, "make_rows", 3 * 97);
  world.Launch(*Install("fill_rows", 1));
  EXPECT_EQ(world.host.pinned_array_count(), 3U);
}

TEST_P(ObjectsTest, RowsThatOverlapShareTheirElements) {
  constexpr int kItems = 1000;
  PlainHost host;
  std::vector<int64_t> sums(kItems);
  std::vector<Value> rows(kItems);
  for (int i = 0; i < kItems; ++i) rows[i] = host.Wrap(std::span(sums).first(i + 1));
  const Value arguments[] = {host.NewArrayOf(program_.ClassNamed("Refs"), rows), Value(),
                             host.Wrap(std::span(sums))};
  EXPECT_EQ(
      Must(Install("write_through_both", 1)->Launch(host, arguments, {kItems, 1, 1})).host_items,
      0U);
  EXPECT_EQ(sums, std::vector<int64_t>(kItems, 17));
}

TEST_P(ObjectsTest, ClassesThatTheCompilerNeverSawAreTested) {
  constexpr int kItems = 500;
  PlainHost host;
  std::vector<Class> classes(kItems);
  std::vector<Value> shapes;
  std::vector<int64_t> sums(kItems), expected;
  for (int i = 0; i < kItems; ++i) {
    classes[i].base = &program_.ClassNamed(i % 3 == 0 ? "Circle" : "Square");
    shapes.push_back(host.NewRecord(classes[i], {}));
    expected.push_back(i % 3 == 0 ? 1 : 0);
  }
  const Value arguments[] = {host.NewArrayOf(program_.ClassNamed("Refs"), shapes), Value(),
                             host.Wrap(std::span(sums))};
  EXPECT_EQ(Must(Install("classify", 1)->Launch(host, arguments, {kItems, 1, 1})).host_items, 0U);
  EXPECT_EQ(sums, expected);
}

TEST_P(ObjectsTest, ANewClassCostsOneExit) {
  const auto method = Install("areas", 1);
  World world(program_, "make_shapes", 5000);
  for (int launch = 0; launch < 2; ++launch) world.Launch(*method);
  const int compilations = method->compilation_count();
  const Value plain = world.host.New(program_.ClassNamed("Shape")).value;
  for (int i = 0; i < 5000; ++i) world.host.StoreElement(world.arguments[0], i, Kind::kRef, plain);
  EXPECT_EQ(world.Launch(*method).exits_for(ExitCause::kUnprofiled), 1U);
  EXPECT_EQ(method->compilation_count(), compilations + 1);
  EXPECT_EQ(world.host.LoadElement(world.arguments[2], 4999, Kind::kI64).i64(), -1);
}

TEST_P(ObjectsTest, ACallReturnsANewObjectAndNoGarbage) {
  PlainHost host;
  const Value old = host.NewRecord(program_.ClassNamed("Point"), {});
  const Outcome outcome = Must(Install("wrap", 0)->Call(host, {{old, Value::I32(-3)}}));
  EXPECT_EQ(outcome.host_items, 0U);
  EXPECT_EQ(host.LoadField(outcome.result, FieldNamed("tag")).i32(), -3);
  EXPECT_EQ(host.LoadField(outcome.result, FieldNamed("next")), old);
  EXPECT_EQ(host.object_count(), 2U);
}

TEST_P(ObjectsTest, AnExhaustedArenaGrows) {
  const auto method = Install("make_row", 0);
  const Value length = Value::I32(1 << 20);
  EXPECT_EQ(Launch(*method, {length}).exits_for(ExitCause::kOutOfArena), 1U);
  const Outcome outcome = Launch(*method, {length});
  EXPECT_EQ(outcome.host_items, 0U);
  EXPECT_EQ(host_.Length(outcome.result), length.i32());
}

TEST_P(ObjectsTest, AHostThatCannotAllocateIsARefusalUnlessArraysWereWritten) {
  class FullHost final : public PlainHost {
    Completion New(const Class& /*type*/) override { return Throw("out of memory"); }
  } host;
  EXPECT_EQ(Install("wrap", 0)->Call(host, {{Value(), Value::I32(1)}}).status(),
            absl::ResourceExhaustedError("cannot offload wrap: the host cannot allocate a Point"));
  EXPECT_EQ(host.object_count(), 0U);

  std::vector<int64_t> sums(1);
  EXPECT_EQ(Install("bump_and_make", 0)->Call(host, {{host.Wrap(std::span(sums))}}).status(),
            absl::DataLossError("bump_and_make: the host cannot allocate a Point\n  the work items "
                                "from number 0 on may have had some of their effects"));
  EXPECT_EQ(sums[0], 1);
}

TEST_P(ObjectsTest, AHeapOf2GiBIsRefused) {
  class HugeHost final : public PlainHost {
    int32_t Length(Value array) override {
      return ElementKind(array) == Kind::kRef ? 1 << 29 : PlainHost::Length(array);
    }
  } host;
  std::vector<int32_t> flags(100'000);
  std::vector<int64_t> sums(flags.size());
  const absl::Status status = Install("deoptimize_flagged", 1)
                                  ->Launch(host, Flagged(host, flags, sums), {10, 1, 1})
                                  .status();
  EXPECT_EQ(status,
            absl::ResourceExhaustedError("cannot offload deoptimize_flagged: the objects that it "
                                         "can reach take 2 GiB or more"));
  EXPECT_EQ(sums[0], 0);
}

TEST_P(ObjectsTest, ARefusalIsKeptUntilAClassDiffers) {
  const auto method = Install("apply", 1);
  std::vector<int64_t> sums(10);
  const auto apply = [&](const char* type) {
    const Value shape = host_.New(program_.ClassNamed(type)).value;
    return TryLaunch(*method, {shape, host_.Wrap(sums)}, {10, 1, 1}).status();
  };
  const absl::Status refusal = apply("Loud");
  EXPECT_TRUE(absl::IsUnimplemented(refusal)) << refusal;
  const int bodies = program_.body_count;
  EXPECT_EQ(apply("Loud"), refusal);
  EXPECT_EQ(program_.body_count, bodies);
  EXPECT_EQ(apply("Rare"), absl::OkStatus());
  EXPECT_EQ(sums[9], 77);
}

INSTANTIATE_TEST_SUITE_P(, ObjectsTest, testing::ValuesIn(TestDevices()), TestNameOf);

}  // namespace
}  // namespace sunda
