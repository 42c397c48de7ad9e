// StructuredGraph, Sunda's IR: a fixed skeleton of blocks in a sea of floating nodes.
//
// Control, memory accesses, calls and checks are fixed: they run in the order in which they stand
// in their block. Arithmetic floats, and graph/schedule.h places it. There are no memory edges.
//
// A graph is written once, front to back, by a Builder, and a phase makes a new one. So it is
// always in order, and an analysis is a plain loop:
//  - A node's inputs come before it, except for the second input of a loop header's Phi.
//  - A block's predecessors come before it, except for a loop's back edge.
//  - A loop is the blocks from its header to its latch. Loops nest. The only edges into a loop are
//    the header's two, entry first, and both come from a Goto.
//  - A block's nodes are adjacent: Phis first, terminator last.
//
// In a method's own graph, which is built without folding, a floating node also dominates its uses
// from where it stands, and the Params come first. So the interpreter runs such a graph as it is.

#ifndef SUNDA_GRAPH_GRAPH_H_
#define SUNDA_GRAPH_GRAPH_H_

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "graph/ops.h"
#include "graph/origins.h"
#include "graph/stamp.h"
#include "graph/symbols.h"
#include "graph/types.h"

namespace sunda {

using BlockId = uint32_t;
inline constexpr BlockId kNoBlock = UINT32_MAX;

// Why a Check throws, and the details that it carries after its condition.
enum class Trap : uint8_t {
  kNullPointer,
  kOutOfBounds,  // (index, length)
  kDivisionByZero,
  kClassCast,  // (object)
  kStackOverflow,
  kNegativeLength,  // (length)
};

// Why a work item leaves the kernel.
enum class ExitCause : uint8_t {
  kCheck,          // A Check may fail.
  kSpeculation,    // A snippet met an input that only its general form handles.
  kUninitialized,  // A class must be initialized, after which compiling again gets further.
  kUnsupported,    // It reached something that only the host can do.
  kUnprofiled,     // It met a class that the profile did not have at that place.
  kNeverExecuted,  // It took a branch that the profile says is never taken.
  kOutOfScratch,   // Its own memory, for calls and the objects that nothing else sees, is full.
  kOutOfArena,     // The memory for the objects that outlive an item is full.
  kForced,         // By a LeaveDevice, or Policy::forced_exit.
};

// How a Load or Store is ordered with the accesses of other items.
enum class Order : uint8_t {
  kPlain,
  kAcquireRelease,  // An item that loads what was stored also sees all that came before the store.
  kSequential,      // Also, all items agree on one order of such accesses.
};

// The payloads that pack several fields.
struct Access {
  Kind kind;
  uint32_t alias_class = 0;  // Accesses in different classes never touch the same memory.
  Order order = Order::kPlain;
};
// The alias class of tables and of the headers of records, which only allocating writes.
inline constexpr uint32_t kImmutableClass = UINT32_MAX;

struct TrapInfo {
  Trap trap;
  uint32_t tag = 0;  // The language's own, handed back to it when the check fails.
};
struct Exit {
  ExitCause cause;
  uint32_t reason = 0;  // Indexes Origins::reasons, for kUnsupported.
};

// Machine code in this process, with the C calling convention: a total function of its inputs that
// any thread may call, and that is soon done. One with a single input ignores the second.
using Routine = double (*)(double, double);

constexpr uint64_t ToPayload(Access a) {
  return static_cast<uint64_t>(a.kind) | static_cast<uint64_t>(a.order) << 8 |
         uint64_t{a.alias_class} << 32;
}
constexpr uint64_t ToPayload(TrapInfo t) {
  return static_cast<uint64_t>(t.trap) | uint64_t{t.tag} << 32;
}
constexpr uint64_t ToPayload(Exit e) {
  return static_cast<uint64_t>(e.cause) | uint64_t{e.reason} << 32;
}
inline uint64_t ToPayload(const Class& type) { return std::bit_cast<uint64_t>(&type); }
inline uint64_t ToPayload(const Field& field) { return std::bit_cast<uint64_t>(&field); }
inline uint64_t ToPayload(const Method& method) { return std::bit_cast<uint64_t>(&method); }
inline uint64_t ToPayload(Routine routine) { return std::bit_cast<uint64_t>(routine); }

struct Node {
  static constexpr int kInlineInputs = 3;
  static constexpr int kMaxInputs = UINT16_MAX;

  Op op;
  Type type;
  uint16_t input_count;
  // A fixed node's block. For a floating node, the first block in which all its inputs are known.
  BlockId block;
  // The inputs, then kNoNode. A longer list is pooled: see StructuredGraph::inputs().
  NodeId in[kInlineInputs];
  PositionId position;
  uint64_t payload;

