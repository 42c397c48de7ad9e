#include "phases/objects/list_updates.h"

#include <algorithm>
#include <cstddef>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include "graph/fold.h"
#include "phases/objects/functions.h"
#include "phases/objects/heap_access.h"

namespace sunda {
namespace {

using Update = HeapLayout::Update;
using Sites = std::set<NodeId>;  // Nodes that make updates.

// Past this many updates, an element with a constant index counts as any other of its array.
constexpr size_t kMaxUpdatesWithIndices = 32;

void AddAll(Sites& to, const Sites& from) { to.insert(from.begin(), from.end()); }

class UpdateLister {
 public:
  UpdateLister(const StructuredGraph& graph, LaunchInvariants& invariants, Regions& regions)
      : graph_(graph), invariants_(invariants), regions_(regions) {}

  void Run(HeapLayout& layout) {
    for (const NodeId id : regions_.accesses()) AddUpdate(id);
    if (updates_.empty()) return;
    for (const NodeId id : regions_.accesses()) NoteUse(id, layout);
    NoteOrderOfPaths();
    const std::vector<uint32_t> order = SortUpdates();
    NoteOrderOfTrips();
    std::vector<uint32_t> turn_of(order.size());
    for (uint32_t turn = 0; turn < order.size(); ++turn) turn_of[order[turn]] = turn;
    for (const uint32_t update : order) {
      Update& listed = layout.updates.emplace_back(updates_[update]);
      listed.earlier.clear();
      for (const uint32_t other : updates_[update].earlier) listed.earlier.insert(turn_of[other]);
    }
  }

 private:
  // Where no order fits all paths, that of the code decides.
  std::vector<uint32_t> SortUpdates() const {
    std::vector<uint32_t> order;
    std::set<uint32_t> left;
    while (left.size() < updates_.size()) left.insert(static_cast<uint32_t>(left.size()));
    while (!left.empty()) {
      const auto ready = std::ranges::find_if(left, [&](uint32_t update) {
        return std::ranges::none_of(updates_[update].earlier, [&](uint32_t other) {
          return other != update && left.contains(other);
        });
      });
      order.push_back(left.extract(ready != left.end() ? ready : left.begin()).value());
    }
    return order;
  }

  void AddUpdate(NodeId id) {
    const HeapAccess access(graph_, id);
    if (!access.synchronizes || !regions_.UseOf(id).changes()) return;
    Update update = {access.field, access.kind};
    if (regions_.IsToParameter(access)) {
      update.step = invariants_.StepOf(access.object);
      arrays_.insert(access.object);
    } else if (access.object != kNoNode) {
      update.region = regions_.NumberOf(access.object);
      if (update.region == HeapLayout::kNoRegion) return;
      update.may_be_new = regions_.MayBeNew(access.object);
    }
    if (access.field == nullptr && updates_.size() < kMaxUpdatesWithIndices) {
      if (const auto index = IntegerConstant(graph_, access.index)) {
        update.index = static_cast<int32_t>(*index);
      }
    }
    const size_t number = std::ranges::find(updates_, update) - updates_.begin();
    if (number == updates_.size()) updates_.push_back(update);
    update_at_[id] = static_cast<uint32_t>(number);
  }

  void NoteUse(NodeId id, HeapLayout& layout) {
    const HeapAccess access(graph_, id);
    if (regions_.IsToParameter(access) && arrays_.contains(access.object)) {
      layout.updated_arrays[invariants_.StepOf(access.object)] |= regions_.UseOf(id);
    }
  }

  // For each function that is not inlined: its sites, and those of all that it calls.
  std::map<const Method*, Sites> FindSitesOfFunctions() const {
    std::vector<const Method*> function_of(graph_.block_count());
    for (BlockId block = 1; block < graph_.block_count(); ++block) {
      const Method* function = FunctionStartingAt(graph_, block);
      function_of[block] =
          function != nullptr ? function : function_of[graph_.block(block).dominator];
    }
    std::map<const Method*, Sites> sites;
    for (const auto [id, update] : update_at_) sites[function_of[graph_[id].block]].insert(id);
    for (bool has_grown = true; std::exchange(has_grown, false);) {
      for (NodeId id = 0; id < graph_.node_count(); ++id) {
        if (graph_[id].op != Op::kInvoke) continue;
        Sites& callers = sites[function_of[graph_[id].block]];
        for (const NodeId site : sites[&graph_[id].method()]) {
          has_grown |= callers.insert(site).second;
        }
      }
    }
    return sites;
  }

  bool OnlyAdds(NodeId site) const { return regions_.UseOf(site).adds; }

  // The adds of one site count as one update, however often it runs.
  void NoteOrder(NodeId earlier, NodeId later) {
    if (earlier == later && OnlyAdds(later)) return;
    updates_[update_at_.at(later)].earlier.insert(update_at_.at(earlier));
  }

  // Earlier trips of a loop count only once the loop is left, so that what each trip does keeps its
  // order.
  void NoteOrderOfPaths() {
    sites_of_function_ = FindSitesOfFunctions();
    std::vector<Sites> made(graph_.block_count());  // By the end of each block.
    std::vector<BlockId> headers;
    for (BlockId block = 0; block < graph_.block_count(); ++block) {
      for (const Edge edge : graph_.predecessors(block)) {
        if (edge.from < block) AddAll(made[block], made[edge.from]);
        for (const BlockId header : headers) {
          const BlockId latch = graph_.block(header).latch;
          if (header <= edge.from && edge.from <= latch && latch < block) {
            AddAll(made[block], made[latch]);
          }
        }
      }
      if (graph_.block(block).latch != kNoBlock) headers.push_back(block);
      for (NodeId id = graph_.block(block).begin; id < graph_.block(block).end; ++id) {
        const Sites here = SitesAt(id);
        for (const NodeId later : here) {
          for (const NodeId earlier : made[block]) NoteOrder(earlier, later);
        }
        AddAll(made[block], here);
      }
    }
  }

  // Each trip of a loop follows all of the last. That is left out between two adds.
  void NoteOrderOfTrips() {
    for (BlockId header = 0; header < graph_.block_count(); ++header) {
      const Block& loop = graph_.block(header);
      if (loop.latch == kNoBlock) continue;
      Sites sites;
      for (NodeId id = loop.begin; id < graph_.block(loop.latch).end; ++id) {
        AddAll(sites, SitesAt(id));
      }
      for (const NodeId later : sites) {
        for (const NodeId earlier : sites) {
          if (!OnlyAdds(earlier) || !OnlyAdds(later)) NoteOrder(earlier, later);
        }
      }
    }
  }

  Sites SitesAt(NodeId id) {
    if (graph_[id].op == Op::kInvoke) return sites_of_function_[&graph_[id].method()];
    return update_at_.contains(id) ? Sites{id} : Sites();
  }

  const StructuredGraph& graph_;
  LaunchInvariants& invariants_;
  Regions& regions_;
  std::vector<Update> updates_;  // In the order of the code.
  std::map<NodeId, uint32_t> update_at_;
  std::map<const Method*, Sites> sites_of_function_;
  std::set<NodeId> arrays_;  // The parameters that are updated.
};

}  // namespace

void ListUpdates(const StructuredGraph& graph, LaunchInvariants& invariants, Regions& regions,
                 HeapLayout& layout) {
  UpdateLister(graph, invariants, regions).Run(layout);
}

}  // namespace sunda
