#include "runtime/reducer.h"

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <span>

#include "absl/strings/str_cat.h"
#include "base/check.h"

namespace sunda {
namespace {

// In a method's own graph, a parameter's node is its number.
Words AfterArguments(size_t count, const Words& more) {
  Words inputs(count);
  std::iota(inputs.begin(), inputs.end(), 0);
  inputs.insert(inputs.end(), more.begin(), more.end());
  return inputs;
}

bool HaveSameTypes(std::span<const Declared> a, std::span<const Declared> b) {
  return std::ranges::equal(
      a, b, [](Declared x, Declared y) { return TypeOf(x.kind) == TypeOf(y.kind); });
}

absl::Status Mismatch(const Method& method, const char* role, const std::string& what) {
  return absl::InvalidArgumentError(
      absl::StrCat(method.name, " cannot be a reduction's ", role, ": it must ", what));
}

}  // namespace

NodeId ReducerWriter::Throwing(Op op, Type type, Builder::Nodes inputs, uint64_t payload) {
  Builder& b = builder_;
  const NodeId node = b.Fixed(op, type, inputs, payload);
  if (!handler_) return node;
  const NodeId caught = b.Fixed(Op::kCatch, Type::kRef, {{node}});
  const Label next = b.NewLabel();
  b.If(b.Compare(Op::kEq, caught, b.Null()), next, {}, *handler_, {{caught}});
  b.Bind(next);
  return node;
}

void ReducerWriter::SkipUnless(NodeId condition) {
  SUNDA_CHECK(skip_.has_value());
  const Label next = builder_.NewLabel();
  builder_.If(condition, next, *skip_);
  builder_.Bind(next);
}

absl::StatusOr<Reducer> Reducer::Of(const Method& item, const Method& combine,
                                    const Method* filter) {
  const Type type = TypeOf(item.result.kind);
  if (type == Type::kVoid || item.parameters.empty() || item.parameters.back().kind != Kind::kI32) {
    return Mismatch(item, "item", "take an i32 index last, and return a value");
  }
  const size_t count = item.parameters.size() - 1;
  const size_t passed = combine.parameters.size() == 2 ? 0 : count;
  std::vector<Declared> expected = item.parameters;
  expected.resize(passed);
  expected.resize(passed + 2, item.result);
  if (TypeOf(combine.result.kind) != type || !HaveSameTypes(combine.parameters, expected)) {
    return Mismatch(
        combine, "operator",
        absl::StrCat("take two ", std::string(NameOf(type)),
                     " values, alone or after the arguments of ", item.name, ", and return one"));
  }
  if (filter != nullptr && (TypeOf(filter->result.kind) != Type::kI32 ||
                            !HaveSameTypes(filter->parameters, item.parameters))) {
    return Mismatch(*filter, "filter",
                    absl::StrCat("have the parameters of ", item.name, ", and return a boolean"));
  }

  Reducer reducer = {
      item.name, {item.parameters.begin(), item.parameters.end() - 1}, {KindOf(type)}};
  reducer.item = [&item, filter, count](ReducerWriter& out, NodeId index) -> Words {
    const Words arguments = AfterArguments(count, {index});
    if (filter != nullptr) {
      const NodeId keeps = out.Call(*filter, arguments);
      out.SkipUnless(out.builder().Compare(Op::kNe, keeps, out.builder().I32(0)));
    }
    return {out.Call(item, arguments)};
  };
  reducer.combine = [&combine, passed](ReducerWriter& out, const Words& x, const Words& y) {
    return Words{out.Call(combine, AfterArguments(passed, {x[0], y[0]}))};
  };
  return reducer;
}

}  // namespace sunda
