#include "java/offload/jni/fused_kernel.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "base/check.h"
#include "graph/builder.h"

namespace sunda::offload {
namespace {

// `first` is the number of the step's first argument.
NodeId WriteCall(ReducerWriter& out, const Step& step, size_t first, const Words& operands) {
  Words inputs;
  for (size_t i = 0; i < step.argument_count; ++i) inputs.push_back(out.builder().Param(first + i));
  inputs.insert(inputs.end(), operands.begin(), operands.end());
  inputs.resize(step.method->parameters.size());
  return step.is_virtual ? out.CallVirtual(*step.method, inputs) : out.Call(*step.method, inputs);
}

// Knuth's two-sum: exactly what was lost when x + y was rounded to `sum`.
NodeId RoundingError(Builder& b, NodeId x, NodeId y, NodeId sum) {
  const NodeId taken = b.Binary(Op::kSub, sum, x);
  return b.Binary(Op::kAdd, b.Binary(Op::kSub, x, b.Binary(Op::kSub, sum, taken)),
                  b.Binary(Op::kSub, y, taken));
}

// The graph is one block. A lambda's class is initialized before its first call.
bool DoesNothingBut(const StructuredGraph& body, NodeId result) {
  for (NodeId id = 0; id < body.block(0).terminator(); ++id) {
    if (id != result && Has(body[id].op, kFixed) && body[id].op != Op::kInitialize) return false;
  }
  return true;
}

bool IsAssociativeAndCommutative(const Node& node) {
  switch (node.op) {
    case Op::kMin:
    case Op::kMax:
    case Op::kAnd:
    case Op::kOr:
    case Op::kXor: return true;
    case Op::kAdd:
    case Op::kMul: return IsInteger(node.type);
    default: return false;
  }
}

}  // namespace

FusedKernel::FusedKernel(Program& client, std::vector<Step> steps, Fold fold)
    : ForwardingProgram(client), steps_(std::move(steps)), fold_(fold), method_{.name = "Sunda"} {
  for (const Step& step : steps_) {
    const std::span<const Declared> own(step.method->parameters.data(), step.argument_count);
    method_.parameters.insert(method_.parameters.end(), own.begin(), own.end());
  }
  method_.parameters.push_back({Kind::kI32});
  if (!is_reduction()) body_ = WriteBody();
}

std::span<const Step> FusedKernel::item_steps() const {
  return std::span(steps_).first(steps_.size() - (fold_ == Fold::kOperator ? 1 : 0));
}

NodeId FusedKernel::WriteItem(ReducerWriter& out, NodeId index) const {
  Builder& b = out.builder();
  NodeId value = index;
  size_t first_argument = 0;
  for (const Step& step : item_steps()) {
    const NodeId result = WriteCall(out, step, first_argument, {value, index});
    first_argument += step.argument_count;
    if (step.method->result.kind == Kind::kBoolean) {
      out.SkipUnless(b.Compare(Op::kNe, result, b.I32(0)));
    } else {
      value = result;
    }
  }
  return value;
}

Words FusedKernel::WordsOf(Builder& b, NodeId value) const {
  switch (fold_) {
    case Fold::kNone:
    case Fold::kBuffer: break;
    case Fold::kOperator: return {value};
    case Fold::kCount: return {b.I32(1)};
    case Fold::kIntegerSum:
      return {b.I32(1),
              b.type(value) == Type::kI64 ? value : b.Floating(Op::kConvert, Type::kI64, value)};
    case Fold::kDoubleSum: return {b.I32(1), value, b.F64(0)};
  }
  SUNDA_UNREACHABLE();
}

Words FusedKernel::Combine(ReducerWriter& out, const Words& x, const Words& y) const {
  if (fold_ == Fold::kOperator) {
    const size_t first = method_.parameters.size() - 1 - steps_.back().argument_count;
    return {WriteCall(out, steps_.back(), first, {x[0], y[0]})};
  }
  Builder& b = out.builder();
  Words sums;
  for (size_t i = 0; i < x.size(); ++i) sums.push_back(b.Binary(Op::kAdd, x[i], y[i]));
  if (fold_ == Fold::kDoubleSum) {
    sums[2] = b.Binary(Op::kAdd, sums[2], RoundingError(b, x[1], y[1], sums[1]));
  }
  return sums;
}

StructuredGraph FusedKernel::WriteBody() const {
  Builder b(method_);
  b.SetLine(0);
  const Label done = b.NewLabel();
  ReducerWriter out(b, done, std::nullopt);
  WriteItem(out, b.Param(method_.parameters.size() - 1));
  b.Goto(done);
  b.Bind(done);
  b.Return();
  return b.Finish();
}

Reducer FusedKernel::AsReducer() const {
  Reducer reducer = {method_.name, {method_.parameters.begin(), method_.parameters.end() - 1}};
  switch (fold_) {
    case Fold::kNone:
    case Fold::kBuffer: SUNDA_UNREACHABLE();
    case Fold::kOperator: reducer.words = {steps_.back().method->result.kind}; break;
    case Fold::kCount: reducer.words = {Kind::kI32}; break;
    case Fold::kIntegerSum: reducer.words = {Kind::kI32, Kind::kI64}; break;
    case Fold::kDoubleSum: reducer.words = {Kind::kI32, Kind::kF64, Kind::kF64}; break;
  }
  reducer.item = [this](ReducerWriter& out, NodeId index) {
    return WordsOf(out.builder(), WriteItem(out, index));
  };
  reducer.combine = [this](ReducerWriter& out, const Words& x, const Words& y) {
    return Combine(out, x, y);
  };
  reducer.is_commutative = fold_ == Fold::kCount || fold_ == Fold::kIntegerSum;
  return reducer;
}

bool IsOrderFree(Program& program, const Method& method) {
  // A lambda's class calls the lambda's body, which may call Math.max.
  constexpr int kMaxCalls = 4;
  const Method* current = &method;
  for (int calls = 0; calls < kMaxCalls; ++calls) {
    const StructuredGraph* body = program.Body(*current).value_or(nullptr);
    if (body == nullptr || body->block_count() != 1) return false;
    const Node& end = body->terminator(0);
    if (end.op != Op::kReturn) return false;
    if (!DoesNothingBut(*body, end.in[0])) return false;
    const Node& result = (*body)[end.in[0]];
    // In a method's own graph, a parameter's node is its number.
    const size_t last = current->parameters.size() - 1;
    const auto [low, high] = std::minmax(result.in[0], result.in[1]);
    if (result.input_count != 2 || low != last - 1 || high != last) return false;
    if (result.op != Op::kCall) return IsAssociativeAndCommutative(result);
    current = &result.method();
  }
  return false;
}

}  // namespace sunda::offload
