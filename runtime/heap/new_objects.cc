#include "runtime/heap/new_objects.h"

#include <cstddef>
#include <cstring>

#include "base/check.h"

namespace sunda {
namespace {

// In place of a class number, with the index of the new object.
constexpr uint32_t kTakenMark = uint32_t{1} << 31;

}  // namespace

std::byte* Collector::Read(uint32_t offset, uint64_t bytes) {
  SUNDA_CHECK(heap_ != nullptr && offset >= begin_ && offset + bytes <= heap_->image.size());
  if (status_.ok()) status_ = fetch_(offset, bytes);
  return status_.ok() ? heap_->image.at(offset) : nullptr;
}

uint32_t Collector::Take(uint32_t reference) {
  if (reference == 0 || reference < begin_ || Reference::SortOf(reference) != Reference::kRecord) {
    return reference;
  }
  if (heap_ != nullptr && heap_->published.contains(reference)) return reference;
  std::byte* const record = Read(reference, offsetof(ArrayRecord, elements));
  if (record == nullptr) return 0;
  const auto number = static_cast<uint32_t>(LoadRaw(record, Kind::kI32));
  if (number >= kTakenMark) return Reference::Make(Reference::kNew, number - kTakenMark);

  const ClassTable::Row& row = heap_->classes->KnownRow(number);
  const auto index = static_cast<uint32_t>(objects_.shapes.size());
  ObjectShape& shape = objects_.shapes.emplace_back(ObjectShape{row.type});
  if (row.type->element != Kind::kVoid) {
    shape.length =
        static_cast<int32_t>(LoadRaw(record + offsetof(ArrayRecord, length), Kind::kI32));
  }
  taken_.push_back({reference, index, &row});
  StoreRaw(record, Kind::kI32, kTakenMark + index);
  return Reference::Make(Reference::kNew, index);
}

void Collector::TakeFields(Taken object) {
  const std::byte* const record = Read(object.record, object.row->record_bytes);
  if (record == nullptr) return;
  for (const auto [field, offset] : object.row->slots) {
    uint64_t raw = LoadRaw(record + offset, field->type.kind);
    if (field->type.kind == Kind::kRef) raw = Take(static_cast<uint32_t>(raw));
    if (raw != 0) objects_.contents.AddField(*field, WriteMode::kStore, object.index, raw);
  }
}

void Collector::TakeElements(Taken array) {
  const Kind kind = array.row->type->element;
  const int32_t length = objects_.shapes[array.index].length;
  const size_t bytes = static_cast<size_t>(length) * SizeOf(kind);
  const std::byte* const from = Read(array.record + sizeof(ArrayRecord), bytes);
  if (length == 0 || from == nullptr) return;
  std::byte* const to =
      objects_.contents.AddElements(kind, WriteMode::kStore, {array.index, 0, length});
  if (kind != Kind::kRef) {
    std::memcpy(to, from, bytes);
    return;
  }
  for (size_t at = 0; at < bytes; at += SizeOf(kind)) {
    StoreRaw(to + at, kind, Take(static_cast<uint32_t>(LoadRaw(from + at, kind))));
  }
}

absl::Status Collector::Finish() {
  while (finished_ < taken_.size()) {
    const Taken next = taken_[finished_++];
    next.row->type->element == Kind::kVoid ? TakeFields(next) : TakeElements(next);
  }
  return status_;
}

}  // namespace sunda
