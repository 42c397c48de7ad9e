#include <algorithm>
#include <array>
#include <vector>

#include "tests/sir/random_function.h"

namespace sunda::sir {

using enum Op;
using enum Type;

void FunctionMaker::DeclareObjects() {
  const auto declare = [&](NodeId value, Sort sort, bool is_own) {
    variables_.push_back({kRef, 0, sort, is_own});
    values_.push_back(value);
  };
  if (!is_kernel()) declare(parameters_[ProgramShape::kMine], Sort::kNode, true);
  for (const Sort sort : model().sorts) {
    if (sort == Sort::kNode || Chance(70)) declare(Reference(sort, true, 1), sort, true);
  }
  if (Chance(70)) declare(parameters_[ProgramShape::kSelf], Sort::kNode, false);
  for (int count = UpTo(3); count > 0; --count) {
    const Sort sort = Any(model().sorts);
    const bool is_own = Chance(60);
    declare(Reference(sort, is_own, 1), sort, is_own);
  }
}

NodeId FunctionMaker::Reference(Sort sort, bool is_own, int depth) {
  const std::vector<size_t> found =
      Variables([&](Variable v) { return v.sort == sort && (v.is_own || !is_own); });
  if (!found.empty() && (depth == 0 || Chance(45))) return values_[Any(found)];

  const int choice = depth == 0 ? 99 : UpTo(99);
  if (choice < 35 && !model().links.empty()) {
    const ObjectModel::Link& link = Any(model().links);
    if (link.sort == sort && (link.is_own || !is_own)) {
      const NodeId target = LoadField(link.field, Reference(Sort::kNode, is_own, depth - 1));
      return model().has_nulls ? OrElse(target, sort, is_own) : target;
    }
  }
  if (choice >= 35 && choice < 42) {
    const NodeId a = Reference(sort, is_own, depth - 1);
    const NodeId b = Reference(sort, is_own, depth - 1);
    return b_.Select(b_.Compare(kEq, Masked(Leaf(kI32), 1), b_.I32(0)), a, b);
  }
  // A plain call is the only item, so everything is its own.
  const bool is_alone = shape_.is_plain_call();
  if (sort == Sort::kNumbers && choice < 65 &&
      (is_alone || (!is_own && !shape_.is_owned[shape_.first_array]))) {
    return ArrayLike(shape_.first_array);
  }
  if (sort != Sort::kNode) return NewArray(sort);
  if (choice >= 42 && choice < 55 && model().sorts.back() == Sort::kNodes) {
    const NodeId array = Reference(Sort::kNodes, is_own, depth - 1);
    return OrElse(Element(Kind::kRef, array, IndexInto(array), kNoNode), sort, is_own);
  }
  if (depth > 0 && is_alone && Chance(40)) return Root(/*is_own=*/false);
  if (depth > 0 && Chance(is_own ? model().old_nodes : 50)) return Root(is_own);
  return NewNode(depth == 0 ? 0 : depth - 1);
}

NodeId FunctionMaker::Root(bool is_own) {
  if (is_own) return Element(Kind::kRef, parameters_[ProgramShape::kOwned], OwnIndex(0), kNoNode);
  if (Chance(50)) {
    return Chance(50) ? parameters_[ProgramShape::kSelf] : LoadField(model().root, kNoNode);
  }
  const NodeId shared = parameters_[ProgramShape::kShared];
  return Element(Kind::kRef, shared, IndexInto(shared), kNoNode);
}

NodeId FunctionMaker::OrElse(NodeId nullable, Sort sort, bool is_own) {
  if (shape_.may_trap && Chance(10)) return nullable;
  const NodeId is_null = b_.Compare(kEq, nullable, b_.Null());
  if (Chance(30)) return b_.Select(is_null, Reference(sort, is_own, 0), nullable);
  const Label missing = b_.NewLabel();
  const Label done = b_.NewLabel();
  b_.If(is_null, missing, {}, done, {{nullable}});
  b_.Bind(missing);
  b_.Goto(done, {{Reference(sort, is_own, 0)}});
  b_.Bind(done);
  return b_.merged(0);
}

NodeId FunctionMaker::NewNode(int depth) {
  const Class& type = Chance(40) ? model().classes[0] : Any(model().classes);
  const NodeId object = b_.Fixed(kNew, kRef, {}, ToPayload(type));
  const bool has_nodes =
      !Variables([](Variable v) { return v.sort == Sort::kNode && v.is_own; }).empty();
  for (const auto& [field, sort, is_own] : model().links) {
    if (model().has_nulls && Chance(50)) continue;
    const bool is_cycle = sort == Sort::kNode && (!has_nodes || Chance(30));
    StoreField(field, object, is_cycle ? object : Reference(sort, is_own, depth));
  }
  for (const Field& field : model().values) {
    if (!type.HasFieldsOf(field.owner) || Chance(20)) continue;
    StoreField(field, object, Expression(TypeOf(field.type.kind), has_nodes ? depth + 1 : 0));
  }
  return object;
}

NodeId FunctionMaker::NewArray(Sort sort) {
  NodeId length = b_.I32(1 + UpTo(3));
  if (Chance(model().large_arrays) && loops_.size() < 2) {
    length = b_.Binary(kAdd, Masked(Leaf(kI32), 255), b_.I32(1 + UpTo(200)));
  } else if (Chance(30)) {
    length = b_.Binary(kAdd, Masked(Leaf(kI32), 7), b_.I32(shape_.may_trap && Chance(5) ? -1 : 1));
  }
  const Class& type = sort == Sort::kNodes ? model().nodes : model().numbers;
  return b_.Fixed(kNewArray, kRef, {{length}}, ToPayload(type));
}

NodeId FunctionMaker::IndexInto(NodeId array) {
  const NodeId length = b_.Floating(kArrayLength, kI32, array);
  switch (UpTo(shape_.may_trap && Chance(20) ? 6 : 4)) {
    case 0: return b_.I32(0);
    case 1: return b_.Binary(kSub, length, b_.I32(1));
    case 2: return b_.Binary(kRem, b_.I32(UpTo(3)), length);
    case 3: return b_.Binary(kRem, Counter(), length);
    case 4: return b_.Binary(kRem, Masked(Leaf(kI32), 1023), length);
    default: return Counter();
  }
}

// `object` is kNoNode for a static field.
NodeId FunctionMaker::LoadField(const Field& field, NodeId object) {
  std::vector<NodeId> inputs;
  if (!field.is_static) inputs.push_back(NotNull(object));
  return b_.Fixed(kLoadField, TypeOf(field.type.kind), inputs, ToPayload(field));
}

void FunctionMaker::StoreField(const Field& field, NodeId object, NodeId value) {
  std::vector<NodeId> inputs = {value};
  if (!field.is_static) inputs = {NotNull(object), value};
  b_.Fixed(kStoreField, kVoid, inputs, ToPayload(field));
}

NodeId FunctionMaker::TestClass(NodeId object, const Class& type) {
  return b_.Floating(Chance(70) ? kInstanceOf : kHasClass, kBool, object, kNoNode, kNoNode,
                     ToPayload(type));
}

NodeId FunctionMaker::ReadObject(Type type, int depth) {
  const Sort sort = Any(model().sorts);
  if (type == kBool) {
    const NodeId object = Reference(sort, false, depth);
    if (sort == Sort::kNode && Chance(50)) return TestClass(object, Any(model().classes));
    return b_.Compare(Chance(50) ? kEq : kNe, object, Reference(sort, false, depth));
  }
  NodeId value = kNoNode;
  if (sort == Sort::kNode) {
    const Field& field = Chance(10) ? model().setting : Any(model().values);
    const bool is_everywhere = model().classes[0].HasFieldsOf(field.owner);
    value = LoadField(is_everywhere ? field : model().values[0], Reference(sort, false, depth));
  } else if (const NodeId array = Reference(sort, false, depth);
             sort == Sort::kNumbers && Chance(90)) {
    value = Element(model().numbers.element, array, IndexInto(array), kNoNode);
  } else {
    value = b_.Floating(kArrayLength, kI32, NotNull(array));
  }
  return b_.type(value) == type ? value : b_.Floating(kConvert, type, value);
}

NodeId FunctionMaker::MixObject(NodeId hash, NodeId object, Sort sort, int depth) {
  if (sort == Sort::kNumbers) {
    return Mixed(hash, Element(model().numbers.element, object, IndexInto(object), kNoNode));
  }
  if (sort == Sort::kNodes) {
    const NodeId node = Element(Kind::kRef, object, IndexInto(object), kNoNode);
    return MixObject(hash, OrElse(node, Sort::kNode, false), Sort::kNode, 0);
  }
  for (const Field& field : model().values) {
    if (model().classes[0].HasFieldsOf(field.owner)) hash = Mixed(hash, LoadField(field, object));
  }
  if (depth == 0 || model().links.empty()) return hash;
  const ObjectModel::Link& link = Any(model().links);
  const NodeId target = LoadField(link.field, object);
  return MixObject(hash, model().has_nulls ? OrElse(target, link.sort, false) : target, link.sort,
                   depth - 1);
}

void FunctionMaker::ObjectStatement(Action action) {
  const Sort sort = Chance(50) ? Sort::kNode : Any(model().sorts);
  switch (action) {
    case Action::kFollow: {
      const bool is_own = Chance(70);
      Keep(Reference(sort, is_own, 1 + UpTo(1)), sort, is_own);
      break;
    }
    case Action::kAllocate:
      Keep(sort == Sort::kNode ? NewNode(UpTo(1)) : NewArray(sort), sort, true);
      break;
    case Action::kObserve:
      Keep(MixObject(Leaf(kI32), Reference(sort, false, 1), sort, UpTo(2)));
      break;
    case Action::kUseSubclass: UseSubclass(); break;
    case Action::kStoreReference: StoreReference(); break;
    case Action::kStoreValue: StoreValue(); break;
    case Action::kEscape: Escape(); break;
    default: {
      const Field& count = model().values[0];
      const NodeId object = Reference(Sort::kNode, true, UpTo(1));
      StoreField(count, object, Mixed(LoadField(count, object), b_.I32(1 + UpTo(100))));
    }
  }
}

void FunctionMaker::StoreValue() {
  if (Any(model().sorts) == Sort::kNumbers) {
    const NodeId array = Reference(Sort::kNumbers, true, 1);
    const NodeId index = IndexInto(array);
    const Kind kind = model().numbers.element;
    const NodeId value = Expression(TypeOf(kind), 1);
    Element(kind, array, index,
            Chance(50) ? value : b_.Binary(kAdd, Element(kind, array, index, kNoNode), value));
    return;
  }
  const Field& any = Any(model().values);
  const Field& field = any.owner == &model().classes.front() ? any : model().values[0];
  const NodeId object = Reference(Sort::kNode, true, 1);
  StoreField(field, object, Expression(TypeOf(field.type.kind), UpTo(2)));
}

void FunctionMaker::Escape() {
  const NodeId object = Reference(Sort::kNode, true, UpTo(1));
  if (shape_.is_plain_call() && Chance(30)) {
    StoreField(model().root, kNoNode, object);
    StoreField(model().setting, kNoNode, Expression(TypeOf(model().setting.type.kind), 1));
  } else {
    Element(Kind::kRef, parameters_[ProgramShape::kOwned], OwnIndex(0), object);
  }
}

void FunctionMaker::UseSubclass() {
  const Field& field = Any(model().values);
  const bool writes = Chance(50);
  const NodeId object = Reference(Sort::kNode, writes, 1);
  const NodeId fits = TestClass(object, *field.owner);
  const auto use = [&] {
    writes ? StoreField(field, object, Expression(TypeOf(field.type.kind), 1))
           : Keep(LoadField(field, object));
  };
  if (shape_.may_trap && Chance(15)) {
    Check(Trap::kClassCast, {fits, object});
    use();
  } else {
    When(fits, use);
  }
}

void FunctionMaker::StoreReference() {
  if (model().sorts.back() == Sort::kNodes && Chance(50)) {
    const NodeId array = Reference(Sort::kNodes, true, 1);
    Element(Kind::kRef, array, IndexInto(array),
            Chance(10) ? b_.Null() : Reference(Sort::kNode, true, 1));
  } else if (!model().links.empty()) {
    const auto& [field, sort, is_own] = Any(model().links);
    const NodeId object = Reference(Sort::kNode, true, 1);
    StoreField(field, object,
               model().has_nulls && Chance(15) ? b_.Null() : Reference(sort, is_own, 1));
  }
}

void FunctionMaker::UpdateObject() {
  const auto update = [&](Op op, const Field& field, std::vector<NodeId> inputs) {
    if (op == kCompareExchangeField) {
      inputs.push_back(Chance(50) ? LoadField(field, inputs[0]) : inputs.back());
    }
    if (!field.is_static) NotNull(inputs[0]);
    return b_.Fixed(op, TypeOf(field.type.kind), inputs, ToPayload(field));
  };
  const auto number = [&](const Field& field) { return Expression(TypeOf(field.type.kind), 1); };
  const Op on_elements = Any(shape_.atomics);
  const Op op = on_elements == kFetchAdd   ? kFetchAddField
                : on_elements == kExchange ? kExchangeField
                                           : kCompareExchangeField;
  if (op != kFetchAddField && !model().links.empty() && Chance(50)) {
    const auto& [field, sort, is_own] = Any(model().links);
    const NodeId old =
        update(op, field, {Reference(Sort::kNode, true, 1), Reference(sort, is_own, 1)});
    Keep(OrElse(old, sort, is_own), sort, is_own);
  } else if (Chance(50)) {
    const Field& field = model().values[0];
    const NodeId old = update(op, field, {Reference(Sort::kNode, true, 1), number(field)});
    if (Chance(60)) Keep(old);
  } else if (Chance(70)) {
    update(kFetchAddField, model().hits, {Reference(Sort::kNode, false, 1), number(model().hits)});
  } else {
    update(kFetchAddField, model().total, {number(model().total)});
  }
}

}  // namespace sunda::sir
