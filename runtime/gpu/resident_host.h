// Lets a host keep some of its arrays in a device's memory between launches.
//
// While an array is resident, the device has its only valid elements. Kernels use them there, and
// the interpreter goes through a PageCache, which is flushed before the next kernel starts. Both
// the library's buffers and Java's residency scopes are this; a subclass only says which arrays are
// resident.

#ifndef SUNDA_RUNTIME_GPU_RESIDENT_HOST_H_
#define SUNDA_RUNTIME_GPU_RESIDENT_HOST_H_

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <iterator>
#include <span>

#include "absl/container/inlined_vector.h"
#include "absl/status/status.h"
#include "base/status.h"
#include "runtime/gpu/page_cache.h"
#include "runtime/host.h"

namespace sunda {

// `Base` is the Host that has the other arrays.
template <typename Base>
class ResidentHost : public Base {
 public:
  using Base::Base;

  bool IsResident(Value array) override { return FindResident(array).memory != nullptr; }

  bool Reach(Value array, int32_t index) override {
    return CachedElement(array, index, /*writes=*/false) == nullptr || cache_.status().ok();
  }

  Value LoadElement(Value array, int32_t index, Kind kind) override {
    const std::byte* const element = CachedElement(array, index, /*writes=*/false);
    if (element == nullptr) return Base::LoadElement(array, index, kind);
    uint64_t raw = 0;
    std::memcpy(&raw, element, SizeOf(kind));
    return Value::Stored(kind, raw);
  }

  Completion StoreElement(Value array, int32_t index, Kind kind, Value value) override {
    std::byte* const element = CachedElement(array, index, /*writes=*/true);
    if (element == nullptr) return Base::StoreElement(array, index, kind, value);
    std::memcpy(element, &value.bits, SizeOf(kind));
    return {};
  }

  // No kernel of this launch is running, so the update of a cached element is atomic for it.
  Completion UpdateElement(Value array, int32_t index, Kind kind, AtomicUpdate update) override {
    if (FindResident(array).memory == nullptr) {
      return Base::UpdateElement(array, index, kind, update);
    }
    const Value old = LoadElement(array, index, kind);
    if (update.sort == AtomicUpdate::kAdd) update.value.bits += old.bits;
    if (update.sort != AtomicUpdate::kCompareExchange || old == update.expected) {
      StoreElement(array, index, kind, update.value);
    }
    return {old};
  }

  absl::Status Pin(std::span<PinnedArray> arrays) override {
    cache_.Flush();
    if (!cache_.status().ok()) return absl::DataLossError(cache_.status().message());
    for (PinnedArray& array : arrays) {
      const ResidentArray found = FindResident(array.array);
      if (found.memory != nullptr) SUNDA_RETURN_IF_ERROR(found.memory->WaitForOwner());
      array.resident = found.memory != nullptr ? found.memory->address() : 0;
    }
    if (std::ranges::all_of(arrays, IsOnHost)) return Base::Pin(arrays);
    Arrays on_host = OnHost(arrays);
    SUNDA_RETURN_IF_ERROR(Base::Pin({on_host.data(), on_host.size()}));
    const PinnedArray* pinned = on_host.data();
    for (PinnedArray& array : arrays) {
      if (IsOnHost(array)) array = *pinned++;
    }
    return absl::OkStatus();
  }

  void Unpin(std::span<const PinnedArray> arrays) override {
    if (std::ranges::all_of(arrays, IsOnHost)) return Base::Unpin(arrays);
    const Arrays on_host = OnHost(arrays);
    Base::Unpin({on_host.data(), on_host.size()});
    for (const PinnedArray& array : arrays) {
      if (!IsOnHost(array) && array.writes) NoteWritten(array.array);
    }
  }

 protected:
  // It must be flushed before anything but a kernel or the interpreter uses a resident array.
  PageCache& cache() { return cache_; }

 private:
  using Arrays = absl::InlinedVector<PinnedArray, 8>;

  // Its `memory` is null unless the array is resident now.
  virtual ResidentArray FindResident(Value array) = 0;
  // A kernel or the interpreter may have changed that resident array.
  virtual void NoteWritten(Value /*array*/) {}

  static bool IsOnHost(const PinnedArray& array) { return array.resident == 0; }
  static Arrays OnHost(std::span<const PinnedArray> arrays) {
    Arrays on_host;
    std::ranges::copy_if(arrays, std::back_inserter(on_host), IsOnHost);
    return on_host;
  }

  // Null unless the array is resident.
  std::byte* CachedElement(Value array, int32_t index, bool writes) {
    const ResidentArray found = FindResident(array);
    if (found.memory == nullptr) return nullptr;
    if (writes) NoteWritten(array);
    return cache_.ElementAt(found, index, writes);
  }

  PageCache cache_;
};

}  // namespace sunda

#endif  // SUNDA_RUNTIME_GPU_RESIDENT_HOST_H_
