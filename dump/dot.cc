// A graph is drawn node by node, with a cluster for each block. LIR and code are drawn block by
// block.

#include <algorithm>
#include <string>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "dump/formats.h"

namespace sunda::dump {
namespace {

// By Item::Sort.
constexpr const char* kFills[] = {"#ffffff", "#eef1f5", "#efe6ff", "#f6f6f6",
                                  "#dcecff", "#ffe9d6", "#e2e5ea"};
constexpr const char* kControlEdge = R"(color="#c2410c", penwidth=2, weight=4)";
constexpr const char* kDataEdge = R"(color="#5b7db1")";
constexpr const char* kStateEdge = R"(color="#aaaaaa", style=dashed)";

// Cuts the text short, since Graphviz refuses a very long string.
std::string Escape(std::string text) {
  constexpr size_t kMaxBytes = 160;
  if (text.size() > kMaxBytes) {
    size_t end = kMaxBytes;
    while (end > 0 && (text[end] & 0xC0) == 0x80) --end;  // Not within a character.
    text.replace(end, std::string::npos, "...");
  }
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' '; }, ' ');
  return absl::StrReplaceAll(text, {{"\\", "\\\\"}, {"\"", "\\\""}, {"&", "&amp;"}});
}

void AppendBlockEdge(const View& view, uint32_t from, size_t way, const std::string& tail,
                     const std::string& head, std::string& dot) {
  const std::vector<uint32_t>& successors = view.blocks[from].successors;
  const char* const label = way == 0 ? ", label=T" : ", label=F";
  absl::StrAppendFormat(&dot, "  %s -> %s [%s%s%s];\n", tail, head, kControlEdge,
                        successors.size() == 2 ? label : "",
                        successors[way] <= from ? ", constraint=false" : "");
}

void AppendGraph(const View& view, std::string& dot) {
  absl::flat_hash_set<ItemId> states;
  for (uint32_t block = 0; block < view.blocks.size(); ++block) {
    absl::StrAppendFormat(&dot, "  subgraph cluster_%d {\n    label=b%d; color=gray;\n", block,
                          block);
    for (const Item& item : view.blocks[block].items) {
      absl::StrAppendFormat(&dot, "    n%d [label=\"%s\", fillcolor=\"%s\"];\n", item.id,
                            Escape(item.text), kFills[item.sort]);
      if (item.sort == Item::kState) states.insert(item.id);
    }
    dot += "  }\n";
  }
  const auto name = [](const Item& item) { return absl::StrCat("n", item.id); };
  for (uint32_t block = 0; block < view.blocks.size(); ++block) {
    const Item* last_fixed = nullptr;
    for (const Item& item : view.blocks[block].items) {
      for (const ItemId input : item.inputs) {
        const bool is_state = item.sort == Item::kState || states.contains(input);
        absl::StrAppendFormat(&dot, "  n%d -> n%d [%s];\n", input, item.id,
                              is_state ? kStateEdge : kDataEdge);
      }
      if (!view.IsFixed(item)) continue;
      if (last_fixed != nullptr) {
        absl::StrAppendFormat(&dot, "  n%d -> n%d [%s];\n", last_fixed->id, item.id, kControlEdge);
      }
      last_fixed = &item;
    }
    const ItemBlock& from = view.blocks[block];
    for (size_t way = 0; way < from.successors.size(); ++way) {
      AppendBlockEdge(view, block, way, name(from.items.back()),
                      name(view.FirstFixed(from.successors[way])), dot);
    }
  }
}

void AppendListing(const View& view, std::string& dot) {
  for (uint32_t block = 0; block < view.blocks.size(); ++block) {
    absl::StrAppendFormat(&dot, R"(  b%d [fillcolor=white, label="b%d:\l")", block, block);
    for (const Item& item : view.blocks[block].items) {
      absl::StrAppend(&dot, "\n    + \"", Escape(item.text), "\\l\"");
    }
    dot += "];\n";
    const std::vector<uint32_t>& successors = view.blocks[block].successors;
    for (size_t way = 0; way < successors.size(); ++way) {
      AppendBlockEdge(view, block, way, absl::StrCat("b", block),
                      absl::StrCat("b", successors[way]), dot);
    }
  }
}

}  // namespace

std::string FormatDot(const Report& report, const View& view) {
  std::string dot = absl::StrFormat(
      "digraph sunda {\n  label=\"%s: %s\"; labelloc=t; fontname=monospace; newrank=true;\n"
      "  node [shape=box, style=filled, fontname=monospace, fontsize=11, height=0.3];\n",
      Escape(report.method), Escape(view.name));
  view.form == View::kGraph ? AppendGraph(view, dot) : AppendListing(view, dot);
  return dot + "}\n";
}

}  // namespace sunda::dump
