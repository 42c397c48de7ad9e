// The back end for HSA agents: LIR to HSAIL 1.0 text, full profile and large model. HSAIL has a
// fixed number of registers, so the linear scan assigns them and spills to the spill segment.

#ifndef SUNDA_BACKENDS_HSAIL_HSAIL_H_
#define SUNDA_BACKENDS_HSAIL_HSAIL_H_

#include <string>

#include "graph/capabilities.h"
#include "lir/emit/code_mark.h"
#include "lir/lir.h"

namespace sunda::hsail {

inline constexpr Capabilities kCapabilities = {
    .pop_count = true,
    .zero_counts = true,
    .reverse_bits = true,
    .mul_high = true,
    .float_min_max = false,  // HSAIL's drop a NaN, and gccbrig's do not order the zeros.
    .saturating_convert = true,
    .steps_pointers = true,
};

// A module with one kernel, whose symbol is "&" and the function's name. Allocates the function's
// registers, which adds instructions to it.
std::string Emit(lir::Function& function, lir::CodeMarks* marks = nullptr);

}  // namespace sunda::hsail

#endif  // SUNDA_BACKENDS_HSAIL_HSAIL_H_
