#include "benchmarks/resident_saxpy.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "base/status.h"
#include "benchmarks/peers/cuda_c.h"
#include "sunda/sunda.h"

namespace sunda::bench {
namespace {

constexpr float kFactor = 2.5F;
constexpr int32_t kFewItems = 256;
constexpr int32_t kManyItems = 1 << 26;  // Far more than a GPU's cache holds.

class Saxpy {
 public:
  using Kernel =
      Callable<void(float, std::span<const float>, std::span<const float>, std::span<float>)>;

  static absl::StatusOr<std::shared_ptr<Saxpy>> On(const std::shared_ptr<Device>& device,
                                                   int32_t items) {
    auto saxpy = std::make_shared<Saxpy>();
    saxpy->items_ = items;
    for (const float fill : {2.0F, 3.0F, 0.0F}) {
      SUNDA_ASSIGN_OR_RETURN(const auto buffer, Buffer<float>::Allocate(device, items));
      SUNDA_RETURN_IF_ERROR(buffer.Write(std::vector(items, fill)));
      saxpy->buffers_.push_back(buffer);
    }
    const Function& function = saxpy->module_.Declare(
        "saxpy", {kF32, ConstArrayOf(kF32), ConstArrayOf(kF32), ArrayOf(kF32), kI32});
    FunctionBuilder b(function);
    const Expr i = b.Param(4);
    const Expr product = b.Mul(b.Param(0), b.Load(b.Param(1), i));
    b.Store(b.Param(3), i, b.Add(product, b.Load(b.Param(2), i)));
    b.Return();
    SUNDA_RETURN_IF_ERROR(b.Finish());
    SUNDA_ASSIGN_OR_RETURN(saxpy->kernel_, Kernel::Install(function, device));
    return saxpy;
  }

  absl::Status Launch() const {
    return kernel_->Launch(items_, kFactor, buffers_[0], buffers_[1], buffers_[2]);
  }

  // As the kernel in CUDA C takes them.
  std::vector<uint64_t> arguments() const {
    return {std::bit_cast<uint32_t>(kFactor), buffers_[0].address(), buffers_[1].address(),
            buffers_[2].address()};
  }

  // Gives the trial back, provided that it leaves the right answer.
  absl::StatusOr<Trial> Checked(Trial trial) const {
    SUNDA_RETURN_IF_ERROR(trial().status());
    std::vector<float> out(items_);
    SUNDA_RETURN_IF_ERROR(buffers_[2].Read(out));
    if (std::ranges::count(out, kFactor * 2 + 3) != items_) {
      return absl::InternalError("saxpy gave a wrong answer");
    }
    return trial;
  }

 private:
  int32_t items_ = 0;
  Module module_;
  std::vector<Buffer<float>> buffers_;
  std::optional<Kernel> kernel_;
};

absl::StatusOr<Trial> KernelTrial(const Gpu& gpu, int32_t items) {
  SUNDA_ASSIGN_OR_RETURN(const std::shared_ptr<Saxpy> saxpy, Saxpy::On(gpu.timed_device, items));
  return saxpy->Checked([=] { return gpu.timer.TimeKernels([&] { return saxpy->Launch(); }); });
}

// saxpy moves three floats for an item, and a copy moves each of its own twice.
absl::StatusOr<Trial> CopyTrial(const Gpu& gpu, int32_t items) {
  const size_t length = size_t{3} * items / 2;
  SUNDA_ASSIGN_OR_RETURN(const auto from, Buffer<float>::Allocate(gpu.device, length));
  SUNDA_ASSIGN_OR_RETURN(const auto to, Buffer<float>::Allocate(gpu.device, length));
  SUNDA_ASSIGN_OR_RETURN(const std::shared_ptr<cuda::Context> context,
                         cuda::Context::Open(gpu.timer.driver(), Target().sm));
  return [=]() -> absl::StatusOr<Seconds> {
    const cuda::Context::Scope scope(*context);
    SUNDA_RETURN_IF_ERROR(scope.status());
    return gpu.timer.TimeCopy(to.address(), from.address(), length * sizeof(float));
  };
}

absl::StatusOr<Trial> WarmLaunchTrial(const Gpu& gpu) {
  SUNDA_ASSIGN_OR_RETURN(const std::shared_ptr<Saxpy> saxpy, Saxpy::On(gpu.device, kFewItems));
  return saxpy->Checked([=] { return Time([&] { return saxpy->Launch(); }); });
}

absl::StatusOr<Trial> BareLaunchTrial(const Gpu& gpu) {
  SUNDA_ASSIGN_OR_RETURN(const std::shared_ptr<Saxpy> saxpy, Saxpy::On(gpu.device, kFewItems));
  SUNDA_ASSIGN_OR_RETURN(const std::shared_ptr<CudaC> peer, CudaC::Load(gpu.timer.driver()));
  return saxpy->Checked([=]() -> absl::StatusOr<Seconds> {
    const cuda::Context::Scope scope(peer->context());
    SUNDA_RETURN_IF_ERROR(scope.status());
    SUNDA_ASSIGN_OR_RETURN(const Runner launch,
                           peer->BareLaunch("saxpy", saxpy->arguments(), kFewItems));
    return Time(launch);
  });
}

}  // namespace

void AddResidentTables(Report& report, const std::string& group, const std::string& place,
                       const Gpu& gpu, bool is_small) {
  const auto add = [&](std::string_view row, const char* what, Preparation sunda,
                       Preparation driver) {
    Table& table = report.Add({
        .group = group,
        .title = place + " `saxpy` on buffers that stay there: " + what,
        .unit = "us",
        .columns = {"Sunda", "driver"},
        .ratios = {{"driver / Sunda", "Sunda", "driver"}},
    });
    report.Measure(table, row, "Sunda", std::move(sunda));
    report.Measure(table, row, "driver", std::move(driver));
  };
  const int32_t items = is_small ? kFewItems : kManyItems;
  add(
      "bandwidth", "the kernel, beside a copy that moves as many bytes.",
      [=] { return KernelTrial(gpu, items); }, [=] { return CopyTrial(gpu, items); });
  add(
      "launch", "a whole call over 256 items, beside `cuLaunchKernel` and a wait.",
      [=] { return WarmLaunchTrial(gpu); }, [=] { return BareLaunchTrial(gpu); });
}

}  // namespace sunda::bench
