#include "java/offload/jni/resident_host.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/status.h"
#include "runtime/heap/handle_table.h"

namespace sunda::offload {
namespace {

std::vector<PinnedArray> AtHome(std::span<const PinnedArray> arrays) {
  std::vector<PinnedArray> at_home;
  std::ranges::copy_if(arrays, std::back_inserter(at_home),
                       [](const PinnedArray& array) { return array.resident == 0; });
  return at_home;
}

}  // namespace

ResidentHost::ResidentHost(java::JavaProgram& program, Host& shared, std::shared_ptr<Device> device)
    : JavaHost(program), shared_(shared), device_(std::move(device)) {}

ResidentHost::~ResidentHost() {
  for (const Kept& kept : kept_) Release(kept.shape.array);
}

void ResidentHost::Keep(Value array) {
  if (Find(array) == nullptr)
    kept_.push_back({{Duplicate(array), ElementKind(array), Length(array)}});
}

ResidentHost::Kept* ResidentHost::Find(Value array) {
  const auto found = std::ranges::find_if(
      kept_, [&](const Kept& kept) { return SameObject(kept.shape.array, array); });
  return found != kept_.end() ? &*found : nullptr;
}

// Leaves it at home if the device uses the host's memory.
absl::Status ResidentHost::Upload(Kept& kept) {
  // The snapshot is on the host, since a scope's arrays may fill the device.
  StagedBuffer buffer = StagedBuffer::WithSnapshot(/*max_host_bytes=*/SIZE_MAX);
  buffer.Add(kept.shape);
  if (kept.memory == nullptr) {
    SUNDA_ASSIGN_OR_RETURN(kept.memory, device_->Allocate(buffer.device_bytes()));
    if (kept.memory == nullptr) return absl::OkStatus();
  }
  SUNDA_RETURN_IF_ERROR(buffer.Upload(shared_, [&](std::span<const std::byte> from, size_t offset) {
    return kept.memory->Write(from, offset);
  }));
  bytes_to_device_ += buffer.array_bytes();
  kept.uploaded = std::make_unique<StagedBuffer>(std::move(buffer));
  return absl::OkStatus();
}

absl::Status ResidentHost::Download(Kept& kept) {
  bytes_from_device_ += kept.uploaded->array_bytes();
  return kept.uploaded->WriteBack(shared_, [&](std::span<std::byte> to, size_t offset) {
    return kept.memory->Read(to, offset);
  });
}

void ResidentHost::Recall(Kept* kept) {
  if (kept == nullptr) return;
  if (std::exchange(kept->is_written, false)) {
    if (const absl::Status status = Download(*kept); !status.ok()) {
      status_.Update(absl::DataLossError(
          absl::StrCat(status.message(), "\n  what kernels wrote to a resident array is lost")));
    }
  }
  kept->uploaded.reset();
}

void ResidentHost::RecallAll() {
  for (Kept& kept : kept_) Recall(&kept);
}

absl::Status ResidentHost::BringHome() {
  RecallAll();
  return status_;
}

void ResidentHost::TakeCounts(uint64_t& bytes_to_device, uint64_t& bytes_from_device) {
  bytes_to_device += std::exchange(bytes_to_device_, 0);
  bytes_from_device += std::exchange(bytes_from_device_, 0);
}

absl::Status ResidentHost::Pin(std::span<PinnedArray> arrays) {
  SUNDA_RETURN_IF_ERROR(status_);
  for (PinnedArray& array : arrays) {
    array.resident = 0;
    Kept* kept = Find(array.array);
    if (kept != nullptr && kept->uploaded == nullptr) SUNDA_RETURN_IF_ERROR(Upload(*kept));
    if (kept == nullptr || kept->uploaded == nullptr) continue;
    array.resident = kept->memory->address();
  }
  std::vector<PinnedArray> at_home = AtHome(arrays);
  SUNDA_RETURN_IF_ERROR(JavaHost::Pin(at_home));
  auto pinned = at_home.begin();
  for (PinnedArray& array : arrays) {
    if (array.resident == 0) array = *pinned++;
  }
  return absl::OkStatus();
}

void ResidentHost::Unpin(std::span<const PinnedArray> arrays) {
  JavaHost::Unpin(AtHome(arrays));
  for (const PinnedArray& array : arrays) {
    if (array.resident != 0 && array.writes) Find(array.array)->is_written = true;
  }
}

// Java's own table would copy small arrays from the host, and never ask to pin them.
std::unique_ptr<ObjectTable> ResidentHost::NewObjectTable() {
  return std::make_unique<HandleTable>(*this);
}

bool ResidentHost::Reach(Value array, int32_t /*index*/) {
  Kept* kept = Find(array);
  Recall(kept);
  return kept == nullptr || status_.ok();
}

Completion ResidentHost::Call(const Method& method, std::span<const Value> arguments) {
  RecallAll();
  return JavaHost::Call(method, arguments);
}

Completion ResidentHost::CallVirtual(const Method& method, std::span<const Value> arguments) {
  RecallAll();
  return JavaHost::CallVirtual(method, arguments);
}

Completion ResidentHost::Initialize(const Class& type) {
  RecallAll();
  return JavaHost::Initialize(type);
}

}  // namespace sunda::offload
