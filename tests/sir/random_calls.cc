#include <algorithm>
#include <cstdint>
#include <vector>

#include "tests/sir/random_function.h"

namespace sunda::sir {

using enum Op;
using enum Type;

void FunctionMaker::Call() {
  has_called_ = true;
  const NodeId small = parameters_[ProgramShape::kSmall];
  const size_t earlier = method_.owner != nullptr ? 0 : &method_ - functions_.data();
  const bool may_recurse = shape_.may_recurse && !is_kernel() && recursive_calls_ < 2;
  if (may_recurse && (earlier == 0 || Chance(70))) {
    // Either one call that goes deep, or two that go wide.
    const bool is_deep = recursive_calls_ == 0 && loops_.empty() && Chance(40);
    recursive_calls_ += is_deep ? 2 : 1;
    const Method& callee =
        is_deep || Chance(60) ? method_ : Any(functions_.first(functions_.size() - 1));
    const NodeId smaller = is_deep ? b_.Binary(kSub, small, b_.I32(1))
                                   : b_.Binary(kShr, small, b_.I32(loops_.empty() ? 1 : 3));
    When(b_.Compare(kLt, b_.I32(0), small), [&] { CallWith(callee, smaller); });
  } else if (earlier > 0) {
    CallWith(Any(functions_.first(earlier)), small);
  }
}

void FunctionMaker::CallWith(const Method& callee, NodeId small) {
  std::vector<NodeId> arguments = parameters_;
  arguments[ProgramShape::kSmall] = small;
  for (uint32_t i = ProgramShape::kFirstScalar; i < shape_.first_index; ++i) {
    const Kind kind = shape_.parameters[i].kind;
    if (kind == Kind::kRef) arguments[i] = Chance(20) ? ArrayLike(i) : arguments[i];
    if (kind != Kind::kRef && SizeOf(kind) >= 4) arguments[i] = Expression(TypeOf(kind), 1);
  }
  if (shape_.objects != nullptr) {
    arguments[ProgramShape::kMine] = Reference(Sort::kNode, true, 1);
    arguments[ProgramShape::kSelf] = NotNull(Reference(Sort::kNode, false, 1));
  }
  const Type type = TypeOf(callee.result.kind);
  const NodeId result = callee.owner != nullptr
                            ? b_.Fixed(kCallVirtual, type, arguments, ToPayload(functions_[0]))
                            : b_.Fixed(kCall, type, arguments, ToPayload(callee));
  if (Chance(!shape_.may_throw ? 20 : is_kernel() ? 95 : 40)) {
    Handle(result);
  } else {
    Keep(result, Sort::kNode, true);
  }
}

void FunctionMaker::Fail() {
  const NodeId fails = Chance(50) ? Condition() : RareCondition();
  if (is_kernel() || !shape_.may_throw || Chance(30)) {
    Handle(Check(Trap::kDivisionByZero, {b_.Unary(kNot, fails)}));
  } else if (shape_.objects == nullptr || Chance(40)) {
    Check(Trap::kDivisionByZero, {b_.Unary(kNot, fails)});
  } else {
    When(fails, [&] { b_.Throw(NewNode(1)); });
  }
}

// The bound fits the first launch, and a later one may be larger by one.
void FunctionMaker::CheckBound() {
  NodeId index = Chance(25) ? Ranged(kI32, 1) : Index();
  if (Chance(40)) index = b_.Binary(Chance(80) ? kAdd : kSub, index, Index());
  const auto [low, high] = Extremes(index);
  const auto bound = [&](int64_t value) {
    return Chance(70) ? Opaque(b_.Integer(kI32, value)) : b_.Integer(kI32, value);
  };
  const int cut_below = Chance(15) ? 1 : 0;
  const int cut_above = Chance(30) ? 1 : 0;
  NodeId holds = kNoNode;
  if (Chance(60)) {
    const NodeId offset = b_.Binary(kSub, index, bound(low + cut_below));
    holds = b_.Compare(kBelow, offset, bound(high - low + 1 - cut_below - cut_above));
  } else if (Chance(30)) {
    holds = Retest();
  } else {
    holds = Chance(60) ? b_.Compare(kLt, index, bound(high + 1 - cut_above))
                       : b_.Compare(kLe, bound(low + cut_below), index);
  }
  Handle(Check(Trap::kOutOfBounds, {holds, index, index}));
}

void FunctionMaker::Handle(NodeId thrower) {
  const NodeId caught = b_.Fixed(kCatch, kRef, {{thrower}});
  const Label normal = b_.NewLabel();
  const Label handler = b_.NewLabel();
  const Label done = b_.NewLabel();
  If(b_.Compare(kEq, caught, b_.Null()), normal, handler);
  Bind(normal);
  Keep(thrower, Sort::kNode, true);
  Goto(done);
  Bind(handler);
  Observe(b_.I32(1 + UpTo(99)));
  if (Chance(60)) is_pure_ || Chance(60) ? Assign() : Store();
  if (Chance(30) && std::ranges::count(shape_.actions, Action::kLeaveDevice) != 0) {
    When(RareCondition(), [&] { b_.Fixed(kLeaveDevice, kVoid, {}); });
  }
  if (shape_.objects != nullptr && Chance(40)) {
    When(TestClass(caught, Any(model().classes)),
         [&] { Chance(50) ? Keep(caught, Sort::kNode, true) : Assign(); });
  }
  if (shape_.may_throw && !is_kernel() && Chance(20)) When(Condition(), [&] { b_.Throw(caught); });
  Goto(done);
  Bind(done);
}

void FunctionMaker::Return() {
  NodeId hash = values_[checksum_];
  for (size_t i = 0; i < variables_.size(); ++i) {
    if (variables_[i].is_argument_array() || i == checksum_ || Chance(15)) continue;
    hash = variables_[i].is_object() ? MixObject(hash, values_[i], variables_[i].sort, UpTo(1))
                                     : Mixed(hash, values_[i]);
  }
  if (is_kernel() || (!is_pure_ && Chance(70))) {
    const size_t sink = shape_.first_index - 1 - ProgramShape::kFirstScalar;
    Access(sink, Mixed(Access(sink, kNoNode, 0), hash), 0);
  }
  const Type type = TypeOf(method_.result.kind);
  if (type == kVoid || type == kRef) {
    b_.Return(type == kVoid ? kNoNode : Reference(Sort::kNode, true, 1));
  } else {
    b_.Return(IsInteger(type) ? Mixed(Leaf(type), hash) : Expression(type, UpTo(2)));
  }
}

}  // namespace sunda::sir
