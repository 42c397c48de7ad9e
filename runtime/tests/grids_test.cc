// What is sent to a GPU, seen by a launcher that only takes notes.

#include "runtime/gpu/grids.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <functional>
#include <vector>

#include "abi/launch.h"
#include "runtime/gpu/array_copies.h"
#include "runtime/plain_host.h"

namespace sunda {
namespace {

using Ints = std::vector<int32_t>;

class FakeGpu final : public GridLauncher {
 public:
  absl::StatusOr<uint64_t> Allocate(size_t bytes) override {
    return std::bit_cast<uint64_t>(
        buffers.emplace_back(std::make_unique_for_overwrite<std::byte[]>(bytes)).get());
  }
  absl::Status Write(uint64_t to, const void* from, size_t bytes) override {
    uploaded += bytes;
    std::memcpy(std::bit_cast<void*>(to), from, bytes);
    return absl::OkStatus();
  }
  absl::Status Read(void* to, uint64_t from, size_t bytes) override {
    downloaded += bytes;
    std::memcpy(to, std::bit_cast<void*>(from), bytes);
    return absl::OkStatus();
  }
  Extent max_size() const override { return limit; }
  absl::Status Dispatch(const Extent& size, std::span<const std::byte> parameters) override {
    std::memcpy(&grids.emplace_back(), parameters.data(), sizeof(LaunchHeader));
    for (int d = 0; d < 3; ++d) {
      EXPECT_EQ(grids.back().end[d] - grids.back().begin[d], size[d]);
      EXPECT_LE(size[d], limit[d]);
    }
    return absl::OkStatus();
  }

  Extent limit = {INT32_MAX, 65535, 65535};
  std::vector<std::unique_ptr<std::byte[]>> buffers;
  std::vector<LaunchHeader> grids;
  size_t uploaded = 0;
  size_t downloaded = 0;
};

class GridsTest : public testing::Test {
 protected:
  GridsTest() { compiled_.kernel.parameter_bytes = sizeof(LaunchHeader); }

  Job MakeJob(Extent extent, uint64_t next = 0) {
    EXPECT_TRUE(heap_.Gather(compiled_, nullptr, method_, steps_, 0, host_).ok());
    EXPECT_TRUE(host_.Pin(heap_.arrays()).ok());
    const uint64_t items = ItemAt(extent, {0, 0, extent[2]});
    return {compiled_.kernel, steps_, heap_, exits_, 1, extent, next, items, items};
  }

  // Returns how many grids it took, having checked that they tile the job in order.
  size_t CountGrids(Job job) {
    gpu_.grids.clear();
    uint64_t next = job.next;
    EXPECT_TRUE(RunGrids(job, gpu_).ok());
    for (const auto& [save_area, heap, begin, end, scratch, scratch_bytes] : gpu_.grids) {
      EXPECT_EQ(ItemAt(job.extent, {begin[0], begin[1], begin[2]}), next);
      const uint64_t items =
          uint64_t{1} * (end[0] - begin[0]) * (end[1] - begin[1]) * (end[2] - begin[2]);
      next += items;
      EXPECT_EQ(ItemAt(job.extent, {end[0] - 1, end[1] - 1, end[2] - 1}), next - 1);
      EXPECT_LE(items * job.kernel.record_bytes, uint64_t{128} << 20);
    }
    EXPECT_EQ(next, job.end);
    EXPECT_EQ(job.next, job.end);
    return gpu_.grids.size();
  }

  template <typename T>
  void AddElements(std::span<T> elements, HeapUse use, bool writes_every_item = false) {
    compiled_.kernel.parameters.push_back({.role = KernelParameter::kElements,
                                           .step = static_cast<uint32_t>(steps_.size()),
                                           .use = use,
                                           .writes_every_item = writes_every_item});
    compiled_.prologue.steps.push_back({Op::kSelect});
    steps_.push_back(host_.Wrap(elements));
  }
  void AddArray(std::span<int32_t> elements, HeapUse use, bool writes_every_item = false) {
    AddElements(elements, use, writes_every_item);
  }

  // Copies the arrays around `kernel`, which gets the first on the GPU.
  void Copy(int items, const std::function<void(int32_t*, Job&)>& kernel) {
    Job job = MakeJob({items, 1, 1});
    ArrayCopies copies(job, gpu_);
    ASSERT_TRUE(copies.Upload().ok());
    kernel(std::bit_cast<int32_t*>(heap_.uses()[0].copy), job);
    job.next = job.end;
    ASSERT_TRUE(copies.WriteBack().ok());
  }

