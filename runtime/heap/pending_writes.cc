#include "runtime/heap/pending_writes.h"

#include <algorithm>
#include <atomic>

#include "base/status.h"
#include "runtime/heap/handle_table.h"

namespace sunda {
namespace {

absl::Status WriteStatic(GatheredHeap& heap, const Field& field, WriteMode mode,
                         std::span<const uint64_t> raws) {
  const Kind kind = field.type.kind;
  std::vector<Value> values;
  for (const uint64_t raw : raws) {
    values.push_back(kind == Kind::kRef && raw != 0
                         ? heap.table().NewHandle(static_cast<ObjectId>(raw))
                         : Value::Stored(kind, raw));
  }
  std::atomic_thread_fence(std::memory_order_release);
  absl::Status status;
  if (mode == WriteMode::kStore) {
    heap.host.StoreStatic(field, values[0]);
  } else {
    const AtomicUpdate update = UpdateFor(mode, values.front(), values.back());
    status = StatusOfUpdate(heap.host, kind, update, heap.host.UpdateField({}, field, update));
  }
  for (const Value value : values) {
    if (kind == Kind::kRef && value.bits != 0) heap.host.Release(value);
  }
  return status;
}

}  // namespace

void PendingWrites::AddField(const Field& field, WriteMode mode, ObjectId object, uint64_t raw,
                             uint64_t expected) {
  const auto [entry, is_new] =
      batch_of_[static_cast<int>(mode)].try_emplace(&field, fields_.size());
  if (is_new) fields_.push_back({&field, mode});
  fields_[entry->second].objects.push_back(object);
  if (mode == WriteMode::kCompareAndSet) fields_[entry->second].values.push_back(expected);
  fields_[entry->second].values.push_back(raw);
  bytes_ += SizeOf(field.type.kind);
}

std::byte* PendingWrites::AddElements(Kind kind, WriteMode mode, ElementRun run) {
  auto batch = std::ranges::find_if(elements_, [&](const ElementBatch& other) {
    return other.kind == kind && other.mode == mode;
  });
  if (batch == elements_.end()) batch = elements_.insert(batch, {kind, mode});
  const size_t bytes = static_cast<size_t>(run.count) * SizeOf(kind);
  batch->runs.push_back(run);
  const size_t at = batch->elements.size();
  batch->elements.resize(at + bytes * ValuesPerPlace(mode));
  bytes_ += bytes;
  return &batch->elements[at];
}

void PendingWrites::MapReferences(absl::FunctionRef<uint32_t(uint32_t)> map) {
  for (FieldBatch& batch : fields_) {
    if (batch.field->type.kind != Kind::kRef) continue;
    for (uint64_t& value : batch.values) value = map(static_cast<uint32_t>(value));
  }
  for (ElementBatch& batch : elements_) {
    if (batch.kind != Kind::kRef) continue;
    for (size_t at = 0; at < batch.elements.size(); at += SizeOf(Kind::kRef)) {
      std::byte* const element = &batch.elements[at];
      StoreRaw(element, Kind::kRef, map(static_cast<uint32_t>(LoadRaw(element, Kind::kRef))));
    }
  }
}

absl::Status PendingWrites::Apply(GatheredHeap& heap, ObjectId first_id) && {
  for (auto& [kind, mode, runs, elements] : elements_) {
    for (ElementRun& run : runs) run.array += first_id;
    SUNDA_RETURN_IF_ERROR(heap.table().WriteElements(kind, mode, runs, elements));
  }
  for (auto& [field, mode, objects, values] : fields_) {
    if (field->is_static) {
      SUNDA_RETURN_IF_ERROR(WriteStatic(heap, *field, mode, values));
      continue;
    }
    for (ObjectId& object : objects) object += first_id;
    SUNDA_RETURN_IF_ERROR(heap.table().WriteField(*field, mode, objects, values));
  }
  return absl::OkStatus();
}

}  // namespace sunda
