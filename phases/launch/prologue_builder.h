// Grows a Prologue as phases find things to assume. It runs what it has on a sample launch, so that
// only what holds there is assumed.

#ifndef SUNDA_PHASES_LAUNCH_PROLOGUE_BUILDER_H_
#define SUNDA_PHASES_LAUNCH_PROLOGUE_BUILDER_H_

#include <cstdint>
#include <map>
#include <tuple>
#include <utility>
#include <vector>

#include "abi/prologue.h"
#include "graph/graph.h"

namespace sunda {

class PrologueBuilder {
 public:
  // With no sample, a made-up launch with small sizes and long, separate arrays stands in.
  PrologueBuilder(const Method& method, int dimensions, const Launch* sample, bool may_assume);

  bool may_assume() const { return may_assume_; }
  uint32_t argument_count() const { return static_cast<uint32_t>(sample_.arguments.size()); }

  // Null if there is no real sample.
  HeapView* sample_heap() const { return sample_.heap == &typical_heap_ ? nullptr : sample_.heap; }

  // Forgets all that was added and assumed.
  void Reset();

  uint32_t AddStep(const Prologue::Step& step);
  uint32_t AddBound(const Prologue::Bound& bound);
  size_t bound_count() const { return prologue_.bounds.size(); }

  Value SampleValue(uint32_t step);

  // Each assumes its fact and returns true, if the fact holds for the sample. Only if may_assume().
  bool AssumeValue(uint32_t step, Value value);
  Value AssumeSampleValue(uint32_t step);  // Always holds, and returns the value.
  bool AssumeNeverFalse(uint32_t bound);
  bool AssumeDisjoint(uint32_t array, uint32_t other);

  Prologue Finish() { return std::move(prologue_); }

 private:
  class TypicalHeap final : public HeapView {
    int32_t Length(Value /*array*/) override { return 1 << 30; }
    bool SameObject(Value /*a*/, Value /*b*/) override { return false; }
    bool Overlap(Value /*a*/, Value /*b*/) override { return false; }
    Value LoadStatic(const Field& field) override;
    Value LoadField(Value /*object*/, const Field& field) override { return LoadStatic(field); }
    Value LoadReference(Value array, int32_t /*index*/) override { return array; }
    const Class& ClassOf(Value /*object*/) override { return class_; }
    bool InstanceOf(Value /*object*/, const Class& /*type*/) override { return true; }
    size_t IdentityHash(Value /*object*/) override { return 0; }

    Class class_ = {.element = Kind::kRef};
  };

  Prologue::Facts& FactsThat(bool hold) { return hold ? prologue_.assumed : prologue_.declined; }

  Prologue prologue_;
  // A static field must be read once, or the array that was checked may not be the one passed.
  std::map<std::tuple<Op, Type, uint32_t, uint32_t, uint32_t, uint64_t>, uint32_t> known_steps_;
  bool may_assume_;
  TypicalHeap typical_heap_;
  std::vector<Value> typical_arguments_;
  Launch sample_;
  Prologue::Workspace workspace_;
};

// The nodes of one graph that are the same for every item of a launch, and their prologue steps.
// The graph may still be growing.
class LaunchInvariants {
 public:
  LaunchInvariants(const StructuredGraph& graph, PrologueBuilder& prologue)
      : graph_(graph), prologue_(prologue) {}

  bool contains(NodeId id) const {
    if (id >= steps_.size()) ClassifyUpTo(id);
    return steps_[id] != kVaries;
  }
  uint32_t StepOf(NodeId id);

 private:
  static constexpr uint32_t kVaries = UINT32_MAX;
  static constexpr uint32_t kNoStepYet = UINT32_MAX - 1;

  void ClassifyUpTo(NodeId last) const;

  const StructuredGraph& graph_;
  PrologueBuilder& prologue_;
  mutable std::vector<uint32_t> steps_;
  std::vector<NodeId> pending_;
};

}  // namespace sunda

#endif  // SUNDA_PHASES_LAUNCH_PROLOGUE_BUILDER_H_