  Value value() const { return {payload}; }
  uint32_t index() const { return static_cast<uint32_t>(payload); }  // Or resume point.
  Access access() const {
    return {static_cast<Kind>(payload), upper(), static_cast<Order>(payload >> 8)};
  }
  TrapInfo trap() const { return {static_cast<Trap>(payload), upper()}; }
  Exit exit() const { return {static_cast<ExitCause>(payload), upper()}; }
  const Class& class_operand() const { return *std::bit_cast<const Class*>(payload); }
  const Field& field() const { return *std::bit_cast<const Field*>(payload); }
  const Method& method() const { return *std::bit_cast<const Method*>(payload); }

 private:
  uint32_t upper() const { return static_cast<uint32_t>(payload >> 32); }
};
static_assert(sizeof(Node) == 32);

// One way out of a block.
struct Edge {
  BlockId from;
  uint32_t successor;  // 0, or 1 for an If's false edge.
};

struct Block {
  NodeId begin = 0;
  NodeId end = 0;
  BlockId successors[2] = {kNoBlock, kNoBlock};
  uint32_t phi_index[2] = {0, 0};  // Which input of each successor's Phis comes from here.
  uint32_t first_predecessor = 0;
  uint32_t predecessor_count = 0;
  BlockId dominator = kNoBlock;  // The immediate one.
  BlockId ancestor = 0;          // A farther dominator, which makes climbing logarithmic.
  uint32_t dominator_depth = 0;
  BlockId latch = kNoBlock;  // Set if this block is a loop's header.
  BlockId loop = kNoBlock;   // The header of the innermost loop around it; a header is in its own.
  uint32_t loop_depth = 0;
  bool is_unlikely = false;  // It has an Unlikely.

  bool is_loop_header() const { return latch != kNoBlock; }
  NodeId terminator() const { return end - 1; }
};

class StructuredGraph {
 public:
  const Method& method() const { return *method_; }
  const Origins& origins() const { return *origins_; }
  const std::shared_ptr<Origins>& shared_origins() const { return origins_; }
  // False for a method's own graph, whose nodes can run in the order in which they stand.
  bool is_folded() const { return is_folded_; }

  NodeId node_count() const { return static_cast<NodeId>(nodes_.size()); }
  const Node& operator[](NodeId id) const { return nodes_[id]; }
  std::span<const NodeId> inputs(NodeId id) const {
    const Node& node = nodes_[id];
    return {node.input_count <= Node::kInlineInputs ? node.in : &input_pool_[node.in[0]],
            node.input_count};
  }
  // For an observer that follows nodes through phases. No phase decides anything by positions.
  void set_position(NodeId id, PositionId position) { nodes_[id].position = position; }
  // Only a folded graph has stamps.
  const Stamp& stamp(NodeId id) const { return stamps_[id]; }

  BlockId block_count() const { return static_cast<BlockId>(blocks_.size()); }
  const Block& block(BlockId id) const { return blocks_[id]; }
  std::span<const Edge> predecessors(BlockId id) const {
    return {edges_.data() + blocks_[id].first_predecessor, blocks_[id].predecessor_count};
  }
  const Node& terminator(BlockId id) const { return nodes_[blocks_[id].terminator()]; }
  // A block's Phis are the nodes from its `begin` up to this one.
  NodeId end_of_phis(BlockId id) const {
    NodeId node = blocks_[id].begin;
    while (nodes_[node].op == Op::kPhi) ++node;
    return node;
  }

  bool Dominates(BlockId a, BlockId b) const;
  BlockId CommonDominator(BlockId a, BlockId b) const;
  bool LoopContains(BlockId header, BlockId id) const {
    return header <= id && id <= blocks_[header].latch;
  }
  // The block that enters the loop.
  BlockId preheader(BlockId header) const { return blocks_[header].dominator; }
  BlockId outer_loop(BlockId header) const { return blocks_[preheader(header)].loop; }

 private:
  friend class Builder;

  BlockId DominatorAtDepth(BlockId id, uint32_t depth) const;

  const Method* method_ = nullptr;
  std::shared_ptr<Origins> origins_;
  bool is_folded_ = false;
  std::vector<Node> nodes_;
  std::vector<Stamp> stamps_;
  std::vector<NodeId> input_pool_;
  std::vector<Block> blocks_;
  std::vector<Edge> edges_;
};

}  // namespace sunda

#endif  // SUNDA_GRAPH_GRAPH_H_
