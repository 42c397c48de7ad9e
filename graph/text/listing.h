// The text form node by node, for tools that show a graph.

#ifndef SUNDA_GRAPH_TEXT_LISTING_H_
#define SUNDA_GRAPH_TEXT_LISTING_H_

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "graph/graph.h"
#include "graph/program.h"

namespace sunda {

struct Listing {
  struct Entry {
    NodeId node;
    std::string statement;
  };

  std::string text;  // A file, as from PrintText.
  // The nodes of each block in order: also its Phis and Params, but no constant.
  std::vector<std::vector<Entry>> blocks;
};

// The value of a node is called v<numbers[node]>. The text has the bodies of the functions that the
// graph names, if `callees` is given and has them.
Listing PrintListing(const StructuredGraph& graph, std::span<const uint32_t> numbers,
                     Program* callees);

}  // namespace sunda

#endif  // SUNDA_GRAPH_TEXT_LISTING_H_
