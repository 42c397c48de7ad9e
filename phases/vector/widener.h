// Writes a scope's straight-line code for several lanes. phases/vector/body.h adds its control
// flow.
//
// A varying value becomes a vector. Any other stays a scalar, that of the first lane, and becomes a
// Broadcast or a Ramp where a vector needs it.

#ifndef SUNDA_PHASES_VECTOR_WIDENER_H_
#define SUNDA_PHASES_VECTOR_WIDENER_H_

#include <vector>

#include "absl/functional/function_ref.h"
#include "graph/builder.h"
#include "phases/loops/inductions.h"
#include "phases/vector/divergence.h"
#include "phases/vector/variables.h"

namespace sunda {

class Widener {
 public:
  Widener(const Divergence& divergence, int lanes, Builder& builder, Variables& variables,
          NodeMap invariants);

  // Of the value's copy.
  Type TypeOf(NodeId id) const;
  // The variable that carries one of Divergence::lifetimes().
  Variable VariableOf(const Divergence::Lifetime& lifetime) const {
    const Copy& copy = copies_[lifetime.value];
    return lifetime.is_captured ? copy.captured : copy.carried;
  }

  // The value as `block` sees it: in its own shape, as a vector, and in the shape of a Phi.
  NodeId Use(NodeId id, BlockId block);
  NodeId UseVector(NodeId id, BlockId block);
  NodeId UseFor(NodeId phi, NodeId id, BlockId block);
  NodeId UseState(NodeId state, BlockId block);

  void KeepStamp(NodeId id, NodeId copy, BlockId block);

  // These take the mask of the running lanes.
  void Define(NodeId id, NodeId copy, NodeId mask);
  void Widen(NodeId id, BlockId block, NodeId mask);
  // For a speculated node. `require` gets each condition that must hold, and says whether it can.
  void Speculate(NodeId id, BlockId block, NodeId mask, absl::FunctionRef<bool(NodeId)> require);

 private:
  struct Copy {
    NodeId node = kNoNode;
    Variable carried = kNoVariable;
    Variable captured = kNoVariable;
  };

  NodeId Spread(NodeId value, Stride stride);
  NodeId CopyScalar(NodeId id, BlockId block);
  NodeId WidenAccess(NodeId id, BlockId block, NodeId mask);
  NodeId WidenFloating(NodeId id, BlockId block, NodeId mask);
  NodeId LoadImmutable(Kind kind, NodeId base, NodeId indices, NodeId offset, NodeId mask);
  NodeId LoadFromRecord(Kind kind, NodeId objects, size_t offset, NodeId mask);

  const Divergence& divergence_;
  const StructuredGraph& source_;
  const int lanes_;
  Builder& b_;
  Variables& variables_;
  const NodeMap invariants_;
  std::vector<Copy> copies_;
  bool has_dropped_clamp_ = false;
};

}  // namespace sunda

#endif  // SUNDA_PHASES_VECTOR_WIDENER_H_
