#include "runtime/gpu/changes.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstdint>
#include <cstring>

#include "runtime/support/element_type.h"

namespace sunda {
namespace {

template <typename T>
bool Differs(const std::byte* a, const std::byte* b) {
  return std::memcmp(a, b, sizeof(T)) != 0;
}

// Goes by blocks, which mostly have changed either entirely or not at all.
template <typename T>
void StoreChanges(const std::byte* before, const std::byte* after, std::byte* to, size_t bytes) {
  constexpr size_t kBlockBytes = 512;
  for (size_t begin = 0; begin < bytes; begin += kBlockBytes) {
    const size_t end = std::min(begin + kBlockBytes, bytes);
    if (std::memcmp(before + begin, after + begin, end - begin) == 0) continue;
    T unchanged = 0;
    for (size_t at = begin; at < end; at += sizeof(T)) {
      unchanged |= Differs<T>(before + at, after + at) ? 0 : 1;
    }
    if (unchanged == 0) {
      std::memcpy(to + begin, after + begin, end - begin);
      continue;
    }
    for (size_t at = begin; at < end; at += sizeof(T)) {
      if (Differs<T>(before + at, after + at)) std::memcpy(to + at, after + at, sizeof(T));
    }
  }
}

template <typename T>
void AddChanges(const std::byte* before, const std::byte* after, std::byte* to, size_t bytes) {
  for (size_t at = 0; at < bytes; at += sizeof(T)) {
    T old;
    T now;
    std::memcpy(&old, before + at, sizeof(T));
    std::memcpy(&now, after + at, sizeof(T));
    if (now != old) std::atomic_ref(*reinterpret_cast<T*>(to + at)).fetch_add(now - old);
  }
}

}  // namespace

void ApplyChanges(const std::byte* before, const std::byte* after, std::byte* to, size_t bytes,
                  size_t element_bytes, bool only_adds) {
  const size_t skipped = -std::bit_cast<uintptr_t>(to) % element_bytes;
  const size_t whole = (bytes - skipped) / element_bytes * element_bytes;
  WithElementType(element_bytes, [&]<typename T>(T) {
    (only_adds ? AddChanges<T> : StoreChanges<T>)(before + skipped, after + skipped, to + skipped,
                                                  whole);
  });
}

}  // namespace sunda
