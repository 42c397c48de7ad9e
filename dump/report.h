// A compilation in the one shape that every output format is written from.
//
// Graphs, LIR and final code all become views: blocks of items, each a line of text with edges.
// Constants are operands, as in the text form, and not items.

#ifndef SUNDA_DUMP_REPORT_H_
#define SUNDA_DUMP_REPORT_H_

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace sunda::dump {

// Unique in a report. A node keeps its id from phase to phase, and its value is called v<id>.
using ItemId = uint32_t;
inline constexpr uint32_t kNone = UINT32_MAX;

struct Item {
  enum Sort : uint8_t { kValue, kParameter, kPhi, kState, kMemory, kGuard, kControl, kRemark };

  ItemId id = kNone;
  Sort sort = kValue;
  std::string op;
  std::string text;
  std::string stamp;  // Empty if it says no more than the type does.
  std::vector<ItemId> inputs;
  ItemId parent = kNone;    // The node of an earlier graph from which it was first made.
  uint32_t place = kNone;   // Indexes Report::places.
  bool is_changed = false;  // The graph before has it too, with other operands.

  friend bool operator==(const Item&, const Item&) = default;
};

struct ItemBlock {
  std::vector<Item> items;           // In an order in which they can run. There is at least one.
  std::vector<uint32_t> successors;  // Of two, the first is taken if the condition holds.
  uint32_t loop_depth = 0;
  bool is_cold = false;

  friend bool operator==(const ItemBlock&, const ItemBlock&) = default;
};

struct View {
  enum Form : uint8_t { kGraph, kLir, kCode };

  std::string name;
  Form form = kGraph;
  std::optional<std::chrono::nanoseconds> time;  // The method's own graph has none.
  std::string_view extension;                    // Of the file that holds `text`.
  std::string text;
  std::vector<ItemBlock> blocks;

  // Whether the item has control edges.
  bool IsFixed(const Item& item) const { return form != kGraph || item.sort >= Item::kMemory; }
  // Where control enters the block.
  const Item& FirstFixed(uint32_t block) const {
    const Item* item = blocks[block].items.data();
    while (!IsFixed(*item)) ++item;
    return *item;
  }
};

struct SourceFile {
  std::string name;
  bool is_found = false;
  std::map<int, std::string> lines;  // Those that places name, and if it was found those nearby.
};

struct Place {
  std::string method;
  uint32_t file;    // Indexes Report::files.
  int line;         // 0 if unknown.
  uint32_t caller;  // The place of the call that was inlined, or kNone.
};

struct Report {
  std::string method;
  std::string target;
  int dimensions = 0;
  std::string refusal;  // Empty if the compilation succeeded.
  std::vector<View> views;
  std::vector<Place> places;
  std::vector<SourceFile> files;
  ItemId item_count = 0;
};

}  // namespace sunda::dump

#endif  // SUNDA_DUMP_REPORT_H_
