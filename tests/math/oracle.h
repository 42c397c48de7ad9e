// What the math functions should give, by MPFR and with Java's special cases.

#ifndef SUNDA_TESTS_MATH_ORACLE_H_
#define SUNDA_TESTS_MATH_ORACLE_H_

#include "graph/ops.h"
#include "tests/math/inputs.h"

namespace sunda {

// How far `result` is from the truth, in ulps of the truth. It is infinite for a wrong sign or NaN,
// and for any other result where the truth is a double or Java names one. An infinity counts as
// 2^1024.
double ErrorInUlps(Op op, Input input, double result);

// Whether the function is greater at `to` than at `from`, by a margin that 200 bits can show.
bool Rises(Op op, Input from, Input to);

}  // namespace sunda

#endif  // SUNDA_TESTS_MATH_ORACLE_H_
