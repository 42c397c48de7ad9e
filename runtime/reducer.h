// What a reduction computes: a value for each index, and an associative operator on such values.
//
// A value is one or more words, such as a sum and its compensation, so that it needs no object.
// Since a method has one result, the two functions are given as code that writes graph. It mostly
// calls the client's methods. The mean of the positive elements, as a sum and a count:
//
//   Reducer mean = {.name = "mean",
//                   .parameters = {{Kind::kRef, Kind::kF64}},
//                   .words = {Kind::kF64, Kind::kI32},
//                   .is_commutative = true};
//   mean.item = [&](ReducerWriter& out, NodeId index) -> Words {
//     Builder& b = out.builder();
//     const NodeId x = out.Call(element_at, {{b.Param(0), index}});
//     out.SkipUnless(b.Compare(Op::kLt, b.F64(0), x));
//     return {x, b.I32(1)};
//   };
//   mean.combine = [](ReducerWriter& out, const Words& x, const Words& y) -> Words {
//     Builder& b = out.builder();
//     return {b.Binary(Op::kAdd, x[0], y[0]), b.Binary(Op::kAdd, x[1], y[1])};
//   };

#ifndef SUNDA_RUNTIME_REDUCER_H_
#define SUNDA_RUNTIME_REDUCER_H_

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "graph/builder.h"
#include "graph/symbols.h"

namespace sunda {

using Words = std::vector<NodeId>;

// Writes into a method's own graph, whose first Params are the reduction's arguments. Code may
// branch and loop, and must end with a block open.
class ReducerWriter {
 public:
  ReducerWriter(Builder& builder, std::optional<Label> skip, std::optional<Label> handler)
      : builder_(builder), skip_(skip), handler_(handler) {}

  // For all but the ops that can throw.
  Builder& builder() { return builder_; }

  // Builder::Fixed, for those.
  NodeId Throwing(Op op, Type type, Builder::Nodes inputs, uint64_t payload);
  NodeId Call(const Method& method, Builder::Nodes arguments) {
    return Throwing(Op::kCall, TypeOf(method.result.kind), arguments, ToPayload(method));
  }
  NodeId CallVirtual(const Method& method, Builder::Nodes arguments) {
    return Throwing(Op::kCallVirtual, TypeOf(method.result.kind), arguments, ToPayload(method));
  }

  // Only in an item, and outside any loop of its own: it has no value unless the condition holds.
  void SkipUnless(NodeId condition);

 private:
  Builder& builder_;
  std::optional<Label> skip_;
  std::optional<Label> handler_;
};

struct Reducer {
  // From methods: `item(arguments..., index)` gives a value, `combine(x, y)` or
  // `combine(arguments..., x, y)` joins two, and `filter(arguments..., index)`, if there is one,
  // gives zero for an index that is to have none. kInvalidArgument if their types do not agree.
  static absl::StatusOr<Reducer> Of(const Method& item, const Method& combine,
                                    const Method* filter = nullptr);

  std::string name;                  // As messages and stack traces show it.
  std::vector<Declared> parameters;  // Without the index.
  std::vector<Kind> words;           // Each is kI32, kI64, kF32, kF64 or kRef.

  // Both are used only while the reduction is being installed.
  std::function<Words(ReducerWriter&, NodeId index)> item;
  // `x` comes from lower indices than `y`, unless it is commutative.
  std::function<Words(ReducerWriter&, const Words& x, const Words& y)> combine;

  // Lets neighbouring threads take neighbouring indices, which is several times as fast on arrays.
  bool is_commutative = false;

  // The class that Host::NewArray is to be given for an array of a word's kind, of kI32, or of any
  // reference. Only a host that takes any Class, as PlainHost does, can do without.
  std::function<const Class&(Kind element)> array_class;
};

}  // namespace sunda

#endif  // SUNDA_RUNTIME_REDUCER_H_
