#include "tests/sir/random_function.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <iterator>
#include <vector>

namespace sunda {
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
  if (shape_.objects != nullptr) DeclareObjects();
  Declare(Expression(kI32, 1), 0);
  const int most = shape_.is_dense ? 1 : Chance(25) ? 40 : 8;
  for (int count = UpTo(std::min(budget_, most)); count > 0; --count) {
    Declare(Expression(Pick(shape_.overloads, random_).result, 2), 0);
  }
  is_pure_ = Chance(is_kernel() ? 10 : 35);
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

// Expressions.

NodeId FunctionMaker::Counter() {
  return loops_.empty() ? b_.I32(UpTo(3)) : Pick(loops_, random_).counter;
}

NodeId FunctionMaker::Leaf(Type type) {
  if (type == kI32 && Chance(35)) {
    const size_t index = std::min(shape_.first_index + random_() % 3, parameters_.size() - 1);
    const NodeId coordinate = index < shape_.first_index ? item_ : parameters_[index];
    return Pick(
        std::array{item_, coordinate, Counter(), parameters_[ProgramShape::kWidth + UpTo(2)]},
        random_);
  }
  const std::vector<size_t> found = Variables([&](Variable v) { return v.type == type; });
  if (!found.empty() && Chance(75)) return values_[Pick(found, random_)];
  if (type != kI32 && type != kBool && Chance(30)) return b_.Floating(kConvert, type, Leaf(kI32));
  return b_.Constant(type, RandomValue(type, random_));
}

NodeId FunctionMaker::Expression(Type type, int depth) {
  if (depth == 0 || Chance(15)) return Leaf(type);
  if (shape_.objects != nullptr && Chance(25)) return ReadObject(type, depth > 1 ? 1 : 0);
  const std::vector<size_t> arrays =
      Variables([&](Variable v) { return v.is_argument_array() && TypeOf(ElementOf(v)) == type; });
  if (!arrays.empty() && Chance(25)) return Access(Pick(arrays, random_), kNoNode, depth - 1);

  std::vector<Overload> fitting;
  std::ranges::copy_if(shape_.overloads, std::back_inserter(fitting),
                       [&](const Overload& o) { return o.result == type; });
  if (fitting.empty()) return Leaf(type);
  const Overload overload = Pick(fitting, random_);
  std::array in = {kNoNode, kNoNode, kNoNode};
  for (size_t i = 0; i < overload.inputs.size(); ++i) {
    in[i] = Expression(overload.inputs[i], depth - 1);
  }
  if ((overload.op == kDiv || overload.op == kRem) && IsInteger(type) && shape_.may_trap &&
      Chance(20)) {
    Check(Trap::kDivisionByZero, {b_.Compare(kNe, in[1], b_.Integer(type, 0))});
  }
  if (overload.op == kBitcast && IsInteger(type)) return BitsOf(in[0]);
  return b_.Floating(overload.op, type, in[0], in[1], in[2]);
}

// Devices may differ in which NaN they make.
NodeId FunctionMaker::BitsOf(NodeId x) {
  const Type type = Is64Bit(b_.type(x)) ? kI64 : kI32;
  const NodeId bits = b_.Floating(kBitcast, type, x);
  const NodeId is_number = b_.Compare(kEq, x, x);
  return b_.Select(is_number, bits, b_.Integer(type, 1));
}

NodeId FunctionMaker::AsInteger(Type type, NodeId value) {
  if (b_.type(value) == kBool) {
    const NodeId one = b_.Integer(type, 1);
    return b_.Select(value, one, b_.Integer(type, 0));
  }
  if (IsFloat(b_.type(value))) value = BitsOf(value);
  return b_.type(value) == type ? value : b_.Floating(kConvert, type, value);
}

NodeId FunctionMaker::Masked(NodeId value, int mask) {
  return b_.Binary(kAnd, value, b_.I32(mask));
}

// Most go both ways among neighbouring items; some are the same for all.
NodeId FunctionMaker::Condition() {
  const Op comparison = Pick(std::array{kEq, kNe, kLt, kLe}, random_);
  if (Chance(40)) return Expression(kBool, 2);
  const NodeId left = Chance(20) ? Leaf(kI32) : Masked(Expression(kI32, UpTo(2)), 3);
  return b_.Compare(comparison, left, Chance(30) ? Counter() : b_.I32(UpTo(3)));
}

// Most items get past it, and in a loop it often holds only in a later iteration.
NodeId FunctionMaker::RareCondition() {
  if (Chance(15)) return Condition();
  NodeId mix = b_.Binary(kAdd, item_, parameters_[ProgramShape::kSmall]);
  if (!loops_.empty()) mix = b_.Binary(kAdd, mix, loops_.back().counter);
  const int mask = shape_.is_plain_call() ? 3 : 7;
  return b_.Compare(kEq, Masked(mix, mask), b_.I32(UpTo(mask)));
}

NodeId FunctionMaker::Mixed(NodeId hash, NodeId value) {
  const NodeId shifted = b_.Binary(kAdd, hash, b_.Binary(kShl, hash, b_.I32(5)));
  return b_.Binary(kXor, shifted, AsInteger(b_.type(hash), value));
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
  switch (UpTo(shape_.may_trap ? 12 : 7)) {
    case 0: return offset;
    case 1: return b_.Binary(kAdd, parameters_[ProgramShape::kSmall], offset);
    case 2: return b_.Binary(kAdd, item_, offset);
    case 3: return b_.Binary(kAdd, b_.Binary(kAdd, item_, item_), offset);
    case 4: return b_.Binary(kAdd, b_.Binary(Chance(50) ? kDiv : kRem, item_, width), offset);
    case 5: return b_.Binary(kSub, b_.Binary(kSub, length, b_.I32(1)), item_);
    case 6: return Masked(Expression(kI32, depth), 31);
    case 7: {
      const NodeId positive = b_.Binary(kMax, Expression(kI32, depth), b_.I32(0));
      return b_.Binary(kMin, positive, b_.Binary(kSub, length, b_.I32(1)));
    }
    case 8: return b_.Binary(kSub, item_, offset);
    case 9: return Expression(kI32, depth);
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
  const bool may_nest = --budget_ > 0 && nesting < kMaxNesting;
  Action action = Any(shape_.actions);
  const bool nests = action == Action::kBranch || action == Action::kLoop;
  if ((nests && !may_nest) || (is_pure_ && action >= Action::kStore)) action = Action::kAssign;
  switch (action) {
    case Action::kAssign: Assign(); break;
    case Action::kBranch: Branch(nesting); break;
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
}

NodeId FunctionMaker::UpdateElement(Op op, Kind kind, NodeId array, NodeId index, NodeId value) {
  std::vector<NodeId> inputs = {array, InBounds(array, index), value};
  if (op == kCompareExchange)
    inputs.push_back(Chance(50) ? Element(kind, array, index, kNoNode) : value);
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
       Variables([&](Variable v) { return v.is_assignable && v.type == TypeOf(kind); }))
    values_[i] = value;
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
    Statements(nesting);
    Goto(done);
  }
  Bind(done);
}

NodeId FunctionMaker::TripCount() {
  if (shape_.is_dense && Chance(50)) return b_.Binary(kAdd, Masked(Leaf(kI32), 1), b_.I32(2));
  if (Chance(50)) return Masked(Expression(kI32, 1), loops_.empty() ? 7 : 3);
  return Chance(50) ? b_.I32(UpTo(5)) : Chance(50) ? Counter() : parameters_[ProgramShape::kSmall];
}

// Only the variables that the body may assign get a Phi.
void FunctionMaker::Repeat(int nesting) {
  const std::vector<Variable> outside = variables_;
  const int share = Chance(50) ? 90 : 30;
  for (Variable& v : variables_) v.is_assignable &= Chance(v.is_argument_array() ? 15 : share);
  const std::vector<size_t> carried = Variables([](Variable v) { return v.is_assignable; });
  const auto carry = [&](NodeId counter) {
    std::vector<NodeId> values = {counter};
    for (const size_t i : carried) values.push_back(values_[i]);
    return values;
  };
  const bool down = Chance(20);
  const bool tests_first = Chance(75);
  const NodeId limit = b_.Binary(kMin, TripCount(), b_.I32(12));
  const auto goes_on = [&](NodeId i) {
    return down ? b_.Compare(kLt, b_.I32(0), i) : b_.Compare(kLt, i, limit);
  };

  const BlockId header = b_.BeginLoop(carry(down ? limit : b_.I32(0)));
  const Loop loop{b_.NewLabel(), b_.NewLabel(), b_.merged(0)};
  for (size_t i = 0; i < carried.size(); ++i) values_[carried[i]] = b_.merged(i + 1);
  const auto test = [&](NodeId i) {
    const Label stay = b_.NewLabel();
    If(goes_on(i), stay, loop.done);
    Bind(stay);
  };
  if (tests_first) test(loop.counter);
  loops_.push_back(loop);
  if (!shape_.is_dense && Chance(25))
    LoadIfInBounds();  // First, where it looks most like something to hoist.
  Statements(nesting);
  loops_.pop_back();
  Goto(loop.next);
  Bind(loop.next);
  if (b_.is_open()) {
    const NodeId next = b_.Binary(kAdd, loop.counter, b_.I32(down ? -1 : Chance(80) ? 1 : 2));
    if (!tests_first) test(next);
    b_.EndLoop(header, carry(next));
  }
  variables_ = outside;
  Bind(loop.done);
}

void FunctionMaker::Leave() {
  if (loops_.empty() || Chance(15)) {
    Return();
    return;
  }
  const Loop loop = Chance(70) ? loops_.back() : Pick(loops_, random_);
  Goto(Chance(50) ? loop.next : loop.done);
}

}  // namespace sunda
