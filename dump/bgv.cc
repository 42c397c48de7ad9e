// Binary graph format 7.0, which the Ideal Graph Visualizer and Seafoam read.
//
// Numbers are big-endian. Strings, classes and node classes go through a pool: the first mention
// defines an entry under a 16-bit number, and later ones give the number. A number may be defined
// again, so each group starts its pool afresh and can be appended to any file.

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "base/check.h"
#include "dump/formats.h"

namespace sunda::dump {
namespace {

enum Record : uint8_t { kBeginGroup, kBeginGraph, kCloseGroup };
enum PoolTag : uint8_t { kNew = 0, kString = 1, kEnum = 2, kClass = 3, kNull = 5, kNodeClass = 6 };
enum ClassTag : uint8_t { kPlainClass, kEnumClass };
constexpr uint8_t kPooledProperty = 0;

// The pool entry for each string that is said only once.
constexpr uint16_t kScratchEntry = 0;
constexpr size_t kMaxListLength = INT16_MAX;

// The input ports of every node class, each named as its type is.
constexpr std::string_view kInputTypes[] = {"Value", "State"};

using Properties = std::vector<std::pair<std::string_view, std::string>>;

// The visualizer colours a node by this.
std::string CategoryOf(const View& view, const ItemBlock& block, const Item& item) {
  if (item.sort == Item::kPhi) return "phi";
  if (item.sort == Item::kState) return "state";
  if (!view.IsFixed(item)) return "floating";
  if (&item != &block.items.back()) return "fixed";
  if (block.successors.empty()) return "controlSink";
  return block.successors.size() == 1 ? "end" : "controlSplit";
}

class GroupWriter {
 public:
  explicit GroupWriter(const Report& report) : report_(report) {}

  std::string Write(const std::string& name) {
    Put<uint8_t>(kBeginGroup);
    PutText(name);
    PutText(name);        // The short name.
    Put<uint8_t>(kNull);  // No Java method,
    Put<int32_t>(-1);     // and no place in its bytecode.
    PutProperties({{"method", report_.method}, {"target", report_.target}});
    for (size_t index = 0; index < report_.views.size(); ++index) PutGraph(index);
    Put<uint8_t>(kCloseGroup);
    return std::move(bytes_);
  }

 private:
  template <typename Number, typename From>
  void Put(From value) {
    for (int shift = 8 * sizeof(Number) - 8; shift >= 0; shift -= 8) {
      bytes_ += static_cast<char>(static_cast<uint64_t>(value) >> shift);
    }
  }

  void PutString(std::string_view text) {
    Put<int32_t>(text.size());
    bytes_ += text;
  }

  void BeginEntry(PoolTag tag, size_t number) {
    SUNDA_CHECK(number <= UINT16_MAX);
    Put<uint8_t>(kNew);
    Put<uint16_t>(number);
    Put<uint8_t>(tag);
  }

  // Returns true if this is the first mention, and the entry's contents must follow.
  bool Mention(PoolTag tag, std::string_view key) {
    const auto [entry, is_new] = pool_.try_emplace({tag, std::string(key)}, pool_.size() + 1);
    if (is_new) {
      BeginEntry(tag, entry->second);
    } else {
      Put<uint8_t>(tag);
      Put<uint16_t>(entry->second);
    }
    return is_new;
  }

  // One of a fixed few.
  void PutWord(std::string_view word) {
    if (Mention(kString, word)) PutString(word);
  }

  void PutText(std::string_view text) {
    BeginEntry(kString, kScratchEntry);
    PutString(text);
  }

  void PutProperties(const Properties& properties) {
    Put<int16_t>(properties.size());
    for (const auto& [key, value] : properties) {
      PutWord(key);
      Put<uint8_t>(kPooledProperty);
      PutText(value);
    }
  }

  void PutInputType(size_t ordinal) {
    if (!Mention(kEnum, kInputTypes[ordinal])) return;
    constexpr std::string_view kName = "sunda.InputType";
    if (Mention(kClass, kName)) {
      PutString(kName);
      Put<uint8_t>(kEnumClass);
      Put<int32_t>(std::size(kInputTypes));
      for (const std::string_view type : kInputTypes) PutWord(type);
    }
    Put<int32_t>(ordinal);
  }

