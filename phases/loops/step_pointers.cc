// Strength reduction: gives a loop's access a pointer that steps, in place of an index that is
// computed anew. A GPU's assembler can then unroll the loop with constant offsets. It cannot do
// this itself, because a 32-bit index might wrap.
//
// Here none does: the access is made in every trip, so each index is within its array, and two such
// differ by less than 2^31. Only in a loop that the assembler unrolls does a pointer step. In
// any other that costs more than it saves, and a pointer is only shared by accesses a constant
// apart.

#include "phases/loops/step_pointers.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <map>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "graph/loops.h"
#include "graph/schedule.h"
#include "phases/copier.h"
#include "phases/loops/dependences.h"
#include "phases/loops/inductions.h"
#include "phases/phases.h"

namespace sunda {
namespace {

constexpr size_t kMaxPointersInLoop = 6;  // Each takes two registers.
constexpr int64_t kMaxOffset = 1 << 20;   // In elements.

struct Plan {
  Plan(const StructuredGraph& graph, BlockId header, bool steps, std::span<const uint8_t> live)
      : loop(graph, header), steps(steps) {
    for (NodeId id = graph.block(header).end; id < loop.end(); ++id) {
      const Node& node = graph[id];
      if (InfoOf(node.op).payload != Payload::kAccess || IsMaskedAccess(node.op) || live[id] == 0)
        continue;
      const NodeId index = graph.inputs(id)[1];
      if (const size_t i = PointerOf(id); i < leaders.size()) {
        shares = true;
      } else if (loop.IsInvariant(graph.inputs(id)[0]) && loop.IsAffine(index) &&
                 !loop.IsInvariant(index) && leaders.size() < kMaxPointersInLoop) {
        leaders.push_back(id);
      }
    }
  }

  // The pointer from which the access has a small constant distance, or leaders.size().
  size_t PointerOf(NodeId access) const {
    const auto is_near = [&](NodeId leader) {
      const std::optional<int64_t> offset = ConstantDistance(loop.graph(), leader, access);
      return offset && std::abs(*offset) < kMaxOffset && leader <= access;
    };
    return std::ranges::find_if(leaders, is_near) - leaders.begin();
  }

  Inductions loop;
  bool steps;                   // Else each trip computes its pointers from their indices.
  bool shares = false;          // Some pointer serves two accesses.
  std::vector<NodeId> leaders;  // For each pointer, the access to whose element it points.
};

class PointerStepper final : public Copier {
 public:
  PointerStepper(const StructuredGraph& source, Builder& builder,
                 const std::map<BlockId, Plan>& plans)
      : Copier(source, builder), plans_(plans) {}

 private:
  const Plan* PlanOf(BlockId header) const {
    const auto found = plans_.find(header);
    return found == plans_.end() ? nullptr : &found->second;
  }

  NodeId Advance(NodeId from, NodeId elements, NodeId access) {
    if (b_.type(from) == Type::kRef) from = b_.Floating(Op::kElements, Type::kI64, from);
    const NodeId bytes = b_.Binary(Op::kMul, b_.Floating(Op::kConvert, Type::kI64, elements),
                                   b_.I64(SizeOf(source_[access].access().kind)));
    return b_.Binary(Op::kAdd, from, bytes);
  }

  void Carry(Edge edge, std::vector<NodeId>& values) override {
    const Plan* const plan = PlanOf(TargetOf(edge));
    if (plan == nullptr || !plan->steps) return;
    for (size_t i = 0; i < plan->leaders.size(); ++i) {
      const NodeId leader = plan->leaders[i];
      const NodeId index = source_.inputs(leader)[1];
      const bool enters = edge.from < plan->loop.header();
      const NodeId from = enters ? Map(source_.inputs(leader)[0]) : pointers_[i];
      const NodeId elements = enters ? plan->loop.EmitFirst(b_, index, mapping_)
                                     : plan->loop.EmitStep(b_, index, mapping_);
      values.push_back(Advance(from, elements, leader));
    }
  }

  void EnterBlock(BlockId block) override {
    if (const Plan* const plan = PlanOf(block)) {
      pointers_ = carried();
      pointers_.resize(plan->leaders.size(), kNoNode);
    }
  }

  NodeId CopyFixed(NodeId id) override {
    const Node& node = source_[id];
    const Plan* const plan = PlanOf(source_.block(node.block).loop);
    if (plan == nullptr || InfoOf(node.op).payload != Payload::kAccess) {
      return Copier::CopyFixed(id);
    }
    std::vector<NodeId> inputs = MapInputs(id);
    if (const size_t i = plan->PointerOf(id); i < pointers_.size()) {
      const NodeId leader = plan->leaders[i];
      if (pointers_[i] == kNoNode) {
        pointers_[i] = Advance(inputs[0], Map(source_.inputs(leader)[1]), leader);
      }
      inputs[0] = pointers_[i];
      inputs[1] = b_.Integer(Type::kI32, *ConstantDistance(source_, leader, id));
    }
    return b_.Fixed(node.op, node.type, inputs, node.payload);
  }

  const std::map<BlockId, Plan>& plans_;
  std::vector<NodeId> pointers_;  // Of the latest loop that has any.
};

}  // namespace

bool AssemblerUnrolls(const StructuredGraph& graph, BlockId header,
                      const LaunchInvariants& invariants) {
  if (graph.block(header).latch != header + 1) return false;
  for (NodeId id = graph.block(header).begin; id < graph.block(header + 1).end; ++id) {
    const Node& node = graph[id];
    if (node.block < header) continue;
    // An integer division by a launch-invariant divisor will be a multiplication.
    const bool divides =
        node.op == Op::kDiv && (IsFloat(node.type) || !invariants.contains(node.in[1]));
    if (divides || node.op == Op::kSqrt || node.op == Op::kGuard) return false;
  }
  return true;
}

std::optional<StructuredGraph> StepPointers(const StructuredGraph& graph,
                                            Compilation& compilation) {
  if (!compilation.capabilities.steps_pointers) return std::nullopt;
  const LaunchInvariants invariants(graph, compilation.prologue);
  std::map<BlockId, Plan> plans;
  std::vector<uint8_t> live;
  for (BlockId block = 0; block < graph.block_count(); ++block) {
    if (!graph.block(block).is_loop_header() || !IsChain(graph, block)) continue;
    if (live.empty()) live = FindLiveNodes(graph);
    Plan plan(graph, block, AssemblerUnrolls(graph, block, invariants), live);
    if (plan.steps ? !plan.leaders.empty() : plan.shares) {
      plans.emplace(block, std::move(plan));
      compilation.Count("step-pointers");
    }
  }
  if (plans.empty()) return std::nullopt;
  return CopyWith<PointerStepper>(graph, plans);
}

}  // namespace sunda
