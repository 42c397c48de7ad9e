// Lowers a graph's loads, stores and atomic updates, and flags what a back end may assume of each.

#ifndef SUNDA_LIR_LOWER_ACCESS_WRITER_H_
#define SUNDA_LIR_LOWER_ACCESS_WRITER_H_

#include <cstdint>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "graph/fold.h"
#include "graph/graph.h"
#include "lir/function_writer.h"
#include "lir/lower/node_registers.h"
#include "lir/lower/parameters.h"
#include "phases/launch/prologue_builder.h"

namespace sunda::lir {

class AccessWriter {
 public:
  // `item` is the index of a 1-D launch, or else kNoNode.
  AccessWriter(const StructuredGraph& graph, const LaunchInvariants& invariants, NodeId item,
               FunctionWriter& out, Parameters& parameters, NodeRegisters& registers);

  // Of a node whose payload is an Access. Gives its result, or kNoReg.
  Reg Write(NodeId id);
  // The address of the array's elements.
  Reg ElementsOf(NodeId array);
  // The same, of what an access takes as its array.
  Reg AddressOf(NodeId array);
  // Loads a member of the reference's ArrayRecord.
  Reg ReadRecord(NodeId array, Kind kind, int32_t offset);

 private:
  void NoteRoot(NodeId id);
  // The launch-invariant array or the HeapBase from which an address has stepped, or else itself.
  NodeId RootOf(NodeId array) const;
  WithConstant SplitIndex(NodeId index, int32_t stride) const;

  const StructuredGraph& graph_;
  const LaunchInvariants& invariants_;
  const NodeId item_;
  FunctionWriter& out_;
  Parameters& parameters_;
  NodeRegisters& registers_;

  // By node: the block in which an access has last shown that it is not negative.
  std::vector<BlockId> natural_in_;
  std::vector<uint32_t> written_classes_;  // Sorted.
  std::vector<uint8_t> is_used_;           // By node, if there is an atomic add.
  absl::flat_hash_map<NodeId, NodeId> roots_;
  bool allocates_ = false;
  bool writes_heap_ = false;
  bool tests_classes_ = false;
  BlockId return_block_ = kNoBlock;
};

}  // namespace sunda::lir

#endif  // SUNDA_LIR_LOWER_ACCESS_WRITER_H_
