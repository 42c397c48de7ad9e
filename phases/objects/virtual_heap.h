// The objects that have not been allocated yet on one path through a graph, for escape analysis.
//
// Where paths meet, each is flattened: its objects are walked from the live references in one fixed
// order, which gives a shape and a list of plain values. Paths of one shape merge by giving those
// values Phis, whichever allocations their objects came from.

#ifndef SUNDA_PHASES_OBJECTS_VIRTUAL_HEAP_H_
#define SUNDA_PHASES_OBJECTS_VIRTUAL_HEAP_H_

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "graph/builder.h"

namespace sunda {

struct VirtualHeap {
  static constexpr uint32_t kNoObject = UINT32_MAX;

  // An object of this heap, or else a node of the new graph, or else zero.
  struct Slot {
    uint32_t object = kNoObject;
    NodeId node = kNoNode;
  };

  struct Object {
    const Class* type;
    const std::vector<const Field*>* fields;  // For each slot; null in an array.
    std::vector<Slot> slots;
    NodeId origin;  // An Allocate of the old graph that it may have come from.
    bool is_confined = false;
    NodeId allocated = kNoNode;  // Once set, the rest is out of date.

    Kind KindOf(size_t slot) const {
      return fields == nullptr ? type->element : (*fields)[slot]->type.kind;
    }
  };

  // One slot, in the order of the walk.
  struct Token {
    enum Sort : uint8_t {
      kValue,   // The next of the plain values.
      kKept,    // The node `first`, which needs no Phi.
      kUnset,   // Of a confined object, whose missing fields are not zero.
      kObject,  // It has `first` slots, which come later.
      kSeen,    // Object number `second` of those that root number `first` led to.
    };
    Sort sort;
    bool is_confined = false;
    uint32_t first = 0;
    uint32_t second = 0;
    const Class* type = nullptr;

    friend bool operator==(const Token&, const Token&) = default;
  };

  struct Root {
    NodeId reference;  // In the old graph.
    std::vector<Token> tokens;

    friend bool operator==(const Root&, const Root&) = default;
  };

  struct Shape {
    std::vector<Root> roots;
    std::vector<Object> objects;  // In the order of their tokens. Their slots mean nothing.
  };

  // What the slot holds now that its object may have been allocated.
  Slot Resolve(Slot slot) const {
    if (slot.object == kNoObject || objects[slot.object].allocated == kNoNode) return slot;
    return {.node = objects[slot.object].allocated};
  }

  // The unallocated objects that can be reached from those.
  std::vector<uint32_t> Closure(std::vector<uint32_t> from) const;

  // Stores the slots of an object that has just been allocated, as have all that it refers to.
  void Fill(Builder& b, uint32_t index) const;

  // Adds a root to the shape, and its plain values to `values`. `seen` is by object, and starts
  // empty. With `keeps`, a slot that is a node gets no value.
  void Flatten(Builder& b, NodeId reference, Slot slot, bool keeps, Shape& shape,
               std::vector<NodeId>& values, std::map<uint32_t, Token>& seen) const;
  static VirtualHeap Rebuild(const Shape& shape, std::span<const NodeId> values);

  std::vector<Object> objects;
  // The old graph's references that are, or once were, objects of this heap.
  std::map<NodeId, Slot> references;
};

}  // namespace sunda

#endif  // SUNDA_PHASES_OBJECTS_VIRTUAL_HEAP_H_
