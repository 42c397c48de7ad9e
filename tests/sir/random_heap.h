// The classes of a random program, and the functions that make its arguments.

#ifndef SUNDA_TESTS_SIR_RANDOM_HEAP_H_
#define SUNDA_TESTS_SIR_RANDOM_HEAP_H_

#include <memory>

#include "graph/graph.h"
#include "tests/sir/random_shape.h"

namespace sunda::sir {

Kind RandomValueKind(bool only_32_bits, Random& random);
// Narrow ones too.
Kind RandomKind(bool only_32_bits, Random& random);
std::unique_ptr<ObjectModel> RandomObjectModel(const ProgramShape& shape, bool only_32_bits,
                                               Random& random);

// In each, `seed` decides the contents, and only the first `classes` classes occur.
struct HeapMakers {
  // (seed, classes): a node whose links lead to itself and to arrays of its own.
  Method node = {"make_node", "", {{Kind::kI32}, {Kind::kI32}}, {Kind::kRef}};
  // (seed, classes): a node, after setting the static fields.
  Method self = {"make_self", "", node.parameters, {Kind::kRef}};
  // (self, seed, classes, count, group): nodes that refer to `self`, and to others in their group.
  Method nodes = {"make_nodes",
                  "",
                  {{Kind::kRef}, {Kind::kI32}, {Kind::kI32}, {Kind::kI32}, {Kind::kI32}},
                  {Kind::kRef, Kind::kRef}};

  StructuredGraph WriteNode(const ObjectModel& model) const;
  StructuredGraph WriteSelf(const ObjectModel& model) const;
  StructuredGraph WriteNodes(const ObjectModel& model) const;
};

}  // namespace sunda::sir

#endif  // SUNDA_TESTS_SIR_RANDOM_HEAP_H_
