// Blocks are laid out, merged and copied as code is emitted, so those of the final code are found
// from the labels and jumps in its text.

#include <algorithm>
#include <charconv>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "compiler/listing.h"
#include "dump/views.h"

namespace sunda::dump {
namespace {

struct Line {
  Item item;
  std::string label;   // By which a jump would name it.
  std::string target;  // The label that it may jump to.
  bool falls_through = true;
};

std::vector<Line> ReadLines(const std::string& listing, const Trace& trace,
                            const ItemMaker& make_item) {
  const bool is_x86 = trace.target.architecture == Architecture::kAmd64;
  std::vector<Line> lines;
  for (const absl::string_view text : absl::StrSplit(listing, '\n', absl::SkipWhitespace())) {
    std::vector<std::string> words =
        absl::StrSplit(text, absl::ByAnyChar(" \t,;"), absl::SkipEmpty());
    Line& line = lines.emplace_back();
    auto offset = static_cast<size_t>(text.data() - listing.data());
    if (is_x86 && words.size() > 1) {
      std::from_chars(text.data() + sizeof "0x" - 1, text.data() + text.size(), offset, 16);
      line.label = absl::StrFormat("%#x", offset);
      words.erase(words.begin());
    }
    const std::string& op = words.front();
    const bool is_label = op.ends_with(':');
    if (is_label) line.label = op.substr(0, op.size() - 1);

    const auto mark = std::ranges::upper_bound(trace.marks, offset, {}, &lir::CodeMark::offset);
    const bool is_instruction = mark != trace.marks.begin() && mark != trace.marks.end() &&
                                !is_label && op != ".loc" && op != "loc";
    line.item = make_item(is_instruction ? mark[-1].position : kNoPosition);
    line.item.sort = is_instruction ? Item::kValue : Item::kRemark;
    line.item.op = is_instruction ? words[op.starts_with('@') ? 1 : 0] : "Remark";
    line.item.text = absl::StrReplaceAll(text, {{"\t", " "}});
    if (is_instruction && (!is_x86 || op.starts_with('j'))) line.target = words.back();
    line.falls_through = op != "bra" && op != "br" && op != "jmp" && op != "ret";
  }
  return lines;
}

std::vector<ItemBlock> SplitIntoBlocks(std::vector<Line> lines) {
  absl::flat_hash_set<std::string> labels;
  for (const Line& line : lines) labels.insert(line.label);
  absl::flat_hash_map<std::string, uint32_t> block_of_target;
  for (Line& line : lines) {
    if (!labels.contains(line.target)) line.target.clear();
    if (!line.target.empty()) block_of_target[line.target] = kNone;
  }

  std::vector<ItemBlock> blocks;
  std::vector<const Line*> last_lines;
  const auto ends_block = [](const Line& line) {
    return !line.target.empty() || !line.falls_through;
  };
  for (Line& line : lines) {
    const auto as_target = block_of_target.find(line.label);
    if (as_target != block_of_target.end()) as_target->second = blocks.size();
    if (as_target != block_of_target.end() || blocks.empty() || ends_block(*last_lines.back())) {
      blocks.emplace_back();
      last_lines.emplace_back();
    }
    if (ends_block(line)) line.item.sort = Item::kControl;
    blocks.back().items.push_back(std::move(line.item));
    last_lines.back() = &line;
  }
  for (uint32_t block = 0; block < blocks.size(); ++block) {
    const Line& last = *last_lines[block];
    if (!last.target.empty()) blocks[block].successors.push_back(block_of_target[last.target]);
    if (last.falls_through && block + 1 < blocks.size()) {
      blocks[block].successors.push_back(block + 1);
    }
  }
  return blocks;
}

}  // namespace

View ViewOfCode(const Trace& trace, const ItemMaker& make_item) {
  const Architecture architecture = trace.target.architecture;
  View view = {std::string(trace.emission.name), View::kCode, trace.emission.time,
               architecture == Architecture::kAmd64 ? "s" : NameOf(trace.target),
               ListCode(**trace.result, trace.target)};
  view.blocks = SplitIntoBlocks(ReadLines(view.text, trace, make_item));
  return view;
}

}  // namespace sunda::dump
