// Where a graph's nodes came from: source positions, and the places where the interpreter can take
// over. Phases copy nodes but share these tables, which only grow.

#ifndef SUNDA_GRAPH_ORIGINS_H_
#define SUNDA_GRAPH_ORIGINS_H_

#include <cstdint>
#include <string>
#include <vector>

#include "graph/symbols.h"

namespace sunda {

using NodeId = uint32_t;
using PositionId = uint32_t;
inline constexpr NodeId kNoNode = UINT32_MAX;
inline constexpr PositionId kNoPosition = UINT32_MAX;

struct Position {
  const Method* method = nullptr;
  int line = 0;                     // 0 if unknown.
  PositionId caller = kNoPosition;  // The call that was inlined.
};

class StructuredGraph;

// What one part of a frame state stands for. A state is a chain of FrameState nodes: any objects,
// then the frames from the innermost outwards, and in a function that was not inlined the stack.
struct ResumePoint {
  enum Sort : uint8_t {
    kStart,   // The start of the work item, which needs nothing but its arguments.
    kFrame,   // A place in a method's own graph.
    kObject,  // An object that was never allocated.
    kStack,   // The frames of the calls that are waiting. Its value is the offset of the innermost.
  };

  Sort sort = kStart;
  uint32_t value_count = 0;

  const StructuredGraph* body = nullptr;
  // The innermost frame goes on by running this node; an outer frame is waiting in this call.
  NodeId node = kNoNode;
  std::vector<NodeId> live;  // The nodes whose values the frame state holds, in its order.

  const Class* type = nullptr;
  std::vector<const Field*> fields;  // Those that have values. An array's values are its elements.
};

struct Origins {
  std::vector<Position> positions;
  std::vector<ResumePoint> resume_points;
  std::vector<std::string> reasons;  // Each completes "every work item ...".

  // "Blur.java:41", or the method's name if it has no source file.
  std::string Describe(PositionId position) const;
  // A line "  inlined from Blur.run (Blur.java:17)" for each caller, each after a newline.
  std::string DescribeCallers(PositionId position) const;
};

}  // namespace sunda

#endif  // SUNDA_GRAPH_ORIGINS_H_
