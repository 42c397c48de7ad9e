// Whether the accesses of a loop's trips may change places, once objects are lowered.
//
// Trips run side by side when all of them make one access, lowest first, before any makes the next.
// That is so in the lanes of a vector, and in the copies of a loop that is unrolled and jammed.
//
// Alias classes answer first, and then constant distances within one array. Arrays that are not
// known to be apart often are, so the rest is tested each time that the loop is entered.

#ifndef SUNDA_PHASES_LOOPS_DEPENDENCES_H_
#define SUNDA_PHASES_LOOPS_DEPENDENCES_H_

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "graph/builder.h"
#include "graph/graph.h"
#include "phases/loops/inductions.h"

namespace sunda {

// A load or a store, masked or not, that is not ordered.
bool IsPlainAccess(const Node& node);

// Whether two accesses may change places, wherever they go.
bool Commute(const StructuredGraph& graph, NodeId one, NodeId other);

// How many elements after one access the other is, modulo 2^32, if their nodes show that.
std::optional<int64_t> ConstantDistance(const StructuredGraph& graph, NodeId from, NodeId to);

// Whether a test before a counted loop can tell which bytes the access touches in all its trips.
bool HasKnownRange(const Inductions& loop, NodeId access);

// Gives a condition that holds if, in some trip, one of `others` might touch what `access` does.
// All must have known ranges, and none may be in the header.
NodeId EmitLocationTest(Builder& b, const Inductions& loop, NodeMap map, NodeId access,
                        std::span<const NodeId> others);

class Dependences {
 public:
  // `loop` must outlive this. A test must not mention a dead load, whose operands have no copies.
  Dependences(const Inductions& loop, absl::FunctionRef<bool(NodeId)> is_live);

  // The loop must be counted, and have no effect but Stores. Where two of its accesses may touch
  // the same memory and one stores, both must step by a constant through an invariant array.
  bool allows_lanes() const { return max_lanes_ > 1; }
  // For more lanes than this the test is sure to hold.
  int max_lanes() const { return max_lanes_; }
  // Whether it takes a test at run time to tell, for that many lanes or fewer.
  bool needs_test() const { return !pairs_.empty(); }

  // Gives a condition that holds if the trips from the one whose counter is `counter_now` to the
  // last might not do the same when `lanes` of them run side by side.
  NodeId EmitOverlapTest(Builder& b, NodeMap map, NodeId counter_now, int lanes) const;

 private:
  // Side by side, `later` of one trip comes after `earlier` of the trips that follow it.
  struct Pair {
    NodeId earlier, later;
  };

  bool FindPairs(absl::FunctionRef<bool(NodeId)> is_live);
  bool Add(Pair pair);
  bool IsInInnerLoop(NodeId access) const;

  const Inductions& loop_;
  const StructuredGraph& graph_;
  std::vector<Pair> pairs_;  // To be tested.
  int max_lanes_ = kMaxLanes;
};

}  // namespace sunda

#endif  // SUNDA_PHASES_LOOPS_DEPENDENCES_H_
