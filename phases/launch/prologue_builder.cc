#include "phases/launch/prologue_builder.h"

#include <algorithm>
#include <cstdint>
#include <vector>

#include "graph/signature.h"

namespace sunda {
namespace {

constexpr int32_t kTypicalSize = 64;

Value TypicalValue(Kind kind) {
  if (kind == Kind::kF32) return Value::F32(1);
  if (kind == Kind::kF64) return Value::F64(1);
  return Value::I32(kind == Kind::kBoolean ? 1 : kTypicalSize);
}

bool HostCanCompute(Op op) {
  return op == Op::kLaunchStatic || op == Op::kLaunchField || op == Op::kOrRoutine ||
         (!Has(op, kFixed) && !Has(op, kCompiled) && !Has(op, kSnippet));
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

void PrologueBuilder::Reset() {
  prologue_ = {};
  known_steps_.clear();
  workspace_ = {};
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
  const bool holds = SampleValue(step) == value;
  FactsThat(holds).expected_values.push_back({step, value});
  return holds;
}

Value PrologueBuilder::AssumeSampleValue(uint32_t step) {
  const Value value = SampleValue(step);
  AssumeValue(step, value);
  return value;
}

bool PrologueBuilder::AssumeNeverFalse(uint32_t bound) {
  prologue_.RunSteps(sample_, workspace_);
  prologue_.RunBounds(sample_, workspace_);
  const bool holds = !workspace_.stamps[bound].Contains(0);
  FactsThat(holds).true_bounds.push_back(bound);
  return holds;
}

bool PrologueBuilder::AssumeDisjoint(uint32_t array, uint32_t other) {
  const Value elements = SampleValue(array);
  const bool holds = AreDisjoint(*sample_.heap, elements, SampleValue(other));
  FactsThat(holds).disjoint_arrays.push_back({array, other});
  return holds;
}

void LaunchInvariants::ClassifyUpTo(NodeId last) const {
  auto id = static_cast<NodeId>(steps_.size());
  if (id == 0) steps_.reserve(graph_.node_count());
  for (steps_.resize(last + 1, kVaries); id <= last; ++id) {
    const Node& node = graph_[id];
    if (node.block != 0 || !HostCanCompute(node.op) || IsVector(node.type)) continue;
    if (node.op == Op::kParam && node.index() >= prologue_.argument_count()) continue;
    if (std::ranges::all_of(graph_.inputs(id), [&](NodeId in) { return steps_[in] != kVaries; })) {
      steps_[id] = kNoStepYet;
    }
  }
}

uint32_t LaunchInvariants::StepOf(NodeId id) {
  if (contains(id) && steps_[id] == kNoStepYet) pending_.push_back(id);
  while (!pending_.empty()) {
    const NodeId top = pending_.back();
    const Node& node = graph_[top];
    Prologue::Step step{node.op,
                        node.type,
                        node.input_count == 0 ? node.type : graph_[node.in[0]].type,
                        {},
                        node.payload};
    for (size_t i = 0; i < node.input_count; ++i) {
      step.in[i] = steps_[node.in[i]];
      if (step.in[i] == kNoStepYet) pending_.push_back(node.in[i]);
    }
    if (pending_.back() != top) continue;
    if (node.op == Op::kArrayLength) {
      step.payload = DeclaredElement(graph_.method(), graph_[node.in[0]]) != Kind::kVoid ? 1 : 0;
    }
    steps_[top] = prologue_.AddStep(step);
    pending_.pop_back();
  }
  return steps_[id];
}

}  // namespace sunda
