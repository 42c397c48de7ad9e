#include "snippets/snippets.h"

#include "base/check.h"
#include "snippets/functions.h"
#include "snippets/term.h"

namespace sunda {

Expansion ExpandSnippet(Builder& b, Op op, NodeId x, NodeId y, bool speculate) {
  switch (op) {
    case Op::kExp: return {snippets::Exp({b, x}).id()};
    case Op::kLog: return {snippets::Log({b, x}).id()};
    case Op::kSin:
    case Op::kCos: return snippets::SinOrCos(op, {b, x}, speculate);
    case Op::kFloatRem: return snippets::FloatRem({b, x}, {b, y}, speculate);
    default: SUNDA_UNREACHABLE();
  }
}

}  // namespace sunda
