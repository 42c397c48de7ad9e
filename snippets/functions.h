// The snippets themselves, for snippets.cc to choose among and for one another.

#ifndef SUNDA_SNIPPETS_FUNCTIONS_H_
#define SUNDA_SNIPPETS_FUNCTIONS_H_

#include "snippets/snippets.h"
#include "snippets/term.h"

namespace sunda::snippets {

// Added to a double below 2^51, this rounds it to an integer and leaves that in the low bits.
inline constexpr double kRounder = 0x1.8p52;

Term Exp(Term x);
Term Log(Term x);
Expansion SinOrCos(Op op, Term x, bool speculate);
Expansion FloatRem(Term x, Term y, bool speculate);

// The upper half of the product of two i64s that are taken as unsigned.
Term UnsignedMulHigh(Term x, Term y);

}  // namespace sunda::snippets

#endif  // SUNDA_SNIPPETS_FUNCTIONS_H_
