#include "phases/objects/lay_out_heap.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "base/add_once.h"

namespace sunda {
namespace {

uint32_t Align(uint32_t offset, uint32_t size) { return (offset + size - 1) / size * size; }

int DepthOf(const Class* type) {
  int depth = 0;
  for (; type != nullptr; type = type->base) ++depth;
  return depth;
}

// A class's fields follow its base's, so each has one offset in all the objects that have it. The
// small ones come first, and fill the rest of the first eight bytes.
void PlaceFields(const std::vector<const Field*>& fields, HeapLayout& layout) {
  std::multimap<std::pair<int, int>, const Field*> in_order;
  for (const Field* field : fields) {
    in_order.insert({{DepthOf(field->owner), SizeOf(field->type.kind)}, field});
  }
  std::map<const Class*, uint32_t> ends = {{nullptr, sizeof(ArrayRecord::class_number)}};
  uint32_t statics_end = sizeof(HeapHeader);
  uint32_t largest = sizeof(ArrayRecord);
  for (const auto& [rank, field] : in_order) {
    const Class* placed = field->owner;
    while (!ends.contains(placed)) placed = placed->base;
    uint32_t& end =
        field->is_static ? statics_end : ends.try_emplace(field->owner, ends[placed]).first->second;
    const uint32_t size = SizeOf(field->type.kind);
    layout.slots.push_back({field, Align(end, size)});
    end = layout.slots.back().offset + size;
    if (!field->is_static) largest = std::max(largest, end);
  }
  layout.class_table = Align(statics_end, 8);
  layout.padding = Align(largest, 8);
}

}  // namespace

void LayOutHeap(const StructuredGraph& graph, const Schedule& schedule,
                LaunchInvariants& invariants, HeapLayout& layout) {
  std::vector<const Field*> fields;
  for (NodeId id = 0; id < graph.node_count(); ++id) {
    const Node& node = graph[id];
    if (schedule.block_of(id) == kNoBlock || invariants.contains(id)) continue;
    if (InfoOf(node.op).payload == Payload::kField) AddOnce(fields, &node.field());
    if (InfoOf(node.op).payload == Payload::kClass) {
      AddOnce(node.op == Op::kInstanceOf ? layout.tests : layout.classes, &node.class_operand());
    }
  }
  PlaceFields(fields, layout);
}

}  // namespace sunda
