#include "runtime/discovery.h"

#include <optional>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "runtime/cpu/cpu_device.h"
#include "runtime/cuda/cuda_device.h"
#include "runtime/hsa/hsa_device.h"

namespace sunda {
namespace {

using Opened = absl::StatusOr<std::shared_ptr<Device>>;

class InterpreterDevice final : public Device {
 public:
  std::string_view name() const override { return "interp"; }
  std::string description() const override { return "the reference interpreter, on one thread"; }
  std::optional<Target> target() const override { return std::nullopt; }
  absl::StatusOr<std::unique_ptr<Kernel>> Load(const CompilationResult& /*compiled*/) override {
    return absl::InvalidArgumentError("the interpreter runs no compiled code");
  }
};

struct DeviceKind {
  const char* name;
  bool is_simulator;
  Opened (*open)();
};

// Best first. The interpreter always opens, so "auto" never gets as far as a simulator.
constexpr DeviceKind kDeviceKinds[] = {
    {"cuda", false, [] { return OpenCudaDevice("cuda", "libcuda.so.1"); }},
    {"hsa", false, [] { return hsa::Open("hsa", "libhsa-runtime64.so.1"); }},
    {"cpu", false, [] { return OpenCpuDevice(AvailableCpuCount()); }},
    {"cpu-avx2", false, [] { return OpenCpuDevice(AvailableCpuCount(), /*only_avx2=*/true); }},
    {"interp", false, []() -> Opened { return std::make_shared<InterpreterDevice>(); }},
    {"cuda-sim", true, [] { return OpenCudaDevice("cuda-sim", "libsunda_cuda_sim.so"); }},
    {"hsa-sim", true, [] { return hsa::OpenSimulator("hsa-sim", "libsunda_hsa_sim.so"); }},
};

}  // namespace

std::vector<std::string> DeviceNames() {
  std::vector<std::string> names;
  for (const DeviceKind& kind : kDeviceKinds) names.emplace_back(kind.name);
  return names;
}

std::vector<DeviceInfo> ListDevices() {
  std::vector<DeviceInfo> devices;
  for (const DeviceKind& kind : kDeviceKinds) {
    const Opened device = kind.open();
    devices.push_back(
        {kind.name, kind.is_simulator, device.ok(),
         device.ok() ? (*device)->description() : std::string(device.status().message())});
  }
  return devices;
}

absl::StatusOr<std::shared_ptr<Device>> OpenDevice(std::string_view name) {
  for (const DeviceKind& kind : kDeviceKinds) {
    if (name != "auto" && name != kind.name) continue;
    Opened device = kind.open();
    if (device.ok()) return device;
    if (name == "auto") continue;
    return absl::UnavailableError(
        absl::StrCat("device ", kind.name, " is not available: ", device.status().message()));
  }
  return absl::InvalidArgumentError(absl::StrCat("unknown device '", std::string(name),
                                                 "'; choose auto, ",
                                                 absl::StrJoin(DeviceNames(), ", ")));
}

}  // namespace sunda
