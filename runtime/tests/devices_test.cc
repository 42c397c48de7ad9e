// Discovery, faults, and what a device leaves behind.

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "runtime/cuda/cuda_device.h"
#include "runtime/cuda/driver.h"
#include "runtime/discovery.h"
#include "runtime/tests/harness.h"
#include "runtime/tests/simulators.h"

namespace sunda {
namespace {

using Ints = std::vector<int32_t>;

TEST(DiscoveryTest, AutoIsTheFirstRealDevice) {
  const std::vector<DeviceInfo> devices = ListDevices();
  const auto best = std::ranges::find(devices, true, &DeviceInfo::is_available);
  ASSERT_NE(best, devices.end());
  EXPECT_FALSE(best->is_simulator);
  EXPECT_EQ(Must(OpenDevice("auto"))->name(), best->name);
  for (const DeviceInfo& device : devices) {
    EXPECT_NE(device.description, "");
    EXPECT_EQ(OpenDevice(device.name).status().code(),
              device.is_available ? absl::StatusCode::kOk : absl::StatusCode::kUnavailable);
  }
}

TEST(DiscoveryTest, AnUnknownNameListsTheChoices) {
  const absl::Status status = OpenDevice("gpu").status();
  EXPECT_TRUE(absl::IsInvalidArgument(status));
  EXPECT_TRUE(std::string(status.message()).starts_with("unknown device 'gpu'; choose auto, cuda"));
}

TEST(DiscoveryTest, AMissingDriverIsNoDevice) {
  const absl::Status missing = OpenCudaDevice("cuda", "libsunda_missing.so").status();
  EXPECT_TRUE(absl::IsUnavailable(missing));
  EXPECT_TRUE(std::string(missing.message()).starts_with("libsunda_missing.so: cannot open"));
  EXPECT_EQ(OpenCudaDevice("cuda", "libm.so.6").status(),
            absl::UnavailableError("libm.so.6 has no function cuInit"));
}

using CudaTest = DeviceTest;

TEST_P(CudaTest, ReusesBuffersAndFreesEverything) {
  auto method = Install("count", 1);
  Ints counts(5000);
  Launch(*method, {host_.Wrap(counts)}, 5000);
  const SundaCudaSimUsage warm = CudaUsage();
  EXPECT_GT(warm.allocations, 0);
  EXPECT_EQ(warm.modules, 1);
  Launch(*method, {host_.Wrap(counts)}, 5000);
  EXPECT_EQ(CudaUsage().allocations, warm.allocations);
  EXPECT_EQ(CudaUsage().launches, warm.launches + 1);

  device_.reset();  // The method keeps it open.
  Launch(*method, {host_.Wrap(counts)}, 5000);
  EXPECT_EQ(counts, Ints(5000, 3));
  method.reset();
  const SundaCudaSimUsage closed = CudaUsage();
  EXPECT_EQ(closed.context_retains + closed.allocations + closed.modules, 0);
  EXPECT_EQ(closed.abandoned, warm.abandoned);
}

TEST_P(CudaTest, LeavesTheCallersContextCurrent) {
  Ints counts(5);
  Launch(*Install("count", 1), {host_.Wrap(counts)}, 5);
  cuda::Handle current = &counts;
  EXPECT_EQ(FunctionOf<int(cuda::Handle*)>(kCudaSimulator, "cuCtxGetCurrent")(&current),
            cuda::kSuccess);
  EXPECT_EQ(current, nullptr);
}

TEST_P(CudaTest, AnErrorHasTheDriversLog) {
  const absl::Status status =
      device_->Load({"k", ".version 7.0\n.target sm_75\n.address_size 64\nnonsense\n"}).status();
  EXPECT_NE(status.message().find("CUDA_ERROR_INVALID_PTX"), std::string::npos) << status;
  EXPECT_NE(status.message().find("nonsense"), std::string::npos) << status;
}

TEST_P(CudaTest, AFaultInAKernelLeavesTheHostsArraysAlone) {
  Ints out(100);
  const absl::Status status =
      TryLaunch(*Install("fill_unchecked", 1), {host_.Wrap(out), Value::I32(1000)}, {100, 1, 1})
          .status();
  EXPECT_TRUE(absl::IsInternal(status)) << status;
  EXPECT_NE(status.message().find("CUDA_ERROR_ILLEGAL_ADDRESS"), std::string::npos) << status;
  EXPECT_EQ(out, Ints(100));
}

TEST_P(CudaTest, AFaultAfterAnEffectLeavesTheRestToTheInterpreter) {
  host_.initialize = [this](const Class& type) {
    program_.initialized.insert(type.name);
    return Completion();
  };
  Ints out(100);
  const Outcome outcome =
      Must(TryLaunch(*Install("lazily_fault", 1), {host_.Wrap(out)}, {100, 1, 1}));
  EXPECT_NE(outcome.interruption.message().find("CUDA_ERROR_ILLEGAL_ADDRESS"), std::string::npos);
  EXPECT_EQ(MessageOf(outcome), "index 1000 is out of bounds for length 100");
  EXPECT_EQ(out[0], 1);
}

INSTANTIATE_TEST_SUITE_P(, CudaTest, testing::Values("cuda-sim"), TestNameOf);

}  // namespace
}  // namespace sunda
