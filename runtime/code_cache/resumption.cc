#include "runtime/code_cache/resumption.h"

#include <algorithm>
#include <ranges>
#include <vector>

namespace sunda {
namespace {

// Whether the frames can go on to a loop of their own before they end or throw.
bool GoesOnToALoop(const ExitSite& site) {
  for (const ExitFrame& frame : std::views::reverse(site.frames)) {
    const StructuredGraph& body = *frame.body;
    std::vector<bool> is_reached(body.block_count());
    is_reached[body[frame.node].block] = true;
    bool returns = false;
    for (BlockId id = body[frame.node].block; id < body.block_count(); ++id) {
      if (!is_reached[id]) continue;
      returns |= body.terminator(id).op == Op::kReturn;
      for (const BlockId successor : body.block(id).successors) {
        if (successor == kNoBlock) continue;
        if (body.block(successor).is_loop_header()) return true;
        is_reached[successor] = true;
      }
    }
    if (!returns) return false;
  }
  return site.stack.has_value();  // Its callers are not known.
}

Resumption ResumptionFor(const ExitSite& site) {
  if (site.frames.empty()) return Resumption::kNothing;
  // The other causes end the item with an exception, or the next variant does without them.
  if (site.cause != ExitCause::kUnsupported) return Resumption::kNoHostCalls;
  return GoesOnToALoop(site) ? Resumption::kAnything : Resumption::kNoLoopAfterHostCall;
}

}  // namespace

Resumption ResumptionFor(std::span<const ExitSite> exits) {
  Resumption most = Resumption::kNothing;
  for (const ExitSite& site : exits) most = std::min(most, ResumptionFor(site));
  return most;
}

}  // namespace sunda
