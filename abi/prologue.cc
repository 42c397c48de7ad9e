#include "abi/prologue.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <vector>

#include "base/check.h"
#include "graph/evaluate.h"
#include "graph/loops.h"

namespace sunda {
namespace {

// The step may be one that the kernel gets to only once it has checked the object's class.
Value AskAbout(Value object, const Prologue::Step& step, HeapView& heap) {
  if (step.op == Op::kArrayLength) {
    // The payload is set if it is declared as one.
    const bool is_array = step.payload != 0 || heap.ClassOf(object).element != Kind::kVoid;
    return Value::I32(is_array ? heap.Length(object) : 0);
  }
  if (step.op == Op::kLaunchField) {
    const Field& field = *std::bit_cast<const Field*>(step.payload);
    const bool has_it = field.owner == nullptr || heap.InstanceOf(object, *field.owner);
    return has_it ? heap.LoadField(object, field) : Value();
  }
  const Class& type = *std::bit_cast<const Class*>(step.payload);
  return Value::Bool(step.op == Op::kHasClass ? &heap.ClassOf(object) == &type
                                              : heap.InstanceOf(object, type));
}

Value Compute(const Prologue::Step& step, const Launch& launch,
              const Prologue::Workspace& workspace) {
  const std::vector<Value>& values = workspace.values;
  switch (step.op) {
    case Op::kConstant: return {step.payload};
    case Op::kParam: return launch.arguments[step.payload];
    case Op::kLaunchStatic:
      return launch.heap->LoadStatic(*std::bit_cast<const Field*>(step.payload));
    default: break;
  }
  const Value a = values[step.in[0]];
  const Value b = values[step.in[1]];
  if (step.op == Op::kOrRoutine) {
    if (!std::isnan(a.f64())) return a;
    return Value::F64(std::bit_cast<Routine>(step.payload)(b.f64(), values[step.in[2]].f64()));
  }
  if (!Has(step.op, kArithmetic)) return a.bits == 0 ? Value() : AskAbout(a, step, *launch.heap);
  if (step.operand == Type::kRef && a != b && a.bits != 0 && b.bits != 0) {
    return Value::Bool(launch.heap->SameObject(a, b) == (step.op == Op::kEq));
  }
  return Evaluate(step.op, step.type, step.operand, a, b, values[step.in[2]]);
}

Stamp Compute(const Prologue::Bound& bound, const Launch& launch,
              const Prologue::Workspace& workspace) {
  const auto in = [&](int i) -> const Stamp& { return workspace.stamps[bound.in[i]]; };
  switch (bound.rule) {
    case Prologue::Bound::kFixed: return bound.stamp;
    case Prologue::Bound::kStep: return Stamp::Exactly(workspace.values[bound.in[0]].i64());
    case Prologue::Bound::kItemIndex: return Stamp::Between(0, launch.extent[bound.in[0]] - 1);
    case Prologue::Bound::kArithmetic:
      return Intersect(StampOf(bound.op, bound.type, bound.operand, in(0), in(1), in(2)),
                       bound.stamp);
    case Prologue::Bound::kUnion: return Union(in(0), in(1));
    case Prologue::Bound::kRefine:
      return Refine(in(0), bound.op, bound.is_left, bound.outcome, in(1));
    case Prologue::Bound::kCounter: return CounterStamp(bound.type, in(0), in(1), in(2));
  }
  SUNDA_UNREACHABLE();
}

// `results` are the workspace's. What an earlier launch left there is overwritten, not cleared.
template <typename Rule, typename Result>
void ComputeFrom(size_t first, const std::vector<Rule>& rules, const Launch& launch,
                 const Prologue::Workspace& workspace, std::vector<Result>& results) {
  results.resize(rules.size());
  for (size_t i = first; i < rules.size(); ++i) results[i] = Compute(rules[i], launch, workspace);
}

// Tests each sort of fact.
struct Checker {
  bool operator()(const Prologue::Expectation& expected) const {
    return workspace.values[expected.step] == expected.value;
  }
  bool operator()(const std::array<uint32_t, 2>& arrays) const {
    return AreDisjoint(*launch.heap, workspace.values[arrays[0]], workspace.values[arrays[1]]);
  }
  bool operator()(uint32_t bound) const { return !workspace.stamps[bound].Contains(0); }

  const Launch& launch;
  const Prologue::Workspace& workspace;
};

}  // namespace

bool AreDisjoint(HeapView& heap, Value array, Value other) {
  return array.bits == 0 || other.bits == 0 || !heap.Overlap(array, other);
}

void Prologue::RunSteps(const Launch& launch, Workspace& workspace) const {
  ComputeFrom(workspace.values.size(), steps, launch, workspace, workspace.values);
}

void Prologue::RunBounds(const Launch& launch, Workspace& workspace) const {
  ComputeFrom(workspace.stamps.size(), bounds, launch, workspace, workspace.stamps);
}

bool Prologue::Run(const Launch& launch, Workspace& workspace) const {
  const Checker holds{launch, workspace};
  ComputeFrom(0, steps, launch, workspace, workspace.values);
  if (!std::ranges::all_of(assumed.expected_values, holds) ||
      !std::ranges::all_of(assumed.disjoint_arrays, holds)) {
    return false;
  }
  ComputeFrom(0, bounds, launch, workspace, workspace.stamps);
  return std::ranges::all_of(assumed.true_bounds, holds);
}

bool Prologue::CouldAssumeMore(const Launch& launch, const Workspace& workspace) const {
  const Checker holds{launch, workspace};
  return std::ranges::any_of(declined.expected_values, holds) ||
         std::ranges::any_of(declined.disjoint_arrays, holds) ||
         std::ranges::any_of(declined.true_bounds, holds);
}

}  // namespace sunda
