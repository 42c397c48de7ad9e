#include "tests/sir/random_program.h"

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "graph/program.h"
#include "graph/tests/support.h"
#include "graph/text.h"
#include "tests/sir/invocation.h"
#include "tests/sir/random_function.h"

namespace sunda {
namespace {

using enum Kind;

Kind RandomValueKind(bool only_32_bits, Random& random) {
  return only_32_bits || Chance(50, random) ? Pick(std::array{kI32, kF32}, random)
                                            : Pick(std::array{kI64, kF64}, random);
}

Kind RandomKind(bool only_32_bits, Random& random) {
  if (Chance(25, random)) return Pick(std::array{kBoolean, kI8, kU8, kI16, kU16}, random);
  return RandomValueKind(only_32_bits, random);
}

// A program uses a random share of the ops, so that rare pairs of them meet.
std::vector<Overload> RandomOverloads(bool only_32_bits, Random& random) {
  std::vector<Overload> overloads = OverloadsWith(kArithmetic);
  if (Chance(20, random)) {
    for (const Overload& snippet : OverloadsWith(kSnippet)) overloads.push_back(snippet);
  }
  const int share = Pick(std::array{15, 50, 100}, random);
  std::erase_if(overloads, [&](const Overload& o) {
    if (only_32_bits && (Is64Bit(o.result) || Is64Bit(o.inputs.back()))) return true;
    return o.op != Op::kAdd && o.op != Op::kLt && !Chance(share, random);
  });
  return overloads;
}

ProgramShape RandomShape(int dimensions, bool only_32_bits, Random& random) {
  ProgramShape shape{.stride = Pick(std::array{1, 1, 1, 2, 3, 4}, random),
                     .may_trap = Chance(30, random),
                     .overloads = RandomOverloads(only_32_bits, random)};
  const auto add = [&](Declared type, bool is_owned) {
    shape.parameters.push_back(type);
    shape.is_owned.push_back(is_owned);
  };
  for (uint32_t i = 0; i < ProgramShape::kFirstScalar; ++i) add({kI32}, false);
  for (uint64_t count = random() % 4; count > 0; --count) {
    add({RandomKind(only_32_bits, random)}, false);
  }
  shape.first_array = shape.parameters.size();
  for (uint64_t count = 1 + random() % 4; count > 0; --count) {
    const Declared array{kRef, RandomKind(only_32_bits, random)};
    const bool is_owned = Chance(50, random);
    add(array, is_owned);
    if (Chance(40, random)) add(array, is_owned);
  }
  add({kRef, only_32_bits ? kI32 : kI64}, true);
  shape.first_index = shape.parameters.size();
  for (int i = 0; i < dimensions; ++i) add({kI32}, false);
  return shape;
}

Value RandomStored(Kind kind, Random& random) {
  return Value::Stored(kind,
                       RandomValue(TypeOf(kind), random).bits & (kind == kBoolean ? 1 : ~0ULL));
}

Argument RandomArray(const ProgramShape& shape, const Invocation& invocation, Random& random) {
  const size_t index = invocation.arguments.size();
  if (shape.may_trap && Chance(2, random)) return {};
  if (shape.parameters[index - 1] == shape.parameters[index] &&
      shape.is_owned[index - 1] == shape.is_owned[index] && Chance(30, random)) {
    return {.same_as = invocation.arguments.back().same_as.value_or(index - 1)};
  }
  const auto [width, height, depth] = invocation.extent;
  const size_t items = static_cast<size_t>(width) * height * depth;
  size_t length =
      shape.is_owned[index] ? items * shape.stride : 2 * items + ProgramShape::kSharedSlack;
  if (shape.may_trap && Chance(10, random)) length -= 1 + random() % length;
  Elements elements(length);
  for (Value& element : elements) element = RandomStored(shape.parameters[index].element, random);
  return {.elements = elements};
}

// Launches of one method often keep their sizes, which the runtime may then take as constants.
void Vary(Invocation& invocation, const ProgramShape& shape, Random& random) {
  if (invocation.arguments.empty() || Chance(40, random)) {
    for (int i = 0; i < invocation.dimensions; ++i) {
      invocation.extent[i] = i > 0 ? Pick(std::array{1, 2, 3}, random)
                                   : Pick(std::array{1, 3, 8, 13, 16, 17, 31, 37, 67, 101}, random);
    }
    const int width = invocation.dimensions == 1 && Chance(70, random)
                          ? Pick(std::array{1, 5, 16, 19}, random)  // Any will do as a divisor.
                          : invocation.extent[0];
    invocation.arguments = {{Value::I32(width)},
                            {Value::I32(invocation.extent[1])},
                            {Value::I32(static_cast<int32_t>(random() % 12))}};
  }
  invocation.arguments.resize(ProgramShape::kFirstScalar);
  for (uint32_t i = ProgramShape::kFirstScalar; i < shape.first_index; ++i) {
    invocation.arguments.push_back(i < shape.first_array
                                       ? Argument{RandomStored(shape.parameters[i].kind, random)}
                                       : RandomArray(shape, invocation, random));
  }
}

// Each may call those before it.
struct Functions final : Program {
  absl::StatusOr<const StructuredGraph*> Body(const Method& method) override {
    return &graphs[&method - methods.data()];
  }

  std::vector<Method> methods;
  std::vector<StructuredGraph> graphs;
};

}  // namespace

RandomProgram MakeRandomProgram(uint64_t seed, int max_statements) {
  Random random(seed);
  const int dimensions = Pick(std::array{0, 1, 1, 1, 1, 1, 2, 2, 3}, random);
  const bool only_32_bits = Chance(50, random);  // The CPU then takes 16 or 32 items at a time.
  const ProgramShape shape = RandomShape(dimensions, only_32_bits, random);
  const int statements = 1 + static_cast<int>(random() % max_statements);

  Functions functions;
  functions.methods.resize(1 + random() % 3);
  for (Method& method : functions.methods) {
    const size_t index = functions.graphs.size();
    const bool is_kernel = &method == &functions.methods.back();
    method = {
        .name = is_kernel ? "kernel" : "helper" + std::to_string(index),
        .parameters = shape.parameters,
        .result = {is_kernel && dimensions > 0 ? kVoid : RandomValueKind(only_32_bits, random)}};
    functions.graphs.push_back(MakeRandomFunction(method, shape, {functions.methods.data(), index},
                                                  is_kernel ? statements : statements / 4, random));
  }

  RandomProgram program{PrintText(functions, functions.methods.back())};
  Invocation invocation{&functions.methods.back(), dimensions};
  for (int i = 0; i < 4; ++i) {
    Vary(invocation, shape, random);
    program.invocations.push_back(ToString(invocation));
  }
  return program;
}

}  // namespace sunda
