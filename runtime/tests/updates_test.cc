// What another thread sees of a kernel's atomic and volatile updates, and what becomes of its own.

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "base/status.h"
#include "compiler/compiler.h"
#include "runtime/heap/handle_table.h"
#include "runtime/tests/harness.h"
#include "runtime/tests/spy_device.h"

namespace sunda {
namespace {

// Lets a test look at the heap after each single write.
class WatchedHost final : public PlainHost {
 public:
  Completion StoreElement(Value array, int32_t index, Kind kind, Value value) override {
    return Seen(PlainHost::StoreElement(array, index, kind, value));
  }
  void StoreField(Value object, const Field& field, Value value) override {
    PlainHost::StoreField(object, field, value);
    Seen({});
  }
  Completion UpdateElement(Value array, int32_t index, Kind kind, AtomicUpdate update) override {
    return Seen(PlainHost::UpdateElement(array, index, kind, update));
  }
  Completion UpdateField(Value object, const Field& field, AtomicUpdate update) override {
    return Seen(PlainHost::UpdateField(object, field, update));
  }

  std::unique_ptr<ObjectTable> NewObjectTable() override { return std::make_unique<Table>(*this); }

  std::function<void()> observe = [] {};
  bool has_room = true;

 private:
  struct Table final : HandleTable {
    explicit Table(WatchedHost& host) : HandleTable(host), has_room(host.has_room) {}
    bool HasRoomFor(uint64_t /*bytes*/) override { return has_room; }

    const bool& has_room;
  };

  Completion Seen(Completion completion) const {
    observe();
    return completion;
  }
};

class UpdatesTest : public DeviceTest {
 protected:
  static constexpr int kItems = 256;

  UpdatesTest() : DeviceTest("updates.sir") {}

  void SetUp() override {
    DeviceTest::SetUp();
    if (device_ == nullptr) return;
    device_ = spy_ = std::make_shared<SpyDevice>(device_);
    Reset();
  }

  void Reset(int flag_count = kItems) {
    heap_.observe = [] {};
    spy_->run = &Kernel::Run;
    a_ = NewCell();
    b_ = NewCell();
    std::vector<Value> cells(kItems);
    std::ranges::generate(cells, [&] { return NewCell(); });
    cells_ = heap_.NewArrayOf(program_.ClassNamed("Refs"), cells);
    data_.assign(kItems, 0);
    flags_.assign(flag_count, 0);
    heap_.StoreStatic(program_.FieldNamed("total"), Value::I32(0));
  }

  absl::Status Run(const char* kernel, bool shares_heap = false) {
    method_ = Install(kernel, {.dimensions = 1, .policy = {.shares_heap = shares_heap}});
    const Value arguments[] = {a_, b_, cells_, heap_.Wrap(std::span(data_)),
                               heap_.Wrap(std::span(flags_))};
    SUNDA_ASSIGN_OR_RETURN(const Outcome outcome,
                           method_->Launch(heap_, arguments, {kItems, 1, 1}));
    host_items_ = outcome.host_items;
    return outcome.interruption;
  }

  // Stands for another thread, while the first round's kernel runs.
  void Meanwhile(std::function<void()> act) {
    spy_->run = [act = std::move(act)](Kernel& kernel, Job& job) {
      absl::Status status = kernel.Run(job);
      if (job.first == 0) act();
      return status;
    };
  }

  static bool is_cpu() { return GetParam().starts_with("cpu"); }
  Value NewCell() { return heap_.NewRecord(program_.ClassNamed("Cell"), {}); }
  Value CellAt(int i) { return heap_.LoadReference(cells_, i); }
  int32_t ValueOf(Value cell) { return heap_.LoadField(cell, program_.FieldNamed("value")).i32(); }
  int32_t CountOf(Value cell) { return heap_.LoadField(cell, program_.FieldNamed("count")).i32(); }
  void AddTo(Value cell, const char* field, int32_t amount) {
    heap_.UpdateField(cell, program_.FieldNamed(field), {AtomicUpdate::kAdd, Value::I32(amount)});
  }

