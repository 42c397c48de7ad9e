// How a value changes from one lane to the next, or from one trip of a loop to the next.

#ifndef SUNDA_LIR_STRIDE_H_
#define SUNDA_LIR_STRIDE_H_

#include <cstdint>

#include "absl/functional/function_ref.h"
#include "lir/lir.h"

namespace sunda::lir {

using Stride = int32_t;  // The difference: 0 if the value is uniform.
inline constexpr Stride kVarying = INT32_MIN;

// Of the instruction's result, given `stride_of` each input. Memory is taken to stay the same.
Stride StrideOf(const Function& function, const Instruction& instruction,
                absl::FunctionRef<Stride(Reg)> stride_of);

}  // namespace sunda::lir

#endif  // SUNDA_LIR_STRIDE_H_