  void PutNodeClass(const std::string& op) {
    if (!Mention(kNodeClass, op)) return;
    std::string name = op;
    std::ranges::replace(name, '.', '_');
    if (Mention(kClass, op)) {
      PutString("sunda." + name);
      Put<uint8_t>(kPlainClass);
    }
    PutString("{p#label}");  // The template of a node's name.
    constexpr bool kIsList = true;
    Put<int16_t>(std::size(kInputTypes));
    for (size_t type = 0; type < std::size(kInputTypes); ++type) {
      Put<uint8_t>(kIsList);
      PutWord(kInputTypes[type]);
      PutInputType(type);
    }
    Put<int16_t>(1);  // Of successors.
    Put<uint8_t>(kIsList);
    PutWord("next");
  }

  void PutEdges(std::span<const ItemId> ids) {
    ids = ids.first(std::min(ids.size(), kMaxListLength));
    Put<int16_t>(ids.size());
    for (const ItemId id : ids) Put<int32_t>(id);
  }

  Properties PropertiesOf(const View& view, const ItemBlock& block, const Item& item) const {
    Properties properties = {{"label", item.text}, {"category", CategoryOf(view, block, item)}};
    if (!item.stamp.empty()) properties.emplace_back("stamp", item.stamp);
    if (item.place != kNone) {
      const Place& place = report_.places[item.place];
      properties.emplace_back("source",
                              absl::StrCat(report_.files[place.file].name, ":", place.line));
    }
    return properties;
  }

  void PutNodes(const View& view, const ItemBlock& block,
                const absl::flat_hash_set<ItemId>& states) {
    const auto is_fixed = [&](const Item& item) { return view.IsFixed(item); };
    for (auto item = block.items.begin(); item != block.items.end(); ++item) {
      Put<int32_t>(item->id);
      PutNodeClass(item->op);
      Put<uint8_t>(is_fixed(*item) && item->id != view.FirstFixed(0).id);  // Has a predecessor.
      PutProperties(PropertiesOf(view, block, *item));

      std::vector<ItemId> inputs[std::size(kInputTypes)];
      for (const ItemId input : item->inputs) inputs[states.count(input)].push_back(input);
      for (const std::vector<ItemId>& of_type : inputs) PutEdges(of_type);

      std::vector<ItemId> next;
      if (item + 1 == block.items.end()) {
        for (const uint32_t successor : block.successors) {
          next.push_back(view.FirstFixed(successor).id);
        }
      } else if (is_fixed(*item)) {
        next.push_back(std::find_if(item + 1, block.items.end(), is_fixed)->id);
      }
      PutEdges(next);
    }
  }

  void PutGraph(size_t index) {
    const View& view = report_.views[index];
    Put<uint8_t>(kBeginGraph);
    Put<int32_t>(index);
    PutString("%s");  // The title's format, and its one argument.
    Put<int32_t>(1);
    Put<uint8_t>(kPooledProperty);
    PutText(view.name);
    PutProperties({});

    size_t count = 0;
    absl::flat_hash_set<ItemId> states;
    for (const ItemBlock& block : view.blocks) {
      count += block.items.size();
      for (const Item& item : block.items) {
        if (item.sort == Item::kState) states.insert(item.id);
      }
    }
    Put<int32_t>(count);
    for (const ItemBlock& block : view.blocks) PutNodes(view, block, states);

    Put<int32_t>(view.blocks.size());
    for (const ItemBlock& block : view.blocks) {
      Put<int32_t>(&block - view.blocks.data());
      Put<int32_t>(block.items.size());
      for (const Item& item : block.items) Put<int32_t>(item.id);
      Put<int32_t>(block.successors.size());
      for (const uint32_t successor : block.successors) Put<int32_t>(successor);
    }
  }

  const Report& report_;
  absl::flat_hash_map<std::pair<PoolTag, std::string>, size_t> pool_;
  std::string bytes_;
};

}  // namespace

std::string FormatBgvGroup(const Report& report, const std::string& name) {
  return GroupWriter(report).Write(name);
}

}  // namespace sunda::dump
