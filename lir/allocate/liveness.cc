#include "lir/allocate/liveness.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

namespace sunda::lir {
namespace {

// Lists of T by key, in one array. `visit` calls its argument with each (key, value), and runs
// twice.
template <typename T>
class Lists {
 public:
  template <typename Visit>
  Lists(size_t keys, Visit visit) : starts_(keys + 2) {
    visit([&](uint32_t key, const T& /*value*/) { ++starts_[key + 2]; });
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    values_.resize(starts_.back());
    visit([&](uint32_t key, const T& value) { values_[starts_[key + 1]++] = value; });
  }

  std::span<const T> operator[](uint32_t key) const {
    return {values_.data() + starts_[key], values_.data() + starts_[key + 1]};
  }

 private:
  std::vector<uint32_t> starts_;
  std::vector<T> values_;
};

struct Mention {
  uint32_t point;
  BlockId block : 31;
  bool writes : 1;
};

float FrequencyOf(const Block& block) {
  return block.is_cold ? 0.01F
                       : static_cast<float>(uint64_t{1} << 3 * std::min(block.loop_depth, 12U));
}

class RangeFinder {
 public:
  RangeFinder(const Function& function, std::vector<LiveRange>& ranges)
      : function_(function),
        ranges_(ranges),
        marks_(function.blocks.size()),
        live_through_((function.blocks.size() / kWordBits) + 1),
        predecessors_(function.blocks.size(), [&](auto add) {
          for (BlockId block = 0; block < function.blocks.size(); ++block) {
            for (const BlockId successor : function.blocks[block].successors) {
              if (successor != kNoBlock) add(successor, block);
            }
          }
        }) {}

  void Append(Reg reg, std::span<const Mention> mentions) {
    const size_t first = ranges_.size();
    BlockId block = kNoBlock;
    for (const Mention& mention : mentions) {
      if (mention.writes) {
        ranges_.push_back({mention.point, (mention.point | 1) + 1});
        marks_[mention.block].written = reg;
        marks_[mention.block].last_write = mention.point;
      } else if (mention.block == block) {
        ranges_.back().to = std::max(ranges_.back().to, mention.point + 1);
      } else {
        ranges_.push_back({2 * function_.blocks[mention.block].begin, mention.point + 1});
        live_in_.push_back(mention.block);
      }
      block = mention.block;
    }
    WalkBack(reg);
    AppendLiveThrough();
    if (ranges_.size() > first + 1) Merge(first);
  }

 private:
  static constexpr uint32_t kWordBits = 64;

  // Each names the last register for which it was so.
  struct Marks {
    Reg live_out = kNoReg;
    Reg written = kNoReg;
    uint32_t last_write = 0;
  };

  void WalkBack(Reg reg) {
    while (!live_in_.empty()) {
      const BlockId block = live_in_.back();
      live_in_.pop_back();
      for (const BlockId from : predecessors_[block]) {
        Marks& marks = marks_[from];
        if (marks.live_out == reg) continue;
        marks.live_out = reg;
        if (marks.written == reg) {
          ranges_.push_back({marks.last_write, 2 * function_.blocks[from].end});
          continue;
        }
        uint64_t& word = live_through_[from / kWordBits];
        if (word == 0) used_words_.push_back(from / kWordBits);
        word |= uint64_t{1} << from % kWordBits;
        live_in_.push_back(from);
      }
    }
  }

  // A range for each run of blocks, which leaves far fewer to sort than one for each block.
  void AppendLiveThrough() {
    for (const uint32_t index : used_words_) {
      for (uint64_t& word = live_through_[index]; word != 0;) {
        const int first = std::countr_zero(word);
        const int count = std::countr_one(word >> first);
        const Block* run = &function_.blocks[(index * kWordBits) + first];
        ranges_.push_back({2 * run[0].begin, 2 * run[count - 1].end});
        word &= word + (uint64_t{1} << first);
      }
    }
    used_words_.clear();
  }

  void Merge(size_t first) {
    const std::span<LiveRange> own = std::span(ranges_).subspan(first);
    std::ranges::sort(own, {}, &LiveRange::from);
    size_t last = 0;
    for (const LiveRange range : own) {
      if (range.from > own[last].to) own[++last] = range;
      own[last].to = std::max(own[last].to, range.to);
    }
    ranges_.resize(first + last + 1);
  }

  const Function& function_;
  std::vector<LiveRange>& ranges_;
  std::vector<Marks> marks_;
  std::vector<uint64_t> live_through_;  // A bit for each block.
  std::vector<uint32_t> used_words_;
  const Lists<BlockId> predecessors_;
  std::vector<BlockId> live_in_;
};

}  // namespace

Liveness::Liveness(const Function& function, const std::function<bool(Reg)>& is_wanted)
    : densities_(function.registers.size()) {
  std::vector<uint8_t> is_tracked(function.registers.size());
  for (Reg reg = 0; reg < is_tracked.size(); ++reg) {
    is_tracked[reg] = !function.is_constant(reg) && is_wanted(reg) ? 1 : 0;
  }
  const Lists<Mention> mentions(function.registers.size(), [&](auto add) {
    for (BlockId block = 0; block < function.blocks.size(); ++block) {
      for (uint32_t i = function.blocks[block].begin; i < function.blocks[block].end; ++i) {
        const Instruction& instruction = function.code[i];
        for (const Reg input : instruction.in) {
          if (input != kNoReg && is_tracked[input] != 0) {
            add(input, Mention{2 * i, block, false});
          }
        }
        const uint32_t point = (instruction.flags & kEarlyClobber) != 0 ? 2 * i : 2 * i + 1;
        if (instruction.result != kNoReg && is_tracked[instruction.result] != 0) {
          add(instruction.result, Mention{point, block, true});
        }
      }
    }
  });

  ranges_.reserve(2 * function.registers.size());
  first_range_.reserve(function.registers.size() + 1);
  first_range_.push_back(0);
  RangeFinder finder(function, ranges_);
  for (Reg reg = 0; reg < function.registers.size(); ++reg) {
    if (is_tracked[reg] != 0) finder.Append(reg, mentions[reg]);
    first_range_.push_back(static_cast<uint32_t>(ranges_.size()));
    uint32_t length = 0;
    for (const LiveRange range : ranges(reg)) length += range.to - range.from;
    if (length == 0) continue;
    for (const Mention& mention : mentions[reg]) {
      densities_[reg] += FrequencyOf(function.blocks[mention.block]);
    }
    densities_[reg] /= static_cast<float>(length);
  }
}

}  // namespace sunda::lir
