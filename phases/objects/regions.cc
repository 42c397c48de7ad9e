#include "phases/objects/regions.h"

#include <algorithm>
#include <span>

#include "graph/schedule.h"
#include "phases/objects/functions.h"

namespace sunda {
namespace {

constexpr uint32_t kResult = UINT32_MAX;  // In place of a parameter's index.

}  // namespace

Regions::Regions(const StructuredGraph& graph, LaunchInvariants& invariants)
    : graph_(graph),
      invariants_(invariants),
      is_used_(FindUsedNodes(graph)),
      fills_(FindFillingStores(graph)),
      sets_(graph.node_count()),
      statics_(NewCell()),
      result_(NewCell()) {
  const std::vector<uint8_t> live = FindLiveNodes(graph);
  for (NodeId id = 0; id < graph.node_count(); ++id) {
    if (live[id] != 0 && !invariants.contains(id)) Visit(id);
  }
  while (JoinWhatIsStored(MarkShared())) {
  }
}

uint32_t Regions::NewCell() { return sets_.Add(); }

uint32_t Regions::Hold(NodeId reference) {
  if (graph_[reference].type != Type::kRef || graph_[reference].op == Op::kConstant) return kNoCell;
  if (invariants_.contains(reference)) roots_.insert(reference);
  return reference;
}

uint32_t Regions::CellFor(const Method& function, uint32_t parameter) {
  const auto [entry, is_new] = parameters_.try_emplace({&function, parameter});
  if (is_new) entry->second = NewCell();
  return entry->second;
}

void Regions::Visit(NodeId id) {
  const Node& node = graph_[id];
  const std::span<const NodeId> inputs = graph_.inputs(id);
  switch (node.op) {
    case Op::kFrameState: break;
    case Op::kAllocate: cells_[sets_.Find(id)].has_new_object = true; break;
    case Op::kPhi:
    case Op::kSelect:
      for (const NodeId input : inputs) Join(Hold(id), Hold(input));
      break;
    case Op::kArgument: Join(Hold(id), CellFor(FunctionOf(graph_, id), node.index())); break;
    case Op::kInvoke:
      for (uint32_t i = 0; i < inputs.size(); ++i) Join(Hold(inputs[i]), CellFor(node.method(), i));
      Join(Hold(id), CellFor(node.method(), kResult));
      break;
    case Op::kReturnToCaller:
      for (const NodeId input : inputs) Join(Hold(input), CellFor(node.method(), kResult));
      break;
    case Op::kReturn:
      for (const NodeId input : inputs) Join(Hold(input), result_);
      break;
    default:
      if (HeapAccess::Is(node)) {
        VisitAccess(id);
      } else {
        for (const NodeId input : inputs) Hold(input);
      }
  }
}

HeapUse Regions::UseOf(NodeId access) const {
  const HeapAccess parts(graph_, access);
  if (parts.value == kNoNode) return {.reads = true};
  const Op op = graph_[access].op;
  const bool reads = parts.expected != kNoNode || (IsAtomic(op) && is_used(access));
  if (fills_[access]) return {.reads = reads};
  const bool only_adds = (op == Op::kFetchAdd || op == Op::kFetchAddField) && !reads;
  return {reads, !only_adds, only_adds, !parts.synchronizes};
}

bool Regions::IsToParameter(const HeapAccess& access) const {
  return access.field == nullptr && access.kind != Kind::kRef &&
         invariants_.contains(access.object);
}

void Regions::VisitAccess(NodeId id) {
  const HeapAccess access(graph_, id);
  accesses_.push_back(id);
  if (IsToParameter(access)) {
    if (access.value != kNoNode) written_arrays_.insert(invariants_.StepOf(access.object));
    return;
  }
  const uint32_t cell = access.object == kNoNode ? statics_ : Hold(access.object);
  if (cell == kNoCell) return;
  Part& part = PartOf(sets_.Find(cell), access.field, access.kind);
  const bool stores = access.value != kNoNode;
  part.is_stored |= stores;
  part.use |= UseOf(id);
  if (access.kind != Kind::kRef) return;
  const uint32_t target = part.target;
  Join(target, Hold(id));
  if (stores) Join(target, Hold(access.value));
  if (access.expected != kNoNode) Hold(access.expected);
}

Regions::Part& Regions::PartOf(uint32_t cell, const Field* field, Kind kind) {
  std::vector<Part>& parts = cells_[cell].parts;
  const auto found = std::ranges::find_if(
      parts, [&](const Part& part) { return part.field == field && part.kind == kind; });
  if (found != parts.end()) return *found;
  return parts.emplace_back(
      Part{.field = field, .kind = kind, .target = kind == Kind::kRef ? NewCell() : kNoCell});
}

void Regions::Join(uint32_t a, uint32_t b) {
  for (std::vector<std::pair<uint32_t, uint32_t>> pending = {{a, b}}; !pending.empty();) {
    const auto [one, other] = pending.back();
    pending.pop_back();
    if (one == kNoCell || other == kNoCell) continue;
    const auto [kept, dropped] = std::minmax({sets_.Find(one), sets_.Find(other)});
    if (kept == dropped) continue;
    sets_.Join(kept, dropped);
    const auto old = cells_.extract(dropped);
    if (old.empty()) continue;
    cells_[kept].has_new_object |= old.mapped().has_new_object;
    for (const Part& part : old.mapped().parts) {
      Part& same = PartOf(kept, part.field, part.kind);
      same.use |= part.use;
      same.is_stored |= part.is_stored;
      pending.emplace_back(same.target, part.target);
    }
  }
}

// Returns the shared cells, the statics first.
std::vector<uint32_t> Regions::MarkShared() {
  for (auto& [number, cell] : cells_) cell.is_shared = cell.escapes = false;
  std::vector<uint32_t> shared;
  const auto share = [&](uint32_t number, bool escapes) {
    Cell& cell = cells_[sets_.Find(number)];
    cell.escapes |= escapes;
    if (!std::exchange(cell.is_shared, true)) shared.push_back(sets_.Find(number));
  };
  share(statics_, false);
  share(result_, true);
  for (const NodeId root : roots_) share(root, false);
  // NOLINTNEXTLINE(modernize-loop-convert): sharing adds to it.
  for (size_t i = 0; i < shared.size(); ++i) {
    for (const Part& part : cells_[shared[i]].parts) {
      if (part.target != kNoCell) share(part.target, part.is_stored);
    }
  }
  return shared;
}

// Two regions may have one old object in common. A reference that is stored through one can then
// be loaded through the other, and what it names must have been gathered for both.
bool Regions::JoinWhatIsStored(const std::vector<uint32_t>& shared) {
  std::map<const Field*, uint32_t> stored;
  std::vector<std::pair<const Field*, uint32_t>> targets;
  for (const uint32_t cell : shared) {
    for (const Part& part : cells_[cell].parts) {
      if (part.target == kNoCell) continue;
      targets.emplace_back(part.field, part.target);
      if (part.use.writes) stored.try_emplace(part.field, part.target);
    }
  }
  bool changed = false;
  for (const auto [field, target] : targets) {
    const auto found = stored.find(field);
    if (found == stored.end() || sets_.Find(found->second) == sets_.Find(target)) continue;
    Join(found->second, target);
    changed = true;
  }
  if (changed) return true;
  for (const auto [field, target] : stored) {
    if (cells_[sets_.Find(target)].has_new_object) published_.try_emplace(field, false);
  }
  for (const uint32_t cell : shared) {
    for (const Part& part : cells_[cell].parts) {
      const auto found = published_.find(part.field);
      if (part.target != kNoCell && found != published_.end()) found->second |= part.use.reads;
    }
  }
  return false;
}

bool Regions::MayChange(NodeId load) {
  const HeapAccess access(graph_, load);
  const uint32_t cell = access.object == kNoNode ? statics_ : RegionOf(access.object);
  const bool is_parameter = access.field == nullptr && invariants_.contains(access.object);
  return (is_parameter && written_arrays_.contains(invariants_.StepOf(access.object))) ||
         std::ranges::any_of(cells_[cell].parts, [&](const Part& part) {
           return part.field == access.field && part.is_stored;
         });
}

bool Regions::IsOnlyRead(NodeId load) {
  return !MayChange(load) && !MayBeNew(HeapAccess(graph_, load).object);
}

bool Regions::Publishes(NodeId id) {
  const HeapAccess access(graph_, id);
  if (access.kind != Kind::kRef || fills_[id]) return false;
  if (access.object != kNoNode && IsPrivate(access.object)) return false;
  const auto found = published_.find(access.field);
  return found != published_.end() && found->second;
}

void Regions::Describe(HeapLayout& layout) {
  std::vector<uint32_t> order;
  const auto number_of = [&](uint32_t cell) {
    const auto [entry, is_new] = numbers_.try_emplace(sets_.Find(cell), order.size());
    if (is_new) order.push_back(entry->first);
    return entry->second;
  };
  const auto parts_of = [&](uint32_t cell) {
    std::vector<HeapLayout::Part> parts;
    for (const Part& part : cells_[cell].parts) {
      if (!part.use.reads && !part.use.changes()) continue;
      parts.push_back({part.field, part.kind, part.use,
                       part.target == kNoCell ? HeapLayout::kNoRegion : number_of(part.target)});
    }
    return parts;
  };
  for (const NodeId root : roots_) {
    layout.roots.push_back({invariants_.StepOf(root), number_of(root)});
  }
  layout.statics = parts_of(statics_);
  while (layout.regions.size() < order.size()) {
    layout.regions.push_back({parts_of(order[layout.regions.size()])});
  }
}

uint32_t Regions::NumberOf(NodeId reference) {
  const auto found = numbers_.find(RegionOf(reference));
  return found != numbers_.end() ? found->second : HeapLayout::kNoRegion;
}

}  // namespace sunda
