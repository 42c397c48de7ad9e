#include <algorithm>
#include <cstdlib>
#include <memory>
#include <string_view>
#include <vector>

#include "gmock/gmock.h"
#include "java/tests/fixture.h"

namespace sunda::java {
namespace {

using testing::ElementsAre;

// Object 1 is the array that Subjects.accounts returns, 2 and 3 the accounts, and 4 a short[].
class TableTest : public JavaTest {
 protected:
  void SetUp() override {
    JavaTest::SetUp();
    table_ = host().NewObjectTable();
    ASSERT_EQ(*table_->Intern(java().RunReference(Entry("Subjects.accounts"), {}).value), 1);
    ASSERT_THAT(Elements<ObjectId>(Kind::kRef, {1, 0, 5}), ElementsAre(2, 0, 3, 2, 4));
    ASSERT_TRUE(table_->Describe(1, shapes_).ok());
  }

  template <typename T>
  std::vector<T> Elements(Kind kind, ElementRun run) {
    std::vector<T> elements(run.count);
    EXPECT_TRUE(
        table_->ReadElements(kind, {&run, 1}, std::as_writable_bytes(std::span(elements))).ok());
    return elements;
  }

  const JavaField& FieldNamed(std::string_view name) {
    const Members& members = *java().program().symbols().MembersOf(AsJava(*shapes_[1].type));
    return *std::ranges::find(members.fields, name, &JavaField::simple_name);
  }

  Value Read(std::string_view name, ObjectId object) {
    uint64_t raw = 0;
    EXPECT_TRUE(table_->ReadField(FieldNamed(name), {&object, 1}, {&raw, 1}).ok());
    return Value::Stored(FieldNamed(name).type.kind, raw);
  }

  std::unique_ptr<ObjectTable> table_;
  ObjectShape shapes_[4];
};

TEST_F(TableTest, DescribesAndReads) {
  EXPECT_EQ(shapes_[0].length, 5);
  EXPECT_EQ(shapes_[2].type->name, "Subjects$Account");
  EXPECT_EQ(shapes_[3].type->element, Kind::kI16);
  EXPECT_THAT(Elements<int16_t>(Kind::kI16, {4, 1, 2}), ElementsAre(-2, 3));
  EXPECT_EQ(Read("flag", 2), Value::I32(-2));
  EXPECT_EQ(Read("never", 2), Value());
  EXPECT_EQ(Read("owner", 2), Read("owner", 3));
  EXPECT_EQ(table_->size(), 6);
}

TEST_F(TableTest, NewObjectsKeepTheirIdentity) {
  const std::vector<ObjectShape> shapes(1000, shapes_[1]);
  ASSERT_TRUE(table_->Allocate(shapes).ok());
  const ObjectId objects[] = {2, 1004};
  const uint64_t values[] = {1004, 2};
  ASSERT_TRUE(table_->WriteField(FieldNamed("owner"), WriteMode::kStore, objects, values).ok());
  ASSERT_TRUE(table_->WriteField(FieldNamed("total"), WriteMode::kAdd, objects, values).ok());
  EXPECT_EQ(Read("owner", 2).bits, 1004);
  EXPECT_EQ(Read("total", 2), Value::I64((int64_t{1} << 40) + 1004));
  EXPECT_EQ(Read("count", 1004), Value());
  EXPECT_EQ(*table_->Intern(table_->NewHandle(500)), 500);
  EXPECT_EQ(table_->size(), 1005);
}

TEST_F(TableTest, CompareAndSetStopsAtAValueThatIsNotExpected) {
  const ObjectId account[] = {2};
  for (const char* name : {"count", "total", "owner"}) {
    const uint64_t old = Read(name, 2).bits;
    const uint64_t values[] = {old, 4};
    EXPECT_TRUE(
        table_->WriteField(FieldNamed(name), WriteMode::kCompareAndSet, account, values).ok());
    const uint64_t stale[] = {old, 3};
    EXPECT_TRUE(absl::IsAborted(
        table_->WriteField(FieldNamed(name), WriteMode::kCompareAndSet, account, stale)));
    EXPECT_EQ(Read(name, 2).bits, 4);
  }
  const ElementRun run[] = {{1, 1, 3}};
  const ObjectId pairs[] = {0, 4, 3, 0, 3, 4};
  EXPECT_TRUE(absl::IsAborted(table_->WriteElements(Kind::kRef, WriteMode::kCompareAndSet, run,
                                                    std::as_bytes(std::span(pairs)))));
  EXPECT_THAT(Elements<ObjectId>(Kind::kRef, {1, 0, 5}), ElementsAre(2, 4, 0, 2, 4));
}

class TightHeapTest : public TableTest {
 protected:
  void SetUp() override {
    TableTest::SetUp();
    const char* const options = std::getenv("JAVA_TOOL_OPTIONS");
    if (options == nullptr || !std::string_view(options).starts_with("-Xmx44m")) {
      GTEST_SKIP() << "tight_heap_test runs it";
    }
  }

  // Each takes 36 bytes. To find one of them takes 8 MB more.
  absl::Status Allocate(size_t count) {
    return table_->Allocate(std::vector(count, ObjectShape{shapes_[3].type, 8}));
  }
};

TEST_F(TightHeapTest, ATableThatWouldNotFitIsRefused) {
  ASSERT_TRUE(Allocate(1'000'000).ok());
  const ElementRun run[] = {{1, 0, 1}};
  ObjectId element[1] = {};
  const absl::Status status =
      table_->ReadElements(Kind::kRef, run, std::as_writable_bytes(std::span(element)));
  EXPECT_TRUE(absl::IsResourceExhausted(status));
  EXPECT_THAT(status.ToString(), testing::HasSubstr("nearly full"));
}

TEST_F(TightHeapTest, AWriteBackNeedsNoRoomToSpare) {
  EXPECT_TRUE(table_->HasRoomFor(1 << 20));
  ASSERT_TRUE(Allocate(700'000).ok());
  EXPECT_FALSE(table_->HasRoomFor(8 << 20));
  EXPECT_EQ(table_->Intern(table_->NewHandle(500)).value_or(0), 500);
}

TEST_F(TableTest, AtomicUpdatesGiveTheOldValue) {
  const Value account = table_->NewHandle(2), all = table_->NewHandle(1);
  const Field& count = FieldNamed("count");
  EXPECT_EQ(host().UpdateField(account, count, {AtomicUpdate::kAdd, Value::I32(-9)}).value,
            Value::I32(7));
  const AtomicUpdate swap = {AtomicUpdate::kCompareExchange, Value::I32(1), Value::I32(-2)};
  EXPECT_EQ(host().UpdateField(account, count, swap).value, Value::I32(-2));
  EXPECT_EQ(host().UpdateField(account, count, swap).value, Value::I32(1));

  const Value ints = Ints({1, 2});
  EXPECT_EQ(
      host().UpdateElement(ints, 1, Kind::kI32, {AtomicUpdate::kExchange, Value::I32(5)}).value,
      Value::I32(2));
  EXPECT_THAT(java().ReadArray<int32_t>(ints), ElementsAre(1, 5));
  const AtomicUpdate replace = {AtomicUpdate::kCompareExchange, all, account};
  EXPECT_TRUE(host().SameObject(host().UpdateElement(all, 3, Kind::kRef, replace).value, account));
  EXPECT_THAT(Elements<ObjectId>(Kind::kRef, {1, 2, 2}), ElementsAre(3, 1));
}

}  // namespace
}  // namespace sunda::java
