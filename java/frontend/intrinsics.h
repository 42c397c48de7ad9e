// The static methods of the JDK that are a few nodes each, such as Math.sqrt and Long.bitCount.
// The translator emits those nodes in place of a call.

#ifndef SUNDA_JAVA_FRONTEND_INTRINSICS_H_
#define SUNDA_JAVA_FRONTEND_INTRINSICS_H_

#include <string_view>

#include "graph/builder.h"
#include "graph/graph.h"
#include "graph/symbols.h"

namespace sunda::jvm {

struct Intrinsic {
  std::string_view name;
  std::string_view descriptor;
  NodeId (*emit)(Builder& b, Builder::Nodes arguments);
};

// Null if the method is no intrinsic. `class_name` is such as "java/lang/Math".
const Intrinsic* FindIntrinsic(std::string_view class_name, std::string_view name,
                               std::string_view descriptor);

// The intrinsic as the body of the JDK's method itself. Program::Body prefers it to bytecode.
StructuredGraph IntrinsicBody(const Intrinsic& intrinsic, const Method& method);

}  // namespace sunda::jvm

#endif  // SUNDA_JAVA_FRONTEND_INTRINSICS_H_
