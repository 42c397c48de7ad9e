// A kernel's parameters: lays each out when it is first asked for, and reads it in the entry block.

#ifndef SUNDA_LIR_LOWER_PARAMETERS_H_
#define SUNDA_LIR_LOWER_PARAMETERS_H_

#include <cstdint>
#include <string>
#include <vector>

#include "abi/kernel_interface.h"
#include "graph/graph.h"
#include "lir/lir.h"
#include "phases/launch/prologue_builder.h"

namespace sunda::lir {

// LaunchHeader's fields, as indices into Function::parameters.
inline constexpr int kSaveAreaParameter = 0;
inline constexpr int kHeapParameter = 1;
constexpr int BeginParameter(int dimension) { return 2 + dimension; }
constexpr int EndParameter(int dimension) { return 5 + dimension; }
inline constexpr int kScratchParameter = 8;
inline constexpr int kScratchBytesParameter = 9;

class Parameters {
 public:
  Parameters(const StructuredGraph& graph, LaunchInvariants& invariants, Function& function,
             KernelInterface& interface);

  // Reads Function::parameters[index].
  Reg Read(int index);
  // The value of a launch-invariant node.
  Reg ValueOf(NodeId id);
  // The address of a launch-invariant array's elements, for an access that does this to them.
  Reg ElementsOf(NodeId array, HeapUse use, bool by_every_item);

  // To be put at the start of the entry block.
  const std::vector<Instruction>& reads() const { return reads_; }

 private:
  // Returns an index into KernelInterface::parameters.
  uint32_t Find(NodeId id, KernelParameter::Role role);
  std::string NameOf(NodeId id) const;

  const StructuredGraph& graph_;
  LaunchInvariants& invariants_;
  Function& function_;
  KernelInterface& interface_;
  std::vector<Reg> registers_;  // By index into Function::parameters.
  std::vector<Instruction> reads_;
};

}  // namespace sunda::lir

#endif  // SUNDA_LIR_LOWER_PARAMETERS_H_
