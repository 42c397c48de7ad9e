// A number as the sum of two doubles, for the steps whose rounding would show in a result.
//
// A function is within an ulp if its error before the last rounding is under half an ulp. So each
// snippet carries its leading terms as a pair, adds the rest to the low part, and sums the two
// last.

#ifndef SUNDA_SNIPPETS_PAIR_H_
#define SUNDA_SNIPPETS_PAIR_H_

#include "snippets/term.h"

namespace sunda::snippets {

struct Pair {
  Term high;
  Term low;
};

// For |x| >= |y|, or x = 0.
Pair ExactSum(Operand auto x, Term y) {
  const Term sum = x + y;
  return {sum, x - sum + y};
}

inline Pair ExactProduct(Term x, Term y) {
  const Term product = x * y;
  return {product, Fma(x, y, -product)};
}

// x * y + z, to about 106 bits. z must be zero, or outweigh the product so that the result's
// difference from it is a double.
Pair ExactFma(Term x, Term y, Operand auto z) {
  const Term sum = Fma(x, y, z);
  return {sum, Fma(x, y, z - sum)};
}

inline Pair Product(Pair x, Pair y) {
  const Pair product = ExactProduct(x.high, y.high);
  return {product.high, Fma(x.high, y.low, Fma(x.low, y.high, product.low))};
}

inline Pair Select(Term condition, Pair x, Pair y) {
  return {Select(condition, x.high, y.high), Select(condition, x.low, y.low)};
}

// The leading 26 bits, whose product with as many others is exact.
inline Term Shortened(Term x) { return FromBits(Bits(x) & -(int64_t{1} << 27)); }

}  // namespace sunda::snippets

#endif  // SUNDA_SNIPPETS_PAIR_H_
