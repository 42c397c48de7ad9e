// Selection for bytes and shorts that lie close to the next lane's, such as the channels of a
// pixel. They move in pieces that hold those of four lanes, and are shuffled into place.

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstdlib>
#include <span>
#include <vector>

#include "backends/amd64/selection.h"

namespace sunda::amd64 {
namespace {

// What VPSHUFB is to take for each byte, from the same half of its input.
class Picks {
 public:
  Picks() { bytes_.fill(kZero); }
  void Move(int to, int from, int count) {
    for (int k = 0; k < count; ++k) bytes_[to + k] = static_cast<uint8_t>(from + k);
  }
  VectorBits bits() const { return std::bit_cast<VectorBits>(bytes_); }

 private:
  static constexpr uint8_t kZero = 0x80;

  std::array<uint8_t, kVectorBytes> bytes_;
};

}  // namespace

// Loads pieces that serve one lane or four. No piece reaches beyond the first or the last element,
// since either may be at an end of the array. Eight lanes always span a word.
Parts Selection::LoadChannels(const Instruction& load) {
  const int size = SizeOf(load.kind);
  const int32_t step = StepOf(load);
  const int32_t reach = (lanes(load.result) - 1) * step;
  const auto has_fours = [&](size_t count) {
    const int32_t span = static_cast<int32_t>(count) * size;
    return 3 * std::abs(step) + span <= kHalfBytes && std::abs(reach) + span >= kHalfBytes;
  };
  std::vector<uint32_t> loads = FindRun();
  if (loads.empty() || !has_fours(loads.size())) loads = {index_};
  const int together = has_fours(loads.size()) ? 4 : 1;
  const int32_t end = std::max(reach, 0) + static_cast<int32_t>(loads.size()) * size;
  const bool is_signed = IsSigned(load.kind);
  const Address first = AddressOf(source_.code[loads.front()]);
  for (int part = 0; part < lanes(load.result) / 8; ++part) {
    std::vector<Picks> picks(loads.size());
    const Reg pieces = LoadPieces(4 * together, [&](int piece) {
      const int lane = piece * together;
      const auto offset_of = [&](int k) { return (8 * part + lane + k) * step; };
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
      const Reg picked = Vector(X86::kVShuffleBytes, false, {pieces, out_.Pooled(picks[k].bits())});
      joined_[loads[k]].values.push_back(is_signed ? FromTopOfWord(picked, load.kind) : picked);
    }
  }
  return joined_[index_].values;
}

void Selection::StoreChannels(std::span<const uint32_t> stores) {
  const Instruction& lowest = source_.code[stores.front()];
  const int size = SizeOf(lowest.kind);
  const int32_t step = StepOf(lowest);
  VectorBits order{};  // Brings the two halves' words together.
  for (int word = 0; word < 2 * step; ++word) order[word] = word % step + word / step * 4;

  for (int part = 0; part < PartsOf(lowest.in[2]).count; ++part) {
    Reg all = kNoReg;
    int offset = 0;
    for (const uint32_t store : stores) {
      Picks picks;
      for (int lane = 0; lane < 8; ++lane) {
        picks.Move(lane / 4 * kHalfBytes + lane % 4 * step + offset, 4 * (lane % 4), size);
      }
      const Reg channel =
          Vector(X86::kVShuffleBytes, false,
                 {PartsOf(source_.code[store].in[2])[part], out_.Pooled(picks.bits())});
      all = all == kNoReg ? channel : Vector(X86::kVOr, false, {all, channel});
      offset += size;
    }
    const Address address = AddressOf(lowest) + 8 * step * part;
    if (step == 4) {
      out_.Store({X86::kVStore}, address, all);
      continue;
    }
    all = Vector(X86::kVPermuteInts, false, {out_.Pooled(order), all});
    out_.Store(step == 1 ? MachineOp{X86::kFStore, true} : MachineOp{X86::kVStoreHalf}, address,
               all);
    if (step == 3) {
      out_.Store({X86::kFStore, true}, address + kHalfBytes,
                 Vector(X86::kVUpperHalf, false, {all}, 1));
    }
  }
}

}  // namespace sunda::amd64
