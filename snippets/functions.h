// The snippets themselves, for snippets.cc to choose among and for one another.

#ifndef SUNDA_SNIPPETS_FUNCTIONS_H_
#define SUNDA_SNIPPETS_FUNCTIONS_H_

#include "snippets/pair.h"
#include "snippets/snippets.h"
#include "snippets/term.h"

namespace sunda::snippets {

// Added to a double below 2^51, this rounds it to an integer and leaves that in the low bits.
inline constexpr double kRounder = 0x1.8p52;

Term Exp(Term x);
Term Expm1(Term x);
Term Sinh(Term x);
Term Cosh(Term x);
Term Tanh(Term x);

Term Log(Term x);
Term Log10(Term x);
Term Log1p(Term x);

Term Pow(Term x, Term y);
Term Cbrt(Term x);
Term Hypot(Term x, Term y);

Expansion Trigonometric(Op op, Term x, bool speculate);  // Sin, Cos or Tan.

Term Asin(Term x);
Term Acos(Term x);
Term Atan(Term x);
Term Atan2(Term y, Term x);

Expansion FloatRem(Term x, Term y, bool speculate);

// The halves of Pow. Where the high part alone decides the result, the low part may be NaN.
Pair LogAsPair(Term magnitude);  // To 64 bits.
Term ExpOfPair(Pair x);

Term IsWhole(Term x);

// A MathFunction for Pow promises no accuracy from this exponent on.
inline constexpr double kHugeExponent = 0x1p20;

// The upper half of the product of two i64s that are taken as unsigned.
Term UnsignedMulHigh(Term x, Term y);

}  // namespace sunda::snippets

#endif  // SUNDA_SNIPPETS_FUNCTIONS_H_
