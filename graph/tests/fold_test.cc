// Folding and stamps may say nothing that Evaluate contradicts.

#include <gtest/gtest.h>

#include <algorithm>
#include <array>

#include <cstdint>
#include <iterator>
#include <memory>
#include <vector>

#include "graph/builder.h"
#include "graph/evaluate.h"
#include "graph/stamp.h"
#include "graph/tests/support.h"
#include "graph/text.h"

namespace sunda {
namespace {

bool Holds(const Stamp& stamp, Value value) {
  return stamp.Contains(value.i64()) && (value.bits & ~stamp.possible_ones) == 0;
}

// A stamp, and some of the values that it admits: its ends among them.
struct Population {
  Stamp stamp;
  std::vector<Value> members;
};

Population RandomPopulation(Type type, Random& random) {
  Population population{Stamp::Empty()};
  const uint64_t mask =
      IsInteger(type) && random() % 4 == 0 ? RandomValue(type, random).bits : ~0ULL;
  for (uint64_t count = 1 + random() % 4; count > 0; --count) {
    const Value value{RandomValue(type, random).bits & mask};
    population.members.push_back(value);
    population.stamp = Union(population.stamp, Stamp::Exactly(value.i64()));
  }
  if (IsFloat(type)) return {Stamp::Any(type), population.members};
  if (random() % 2 == 0) {
    population.stamp = Stamp::Between(population.stamp.low, population.stamp.high);
  }
  for (int i = 0; i < 4; ++i) {
    const Value value = i < 2 ? Value::Stored(KindOf(type), -i) : RandomValue(type, random);
    if (Holds(population.stamp, value)) population.members.push_back(value);
  }
  return population;
}

TEST(StampOf, HoldsForEveryResult) {
  Random random(1);
  for (const auto& [op, type, inputs] : OverloadsWith(kArithmetic)) {
    if (IsFloat(type)) continue;
    for (int round = 0; round < 1000; ++round) {
      std::array<Population, 3> in;
      for (size_t i = 0; i < in.size(); ++i) {
        in[i] = i < inputs.size() ? RandomPopulation(inputs[i], random) : in[0];
      }
      const Stamp stamp = StampOf(op, type, inputs[0], in[0].stamp, in[1].stamp, in[2].stamp);
      for (const Value a : in[0].members) {
        for (const Value b : in[1].members) {
          ASSERT_TRUE(
              Holds(stamp, Evaluate(op, type, inputs[0], a, b, Pick(in[2].members, random))))
              << InfoOf(op).name << " " << NameOf(inputs[0]) << " " << a.i64() << ", " << b.i64();
        }
      }
    }
  }
}

TEST(Refine, KeepsEveryValueThatGivesTheOutcome) {
  Random random(2);
  for (int round = 0; round < 50000; ++round) {
    const Type type = Pick(std::array{Type::kI32, Type::kI64}, random);
    const Op op = Pick(std::array{Op::kEq, Op::kNe, Op::kLt, Op::kLe, Op::kBelow}, random);
    const Population left = RandomPopulation(type, random);
    const Population right = RandomPopulation(type, random);
    for (const Value a : left.members) {
      for (const Value b : right.members) {
        const bool outcome = Evaluate(op, Type::kBool, type, a, b).bits != 0;
        ASSERT_TRUE(Holds(Refine(left.stamp, op, true, outcome, right.stamp), a) &&
                    Holds(Refine(right.stamp, op, false, outcome, left.stamp), b))
            << InfoOf(op).name << " " << a.i64() << ", " << b.i64();
      }
      ASSERT_EQ(Holds(Intersect(left.stamp, right.stamp), a), Holds(right.stamp, a));
    }
  }
}

// A random expression on a folding builder, with the values that it must have for some arguments.
class Expressions {
 public:
  static constexpr int kRuns = 12;

  struct Expression {
    Type type;
    NodeId node;
    std::array<Value, kRuns> values;
  };

