#include "snippets/snippets.h"

#include <gtest/gtest.h>
#include <mpfr.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <memory>
#include <optional>
#include <random>
#include <vector>

#include "absl/strings/str_format.h"
#include "graph/evaluate.h"
#include "graph/tests/support.h"

namespace sunda {
namespace {

constexpr int kSamples = 20000;

// A function of two parameters that returns what `expand` makes of them.
class Expanded {
 public:
  template <typename Expand>
  Expanded(Type operand, bool fold, Expand expand)
      : method_{.parameters = {{KindOf(operand)}, {KindOf(operand)}}} {
    Builder b = fold ? Builder(method_, std::make_shared<Origins>(), 0) : Builder(method_);
    const NodeId x = b.Param(0);
    const Expansion expansion = expand(b, x, b.Param(1));
    valid_if_ = expansion.valid_if;
    if (valid_if_ != kNoNode) b.Fixed(Op::kCheck, Type::kVoid, {{valid_if_}});
    b.Return(expansion.value);
    graph_ = b.Finish();
    runner_ = std::make_unique<PureRunner>(graph_);
  }

  // Nothing where the expansion is not valid.
  std::optional<Value> operator()(Value x, Value y = {}) {
    const Value result = runner_->Run({{x, y}});
    if (valid_if_ != kNoNode && runner_->value(valid_if_).bits == 0) return std::nullopt;
    return result;
  }
  const StructuredGraph& graph() const { return graph_; }

 private:
  Method method_;
  StructuredGraph graph_;
  NodeId valid_if_ = kNoNode;
  std::unique_ptr<PureRunner> runner_;
};

// A snippet as the interpreter gets it, which the forms that a compilation gets must agree with.
class Snippet {
 public:
  Snippet(Op op, Type type)
      : type_(type),
        general_(Make(op, type, false, false)),
        folded_(Make(op, type, true, false)),
        fast_(Make(op, type, true, true)) {
    EXPECT_EQ(fast_.graph().block_count(), 1);
  }

  Value operator()(Value x, Value y = {}) {
    const Value result = general_(x, y).value_or(Value{});
    EXPECT_TRUE(SameValue(type_, result, folded_(x, y).value_or(Value{}))) << Show(type_, x);
    EXPECT_TRUE(SameValue(type_, result, fast_(x, y).value_or(result))) << Show(type_, x);
    return result;
  }
  bool IsFast(Value x, Value y = {}) { return fast_(x, y).has_value(); }

 private:
  static Expanded Make(Op op, Type type, bool fold, bool speculate) {
    return {type, fold, [&](Builder& b, NodeId x, NodeId y) {
              return ExpandSnippet(b, op, x, op == Op::kFloatRem ? y : kNoNode, speculate);
            }};
  }

  Type type_;
  Expanded general_;
  Expanded folded_;
  Expanded fast_;
};

class Real {
 public:
  explicit Real(double x) {
    mpfr_init2(value_, 160);
    mpfr_set_d(value_, x, MPFR_RNDN);
  }
  Real(const Real&) = delete;
  Real& operator=(const Real&) = delete;
  ~Real() { mpfr_clear(value_); }

  mpfr_ptr get() { return value_; }
  double rounded() const { return mpfr_get_d(value_, MPFR_RNDN); }

