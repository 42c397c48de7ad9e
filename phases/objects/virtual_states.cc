#include "phases/objects/virtual_states.h"

#include <map>
#include <utility>
#include <vector>

namespace sunda {

NodeId VirtualStateWriter::Copy(const StructuredGraph& source, NodeId state,
                                const VirtualHeap& heap,
                                absl::FunctionRef<VirtualHeap::Slot(NodeId)> slot_of) {
  std::vector<uint32_t> objects;
  for (const NodeId part : PartsOf(source, state)) {
    for (const NodeId value : ValuesOf(source, part)) {
      if (source[value].type != Type::kRef) continue;
      const uint32_t object = slot_of(value).object;
      if (object != VirtualHeap::kNoObject) objects.push_back(object);
    }
  }
  objects = heap.Closure(std::move(objects));
  std::map<uint32_t, uint32_t> points;  // By object.
  for (size_t place = 0; place < objects.size(); ++place) {
    points[objects[place]] = PointFor(place, heap.objects[objects[place]]);
  }
  const auto value_of = [&](VirtualHeap::Slot slot) {
    if (slot.object == VirtualHeap::kNoObject) return slot.node;
    return b_.Floating(Op::kVirtual, Type::kRef, kNoNode, kNoNode, kNoNode, points[slot.object]);
  };

  NodeId copy =
      parts_.Copy(source, state, kNoNode, [&](NodeId id) { return value_of(slot_of(id)); });
  bool has_confined_object = false;
  for (const uint32_t index : objects) {
    const VirtualHeap::Object& object = heap.objects[index];
    has_confined_object |= object.is_confined;
    std::vector<NodeId> values;
    for (size_t i = 0; i < object.slots.size(); ++i) {
      const NodeId value = value_of(heap.Resolve(object.slots[i]));
      values.push_back(value != kNoNode ? value : b_.Constant(TypeOf(object.KindOf(i)), {}));
    }
    copy = parts_.Part(points[index], std::move(values), copy);
  }
  if (has_confined_object) confined_.insert(copy);
  return copy;
}

// States that are alike get the same points, and so can be one node.
uint32_t VirtualStateWriter::PointFor(size_t place, const VirtualHeap::Object& object) {
  std::vector<ResumePoint>& points = b_.origins().resume_points;
  const auto count = static_cast<uint32_t>(object.slots.size());
  const auto [entry, is_new] = points_.try_emplace({place, object.type, count}, points.size());
  if (is_new) {
    points.push_back({.sort = ResumePoint::kObject, .value_count = count, .type = object.type});
    if (object.fields != nullptr) points.back().fields = *object.fields;
  }
  return entry->second;
}

}  // namespace sunda