  Expressions(const Method& method, Random& random)
      : b_(method, std::make_shared<Origins>(), 0), random_(random) {
    for (uint32_t i = 0; i < method.parameters.size(); ++i) {
      const Type type = TypeOf(method.parameters[i].kind);
      const Population population = RandomPopulation(type, random);
      Expression& parameter = all_.emplace_back(Expression{type, b_.Param(i)});
      if (random() % 2 == 0) b_.Narrow(parameter.node, population.stamp);
      for (Value& value : parameter.values) value = Pick(population.members, random);
    }
  }

  void Add(const Overload& overload) {
    std::array<Expression, 3> in;
    in.fill({Type::kVoid, kNoNode});
    for (size_t i = 0; i < overload.inputs.size(); ++i) in[i] = Operand(overload.inputs[i]);
    Expression result{overload.result};
    for (int run = 0; run < kRuns; ++run) {
      // Folding may change which NaN it is.
      const Value first = in[0].values[run];
      if (overload.op == Op::kBitcast && IsFloat(in[0].type) &&
          Evaluate(Op::kNe, Type::kBool, in[0].type, first, first).bits != 0) {
        return;
      }
      result.values[run] = Evaluate(overload.op, result.type, in[0].type, first, in[1].values[run],
                                    in[2].values[run]);
    }
    result.node = b_.Floating(overload.op, result.type, in[0].node, in[1].node, in[2].node);
    all_.push_back(result);
  }

  void Check() {
    for (const Expression& e : all_) b_.Fixed(Op::kCheck, Type::kVoid, {{e.node}});  // To be live.
    b_.Return(all_.back().node);
    const StructuredGraph graph = b_.Finish();
    PureRunner runner(graph);
    for (int run = 0; run < kRuns; ++run) {
      std::vector<Value> arguments(graph.method().parameters.size());
      for (size_t i = 0; i < arguments.size(); ++i) arguments[i] = all_[i].values[run];
      runner.Run(arguments);
      for (size_t i = 0; i < all_.size(); ++i) {
        const auto& [type, node, values] = all_[i];
        ASSERT_TRUE(graph[node].type == type && SameValue(type, runner.value(node), values[run]) &&
                    Holds(graph.stamp(node), values[run]))
            << "Check " << i << " must get " << Show(type, values[run]) << " in\n"
            << PrintText(graph);
      }
    }
  }

 private:
  // Rules match constants, repeated inputs and short chains, so those are what it favours.
  Expression Operand(Type type) {
    if (random_() % 4 != 0) {
      for (size_t i = all_.size(); i-- > 0;) {
        if (all_[i].type == type && random_() % 2 == 0) return all_[i];
      }
    }
    const Value value = RandomValue(type, random_);
    Expression constant{type, b_.Constant(type, value)};
    constant.values.fill(value);
    return constant;
  }

  Builder b_;
  Random& random_;
  std::vector<Expression> all_;
};

TEST(Fold, KeepsEveryValue) {
  Method method{.name = "f"};
  for (const Kind kind : {Kind::kI32, Kind::kI64, Kind::kF32, Kind::kF64}) {
    method.parameters.insert(method.parameters.end(), 2, {kind});
  }
  const std::vector<Overload> overloads = OverloadsWith(kArithmetic);
  Random random(3);
  for (int round = 0; round < 30000 && !HasFailure(); ++round) {
    // A few ops at a time, so that they meet one another.
    std::vector<Op> ops(2 + random() % 5);
    for (Op& op : ops) op = Pick(overloads, random).op;
    std::vector<Overload> chosen;
    std::ranges::copy_if(overloads, std::back_inserter(chosen),
                         [&](const Overload& o) { return std::ranges::count(ops, o.op) > 0; });
    Expressions expressions(method, random);
    for (int i = 0; i < 30; ++i) expressions.Add(Pick(chosen, random));
    expressions.Check();
  }
}

}  // namespace
}  // namespace sunda
