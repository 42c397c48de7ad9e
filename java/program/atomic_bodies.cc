// The graphs for AtomicInteger, AtomicLong, AtomicReference and their array forms. Each operation
// is sequentially consistent, which serves for its weaker namesakes too.

#include <algorithm>
#include <string_view>
#include <vector>

#include "java/program/body_writer.h"

namespace sunda::java {
namespace {

enum class Action : uint8_t { kGet, kSet, kAdd, kExchange, kCompareExchange, kCompareSet };

struct Operation {
  std::string_view name;
  Action action;
  int step = 0;  // What it adds, if that is no argument.
  bool gives_sum = false;
};

constexpr Operation kOperations[] = {
    {"get", Action::kGet},
    {"set", Action::kSet},
    {"lazySet", Action::kSet},
    {"getAndAdd", Action::kAdd},
    {"getAndIncrement", Action::kAdd, 1},
    {"getAndDecrement", Action::kAdd, -1},
    {"addAndGet", Action::kAdd, 0, true},
    {"incrementAndGet", Action::kAdd, 1, true},
    {"decrementAndGet", Action::kAdd, -1, true},
    {"getAndSet", Action::kExchange},
    {"compareAndExchange", Action::kCompareExchange},
    {"compareAndSet", Action::kCompareSet},
    {"weakCompareAndSet", Action::kCompareSet},
};

const Operation* FindOperation(std::string_view name) {
  for (const std::string_view order : {"Plain", "Opaque", "Acquire", "Release", "Volatile"}) {
    if (name.ends_with(order)) name.remove_suffix(order.size());
  }
  const auto* found = std::ranges::find(kOperations, name, &Operation::name);
  return found != std::end(kOperations) ? found : nullptr;
}

// The field or the element that the method works on.
class Variable {
 public:
  explicit Variable(BodyWriter& b)
      : b_(b),
        is_element_(b.method().holder->name.ends_with("Array")),
        field_(b.JdkField(*b.method().holder, is_element_ ? "array" : "value")),
        kind_(is_element_ ? field_.type.element : field_.type.kind),
        address_({b.Param(0)}) {
    if (!is_element_) return;
    address_ = {b.Get(b.Param(0), field_), b.Param(1)};
    b.Require(b.Compare(Op::kBelow, address_[1], b.Length(address_[0])));
  }

  Type type() const { return TypeOf(kind_); }
  // The method's parameters, after those that name the variable.
  NodeId operand(uint32_t index) const { return b_.Param(address_.size() + index); }

  NodeId Access(Op on_element, Op on_field, Type result, Builder::Nodes operands) const {
    std::vector<NodeId> inputs = address_;
    inputs.insert(inputs.end(), operands.begin(), operands.end());
    if (!is_element_) return b_.Fixed(on_field, result, inputs, ToPayload(field_));
    const Order order = IsAtomic(on_element) ? Order::kPlain : Order::kSequential;
    return b_.Fixed(on_element, result, inputs, ToPayload(AccessTo(kind_, order)));
  }

 private:
  BodyWriter& b_;
  bool is_element_;
  const JavaField& field_;
  Kind kind_;
  std::vector<NodeId> address_;
};

NodeId Perform(BodyWriter& b, const Operation& operation) {
  const Variable variable(b);
  const Type type = variable.type();
  switch (operation.action) {
    case Action::kGet: return variable.Access(Op::kLoad, Op::kLoadField, type, {});
    case Action::kSet:
      variable.Access(Op::kStore, Op::kStoreField, Type::kVoid, {{variable.operand(0)}});
      return kNoNode;
    case Action::kAdd: {
      const NodeId step =
          operation.step != 0 ? b.Integer(type, operation.step) : variable.operand(0);
      const NodeId old = variable.Access(Op::kFetchAdd, Op::kFetchAddField, type, {{step}});
      return operation.gives_sum ? b.Add(old, step) : old;
    }
    case Action::kExchange:
      return variable.Access(Op::kExchange, Op::kExchangeField, type, {{variable.operand(0)}});
    default: {
      const NodeId expected = variable.operand(0);
      const NodeId old = variable.Access(Op::kCompareExchange, Op::kCompareExchangeField, type,
                                         {{variable.operand(1), expected}});
      if (operation.action == Action::kCompareExchange) return old;
      const NodeId no = b.I32(0), yes = b.I32(1);
      return b.Select(b.Compare(Op::kEq, old, expected), yes, no);
    }
  }
}

}  // namespace

bool IsAtomicOperation(std::string_view name) { return FindOperation(name) != nullptr; }

void WriteAtomicOperation(BodyWriter& b) {
  b.Return(Perform(b, *FindOperation(b.method().simple_name)));
}

}  // namespace sunda::java
