#include "simulators/hsa/finalizer.h"

#include <dlfcn.h>
#include <elf.h>

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <deque>
#include <mutex>
#include <optional>
#include <string_view>
#include <vector>

#include "base/external_tool.h"
#include "base/status.h"

namespace sunda::hsa_sim {
namespace {

// What gccbrig records about each function, in the ELF section "phsa.desc.NAME".
struct [[gnu::packed]] Descriptor {
  uint8_t is_kernel;
  uint32_t group_bytes;
  uint32_t private_bytes;
  uint32_t kernarg_bytes;
  uint16_t kernarg_alignment;
};
constexpr std::string_view kDescriptorPrefix = "phsa.desc.";

// What libhsail-rt takes to start a kernel. It installs no header.
struct LaunchData {
  hsa_kernel_dispatch_packet_t* packet;
  uint64_t packet_id;
  uint64_t filled_by_libhsail[11];
  void* kernargs;
};

constexpr uint32_t kLeastKernargAlignment = 16;
// About 300 instructions, for which -O1 takes 70 ms and -O0 40. At 4,000 it is 2,000 ms and 200.
constexpr size_t kMostBytesToOptimize = 20'000;
constexpr size_t kRememberedPrograms = 8;
constexpr char kLibrary[] = "kernels.so";

template <typename T>
T ReadAt(const std::string& bytes, size_t offset) {
  T value;
  std::memcpy(&value, bytes.data() + offset, sizeof value);
  return value;
}

CodeObject FindKernels(const std::string& elf, const std::shared_ptr<void>& library) {
  const auto header = ReadAt<Elf64_Ehdr>(elf, 0);
  const auto section = [&](size_t index) {
    return ReadAt<Elf64_Shdr>(elf, header.e_shoff + index * header.e_shentsize);
  };
  const char* names = elf.data() + section(header.e_shstrndx).sh_offset;
  CodeObject kernels;
  for (size_t index = 0; index < header.e_shnum; ++index) {
    const std::string_view section_name = names + section(index).sh_name;
    if (!section_name.starts_with(kDescriptorPrefix)) continue;
    const auto descriptor = ReadAt<Descriptor>(elf, section(index).sh_offset);
    const std::string name(section_name.substr(kDescriptorPrefix.size()));
    void* entry = dlsym(library.get(), name.c_str());
    if (descriptor.is_kernel == 0 || entry == nullptr) continue;
    kernels["&" + name] = {
        .library = library,
        .entry = entry,
        .group_bytes = descriptor.group_bytes,
        .private_bytes = descriptor.private_bytes,
        .kernarg_bytes = (descriptor.kernarg_bytes + 15) / 16 * 16,  // As hsa.h promises.
        .kernarg_alignment =
            std::max(uint32_t{descriptor.kernarg_alignment}, kLeastKernargAlignment),
    };
  }
  return kernels;
}

// Leaves kLibrary in `folder`, and returns its bytes.
absl::StatusOr<std::string> Compile(std::span<const std::string> brig_modules,
                                    const ToolFolder& folder) {
  const std::optional<std::string> tool = FindTool(kFinalizerTool);
  if (!tool) return absl::NotFoundError(std::string(kFinalizerTool) + " is not on PATH");

  std::vector<std::string> command = {
      *tool,
      // HSAIL's meaning: nothing fuses, integers wrap, and memory has no type.
      "-ffp-contract=off", "-fwrapv", "-fno-strict-aliasing", "-fno-math-errno",
      // With FMA instructions, GCC turns -fma(a, b, c) into one that gives the other zero.
      "-march=x86-64-v2",
      // A kernel's name means the kernel, whatever else in the process has that name.
      "-Wl,-Bsymbolic",
      // libhsail-rt uses libm without saying so.
      "-nostdlib", "-Wl,--no-as-needed", "-l:libm.so.6", "-shared", "-fPIC", "-pipe", "-o",
      kLibrary};
  size_t bytes = 0;
  for (const std::string& module : brig_modules) {
    command.push_back("module" + std::to_string(&module - brig_modules.data()) + ".brig");
    SUNDA_RETURN_IF_ERROR(folder.Write(command.back(), module));
    bytes += module.size();
  }
  command.emplace_back(bytes <= kMostBytesToOptimize ? "-O1" : "-O0");
  SUNDA_RETURN_IF_ERROR(folder.Run(std::move(command)).status());
  return folder.Read(kLibrary);
}

// The same, but as a driver does, it remembers the latest results.
absl::StatusOr<std::string> CompileOrRecall(std::span<const std::string> brig_modules,
                                            const ToolFolder& folder) {
  struct Compiled {
    std::vector<std::string> modules;
    std::string elf;
  };
  static std::mutex mutex;
  static auto& latest = *new std::deque<Compiled>;  // Never destroyed, like the runtime.
  std::unique_lock lock(mutex);
  for (const Compiled& compiled : latest) {
    if (!std::ranges::equal(compiled.modules, brig_modules)) continue;
    SUNDA_RETURN_IF_ERROR(folder.Write(kLibrary, compiled.elf));
    return compiled.elf;
  }
  lock.unlock();
  SUNDA_ASSIGN_OR_RETURN(std::string elf, Compile(brig_modules, folder));
  lock.lock();
  latest.push_front({{brig_modules.begin(), brig_modules.end()}, elf});
  if (latest.size() > kRememberedPrograms) latest.pop_back();
  return elf;
}

}  // namespace

void Kernel::Run(hsa_kernel_dispatch_packet_t packet, uint64_t packet_id) const {
  std::vector<std::byte> group_segment(packet.group_segment_size);
  LaunchData data = {.packet = &packet, .packet_id = packet_id, .kernargs = packet.kernarg_address};
  reinterpret_cast<void (*)(LaunchData*, void*)>(entry)(&data, group_segment.data());
}

absl::StatusOr<CodeObject> Finalize(std::span<const std::string> brig_modules) {
  SUNDA_ASSIGN_OR_RETURN(const ToolFolder folder, ToolFolder::Create());
  SUNDA_ASSIGN_OR_RETURN(const std::string elf, CompileOrRecall(brig_modules, folder));
  void* library = dlopen(folder.PathOf(kLibrary).c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) return absl::InternalError(dlerror());
  return FindKernels(elf, std::shared_ptr<void>(library, dlclose));
}

}  // namespace sunda::hsa_sim
