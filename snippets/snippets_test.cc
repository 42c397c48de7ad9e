// The shape of the snippets. tests/math holds their results to MPFR.

#include "snippets/snippets.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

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
  bool is_guarded() const { return valid_if_ != kNoNode; }

 private:
  Method method_;
  StructuredGraph graph_;
  NodeId valid_if_ = kNoNode;
  std::unique_ptr<PureRunner> runner_;
};

// As a compilation gets it. With `constant`, that is the second input.
Expanded Speculative(Op op, Type type = Type::kF64, std::optional<double> constant = {}) {
  return {type, true, [&](Builder& b, NodeId x, NodeId y) {
            return ExpandSnippet(b, op, x, constant ? b.F64(*constant) : y, true);
          }};
}

TEST(Snippets, SpeculateWithoutBranches) {
  for (const Overload& function : OverloadsWith(kSnippet)) {
    const Op op = function.op;
    const bool is_guarded =
        op == Op::kSin || op == Op::kCos || op == Op::kTan || op == Op::kFloatRem;
    const Expanded expanded = Speculative(op, function.result);
    EXPECT_EQ(expanded.graph().block_count(), 1) << InfoOf(op).name;
    EXPECT_EQ(expanded.is_guarded(), is_guarded) << InfoOf(op).name;
  }
}

TEST(Snippets, SpeculateOnlyAgainstHugeFiniteInputs) {
  Expanded sine = Speculative(Op::kSin);
  for (const double x : {0.0, -0x1p40, 0x1p40, double{INFINITY}, -double{INFINITY}, double{NAN}}) {
    EXPECT_TRUE(sine(Value::F64(x))) << x;
  }
  for (const double x : {0x1p41, -1e22, 1.7e308}) EXPECT_FALSE(sine(Value::F64(x))) << x;
  EXPECT_TRUE(Speculative(Op::kFloatRem, Type::kF32)(Value::F32(1e7F), Value::F32(1)));
  EXPECT_TRUE(Speculative(Op::kFloatRem)(Value::F64(-1e15), Value::F64(0.3)));
}

// Of the live nodes. Bitcasts cost nothing.
int CountInstructions(const Expanded& expanded) {
  const Schedule schedule(expanded.graph());
  return std::ranges::count_if(schedule.nodes(0), [&](NodeId id) {
    const Op op = expanded.graph()[id].op;
    return Has(op, kArithmetic) && op != Op::kBitcast;
  });
}

TEST(Snippets, StaySmall) {
  using enum Op;
  constexpr std::pair<Op, int> kCounts[] = {
      {kExp, 26},  {kExpm1, 42}, {kLog, 30},   {kLog10, 34}, {kLog1p, 34}, {kPow, 119},
      {kCbrt, 31}, {kHypot, 23}, {kSin, 36},   {kCos, 37},   {kTan, 44},   {kAsin, 38},
      {kAcos, 39}, {kAtan, 49},  {kAtan2, 60}, {kSinh, 39},  {kCosh, 37},  {kTanh, 33}};
  for (const auto& [op, count] : kCounts) {
    EXPECT_EQ(CountInstructions(Speculative(op)), count) << InfoOf(op).name;
  }
  constexpr std::pair<double, int> kByExponent[] = {{0, 0}, {1, 0}, {2, 1}, {0.5, 6}, {2.2, 89}};
  for (const auto& [y, count] : kByExponent) {
    EXPECT_EQ(CountInstructions(Speculative(kPow, Type::kF64, y)), count) << y;
  }
}

TEST(Pow, GivesTheSameBitsWhenItsExponentIsAConstant) {
  Expanded variable = Speculative(Op::kPow);
  Random random(1);
  std::vector<Value> bases = EdgeValues(Type::kF64);
  while (bases.size() < 400) bases.push_back({random()});
  for (const Value y : EdgeValues(Type::kF64)) {
    Expanded constant = Speculative(Op::kPow, Type::kF64, y.f64());
    for (const Value x : bases) {
      ASSERT_TRUE(SameValue(Type::kF64, *constant(x), *variable(x, y)))
          << Show(Type::kF64, x) << ", " << Show(Type::kF64, y);
    }
  }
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
