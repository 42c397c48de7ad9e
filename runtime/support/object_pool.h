// Objects, such as buffers, that calls on any thread reuse, without a lock.
//
// A thread looks first in the slot that its id hashes to, so threads rarely share a cache line.

#ifndef SUNDA_RUNTIME_SUPPORT_OBJECT_POOL_H_
#define SUNDA_RUNTIME_SUPPORT_OBJECT_POOL_H_

#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace sunda {

inline constexpr size_t kCacheLineBytes = 64;

template <typename T>
class ObjectPool {
 public:
  // A T that nobody else has, in the state in which its last user left it.
  class Lease {
   public:
    explicit Lease(ObjectPool& pool) : pool_(pool), object_(pool.Take()) {}
    ~Lease() { pool_.Give(object_); }
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;

    T& operator*() const { return *object_; }
    T* operator->() const { return object_; }

   private:
    ObjectPool& pool_;
    T* object_;
  };

  // Keeps at least `capacity` of them.
  explicit ObjectPool(size_t capacity) : slots_(std::bit_ceil(capacity)) {}
  ~ObjectPool() {
    for (Slot& slot : slots_) delete slot.object.load();
  }

 private:
  struct alignas(kCacheLineBytes) Slot {
    std::atomic<T*> object = nullptr;
  };

  std::atomic<T*>& SlotAt(size_t probe) {
    constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
    const uint64_t home = std::bit_cast<uint64_t>(__builtin_thread_pointer()) * kGoldenRatio >> 40;
    return slots_[(home + probe) & (slots_.size() - 1)].object;
  }

  T* Take() {
    for (size_t probe = 0; probe < slots_.size(); ++probe) {
      std::atomic<T*>& slot = SlotAt(probe);
      if (slot.load(std::memory_order_relaxed) == nullptr) continue;
      if (T* object = slot.exchange(nullptr, std::memory_order_acquire)) return object;
    }
    return new T;
  }

  void Give(T* object) {
    for (size_t probe = 0; probe < slots_.size(); ++probe) {
      T* empty = nullptr;
      if (SlotAt(probe).compare_exchange_strong(empty, object, std::memory_order_release)) return;
    }
    delete object;
  }

  std::vector<Slot> slots_;
};

}  // namespace sunda

#endif  // SUNDA_RUNTIME_SUPPORT_OBJECT_POOL_H_
