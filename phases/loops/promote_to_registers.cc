// Scalar promotion: an element or a field that a loop keeps updating, as in `c[i][j] += x`, is
// loaded once before the loop and then lives in a Phi.
//
// It is stored on each edge out of the loop, but only if a trip has written it. If that leaves the
// loop with no effect, a Guard or a Deoptimize in it takes the state from before the loop, for
// which memory is still right. So no exit follows a store, which is what lanes need. Where the loop
// has both exits of that sort and other effects, or may load the location by another name, its
// stores stay where they are and only its loads go.
//
// If another access may touch the location and a test can tell, the loop is versioned:
//
//   if (!overlap) the promoted loop
//   the loop as it was, which then has no trips left

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "graph/loops.h"
#include "graph/schedule.h"
#include "graph/signature.h"
#include "phases/copier.h"
#include "phases/loops/dependences.h"
#include "phases/loops/inductions.h"
#include "phases/objects/raw_heap.h"
#include "phases/phases.h"

namespace sunda {
namespace {

constexpr size_t kMaxCandidates = 8;  // In one loop. Each takes a register.
constexpr size_t kMaxTestedAccesses = 8;
constexpr NodeId kMaxVersionedNodes = 400;

// When the location can be loaded before the loop, with no fault.
enum class Preload : uint8_t {
  kAlways,      // It is a field: the launch heap is padded for those.
  kIfEntered,   // The first trip is sure to access it.
  kIfInBounds,  // Its array is an argument's.
};

struct Location {
  NodeId store;  // One of them.
  Preload preload;
  bool sinks = true;                    // Its stores leave the loop.
  bool is_stored_in_each_trip = false;  // And not by the header.
  std::vector<NodeId> tested;           // The accesses that must be found to miss it.
};

bool IsSameLocation(const Node& a, const Node& b) {
  return a.payload == b.payload && a.in[0] == b.in[0] && a.in[1] == b.in[1];
}

// Only a plain store of a whole value gives a load what it was given.
bool IsCandidate(const StructuredGraph& graph, const Node& node, BlockId header) {
  return node.op == Op::kStore && header != kNoBlock && graph[node.in[0]].block < header &&
         graph[node.in[1]].block < header && SizeOf(node.access().kind) >= 4;
}

class Plan {
 public:
  Plan(const StructuredGraph& graph, BlockId header, std::span<const uint8_t> live,
       const Compilation& compilation)
      : graph_(graph), loop_(graph, header), compilation_(compilation) {
    if (!FindAccesses(live)) return;
    std::vector<NodeId> seen;
    for (const NodeId id : accesses_) {
      const auto is_same = [&](NodeId other) { return IsSameLocation(graph[id], graph[other]); };
      if (!IsCandidate(graph, graph[id], header) || seen.size() == kMaxCandidates ||
          std::ranges::any_of(seen, is_same)) {
        continue;
      }
      seen.push_back(id);
      if (std::optional<Location> location = Examine(id))
        locations_.push_back(*std::move(location));
    }
    keeps_effects_ = std::ranges::any_of(accesses_, [&](NodeId id) {
      const size_t i = LocationOf(id);
      return graph[id].op == Op::kStore && (i == locations_.size() || !locations_[i].sinks);
    });
    for (Location& location : locations_) {
      location.sinks &= !(keeps_effects_ && deoptimizes_);
      if (location.sinks) continue;
      std::erase_if(location.tested, [&](NodeId id) { return graph[id].op == Op::kLoad; });
    }
  }

  const Inductions& loop() const { return loop_; }
  const std::vector<Location>& locations() const { return locations_; }
  bool keeps_effects() const { return keeps_effects_; }
  bool is_versioned() const {
    return !std::ranges::all_of(locations_, &std::vector<NodeId>::empty, &Location::tested);
  }

  // An index into locations(), or its size.
  size_t LocationOf(NodeId access) const {
    const auto is_it = [&](const Location& location) {
      return IsSameLocation(graph_[location.store], graph_[access]);
    };
    return std::ranges::find_if(locations_, is_it) - locations_.begin();
  }

