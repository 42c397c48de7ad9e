// A compiled graph that is ready to execute: what lowering would make of it, without the LIR.

#ifndef SUNDA_RUNTIME_GRAPH_DEVICE_GRAPH_CODE_H_
#define SUNDA_RUNTIME_GRAPH_DEVICE_GRAPH_CODE_H_

#include <cstdint>
#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "abi/kernel_interface.h"
#include "absl/status/statusor.h"
#include "graph/graph.h"
#include "graph/schedule.h"
#include "phases/launch/prologue_builder.h"

namespace sunda {

// Whether the node is an address in the same array if one of its inputs is an address.
inline bool CarriesAddress(const Node& node) {
  return ElementOf(node.type) == Type::kI64 &&
         (node.op == Op::kAdd || node.op == Op::kPhi || node.op == Op::kSelect ||
          node.op == Op::kBroadcast);
}

struct GraphCode {
  // `graph` is folded, and its objects and calls are lowered. This fills the parameters and exits
  // of `kernel`, which has the rest, and adds to `prologue` what they need. An error is
  // kInvalidArgument.
  static absl::StatusOr<std::unique_ptr<GraphCode>> Make(StructuredGraph graph,
                                                         PrologueBuilder& prologue,
                                                         KernelInterface& kernel);

  struct Exit {
    uint32_t site;              // In KernelInterface::exits.
    std::vector<NodeId> saved;  // By slot, after those of the indices.
  };

  explicit GraphCode(StructuredGraph folded) : graph(std::move(folded)), schedule(graph) {}

  const StructuredGraph graph;
  const Schedule schedule;
  // It loops from SpanStart to SpanEnd. Otherwise it is one item.
  bool takes_span = false;
  uint32_t first_index = 0;      // The Param that is x.
  bool may_read_tables = false;  // At constant addresses, which text must not make up.

  std::vector<bool> is_from_prologue;  // By node.
  // For those that the graph uses, indices into KernelInterface::parameters: of the value, and of
  // the address of an array's elements.
  std::map<NodeId, uint32_t> values;
  std::map<NodeId, uint32_t> elements;
  std::map<NodeId, Exit> exits;
};

}  // namespace sunda

#endif  // SUNDA_RUNTIME_GRAPH_DEVICE_GRAPH_CODE_H_
