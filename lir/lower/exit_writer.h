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
#include "lir/block_names.h"
#include "lir/function_writer.h"
#include "lir/lower/node_registers.h"
#include "lir/lower/parameters.h"
#include "phases/launch/prologue_builder.h"

namespace sunda::lir {

class ExitWriter {
 public:
  ExitWriter(const StructuredGraph& graph, LaunchInvariants& invariants, FunctionWriter& out,
             BlockNames& names, Parameters& parameters, NodeRegisters& registers,
             KernelInterface& interface)
      : graph_(graph),
        invariants_(invariants),
        out_(out),
        names_(names),
        parameters_(parameters),
        registers_(registers),
        interface_(interface) {}

  void SaveResult(NodeId value);

  // The name of the block to which a Guard or a Deoptimize with that state goes.
  BlockId BlockFor(NodeId state, const Node& exit);
  // Writes all those blocks, and describes their records in the interface. The item has a node, if
  // it uses one, and a register for each of its indices.
  void WriteBlocks(std::span<const NodeId> index_nodes, std::span<const Reg> indices);

 private:
  struct PendingExit {
    BlockId name;
    NodeId state;
    ExitCause cause;
    PositionId position;
  };

  void Save(Opcode opcode, Reg base, size_t offset, Reg value);
  Reg ClaimRecord(Reg record_bytes, Reg one);

  const StructuredGraph& graph_;
  LaunchInvariants& invariants_;
  FunctionWriter& out_;
  BlockNames& names_;
  Parameters& parameters_;
  NodeRegisters& registers_;
  KernelInterface& interface_;

  std::vector<PendingExit> exits_;
  std::map<std::pair<NodeId, ExitCause>, BlockId> blocks_;  // By state and cause.
};

}  // namespace sunda::lir

#endif  // SUNDA_LIR_LOWER_EXIT_WRITER_H_
