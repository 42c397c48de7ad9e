#include "tests/sir/random_function.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

namespace sunda::sir {
namespace {

constexpr int kMaxNesting = 5;
constexpr size_t kMaxLoopNesting = 3;

}  // namespace

using enum Op;
using enum Type;

StructuredGraph FunctionMaker::Make() {
  for (uint32_t i = 0; i < shape_.parameters.size(); ++i) {
    parameters_.push_back(b_.Param(i));
    if (i >= ProgramShape::kFirstScalar && i < shape_.first_index) Declare(parameters_[i], i);
  }
  item_ = b_.I32(0);
  for (size_t i = parameters_.size(); i-- > shape_.first_index;) {
    const NodeId size =
        parameters_[i == shape_.first_index ? ProgramShape::kWidth : ProgramShape::kHeight];
    item_ = b_.Binary(kAdd, b_.Binary(kMul, item_, size), parameters_[i]);
  }
  const Sizes& sizes = shape_.sizes;
  const auto ends = [&](NodeId id, int first, int last) {
    ends_[id] = {b_.I32(first), b_.I32(last)};
  };
  for (size_t i = shape_.first_index; i < parameters_.size(); ++i) {
    ends(parameters_[i], 0, sizes.extent[i - shape_.first_index] - 1);
  }
  ends(item_, 0, sizes.items() - 1);
  ends(parameters_[ProgramShape::kWidth], sizes.width, sizes.width);
  ends(parameters_[ProgramShape::kHeight], sizes.extent[1], sizes.extent[1]);
  ends(parameters_[ProgramShape::kSmall], sizes.small, sizes.small);

  checksum_ = variables_.size();
  Declare(b_.Integer(TypeOf(ElementOf(variables_.back())), 1), 0);
  variables_.back().is_assignable = false;
  if (shape_.objects != nullptr) DeclareObjects();
  Declare(Expression(kI32, 1), 0);
  const int most = shape_.is_dense ? 1 : Chance(15) ? 40 : 6;
  for (int count = UpTo(std::min(budget_, most)); count > 0; --count) {
    Declare(Expression(Any(shape_.overloads)->result, 2), 0);
  }
  is_pure_ = Chance(shape_.is_regular ? 60 : is_kernel() ? 10 : 35);
  while (budget_ > 0 && b_.is_open()) {
    Statement(0);
    if (b_.is_open() && is_kernel() && !has_called_ && UpTo(std::max(budget_, 0)) == 0) Call();
  }
  if (b_.is_open()) Return();
  return b_.Finish();
}

void FunctionMaker::Declare(NodeId value, uint32_t array) {
  variables_.push_back({b_.type(value), array});
  values_.push_back(value);
}

void FunctionMaker::Keep(NodeId value, Sort sort, bool is_own) {
  const Type type = b_.type(value);
  const std::vector<size_t> targets = Variables([&](Variable v) {
    return v.is_assignable && v.type == type &&
           (type != kRef || (v.sort == sort && (is_own || !v.is_own)));
  });
  if (!targets.empty()) values_[Any(targets)] = value;
}

void FunctionMaker::Bind(Label label) {
  if (b_.Bind(label)) values_.assign(b_.merged().begin(), b_.merged().end());
}

void FunctionMaker::Goto(Label label) {
  if (b_.is_open()) b_.Goto(label, values_);
}

void FunctionMaker::If(NodeId condition, Label on_true, Label on_false) {
  b_.If(condition, on_true, values_, on_false, values_);
}

// Arrays.

NodeId FunctionMaker::ArrayLike(uint32_t array) {
  const std::vector<size_t> alike = Variables([&](Variable v) {
    return v.is_argument_array() && shape_.parameters[v.array] == shape_.parameters[array] &&
           shape_.is_owned[v.array] == shape_.is_owned[array];
  });
  return values_[Pick(alike, random_)];
}

NodeId FunctionMaker::OwnIndex(int depth) {
  const NodeId first = b_.Binary(kMul, item_, b_.I32(shape_.stride));
  if (Chance(70)) return b_.Binary(kAdd, first, b_.I32(UpTo(shape_.stride - 1)));
  const NodeId any = Masked(Expression(kI32, depth), 255);
  return b_.Binary(kAdd, first, b_.Binary(kRem, any, b_.I32(shape_.stride)));
}

NodeId FunctionMaker::SharedIndex(NodeId length, int depth) {
  const NodeId width = parameters_[ProgramShape::kWidth];
  const NodeId offset = Chance(50) ? Counter() : b_.I32(UpTo(3));
  const int most = shape_.is_regular && Chance(70) ? 6 : 10;
  switch (shape_.may_trap && Chance(15) ? 11 + UpTo(4) : UpTo(most)) {
    case 0: return offset;
    case 1: return b_.Binary(kAdd, parameters_[ProgramShape::kSmall], offset);
    case 2: return b_.Binary(kAdd, item_, offset);
    case 3: return b_.Binary(kAdd, b_.Binary(Chance(50) ? kDiv : kRem, item_, width), offset);
    case 4: return b_.Binary(kMax, b_.Binary(kSub, Coordinate(), offset), b_.I32(0));
    case 5:
      return b_.Binary(kMin, b_.Binary(kAdd, Coordinate(), offset),
                       b_.Binary(kSub, width, b_.I32(1)));
    case 6:
      return b_.Select(Leaf(kBool), b_.Binary(kAdd, item_, offset), Chance(50) ? item_ : Counter());
    case 7: return b_.Binary(kAdd, b_.Binary(kAdd, item_, item_), offset);
    case 8: return b_.Binary(kSub, b_.Binary(kSub, length, b_.I32(1)), item_);
    case 9: return Masked(Expression(kI32, depth), 31);
    case 10: {
      const NodeId any = Chance(50) ? Affine() : Expression(kI32, depth);
      return b_.Binary(kMin, b_.Binary(kMax, any, b_.I32(0)), b_.Binary(kSub, length, b_.I32(1)));
    }
    case 11: return b_.Binary(kSub, item_, offset);
    case 12: return Expression(kI32, depth);
    default: return b_.Binary(kAdd, b_.Binary(kSub, length, b_.I32(2 + UpTo(6))), Counter());
  }
}

NodeId FunctionMaker::Check(Trap trap, const std::vector<NodeId>& inputs) {
  return b_.Fixed(kCheck, kVoid, inputs, ToPayload(TrapInfo{trap}));
}

NodeId FunctionMaker::NotNull(NodeId reference) {
  Check(Trap::kNullPointer, {b_.Compare(kNe, reference, b_.Null())});
  return reference;
}

NodeId FunctionMaker::InBounds(NodeId array, NodeId index) {
  const NodeId length = b_.Floating(kArrayLength, kI32, NotNull(array));
  Check(Trap::kOutOfBounds, {b_.Compare(kBelow, index, length), index, length});
  return index;
}

NodeId FunctionMaker::Element(Kind kind, NodeId array, NodeId index, NodeId value) {
  InBounds(array, index);
  const Order order = shape_.atomics.empty() || Chance(97)
                          ? Order::kPlain
                          : Any(std::array{Order::kAcquireRelease, Order::kSequential});
  const uint64_t payload = ToPayload(sunda::Access{.kind = kind, .order = order});
  if (value == kNoNode) return b_.Fixed(kLoad, TypeOf(kind), {{array, index}}, payload);
  return b_.Fixed(kStore, kVoid, {{array, index, value}}, payload);
}

NodeId FunctionMaker::Access(size_t variable, NodeId value, int depth) {
  const NodeId array = values_[variable];
  const NodeId index = shape_.is_owned[variables_[variable].array]
                           ? OwnIndex(depth)
                           : SharedIndex(b_.Floating(kArrayLength, kI32, array), depth);
  return Element(ElementOf(variables_[variable]), array, index, value);
}

// Statements.

void FunctionMaker::Statements(int nesting) {
  for (int count = UpTo(3); count >= 0 && b_.is_open(); --count) Statement(nesting + 1);
}

void FunctionMaker::Statement(int nesting) {
  if (is_choosing_) {
    nesting < kMaxNesting&& Chance(15) ? Branch(nesting)
                                       : Keep(Leaf(Any(shape_.overloads)->result));
    return;
  }
  const bool may_nest = --budget_ > 0 && nesting < kMaxNesting;
  Action action = Any(shape_.actions);
  const bool nests = action >= Action::kBranch && action <= Action::kCrowd;
  if ((nests && !may_nest) || (is_pure_ && action >= Action::kStore)) action = Action::kAssign;
  switch (action) {
    case Action::kAssign: Assign(); break;
    case Action::kCompute:
      Observe(AnyIdiom(Chance(35)   ? kBool
                       : Chance(65) ? AnyInteger()
                                    : Any(shape_.numbers),
                       UpTo(1)));
      break;
    case Action::kCheckBound: CheckBound(); break;
    case Action::kTestTwice: TestTwice(); break;
    case Action::kBranch: Branch(nesting); break;
    case Action::kChoose: Choose(nesting); break;
    case Action::kCrowd: loops_.empty() ? Crowd(nesting) : Assign(); break;
    case Action::kLoop: loops_.size() < kMaxLoopNesting ? Repeat(nesting) : Assign(); break;
    case Action::kBreak: !loops_.empty() || Chance(25) ? LeaveIf() : Assign(); break;
    case Action::kCall: loops_.size() < 2 ? Call() : Assign(); break;
    case Action::kFail: Fail(); break;
    case Action::kLeaveDevice:
      When(RareCondition(), [&] { b_.Fixed(kLeaveDevice, kVoid, {}); });
      break;
    case Action::kStore: Store(); break;
    case Action::kUpdate: Update(); break;
    default: ObjectStatement(action);
  }
}

void FunctionMaker::LeaveIf() {
  const Label leave = b_.NewLabel();
  const Label stay = b_.NewLabel();
  Decide(leave, stay);
  Bind(leave);
  if (Chance(50)) Assign();
  Leave();
  Bind(stay);
}

void FunctionMaker::Observe(NodeId value) { values_[checksum_] = Mixed(values_[checksum_], value); }

void FunctionMaker::Assign() {
  const std::vector<size_t> assignable = Variables([](Variable v) { return v.is_assignable; });
  if (assignable.empty()) return;
  const size_t target = Pick(assignable, random_);
  const auto [type, array, sort, is_own, _] = variables_[target];
  if (variables_[target].is_object()) {
    values_[target] = Reference(sort, is_own, 1);
  } else if (type != kRef) {
    const size_t other = Pick(assignable, random_);
    if (variables_[other].type == type && Chance(30)) {
      std::swap(values_[target], values_[other]);
    } else if (type != kBool && Chance(40)) {
      values_[target] = b_.Binary(kAdd, values_[target], Expression(type, UpTo(2)));
    } else {
      values_[target] = Expression(type, UpTo(3));
    }
  } else if (Chance(30)) {
    const NodeId other = ArrayLike(array);
    values_[target] = Chance(50) ? other : b_.Select(Condition(), other, values_[target]);
  }
}

void FunctionMaker::Store() {
  const size_t array =
      Pick(Variables([&](Variable v) { return v.is_argument_array() && shape_.is_owned[v.array]; }),
           random_);
  NodeId value = Expression(TypeOf(ElementOf(variables_[array])), UpTo(2));
  if (Chance(50)) value = b_.Binary(kAdd, Access(array, kNoNode, 0), value);
  Access(array, value, 1);
  if (Chance(30)) Observe(Datum(b_.type(value)));
}

NodeId FunctionMaker::UpdateElement(Op op, Kind kind, NodeId array, NodeId index, NodeId value) {
  std::vector<NodeId> inputs = {array, InBounds(array, index), value};
  if (op == kCompareExchange) {
    inputs.push_back(Chance(50) ? Element(kind, array, index, kNoNode) : value);
  }
  return b_.Fixed(op, TypeOf(kind), inputs, ToPayload(sunda::Access{kind}));
}

void FunctionMaker::Update() {
  if (shape_.objects != nullptr && Chance(60)) {
    UpdateObject();
  } else if (Chance(50)) {
    const Kind kind = shape_.parameters[ProgramShape::kCounters].element;
    const NodeId index =
        Chance(40) ? b_.I32(UpTo(3)) : Masked(Leaf(kI32), ProgramShape::kCounterCount - 1);
    UpdateElement(kFetchAdd, kind, parameters_[ProgramShape::kCounters], index,
                  Expression(TypeOf(kind), UpTo(1)));
  } else {
    const size_t array = Any(Variables([&](Variable v) {
      return v.is_argument_array() && shape_.is_owned[v.array] &&
             (ElementOf(v) == Kind::kI32 || ElementOf(v) == Kind::kI64);
    }));
    const Kind kind = ElementOf(variables_[array]);
    const NodeId old = UpdateElement(Any(shape_.atomics), kind, values_[array], OwnIndex(1),
                                     Expression(TypeOf(kind), 1));
    if (Chance(70)) Keep(old);
  }
}

// The program's own test is all that keeps a wild index from being used.
void FunctionMaker::LoadIfInBounds() {
  const std::vector<size_t> arrays =
      Variables([&](Variable v) { return v.is_argument_array() && !shape_.is_owned[v.array]; });
  if (arrays.empty()) return;
  const size_t variable = Pick(arrays, random_);
  const NodeId array = values_[variable];
  const Kind kind = ElementOf(variables_[variable]);
  const NodeId index = b_.Binary(kMul, item_, b_.I32(Chance(30) ? 1 : 0x1234567));
  const Label inside = b_.NewLabel();
  const Label outside = b_.NewLabel();
  const Label done = b_.NewLabel();
  If(b_.Compare(kBelow, index, b_.Floating(kArrayLength, kI32, array)), inside, outside);
  Bind(inside);
  const NodeId value =
      b_.Fixed(kLoad, TypeOf(kind), {{array, index}}, ToPayload(sunda::Access{kind}));
  for (const size_t i :
       Variables([&](Variable v) { return v.is_assignable && v.type == TypeOf(kind); })) {
    values_[i] = value;
  }
  Goto(done);
  Bind(outside);
  // This arm then stays in the loop, but compiles to a dead end.
  if (shape_.may_trap) Check(Trap::kDivisionByZero, {b_.Bool(false)});
  if (Chance(30)) Leave();
  Goto(done);
  Bind(done);
}

// A chain of && and ||.
void FunctionMaker::Decide(Label on_true, Label on_false) {
  while (Chance(25)) {
    const Label more = b_.NewLabel();
    const bool is_and = Chance(50);
    If(Condition(), is_and ? more : on_true, is_and ? on_false : more);
    Bind(more);
  }
  If(Condition(), on_true, on_false);
}

void FunctionMaker::Branch(int nesting) {
  const Label then = b_.NewLabel();
  const Label otherwise = b_.NewLabel();
  const Label done = b_.NewLabel();
  Decide(then, Chance(50) ? otherwise : done);
  for (const Label arm : {then, otherwise}) {
    Bind(arm);
    if (b_.is_open() && !is_choosing_ && Chance(30)) Observe(b_.I32(1 + UpTo(99)));
    Statements(nesting);
    Goto(done);
  }
  Bind(done);
}

void FunctionMaker::Choose(int nesting) {
  const std::vector<NodeId> before = values_;
  is_choosing_ = true;
  Branch(nesting);
  is_choosing_ = false;
  for (size_t i = 0; i < before.size(); ++i) {
    if (i != checksum_ && values_[i] != before[i]) Observe(values_[i]);
  }
}

// The outer test tells something of a value, which may just decide the inner one or just not.
void FunctionMaker::TestTwice() {
  const Type type = AnyInteger();
  const NodeId x = Chance(60) ? Datum(type) : Ranged(type, 0);
  const NodeId outer = Test(x, Chance(50) ? Datum(type) : Near(x));
  When(Chance(70) ? outer : b_.Unary(kNot, outer), [&] {
    const NodeId inner = Chance(50) ? Retest() : Test(x, b_.Integer(type, UpTo(2) - 1));
    When(inner, [&] { Observe(b_.I32(1 + UpTo(99))); });
  });
}

}  // namespace sunda::sir
