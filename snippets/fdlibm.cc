// Asin and Acos with the bits of Sun's fdlibm, which Java specifies. The coefficients and the order
// of roundings are therefore that library's, but there is no branch. Its own code for these two
// may take a square root bit by bit, and cost a hundred times as much.

#include <cstdint>
#include <span>

#include "snippets/coefficients.h"
#include "snippets/snippets.h"
#include "snippets/term.h"

namespace sunda {
namespace snippets {
namespace {

// asin(t) = t + t R(t^2), where R(z) = z P(z) / Q(z).
constexpr double kP[] = {0x1.5555555555555p-3,  -0x1.4d61203eb6f7dp-2, 0x1.9c1550e884455p-3,
                         -0x1.48228b5688f3bp-5, 0x1.9efe07501b288p-11, 0x1.23de10dfdf709p-15};
constexpr double kQ[] = {1, -0x1.33a271c8a2d4bp1, 0x1.02ae59c598ac8p1, -0x1.6066c1b8d0159p-1,
                         0x1.3b8c5b12e9282p-4};

Term UnfusedPolynomial(Term x, std::span<const double> coefficients) {
  if (coefficients.size() == 1) return x.Like(coefficients[0]);
  return x * UnfusedPolynomial(x, coefficients.subspan(1)) + coefficients[0];
}

// t is x itself below 1/2, and from there on sqrt((1 - |x|) / 2), whose asin is acos(|x|) / 2.
struct Series {
  explicit Series(Term x)
      : is_small(Abs(x) < 0.5),
        z(Select(is_small, x * x, (1 - Abs(x)) * 0.5)),
        ratio(z * UnfusedPolynomial(z, kP) / UnfusedPolynomial(z, kQ)),
        root(Sqrt(z)),
        root_high(FromBits(Bits(root) & -(int64_t{1} << 32))),
        root_low((z - root_high * root_high) / (root + root_high)) {}

  Term is_small;
  Term z;
  Term ratio;
  Term root;
  Term root_high;
  Term root_low;
};

Term ArcSine(Term x) {
  constexpr double kNearOne = 0x1.f3333p-1;
  constexpr double kQuarterPi = kHalfPi[0] / 2;
  const Series s(x);
  const Term near_one = kHalfPi[0] - ((s.root + s.root * s.ratio) * 2 - kHalfPi[1]);
  const Term tail = s.root * 2 * s.ratio - (kHalfPi[1] - s.root_low * 2);
  const Term between = kQuarterPi - (tail - (kQuarterPi - s.root_high * 2));
  return Select(s.is_small, x + x * s.ratio,
                WithSignOf(x, Select(Abs(x) < kNearOne, between, near_one)));
}

Term ArcCosine(Term x) {
  const Series s(x);
  const Term middle = kHalfPi[0] - (x - (kHalfPi[1] - x * s.ratio));
  const Term left = 2 * kHalfPi[0] - (s.root + (s.ratio * s.root - kHalfPi[1])) * 2;
  const Term right = (s.root_high + (s.ratio * s.root + s.root_low)) * 2;
  return Select(s.is_small, middle, Select(x < 0, left, Select(Equal(x, 1), 0, right)));
}

}  // namespace
}  // namespace snippets

NodeId ExpandAsFdlibm(Builder& b, Op op, NodeId x) {
  if (op == Op::kAsin) return snippets::ArcSine({b, x}).id();
  return op == Op::kAcos ? snippets::ArcCosine({b, x}).id() : kNoNode;
}

}  // namespace sunda
