// The inputs at which the math functions are checked.

#ifndef SUNDA_TESTS_MATH_INPUTS_H_
#define SUNDA_TESTS_MATH_INPUTS_H_

#include <cstddef>
#include <random>
#include <vector>

#include "graph/ops.h"

namespace sunda {

// A function of one argument ignores `y`.
struct Input {
  double x;
  double y = 0;
};

// The double that is so many steps further from zero.
double Moved(double x, int ulps);

// Edge values, or each pair of them, and the doubles around each point where a function overflows
// or its snippet changes method.
std::vector<Input> SpecialInputs(Op op);

// Drawn in equal shares from all bit patterns, huge values, ordinary ones, and each region where
// the function is hard to compute.
std::vector<Input> RandomInputs(Op op, size_t count, std::mt19937_64& random);

}  // namespace sunda

#endif  // SUNDA_TESTS_MATH_INPUTS_H_
