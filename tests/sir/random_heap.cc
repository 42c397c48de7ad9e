#include "tests/sir/random_heap.h"

#include <algorithm>
#include <array>
#include <string>

#include "graph/builder.h"

namespace sunda::sir {
namespace {

using enum Op;

class HeapWriter : public Builder {
 public:
  using Builder::Builder;

  // Another number from 0 to 2^15 each time.
  NodeId Scramble(NodeId seed) {
    const NodeId product = Binary(kMul, Binary(kAdd, seed, I32(++salt_)), I32(0x2545F491));
    return Binary(kUShr, Binary(kMul, product, Binary(kOr, product, I32(1))), I32(17));
  }
  NodeId Below(NodeId limit, NodeId seed) { return Binary(kRem, Scramble(seed), limit); }
  NodeId Either(NodeId a, NodeId b, NodeId seed) {
    return Select(Compare(kEq, Below(I32(2), seed), I32(0)), a, b);
  }
  NodeId Number(Kind kind, NodeId seed) {
    const NodeId number =
        kind == Kind::kBoolean ? Below(I32(2), seed) : Binary(kSub, Scramble(seed), I32(9999));
    return TypeOf(kind) == Type::kI32 ? number : Floating(kConvert, TypeOf(kind), number);
  }

  NodeId Call(const Method& callee, NodeId seed, NodeId classes) {
    return Fixed(kCall, Type::kRef, {{Scramble(seed), classes}}, ToPayload(callee));
  }
  void Set(const Field& field, const std::vector<NodeId>& inputs) {
    Fixed(kStoreField, Type::kVoid, inputs, ToPayload(field));
  }
  void Set(Kind kind, NodeId array, NodeId index, NodeId value) {
    Fixed(kStore, Type::kVoid, {{array, index, value}}, ToPayload(Access{kind}));
  }
  NodeId NewArray(const Class& type, NodeId length) {
    return Fixed(kNewArray, Type::kRef, {{length}}, ToPayload(type));
  }

