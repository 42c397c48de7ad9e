#include "java/offload/jni/scope_host.h"

#include <algorithm>
#include <cstddef>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/status.h"
#include "runtime/heap/handle_table.h"

namespace sunda::offload {

ScopeHost::ScopeHost(java::JavaProgram& program, Host& shared, std::shared_ptr<Device> device)
    : ResidentHost(program), shared_(shared), device_(std::move(device)) {}

ScopeHost::~ScopeHost() {
  cache() = {};  // Its memory must go before the device.
  for (const Kept& kept : kept_) Release(kept.shape.array);
}

void ScopeHost::Keep(Value array) {
  if (Find(array) != nullptr) return;
  kept_.push_back({{Duplicate(array), ElementKind(array), Length(array)}});
}

ScopeHost::Kept* ScopeHost::Find(Value array) {
  const auto found = std::ranges::find_if(
      kept_, [&](const Kept& kept) { return SameObject(kept.shape.array, array); });
  return found != kept_.end() ? &*found : nullptr;
}

ResidentArray ScopeHost::FindResident(Value array) {
  const Kept* const kept = Find(array);
  if (kept == nullptr || kept->uploaded == nullptr) return {};
  return {kept->memory, static_cast<size_t>(SizeOf(kept->shape.element)),
          static_cast<size_t>(kept->shape.length)};
}

// Leaves it at home if the device uses the host's memory.
absl::Status ScopeHost::Upload(Kept& kept) {
  // The snapshot is on the host, since a scope's arrays may fill the device.
  StagedBuffer buffer({.has_snapshot = true});
  buffer.Add(kept.shape);
  if (kept.memory == nullptr) {
    SUNDA_ASSIGN_OR_RETURN(kept.memory, device_->Allocate(buffer.device_bytes()));
    if (kept.memory == nullptr) return absl::OkStatus();
  }
  SUNDA_RETURN_IF_ERROR(
      buffer.Upload(&shared_, [&](std::span<const std::byte> from, size_t offset) {
        return kept.memory->Write(from, offset);
      }));
  bytes_to_device_ += buffer.array_bytes();
  kept.uploaded = std::make_unique<StagedBuffer>(std::move(buffer));
  return absl::OkStatus();
}

absl::Status ScopeHost::Download(Kept& kept) {
  bytes_from_device_ += kept.uploaded->array_bytes();
  return kept.uploaded->WriteBack(&shared_, [&](std::span<std::byte> to, size_t offset) {
    return kept.memory->Read(to, offset);
  });
}

void ScopeHost::BringHome() {
  cache().Flush();
  for (Kept& kept : kept_) {
    const absl::Status status =
        std::exchange(kept.is_written, false) ? Download(kept) : absl::OkStatus();
    cache().status().Update(status);
    // After a loss it stays resident, so that the interpreter stops at its stale elements.
    if (cache().status().ok()) kept.uploaded.reset();
  }
}

absl::Status ScopeHost::status() {
  if (cache().status().ok()) return absl::OkStatus();
  return absl::DataLossError(absl::StrCat(cache().status().message(),
                                          "\n  what kernels wrote to a resident array is lost"));
}

void ScopeHost::TakeCounts(uint64_t& bytes_to_device, uint64_t& bytes_from_device) {
  cache().TakeCounts(bytes_to_device, bytes_from_device);
  bytes_to_device += std::exchange(bytes_to_device_, 0);
  bytes_from_device += std::exchange(bytes_from_device_, 0);
}

absl::Status ScopeHost::Pin(std::span<PinnedArray> arrays) {
  SUNDA_RETURN_IF_ERROR(status());
  for (const PinnedArray& array : arrays) {
    Kept* const kept = Find(array.array);
    if (kept != nullptr && kept->uploaded == nullptr) SUNDA_RETURN_IF_ERROR(Upload(*kept));
  }
  return ResidentHost::Pin(arrays);
}

// Java's own table would copy small arrays from the host, and never ask to pin them.
std::unique_ptr<ObjectTable> ScopeHost::NewObjectTable() {
  return std::make_unique<HandleTable>(*this);
}

Completion ScopeHost::UpdateElement(Value array, int32_t index, Kind kind, AtomicUpdate update) {
  return FindResident(array).memory != nullptr
             ? ResidentHost::UpdateElement(array, index, kind, update)
             : shared_.UpdateElement(array, index, kind, update);
}

Completion ScopeHost::Call(const Method& method, std::span<const Value> arguments) {
  BringHome();
  return JavaHost::Call(method, arguments);
}

Completion ScopeHost::CallVirtual(const Method& method, std::span<const Value> arguments) {
  BringHome();
  return JavaHost::CallVirtual(method, arguments);
}

Completion ScopeHost::Initialize(const Class& type) {
  BringHome();
  return JavaHost::Initialize(type);
}

}  // namespace sunda::offload
