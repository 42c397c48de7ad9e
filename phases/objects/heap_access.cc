#include "phases/objects/heap_access.h"

#include <span>

namespace sunda {

HeapAccess::HeapAccess(const StructuredGraph& graph, NodeId id) {
  const Node& node = graph[id];
  const std::span<const NodeId> inputs = graph.inputs(id);
  if (InfoOf(node.op).payload == Payload::kField) field = &node.field();
  kind = field != nullptr ? field->type.kind : node.access().kind;
  synchronizes = IsAtomic(node.op) ||
                 (field != nullptr ? field->is_volatile : node.access().order != Order::kPlain);
  size_t next = 0;
  if (field == nullptr || !field->is_static) object = inputs[next++];
  if (field == nullptr) index = inputs[next++];
  if (next < inputs.size()) value = inputs[next++];
  if (next < inputs.size()) expected = inputs[next];
}

std::vector<bool> FindFillingStores(const StructuredGraph& graph) {
  std::vector<bool> fills(graph.node_count());
  NodeId first_unseen = 0;
  for (NodeId id = 0; id < graph.node_count(); ++id) {
    const Node& node = graph[id];
    if (node.op == Op::kInvoke || Has(node.op, kTerminator)) first_unseen = id;
    if (!HeapAccess::Is(node) || !Has(node.op, kEffect)) continue;
    const HeapAccess access(graph, id);
    fills[id] = access.object != kNoNode && access.object >= first_unseen &&
                graph[access.object].op == Op::kAllocate;
    if (!fills[id] && access.kind == Kind::kRef) first_unseen = id;
  }
  return fills;
}

}  // namespace sunda
