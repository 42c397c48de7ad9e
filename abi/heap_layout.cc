#include "abi/heap_layout.h"

#include <algorithm>

namespace sunda {

uint32_t HeapLayout::RecordBytes(const Class& type) const {
  uint32_t end = sizeof(ArrayRecord::class_number);
  for (const auto [field, offset] : slots) {
    if (!field->is_static && type.HasFieldsOf(field->owner)) {
      end = std::max(end, offset + SizeOf(field->type.kind));
    }
  }
  return (end + 7) / 8 * 8;
}

std::string NameOf(const HeapLayout::Update& update) {
  return update.field != nullptr ? update.field->name : "an element of an atomic array";
}

}  // namespace sunda
