// A GPU launch with a `max_pin_time` pins arrays only to copy them.

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <memory>
#include <numeric>
#include <span>
#include <string>
#include <vector>

#include "runtime/discovery.h"
#include "runtime/gpu/staged_buffer.h"
#include "runtime/tests/moving_host.h"
#include "runtime/tests/simulators.h"
#include "runtime/tests/world.h"

namespace sunda {
namespace {

using Ints = std::vector<int32_t>;

constexpr LaunchOptions kStaged = {.max_pin_time = std::chrono::milliseconds(5)};

TEST(StagedBufferTest, WritesBackOnlyWhatTheDeviceChanged) {
  std::vector<size_t> lengths = {1, 700'001, 3, StagedBuffer::kPieceBytes / 4, 65};
  lengths.insert(lengths.end(), 2 * StagedBuffer::kPieceArrays, 5);
  for (const size_t max_host_bytes : {size_t{0}, SIZE_MAX}) {
    MovingHost host;
    StagedBuffer buffer({.has_snapshot = true, .max_host_snapshot_bytes = max_host_bytes});
    std::vector<Ints> arrays;
    std::vector<size_t> offsets;
    for (const size_t length : lengths) {
      Ints& array = arrays.emplace_back(length);
      std::iota(array.begin(), array.end(), std::ssize(arrays));
      offsets.push_back(
          buffer.Add({host.Wrap(std::span(array)), Kind::kI32, static_cast<int32_t>(length)}));
    }
    EXPECT_EQ(buffer.device_bytes() >= 2 * buffer.array_bytes(), max_host_bytes == 0);

    Ints device(buffer.device_bytes() / 4);
    const auto on_device = [&](size_t offset, size_t bytes) {
      EXPECT_FALSE(host.is_pinned());
      EXPECT_LE(bytes, StagedBuffer::kPieceBytes);
      EXPECT_LE(offset + bytes, buffer.device_bytes());
      return std::as_writable_bytes(std::span(device)).subspan(offset, bytes);
    };
    const auto write = [&](std::span<const std::byte> from, size_t offset) {
      std::ranges::copy(from, on_device(offset, from.size()).begin());
      return absl::OkStatus();
    };
    const auto read = [&](std::span<std::byte> to, size_t offset) {
      std::ranges::copy(on_device(offset, to.size()), to.begin());
      return absl::OkStatus();
    };
    ASSERT_EQ(buffer.Upload(&host, write), absl::OkStatus());

    // The device negates the even elements, and another thread clears the odd ones.
    std::vector<Ints> expected = arrays;
    for (size_t a = 0; a < arrays.size(); ++a) {
      for (size_t i = 0; i < arrays[a].size(); ++i) {
        (i % 2 == 0 ? device[offsets[a] / 4 + i] : arrays[a][i]) *= i % 2 == 0 ? -1 : 0;
        expected[a][i] *= i % 2 == 0 ? -1 : 0;
      }
    }
    ASSERT_EQ(buffer.WriteBack(&host, read), absl::OkStatus());
    EXPECT_TRUE(arrays == expected);
  }
}

class StagingTest : public testing::TestWithParam<std::string> {
 protected:
  std::unique_ptr<ExternalMethod> Install(const char* kernel) {
    return Must(
        ExternalMethod::Install(program_, program_.Find(kernel), device_, {.dimensions = 1}));
  }

  // While `host` has anything pinned, the simulator is set to fail the first call that it gets.
  void ForbidCallsWhilePinned(StrictHost& host) {
    const bool is_cuda = GetParam() == "cuda-sim";
    const auto plan = FunctionOf<bool(const char*)>(
        is_cuda ? kCudaSimulator : kHsaSimulator,
        is_cuda ? "sunda_cuda_sim_plan_faults" : "sunda_hsa_sim_plan_faults");
    host.after_pin = [=] { EXPECT_TRUE(plan("call=1 error=2")); };
    host.after_unpin = [=, this] {
      calls_while_pinned_ +=
          (is_cuda ? CudaUsage().failed_function : HsaUsage().failed_function) != nullptr ? 1 : 0;
      plan("");
    };
  }

  TestProgram program_{"objects.sir"};
  const std::shared_ptr<Device> device_ = Must(OpenDevice(GetParam()));
  int calls_while_pinned_ = 0;
};

TEST_P(StagingTest, TheDriverIsNeverCalledWhileArraysArePinned) {
  struct Case {
    const char* setup;
    const char* kernel;
    int items;
    bool pins = true;  // Not an array that is updated in the launch heap.
  };
  constexpr Case kCases[] = {
      {"make_tree", "set_each", 300},
      {"set_each", "bump_each", 300},
      {"make_rows", "fill_rows", 3000},
      {"make_rows", "count_in_rows", 300, false},
      {"make_rows", "count_in_sums", 300},
      {"make_bytes", "copy_bytes", 300},
      {"make_aliases", "write_through_both", 5},
      {"make_tree", "deoptimize_from_calls", 30},
  };
  for (const Case& test : kCases) {
    SCOPED_TRACE(test.kernel);
    World expected(program_, test.setup, test.items);
    expected.Interpret(test.kernel);
    World world(program_, test.setup, test.items, /*max_copied_bytes=*/0);
    ForbidCallsWhilePinned(world.host);
    const auto method = Install(test.kernel);
    const Outcome outcome =
        Must(method->Launch(world.host, world.arguments, {test.items, 1, 1}, kStaged));
    EXPECT_EQ(outcome.interruption, absl::OkStatus());
    EXPECT_EQ(world.host.pinned_array_count() != 0, test.pins);
    EXPECT_EQ(calls_while_pinned_, 0);
    EXPECT_TRUE(world.Describe() == expected.Describe());
  }
}

TEST_P(StagingTest, WithoutALimitTheyStayPinned) {
  World world(program_, "make_tree", 30);
  ForbidCallsWhilePinned(world.host);
  EXPECT_FALSE(Install("set_each")->Launch(world.host, world.arguments, {30, 1, 1}).ok());
  EXPECT_EQ(calls_while_pinned_, 1);
}

TEST_P(StagingTest, ArraysThatShareMemoryAreRefused) {
  PlainHost host;
  Ints memory(100);
  std::vector<int64_t> sums(2);
  const Class& refs = program_.ClassNamed("Refs");
  const Value rows = host.NewArrayOf(
      refs, {{host.Wrap(std::span(memory).first(60)), host.Wrap(std::span(memory).last(60))}});
  const Value arguments[] = {rows, rows, host.Wrap(std::span(sums))};
  const absl::Status status =
      Install("fill_rows")->Launch(host, arguments, {2, 1, 1}, kStaged).status();
  EXPECT_NE(status.message().find("arrays that share memory"), std::string::npos) << status;
  EXPECT_EQ(memory, Ints(100));
}

INSTANTIATE_TEST_SUITE_P(, StagingTest, testing::Values("cuda-sim", "hsa-sim"), TestNameOf);

}  // namespace
}  // namespace sunda