  std::shared_ptr<SpyDevice> spy_;
  WatchedHost heap_;
  Value a_, b_, cells_;
  std::vector<int32_t> data_, flags_;
  std::unique_ptr<ExternalMethod> method_;
  uint64_t host_items_ = 0;
};

TEST_P(UpdatesTest, AnUpdateIsSeenAfterTheWritesBeforeIt) {
  for (const char* kernel :
       {"field_then_add", "element_then_store", "object_then_exchange", "field_then_volatile"}) {
    SCOPED_TRACE(kernel);
    Reset();
    int announced = 0;
    int early = 0;
    heap_.observe = [&] {
      announced = 0;
      for (int i = 0; i < kItems; ++i) {
        if (flags_[i] + CountOf(CellAt(i)) == 0) continue;
        ++announced;
        early += data_[i] + ValueOf(CellAt(i)) != i + 1 ? 1 : 0;
      }
    };
    Meanwhile([&] {
      heap_.observe();
      // Only a CPU writes arrays in order.
      EXPECT_EQ(announced != 0, is_cpu() && data_[0] != 0);
    });
    ASSERT_EQ(Run(kernel), absl::OkStatus());
    heap_.observe();
    EXPECT_EQ(announced, kItems);
    EXPECT_EQ(early, 0);
    EXPECT_EQ(host_items_, 0U);
  }
}

TEST_P(UpdatesTest, UpdatesAreSeenInTheOrderOfTheProgram) {
  for (const char* kernel :
       {"order_of_branches", "order_of_loop", "order_of_call", "order_of_elements"}) {
    SCOPED_TRACE(kernel);
    Reset();
    const auto finished = [&] { return CountOf(b_) + flags_[0]; };
    heap_.observe = [&] { EXPECT_GE(CountOf(a_) + flags_[1] + flags_[2], finished()); };
    ASSERT_EQ(Run(kernel, /*shares_heap=*/true), absl::OkStatus());
    EXPECT_EQ(finished(), kItems);
  }
}

TEST_P(UpdatesTest, UpdatesThatWouldBeSeenOutOfOrderAreRefused) {
  for (const std::string kernel : {"two_stores", "two_adds", "two_objects", "there_and_back",
                                   "stores_in_loop", "around_histogram"}) {
    SCOPED_TRACE(kernel);
    Reset();
    b_ = a_;
    const absl::Status status = Run(kernel.c_str(), /*shares_heap=*/true);
    if (kernel == "two_adds" && is_cpu()) {
      EXPECT_EQ(status, absl::OkStatus());  // It makes them in place.
      continue;
    }
    EXPECT_NE(status.message().find("in the wrong order"), std::string::npos) << status;
    EXPECT_EQ(std::ranges::count(flags_, 0), kItems);
    EXPECT_EQ(ValueOf(a_) + CountOf(a_) + CountOf(CellAt(0)), 0);
    EXPECT_EQ(Run(kernel.c_str()), absl::OkStatus());
  }
}

TEST_P(UpdatesTest, AHistogramAndItsCountersStayOnTheDevice) {
  for (const auto& [kernel, adds] : {std::pair{"around_histogram", 1}, {"histogram_in_loop", 4}}) {
    SCOPED_TRACE(kernel);
    Reset();
    ASSERT_EQ(Run(kernel, /*shares_heap=*/true), absl::OkStatus());
    EXPECT_EQ(host_items_, 0U);
    EXPECT_EQ(std::ranges::count(flags_, adds), kItems);
    EXPECT_EQ(CountOf(a_), adds * kItems);
    EXPECT_EQ(CountOf(b_), kItems);
  }
}

TEST_P(UpdatesTest, AnotherThreadsUpdateIsNeverLostSilently) {
  const struct {
    const char* kernel;
    int flag_count;
    const char* name;
    std::function<void()> interfere;
  } cases[] = {
      {"draw_from_field", 1, "count", [&] { AddTo(a_, "count", 1); }},
      {"draw_from_static", 1, "total", [&] { AddTo({}, "total", 1); }},
      {"draw_from_element", 1, "an element", [&] { ++flags_[0]; }},
      {"draw_from_element", 50'000, "an element", [&] { ++flags_[0]; }},
      {"push", 1, "link", [&] { heap_.StoreField(a_, program_.FieldNamed("link"), b_); }},
  };
  for (const auto& [kernel, flag_count, name, interfere] : cases) {
    SCOPED_TRACE(kernel);
    Reset(flag_count);
    ASSERT_EQ(Run(kernel), absl::OkStatus());
    EXPECT_EQ(std::ranges::count(data_, 1), std::string(kernel) == "push" ? 0 : kItems);

    Reset(flag_count);
    Meanwhile(interfere);
    const absl::Status status = Run(kernel);
    EXPECT_TRUE(absl::IsDataLoss(status)) << status;
    EXPECT_NE(status.message().find(std::string("another thread changed ") + name),
              std::string::npos)
        << status;
  }
}

TEST_P(UpdatesTest, AddsStayExactBesideAnUpdateThatCompares) {
  Meanwhile([&] {
    AddTo(b_, "count", 1000);
    flags_[0] += 2000;
  });
  ASSERT_EQ(Run("draw_and_count"), absl::OkStatus());
  EXPECT_EQ(CountOf(a_), kItems);
  EXPECT_EQ(CountOf(b_), kItems + 1000);
  EXPECT_EQ(flags_[0], kItems + 2000);
}

TEST_P(UpdatesTest, ASharedPlaceThatIsBothSetAndAddedToIsRefused) {
  EXPECT_EQ(Run("set_and_add", /*shares_heap=*/true), absl::OkStatus());
  b_ = a_;
  const absl::Status status = Run("set_and_add", /*shares_heap=*/true);
  EXPECT_NE(status.message().find("both sets and adds to count"), std::string::npos) << status;
  EXPECT_EQ(CountOf(a_), 0);
}

TEST_P(UpdatesTest, AStoreOfTheValueThatWasGatheredIsMade) {
  data_[7] = static_cast<int32_t>(HeapLayout::kUnwritten);
  Meanwhile([&] { std::ranges::fill(flags_, 5); });
  ASSERT_EQ(Run("count_then_set", /*shares_heap=*/true), absl::OkStatus());
  EXPECT_EQ(flags_, data_);
  EXPECT_EQ(host_items_, 1U);
}

// No phase, and no transformation into lanes, moves a store past one that is ordered.
TEST(UpdateOrderTest, AVolatileStoreStaysOrderedOnTheCpu) {
  TestProgram program("updates.sir");
  std::vector<Order> stores;
  const auto note_stores = [&](std::string_view /*phase*/, const StructuredGraph& graph) {
    stores.clear();
    for (NodeId id = 0; id < graph.node_count(); ++id) {
      const Node& node = graph[id];
      if (node.op == Op::kMaskedStore) stores.push_back(node.access().order);
    }
  };
  Must(Compile(program, program.Find("element_then_store"), {Architecture::kAmd64},
               {.dimensions = 1, .after_phase = note_stores}));
  ASSERT_FALSE(stores.empty());
  for (size_t i = 0; i < stores.size(); ++i) {  // Two in each body.
    EXPECT_EQ(stores[i], i % 2 == 0 ? Order::kPlain : Order::kAcquireRelease);
  }
}

using PublishTest = UpdatesTest;

TEST_P(PublishTest, APausedKernelShowsWhatItHasDone) {
  constexpr int kStep = 64;
  spy_->run = [&](Kernel& kernel, Job& job) {
    const uint64_t end = std::exchange(job.end, (job.next / kStep + 1) * kStep);
    absl::Status status = kernel.Run(job);
    job.end = end;
    EXPECT_TRUE(job.heap.defers_updates());
    if (job.next == end) return status;
    // It declines for a while after each time.
    for (int tries = 0; tries < 5000 && std::cmp_less(CountOf(a_), job.next); ++tries) {
      status.Update(job.heap.Publish());
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    EXPECT_EQ(CountOf(a_), static_cast<int>(job.next));
    EXPECT_EQ(ValueOf(CellAt(0)), static_cast<int>(job.next + kStep - 1) / kStep);
    return status;
  };
  ASSERT_EQ(Run("make_then_change", /*shares_heap=*/true), absl::OkStatus());
  EXPECT_EQ(host_items_, 0U);
  EXPECT_EQ(CountOf(a_), kItems);
  for (int i = 0; i < kItems; ++i) {
    ASSERT_EQ(CellAt(i), CellAt(i % kStep));
    ASSERT_EQ(ValueOf(CellAt(i)), kItems / kStep);
  }
}

TEST_P(PublishTest, NothingIsShownWhileTheHostHasNoRoomForNewObjects) {
  const Value old_cell = CellAt(0);
  spy_->run = [&](Kernel& kernel, Job& job) {
    absl::Status status = kernel.Run(job);
    if (job.first != 0) return status;
    heap_.has_room = false;
    status.Update(job.heap.Publish());
    EXPECT_FALSE(job.heap.has_published());
    EXPECT_EQ(CellAt(0), old_cell);
    heap_.has_room = true;
    status.Update(job.heap.Publish());
    EXPECT_NE(CellAt(0), old_cell);
    EXPECT_EQ(CountOf(a_), static_cast<int>(job.next));
    return status;
  };
  ASSERT_EQ(Run("make_then_change", /*shares_heap=*/true), absl::OkStatus());
  EXPECT_EQ(CountOf(a_), kItems);
}

INSTANTIATE_TEST_SUITE_P(, UpdatesTest, testing::Values("cpu-5", "cuda", "cuda-sim", "hsa-sim"),
                         TestNameOf);
INSTANTIATE_TEST_SUITE_P(, PublishTest, testing::Values("cpu-5"), TestNameOf);

}  // namespace
}  // namespace sunda
