// Selection for several accesses of a block that give each lane neighbouring elements, such as the
// trips of an unrolled loop along its row, or the coordinates of its point. Each lane makes one
// wider access, and the vectors are transposed.

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <span>
#include <vector>

#include "backends/amd64/select/selection.h"

namespace sunda::amd64 {
namespace {

constexpr uint32_t kMaxDistance = 256;  // In instructions, which keeps selection linear.

// What VSHUFPS takes from each block of both its inputs.
constexpr int32_t kLowerPairs = 0b01'00'01'00;
constexpr int32_t kUpperPairs = 0b11'10'11'10;
constexpr int32_t kEvenWords = 0b10'00'10'00;
constexpr int32_t kOddWords = 0b11'01'11'01;

// Whether they differ only in their offsets and values.
bool AreAlike(const lir::Instruction& a, const lir::Instruction& b) {
  return a.opcode == b.opcode && a.kind == b.kind && a.in[0] == b.in[0] && a.in[1] == b.in[1] &&
         a.mask() == b.mask() && ((a.flags ^ b.flags) & ~lir::kHasNaturalIndex) == 0;
}

}  // namespace

// The present access and those that can be made with it and adjoin it, in the order of their
// addresses; or none.
std::vector<uint32_t> Selection::FindRun() const {
  const Instruction& first = source_.code[index_];
  const int size = SizeOf(first.kind);
  const auto [base, index, value, mask] = first.in;
  const bool is_load = first.opcode == Opcode::kLoad;
  if (mask != kNoReg || !first.is_plain_access() || (!is_load && values_[value].is_variable)) {
    return {};
  }

  // By distance in elements; `first` is mid-way.
  std::array<uint32_t, 2 * kBlockBytes + 1> found{};
  found[kBlockBytes] = index_;
  for (uint32_t i = index_ + 1; i < std::min(block_end_, index_ + kMaxDistance); ++i) {
    const Instruction& next = source_.code[i];
    const int32_t distance = next.immediate - first.immediate;
    if (AreAlike(first, next) && distance % size == 0) {
      if (std::abs(distance) >= kBlockBytes) continue;
      uint32_t& place = found[kBlockBytes + distance / size];
      const bool is_free = place == 0 && !joined_.contains(i);
      if (!is_load && (!is_free || values_[next.in[2]].is_variable)) break;
      if (is_free) place = i;
    } else if (next.kind != Kind::kVoid && !lir::Commute(first, next)) {
      break;
    }
    if (next.result != kNoReg && (next.result == base || next.result == index)) break;
  }

  int low = kBlockBytes;
  int high = kBlockBytes + 1;
  while (found[low - 1] != 0) --low;
  while (found[high] != 0) ++high;
  return {found.begin() + low, found.begin() + high};
}

// The part of the run that makes one piece; or none.
std::vector<uint32_t> Selection::FindNeighbours() const {
  const Instruction& first = source_.code[index_];
  const int size = SizeOf(first.kind);
  const bool is_load = first.opcode == Opcode::kLoad;
  const bool is_varying =
      lanes(first.in[0]) > 1 || (first.in[1] != kNoReg && lanes(first.in[1]) > 1);
  if (IsPermuted(first)) {
    // Stores that reach the next lane's elements would have to keep their order.
    const std::vector<uint32_t> run = FindRun();
    const bool is_apart = is_load || std::ssize(run) * size <= std::abs(StepOf(first));
    return !run.empty() && is_apart ? run : std::vector{index_};
  }
  if (!is_load && size < 4) {
    if (is_varying || StepOf(first) > 4) return {};
    const std::vector<uint32_t> channels = FindRun();
    return std::ssize(channels) * size == StepOf(first) ? channels : std::vector<uint32_t>();
  }
  // Narrow elements that are close to the next lane's are loaded as channels.
  if (!is_varying && std::abs(StepOf(first)) < 8) return {};

  const std::vector<uint32_t> run = FindRun();
  const auto place = std::ranges::find(run, index_) - run.begin();
  for (int bytes = kBlockBytes; bytes > size && bytes >= (is_load ? 4 : kBlockBytes); bytes /= 2) {
    const int count = bytes / size;
    const auto begin = place / count * count;
    if (begin + count <= std::ssize(run)) return {run.begin() + begin, run.begin() + begin + count};
  }
  return {};
}

// Turns two vectors of longs, or four of words, whose blocks each belong to one lane, into vectors
// of like elements. It also turns those back.
Parts Selection::Transpose(Layout words, const Parts& rows) {
  const auto shuffle = [&](Reg a, Reg b, int32_t picks) {
    return Vector(X86::kVShuffle, words, {a, b}, picks);
  };
  const auto pairs = [&](int first_row, int which) {
    return shuffle(rows[first_row], rows[first_row + 1], which == 0 ? kLowerPairs : kUpperPairs);
  };
  if (rows.count == 2) return EachPart(2, [&](int which) { return pairs(0, which); });
  Parts columns;
  for (const int which : {0, 1}) {
    const Reg first = pairs(0, which);
    const Reg second = pairs(2, which);
    for (const int32_t picks : {kEvenWords, kOddWords}) {
      columns.push_back(shuffle(first, second, picks));
    }
  }
  return columns;
}

// A vector for each word, or long, of the `bytes` that each lane of the part has there.
Parts Selection::LoadColumns(const Instruction& load, int bytes, int part) {
  const Layout words = WordsOf(load);
  const int in_block = kBlockBytes / words.element;
  const auto load_pieces = [&](auto lane_of) {
    return LoadPieces(bytes, words.bytes(), [&](int piece) {
      return AddressOfLane(load, part * words.lanes + lane_of(piece));
    });
  };
  if (bytes == 4) return {{load_pieces([](int piece) { return piece; })}, 1};
  if (bytes == 8) {
    const Parts pairs = EachPart(2, [&](int which) {
      return load_pieces([&](int piece) { return 2 * which + piece % 2 + piece / 2 * 4; });
    });
    return EachPart(2, [&](int word) {
      return Vector(X86::kVShuffle, words, {pairs[0], pairs[1]},
                    word == 0 ? kEvenWords : kOddWords);
    });
  }
  return Transpose(words, EachPart(in_block, [&](int lane) {
                     return load_pieces([&](int block) { return lane + block * in_block; });
                   }));
}

void Selection::LoadTransposed(std::span<const uint32_t> loads) {
  const Instruction& lowest = source_.code[loads.front()];
  const int size = SizeOf(lowest.kind);
  const int in_word = std::max(4 / size, 1);
  const int count = static_cast<int>(loads.size());
  const Layout words = WordsOf(lowest);
  StageAddresses(lowest);
  for (int part = 0; part < words.parts; ++part) {
    const Parts columns = LoadColumns(lowest, count * size, part);
    for (int k = 0; k < count; ++k) {
      Joined& joined = joined_[loads[k]];
      joined.values.push_back(columns[k / in_word]);
      joined.element = words.element;
      if (size < 4) joined.bits_above = 8 * size * (in_word - 1 - k % in_word);
    }
  }
}

// All are made at the first of them.
std::optional<Parts> Selection::LoadWithNeighbours(const Instruction& load) {
  if (!joined_.contains(index_)) {
    if (const std::vector<uint32_t> loads = FindNeighbours(); !loads.empty()) {
      IsPermuted(load) ? LoadPermuted(loads) : LoadTransposed(loads);
    } else if (SizeOf(load.kind) < 4 && load.mask() == kNoReg && lanes(load.in[0]) == 1 &&
               StepOf(load) != 0) {
      LoadChannels(load);
    } else {
      return std::nullopt;
    }
  }
  const Joined& loaded = joined_[index_];
  const Layout layout = LayoutFor(loaded.element, lanes(load.result));
  const Parts values = EachPart(layout.parts, [&](int part) {
    Reg word = loaded.values[part];
    if (loaded.bits_above > 0) word = Vector(X86::kVShlBy, layout, {word}, loaded.bits_above);
    return loaded.bits_above < 0 ? word : FromTopOfWord(layout, word, load.kind);
  });
  return Resize(values, layout, ElementBytes(type(load.result)), IsSigned(load.kind));
}

void Selection::StoreTransposed(std::span<const uint32_t> stores) {
  const Instruction& lowest = source_.code[stores.front()];
  const Layout words = WordsOf(lowest);
  const int count = static_cast<int>(stores.size());
  StageAddresses(lowest);
  for (int part = 0; part < words.parts; ++part) {
    const Parts rows = Transpose(words, EachPart(count, [&](int k) {
                                   return PartsOf(source_.code[stores[k]].in[2])[part];
                                 }));
    for (int lane = 0; lane < words.lanes; ++lane) {
      const Reg block = Slice({{rows[lane % count]}, 1}, words, lane - lane % count, count);
      StorePart({words.element, count, 1}, AddressOfLane(lowest, words.lanes * part + lane), block);
    }
  }
}

// Whether making them all at the last would put one behind a store that another lane makes to the
// same place. Trips in lanes rely on that order.
bool Selection::ReordersStores(std::span<const uint32_t> stores) const {
  const Instruction& first = source_.code[index_];
  const int32_t step = StepOf(first);
  if (step == 0) return false;
  for (uint32_t i = index_ + 1, last = std::ranges::max(stores); i < last; ++i) {
    const Instruction& between = source_.code[i];
    if (!AreAlike(first, between) || std::ranges::find(stores, i) != stores.end()) continue;
    const auto meets = [&](uint32_t store) {
      return store < i && (between.immediate - source_.code[store].immediate) % step == 0;
    };
    if (std::ranges::any_of(stores, meets)) return true;
  }
  return false;
}

// All are made at the last of them.
bool Selection::StoreWithNeighbours() {
  if (!joined_.contains(index_)) {
    const std::vector<uint32_t> stores = FindNeighbours();
    if (stores.empty() || ReordersStores(stores)) return false;
    for (const uint32_t store : stores) joined_.try_emplace(store);
    joined_[std::ranges::max(stores)].stores = stores;
  }
  const std::vector<uint32_t>& stores = joined_[index_].stores;
  if (stores.empty()) return true;
  const Instruction& lowest = source_.code[stores.front()];
  if (IsPermuted(lowest)) {
    StorePermuted(stores);
  } else {
    SizeOf(lowest.kind) < 4 ? StoreChannels(stores) : StoreTransposed(stores);
  }
  return true;
}

}  // namespace sunda::amd64