  CompilationResult compiled_;
  Method method_;
  std::vector<Value> steps_;
  PlainHost host_;
  LaunchHeap heap_;
  ExitLog exits_;
  FakeGpu gpu_;
};

TEST_F(GridsTest, AKernelWithoutExitsTakesOneGridIfItFits) {
  EXPECT_EQ(CountGrids(MakeJob({INT32_MAX, 65535, 65535})), 1U);
  EXPECT_EQ(CountGrids(MakeJob({3, 65536, 2})), 4U);
  EXPECT_EQ(CountGrids(MakeJob({10, 10, 10}, 123)), 3U);  // The rest of a row, a plane, the box.
}

TEST_F(GridsTest, GridsFitTheSaveArea) {
  compiled_.kernel.record_bytes = 32;
  EXPECT_EQ(CountGrids(MakeJob({INT32_MAX, 3, 1})), 3U * 512);
  EXPECT_GT(CountGrids(MakeJob({70'001, 65'537, 1})), 1024U);
}

TEST_F(GridsTest, SlicesDouble) {
  Job job = MakeJob({1023, 1, 1});
  job.slice_limit = 1;
  EXPECT_EQ(CountGrids(job), 10U);
}

TEST_F(GridsTest, TilesEveryShape) {
  gpu_.limit = {3, 2, 2};
  for (int shape = 0; shape < 125; ++shape) {
    const Extent extent = {shape % 5 + 1, shape / 5 % 5 + 1, shape / 25 + 1};
    Job job = MakeJob(extent, shape % extent[0]);
    job.slice_limit = 1 + shape % 7;
    CountGrids(job);
  }
}

TEST_F(GridsTest, CopiesOnlyWhatIsNeeded) {
  Ints out(1000), in(500), unused(100);
  AddArray(out, {.writes = true}, /*writes_every_item=*/true);
  AddArray(in, {.reads = true});
  AddArray(unused, {});
  Copy(1000, [](int32_t* copy, Job&) { std::fill_n(copy, 1000, 7); });
  EXPECT_EQ(out, Ints(1000, 7));
  EXPECT_EQ(gpu_.uploaded, 2000U);
  EXPECT_EQ(gpu_.downloaded, 4000U);
}

TEST_F(GridsTest, OverlappingArraysShareABuffer) {
  Ints memory(100);
  AddArray(std::span(memory).subspan(40, 60), {.writes = true});
  AddArray(std::span(memory).first(50), {.reads = true});
  Copy(1, [&](int32_t*, Job&) { EXPECT_EQ(heap_.uses()[0].copy, heap_.uses()[1].copy + 160); });
  EXPECT_EQ(gpu_.buffers.size(), 1U);
}

TEST_F(GridsTest, OverlappingArraysOfOtherElementsStayAligned) {
  // Longer than a piece. The bytes stick out before the counters, and are only read.
  std::vector<int64_t> memory(1'100'000, 1);
  const std::span<int64_t> counters = std::span(memory).subspan(1);
  AddElements(counters, {.adds = true});
  AddElements(std::span(reinterpret_cast<int8_t*>(memory.data()) + 3, 20), {.reads = true});
  Copy(1, [&](int32_t* copy, Job&) {
    EXPECT_EQ(heap_.uses()[0].copy % 8, 0U);
    EXPECT_EQ(heap_.uses()[0].copy, heap_.uses()[1].copy + 5);
    for (int64_t& counter : std::span(reinterpret_cast<int64_t*>(copy), counters.size()))
      counter -= 3;
    std::ranges::fill(memory, 10);
  });
  EXPECT_EQ(memory[0], 10);
  EXPECT_EQ(std::ranges::count(counters, 7), std::ssize(counters));
}

TEST_F(GridsTest, ManySmallArraysShareABuffer) {
  Ints memory(300);
  for (size_t i = 0; i < 100; ++i) {
    AddArray(std::span(memory).subspan(3 * i, 2), {.reads = true, .writes = i % 10 == 0});
  }
  Copy(1, [&](int32_t* copy, Job&) {
    copy[1] = 7;
    memory[0] = 8;
    std::bit_cast<int32_t*>(heap_.uses()[90].copy)[0] = 9;
  });
  Ints expected = {8, 7};
  expected.resize(300);
  expected[270] = 9;
  EXPECT_EQ(memory, expected);
  EXPECT_EQ(gpu_.buffers.size(), 2U);  // Those that are only read, and the rest.
  EXPECT_LT(gpu_.downloaded, gpu_.uploaded / 5);
}

TEST_F(GridsTest, AddsWhatTheKernelAdded) {
  Ints counts = {10, 20};
  AddArray(counts, {.adds = true});
  Copy(1, [&](int32_t* copy, Job&) {
    copy[0] -= 3;
    counts[0] += 100;
  });
  EXPECT_EQ(counts, (Ints{107, 20}));
}

TEST_F(GridsTest, KeepsWhatTheHostWroteBesideTheKernel) {
  Ints out(1000);
  AddArray(out, {.writes = true}, /*writes_every_item=*/true);
  // The range is shorter than the array.
  Copy(999, [&](int32_t* copy, Job&) {
    std::fill_n(copy, 999, 1);
    out[999] = 5;
  });
  EXPECT_EQ(out[998], 1);
  EXPECT_EQ(out[999], 5);
  // Item 500 deoptimizes.
  compiled_.kernel.record_bytes = 16;
  compiled_.kernel.exits.resize(1);
  Copy(1000, [&](int32_t* copy, Job& job) {
    std::fill_n(copy, 500, 2);
    out[500] = 6;
    const uint32_t record[] = {0, 1, 500, 0};
    EXPECT_TRUE(exits_.Add(job, std::as_bytes(std::span(record)), FetchNothing).ok());
  });
  EXPECT_EQ(out[499], 2);
  EXPECT_EQ(out[500], 6);
}

}  // namespace
}  // namespace sunda
