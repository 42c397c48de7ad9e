// Whether one iteration of a loop may touch what another one stores. Arrays that are not known to
// be apart often are, so this is asked of their addresses, each time that the loop is entered.

#ifndef SUNDA_LIR_OVERLAP_H_
#define SUNDA_LIR_OVERLAP_H_

#include <vector>

#include "lir/function_writer.h"
#include "lir/lane_analysis.h"
#include "lir/lir.h"

namespace sunda::lir {

class Overlap {
 public:
  // `iteration` is as InnerLoop has it.
  Overlap(const Function& iteration, const LaneAnalysis& analysis);

  // Stores must be to consecutive elements. A load that may see one may also stay at one element.
  // Their addresses must be known before the loop, unless each iteration keeps to elements of
  // its own, such as the channels of a pixel.
  bool can_be_tested() const { return can_be_tested_; }

  // Gives a condition that holds if the iterations from the counter's present value up to `bound`
  // might not do the same when `lanes` of them run side by side.
  Reg Test(FunctionWriter& out, Reg bound, int lanes) const;

 private:
  bool KeepsToOwnElements() const;
  bool IsFromOutside(Reg reg) const;
  bool IsComputable(Reg reg, int depth) const;
  Reg FirstValue(FunctionWriter& out, Reg reg) const;
  Reg FirstAddress(FunctionWriter& out, const Instruction& access) const;
  bool Advances(const Instruction& access) const;

  const Function& iteration_;
  const LaneAnalysis& analysis_;
  std::vector<const Instruction*> definitions_;  // By register.
  std::vector<bool> is_set_in_loop_;             // Likewise: in one that the iteration contains.
  std::vector<const Instruction*> accesses_;     // But for loads of what nothing writes.
  Reg counter_ = kNoReg;
  bool can_be_tested_;
};

}  // namespace sunda::lir

#endif  // SUNDA_LIR_OVERLAP_H_
