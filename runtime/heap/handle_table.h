// The ObjectTable that any Host has: it keeps a handle for each object, and goes through a batch
// with the host's functions for one object at a time.

#ifndef SUNDA_RUNTIME_HEAP_HANDLE_TABLE_H_
#define SUNDA_RUNTIME_HEAP_HANDLE_TABLE_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "runtime/host.h"
#include "runtime/object_table.h"

namespace sunda {

// How a Host makes one write of a mode other than kStore, and what an ObjectTable says of it.
// `done` is taken over.
AtomicUpdate UpdateFor(WriteMode mode, Value expected, Value value);
absl::Status StatusOfUpdate(Host& host, Kind kind, AtomicUpdate update, Completion done);

class HandleTable : public ObjectTable {
 public:
  explicit HandleTable(Host& host, size_t max_copied_bytes = 0)
      : host_(host), max_copied_bytes_(max_copied_bytes) {}
  ~HandleTable() override;

  ObjectId size() const override { return static_cast<ObjectId>(handles_.size()); }
  absl::StatusOr<ObjectId> Intern(Value reference) override;
  Value NewHandle(ObjectId object) override { return host_.Duplicate(handles_[object]); }
  absl::Status LendHandles(std::span<const ObjectId> objects, std::span<Value> handles) override;
  absl::Status Describe(ObjectId first, std::span<ObjectShape> shapes) override;
  absl::Status ReadField(const Field& field, std::span<const ObjectId> objects,
                         std::span<uint64_t> values) override;
  absl::Status ReadElements(Kind kind, std::span<const ElementRun> runs,
                            std::span<std::byte> elements) override;
  absl::Status WriteField(const Field& field, WriteMode mode, std::span<const ObjectId> objects,
                          std::span<const uint64_t> values) override;
  absl::Status WriteElements(Kind kind, WriteMode mode, std::span<const ElementRun> runs,
                             std::span<const std::byte> elements) override;
  absl::Status Allocate(std::span<const ObjectShape> shapes) override;
  size_t max_copied_bytes() const override { return max_copied_bytes_; }

 private:
  struct Bucket {
    uint32_t hash = 0;
    ObjectId object = 0;  // Null if the bucket is free.
  };

  // Takes over the handle.
  ObjectId Adopt(Value reference);
  uint32_t HashOf(Value reference);
  size_t HomeOf(uint32_t hash) const;
  void Insert(Bucket bucket);
  void UpdateBuckets();
  absl::Status CopyPinned(Kind kind, ElementRun run, std::byte* to);
  uint64_t Import(Kind kind, Value loaded);
  Value Export(Kind kind, uint64_t raw) const;

  Host& host_;
  const size_t max_copied_bytes_;
  std::vector<Value> handles_ = {Value()};  // By id.
  std::vector<Bucket> buckets_;             // Open addressing, at most half full.
  // The objects from this one on were allocated, and get buckets only if something is looked up.
  ObjectId hashed_ = 1;
};

}  // namespace sunda

#endif  // SUNDA_RUNTIME_HEAP_HANDLE_TABLE_H_
