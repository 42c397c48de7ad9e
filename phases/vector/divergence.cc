#include "phases/vector/divergence.h"

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "phases/loops/inductions.h"
#include "phases/states/live_ins.h"

namespace sunda {
namespace {

constexpr size_t kMaxWaiting = 64;
constexpr int kMaxPasses = 32;
constexpr int64_t kMaxStride = 1 << 20;
constexpr size_t kMaxCarriedValues = 1'000'000;  // Summed over the blocks.
constexpr size_t kMaxSavedValues = 20'000;       // Summed over the exits.

bool Insert(std::vector<BlockId>& set, BlockId block) {
  const auto place = std::ranges::lower_bound(set, block);
  if (place != set.end() && *place == block) return false;
  set.insert(place, block);
  return true;
}

// A lock is taken with one of these, and a flag is awaited with one.
bool MayWait(const Node& node, bool is_in_loop) {
  if (node.op == Op::kLoad) return is_in_loop && node.access().order != Order::kPlain;
  return node.op == Op::kExchange || node.op == Op::kCompareExchange;
}

bool IsExit(Op op) { return op == Op::kGuard || op == Op::kDeoptimize; }

// It all but never fails, so the lanes beside one that does may deoptimize too.
bool IsCheck(const Node& exit) {
  return exit.op == Op::kGuard &&
         (exit.exit().cause == ExitCause::kCheck || exit.exit().cause == ExitCause::kSpeculation);
}

}  // namespace

Divergence::Divergence(const Scope& scope, BodySort sort, BlockId refilled)
    : scope_(scope),
      graph_(scope.graph),
      sort_(sort),
      refilled_(refilled),
      values_(graph_.node_count()),
      blocks_(graph_.block_count()) {
  for (BlockId block = scope.first(); block <= scope.last(); ++block) Survey(block);
  if (sort == BodySort::kScalar) return;
  if (scope.index != kNoNode) values_[scope.index].stride = refilled == kNoBlock ? 1 : kVarying;
  if (refilled != kNoBlock) {
    blocks_[scope.first()].waiting = {refilled};
    blocks_[refilled].is_left_unevenly = has_uneven_loop_ = diverges_ = true;
  }
  // Strides only get worse and the sets only grow, so this ends.
  for (int pass = 0; succeeded_ && (pass == 0 || changed_); ++pass) {
    changed_ = false;
    succeeded_ = pass < kMaxPasses;
    for (BlockId block = scope.first(); block <= scope.last() && succeeded_; ++block) {
      VisitNodes(block);
      VisitEdges(block);
    }
  }
  succeeded_ = succeeded_ && ExitsSaveFewValues();
  if (succeeded_ && diverges_) FindLifetimes();
}

// In lanes, exits do not share their states.
bool Divergence::ExitsSaveFewValues() const {
  size_t saved = 0;
  for (NodeId id = graph_.block(scope_.first()).begin; id < graph_.block(scope_.last()).end; ++id) {
    if (!IsExit(graph_[id].op) || (!is_masked() && !follows_store(id))) continue;
    ForEachValueUsed(graph_, id, [&](NodeId) { ++saved; });
    if (saved > kMaxSavedValues) return false;
  }
  return true;
}

void Divergence::Survey(BlockId block) {
  const bool has_lanes = sort_ != BodySort::kScalar;
  const BlockId loop = scope_.LoopOf(block);
  for (const NodeId id : scope_.schedule.nodes(block)) {
    const Node& node = graph_[id];
    const auto invariant = [&](NodeId input) { return is_invariant(input); };
    if (!Has(node.op, kFixed) && id != scope_.index &&
        std::ranges::all_of(graph_.inputs(id), invariant)) {
      continue;
    }
    values_[id] = {.stride = has_lanes ? kUnknown : 0, .is_invariant = false};
    succeeded_ &= !has_lanes || !MayWait(node, loop != kNoBlock);
    if (node.op == Op::kGuard && scope_.schedule.block_of(node.in[0]) == block) {
      values_[node.in[0]].is_guarded = true;
    }
    if (node.op == Op::kIf && loop != kNoBlock && LeavesLoop(graph_, loop, block)) {
      values_[node.in[0]].decides_loop_exit = true;
    }
  }
}

bool Divergence::has_body() const {
  if (!succeeded_ || is_masked() || sort_ == BodySort::kScalar) return succeeded_;
  for (BlockId block = scope_.first(); block <= scope_.last(); ++block) {
    const bool is_full = IsFull(block);
    for (NodeId id = graph_.block(block).begin; id < graph_.block(block).end; ++id) {
      const Node& node = graph_[id];
      if (node.op == Op::kReturn && !is_full) return false;
      if (!IsExit(node.op) || Omits(node.op) || !follows_store(id)) continue;
      // Whole items can go to the host together, but the trips of a loop cannot.
      if (!IsCheck(node) || !is_full || scope_.is_loop()) return false;
    }
  }
  return true;
}

bool Divergence::has_exits() const {
  for (NodeId id = graph_.block(scope_.first()).begin; id < graph_.block(scope_.last()).end; ++id) {
    if (IsExit(graph_[id].op) && !Omits(graph_[id].op)) return true;
  }
  return false;
}

std::vector<BlockId> Divergence::FindUnevenLoops() const {
  std::vector<BlockId> headers;
  for (BlockId block = scope_.first(); block <= scope_.last(); ++block) {
    if (is_left_unevenly(block) && scope_.OuterLoop(block) == kNoBlock) headers.push_back(block);
  }
  return headers;
}

bool Divergence::IsWaitedAt(BlockId target, BlockId during) const {
  return std::ranges::binary_search(waiting(during), target);
}

// If lanes may get to `block` from different trips of a loop that computes the value, the header of
// the outermost such loop. The blocks before a refilled loop count as a loop from the first.
BlockId Divergence::LoopLeftUnevenly(NodeId id, BlockId block) const {
  if (is_invariant(id) || id == scope_.index) return kNoBlock;
  const BlockId home = scope_.schedule.block_of(id);
  if (home < refilled_ && refilled_ <= block) return scope_.first();
  BlockId outermost = kNoBlock;
  for (BlockId loop = scope_.LoopOf(home); loop != kNoBlock && !graph_.LoopContains(loop, block);
       loop = scope_.OuterLoop(loop)) {
    if (is_left_unevenly(loop)) outermost = loop;
  }
  return outermost;
}

void Divergence::Update(NodeId id, Stride stride) {
  ValueInfo& value = values_[id];
  if (value.stride != kUnknown && value.stride != stride) {
    changed_ |= value.stride != kVarying;
    stride = kVarying;
  }
  value.stride = stride;
  value.is_speculated = value.is_speculated && stride != kVarying;
}

void Divergence::VisitNodes(BlockId block) {
  const bool speculates = !is_masked();
  bool has_stored = blocks_[block].follows_store;
  for (const NodeId id : scope_.schedule.nodes(block)) {
    const Node& node = graph_[id];
    ValueInfo& value = values_[id];
    value.follows_store = has_stored;
    has_stored |= Has(node.op, kEffect) && !Omits(node.op);
    if (value.is_invariant || value.stride == kVarying || node.type == Type::kVoid ||
        node.op == Op::kPhi || id == scope_.index) {
      continue;
    }
    Stride stride = StrideOf(id, block);
    value.is_speculated = stride == kVarying && speculates && !has_stored;
    if (value.is_speculated) stride = SpeculatedStride(id, block);
    Update(id, stride);
  }
  blocks_[block].ends_after_store = has_stored;
}

// Memory is taken to stay the same from lane to lane.
Stride Divergence::StrideOf(NodeId id, BlockId block) const {
  const Node& node = graph_[id];
  if (id == scope_.test()) return 0;
  if (node.op == Op::kFetchAdd) return kVarying;
  const Stride x = stride(node.in[0], block);
  const Stride y = stride(node.in[1], block);
  const Stride z = stride(node.in[2], block);
  if (x == kVarying || y == kVarying || z == kVarying) return kVarying;
  if (x == 0 && y == 0 && z == 0) return 0;
  if (node.op == Op::kSelect) return y == z ? y : kVarying;
  const std::optional<int64_t> step = CombineSteps(graph_, id, x, y);
  return step && std::abs(*step) <= kMaxStride ? static_cast<Stride>(*step) : kVarying;
}

// An ascending value meets an invariant bound in few vectors. One that ends a loop would meet it in
// every one.
Stride Divergence::SpeculatedStride(NodeId id, BlockId block) const {
  const Node& node = graph_[id];
  const bool is_clamp = node.op == Op::kMin || node.op == Op::kMax;
  const bool is_test = node.op == Op::kEq || node.op == Op::kLt || node.op == Op::kBelow;
  if ((!is_clamp && !is_test) || values_[id].decides_loop_exit) return kVarying;
  for (const int side : {0, 1}) {
    const Stride ascending = stride(node.in[side], block);
    if (ascending > 0 && is_invariant(node.in[1 - side])) return is_clamp ? ascending : 0;
  }
  return kVarying;
}

void Divergence::VisitPhis(Edge edge, BlockId target) {
  // Lanes that came another way may be there already.
  const bool is_joined = IsWaitedAt(target, edge.from);
  const uint32_t input = graph_.block(edge.from).phi_index[edge.successor];
  for (const NodeId phi : scope_.schedule.nodes(target)) {
    if (graph_[phi].op != Op::kPhi) break;
    Update(phi, is_joined ? kVarying : stride(graph_.inputs(phi)[input], edge.from));
  }
}

void Divergence::VisitEdges(BlockId block) {
  const auto [first, second] = scope_.successors(block);
  if (second != kNoBlock && stride(graph_.terminator(block).in[0], block) == kVarying) {
    Transfer(block, first, second);
  } else {
    for (const BlockId successor : {first, second}) Transfer(block, successor, kNoBlock);
  }
  Transfer(block, kNoBlock, kNoBlock);  // The block may be skipped.

  for (const uint32_t way : {0U, 1U}) {
    const BlockId target = graph_.block(block).successors[way];
    if (target == kNoBlock || (target != first && target != second)) continue;
    VisitPhis({block, way}, target);
    for (BlockId loop = scope_.LoopOf(block);
         loop != kNoBlock && !graph_.LoopContains(loop, target); loop = scope_.OuterLoop(loop)) {
      if (is_left_unevenly(loop) || !IsWaitedAt(target, loop)) continue;
      blocks_[loop].is_left_unevenly = has_uneven_loop_ = changed_ = true;
    }
  }
}

// The block's lanes go on to `first` and `second`, and others are waiting. The lowest block runs.
void Divergence::Transfer(BlockId from, BlockId first, BlockId second) {
  candidates_ = blocks_[from].waiting;
  for (const BlockId block : {first, second}) {
    if (block != kNoBlock) Insert(candidates_, block);
  }
  if (candidates_.empty()) return;
  BlockInfo& next = blocks_[candidates_.front()];
  bool has_grown = blocks_[from].ends_after_store && !std::exchange(next.follows_store, true);
  for (const BlockId block : std::span(candidates_).subspan(1)) {
    has_grown |= Insert(next.waiting, block);
    diverges_ = true;
  }
  changed_ |= has_grown && candidates_.front() <= from;
  succeeded_ &= candidates_.size() <= kMaxWaiting;
}

void Divergence::FindLifetimes() {
  // By block: the first after it that can be reached without running it.
  std::vector<BlockId> bypass(graph_.block_count(), kNoBlock);
  std::set<BlockId> ahead;
  for (BlockId block = scope_.first(); block <= scope_.last(); ++block) {
    ahead.erase(block);
    if (!ahead.empty()) bypass[block] = *ahead.begin();
    if (!waiting(block).empty()) bypass[block] = std::min(bypass[block], waiting(block).front());
    for (const BlockId successor : scope_.successors(block)) {
      if (successor > block && successor != kNoBlock) ahead.insert(successor);
    }
  }

  std::vector<Lifetime> uses;
  const auto note_use = [&](NodeId value, BlockId block) {
    if (is_invariant(value) || value == scope_.index) return;
    const BlockId home = scope_.schedule.block_of(value);
    const BlockId loop = has_uneven_loop_ ? LoopLeftUnevenly(value, block) : kNoBlock;
    if (loop == kNoBlock && block < bypass[home]) return;
    Lifetime use{value, loop != kNoBlock ? loop : home + 1, block, loop != kNoBlock};
    for (BlockId around = scope_.LoopOf(block); around != kNoBlock && around >= use.first;
         around = scope_.OuterLoop(around)) {
      use.last = graph_.block(around).latch;
    }
    // Lanes that wait for a refill keep what they have until the next time round.
    if (home < refilled_ && loop == scope_.first()) use.last = scope_.last();
    uses.push_back(use);
  };
  size_t carried = 0;
  for (BlockId block = scope_.first(); block <= scope_.last(); ++block) {
    for (const BlockId target : waiting(block)) {
      carried += graph_.end_of_phis(target) - graph_.block(target).begin;
    }
    for (const NodeId id : scope_.schedule.nodes(block)) {
      if (graph_[id].op == Op::kFrameState || id == scope_.index) continue;
      if (graph_[id].op != Op::kPhi) {
        ForEachValueUsed(graph_, id, [&](NodeId value) { note_use(value, block); });
        continue;
      }
      const std::span<const Edge> edges = graph_.predecessors(block);
      for (size_t i = 0; i < edges.size(); ++i) note_use(graph_.inputs(id)[i], edges[i].from);
    }
  }

  const auto key = [](const Lifetime& use) { return std::pair(use.value, use.is_captured); };
  std::ranges::sort(uses, {}, key);
  for (const Lifetime& use : uses) {
    if (lifetimes_.empty() || key(lifetimes_.back()) != key(use)) lifetimes_.push_back(use);
    lifetimes_.back().first = std::min(lifetimes_.back().first, use.first);
    lifetimes_.back().last = std::max(lifetimes_.back().last, use.last);
  }
  for (const Lifetime& lifetime : lifetimes_) carried += lifetime.last - lifetime.first;
  succeeded_ = carried <= kMaxCarriedValues;
}

}  // namespace sunda
