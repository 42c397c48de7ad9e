// What gathering keeps to, and what it finds out.

#include "runtime/heap/launch_heap.h"

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "runtime/discovery.h"
#include "runtime/tests/harness.h"
#include "runtime/tests/spy_device.h"

namespace sunda {
namespace {

// Counts the objects that gathering meets.
class CountingHost : public PlainHost {
 public:
  size_t IdentityHash(Value object) override {
    ++objects;
    return PlainHost::IdentityHash(object);
  }

  size_t objects = 0;
};

class LaunchHeapTest : public testing::Test {
 protected:
  using Gather = std::function<absl::Status(uint64_t arena_bytes, uint64_t max_bytes)>;

  void MakeHeap(const char* setup, int items) {
    items_ = items;
    arguments_.clear();
    for (const char* type : {"Refs", "Refs", "Longs"}) {
      arguments_.push_back(host_.NewArray(program_.ClassNamed(type), {{Value::I32(items)}}).value);
    }
    Must(Install(setup, Must(OpenDevice("interp")))->Launch(host_, arguments_, {items, 1, 1}));
  }

  // Gives `test` a way to gather into `heap_` what a launch of the kernel would.
  void Inspect(const char* kernel, const std::function<void(const Gather&)>& test) {
    const auto spy = std::make_shared<SpyDevice>(Must(OpenDevice("cpu")));
    const auto method = Install(kernel, spy);
    bool has_run = false;
    spy->run = [&](Kernel& /*real*/, Job& job) {
      ClassTable classes(program_, job.kernel.heap);
      test([&](uint64_t arena_bytes, uint64_t max_bytes) {
        host_.objects = 0;
        return heap_.Gather(*method->latest_compilation(),
                            NeedsRecords(job.kernel) ? &classes : nullptr, method->method(),
                            job.steps, arena_bytes, host_, max_bytes);
      });
      heap_.Clear();
      has_run = true;
      return absl::CancelledError();
    };
    EXPECT_FALSE(method->Launch(host_, arguments_, {items_, 1, 1}).ok());
    EXPECT_TRUE(has_run);
  }

  bool CanRepeat(const char* kernel) {
    bool can_repeat = false;
    Inspect(kernel, [&](const Gather& gather) {
      ASSERT_EQ(gather(0, 0), absl::OkStatus());
      can_repeat = heap_.items_can_repeat();
    });
    return can_repeat;
  }

  std::unique_ptr<ExternalMethod> Install(const char* kernel, std::shared_ptr<Device> device) {
    return Must(ExternalMethod::Install(program_, program_.Find(kernel), std::move(device),
                                        {.dimensions = 1}));
  }

  TestProgram program_{"objects.sir"};
  CountingHost host_;
  std::vector<Value> arguments_;
  int items_ = 0;
  LaunchHeap heap_;
};

TEST_F(LaunchHeapTest, AHeapPastTheBudgetIsRefusedEarly) {
  constexpr int kItems = 30'000;
  constexpr uint64_t kBudget = 512 << 10;
  for (const auto& [setup, kernel] : {std::pair{"make_tree", "update_fields"},
                                      {"make_list", "walk_list"},
                                      {"make_rows", "fill_rows"}}) {
    SCOPED_TRACE(kernel);
    MakeHeap(setup, kItems);
    Inspect(kernel, [&](const Gather& gather) {
      const absl::Status status = gather(0, kBudget);
      EXPECT_TRUE(absl::IsResourceExhausted(status));
      EXPECT_TRUE(status.ToString().ends_with("more than 512 KiB")) << status;
      EXPECT_LT(host_.objects, kBudget / 64);
      EXPECT_EQ(gather(0, 32 * kBudget), absl::OkStatus());
      EXPECT_GE(host_.objects, size_t{kItems});
    });
  }
}

TEST_F(LaunchHeapTest, TheArenaAndScratchMemoryGetWhatIsLeft) {
  constexpr uint64_t kBudget = 1 << 20;
  MakeHeap("make_tree", 100);
  Inspect("make_points", [&](const Gather& gather) {
    ASSERT_EQ(gather(64 * kBudget, kBudget), absl::OkStatus());
    EXPECT_TRUE(heap_.arena_is_capped());
    EXPECT_GT(heap_.arena_bytes(), kBudget / 32);
    EXPECT_LT(heap_.arena_bytes() + heap_.scratch_room(), kBudget);
    ASSERT_EQ(gather(4096, kBudget), absl::OkStatus());
    EXPECT_FALSE(heap_.arena_is_capped());
    EXPECT_EQ(heap_.arena_bytes(), 4096U);
  });
  Inspect("use_scratch", [&](const Gather& gather) {
    ASSERT_EQ(gather(0, kBudget), absl::OkStatus());
    EXPECT_GT(heap_.scratch_room(), kBudget / 2);
    EXPECT_LT(heap_.scratch_room(), kBudget);
  });
}

TEST_F(LaunchHeapTest, ItemsCanRepeatIfTheyReadNothingThatTheyWrite) {
  MakeHeap("make_tree", 50);
  for (const char* kernel : {"set_each", "relink", "make_large_rows", "copy_masses"}) {
    EXPECT_TRUE(CanRepeat(kernel)) << kernel;
  }
  for (const char* kernel : {"bump_each", "update_fields", "count_hits", "swap_references"}) {
    EXPECT_FALSE(CanRepeat(kernel)) << kernel;
  }
  arguments_[1] = arguments_[0];
  EXPECT_FALSE(CanRepeat("relink"));

  MakeHeap("make_aliases", 50);
  EXPECT_FALSE(CanRepeat("copy_from_row"));
  std::vector<int64_t> memory(100);
  arguments_[2] = host_.Wrap(std::span(memory).first(50));
  EXPECT_TRUE(CanRepeat("copy_from_row"));
  host_.StoreElement(arguments_[0], 7, Kind::kRef, host_.Wrap(std::span(memory).subspan(49)));
  EXPECT_FALSE(CanRepeat("copy_from_row"));
}

}  // namespace
}  // namespace sunda
