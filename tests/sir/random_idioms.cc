// The forms of expression that folding rules, stamps, lanes and instruction selection look for. A
// tree of any ops would hardly ever have one.

#include <algorithm>
#include <array>
#include <cctype>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_split.h"
#include "tests/sir/random_function.h"

namespace sunda::sir {
namespace {

// An idiom is in prefix notation. `A|B` is either op, and a letter mostly means the same
// throughout:
//
//   x y z  anything                    c d  constants       k  a constant near the operand before
//   it r s    integers of a narrow range  m    a small mask    n o  shift counts a b    linear in
//   the item's index  u    the same for all items       p q  conditions
//
// Now and then an op becomes another of its signature, or its operands change places.
constexpr std::string_view kRanges[] = {
    "And x m",
    "Add And x m c",
    "Sub And x m m",
    "Min Max x c Add c m",
    "Min|Max|And x c",
    "Select p c d",
    "Shr|UShr x n",
    "Rem x m",
    "Neg|Not And x m",
    "Shl And x m n",
    "Mul And x m c",
    "Or And x m c",
    "Add a c",
    "ZeroExtend a",
    "ZeroExtend Sub And x m m",
};

constexpr std::string_view kIntegerIdioms[] = {
    "Add|Sub Add x c y",
    "Add Add x c Add y d",
    "Sub Add x y y",
    "Sub 0 x",
    "Sub|And|Or|Xor|Min|Max x x",
    "Mul Add x c d",
    "Shl Add x c n",
    "Neg|Not|Abs Neg|Not x",
    "And|Or|Xor And|Or|Xor x c d",
    "Shl|Shr|UShr Shl|Shr|UShr x n o",
    "Shr|UShr Shl Shr|UShr x n n n",
    "Shr|UShr Shl Add Shr|UShr x n 1 n n",
    "Shr|UShr Shl r n n",
    "Shr r n",
    "Shl|Shr|UShr x r",
    "Min|Max|And|Rem r k",
    "Min|Max|Rem|Div r s",
    "Abs r",
    "Div|Rem x c",
    "Div|Rem r c",
    "Div|Rem x u",
    "Div|Rem x y",
    "Div|Rem Add Mul x c r c",
    "Mul|MulHigh x c",
    "Mul|MulHigh x y",
    "PopCount|LeadingZeros|TrailingZeros|ReverseBits r",
    "PopCount|LeadingZeros|TrailingZeros|ReverseBits x",
    "Select Lt|Le|Below x y x y",
    "Select p Select q x y y",
    "Select p x Select q x y",
    "Select Not p x y",
    "Convert|Truncate x",
    "Convert Convert|ZeroExtend x",
    "Convert|ZeroExtend r",
    "Min|Max a k",
    "Min Max a k u",
    "Add|Sub|Mul a b",
    "Neg a",
    "Select p a b",
    "Select Lt u c a b",
};

constexpr std::string_view kFloatIdioms[] = {
    "Neg|Abs Neg|Abs x",
    "Add|Sub|Mul|Div x c",
    "Div x c",
    "Sub 0 x",
    "Sub|Div x x",
    "Add|Sub Add x c d",
    "Add Mul x y z",
    "Fma x c y",
    "Min|Max x k",
    "Min|Max x Neg x",
    "Select Lt|Le x y x y",
    "Floor|Ceil|Rint|Sqrt x",
    "Convert x",
    "Convert r",
    "Convert Convert|ZeroExtend x",
    "Convert Sqrt|Floor|Ceil|Rint|Abs|Neg Convert x",
    "Bitcast Bitcast x",
};

constexpr std::string_view kConditionIdioms[] = {
    "Eq|Ne|Lt|Le|Below r k",  "Lt|Le r k",          "Eq|Ne|Lt|Le|Below r s",
    "Eq|Ne|Lt|Le|Below a k",  "Eq|Lt|Le|Below a u", "Eq|Ne|Lt|Le|Below x k",
    "Eq|Ne|Lt|Le|Below x x",  "Eq|Lt|Le Add r c k", "Eq|Lt|Below Select p c d k",
    "Not Lt|Le x y",          "And Le 0 r Lt r s",  "And|Or|Xor p Not p",
    "And|Or|Xor Not p Not q", "And|Or|Xor p q",     "Select p q Lt x y",
};

}  // namespace

using enum Op;
using enum Type;

// The rest of an idiom.
struct FunctionMaker::Phrase {
  std::vector<std::string> words;  // The next is last.
  Type compared;
  int depth;
  std::map<std::pair<char, Type>, NodeId> holes;
};

NodeId FunctionMaker::Idiom(std::string_view words, Type type, int depth) {
  Phrase phrase{absl::StrSplit(std::string(words), ' '),
                Chance(75) ? AnyInteger() : Any(shape_.numbers), depth};
  std::ranges::reverse(phrase.words);
  return Term(type, phrase, kNoNode);
}

NodeId FunctionMaker::Term(Type type, Phrase& phrase, NodeId sibling) {
  const std::string word = std::move(phrase.words.back());
  phrase.words.pop_back();
  if (std::isdigit(word[0]) != 0) return Cast(type, b_.I32(std::stoi(word)));
  if (word == "k") return Cast(type, Near(sibling));
  if (word.size() == 1) {
    const auto [hole, is_new] = phrase.holes.try_emplace({word[0], type});
    if (is_new || Chance(5)) hole->second = Hole(word[0], type, phrase.depth);
    return hole->second;
  }

  const std::string name = Any(std::vector<std::string>(absl::StrSplit(word, '|')));
  const OpInfo& meant = *std::ranges::find(kOpTable, name, &OpInfo::name);
  const bool strays = Chance(5);
  std::vector<const Overload*> overloads = Those(shape_.arithmetic, [&](const Overload& o) {
    return strays ? InfoOf(o.op).signature == meant.signature : &InfoOf(o.op) == &meant;
  });
  if (overloads.empty()) return Term(type, phrase, sibling);  // A conversion to a type not in use.
  const std::vector<const Overload*> fitting = Those(overloads, [&](const Overload& o) {
    return o.result == type &&
           (type != kBool || o.inputs[0] == kBool || o.inputs[0] == phrase.compared);
  });
  const auto& [op, result, inputs] = *Any(fitting.empty() ? overloads : fitting);
  std::array in = {kNoNode, kNoNode, kNoNode};
  for (size_t i = 0; i < inputs.size(); ++i) {
    in[i] = Term(inputs[i], phrase, i == 0 ? sibling : in[i - 1]);
  }
  const size_t last = inputs.size() - 1;
  if (last > 0 && inputs[last] == inputs[last - 1] &&
      Chance(type == kBool || op == kSelect ? 35 : 8)) {
    std::swap(in[last], in[last - 1]);
  }
  return Cast(type, Apply(op, result, in));
}

NodeId FunctionMaker::Hole(char name, Type type, int depth) {
  const Type integer = IsInteger(type) ? type : AnyInteger();
  switch (name) {
    case 'a':
    case 'b': return Cast(type, Affine());
    case 'c':
    case 'd': return Constant(type);
    case 'm': return Cast(type, b_.I32(Any(std::array{1, 1, 3, 3, 7, 15, 255})));
    case 'n':
    case 'o': return Cast(type, b_.I32(Chance(80) ? UpTo(31) : UpTo(100) - 34));
    case 'r':
    case 's': return Cast(type, Ranged(integer, depth));
    case 'u':
      return Cast(type, Chance(50) ? Opaque(Constant(integer))
                                   : parameters_[ProgramShape::kWidth + UpTo(2)]);
    default: return type == kBool || Chance(35) ? Expression(type, depth) : Datum(type);
  }
}

// Its stamp is narrow, and items are likely to reach both ends of it.
NodeId FunctionMaker::Ranged(Type type, int depth) {
  if (Chance(15)) return Cast(type, Chance(50) ? Index() : Datum(kI32));
  if (depth < 0 || Chance(50)) return Idiom(Pick(kRanges, random_), type, 0);
  const auto& [op, result, inputs] = *Any(Those(shape_.arithmetic, [&](const Overload& o) {
    return o.result == type && IsInteger(o.inputs[0]);
  }));
  std::array in = {Ranged(inputs[0], depth - 1), kNoNode, kNoNode};
  if (inputs.size() > 1) in[1] = Chance(40) ? Constant(inputs[1]) : Ranged(inputs[1], depth - 1);
  return Apply(op, type, in);
}

NodeId FunctionMaker::AnyIdiom(Type type, int depth) {
  if (type == kBool) return Idiom(Pick(kConditionIdioms, random_), type, depth);
  return Idiom(IsFloat(type) ? Pick(kFloatIdioms, random_) : Pick(kIntegerIdioms, random_), type,
               depth);
}

}  // namespace sunda::sir
