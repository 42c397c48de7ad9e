// A node with C++ operators, so that a snippet reads as its formula.
//
// A literal takes the type of the term beside it. `>>` shifts zeros in. No operator is fused or
// regrouped: the graph is the expression as written.

#ifndef SUNDA_SNIPPETS_TERM_H_
#define SUNDA_SNIPPETS_TERM_H_

#include <bit>
#include <concepts>
#include <cstdint>
#include <limits>
#include <span>
#include <type_traits>

#include "graph/builder.h"

namespace sunda::snippets {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();
inline constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

// The lowest bit of a double's exponent.
inline constexpr int64_t kExponentUnit = int64_t{1} << 52;

constexpr int64_t BitsOf(double x) { return std::bit_cast<int64_t>(x); }

class Term {
 public:
  Term(Builder& builder, NodeId id) : builder_(&builder), id_(id) {}

  Builder& builder() const { return *builder_; }
  NodeId id() const { return id_; }
  Type type() const { return builder_->type(id_); }

  // The operand as a term of this one's type.
  static Term Like(Term other) { return other; }
  Term Like(double value) const {
    return With(type() == Type::kF32 ? builder_->F32(static_cast<float>(value))
                                     : builder_->F64(value));
  }
  Term Like(std::integral auto value) const {
    return IsFloat(type()) ? Like(static_cast<double>(value))
                           : With(builder_->Integer(type(), static_cast<int64_t>(value)));
  }

  // Another node of the same graph.
  Term With(NodeId id) const { return {*builder_, id}; }
  Term Apply(Op op) const { return Apply(op, type()); }
  Term Apply(Op op, Type result) const { return With(builder_->Floating(op, result, id_)); }

 private:
  Builder* builder_;
  NodeId id_;
};

template <typename T>
concept Operand = std::same_as<T, Term> || std::is_arithmetic_v<T>;

template <typename X, typename Y>
concept Operands = Operand<X> && Operand<Y> && (std::same_as<X, Term> || std::same_as<Y, Term>);

template <typename X, typename Y>
  requires Operands<X, Y>
Term Binary(Op op, X x, Y y) {
  if constexpr (std::same_as<X, Term>) {
    const Signature signature = InfoOf(op).signature;
    const bool compares = signature == Signature::kEquality || signature == Signature::kOrder ||
                          signature == Signature::kUnsignedOrder;
    return x.With(
        x.builder().Floating(op, compares ? Type::kBool : x.type(), x.id(), x.Like(y).id()));
  } else {
    return Binary(op, y.Like(x), y);
  }
}

#define SUNDA_TERM_FUNCTION(name, op) \
  template <typename X, typename Y>   \
    requires Operands<X, Y>           \
  Term name(X x, Y y) {               \
    return Binary(Op::op, x, y);      \
  }
SUNDA_TERM_FUNCTION(operator+, kAdd)
SUNDA_TERM_FUNCTION(operator-, kSub)
SUNDA_TERM_FUNCTION(operator*, kMul)
SUNDA_TERM_FUNCTION(operator/, kDiv)
SUNDA_TERM_FUNCTION(operator&, kAnd)
SUNDA_TERM_FUNCTION(operator|, kOr)
SUNDA_TERM_FUNCTION(operator^, kXor)
SUNDA_TERM_FUNCTION(operator<, kLt)
SUNDA_TERM_FUNCTION(operator<=, kLe)
SUNDA_TERM_FUNCTION(Equal, kEq)
SUNDA_TERM_FUNCTION(Below, kBelow)
SUNDA_TERM_FUNCTION(Min, kMin)
SUNDA_TERM_FUNCTION(Max, kMax)
#undef SUNDA_TERM_FUNCTION

inline Term operator-(Term x) { return x.Apply(Op::kNeg); }
inline Term operator~(Term x) { return x.Apply(Op::kNot); }
inline Term operator<<(Term x, Term count) { return Binary(Op::kShl, x, count); }
inline Term operator>>(Term x, Term count) { return Binary(Op::kUShr, x, count); }
inline Term operator<<(Term x, int count) { return x << x.With(x.builder().I32(count)); }
inline Term operator>>(Term x, int count) { return x >> x.With(x.builder().I32(count)); }

inline Term Abs(Term x) { return x.Apply(Op::kAbs); }
inline Term Sqrt(Term x) { return x.Apply(Op::kSqrt); }
inline Term Convert(Type type, Term x) { return x.Apply(Op::kConvert, type); }
inline Term Bits(Term x) {
  return x.Apply(Op::kBitcast, Is64Bit(x.type()) ? Type::kI64 : Type::kI32);
}
inline Term FromBits(Term x) {
  return x.Apply(Op::kBitcast, Is64Bit(x.type()) ? Type::kF64 : Type::kF32);
}

// Sets the sign bit if that of x is set. It clears none.
inline Term WithSignOf(Term x, Term magnitude) {
  return FromBits(Bits(magnitude) | (Bits(x) & uint64_t{1} << (BitWidth(x.type()) - 1)));
}

// The constant's value, or NaN if the term is no constant.
inline double KnownValue(Term x) {
  const Node& node = x.builder().graph()[x.id()];
  if (node.op != Op::kConstant) return kNan;
  return node.type == Type::kF32 ? node.value().f32() : node.value().f64();
}

// x * y + z, rounded once.
Term Fma(Term x, Operand auto y, Operand auto z) {
  const NodeId factor = x.Like(y).id();
  return x.With(x.builder().Floating(Op::kFma, x.type(), x.id(), factor, x.Like(z).id()));
}

template <typename X, typename Y>
  requires Operands<X, Y>
Term Select(Term condition, X x, Y y) {
  if constexpr (std::same_as<X, Term>) {
    return x.With(x.builder().Select(condition.id(), x.id(), x.Like(y).id()));
  } else {
    return Select(condition, y.Like(x), y);
  }
}

// By Horner's rule. The lowest power comes first.
inline Term Polynomial(Term x, std::span<const double> coefficients) {
  Term sum = x.Like(coefficients.back());
  for (size_t i = coefficients.size() - 1; i-- > 0;) sum = Fma(sum, x, coefficients[i]);
  return sum;
}

}  // namespace sunda::snippets

#endif  // SUNDA_SNIPPETS_TERM_H_
