#include "graph/tests/support.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <fstream>
#include <limits>
#include <span>
#include <string>
#include <vector>

#include "absl/strings/str_format.h"
#include "base/check.h"
#include "graph/evaluate.h"
#include "graph/signature.h"

namespace sunda {
namespace {

template <typename Float>
std::vector<Value> FloatEdges(Value (*make)(Float)) {
  using Limits = std::numeric_limits<Float>;
  std::vector<Float> magnitudes = {0, 1.5, 2.5, 3, 10, Limits::infinity(), Limits::quiet_NaN()};
  for (const Float x :
       std::initializer_list<Float>{Limits::denorm_min(), Limits::min(), 0.5, 1, 2, 0x1p24, 0x1p31,
                                    0x1p53, 0x1p63, Limits::max()}) {
    magnitudes.insert(magnitudes.end(),
                      {std::nextafter(x, Float{0}), x, std::nextafter(x, Limits::max())});
  }
  std::vector<Value> values;
  for (const Float x : magnitudes) values.insert(values.end(), {make(x), make(-x)});
  return values;
}

double AsDouble(Type type, Value value) { return type == Type::kF32 ? value.f32() : value.f64(); }

}  // namespace

std::vector<Value> EdgeValues(Type type) {
  if (type == Type::kBool) return {Value::Bool(false), Value::Bool(true)};
  if (type == Type::kF32) return FloatEdges(Value::F32);
  if (type == Type::kF64) return FloatEdges(Value::F64);
  std::vector<Value> values;
  for (const int bit : {0, 2, 5, 6, 7, 8, 15, 16, 24, 30, 31, 32, 53, 62, 63}) {
    if (bit >= BitWidth(type)) break;
    const uint64_t power = uint64_t{1} << bit;
    for (const uint64_t x : {power - 1, power, power + 1}) {
      values.insert(values.end(),
                    {Value::Stored(KindOf(type), x), Value::Stored(KindOf(type), -x)});
    }
  }
  return values;
}

Value RandomValue(Type type, Random& random) {
  static const std::array by_type = {EdgeValues(Type::kI32), EdgeValues(Type::kI64),
                                     EdgeValues(Type::kF32), EdgeValues(Type::kF64)};
  if (type == Type::kBool) return Value::Bool(random() % 2 == 0);
  const std::vector<Value>& edges = by_type[static_cast<int>(type) - static_cast<int>(Type::kI32)];
  const int small = static_cast<int>(random() % 41) - 20;
  switch (random() % 4) {
    case 0: return Pick(edges, random);
    case 1: return Value::Stored(KindOf(type), random());
    default:
      if (IsInteger(type)) return Value::I32(small);
      return Evaluate(Op::kDiv, type, type,
                      Evaluate(Op::kConvert, type, Type::kI32, Value::I32(small)),
                      Evaluate(Op::kConvert, type, Type::kI32, Value::I32(4)));
  }
}

bool SameValue(Type type, Value a, Value b) {
  return a == b ||
         (IsFloat(type) && std::isnan(AsDouble(type, a)) && std::isnan(AsDouble(type, b)));
}

std::string Show(Type type, Value value) {
  if (!IsFloat(type)) return std::to_string(value.i64());
  return absl::StrFormat("%.17g", AsDouble(type, value));
}

std::string ReadData(const std::string& path) {
  std::string text;
  std::ifstream file(path, std::ios::binary);
  std::getline(file, text, '\0');
  SUNDA_CHECK(!text.empty());
  return text;
}

std::vector<Overload> OverloadsWith(Trait trait) {
  constexpr Type kTypes[] = {Type::kBool, Type::kI32, Type::kI64, Type::kF32, Type::kF64};
  std::vector<Overload> overloads;
  for (const OpInfo& info : kOpTable) {
    const auto op = static_cast<Op>(&info - kOpTable);
    if (!Has(op, trait)) continue;
    for (const Type operand : kTypes) {
      for (const Type result : kTypes) {
        const Typing typing = TypingOf({}, {.op = op, .type = result}, operand);
        if (Admits(op, operand, result) && typing.result == result &&
            typing.inputs[IsOperand(op, 0) ? 0 : 1] == operand) {
          overloads.push_back({op, result, typing.inputs});
        }
      }
    }
  }
  return overloads;
}

void PureRunner::RunBlock(BlockId block, std::span<const Value> arguments) {
  const auto input = [&](NodeId id) { return id == kNoNode ? Value{} : values_[id]; };
  for (const NodeId id : schedule_.nodes(block)) {
    const Node& node = graph_[id];
    if (node.op == Op::kConstant) values_[id] = node.value();
    if (node.op == Op::kParam) values_[id] = arguments[node.index()];
    if (Has(node.op, kArithmetic)) {
      values_[id] = Evaluate(node.op, node.type, graph_[node.in[0]].type, input(node.in[0]),
                             input(node.in[1]), input(node.in[2]));
    }
  }
}

Value PureRunner::Run(std::span<const Value> arguments) {
  std::vector<Value> incoming;
  for (BlockId block = 0;;) {
    RunBlock(block, arguments);
    const Node& last = graph_.terminator(block);
    if (last.op == Op::kReturn) return values_[last.in[0]];
    const int way = last.op == Op::kIf && values_[last.in[0]].bits == 0 ? 1 : 0;
    const uint32_t phi_index = graph_.block(block).phi_index[way];
    block = graph_.block(block).successors[way];
    const NodeId first = graph_.block(block).begin;
    incoming.clear();
    for (NodeId phi = first; graph_[phi].op == Op::kPhi; ++phi) {
      incoming.push_back(values_[graph_.inputs(phi)[phi_index]]);
    }
    std::ranges::copy(incoming, values_.begin() + first);
  }
}

}  // namespace sunda
