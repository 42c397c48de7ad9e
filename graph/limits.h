// What the compiler takes on. Below these its time and memory are near linear in the graph's size.

#ifndef SUNDA_GRAPH_LIMITS_H_
#define SUNDA_GRAPH_LIMITS_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "graph/graph.h"

namespace sunda {

// A call past either of these is not inlined, however small.
inline constexpr int kMaxInlineDepth = 64;
inline constexpr NodeId kMaxInlinedNodes = 200'000;

// A graph past any of these is refused.
inline constexpr NodeId kMaxNodes = 400'000;
inline constexpr uint32_t kMaxLoopDepth = 255;
inline constexpr size_t kMaxFieldsAndClasses = 2000;
inline constexpr size_t kMaxStateValues = 10'000'000;
// The sum, over all values, of the blocks that each lives through. Liveness costs that much.
inline constexpr uint64_t kMaxLiveSpan = 20'000'000;

// These say which limit is passed, in words that follow a method's name.
std::string TooLarge(uint64_t limit, const char* of_what);
std::optional<std::string> ExcessOfSize(const StructuredGraph& graph);
std::optional<std::string> ExcessOfLiveValues(const StructuredGraph& graph);  // If it is folded.

}  // namespace sunda

#endif  // SUNDA_GRAPH_LIMITS_H_
