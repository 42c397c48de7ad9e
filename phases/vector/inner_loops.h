// Runs the trips of an item's own loops in lanes, for an item that runs alone.
//
// A loop qualifies if it counts up by one, carries nothing else, and stores as
// phases/loops/dependences.h allows. It may contain other loops. It becomes:
//
//   limit = accesses overlap ? none : bound - (lanes - 1)
//   loop:  while (j < limit) { the body in lanes, unless it gives up; j += lanes }
//          if (j < bound) { the body as it was; j += 1; goto loop }
//
// If a Guard follows a store, as in `c[i][j] += a[i][k] * b[k][j]`, a vector first makes a dry run
// of its Guards, so that it can still be given up.

#ifndef SUNDA_PHASES_VECTOR_INNER_LOOPS_H_
#define SUNDA_PHASES_VECTOR_INNER_LOOPS_H_

#include <optional>
#include <span>

#include "phases/loops/dependences.h"
#include "phases/loops/inductions.h"
#include "phases/vector/divergence.h"
#include "phases/vector/plan.h"

namespace sunda {

class InnerLoop {
 public:
  // A quick look at its shape. The block need not be a header.
  static bool MayQualify(const StructuredGraph& graph, const Schedule& schedule, BlockId header);

  // It must pass that.
  InnerLoop(const StructuredGraph& graph, const Schedule& schedule, BlockId header,
            Program& program);
  InnerLoop(const InnerLoop&) = delete;

  bool qualifies() const { return body_.has_value(); }

  // The rest is for one that does.
  const Divergence& body() const { return *body_; }
  bool has_dry_run() const { return dry_run_.has_value(); }
  const Divergence& dry_run() const { return *dry_run_; }
  // For the trips that fill no vector, if they can be run so.
  std::optional<Divergence> MaskedBody() const;
  const Dependences& dependences() const { return dependences_; }
  int max_lanes() const { return dependences_.max_lanes(); }
  NodeId bound() const { return inductions_.counted()->bound; }

 private:
  const Inductions inductions_;
  const Dependences dependences_;
  std::optional<Divergence> body_;
  std::optional<Divergence> dry_run_;
};

// A plan for a loop that does not qualify is ignored.
StructuredGraph VectorizeLoops(const StructuredGraph& graph, const Schedule& schedule,
                               std::span<const LoopPlan> plans, Compilation& compilation);

}  // namespace sunda

#endif  // SUNDA_PHASES_VECTOR_INNER_LOOPS_H_
