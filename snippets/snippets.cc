#include "snippets/snippets.h"

#include "base/check.h"
#include "snippets/functions.h"
#include "snippets/term.h"

namespace sunda {

Expansion ExpandSnippet(Builder& b, Op op, NodeId x, NodeId y, bool speculate) {
  switch (op) {
    case Op::kExp: return {snippets::Exp({b, x}).id()};
    case Op::kExpm1: return {snippets::Expm1({b, x}).id()};
    case Op::kSinh: return {snippets::Sinh({b, x}).id()};
    case Op::kCosh: return {snippets::Cosh({b, x}).id()};
    case Op::kTanh: return {snippets::Tanh({b, x}).id()};
    case Op::kLog: return {snippets::Log({b, x}).id()};
    case Op::kLog10: return {snippets::Log10({b, x}).id()};
    case Op::kLog1p: return {snippets::Log1p({b, x}).id()};
    case Op::kPow: return {snippets::Pow({b, x}, {b, y}).id()};
    case Op::kCbrt: return {snippets::Cbrt({b, x}).id()};
    case Op::kHypot: return {snippets::Hypot({b, x}, {b, y}).id()};
    case Op::kAsin: return {snippets::Asin({b, x}).id()};
    case Op::kAcos: return {snippets::Acos({b, x}).id()};
    case Op::kAtan: return {snippets::Atan({b, x}).id()};
    case Op::kAtan2: return {snippets::Atan2({b, x}, {b, y}).id()};
    case Op::kSin:
    case Op::kCos:
    case Op::kTan: return snippets::Trigonometric(op, {b, x}, speculate);
    case Op::kFloatRem: return snippets::FloatRem({b, x}, {b, y}, speculate);
    default: SUNDA_UNREACHABLE();
  }
}

}  // namespace sunda
