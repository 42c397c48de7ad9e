// What a kernel sees of the host's heap during one round: its parameters, the arrays that are
// pinned for it, and the image of its launch heap if it has one. See abi/heap_layout.h.
//
// In order: Gather; pin the arrays; the device calls ReserveScratch and Pack, and runs the kernel;
// unpin; WriteBack; Clear. Gather and the last two call the host, and so does Publish, which may
// come while the kernel has paused.

#ifndef SUNDA_RUNTIME_HEAP_LAUNCH_HEAP_H_
#define SUNDA_RUNTIME_HEAP_LAUNCH_HEAP_H_

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "compiler/result.h"
#include "runtime/heap/array_list.h"
#include "runtime/heap/class_table.h"
#include "runtime/heap/gathered_heap.h"
#include "runtime/heap/new_objects.h"
#include "runtime/host.h"

namespace sunda {

// Whether the kernel can reach a record, or has updates that may have to be deferred. If not, its
// only objects are arrays that it gets the elements of.
bool NeedsRecords(const KernelInterface& kernel);

// Reused from launch to launch, so that a warm one that needs no records does not allocate.
class LaunchHeap {
 public:
  // `classes` is the kernel's, or null if it needs no records. `steps` are the prologue's values.
  // The arena gets `arena_bytes`, or what there is room for.
  //
  // `max_bytes`, unless it is zero, limits all that the launch takes for objects, up to the end of
  // WriteBack. The error past it is kResourceExhausted, and comes before the memory or the time is
  // spent. The arena and scratch memory get what is left, but never less than one item's.
  absl::Status Gather(const CompilationResult& compiled, ClassTable* classes, const Method& method,
                      std::span<const Value> steps, uint64_t arena_bytes, Host& host,
                      uint64_t max_bytes = 0);
  // If not, the kernel must not run: see HeapLayout::reads_apart_from_writes.
  bool suits_kernel() const { return !has_records_ || gathered_->suits_kernel; }
  // Whether an item that has run in part can run again from its start, and nothing shows it: the
  // launch reads nothing that it may write, and makes no atomic or volatile update. The items' own
  // new objects do not count. It calls the host, so not while arrays are pinned, or after Clear.
  bool items_can_repeat() const;
  // Whether the class table grew.
  bool met_new_class() const { return met_new_class_; }

  // The arrays whose elements the kernel may touch outside the image, and in the same order what it
  // does with them.
  std::span<PinnedArray> arrays() { return arrays_.arrays; }
  std::span<ArrayUse> uses() { return arrays_.uses; }

  // Null if the kernel needs no records.
  const GatheredHeap* records() const { return has_records_ ? &*gathered_ : nullptr; }
  uint64_t arena_bytes() const {
    return has_records_ ? gathered_->arena_end - gathered_->arena_begin : 0;
  }
  // Whether the arena is smaller than Gather was asked for, so that asking for more is of no use.
  bool arena_is_capped() const { return has_records_ && arena_is_capped_; }
  // What the kernel has asked for, which may be more than there is. Only if there is an arena.
  uint64_t arena_used() const;

  // The most scratch memory that there is room for.
  uint32_t scratch_room() const;
  // Completes the image, and returns the offset of its scratch memory. Each call is the same.
  absl::StatusOr<uint32_t> ReserveScratch(uint64_t bytes);

  // Lays out the parameters and gives records the addresses of their elements, once the arrays have
  // theirs. `address` is where the device will have the image.
  void Pack(const KernelInterface& kernel, std::span<const Value> steps, uint64_t address);
  // They start with a LaunchHeader, which is the device's to fill.
  std::span<std::byte> parameters() { return parameters_; }

  // Whether the kernel makes atomic or volatile updates that other threads see only through Publish
  // and WriteBack.
  bool defers_updates() const { return has_records_ && !gathered_->updates.empty(); }
  // Writes back what a kernel on the CPU has done so far, while all its threads have paused and
  // nothing is pinned. It does nothing if there is no new update; if the kernel updates objects of
  // its own making that others can reach; if the host may have no room for the new objects; or if
  // it would take more than a fifth of the time. After an error the kernel must not go on.
  absl::Status Publish();
  // If so, the round may have changed the host's objects, and can no longer be forgotten.
  bool has_published() const { return has_published_; }

  // See runtime/heap/write_back.h. It writes what Publish has not, and counts both. Its errors do
  // not allow for `has_published`.
  absl::StatusOr<uint64_t> WriteBack(NewObjects objects, std::span<uint32_t> roots,
                                     std::span<const Value> steps, Host& host);
  // For a root of WriteBack: null, or a handle of the caller's own.
  Value NewHandle(ObjectId object) {
    return object == 0 ? Value() : gathered_->table().NewHandle(object);
  }

  // Lets go of the host's objects.
  void Clear();

 private:
  void ListArrays(const CompilationResult& compiled, const Method& method,
                  std::span<const Value> steps, Host& host);
  uint32_t FindOrAddArray(Value array, Kind declared_element, Host& host);
  absl::Status GatherRecords(const KernelInterface& kernel, ClassTable& classes,
                             std::span<const Value> steps, uint64_t max_bytes, Host& host);
  absl::Status ReserveArena(uint64_t bytes);
  void Relocate(uint64_t address);

  ArrayList arrays_;
  std::vector<uint32_t> array_of_;  // For each parameter that is not a scalar: in `arrays_`.
  std::vector<std::byte> parameters_;

  Host* host_ = nullptr;  // From Gather on.
  bool has_records_ = false;
  bool has_published_ = false;
  uint64_t published_bytes_ = 0;
  std::chrono::steady_clock::time_point next_publication_;
  bool arena_is_capped_ = false;
  bool met_new_class_ = false;
  uint32_t scratch_ = 0;  // Once it is reserved.
  uint64_t address_ = 0;  // Once it is packed.
  std::optional<GatheredHeap> gathered_;
};

}  // namespace sunda

#endif  // SUNDA_RUNTIME_HEAP_LAUNCH_HEAP_H_
