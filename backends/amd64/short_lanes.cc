#include "backends/amd64/short_lanes.h"

#include <algorithm>
#include <ranges>

#include "graph/stamp.h"

namespace sunda::amd64 {
namespace {

using lir::Instruction;
using lir::kNoReg;
using lir::Opcode;
using lir::Reg;

uint8_t FitsOf(const Stamp& stamp) {
  return (stamp.low >= INT16_MIN && stamp.high <= INT16_MAX ? kFitsSigned : 0) |
         (stamp.low >= 0 && stamp.high <= UINT16_MAX ? kFitsUnsigned : 0);
}

class ShortFinder {
 public:
  explicit ShortFinder(const lir::Function& function) : function_(function) {}

  std::vector<uint8_t> Run() {
    const auto is_short_load = [&](const Instruction& load) {
      return load.opcode == Opcode::kLoad && IsShortAccess(load, load.result);
    };
    if (std::ranges::none_of(function_.code, is_short_load)) return {};
    FindCandidates();
    DropThoseOnlyWidened();
    return std::move(fits_);
  }

 private:
  bool IsShortAccess(const Instruction& access, Reg value) const {
    return SizeOf(access.kind) < 4 && function_.registers[value].lanes >= kShortsPerVector &&
           function_.is_whole_vector(access);
  }

  void FindCandidates() {
    std::vector<uint8_t> writes(function_.registers.size());
    for (const Instruction& instruction : function_.code) {
      if (instruction.result != kNoReg && writes[instruction.result] < 2)
        ++writes[instruction.result];
    }
    stamps_.resize(writes.size());
    fits_.resize(writes.size());
    for (Reg reg = 0; reg < writes.size(); ++reg) {
      const lir::Register& info = function_.registers[reg];
      if (info.is_constant) Note(reg, Stamp::Exactly(info.value.i64()));
    }
    for (const Instruction& instruction : function_.code) {
      const Reg result = instruction.result;
      if (result == kNoReg || writes[result] != 1) continue;
      if (instruction.opcode == Opcode::kLoad) {
        if (IsShortAccess(instruction, result)) Note(result, Stamp::Of(instruction.kind));
      } else if (function_.registers[result].lanes >= kShortsPerVector &&
                 WorksOnShorts(instruction)) {
        Note(result, StampOfResult(instruction));
      }
    }
  }

  void Note(Reg reg, const Stamp& stamp) {
    const Type type = function_.type(reg);
    stamps_[reg] = stamp;
    fits_[reg] = type == Type::kBool  ? uint8_t{kFitsSigned}
                 : type == Type::kI32 ? FitsOf(stamp)
                                      : 0;
  }

  bool WorksOnShorts(const Instruction& instruction) const {
    uint8_t common = kFitsSigned | kFitsUnsigned;
    for (const Reg input : instruction.in) {
      if (input == kNoReg) continue;
      if (fits_[input] == 0) return false;
      common &= fits_[input];
    }
    const auto is_by_few_bits = [&] {
      return function_.is_constant(instruction.in[1]) && stamps_[instruction.in[1]].high < 16;
    };
    switch (instruction.opcode) {
      case Opcode::kMove:
      case Opcode::kAdd:
      case Opcode::kSub:
      case Opcode::kMul:
      case Opcode::kNeg:
      case Opcode::kAnd:
      case Opcode::kAndNot:
      case Opcode::kOr:
      case Opcode::kXor:
      case Opcode::kNot:
      case Opcode::kSelect: return true;
      case Opcode::kShl:
      case Opcode::kShr: return is_by_few_bits();
      case Opcode::kUShr: return is_by_few_bits() && (common & kFitsUnsigned) != 0;
      case Opcode::kEq: return common != 0;
      case Opcode::kLt:
      case Opcode::kMin:
      case Opcode::kMax:
      case Opcode::kAbs: return (common & kFitsSigned) != 0;
      default: return false;
    }
  }

  Stamp StampOfResult(const Instruction& instruction) const {
    const auto in = [&](int i) {
      return instruction.in[i] == kNoReg ? Stamp() : stamps_[instruction.in[i]];
    };
    if (function_.type(instruction.result) == Type::kBool) return Stamp::Any(Type::kBool);
    if (instruction.opcode == Opcode::kMove) return in(0);
    if (instruction.opcode == Opcode::kSelect) return Union(in(1), in(2));
    return StampOf(static_cast<Op>(instruction.opcode), Type::kI32, Type::kI32, in(0), in(1), {});
  }

  // Widening takes longer than making a value wide in the first place.
  void DropThoseOnlyWidened() {
    std::vector<uint8_t> is_wanted(fits_.size());
    for (const Instruction& instruction : std::views::reverse(function_.code)) {
      const Reg result = instruction.result;
      if (instruction.opcode == Opcode::kStore) {
        is_wanted[instruction.in[2]] |= IsShortAccess(instruction, instruction.in[2]) ? 1 : 0;
      }
      if (result == kNoReg || fits_[result] == 0) continue;
      const auto is_worked_out = [&](Reg input) {
        return input != kNoReg && !function_.is_constant(input);
      };
      // Two inputs would be two to widen.
      const bool joins = instruction.opcode != Opcode::kLoad &&
                         std::ranges::count_if(instruction.in, is_worked_out) > 1;
      if (is_wanted[result] == 0 && !joins) {
        fits_[result] = 0;
        continue;
      }
      for (const Reg input : instruction.in) {
        if (input != kNoReg) is_wanted[input] = 1;
      }
    }
  }

  const lir::Function& function_;
  std::vector<Stamp> stamps_;  // By register, of those that fit.
  std::vector<uint8_t> fits_;
};

}  // namespace

std::vector<uint8_t> FindShortValues(const lir::Function& function) {
  return ShortFinder(function).Run();
}

}  // namespace sunda::amd64
