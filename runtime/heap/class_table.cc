#include "runtime/heap/class_table.h"

#include <algorithm>
#include <utility>

#include "base/check.h"

namespace sunda {

ClassTable::ClassTable(Program& program, const HeapLayout& layout)
    : program_(program), layout_(layout), test_bits_(layout.class_row_bytes() / sizeof(uint32_t)) {
  for (const auto [field, offset] : layout.slots) offsets_[field] = offset;
  for (const Class* type : layout.classes) known_rows_.push_back(&RowOf(*type));
  SUNDA_CHECK(rows_.size() == layout.classes.size());
}

uint32_t ClassTable::OffsetOf(const Field& field) const {
  const auto found = offsets_.find(&field);
  SUNDA_CHECK(found != offsets_.end());
  return found->second;
}

const ClassTable::Row& ClassTable::KnownRow(uint32_t number) const {
  SUNDA_CHECK(number - 1 < known_rows_.size());
  return *known_rows_[number - 1];
}

const ClassTable::Row& ClassTable::RowOf(const Class& type) {
  std::unique_lock lock(mutex_);
  if (const auto found = row_of_.find(&type); found != row_of_.end()) return *found->second;

  lock.unlock();  // The language takes locks of its own.
  std::vector<uint32_t> bits(layout_.class_row_bytes() / sizeof(uint32_t));
  for (size_t test = 0; test < layout_.tests.size(); ++test) {
    if (program_.IsSubtype(type, *layout_.tests[test])) bits[test / 32] |= 1U << test % 32;
  }
  Row row = {&type, 0, sizeof(ArrayRecord)};
  if (type.element == Kind::kVoid) {
    row.record_bytes = layout_.RecordBytes(type);
    for (const HeapLayout::Slot slot : layout_.slots) {
      if (!slot.field->is_static && type.HasFieldsOf(slot.field->owner)) row.slots.push_back(slot);
    }
  }
  lock.lock();

  const Row*& entry = row_of_[&type];
  if (entry == nullptr) {
    row.number = static_cast<uint32_t>(rows_.size() + 1);
    entry = &rows_.emplace_back(std::move(row));
    test_bits_.insert(test_bits_.end(), bits.begin(), bits.end());
  }
  return *entry;
}

uint32_t ClassTable::size() const {
  const std::lock_guard lock(mutex_);
  return static_cast<uint32_t>(rows_.size() + 1);
}

void ClassTable::CopyTo(std::span<std::byte> memory) const {
  const std::lock_guard lock(mutex_);
  const std::span<const std::byte> bytes = std::as_bytes(std::span(test_bits_));
  std::copy_n(bytes.begin(), std::min(bytes.size(), memory.size()), memory.begin());
}

}  // namespace sunda