 private:
  // Returns false if anything else in the loop could see memory, or let another thread see it.
  bool FindAccesses(std::span<const uint8_t> live) {
    for (NodeId id = loop_.begin(); id < loop_.end(); ++id) {
      if (live[id] == 0) continue;
      const Node& node = graph_[id];
      if (node.op == Op::kGuard || node.op == Op::kDeoptimize) {
        deoptimizes_ = true;
      } else if (IsPlainAccess(node) && !IsMaskedAccess(node.op)) {
        accesses_.push_back(id);
      } else if (Has(node.op, kFixed) && node.op != Op::kPhi && node.op != Op::kGoto &&
                 node.op != Op::kIf && node.op != Op::kObjectAt) {
        return false;
      }
    }
    return true;
  }

  std::optional<Location> Examine(NodeId store) const {
    const BlockId header = loop_.header();
    const bool can_version = HeaderOnlyTests(graph_, header) &&
                             loop_.end() - loop_.begin() <= kMaxVersionedNodes &&
                             LeavesOnlyFromHeader(graph_, header);
    Location location{store};
    NodeId first = kNoNode;
    bool is_loaded = false;
    for (const NodeId id : accesses_) {
      const Node& node = graph_[id];
      if (IsSameLocation(node, graph_[store])) {
        first = std::min(first, id);
        is_loaded |= node.op == Op::kLoad;
        location.is_stored_in_each_trip |= node.op == Op::kStore &&
                                           HeaderOnlyTests(graph_, header) &&
                                           graph_.Dominates(node.block, graph_.block(header).latch);
      } else if (node.access().alias_class != graph_[store].access().alias_class ||
                 ConstantDistance(graph_, store, id).value_or(0) != 0) {
        continue;
      } else if (can_version && CanTest(store, id) && location.tested.size() < kMaxTestedAccesses) {
        location.tested.push_back(id);
      } else if (node.op == Op::kLoad) {
        location.sinks = false;
      } else {
        return std::nullopt;
      }
    }
    const std::optional<Preload> preload = is_loaded ? PreloadFor(first) : std::nullopt;
    if (!preload) return std::nullopt;
    location.preload = *preload;
    return location;
  }

  // Lanes may have different arrays unless those are arguments, and there is no Distance of such.
  bool CanTest(NodeId store, NodeId other) const {
    const NodeId array = graph_[store].in[0];
    const NodeId other_array = graph_[other].in[0];
    return HasKnownRange(loop_, other) &&
           (array == other_array ||
            (graph_[array].type == Type::kRef && graph_[other_array].type == Type::kRef));
  }

  std::optional<Preload> PreloadFor(NodeId first) const {
    const Node& node = graph_[first];
    const auto [kind, alias_class, order] = node.access();
    if (alias_class - kFirstFieldClass < compilation_.heap.slots.size()) return Preload::kAlways;
    if (FirstTripReaches(first)) return Preload::kIfEntered;
    const Node& array = graph_[node.in[0]];
    const bool has_length =
        array.type == Type::kRef && SizeOf(DeclaredElement(graph_.method(), array)) == SizeOf(kind);
    return has_length ? std::optional(Preload::kIfInBounds) : std::nullopt;
  }

  // A checked access depends on no Guard but those on its own operands, which here are invariant.
  bool FirstTripReaches(NodeId access) const {
    const BlockId header = loop_.header();
    if (!HeaderOnlyTests(graph_, header)) return false;
    const std::vector<BlockId> sure = BlocksOfEveryTrip(graph_, header);
    if (!std::ranges::binary_search(sure, graph_[access].block)) return false;
    for (NodeId id = loop_.begin(); id < access; ++id) {
      if (graph_[id].op != Op::kGuard) continue;
      if (loop_.IsInvariant(graph_[id].in[0]) || compilation_.program.HasUncheckedLoads())
        return false;
    }
    return true;
  }

  const StructuredGraph& graph_;
  const Inductions loop_;
  const Compilation& compilation_;
  std::vector<NodeId> accesses_;
  std::vector<Location> locations_;
  bool deoptimizes_ = false;
  bool keeps_effects_ = false;
};

class Promoter final : public Copier {
 public:
  Promoter(const StructuredGraph& source, Builder& builder, std::span<const Plan> plans)
      : Copier(source, builder), plans_(plans) {}

 private:
  // An edge out of the loop. Its stores are written after the loop, so as not to be part of it.
  struct WayOut {
    Label label;
    Jump onward;
    std::vector<NodeId> held;
  };

