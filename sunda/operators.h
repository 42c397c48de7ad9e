// The operators of the builder, for C++ (`BinaryOp::kAdd`, `builder.Add`) and C (`SUNDA_ADD`).
//
// Both operands have one type unless a row says otherwise, and the type decides whether an operator
// is signed. Integers wrap, unless the builder checks for overflow. Floats follow IEEE 754, and are
// never fused or regrouped.

#ifndef SUNDA_SUNDA_OPERATORS_H_
#define SUNDA_SUNDA_OPERATORS_H_

// clang-format off

#define SUNDA_UNARY_OPERATORS(X) \
  X(Neg,           NEG)            /* Of a number. */ \
  X(Abs,           ABS)            /* Of a number. */ \
  X(Not,           NOT)            /* Of a bool, or of each bit of an integer. */ \
  X(PopCount,      POP_COUNT)      /* The bits that are set in an integer. */ \
  X(LeadingZeros,  LEADING_ZEROS)  /* Of an integer; its width, for zero. */ \
  X(TrailingZeros, TRAILING_ZEROS) /* Likewise. */ \
  X(Sqrt,          SQRT)           /* Of a float, correctly rounded. */ \
  X(Floor,         FLOOR)          /* Of a float. */ \
  X(Ceil,          CEIL)           /* Of a float. */ \
  X(Rint,          RINT)           /* A float to the nearest integer, ties to even. */ \
  X(Exp,           EXP)            /* Of a float, within 1 ulp, and the same on every device. */ \
  X(Log,           LOG)            /* Likewise. */ \
  X(Sin,           SIN)            /* Likewise. */ \
  X(Cos,           COS)            /* Likewise. */ \
  X(Expm1,         EXPM1)          /* Likewise: exp(x) - 1. */ \
  X(Log10,         LOG10)          /* Likewise. */ \
  X(Log1p,         LOG1P)          /* Likewise: log(1 + x). */ \
  X(Cbrt,          CBRT)           /* Likewise. */ \
  X(Tan,           TAN)            /* Likewise. */ \
  X(Asin,          ASIN)           /* Likewise. */ \
  X(Acos,          ACOS)           /* Likewise. */ \
  X(Atan,          ATAN)           /* Likewise. */ \
  X(Sinh,          SINH)           /* Likewise. */ \
  X(Cosh,          COSH)           /* Likewise. */ \
  X(Tanh,          TANH)           /* Likewise. */

#define SUNDA_BINARY_OPERATORS(X) \
  X(Add, ADD) /* Of numbers. */ \
  X(Sub, SUB) /* Of numbers. */ \
  X(Mul, MUL) /* Of numbers. */ \
  X(Div, DIV) /* Of numbers. Integers truncate, and a zero divisor is an error. */ \
  X(Rem, REM) /* What Div leaves, with the sign of the dividend; C's fmod on floats. */ \
  X(Min, MIN) /* Of numbers. NaN wins, and -0 is less than +0. */ \
  X(Max, MAX) /* Likewise. */ \
  X(And, AND) /* Of bools or integers. Both operands have been computed. */ \
  X(Or,  OR)  /* Likewise. */ \
  X(Xor, XOR) /* Likewise. */ \
  X(Shl, SHL) /* An integer by any integer, which is taken modulo the width. Never overflows. */ \
  X(Shr, SHR) /* Likewise. Shifts the sign in, or zeros if the type is unsigned. */ \
  X(Eq,  EQ)  /* Of any type. False if either is NaN; identity on arrays and records. */ \
  X(Ne,  NE)  /* Not Eq. */ \
  X(Lt,  LT)  /* Of numbers. False if either is NaN. */ \
  X(Le,  LE)  /* Likewise. */ \
  X(Gt,  GT)  /* Likewise. */ \
  X(Ge,  GE)  /* Likewise. */ \
  X(Pow,   POW)   /* Of floats, as Exp is. Unlike in C, 1 to an infinite or NaN power is NaN. */ \
  X(Hypot, HYPOT) /* Likewise: sqrt(x^2 + y^2), with no overflow or underflow on the way. */ \
  X(Atan2, ATAN2) /* Likewise: the angle of a point, given y and then x. */

// clang-format on

#endif  // SUNDA_SUNDA_OPERATORS_H_
