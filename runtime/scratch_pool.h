// Working memory that calls on any thread reuse, without a lock.
//
// A thread looks first in the slot that its id hashes to, so threads rarely share a cache line.

#ifndef SUNDA_RUNTIME_SCRATCH_POOL_H_
#define SUNDA_RUNTIME_SCRATCH_POOL_H_

#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace sunda {

inline constexpr size_t kCacheLineBytes = 64;

template <typename T>
class ScratchPool {
 public:
  // A T that nobody else has, in the state in which its last user left it.
  class Lease {
   public:
    explicit Lease(ScratchPool& pool) : pool_(pool), scratch_(pool.Take()) {}
    ~Lease() { pool_.Give(scratch_); }
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;

    T& operator*() const { return *scratch_; }
    T* operator->() const { return scratch_; }

   private:
    ScratchPool& pool_;
    T* scratch_;
  };

  // Keeps at least `capacity` of them.
  explicit ScratchPool(size_t capacity) : slots_(std::bit_ceil(capacity)) {}
  ~ScratchPool() {
    for (Slot& slot : slots_) delete slot.scratch.load();
  }

 private:
  struct alignas(kCacheLineBytes) Slot {
    std::atomic<T*> scratch = nullptr;
  };

  std::atomic<T*>& SlotAt(size_t probe) {
    constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
    const uint64_t home = std::bit_cast<uint64_t>(__builtin_thread_pointer()) * kGoldenRatio >> 40;
    return slots_[(home + probe) & (slots_.size() - 1)].scratch;
  }

  T* Take() {
    for (size_t probe = 0; probe < slots_.size(); ++probe) {
      std::atomic<T*>& slot = SlotAt(probe);
      if (slot.load(std::memory_order_relaxed) == nullptr) continue;
      if (T* scratch = slot.exchange(nullptr, std::memory_order_acquire)) return scratch;
    }
    return new T;
  }

  void Give(T* scratch) {
    for (size_t probe = 0; probe < slots_.size(); ++probe) {
      T* empty = nullptr;
      if (SlotAt(probe).compare_exchange_strong(empty, scratch, std::memory_order_release)) return;
    }
    delete scratch;
  }

  std::vector<Slot> slots_;
};

}  // namespace sunda

#endif  // SUNDA_RUNTIME_SCRATCH_POOL_H_
