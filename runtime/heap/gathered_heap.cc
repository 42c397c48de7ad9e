#include "runtime/heap/gathered_heap.h"

#include <algorithm>

#include "base/check.h"

namespace sunda {

ObjectId GatheredHeap::ObjectAt(uint32_t record) const {
  if (const auto made = published.find(record); made != published.end()) return made->second;
  const auto found = std::ranges::lower_bound(objects, record, {}, &Object::record);
  SUNDA_CHECK(found != objects.end() && found->record == record);
  return static_cast<ObjectId>(found - objects.begin());
}

void GatheredHeap::Watch(const Field* field, std::span<const ObjectId> ids) {
  if (watches.empty() || watches.back().field != field) {
    watches.push_back({field, watched.size(), watched.size()});
  }
  watched.insert(watched.end(), ids.begin(), ids.end());
  watches.back().end = watched.size();
}

GatheredHeap::Places GatheredHeap::PlacesOf(const Field* field, ObjectId id) const {
  const Object& object = objects[id];
  if (field == nullptr) return {object.elements, object.element(), object.length};
  return {object.record + classes->OffsetOf(*field), field->type.kind, 1};
}

}  // namespace sunda
