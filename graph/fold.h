// The rules by which a folding Builder simplifies a floating node before it exists.
//
// Canonical forms:
//  - A commutative op has its constant on the right, and otherwise its older input on the left.
//  - Subtracting a constant is adding its negation, and multiplying by a power of two is a shift.
//  - In a sum of integers the constant is added last, so that it can end up in an address.
//  - Integers are compared by Eq, Lt and Below, under a Not if need be; a Select or an If absorbs
//  it.
//
// No rule reassociates or fuses floats. Each makes its result simpler, so folding ends, and the
// depth to which rules call one another does not grow with the graph.

#ifndef SUNDA_GRAPH_FOLD_H_
#define SUNDA_GRAPH_FOLD_H_

#include <cstdint>
#include <optional>

#include "graph/builder.h"
#include "graph/graph.h"

namespace sunda {

// A node that is about to be added. Unused inputs are kNoNode.
struct Candidate {
  Op op;
  Type type;
  NodeId x, y, z;
};

// Returns a simpler node with the same value, or kNoNode.
NodeId Fold(Builder& b, const Candidate& node);

// The rules, by topic.
NodeId FoldInteger(Builder& b, const Candidate& node);
NodeId FoldBits(Builder& b, const Candidate& node);
NodeId FoldFloat(Builder& b, const Candidate& node);
NodeId FoldConversion(Builder& b, const Candidate& node);
NodeId FoldComparison(Builder& b, const Candidate& node);
NodeId FoldLogic(Builder& b, const Candidate& node);
NodeId FoldSelect(Builder& b, const Candidate& node);
NodeId FoldVector(Builder& b, const Candidate& node);

inline bool IsConstant(const StructuredGraph& graph, NodeId id) {
  return graph[id].op == Op::kConstant;
}

inline bool ShouldCommute(const StructuredGraph& graph, NodeId x, NodeId y) {
  return IsConstant(graph, x) != IsConstant(graph, y) ? IsConstant(graph, x) : x > y;
}

// The value of an integer, condition or null constant.
inline std::optional<int64_t> IntegerConstant(const StructuredGraph& graph, NodeId id) {
  if (id == kNoNode || !IsConstant(graph, id)) return std::nullopt;
  return graph[id].value().i64();
}

inline bool IsIntegerComparison(const StructuredGraph& graph, NodeId id) {
  const Node& node = graph[id];
  return node.type == Type::kBool && Has(node.op, kArithmetic) && IsInteger(graph[node.in[0]].type);
}

// A node of the form `op(input, constant)`, taken apart.
struct WithConstant {
  NodeId input;
  int64_t constant;
};

inline std::optional<WithConstant> MatchWithConstant(const StructuredGraph& graph, NodeId id,
                                                     Op op) {
  const Node& node = graph[id];
  if (node.op != op || !IsConstant(graph, node.in[1])) return std::nullopt;
  return WithConstant{node.in[0], graph[node.in[1]].value().i64()};
}

}  // namespace sunda

#endif  // SUNDA_GRAPH_FOLD_H_
