#include "phases/list_updates.h"

#include <algorithm>
#include <cstddef>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include "graph/fold.h"
#include "phases/functions.h"
#include "phases/heap_access.h"

namespace sunda {
namespace {

using Update = HeapLayout::Update;
using UpdateSet = std::set<size_t>;

// Past this many updates, an element with a constant index counts as any other of its array.
constexpr size_t kMaxUpdatesWithIndices = 32;

void AddAll(UpdateSet& to, const UpdateSet& from) { to.insert(from.begin(), from.end()); }

class UpdateLister {
 public:
  UpdateLister(const StructuredGraph& graph, LaunchInvariants& invariants, Regions& regions)
      : graph_(graph), invariants_(invariants), regions_(regions) {}

  void Run(HeapLayout& layout) {
    for (const NodeId id : regions_.accesses()) AddUpdate(id);
    if (updates_.empty()) return;
    for (const NodeId id : regions_.accesses()) NoteUse(id, layout);
    std::vector<UpdateSet> earlier = FindEarlierUpdates();
    // Where no order fits all paths, that of the code decides.
    for (UpdateSet left = Every(); !left.empty();) {
      const auto ready = std::ranges::find_if(left, [&](size_t update) {
        return std::ranges::none_of(
            earlier[update], [&](size_t other) { return other != update && left.contains(other); });
      });
      layout.updates.push_back(
          updates_[left.extract(ready != left.end() ? ready : left.begin()).value()]);
    }
  }

 private:
  UpdateSet Every() const {
    UpdateSet all;
    while (all.size() < updates_.size()) all.insert(all.size());
    return all;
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
    update_at_[id] = number;
    if (regions_.UseOf(id).writes) stored_.insert({access.field, access.kind});
  }

  void NoteUse(NodeId id, HeapLayout& layout) {
    const HeapAccess access(graph_, id);
    const HeapUse use = regions_.UseOf(id);
    layout.compares_updates |=
        (use.reads || use.adds) && stored_.contains({access.field, access.kind});
    if (regions_.IsToParameter(access) && arrays_.contains(access.object)) {
      layout.updated_arrays[invariants_.StepOf(access.object)] |= use;
    }
  }

  // For each function that is not inlined: its updates, and those of all that it calls.
  std::map<const Method*, UpdateSet> FindUpdatesOfFunctions() const {
    std::vector<const Method*> function_of(graph_.block_count());
    for (BlockId block = 1; block < graph_.block_count(); ++block) {
      const Method* function = FunctionStartingAt(graph_, block);
      function_of[block] =
          function != nullptr ? function : function_of[graph_.block(block).dominator];
    }
    std::map<const Method*, UpdateSet> updates;
    for (const auto [id, update] : update_at_)
      updates[function_of[graph_[id].block]].insert(update);
    for (bool has_grown = true; std::exchange(has_grown, false);) {
      for (NodeId id = 0; id < graph_.node_count(); ++id) {
        if (graph_[id].op != Op::kInvoke) continue;
        UpdateSet& callers = updates[function_of[graph_[id].block]];
        for (const size_t update : updates[&graph_[id].method()]) {
          has_grown |= callers.insert(update).second;
        }
      }
    }
    return updates;
  }

  // For each update, those that an item may make before it. Earlier trips of a loop count only once
  // the loop is left, so that what each trip does keeps its order.
  std::vector<UpdateSet> FindEarlierUpdates() const {
    std::vector<UpdateSet> earlier(updates_.size());
    if (updates_.size() == 1) return earlier;
    std::map<const Method*, UpdateSet> of_function = FindUpdatesOfFunctions();
    std::vector<UpdateSet> made(graph_.block_count());  // By the end of each block.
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
        UpdateSet here;
        if (graph_[id].op == Op::kInvoke) here = of_function[&graph_[id].method()];
        if (update_at_.contains(id)) here = {update_at_.at(id)};
        for (const size_t update : here) AddAll(earlier[update], made[block]);
        AddAll(made[block], here);
      }
    }
    return earlier;
  }

  const StructuredGraph& graph_;
  LaunchInvariants& invariants_;
  Regions& regions_;
  std::vector<Update> updates_;  // In the order of the code.
  std::map<NodeId, size_t> update_at_;
  std::set<NodeId> arrays_;                         // The parameters that are updated.
  std::set<std::pair<const Field*, Kind>> stored_;  // Updated other than by adding.
};

}  // namespace

void ListUpdates(const StructuredGraph& graph, LaunchInvariants& invariants, Regions& regions,
                 HeapLayout& layout) {
  UpdateLister(graph, invariants, regions).Run(layout);
}

}  // namespace sunda
