#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "tests/sir/random_function.h"

namespace sunda::sir {

using enum Op;
using enum Type;

// From 0 to 17.
NodeId FunctionMaker::TripCount() {
  if (shape_.is_dense && Chance(50)) return b_.Binary(kAdd, Masked(Leaf(kI32), 1), b_.I32(2));
  if (Chance(40)) return Masked(Expression(kI32, 1), loops_.empty() ? 7 : 3);
  if (Chance(50)) return b_.I32(loops_.empty() && Chance(8) ? 15 + UpTo(2) : UpTo(5));
  const NodeId count = Chance(50) ? Counter() : parameters_[ProgramShape::kSmall];
  return b_.Binary(kMin, count, b_.I32(loops_.empty() ? 12 : 4));
}

// Unless it may never end, the loop runs once more than `trips` at most.
FunctionMaker::Steps FunctionMaker::StepsFor(NodeId trips) {
  const Type type = Chance(75) ? kI32 : AnyInteger();
  const int step = Any(std::array{1, 1, 1, 1, 2, 3, 8, -1, -1, -2});
  Steps steps{.step = b_.Integer(type, step), .is_down = step < 0};
  if (Chance(15)) steps.step = Opaque(steps.step);
  const auto start = [&](NodeId first, int short_by) {
    steps.first = Cast(type, first);
    const NodeId end = b_.Binary(kAdd, steps.first, b_.Binary(kMul, Cast(type, trips), steps.step));
    steps.limit = b_.Binary(kSub, end, b_.Integer(type, step < 0 ? -short_by : short_by));
  };
  if (Chance(50)) {  // Far from wrapping.
    start(Chance(50) ? b_.I32(UpTo(6) - 3) : Chance(50) ? Counter() : item_, UpTo(1));
    steps.comparison = Chance(70) ? kLt : kLe;
    steps.tests_first = Chance(75);
  } else if (Chance(50)) {  // It meets its limit exactly, wrapping or not.
    start(Chance(50) ? Constant(type) : Expression(type, 1), 0);
    steps.comparison = Any(std::array{kLt, kLt, kNe, kBelow});
  } else {  // It may step over the end of its type.
    const Stamp any = Stamp::Any(type);
    const auto before_end = [&](int distance) {
      return b_.Integer(type, step < 0 ? any.low + distance : any.high - distance);
    };
    steps.first = before_end(UpTo(6));
    steps.limit = Chance(70) ? before_end(UpTo(1)) : Expression(type, 1);
    if (Chance(30)) steps.limit = Opaque(steps.limit);
    steps.comparison = Chance(50) ? kLt : kLe;
    steps.may_never_end = true;
  }
  return steps;
}

// Only the variables that the body may assign get a Phi.
void FunctionMaker::Repeat(int nesting) {
  const NodeId trips = TripCount();
  const bool is_plain = Chance(45);
  const Steps steps =
      is_plain ? Steps{b_.I32(0), b_.I32(1), trips, kLt, false, Chance(75)} : StepsFor(trips);
  const std::array counter_ends = {b_.I32(0), b_.Binary(kSub, trips, b_.I32(1))};
  const std::array induction_ends = {steps.first, b_.Binary(kSub, steps.limit, steps.step)};

  const std::vector<Variable> outside = variables_;
  const int share = Chance(50) ? 90 : 30;
  for (Variable& v : variables_) v.is_assignable &= Chance(v.is_argument_array() ? 15 : share);
  std::vector<size_t> carried = Variables([](Variable v) { return v.is_assignable; });
  carried.push_back(checksum_);
  const auto carry = [&](NodeId counter, NodeId induction) {
    std::vector<NodeId> values = {counter, induction};
    for (const size_t i : carried) values.push_back(values_[i]);
    return values;
  };
  const BlockId header = b_.BeginLoop(carry(b_.I32(0), steps.first));
  const Loop loop{b_.NewLabel(), b_.NewLabel(), b_.merged(is_plain ? 1 : 0), b_.merged(1)};
  for (size_t i = 0; i < carried.size(); ++i) values_[carried[i]] = b_.merged(i + 2);
  ends_[loop.counter] = counter_ends;
  ends_[loop.induction] = induction_ends;

  const auto stay_if = [&](NodeId condition) {
    const Label stay = b_.NewLabel();
    If(condition, stay, loop.done);
    Bind(stay);
  };
  const auto test = [&](NodeId i) {
    stay_if(steps.is_down ? b_.Compare(steps.comparison, steps.limit, i)
                          : b_.Compare(steps.comparison, i, steps.limit));
  };
  if (Chance(25)) Observe(Test(loop.induction, Near(loop.induction)));
  if (Chance(25)) Keep(loop.induction);
  if (steps.tests_first) test(loop.induction);
  loops_.push_back(loop);
  // First, where these look most like something to hoist.
  if (!shape_.is_dense && Chance(20)) LoadIfInBounds();
  if (Chance(30) && std::ranges::count(shape_.actions, Action::kCheckBound) != 0 && b_.is_open()) {
    CheckBound();
  }
  Statements(nesting);
  loops_.pop_back();
  Goto(loop.next);
  Bind(loop.next);
  if (b_.is_open()) {
    const NodeId next = b_.Binary(kAdd, loop.induction, steps.step);
    if (!steps.tests_first) test(next);
    if (steps.may_never_end) stay_if(b_.Compare(kLt, loop.counter, b_.I32(loops_.empty() ? 7 : 3)));
    b_.EndLoop(header, carry(b_.Binary(kAdd, loop.counter, b_.I32(1)), next));
  }
  variables_ = outside;
  Bind(loop.done);
}

// The values are a loop's Phis, since arithmetic would be put off until it is needed.
void FunctionMaker::Crowd(int nesting) {
  const Type type = Chance(15) ? kBool : Any(shape_.numbers);
  const int more_than_hsail_has = type == kI32 || type == kF32 ? 260 : 130;
  const int count = is_kernel() && Chance(3) ? more_than_hsail_has : 4 + UpTo(16);
  const NodeId trips = Masked(Leaf(kI32), 3);
  const NodeId seed = Datum(kI32);
  std::vector<NodeId> values;
  for (int i = 0; i < count; ++i) {
    const NodeId number = b_.Binary(kMul, seed, b_.I32(static_cast<int32_t>(random_())));
    values.push_back(type == kBool ? b_.Compare(kLt, number, b_.I32(0)) : Cast(type, number));
  }
  values.push_back(b_.I32(0));
  const BlockId header = b_.BeginLoop(values);
  const std::vector<NodeId> phis(b_.merged().begin(), b_.merged().end());
  const Label again = b_.NewLabel();
  const Label done = b_.NewLabel();
  b_.If(b_.Compare(kLt, phis.back(), trips), again, done);
  b_.Bind(again);
  for (int i = 0; i < count; ++i) {
    const NodeId neighbour = phis[(i + 1) % count];
    values[i] = Chance(20) ? neighbour : b_.Binary(type == kBool ? kXor : kSub, phis[i], neighbour);
  }
  values.back() = b_.Binary(kAdd, phis.back(), b_.I32(1));
  b_.EndLoop(header, values);
  b_.Bind(done);
  Statements(nesting);
  for (int i = 0; i < count && b_.is_open(); ++i) Observe(phis[i]);
}

void FunctionMaker::Leave() {
  if (loops_.empty() || Chance(15)) {
    Return();
    return;
  }
  const Loop loop = Chance(70) ? loops_.back() : Pick(loops_, random_);
  Goto(Chance(50) ? loop.next : loop.done);
}

}  // namespace sunda::sir
