#include "tests/math/inputs.h"

#include <mpfr.h>

#include <cmath>
#include <cstdint>
#include <functional>
#include <numbers>
#include <vector>

#include "graph/tests/support.h"

namespace sunda {
namespace {

using Draw = std::function<double(Random&)>;
using Region = std::function<Input(Random&)>;

using std::numbers::ln2;
using std::numbers::pi;
using std::numbers::sqrt2;

double AnyBits(Random& random) { return Value{random()}.f64(); }

double Signed(double x, Random& random) { return random() % 2 == 0 ? x : -x; }

// With every bit of the fraction random, however near zero the value is.
Draw Between(double low, double high) {
  return [=](Random& random) {
    return Value{Value::F64(std::uniform_real_distribution(low, high)(random)).bits ^
                 (random() & 0xFFFF)}
        .f64();
  };
}

Draw Whole(int low, int high) {
  return [=](Random& random) { return std::uniform_int_distribution(low, high)(random); };
}

// Of either sign, and from 2^low to 2^high with each exponent as likely.
Draw Binades(int low, int high) {
  return [=](Random& random) {
    const double fraction = Value{Value::F64(1).bits | random() >> 12}.f64();
    const int exponent = std::uniform_int_distribution(low, high - 1)(random);
    return Signed(std::ldexp(fraction, exponent), random);
  };
}

// At every distance from the centre, down to an ulp.
Draw Around(const Draw& centre) {
  return [=](Random& random) {
    const double x = centre(random);
    return x + x * Binades(-54, -2)(random);
  };
}
Draw Around(double centre) {
  return Around([=](Random&) { return centre; });
}

// Within a few doubles of one of the centres.
Draw Beside(const std::vector<double>& centres) {
  return [=](Random& random) {
    const double centre = Pick(centres, random);
    return Moved(centre, static_cast<int>(Whole(-2, 2)(random)));
  };
}

// Where a reduction by `step` leaves the most.
Draw HalfSteps(double step, int low, int high) {
  return [=](Random& random) {
    const double steps = Whole(low, high)(random) + 0.5;
    return step * (steps + Binades(-8, -2)(random));
  };
}

// The double nearest to a multiple of pi/2, where the reduction cancels most.
double NearQuarterTurn(Random& random) {
  const uint64_t bits = random();
  MPFR_DECL_INIT(x, 128);
  mpfr_const_pi(x, MPFR_RNDN);
  mpfr_mul_d(x, x, static_cast<double>(bits >> (14 + random() % 50)) / 2, MPFR_RNDN);
  return Signed(mpfr_get_d(x, MPFR_RNDN), random);
}

Region Of(const Draw& x) {
  return [=](Random& random) { return Input{x(random)}; };
}
Region Of(const Draw& x, const Draw& y) {
  return [=](Random& random) { return Input{x(random), y(random)}; };
}

// y is x times a ratio.
Region InRatio(const Draw& x, const Draw& ratio) {
  return [=](Random& random) {
    const double first = x(random);
    return Input{first, Signed(first * ratio(random), random)};
  };
}

// |x|^y is 2^exponent, so y is as large as it can be and magnifies the logarithm's error.
Region PowerNear(const Draw& x, const Draw& exponent) {
  return [=](Random& random) {
    const double base = std::fabs(x(random));
    return Input{base, exponent(random) / std::log2(base)};
  };
}

// A root to the power p, and y = q / p, so that many results are exact.
Input RationalPower(Random& random) {
  const double root = Whole(1, 200)(random) / 8;
  const double p = std::exp2(Whole(0, 2)(random));
  return {std::pow(root, p), Whole(-4, 16)(random) / p};
}

// Whole numbers, with a power below 2^53.
Input WholePower(Random& random) {
  const double exponent = Whole(1, 33)(random);
  const double base = std::floor(std::exp2(Between(1, 53)(random) / exponent));
  return {Signed(base, random), exponent};
}

// The result is near sqrt(2), where the reduction takes a step, and hardly changes with x.
Input SlowPowerAtStep(Random& random) {
  const double base = std::fabs(Binades(2, 6)(random));
  return {Moved(base, static_cast<int>(Whole(-4096, 4096)(random))), 0.5 / std::log2(base)};
}

double Cube(Random& random) {
  const double root = Whole(-200000, 200000)(random);
  return std::ldexp(root * root * root, 3 * static_cast<int>(Whole(-358, 320)(random)));
}

// The legs of a right triangle whose hypotenuse is whole.
Input Legs(Random& random) {
  const double m = Whole(1, 1 << 26)(random);
  const double n = Whole(1, 1 << 26)(random);
  return {m * m - n * n, 2 * m * n};
}

std::vector<Region> HardRegions(Op op) {
  const Draw any_size = Binades(-1074, 1024);
  switch (op) {
    case Op::kExp:
    case Op::kExpm1:
    case Op::kSinh:
    case Op::kCosh:
      return {Of(Between(-1.1, 1.1)), Of(HalfSteps(ln2, -2, 1)), Of(HalfSteps(ln2, -60, 60)),
              Of(Between(-42, 42)),   Of(Between(-760, 760)),    Of(Between(707, 712)),
              Of(Between(-747, -707))};
    case Op::kTanh: return {Of(Between(-1, 1)), Of(HalfSteps(ln2 / 2, 0, 2)), Of(Between(-23, 23))};
    case Op::kLog:
    case Op::kLog10:
      return {Of(Between(0.25, 1)),   Of(Between(1, 3)),      Of(Around(1)),
              Of(Between(1.25, 1.8)), Of(Between(0.55, 0.8)), Of(Binades(-1074, -1021))};
    case Op::kLog1p:
      return {Of(Between(-1, 3)), Of(Around(-1)), Of(Between(0.3, 0.7)), Of(Between(-0.4, -0.2)),
              Of(Binades(48, 58))};
    case Op::kPow:
      return {Of(Between(0, 10), Between(-10, 10)),
              Of(Between(-30, 30), Whole(-200, 200)),
              Of(Between(0.5, 2), Beside({0.5, 1, 2})),
              WholePower,
              RationalPower,
              SlowPowerAtStep,
              PowerNear(any_size, Between(-1080, 1030)),
              PowerNear(Around(1), Between(-1080, 1030)),
              PowerNear(Between(1.35, 1.45), Between(900, 1025)),
              PowerNear(Between(0.68, 0.74), Between(-1076, -900)),
              PowerNear(Between(0.5, 2), HalfSteps(1, -1070, 1023))};
    case Op::kCbrt: return {Of(Between(1, 8)), Of(Cube), Of(Binades(-1074, -1021))};
    case Op::kHypot:
    case Op::kAtan2:
      return {Legs,
              InRatio(any_size, Between(0, 3)),
              InRatio(any_size, Binades(-60, 60)),
              InRatio(Between(-2, 2), Around(1)),
              InRatio(any_size, Beside({0.5, 1, 2})),
              InRatio(Between(-2, 2), Between(0.4, 0.6)),
              InRatio(Between(-2, 2), Between(1.7, 2.3)),
              Of(Binades(-1074, -1000), Binades(-60, 30)),
              Of(Binades(-1074, -1018), Binades(-1074, -1018)),
              Of(Binades(1020, 1024), Binades(1020, 1024))};
    case Op::kSin:
    case Op::kCos:
    case Op::kTan:
      return {Of(Between(-7, 7)), Of(Between(-1e5, 1e5)), Of(Binades(36, 43)), Of(NearQuarterTurn),
              Of(HalfSteps(pi / 2, -1000, 1000))};
    case Op::kAsin:
    case Op::kAcos:
      return {Of(Between(-1, 1)), Of(Between(0.4, 0.6)), Of(Between(-0.6, -0.4)),
              Of(Around(1)),      Of(Around(-1)),        Of(Binades(-30, 0))};
    case Op::kAtan: return {Of(Between(-3, 3)), Of(Between(0.4, 0.6)), Of(Between(1.7, 2.3))};
    default:  // FloatRem, with ranges that suit floats too.
      return {InRatio(Binades(-60, 60), Binades(-60, 2)), Of(Whole(-1000, 1000), Whole(-20, 20)),
              Of(Binades(-150, 128), Binades(-150, 128)),
              Of(Binades(-60, 60), Binades(-1074, -1018))};
  }
}

std::vector<double> Thresholds() {
  std::vector<double> points = {0.25, 0.75, 22, 40, 710, 711, 746, 0x1p40, 0x1p100, 0x1p500};
  points.insert(points.end(), {0.5, 1, 2, sqrt2, sqrt2 / 2, pi / 4, pi / 2, pi});
  for (const int power : {53, 54, 1022, 1024, 1025, 1074, 1075}) points.push_back(power * ln2);
  for (int step = 1; step < 240; ++step) points.push_back(step * ln2 / 4);
  for (int exponent = -323; exponent <= 308; ++exponent) points.push_back(std::pow(10, exponent));
  points.push_back(0x1.fff4af282eefcp-2);  // The rounded square moves less than the cosine's noise.
  // The doubles that are closest to a multiple of pi/2: of all, and of the small ones.
  points.push_back(0x1.6ac5b262ca1ffp849);
  for (int scale = 0; scale < 40; ++scale) points.push_back(std::ldexp(0x1.6c6cbc45dc8dep5, scale));
  return points;
}

bool IsBinary(Op op) { return InfoOf(op).signature != Signature::kDouble1; }

}  // namespace

double Moved(double x, int ulps) { return Value{Value::F64(x).bits + ulps}.f64(); }

std::vector<Input> SpecialInputs(Op op) {
  std::vector<Input> inputs;
  for (const Type type : {Type::kF32, Type::kF64}) {
    std::vector<double> edges;
    for (const Value x : EdgeValues(type)) edges.push_back(type == Type::kF32 ? x.f32() : x.f64());
    for (const double x : edges) {
      for (const double y : IsBinary(op) ? edges : std::vector{0.0}) inputs.push_back({x, y});
    }
  }
  if (op == Op::kPow) {
    // The next double is computed another way, and the true step to it is less than a rounding.
    inputs.push_back({1.6550620682409944, 0.49999999999999994});
    inputs.push_back({7.7166538145463948, 0.16960792907955882});
  }
  if (IsBinary(op)) return inputs;
  for (const double point : Thresholds()) {
    for (int ulps = -2; ulps <= 2; ++ulps) {
      const double x = Moved(point, ulps);
      inputs.insert(inputs.end(), {{x}, {-x}});
    }
  }
  return inputs;
}

std::vector<Input> RandomInputs(Op op, size_t count, Random& random) {
  std::vector<Region> regions = HardRegions(op);
  for (const Draw& draw : {Draw(AnyBits), Binades(40, 1024), Binades(-60, 12)}) {
    regions.push_back(IsBinary(op) ? Of(draw, draw) : Of(draw));
  }
  std::vector<Input> inputs(count);
  for (size_t i = 0; i < count; ++i) inputs[i] = regions[i % regions.size()](random);
  return inputs;
}

}  // namespace sunda
