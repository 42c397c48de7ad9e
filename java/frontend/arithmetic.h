// The JVM's conversions and comparisons, as nodes.

#ifndef SUNDA_JAVA_FRONTEND_ARITHMETIC_H_
#define SUNDA_JAVA_FRONTEND_ARITHMETIC_H_

#include <cstdint>

#include "graph/builder.h"
#include "java/frontend/bytecode.h"

namespace sunda::jvm {

// What is left of `value` when it is cast to `kind`, or stored or returned as one.
NodeId ConvertTo(Builder& b, Kind kind, NodeId value);

// lcmp, fcmp or dcmp: -1, 0 or 1. `if_nan` is -1 or 1, and 0 for integers.
NodeId ThreeWayCompare(Builder& b, NodeId x, NodeId y, int32_t if_nan);

// A fact that holds exactly when `condition` is `sense`.
struct Test {
  NodeId condition;
  bool sense;
};

// Whether ThreeWayCompare would stand in `relation` to zero, as a single comparison.
Test Relate(Builder& b, Relation relation, NodeId x, NodeId y, int32_t if_nan = 0);

}  // namespace sunda::jvm

#endif  // SUNDA_JAVA_FRONTEND_ARITHMETIC_H_
