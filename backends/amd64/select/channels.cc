// Selection for elements that lie close to the next lane's, such as the channels of a pixel. With
// permutes, whole vectors move. Without, bytes and shorts move in pieces that hold those of four
// lanes, and are shuffled into place.

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstdlib>
#include <span>
#include <vector>

#include "backends/amd64/select/selection.h"

namespace sunda::amd64 {
namespace {

// What VPSHUFB is to take for each byte, from the same block of its input.
class Picks {
 public:
  Picks() { bytes_.fill(kZero); }
  void Move(int to, int from, int count) {
    for (int k = 0; k < count; ++k) bytes_[to + k] = static_cast<uint8_t>(from + k);
  }
  VectorBits bits() const { return std::bit_cast<VectorBits>(bytes_); }

 private:
  static constexpr uint8_t kZero = 0x80;

  std::array<uint8_t, kMaxVectorBytes> bytes_;
};

}  // namespace

bool Selection::IsPermuted(const Instruction& access) const {
  // Each vector that is stepped over takes a permutation, and at some point pieces are cheaper.
  constexpr int kMaxStride = 8;
  const int size = SizeOf(access.kind);
  const int stride = std::abs(StepOf(access)) / size;
  return set_.has_permutes && access.mask() == kNoReg && lanes(access.in[0]) == 1 && stride != 0 &&
         stride <= std::min(kMaxStride, LayoutFor(size, WordsOf(access).all_lanes()).lanes / 2);
}

// The last vector is moved back to end with the last element, which may end the array.
void Selection::LoadPermuted(std::span<const uint32_t> loads) {
  const Instruction& lowest = source_.code[loads.front()];
  const Layout layout = LayoutFor(SizeOf(lowest.kind), lanes(lowest.result));
  const int stride = StepOf(lowest) / layout.element;
  const int reach = (layout.all_lanes() - 1) * stride;
  const int low = std::min(reach, 0);
  const int count = std::abs(reach) + static_cast<int>(loads.size());
  const auto start_of = [&](int k) { return std::min(k * layout.lanes, count - layout.lanes); };
  const Address first = AddressOf(lowest);
  std::vector<Reg> vectors((count + layout.lanes - 1) / layout.lanes, kNoReg);
  for (int part = 0; part < layout.parts; ++part) {
    for (int channel = 0; channel < std::ssize(loads); ++channel) {
      Joined& joined = joined_[loads[channel]];
      joined.element = layout.element;
      joined.values.push_back(Pick(vectors, layout, layout.lanes, [&](int lane) {
        const int element = (part * layout.lanes + lane) * stride + channel - low;
        const int k = element / layout.lanes;
        if (vectors[k] == kNoReg) {
          vectors[k] = LoadPart(layout, first + (low + start_of(k)) * layout.element);
        }
        return k * layout.lanes + element - start_of(k);
      }));
    }
  }
}

// A constant mask spares what lies between the lanes' elements.
void Selection::StorePermuted(std::span<const uint32_t> stores) {
  const Instruction& lowest = source_.code[stores.front()];
  const Layout layout = LayoutFor(SizeOf(lowest.kind), lanes(lowest.in[2]));
  const int32_t step = StepOf(lowest);
  const int stride = std::abs(step) / layout.element;
  const int last_lane = layout.all_lanes() - 1;
  std::vector<Reg> channels;
  for (const uint32_t store : stores) {
    const Reg value = source_.code[store].in[2];
    const Parts parts = Resize(PartsOf(value), LayoutOf(value), layout.element);
    channels.insert(channels.end(), parts.regs.begin(), parts.regs.begin() + parts.count);
  }
  const Address first = AddressOf(lowest) + std::min(step, 0) * last_lane;
  for (int k = 0; k < stride * layout.parts; ++k) {
    uint64_t written = 0;
    const Reg vector = Pick(channels, layout, layout.lanes, [&](int place) {
      const auto [lane, channel] = std::div(k * layout.lanes + place, stride);
      if (channel >= std::ssize(stores)) return -1;
      written |= uint64_t{1} << place;
      return channel * layout.all_lanes() + (step < 0 ? last_lane - lane : lane);
    });
    StorePart(layout, first + k * layout.bytes(), vector,
              std::ssize(stores) == stride ? kNoReg : out_.MaskConstant(written));
  }
}

// Loads pieces that serve one lane or four. No piece reaches beyond the first or the last element,
// since either may be at an end of the array. Eight lanes always span a word.
void Selection::LoadChannels(const Instruction& load) {
  const int size = SizeOf(load.kind);
  const int32_t step = StepOf(load);
  const int32_t reach = (lanes(load.result) - 1) * step;
  const auto has_fours = [&](size_t count) {
    const int32_t span = static_cast<int32_t>(count) * size;
    return 3 * std::abs(step) + span <= kBlockBytes && std::abs(reach) + span >= kBlockBytes;
  };
  std::vector<uint32_t> loads = FindRun();
  if (loads.empty() || !has_fours(loads.size())) loads = {index_};
  const int together = has_fours(loads.size()) ? 4 : 1;
  const int32_t end = std::max(reach, 0) + static_cast<int32_t>(loads.size()) * size;
  const bool is_signed = IsSigned(load.kind);
  const Address first = AddressOf(source_.code[loads.front()]);
  const Layout words = WordsOf(load);
  for (int part = 0; part < words.parts; ++part) {
    std::vector<Picks> picks(loads.size());
    const Reg pieces = LoadPieces(4 * together, words.bytes(), [&](int piece) {
      const int lane = piece * together;
      const auto offset_of = [&](int k) { return (words.lanes * part + lane + k) * step; };
      const int32_t start = std::min({offset_of(0), offset_of(together - 1), end - 4 * together});
      for (int k = 0; k < together; ++k) {
        int from = 4 * (lane % 4) + offset_of(k) - start;
        for (Picks& channel : picks) {
          channel.Move(4 * (lane + k) + (is_signed ? 4 - size : 0), from, size);
          from += size;
        }
      }
      return first + start;
    });
    for (size_t k = 0; k < loads.size(); ++k) {
      const Reg picked = Vector(X86::kVShuffleBytes, words, {pieces, out_.Pooled(picks[k].bits())});
      joined_[loads[k]].values.push_back(is_signed ? FromTopOfWord(words, picked, load.kind)
                                                   : picked);
    }
  }
}

// They fill up to four bytes for each lane, with no gap between lanes. A part has two blocks.
void Selection::StoreChannels(std::span<const uint32_t> stores) {
  const Instruction& lowest = source_.code[stores.front()];
  const int size = SizeOf(lowest.kind);
  const int32_t step = StepOf(lowest);
  const Layout words = WordsOf(lowest);
  // Brings the two blocks' words together.
  const VectorBits order =
      EachElement(4, 8 * step, [&](int word) { return word % step + word / step * 4; });
  std::vector<Parts> channels;
  for (const uint32_t store : stores) {
    const Reg value = source_.code[store].in[2];
    channels.push_back(Resize(PartsOf(value), LayoutOf(value), words.element));
  }

  for (int part = 0; part < words.parts; ++part) {
    Reg all = kNoReg;
    int offset = 0;
    for (const Parts& values : channels) {
      Picks picks;
      for (int lane = 0; lane < 8; ++lane) {
        picks.Move(lane / 4 * kBlockBytes + lane % 4 * step + offset, 4 * (lane % 4), size);
      }
      const Reg channel =
          Vector(X86::kVShuffleBytes, words, {values[part], out_.Pooled(picks.bits())});
      all = all == kNoReg ? channel : Vector(X86::kVOr, words, {all, channel});
      offset += size;
    }
    const Address address = AddressOf(lowest) + 8 * step * part;
    if (step == 4) {
      StorePart(words, address, all);
      continue;
    }
    all = Vector(X86::kVPermuteInts, words, {out_.Pooled(order), all});
    StorePart({8, 2, 1}, address, all);
    if (step == 3)
      StorePart({8, 1, 1}, address + kBlockBytes, Vector(X86::kVBlock, words, {all}, 1));
  }
}

}  // namespace sunda::amd64
