// Tells byte arrays from boolean arrays, which share their instructions.
//
// The JVM's verifier knows which of the two an array is, from the descriptor of the parameter,
// field, result, allocation or cast that it came from. This follows the same descriptors through
// Phis and through the levels of nested arrays.

#ifndef SUNDA_JAVA_FRONTEND_BYTE_ARRAYS_H_
#define SUNDA_JAVA_FRONTEND_BYTE_ARRAYS_H_

#include <cstdint>
#include <string_view>
#include <vector>

#include "graph/graph.h"

namespace sunda::jvm {

class ByteArrays {
 public:
  // `graph` is being built, for a method with that descriptor.
  ByteArrays(const StructuredGraph& graph, std::string_view descriptor);

  // The node has the type with which `descriptor`, or the name of a class, ends.
  void Declare(NodeId node, std::string_view descriptor);
  // Kind::kI8 or kBoolean, or kVoid if only the array's class can tell.
  Kind ElementOf(NodeId array);

 private:
  enum Leaf : uint8_t { kByte = 1, kBoolean = 2 };

  void CatchUp();

  const StructuredGraph& graph_;
  std::vector<uint8_t> leaves_;  // By node: what its innermost elements may be.
};

}  // namespace sunda::jvm

#endif  // SUNDA_JAVA_FRONTEND_BYTE_ARRAYS_H_
