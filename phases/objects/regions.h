// Sorts a kernel's references into regions, by unification (Steensgaard, "Points-to analysis in
// almost linear time", POPL 1996). This tells the runtime what to gather and to write back, and the
// compiler which objects only their own item can see.

#ifndef SUNDA_PHASES_OBJECTS_REGIONS_H_
#define SUNDA_PHASES_OBJECTS_REGIONS_H_

#include <cstdint>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include "abi/heap_layout.h"
#include "graph/graph.h"
#include "phases/launch/prologue_builder.h"
#include "phases/objects/disjoint_sets.h"
#include "phases/objects/heap_access.h"

namespace sunda {

class Regions {
 public:
  Regions(const StructuredGraph& graph, LaunchInvariants& invariants);

  // Whether the node's value is used.
  bool is_used(NodeId id) const { return is_used_[id] != 0; }

  // The accesses of fields and elements that the kernel makes, in order.
  const std::vector<NodeId>& accesses() const { return accesses_; }
  // Filling a new object is no change.
  HeapUse UseOf(NodeId access) const;
  // Whether the elements are a parameter of the kernel, and in no region.
  bool IsToParameter(const HeapAccess& access) const;

  // The same for two references only if they may be to one object that is private.
  uint32_t RegionOf(NodeId reference) { return sets_.Find(reference); }
  // Whether it is always null or in the item's scratch memory.
  bool IsPrivate(NodeId reference) { return !cells_[RegionOf(reference)].is_shared; }
  // Whether what an Allocate makes can be reached by others than its item.
  bool Escapes(NodeId allocation) { return cells_[RegionOf(allocation)].escapes; }
  bool MayBeNew(NodeId reference) { return cells_[RegionOf(reference)].has_new_object; }
  // Whether one item may find a new object there that another has made.
  bool Publishes(NodeId id);
  // Whether the kernel writes that field, or the elements, of objects in the same region.
  bool MayChange(NodeId load);
  // Whether it neither writes nor allocates any of them.
  bool IsOnlyRead(NodeId load);

  // Sets the roots, the statics and the regions.
  void Describe(HeapLayout& layout);
  // After that, the index of the reference's region. kNoRegion if it is never to an old object.
  uint32_t NumberOf(NodeId reference);

 private:
  static constexpr uint32_t kNoCell = UINT32_MAX;

  struct Part {
    const Field* field;
    Kind kind;
    HeapUse use;
    bool is_stored = false;  // Unlike `use`, this counts the filling of new objects.
    uint32_t target = kNoCell;
  };
  struct Cell {
    std::vector<Part> parts;
    bool has_new_object = false;
    bool is_shared = false;
    bool escapes = false;
  };

  void Visit(NodeId id);
  void VisitAccess(NodeId id);
  // The cell of a reference that the kernel holds, or kNoCell for null.
  uint32_t Hold(NodeId reference);
  uint32_t NewCell();
  uint32_t CellFor(const Method& function, uint32_t parameter);
  Part& PartOf(uint32_t cell, const Field* field, Kind kind);
  void Join(uint32_t a, uint32_t b);
  std::vector<uint32_t> MarkShared();
  bool JoinWhatIsStored(const std::vector<uint32_t>& shared);

  const StructuredGraph& graph_;
  LaunchInvariants& invariants_;
  const std::vector<uint8_t> is_used_;
  const std::vector<bool> fills_;
  std::set<uint32_t> written_arrays_;  // The steps of those that are parameters.
  DisjointSets sets_;                  // A cell for each node, then others.
  std::map<uint32_t, Cell> cells_;
  const uint32_t statics_;
  const uint32_t result_;
  std::set<NodeId> roots_;
  std::vector<NodeId> accesses_;
  std::map<uint32_t, uint32_t> numbers_;  // Of regions, by cell.
  std::map<std::pair<const Method*, uint32_t>, uint32_t> parameters_;
  // The fields that new objects are published through, null for elements, and whether each is read.
  std::map<const Field*, bool> published_;
};

}  // namespace sunda

#endif  // SUNDA_PHASES_OBJECTS_REGIONS_H_
