// Finds and opens devices. To have the simulators too, a binary depends on the target that
// `sunda_devices` in runtime/devices.bzl makes.

#ifndef SUNDA_RUNTIME_DISCOVERY_H_
#define SUNDA_RUNTIME_DISCOVERY_H_

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "runtime/device.h"

namespace sunda {

struct DeviceInfo {
  std::string name;
  bool is_simulator = false;
  bool is_available = false;
  std::string description;  // What the device is, or exactly why it is not available.
};

// Every kind of device, best first, whether or not this machine has it. Opens none.
std::vector<std::string> DeviceNames();

// Tries each of them.
std::vector<DeviceInfo> ListDevices();

// "auto" is the best available device that is not a simulator. An unknown name gives
// kInvalidArgument, and a device that this machine lacks gives kUnavailable with the reason.
absl::StatusOr<std::shared_ptr<Device>> OpenDevice(std::string_view name);

}  // namespace sunda

#endif  // SUNDA_RUNTIME_DISCOVERY_H_
