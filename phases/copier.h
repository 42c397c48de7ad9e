// Every phase is a copy: it walks a graph in order and writes a new one through a folding Builder,
// overriding the hooks for what it wants to change.
//
// So every phase also canonicalizes. Nodes are folded and value-numbered again with what is now
// known of their inputs; dead nodes, unreachable blocks and Phis of one value are left behind;
// blocks in a straight line are joined; Guards on constants are decided; and loop counters get
// their stamps.

#ifndef SUNDA_PHASES_COPIER_H_
#define SUNDA_PHASES_COPIER_H_

#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "graph/builder.h"
#include "graph/graph.h"

namespace sunda {

class Schedule;

inline bool Contains(const StructuredGraph& graph, Op op) {
  for (NodeId id = 0; id < graph.node_count(); ++id) {
    if (graph[id].op == op) return true;
  }
  return false;
}

class Copier {
 public:
  // Floating nodes are copied where they stand, or else where the schedule puts them. That is on
  // the way to all their uses, so they can then become fixed nodes.
  Copier(const StructuredGraph& source, Builder& builder, const Schedule* schedule = nullptr);
  virtual ~Copier() = default;

  // The source's entry block goes on in the builder's open block.
  void CopyGraph();

 protected:
  struct Jump {
    Label label;
    std::vector<NodeId> values;
  };

  // Each returns the node that stands for `id` from now on. Either may close the open block, and
  // the rest of the source block is then skipped.
  virtual NodeId CopyFloating(NodeId id);
  virtual NodeId CopyFixed(NodeId id);
  virtual void CopyTerminator(BlockId block);
  // Called at the start of a block, once its Phis are mapped. It too may close the block.
  virtual void EnterBlock(BlockId /*block*/) {}
  // May add values of the phase's own to an edge: as many, and of the same types, as to every other
  // edge to that block. EnterBlock finds them merged in carried().
  virtual void Carry(Edge /*edge*/, std::vector<NodeId>& /*values*/) {}
  // Where the copy of an edge goes, unless it is the back edge of a loop that stays one.
  virtual Jump JumpAlong(Edge edge) { return {LabelOf(TargetOf(edge)), ValuesOn(edge)}; }
  // Called in the open block before a loop, with the header's Phis mapped to their initial values.
  // Returns false if it has dealt with the whole loop itself.
  virtual bool EnterLoop(BlockId /*header*/) { return true; }
  // The state that resumes just before the loop, or kNoNode.
  virtual NodeId StateBeforeLoop(BlockId header);
  virtual PositionId MapPosition(PositionId position) { return position; }

  // Copies a floating node that has not been copied yet.
  NodeId Map(NodeId id) {
    return id == kNoNode ? kNoNode : map_[id] != kNoNode ? map_[id] : MapOnDemand(id);
  }
  std::vector<NodeId> MapAll(std::span<const NodeId> ids);
  std::vector<NodeId> MapInputs(NodeId id) { return MapAll(source_.inputs(id)); }
  // Maps the nodes to the first of what the builder last merged.
  void MapToMerged(std::span<const NodeId> ids);
  void SetMapping(NodeId id, NodeId copy) { map_[id] = copy; }
  bool is_mapped(NodeId id) const { return map_[id] != kNoNode; }
  const std::vector<NodeId>& carried() const { return carried_; }
  bool is_live(NodeId id) const { return live_[id] != 0; }

  // The header's live Phis that change.
  std::vector<NodeId> CarriedPhis(BlockId header) const;
  // Forgets the copies of all that stands in the loop after its header's Phis.
  void ForgetLoopBody(BlockId header);
  // Whether the loop gets past its header's test, with the Phis as they are mapped. The test must
  // need no fixed node of the header that is not mapped.
  NodeId MapIsEntered(BlockId header);
  // Copies the whole loop, in place of returning true from EnterLoop. It starts with `carried`.
  void CopyLoop(BlockId header, std::span<const NodeId> carried);
  // Copies the body once, as straight-line code. Returns whether the back edge was reached; the
  // header's Phis are then mapped for the next iteration.
  bool CopyBody(BlockId header);
  bool CopyIteration(BlockId header) {
    ForgetLoopBody(header);
    return CopyBody(header);
  }

  // The parts of a copy. Bind opens a block and maps its Phis, if an edge to it has been copied.
  void CopyBlocks(BlockId first, BlockId last);
  bool Bind(BlockId block);
  void CopyContents(BlockId block);

  BlockId TargetOf(Edge edge) const { return source_.block(edge.from).successors[edge.successor]; }
  // The input that the edge gives to a Phi of its target.
  NodeId InputOn(Edge edge, NodeId phi) const {
    return source_.inputs(phi)[source_.block(edge.from).phi_index[edge.successor]];
  }
  Label LabelOf(BlockId block);
  // The mapped inputs that an edge gives to its target's live Phis, and then what it carries.
  std::vector<NodeId> ValuesOn(Edge edge);
  // Closes the open block with a Goto in place of a forward edge.
  void Follow(Edge edge) {
    const Jump jump = JumpAlong(edge);
    b_.Goto(jump.label, jump.values);
  }

  // Map, for helpers that take a function and may keep a reference to it.
  struct Mapping {
    NodeId operator()(NodeId id) const { return copier->Map(id); }
    Copier* copier;
  };

  const StructuredGraph& source_;
  Builder& b_;
  const Mapping mapping_{this};

 private:
  bool CopyNode(NodeId id);
  void BeginLoop(BlockId header);
  void EndLoop(BlockId header);
  bool IsCarried(NodeId phi) const;
  NodeId MapOnDemand(NodeId id);

  const Schedule* const schedule_;
  std::vector<uint8_t> live_;
  std::vector<NodeId> map_;
  std::vector<std::optional<Label>> labels_;
  // By source block; kNoBlock unless it is being copied as a loop.
  std::vector<BlockId> new_headers_;
  std::vector<NodeId> pending_;
  std::vector<NodeId> carried_;
};

// Runs a copier whose constructor takes (source, builder, arguments...).
template <typename SomeCopier, typename... Arguments>
StructuredGraph CopyWith(const StructuredGraph& source, Arguments&&... arguments) {
  Builder builder(source.method(), source.shared_origins(),
                  source.node_count() + source.node_count() / 2);
  SomeCopier(source, builder, std::forward<Arguments>(arguments)...).CopyGraph();
  return builder.Finish();
}

// Runs a phase again on its result, if it has changed anything.
template <typename Step>
std::optional<StructuredGraph> ApplyTwice(const StructuredGraph& graph, Step step) {
  std::optional<StructuredGraph> once = step(graph);
  std::optional<StructuredGraph> twice = once ? step(*once) : std::nullopt;
  return twice ? std::move(twice) : std::move(once);
}

}  // namespace sunda

#endif  // SUNDA_PHASES_COPIER_H_
