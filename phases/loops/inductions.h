// How the values of one loop change from trip to trip.
//
// An integer is affine if in trip t it is first + t * step, where both are invariant. That holds
// modulo its width: whoever needs it not to wrap must test for that, or know it from elsewhere.
// What depends on a load or on a Phi of an inner loop is not affine, and neither is a vector.

#ifndef SUNDA_PHASES_LOOPS_INDUCTIONS_H_
#define SUNDA_PHASES_LOOPS_INDUCTIONS_H_

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "graph/builder.h"
#include "graph/graph.h"

namespace sunda {

// Gives the copy, in a graph that is being built, of a node that is invariant in the loop.
using NodeMap = absl::FunctionRef<NodeId(NodeId)>;

// The header ends the loop once an i32 that goes up by one has reached an invariant bound. The
// header may do more than test that, and the loop may have other exits.
struct CountedLoop {
  NodeId counter;  // A Phi of the header.
  NodeId initial;
  NodeId bound;
  bool is_inclusive;  // Then the loop also makes a trip with the counter at the bound.
  Edge stay;          // From the header into the body.
};

class Inductions {
 public:
  // The graph must be folded. The `hoisted` fixed nodes of the loop count as invariant.
  Inductions(const StructuredGraph& graph, BlockId header, std::span<const NodeId> hoisted = {});

  const StructuredGraph& graph() const { return graph_; }
  BlockId header() const { return header_; }
  // The nodes that stand in the loop are those from `begin` up to `end`.
  NodeId begin() const { return begin_; }
  NodeId end() const { return end_; }
  const std::optional<CountedLoop>& counted() const { return counted_; }

  // Each takes a node that the loop has or uses. What is invariant is affine, with a step of 0.
  bool IsInvariant(NodeId id) const { return FormOf(id).size == 0; }
  bool IsAffine(NodeId id) const { return FormOf(id).size <= kMaxSize; }
  std::optional<int64_t> ConstantStep(NodeId id) const { return FormOf(id).step; }

  // Of an affine node.
  NodeId EmitFirst(Builder& b, NodeId id, NodeMap map) const;
  NodeId EmitStep(Builder& b, NodeId id, NodeMap map) const;

 private:
  // A larger expression is not taken to be affine, which bounds the recursion of emitting it.
  static constexpr uint32_t kMaxSize = 64;

  struct Form {
    uint32_t size = kMaxSize + 1;  // Of its expression as a tree, without the invariant parts.
    std::optional<int64_t> step;
  };

  Form FormOf(NodeId id) const { return id < begin_ ? Form{0, 0} : forms_[id - begin_]; }
  Form FormOfPhi(NodeId phi) const;
  Form FormOfArithmetic(NodeId id) const;
  void FindCountedLoop();
  NodeId EmitWithPhis(Builder& b, NodeId id, NodeMap map, NodeMap value_of_phi) const;

  const StructuredGraph& graph_;
  const BlockId header_;
  const NodeId begin_, end_;
  std::vector<Form> forms_;
  std::optional<CountedLoop> counted_;
};

// The step of a scalar Add, Sub, Neg, or Mul or Shl by a constant, given those of its inputs. It is
// wrapped to the node's width. Steps may be from trip to trip, or from lane to lane.
std::optional<int64_t> CombineSteps(const StructuredGraph& graph, NodeId id, int64_t step_of_input0,
                                    int64_t step_of_input1);

// The i32 below which a value stays below `bound` when `reach` is added. It is at least `lowest`.
NodeId EmitLimit(Builder& b, NodeId bound, int32_t reach, int32_t lowest = INT32_MIN);

}  // namespace sunda

#endif  // SUNDA_PHASES_LOOPS_INDUCTIONS_H_
