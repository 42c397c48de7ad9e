// The back end for NVIDIA GPUs: LIR to PTX text. PTX has unlimited registers, so each virtual
// register keeps its own and the driver's compiler allocates them.

#ifndef SUNDA_BACKENDS_PTX_PTX_H_
#define SUNDA_BACKENDS_PTX_PTX_H_

#include <string>

#include "graph/capabilities.h"
#include "lir/emit/code_mark.h"
#include "lir/lir.h"

namespace sunda::ptx {

inline constexpr Capabilities kCapabilities = {
    .pop_count = true,
    .zero_counts = true,
    .reverse_bits = true,
    .mul_high = true,
    .float_min_max = true,
    .saturating_convert = true,
    .steps_pointers = true,
    .unrolled_trips = 8,
    .predicates_loads = true,
};

// A module with one entry, named as the function is, for GPUs of compute capability `sm` and later.
// Its .target is the newest known one that is not newer than `sm`, and at least sm_75.
std::string Emit(const lir::Function& function, int sm, lir::CodeMarks* marks = nullptr);

}  // namespace sunda::ptx

#endif  // SUNDA_BACKENDS_PTX_PTX_H_
