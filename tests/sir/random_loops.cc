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

// An element or a field that is the item's own.
struct FunctionMaker::Place {
  Kind kind;
  NodeId holder;
  NodeId index = kNoNode;
  const Field* field = nullptr;
};

// A `value` of kNoNode loads.
NodeId FunctionMaker::UpdatePlace(const Place& place, NodeId value) {
  if (place.field == nullptr) return Element(place.kind, place.holder, place.index, value);
  if (value == kNoNode) return LoadField(*place.field, place.holder);
  StoreField(*place.field, place.holder, value);
  return kNoNode;
}

// A short body over arrays, as the loop phases look for. The checksum is all that it carries.
void FunctionMaker::Sweep(std::vector<Place>& places) {
  const bool is_inner = !places.empty();
  const size_t owned =
      Any(Variables([&](Variable v) { return v.is_argument_array() && shape_.is_owned[v.array]; }));
  if (shape_.objects != nullptr && Chance(50)) {
    const Field& field = model().values[0];
    places.push_back({field.type.kind, Reference(Sort::kNode, true, 0), kNoNode, &field});
  } else {
    const NodeId index = shape_.is_plain_call() ? Opaque(b_.I32(UpTo(20))) : OwnIndex(0);
    places.push_back({ElementOf(variables_[owned]), values_[owned], index});
  }

  const NodeId small = parameters_[ProgramShape::kSmall];
  const NodeId bound = Chance(15)   ? Masked(Leaf(kI32), 15)
                       : Chance(50) ? b_.Binary(kAdd, small, b_.I32(UpTo(9)))
                                    : Opaque(b_.I32(UpTo(20)));
  const NodeId before = values_[checksum_];
  const bool starts_afresh = is_inner && Chance(85);
  const NodeId first = b_.I32(Chance(70) ? 0 : UpTo(2));
  const BlockId header =
      b_.BeginLoop({{first, starts_afresh ? b_.Integer(b_.type(before), 1) : before}});
  const Loop loop{b_.NewLabel(), b_.NewLabel(), b_.merged(0), b_.merged(0)};
  values_[checksum_] = b_.merged(1);
  const Label body = b_.NewLabel();
  If(b_.Compare(Chance(80) ? kLt : kLe, loop.counter, bound), body, loop.done);
  Bind(body);
  loops_.push_back(loop);
  if (!is_inner && Chance(45)) Sweep(places);
  const bool only_loads = is_inner && Chance(70);
  for (int count = UpTo(2); count >= 0; --count) SweepStatement(places, loop.counter, only_loads);
  loops_.pop_back();
  b_.EndLoop(header, {{b_.Binary(kAdd, loop.counter, b_.I32(1)), values_[checksum_]}});
  Bind(loop.done);
  if (Chance(30)) Observe(loop.counter);
  if (starts_afresh) values_[checksum_] = Mixed(before, values_[checksum_]);
}

void FunctionMaker::SweepStatement(std::vector<Place>& places, NodeId counter, bool only_loads) {
  // In a launch, other items write the rest of an owned array.
  const auto any_element = [&](bool is_written) -> Place {
    const std::vector<size_t> arrays = Variables([&](Variable v) {
      return v.is_argument_array() && (shape_.is_owned[v.array] || !is_written);
    });
    const size_t array = Any(arrays);
    Place place{ElementOf(variables_[array]), values_[array]};
    if (shape_.is_owned[variables_[array].array] && !shape_.is_plain_call()) {
      place.index = OwnIndex(0);
    } else {
      const int step = Any(std::array{1, 1, 1, 1, 2, -1});
      const NodeId start = step < 0 ? b_.I32(20) : step == 1 && Chance(40) ? Counter() : item_;
      place.index = b_.Binary(kAdd, b_.Binary(kMul, counter, b_.I32(step)),
                              b_.Binary(kAdd, start, b_.I32(UpTo(3))));
    }
    return place;
  };
  const auto add_to = [&](const Place& place) {
    const NodeId old = UpdatePlace(place, kNoNode);
    const NodeId more = Chance(50) ? counter : UpdatePlace(any_element(false), kNoNode);
    UpdatePlace(place, b_.Binary(kAdd, old, Cast(b_.type(old), more)));
  };
  switch (only_loads ? 7 + UpTo(6) : UpTo(11)) {
    case 0:
    case 1: add_to(Any(places)); break;
    case 2: When(Chance(50) ? RareCondition() : Leaf(kBool), [&] { add_to(Any(places)); }); break;
    case 3:
    case 4: add_to(any_element(true)); break;
    case 5: {
      const Label leave = b_.NewLabel();
      const Label stay = b_.NewLabel();
      If(RareCondition(), leave, stay);
      Bind(leave);
      if (Chance(25)) b_.Fixed(kLeaveDevice, kVoid, {});
      if (Chance(30)) Observe(counter);
      Goto(loops_.back().done);
      Bind(stay);
      break;
    }
    case 6:
    case 7: {  // No stamp bounds the index, so its check stays.
      const NodeId loaded = Cast(kI32, UpdatePlace(any_element(false), kNoNode));
      const int mask = shape_.may_trap && Chance(50) ? 63 : 31;
      const std::vector<size_t> shared = Variables([&](Variable v) {
        return v.is_argument_array() && (shape_.is_plain_call() || !shape_.is_owned[v.array]);
      });
      if (shared.empty()) break;
      const size_t array = Any(shared);
      const NodeId index = b_.Binary(kSub, loaded, Masked(loaded, ~mask));
      Observe(Element(ElementOf(variables_[array]), values_[array], index, kNoNode));
      break;
    }
    case 8: Observe(b_.Binary(kDiv, Cast(kF32, values_[checksum_]), Cast(kF32, counter))); break;
    default: Observe(UpdatePlace(any_element(false), kNoNode));
  }
}

// Only the variables that the body may assign get a Phi.
void FunctionMaker::Repeat(int nesting) {
  if (loops_.empty() && Chance(30)) {
    std::vector<Place> places;
    Sweep(places);
    return;
  }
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
