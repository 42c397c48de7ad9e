// Writes to the host's objects, sorted into the batches that an ObjectTable takes.

#ifndef SUNDA_RUNTIME_HEAP_PENDING_WRITES_H_
#define SUNDA_RUNTIME_HEAP_PENDING_WRITES_H_

#include <cstddef>
#include <cstdint>
#include <unordered_map>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "runtime/heap/gathered_heap.h"
#include "runtime/object_table.h"

namespace sunda {

class PendingWrites {
 public:
  // `object` means nothing for a static field, nor `expected` but for kCompareAndSet.
  void AddField(const Field& field, WriteMode mode, ObjectId object, uint64_t raw,
                uint64_t expected = 0);
  // Returns where the run's elements go, as an ObjectTable takes them. That is valid until the next
  // call.
  std::byte* AddElements(Kind kind, WriteMode mode, ElementRun run);

  // Replaces each reference that is to be stored. They must be ObjectIds in the end.
  void MapReferences(absl::FunctionRef<uint32_t(uint32_t)> map);
  // Adds `first_id` to the ids of the objects that are written to.
  absl::Status Apply(GatheredHeap& heap, ObjectId first_id) &&;

  size_t bytes() const { return bytes_; }

 private:
  struct FieldBatch {
    const Field* field;
    WriteMode mode;
    std::vector<ObjectId> objects;
    std::vector<uint64_t> values;
  };

  struct ElementBatch {
    Kind kind;
    WriteMode mode;
    std::vector<ElementRun> runs;
    std::vector<std::byte> elements;
  };

  std::vector<FieldBatch> fields_;
  std::unordered_map<const Field*, size_t> batch_of_[3];  // By mode.
  std::vector<ElementBatch> elements_;
  size_t bytes_ = 0;
};

}  // namespace sunda

#endif  // SUNDA_RUNTIME_HEAP_PENDING_WRITES_H_
