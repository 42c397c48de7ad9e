// Whatever an enclosure settles is what the expression gives with any accurate math library.

#include "snippets/enclosures.h"

#include <gtest/gtest.h>

#include <cmath>
#include <memory>
#include <optional>
#include <vector>

#include "graph/evaluate.h"
#include "graph/tests/support.h"

namespace sunda {
namespace {

constexpr Op kFunctions[] = {Op::kExp, Op::kLog, Op::kTanh, Op::kCbrt};
constexpr Op kUnary[] = {Op::kNeg, Op::kAbs, Op::kSqrt};
constexpr Op kBinary[] = {Op::kAdd, Op::kSub, Op::kMul, Op::kDiv, Op::kMin, Op::kMax};

// Its inputs are the results of earlier steps. The first two results are the parameters.
struct Step {
  Op op;
  Type type;
  std::vector<size_t> inputs;
};

std::vector<Step> RandomExpression(Random& random) {
  std::vector<Step> steps = {{Op::kSin, Type::kF64, {0}},
                             {Pick(kFunctions, random), Type::kF64, {1}}};
  const auto last = [&] { return steps.size() + 1; };
  const auto any = [&] { return random() % (last() + 1); };
  for (uint64_t count = random() % 4; count > 0; --count) {
    const std::vector<Step> choices = {{Pick(kFunctions, random), Type::kF64, {last()}},
                                       {Pick(kUnary, random), Type::kF64, {last()}},
                                       {Pick(kBinary, random), Type::kF64, {last(), any()}},
                                       {Pick(kBinary, random), Type::kF64, {any(), last()}},
                                       {Op::kFma, Type::kF64, {any(), last(), any()}}};
    steps.push_back(Pick(choices, random));
  }
  const std::vector<Step> ends = {
      {Op::kConvert, Type::kF32, {last()}},    {Op::kConvert, Type::kI32, {last()}},
      {Op::kFloor, Type::kF64, {last()}},      {Op::kLt, Type::kBool, {last(), any()}},
      {Op::kLe, Type::kBool, {any(), last()}}, {Op::kNe, Type::kBool, {last(), any()}}};
  steps.push_back(Pick(ends, random));
  return steps;
}

// The C library's result, or one of its neighbours unless it is a special case.
double SomeResult(Op op, double x, Random& random) {
  const double result = op == Op::kExp    ? std::exp(x)
                        : op == Op::kLog  ? std::log(x)
                        : op == Op::kTanh ? std::tanh(x)
                        : op == Op::kCbrt ? std::cbrt(x)
                                          : std::sin(x);
  if (!std::isnormal(result) || std::abs(result) == 1) return result;
  return Value{Value::F64(result).bits + random() % 3 - 1}.f64();
}

Value WithLibrary(uint64_t seed, const std::vector<Step>& steps, std::vector<Value> values) {
  for (const Step& step : steps) {
    const auto in = [&](size_t i) {
      return i < step.inputs.size() ? values[step.inputs[i]] : Value();
    };
    // One library gives one result for an input.
    Random library(in(0).bits ^ seed);
    values.push_back(Has(step.op, kSnippet)
                         ? Value::F64(SomeResult(step.op, in(0).f64(), library))
                         : Evaluate(step.op, step.type, Type::kF64, in(0), in(1), in(2)));
  }
  return values.back();
}

TEST(Enclosures, SettleOnlyWhatEveryLibraryGives) {
  constexpr int kExpressions = 600;
  constexpr int kInputs = 60;
  const Method method = {.parameters = {{Kind::kF64}, {Kind::kF64}}};
  Random random(1);
  int settled_count = 0;
  for (int number = 0; number < kExpressions; ++number) {
    const std::vector<Step> steps = RandomExpression(random);
    Builder b(method, std::make_shared<Origins>(), 0);
    std::vector<NodeId> nodes = {b.Param(0), b.Param(1)};
    for (const Step& step : steps) {
      const auto in = [&](size_t i) {
        return i < step.inputs.size() ? nodes[step.inputs[i]] : kNoNode;
      };
      nodes.push_back(b.Floating(step.op, step.type, in(0), in(1), in(2)));
    }
    const Expansion settled = Enclosures(b).Settle(nodes.back()).value_or(Expansion{kNoNode});
    ASSERT_NE(settled.value, kNoNode) << "expression " << number;
    b.Fixed(Op::kCheck, Type::kVoid, {{settled.valid_if}});
    b.Return(settled.value);
    const StructuredGraph graph = b.Finish();

    PureRunner runner(graph);
    for (int i = 0; i < kInputs; ++i) {
      const std::vector inputs = {RandomValue(Type::kF64, random), RandomValue(Type::kF64, random)};
      const Value value = runner.Run(inputs);
      if (runner.value(settled.valid_if).bits == 0) continue;
      ++settled_count;
      ASSERT_TRUE(SameValue(steps.back().type, value, WithLibrary(random(), steps, inputs)))
          << "expression " << number << " of " << inputs[0].f64() << " and " << inputs[1].f64();
    }
  }
  EXPECT_GT(settled_count, kExpressions * kInputs / 3);
}

}  // namespace
}  // namespace sunda
