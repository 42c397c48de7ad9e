// Where each virtual register holds a value that may yet be read.
//
// Instruction n reads at point 2n and writes at 2n + 1. A register's life is found by walking back
// from its uses to its definitions, so the work is a step for each block that it lives through.

#ifndef SUNDA_LIR_ALLOCATE_LIVENESS_H_
#define SUNDA_LIR_ALLOCATE_LIVENESS_H_

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "lir/lir.h"

namespace sunda::lir {

struct LiveRange {
  uint32_t from;
  uint32_t to;  // Exclusive.
};

class Liveness {
 public:
  Liveness(const Function& function, const std::function<bool(Reg)>& is_wanted);

  // Ascending and apart. Empty for a constant, or a register that is unwanted or never mentioned.
  std::span<const LiveRange> ranges(Reg reg) const {
    return {ranges_.data() + first_range_[reg], ranges_.data() + first_range_[reg + 1]};
  }
  // An estimate of how often the register is read or written, for each point of its life.
  float density(Reg reg) const { return densities_[reg]; }

 private:
  std::vector<LiveRange> ranges_;
  std::vector<uint32_t> first_range_;
  std::vector<float> densities_;
};

}  // namespace sunda::lir

#endif  // SUNDA_LIR_ALLOCATE_LIVENESS_H_
