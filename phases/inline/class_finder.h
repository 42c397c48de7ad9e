// Guesses the classes that a reference can have, from the heap of the sample launch.
//
// It is a points-to analysis, solved on demand, in which a load from one of the sample's objects
// gives what that object really holds. The answer is only a profile: large arrays are sampled, and
// what has not been built yet is not seen.

#ifndef SUNDA_PHASES_INLINE_CLASS_FINDER_H_
#define SUNDA_PHASES_INLINE_CLASS_FINDER_H_

#include <cstdint>
#include <map>
#include <span>
#include <unordered_map>
#include <utility>
#include <vector>

#include "graph/graph.h"
#include "graph/heap_view.h"
#include "phases/launch/prologue_builder.h"

namespace sunda {

// The objects that have been looked at, by number. They outlast an attempt at inlining.
class SampleObjects {
 public:
  explicit SampleObjects(HeapView* heap) : heap_(heap) {}

  const Class& ClassOf(uint32_t object) const { return *objects_[object].type; }

  // Each gives nothing for null, if there is no sample, and once many have been loaded.
  std::vector<uint32_t> Named(Value reference);
  std::vector<uint32_t> InStatic(const Field& field);
  // A null field stands for the elements.
  const std::vector<uint32_t>& In(uint32_t object, const Field* field);

 private:
  struct Object {
    Value reference;
    const Class* type;
  };

  void Add(Value reference, std::vector<uint32_t>& found);

  HeapView* const heap_;
  size_t loads_ = 0;
  std::vector<Object> objects_;
  std::unordered_multimap<size_t, uint32_t> by_hash_;
  std::map<std::pair<uint32_t, const Field*>, std::vector<uint32_t>> contents_;
};

class ClassFinder {
 public:
  // The graph may still be growing.
  ClassFinder(const StructuredGraph& graph, LaunchInvariants& invariants, PrologueBuilder& prologue,
              SampleObjects& samples)
      : graph_(graph), invariants_(invariants), prologue_(prologue), samples_(samples) {}

  // In the order in which they were found.
  std::vector<const Class*> ClassesOf(NodeId reference);

 private:
  // An object of the sample, or all that one Allocate makes.
  struct Object {
    bool is_allocation;
    uint32_t number;

    friend auto operator<=>(const Object&, const Object&) = default;
  };
  struct Reference {
    std::vector<Object> objects;  // Sorted.
    std::vector<const Class*> classes;
    std::vector<NodeId> copies;  // The nodes that it flows into.
    std::vector<NodeId> loads;   // The nodes that load from it.
  };
  struct Stored {
    NodeId object;
    NodeId value;
  };

  void Survey();
  Reference& Demand(NodeId id);
  void FindSources(NodeId id);
  void Flow(NodeId from, NodeId to);
  void Load(Object object, NodeId load);
  void Add(NodeId id, Object object);
  void AddSamples(NodeId id, std::span<const uint32_t> samples);

  const StructuredGraph& graph_;
  LaunchInvariants& invariants_;
  PrologueBuilder& prologue_;
  SampleObjects& samples_;

  NodeId surveyed_ = 0;
  std::map<const Field*, std::vector<Stored>> stores_;  // Under null, those to elements.
  std::map<const Method*, std::vector<NodeId>> invokes_, results_;

  std::unordered_map<NodeId, Reference> references_;
  std::vector<NodeId> demanded_;
  std::vector<std::pair<NodeId, Object>> added_;
  size_t work_ = 0;
};

}  // namespace sunda

#endif  // SUNDA_PHASES_INLINE_CLASS_FINDER_H_
