// Computes what a program keeps of a math op's result, without knowing that result's last bits.
//
// Any implementation of the op is within a few ulps of the snippet, so its result lies in a small
// interval. Interval arithmetic carries that through the ops that follow. It needs no directed
// rounding, since rounding to nearest is monotonic. An op that drops the last bits, such as a
// conversion to float or a comparison, then nearly always has one result for the whole interval.

#ifndef SUNDA_SNIPPETS_ENCLOSURES_H_
#define SUNDA_SNIPPETS_ENCLOSURES_H_

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "graph/builder.h"
#include "snippets/snippets.h"

namespace sunda {

// For a folding builder, in whose graph each op with the trait kSnippet stands for a result that
// is not known to the last bit.
class Enclosures {
 public:
  explicit Enclosures(Builder& builder) : b_(builder) {}

  // Floating nodes with the value of `id`, if it is an op that drops the last bits of such results.
  // They do not use those results, and always need their `valid_if` guarded.
  std::optional<Expansion> Settle(NodeId id);

 private:
  // The value is between the ends, which are in no order, and -0 counts as less than +0. One that
  // is known has a single end.
  struct Interval {
    std::vector<NodeId> ends;
    NodeId valid_if;
  };

  // The length of the chain of ops that an interval would be carried through to the node, or 0.
  int DepthOf(NodeId id);
  Interval IntervalOf(NodeId id);
  Interval Compute(NodeId id);
  Interval AroundSnippet(Op op, NodeId x, NodeId y);
  // The op at each combination of its inputs' ends. `id` may have other inputs than doubles.
  Interval AtCorners(NodeId id);
  NodeId IsFinite(const Interval& interval);
  NodeId AreSame(const std::vector<NodeId>& values);
  NodeId Both(NodeId p, NodeId q) { return b_.Binary(Op::kAnd, p, q); }

  Builder& b_;
  std::vector<uint8_t> depths_;  // By node.
  std::map<NodeId, Interval> intervals_;
};

}  // namespace sunda

#endif  // SUNDA_SNIPPETS_ENCLOSURES_H_