 private:
  mpfr_t value_;
};

using Oracle = int (*)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);

// A result that is exact, NaN or infinite allows no error at all.
double ErrorInUlps(Oracle oracle, double x, double actual) {
  Real truth(x);
  const bool exact = oracle(truth.get(), truth.get(), MPFR_RNDN) == 0;
  if (exact || std::isinf(truth.rounded()) || mpfr_regular_p(truth.get()) == 0) {
    return SameValue(Type::kF64, Value::F64(truth.rounded()), Value::F64(actual)) ? 0 : INFINITY;
  }
  const mpfr_exp_t ulp = std::max<mpfr_exp_t>(mpfr_get_exp(truth.get()) - 53, -1074);
  mpfr_sub_d(truth.get(), truth.get(), actual, MPFR_RNDN);
  mpfr_mul_2si(truth.get(), truth.get(), -ulp, MPFR_RNDN);
  return std::fabs(truth.rounded());
}

struct Interval {
  double low, high;
};

void ExpectWithinOneUlp(Op op, Oracle oracle, std::vector<double> inputs,
                        std::initializer_list<Interval> intervals) {
  Random random(1);
  for (const Value edge : EdgeValues(Type::kF64)) inputs.push_back(edge.f64());
  for (int i = 0; i < kSamples; ++i) {
    inputs.push_back(Value{random()}.f64());
    for (const auto [low, high] : intervals) {
      inputs.push_back(std::uniform_real_distribution(low, high)(random));
    }
  }
  Snippet snippet(op, Type::kF64);
  double worst = 0;
  for (const double x : inputs) {
    const double error = ErrorInUlps(oracle, x, snippet(Value::F64(x)).f64());
    ASSERT_LT(error, 1) << InfoOf(op).name << " of " << Show(Type::kF64, Value::F64(x));
    worst = std::max(worst, error);
  }
  absl::PrintF("%s: at most %.3f ulp on %d inputs\n", InfoOf(op).name, worst, inputs.size());
}

TEST(Exp, IsWithinOneUlp) {
  const std::vector<double> thresholds = {709.782712893384,   709.7827128933841,  746, -746,
                                          -745.1332191019411, -745.1332191019412, 747, -747};
  ExpectWithinOneUlp(Op::kExp, mpfr_exp, thresholds,
                     {{-1, 1}, {-0.36, -0.33}, {-760, 760}, {-712, -707}});
}

TEST(Log, IsWithinOneUlp) {
  ExpectWithinOneUlp(Op::kLog, mpfr_log, {},
                     {{0.25, 1}, {1, 3}, {0.9999, 1.0001}, {1.4, 1.43}, {0, 0x1p-1021}});
}

// The doubles nearest to multiples of pi/2, where the reduction cancels most.
std::vector<double> NearQuarterTurns() {
  std::vector<double> inputs = {0x1.6ac5b262ca1ffp849};  // The closest of all.
  Random random(2);
  for (int scale = 0; scale < 40; ++scale) inputs.push_back(std::ldexp(0x1.6c6cbc45dc8dep5, scale));
  for (int i = 0; i < kSamples; ++i) {
    Real x(0);
    mpfr_const_pi(x.get(), MPFR_RNDN);
    mpfr_mul_d(x.get(), x.get(), static_cast<double>(random() >> (14 + random() % 50)) / 2,
               MPFR_RNDN);
    inputs.push_back(i % 2 == 0 ? x.rounded() : -x.rounded());
  }
  return inputs;
}

TEST(SinAndCos, AreWithinOneUlp) {
  const std::initializer_list<Interval> intervals = {{-7, 7}, {-1e5, 1e5}, {-0x1p42, 0x1p42}};
  ExpectWithinOneUlp(Op::kSin, mpfr_sin, NearQuarterTurns(), intervals);
  ExpectWithinOneUlp(Op::kCos, mpfr_cos, NearQuarterTurns(), intervals);
}

TEST(SinAndCos, SpeculateOnlyAgainstHugeFiniteInputs) {
  Snippet sine(Op::kSin, Type::kF64);
  for (const double x : {0.0, -0x1p40, 0x1p40, double{INFINITY}, -double{INFINITY}, double{NAN}}) {
    EXPECT_TRUE(sine.IsFast(Value::F64(x))) << x;
  }
  for (const double x : {0x1p41, -1e22, 1.7e308}) EXPECT_FALSE(sine.IsFast(Value::F64(x))) << x;
}

// Bitcasts cost nothing.
int CountInstructions(std::initializer_list<Op> ops) {
  const Expanded all(Type::kF64, true, [&](Builder& b, NodeId x, NodeId) {
    Expansion last{};
    for (const Op op : ops) last = ExpandSnippet(b, op, x, kNoNode, true);
    return last;
  });
  int count = 0;
  for (NodeId id = 0; id < all.graph().node_count(); ++id) {
    const Op op = all.graph()[id].op;
    if (Has(op, kArithmetic) && op != Op::kBitcast) ++count;
  }
  return count;
}

TEST(Snippets, StaySmall) {
  EXPECT_EQ(CountInstructions({Op::kExp}), 24);
  EXPECT_EQ(CountInstructions({Op::kLog}), 30);
  EXPECT_EQ(CountInstructions({Op::kSin}), 35);
  EXPECT_EQ(CountInstructions({Op::kSin, Op::kCos}), 40);
}

// Every pair of edge values, and random pairs.
template <typename Visit>
void ForPairs(Type type, Visit visit) {
  const std::vector<Value> edges = EdgeValues(type);
  for (const Value x : edges) {
    for (const Value y : edges) visit(x, y);
  }
  Random random(3);
  for (int i = 0; i < kSamples && !testing::Test::HasFailure(); ++i) {
    const Value x = RandomValue(type, random);
    visit(x, RandomValue(type, random));
  }
}

TEST(FloatRem, IsExact) {
  for (const Type type : {Type::kF32, Type::kF64}) {
    Snippet remainder(Op::kFloatRem, type);
    ForPairs(type, [&](Value x, Value y) {
      const Value expected = type == Type::kF32 ? Value::F32(std::fmod(x.f32(), y.f32()))
                                                : Value::F64(std::fmod(x.f64(), y.f64()));
      ASSERT_TRUE(SameValue(type, remainder(x, y), expected))
          << Show(type, x) << " % " << Show(type, y);
    });
  }
  EXPECT_TRUE(Snippet(Op::kFloatRem, Type::kF32).IsFast(Value::F32(1e7F), Value::F32(1)));
  EXPECT_TRUE(Snippet(Op::kFloatRem, Type::kF64).IsFast(Value::F64(-1e15), Value::F64(0.3)));
}

bool EveryTargetHas(const StructuredGraph& graph, const Node& node) {
  switch (node.op) {
    case Op::kPopCount:
    case Op::kLeadingZeros:
    case Op::kTrailingZeros:
    case Op::kReverseBits:
    case Op::kMulHigh: return false;
    case Op::kMin:
    case Op::kMax: return IsInteger(node.type);
    case Op::kConvert: return IsFloat(node.type) || IsInteger(graph[node.in[0]].type);
    default: return true;
  }
}

// With `constant`, that is the second input.
Expanded Portable(Op op, Type type, Type operand, bool fold, std::optional<Value> constant = {}) {
  return {operand, fold, [&](Builder& b, NodeId x, NodeId y) {
            const NodeId value =
                ExpandPortably(b, op, type, x, constant ? b.Constant(operand, *constant) : y);
            for (NodeId id = 0; id < b.graph().node_count(); ++id) {
              EXPECT_TRUE(EveryTargetHas(b.graph(), b.graph()[id])) << InfoOf(op).name;
            }
            return Expansion{value};
          }};
}

void ExpectAgrees(Expanded& expanded, Op op, Type type, Type operand, Value x, Value y) {
  ASSERT_TRUE(SameValue(type, expanded(x, y).value_or(Value{}), Evaluate(op, type, operand, x, y)))
      << InfoOf(op).name << " " << NameOf(operand) << " " << Show(operand, x) << ", "
      << Show(operand, y);
}

void ExpectPortable(Op op, Type type, Type operand) {
  for (const bool fold : {false, true}) {
    Expanded expanded = Portable(op, type, operand, fold);
    ForPairs(operand, [&](Value x, Value y) { ExpectAgrees(expanded, op, type, operand, x, y); });
  }
}

TEST(ExpandPortably, AgreesWithEvaluate) {
  for (const Type integer : {Type::kI32, Type::kI64}) {
    for (const Op op :
         {Op::kPopCount, Op::kLeadingZeros, Op::kTrailingZeros, Op::kReverseBits, Op::kMulHigh}) {
      ExpectPortable(op, integer, integer);
    }
    for (const Type real : {Type::kF32, Type::kF64}) ExpectPortable(Op::kConvert, integer, real);
  }
}

TEST(ExpandPortably, KeepsNanAndSignedZeroInMinAndMax) {
  for (const Type type : {Type::kF32, Type::kF64}) {
    for (const Op op : {Op::kMin, Op::kMax}) {
      ExpectPortable(op, type, type);
      for (const Value y : EdgeValues(type)) {
        Expanded expanded = Portable(op, type, type, true, y);
        for (const Value x : EdgeValues(type)) ExpectAgrees(expanded, op, type, type, x, y);
      }
    }
  }
}

}  // namespace
}  // namespace sunda