  NodeId& value(size_t location) { return held_[2 * location]; }
  NodeId& is_dirty(size_t location) { return held_[2 * location + 1]; }

  bool EnterLoop(BlockId header) override {
    const auto found = std::ranges::lower_bound(plans_, header, {},
                                                [](const Plan& p) { return p.loop().header(); });
    if (found == plans_.end() || found->loop().header() != header) return true;
    b_.SetPosition(source_.terminator(header).position);
    if (!found->is_versioned()) {
      Promote(*found);
      return false;
    }
    const std::vector<NodeId> phis = CarriedPhis(header);
    NodeId overlaps = b_.Bool(false);
    for (const Location& location : found->locations()) {
      const NodeId meets =
          EmitLocationTest(b_, found->loop(), mapping_, location.store, location.tested);
      overlaps = b_.Binary(Op::kOr, overlaps, meets);
    }
    const Label apart = b_.NewLabel();
    original_ = b_.NewLabel();
    b_.If(overlaps, original_, MapAll(phis), apart, {});
    if (b_.Bind(apart)) Promote(*found);
    if (!b_.Bind(original_)) return false;
    MapToMerged(phis);
    ForgetLoopBody(header);
    after_stores_ = header;
    return true;
  }

  NodeId StateBeforeLoop(BlockId header) override {
    if (plan_ == nullptr)
      return header == after_stores_ ? kNoNode : Copier::StateBeforeLoop(header);
    return header == plan_->loop().header() || !plan_->keeps_effects() ? state_ : kNoNode;
  }

  void Promote(const Plan& plan) {
    const BlockId header = plan.loop().header();
    state_ = Copier::StateBeforeLoop(header);
    is_entered_ = HeaderOnlyTests(source_, header) ? MapIsEntered(header) : kNoNode;
    ForgetLoopBody(header);
    held_.clear();
    for (const Location& location : plan.locations()) {
      const NodeId first = Preloaded(location);
      held_.insert(held_.end(), {first, b_.Bool(false)});
    }
    plan_ = &plan;
    CopyLoop(header, held_);
    plan_ = nullptr;
    for (WayOut& way : std::exchange(ways_out_, {})) {
      if (!b_.Bind(way.label)) continue;
      held_ = std::move(way.held);
      for (size_t i = 0; i < plan.locations().size(); ++i) {
        if (plan.locations()[i].sinks) StoreIfDirty(source_[plan.locations()[i].store], i);
      }
      b_.Goto(way.onward.label, way.onward.values);
    }
  }

  NodeId Preloaded(const Location& location) {
    const Node& store = source_[location.store];
    const Type type = TypeOf(store.access().kind);
    const NodeId array = Map(store.in[0]);
    const NodeId index = Map(store.in[1]);
    b_.SetPosition(store.position);
    NodeId is_safe = location.preload == Preload::kIfEntered ? is_entered_ : b_.Bool(true);
    if (location.preload == Preload::kIfInBounds) {
      is_safe = b_.Compare(Op::kBelow, index, b_.Floating(Op::kArrayLength, Type::kI32, array));
    }
    const Label load = b_.NewLabel();
    const Label done = b_.NewLabel();
    b_.If(is_safe, load, {}, done, {{b_.Constant(type, {})}});
    if (b_.Bind(load))
      b_.Goto(done, {{b_.Fixed(Op::kLoad, type, {{array, index}}, store.payload)}});
    b_.Bind(done);
    return b_.merged(0);
  }

  void StoreIfDirty(const Node& store, size_t i) {
    const Label write = b_.NewLabel();
    const Label done = b_.NewLabel();
    b_.SetPosition(store.position);
    b_.If(is_dirty(i), write, done);
    if (b_.Bind(write)) {
      b_.Fixed(Op::kStore, Type::kVoid, {{Map(store.in[0]), Map(store.in[1]), value(i)}},
               store.payload);
      b_.Goto(done);
    }
    b_.Bind(done);
  }

  void EnterBlock(BlockId /*block*/) override {
    if (plan_ != nullptr) held_ = carried();
  }

  void Carry(Edge edge, std::vector<NodeId>& values) override {
    if (plan_ != nullptr && source_.LoopContains(plan_->loop().header(), TargetOf(edge))) {
      values.insert(values.end(), held_.begin(), held_.end());
    }
  }

