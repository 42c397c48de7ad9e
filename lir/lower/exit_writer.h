// Lowers what an item leaves in the save area: a call's result, or the exit record (abi/launch.h)
// of an item that leaves the kernel.

#ifndef SUNDA_LIR_LOWER_EXIT_WRITER_H_
#define SUNDA_LIR_LOWER_EXIT_WRITER_H_

#include <cstddef>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include "abi/kernel_interface.h"
#include "graph/graph.h"
#include "lir/function_writer.h"
#include "lir/lower/block_names.h"
#include "lir/lower/node_registers.h"
#include "lir/lower/parameters.h"
#include "phases/launch/prologue_builder.h"

namespace sunda::lir {

class ExitWriter {
 public:
  // The item has a node, if it uses one, and a register for each of its indices.
  ExitWriter(const StructuredGraph& graph, LaunchInvariants& invariants, FunctionWriter& out,
             BlockNames& names, Parameters& parameters, NodeRegisters& registers,
             KernelInterface& interface, std::span<const NodeId> index_nodes,
             std::span<const Reg> indices)
      : graph_(graph),
        invariants_(invariants),
        out_(out),
        names_(names),
        parameters_(parameters),
        registers_(registers),
        interface_(interface),
        index_nodes_(index_nodes),
        indices_(indices) {}

  void SaveResult(NodeId value);

  // The name of the block to which a Guard or a Deoptimize with that state goes.
  BlockId BlockFor(NodeId state, const Node& exit);
  // Of a RecordExit, in the open block.
  void WriteRecord(const Node& exit);
  // Writes the blocks that have been named, and completes the interface.
  void WriteBlocks();

 private:
  struct PendingExit {
    BlockId name;
    NodeId state;
    ExitCause cause;
    PositionId position;
  };

  void Save(Reg base, size_t offset, Reg value);
  Reg ClaimRecord();
  void WriteRecord(NodeId state, ExitCause cause, NodeId mask, NodeId x);

  const StructuredGraph& graph_;
  LaunchInvariants& invariants_;
  FunctionWriter& out_;
  BlockNames& names_;
  Parameters& parameters_;
  NodeRegisters& registers_;
  KernelInterface& interface_;
  const std::span<const NodeId> index_nodes_;
  const std::span<const Reg> indices_;

  Reg record_bytes_ = kNoReg;  // A constant, which is known once all have been written.
  std::vector<PendingExit> exits_;
  std::map<std::pair<NodeId, ExitCause>, BlockId> blocks_;  // By state and cause.
};

}  // namespace sunda::lir

#endif  // SUNDA_LIR_LOWER_EXIT_WRITER_H_
