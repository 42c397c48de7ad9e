#include "simulators/hsa/packet.h"

#include <cstddef>
#include <cstdint>
#include <iterator>

namespace sunda::hsa_sim {
namespace {

const char* CheckHeader(uint16_t header) {
  const auto field = [&](int offset, int width) { return header >> offset & ((1 << width) - 1); };
  if (field(HSA_PACKET_HEADER_TYPE, HSA_PACKET_HEADER_WIDTH_TYPE) !=
      HSA_PACKET_TYPE_KERNEL_DISPATCH) {
    return "its type is not kernel dispatch";
  }
  // A GPU would run it, but might miss the host's writes or hide its own.
  constexpr int kWidth = HSA_PACKET_HEADER_WIDTH_ACQUIRE_FENCE_SCOPE;
  if (field(HSA_PACKET_HEADER_ACQUIRE_FENCE_SCOPE, kWidth) != HSA_FENCE_SCOPE_SYSTEM ||
      field(HSA_PACKET_HEADER_RELEASE_FENCE_SCOPE, kWidth) != HSA_FENCE_SCOPE_SYSTEM) {
    return "its fences do not have system scope";
  }
  if (header >> (HSA_PACKET_HEADER_RELEASE_FENCE_SCOPE + kWidth) != 0) {
    return "reserved bits of its header are set";
  }
  return nullptr;
}

const char* CheckGeometry(const hsa_kernel_dispatch_packet_t& packet) {
  const int dimensions = packet.setup;
  if (dimensions < 1 || dimensions > 3) return "it does not have 1 to 3 dimensions";
  const uint64_t group[] = {packet.workgroup_size_x, packet.workgroup_size_y,
                            packet.workgroup_size_z};
  const uint64_t grid[] = {packet.grid_size_x, packet.grid_size_y, packet.grid_size_z};
  for (int d = 0; d < 3; ++d) {
    if (group[d] == 0 || grid[d] < group[d]) return "a work-group is empty or exceeds the grid";
    if (d >= dimensions && grid[d] != 1) return "an unused dimension is not 1";
  }
  if (group[0] * group[1] * group[2] > kMaxWorkgroupSize) return "its work-groups are too large";
  if (grid[0] * grid[1] > kMaxGridSize / grid[2]) return "its grid is too large";
  return nullptr;
}

const char* CheckSegments(const Runtime& runtime, const Kernel& kernel,
                          const hsa_kernel_dispatch_packet_t& packet) {
  if (packet.private_segment_size < kernel.private_bytes) return "its private segment is too small";
  if (packet.group_segment_size < kernel.group_bytes) return "its group segment is too small";
  if (kernel.kernarg_bytes == 0) return nullptr;

  const auto address = reinterpret_cast<uintptr_t>(packet.kernarg_address);
  if (address % kernel.kernarg_alignment != 0) return "its kernargs are misaligned";
  const auto after =
      runtime.allocations.upper_bound(static_cast<std::byte*>(packet.kernarg_address));
  if (after != runtime.allocations.begin()) {
    const auto& [start, bytes] = *std::prev(after);
    if (address + kernel.kernarg_bytes <= reinterpret_cast<uintptr_t>(start) + bytes.size()) {
      return nullptr;
    }
  }
  return "its kernargs do not lie within an allocation of the kernarg region";
}

}  // namespace

const char* FindMistake(const Runtime& runtime, const hsa_kernel_dispatch_packet_t& packet) {
  if (const char* mistake = CheckHeader(packet.header)) return mistake;
  if (const char* mistake = CheckGeometry(packet)) return mistake;
  if (packet.reserved0 != 0 || packet.reserved2 != 0) return "a reserved field is not 0";
  const uint64_t signal = packet.completion_signal.handle;
  if (signal != 0 && !runtime.signals.contains(signal)) return "its completion signal is not live";
  const auto kernel = runtime.kernels.find(packet.kernel_object);
  if (kernel == runtime.kernels.end() ||
      !runtime.executables.at(kernel->second.executable).frozen) {
    return "its kernel object is not in a frozen executable";
  }
  return CheckSegments(runtime, kernel->second.code, packet);
}

}  // namespace sunda::hsa_sim