  Jump JumpAlong(Edge edge) override {
    if (plan_ == nullptr || source_.LoopContains(plan_->loop().header(), TargetOf(edge))) {
      return Copier::JumpAlong(edge);
    }
    const BlockId header = plan_->loop().header();
    Jump onward = plan_->is_versioned() ? Jump{original_, MapAll(CarriedPhis(header))}
                                        : Copier::JumpAlong(edge);
    WayOut& way = ways_out_.emplace_back(b_.NewLabel(), std::move(onward), held_);
    // That saves the loop a Phi.
    for (size_t i = 0; edge.from == header && i < way.held.size() / 2; ++i) {
      if (plan_->locations()[i].is_stored_in_each_trip) way.held[2 * i + 1] = is_entered_;
    }
    return {way.label};
  }

  NodeId CopyFixed(NodeId id) override {
    const Node& node = source_[id];
    if (plan_ == nullptr) return Copier::CopyFixed(id);
    if (node.op == Op::kGuard && !plan_->keeps_effects()) {
      return b_.Fixed(Op::kGuard, Type::kVoid, {{Map(node.in[0]), state_}}, node.payload);
    }
    if (!IsPlainAccess(node)) return Copier::CopyFixed(id);
    const size_t i = plan_->LocationOf(id);
    if (i == plan_->locations().size()) return Copier::CopyFixed(id);
    if (node.op == Op::kLoad) return value(i);
    value(i) = Map(node.in[2]);
    is_dirty(i) = b_.Bool(true);
    return plan_->locations()[i].sinks ? kNoNode : Copier::CopyFixed(id);
  }

  void CopyTerminator(BlockId block) override {
    const Node& node = source_.terminator(block);
    if (plan_ != nullptr && node.op == Op::kDeoptimize && !plan_->keeps_effects()) {
      b_.Deoptimize(state_, node.exit());
    } else {
      Copier::CopyTerminator(block);
    }
  }

  const std::span<const Plan> plans_;
  BlockId after_stores_ = kNoBlock;  // A loop as it was, for which the state before it is too old.
  Label original_{};

  // Of the loop that is being promoted.
  const Plan* plan_ = nullptr;
  NodeId state_ = kNoNode;
  NodeId is_entered_ = kNoNode;
  std::vector<NodeId> held_;  // For each location, its value and whether that is to be stored.
  std::vector<WayOut> ways_out_;
};

// Takes the innermost loops that have something to promote.
std::optional<StructuredGraph> PromoteOneLevel(const StructuredGraph& graph,
                                               Compilation& compilation) {
  std::vector<BlockId> headers;
  for (NodeId id = 0; id < graph.node_count(); ++id) {
    if (graph[id].op != Op::kStore) continue;
    const BlockId header = graph.block(graph[id].block).loop;
    if (IsCandidate(graph, graph[id], header)) headers.push_back(header);
  }
  if (headers.empty()) return std::nullopt;
  const std::vector<uint8_t> live = FindLiveNodes(graph);
  std::ranges::sort(headers, {}, [&](BlockId header) { return graph.block(header).latch; });
  headers.erase(std::ranges::unique(headers).begin(), headers.end());
  std::vector<Plan> plans;
  for (const BlockId header : headers) {
    if ((!plans.empty() && plans.back().loop().header() > header) ||
        graph.terminator(graph.preheader(header)).input_count == 0) {
      continue;
    }
    const Plan& plan = plans.emplace_back(graph, header, live, compilation);
    if (plan.is_versioned()) compilation.Count("promote-with-test");
    for (const Location& location : plan.locations()) {
      compilation.Count(location.sinks ? "promote" : "promote-loads");
    }
    if (plan.locations().empty()) plans.pop_back();
  }
  if (plans.empty()) return std::nullopt;
  return CopyWith<Promoter>(graph, plans);
}

}  // namespace

// Twice, for a sum over two nested loops.
std::optional<StructuredGraph> PromoteToRegisters(const StructuredGraph& graph,
                                                  Compilation& compilation) {
  return ApplyTwice(
      graph, [&](const StructuredGraph& source) { return PromoteOneLevel(source, compilation); });
}

}  // namespace sunda
