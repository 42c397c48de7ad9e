#include "phases/prologue_builder.h"

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace sunda {
namespace {

constexpr int32_t kTypicalSize = 64;

Value TypicalValue(Kind kind) {
  if (kind == Kind::kF32) return Value::F32(1);
  if (kind == Kind::kF64) return Value::F64(1);
  return Value::I32(kind == Kind::kBoolean ? 1 : kTypicalSize);
}

std::span<uint32_t> BoundInputs(Prologue::Bound& bound) {
  const bool is_leaf = bound.rule == Prologue::Bound::kFixed ||
                       bound.rule == Prologue::Bound::kStep ||
                       bound.rule == Prologue::Bound::kItemIndex;
  return {bound.in, is_leaf ? 0 : std::size(bound.in)};
}

}  // namespace

Value PrologueBuilder::TypicalHeap::LoadStatic(const Field& field) {
  return TypicalValue(field.type.kind);
}

PrologueBuilder::PrologueBuilder(const Method& method, int dimensions, const Launch* sample,
                                 bool may_assume)
    : may_assume_(may_assume) {
  if (sample != nullptr) {
    sample_ = *sample;
    return;
  }
  for (size_t i = 0; i + dimensions < method.parameters.size(); ++i) {
    typical_arguments_.push_back(TypicalValue(method.parameters[i].kind));
  }
  sample_ = {.arguments = typical_arguments_, .heap = &typical_heap_};
  std::fill_n(sample_.extent.begin(), dimensions, kTypicalSize);
}

uint32_t PrologueBuilder::AddStep(const Prologue::Step& step) {
  const auto [entry, is_new] = known_steps_.try_emplace(
      {step.op, step.type, step.in[0], step.in[1], step.in[2], step.payload},
      prologue_.steps.size());
  if (is_new) prologue_.steps.push_back(step);
  return entry->second;
}

uint32_t PrologueBuilder::AddBound(const Prologue::Bound& bound) {
  prologue_.bounds.push_back(bound);
  return static_cast<uint32_t>(prologue_.bounds.size() - 1);
}

Value PrologueBuilder::SampleValue(uint32_t step) {
  prologue_.RunSteps(sample_, workspace_);
  return workspace_.values[step];
}

bool PrologueBuilder::AssumeValue(uint32_t step, Value value) {
  if (!may_assume_ || SampleValue(step) != value) return false;
  prologue_.expected_values.push_back({step, value});
  return true;
}

bool PrologueBuilder::AssumeNeverFalse(uint32_t bound) {
  prologue_.RunSteps(sample_, workspace_);
  prologue_.RunBounds(sample_, workspace_);
  if (!may_assume_ || workspace_.stamps[bound].Contains(0)) return false;
  prologue_.true_bounds.push_back(bound);
  return true;
}

bool PrologueBuilder::OverlapInSample(uint32_t array, uint32_t other) {
  const Value a = SampleValue(array);
  const Value b = SampleValue(other);
  return a.bits != 0 && b.bits != 0 && sample_.heap->Overlap(a, b);
}

Prologue PrologueBuilder::Finish() {
  std::vector<Prologue::Bound>& bounds = prologue_.bounds;
  constexpr uint32_t kUnused = UINT32_MAX;
  std::vector<uint32_t> new_index(bounds.size(), kUnused);
  for (const uint32_t bound : prologue_.true_bounds) new_index[bound] = 0;
  for (size_t i = bounds.size(); i-- > 0;) {
    if (new_index[i] == kUnused) continue;
    for (const uint32_t input : BoundInputs(bounds[i])) new_index[input] = 0;
  }

  uint32_t kept = 0;
  for (size_t i = 0; i < bounds.size(); ++i) {
    if (new_index[i] == kUnused) continue;
    for (uint32_t& input : BoundInputs(bounds[i])) input = new_index[input];
    bounds[kept] = bounds[i];
    new_index[i] = kept++;
  }
  bounds.resize(kept);
  for (uint32_t& bound : prologue_.true_bounds) bound = new_index[bound];
  return std::move(prologue_);
}

LaunchInvariants::LaunchInvariants(const StructuredGraph& graph, PrologueBuilder& prologue)
    : graph_(graph), prologue_(prologue), steps_(graph.node_count(), kVaries) {
  for (NodeId id = 0; id < graph.node_count(); ++id) {
    const Node& node = graph[id];
    if (node.block != 0 || Has(node.op, kFixed) || node.op == Op::kFrameState ||
        node.op == Op::kSpanStart)
      continue;
    if (node.op == Op::kParam && node.index() >= prologue.argument_count()) continue;
    if (std::ranges::all_of(graph.inputs(id), [&](NodeId input) { return contains(input); }))
      steps_[id] = kNoStepYet;
  }
}

uint32_t LaunchInvariants::StepOf(NodeId id) {
  if (steps_[id] == kNoStepYet) pending_.push_back(id);
  while (!pending_.empty()) {
    const NodeId top = pending_.back();
    const Node& node = graph_[top];
    Prologue::Step step{node.op,
                        node.type,
                        node.input_count == 0 ? node.type : graph_[node.in[0]].type,
                        {},
                        node.payload};
    for (int i = 0; i < node.input_count; ++i) {
      step.in[i] = steps_[node.in[i]];
      if (step.in[i] == kNoStepYet) pending_.push_back(node.in[i]);
    }
    if (pending_.back() != top) continue;
    steps_[top] = prologue_.AddStep(step);
    pending_.pop_back();
  }
  return steps_[id];
}

}  // namespace sunda