 private:
  int salt_ = 0;
};

}  // namespace

Kind RandomValueKind(bool only_32_bits, Random& random) {
  using enum Kind;
  return only_32_bits || Chance(50, random) ? Pick(std::array{kI32, kF32}, random)
                                            : Pick(std::array{kI64, kF64}, random);
}

Kind RandomKind(bool only_32_bits, Random& random) {
  using enum Kind;
  if (Chance(25, random)) return Pick(std::array{kBoolean, kI8, kU8, kI16, kU16}, random);
  return RandomValueKind(only_32_bits, random);
}

std::unique_ptr<ObjectModel> RandomObjectModel(const ProgramShape& shape, bool only_32_bits,
                                               Random& random) {
  auto model = std::make_unique<ObjectModel>();
  std::deque<Class>& classes = model->classes;
  const Class* node = &classes.emplace_back("Node");
  const auto any_class = [&] { return &classes[random() % classes.size()]; };
  for (uint64_t count = random() % 4; count > 0; --count) {
    classes.push_back({.name = "Node" + std::to_string(classes.size()), .base = any_class()});
  }
  model->numbers = {"Numbers", shape.parameters[shape.first_array].element};
  model->nodes = {"Nodes", Kind::kRef, node};
  model->sorts = {Sort::kNode};
  for (const Sort sort : {Sort::kNumbers, Sort::kNodes}) {
    if (Chance(40, random)) model->sorts.push_back(sort);
  }
  model->has_nulls = Chance(40, random);
  model->large_arrays = !shape.may_trap && Chance(20, random) ? 50 : 0;
  model->old_nodes = Pick(std::array{0, 0, 15, 50}, random);

  const auto integer = [&] {
    return Declared{only_32_bits || Chance(50, random) ? Kind::kI32 : Kind::kI64};
  };
  model->values.push_back({.name = "count", .type = integer(), .owner = node});
  for (uint64_t count = random() % (shape.is_dense ? 3 : 5); count > 0; --count) {
    model->values.push_back({.name = "value" + std::to_string(count),
                             .type = {RandomKind(only_32_bits, random)},
                             .is_volatile = Chance(3, random),
                             .owner = Chance(50, random) ? node : any_class()});
  }
  for (uint64_t count = random() % 4; count > 0; --count) {
    const Sort sort = Pick(model->sorts, random);
    const Kind element = sort == Sort::kNode    ? Kind::kVoid
                         : sort == Sort::kNodes ? Kind::kRef
                                                : model->numbers.element;
    model->links.push_back(
        {{.name = "link" + std::to_string(count), .type = {Kind::kRef, element}, .owner = node},
         sort,
         Chance(70, random)});
  }
  model->hits = {.name = "hits", .type = integer(), .owner = node};
  model->root = {"root", {Kind::kRef}, /*is_static=*/true};
  model->setting = {"setting", {RandomKind(only_32_bits, random)}, /*is_static=*/true};
  model->total = {"total", integer(), /*is_static=*/true};
  return model;
}

StructuredGraph HeapMakers::WriteNode(const ObjectModel& model) const {
  HeapWriter b(node);
  const NodeId seed = b.Param(0);
  const NodeId choice = b.Below(b.Param(1), seed);
  const Label made = b.NewLabel();
  for (int32_t number = 0; const Class& type : model.classes) {
    const Label chosen = b.NewLabel();
    const Label next = b.NewLabel();
    b.If(b.Compare(kEq, choice, b.I32(number++)), chosen,
         &type == &model.classes.back() ? chosen : next);
    b.Bind(chosen);
    const NodeId object = b.Fixed(kNew, Type::kRef, {}, ToPayload(type));
    for (const Field& field : model.values) {
      if (type.HasFieldsOf(field.owner)) b.Set(field, {object, b.Number(field.type.kind, seed)});
    }
    b.Goto(made, {{object}});
    b.Bind(next);
  }
  b.Bind(made);
  const NodeId object = b.merged(0);
  for (const auto& [field, sort, is_own] : model.links) {
    NodeId target = object;
    if (sort != Sort::kNode) {
      const Kind kind = field.type.element;
      const NodeId length = b.Binary(kAdd, b.Below(b.I32(3), seed), b.I32(1));
      target = b.NewArray(sort == Sort::kNodes ? model.nodes : model.numbers, length);
      b.Set(kind, target, b.Below(length, seed),
            kind == Kind::kRef ? object : b.Number(kind, seed));
    }
    b.Set(field, {object, model.has_nulls ? b.Either(target, b.Null(), seed) : target});
  }
  b.Return(object);
  return b.Finish();
}

StructuredGraph HeapMakers::WriteSelf(const ObjectModel& model) const {
  HeapWriter b(self);
  const NodeId seed = b.Param(0);
  const NodeId object = b.Call(node, seed, b.Param(1));
  const NodeId other = b.Call(node, seed, b.Param(1));
  for (const auto& [field, sort, is_own] : model.links) {
    if (sort == Sort::kNode) b.Set(field, {object, b.Either(object, other, seed)});
  }
  b.Set(model.root, {b.Either(object, other, seed)});
  b.Set(model.setting, {b.Number(model.setting.type.kind, seed)});
  b.Return(object);
  return b.Finish();
}

StructuredGraph HeapMakers::WriteNodes(const ObjectModel& model) const {
  HeapWriter b(nodes);
  const NodeId classes = b.Param(2);
  const NodeId count = b.Param(3);
  const NodeId array = b.NewArray(model.nodes, count);
  const BlockId loop = b.BeginLoop({{b.I32(0)}});
  const NodeId i = b.merged(0);
  const Label more = b.NewLabel();
  const Label done = b.NewLabel();
  b.If(b.Compare(kLt, i, count), more, done);
  b.Bind(more);
  const NodeId seed = b.Binary(kAdd, b.Param(1), b.Binary(kMul, i, b.I32(100)));
  const NodeId object = b.Call(node, seed, classes);
  b.Set(Kind::kRef, array, i, object);
  const NodeId first = b.Binary(kSub, i, b.Binary(kRem, i, b.Param(4)));
  const NodeId leader = b.Fixed(kLoad, Type::kRef, {{array, first}}, ToPayload(Access{Kind::kRef}));
  for (const auto& [field, sort, is_own] : model.links) {
    if (sort != Sort::kNode) continue;
    b.Set(field,
          {object, b.Either(leader, is_own ? b.Call(node, seed, classes) : b.Param(0), seed)});
  }
  b.Set(Kind::kRef, array, i, b.Either(object, b.Either(object, leader, seed), seed));
  b.EndLoop(loop, {{b.Binary(kAdd, i, b.I32(1))}});
  b.Bind(done);
  b.Return(array);
  return b.Finish();
}

}  // namespace sunda::sir
