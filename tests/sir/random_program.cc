#include "tests/sir/random_program.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <initializer_list>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "graph/program.h"
#include "graph/tests/support.h"
#include "graph/text.h"
#include "tests/sir/invocation.h"
#include "tests/sir/random_function.h"
#include "tests/sir/random_heap.h"

namespace sunda {
namespace {

using enum Kind;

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

// Each program leaves some out and favours others, so that rare runs of them occur.
std::vector<Action> RandomActions(const ProgramShape& shape, Random& random) {
  using enum Action;
  std::vector<Action> actions = {kAssign};
  const auto add = [&](std::initializer_list<Action> some, int percent, int weight) {
    for (const Action action : some) {
      if (Chance(percent, random)) actions.insert(actions.end(), 1 + random() % weight, action);
    }
  };
  add({kAssign, kStore}, shape.is_dense ? 60 : 100, shape.is_dense ? 3 : 12);
  add({kBranch, kLoop, kCall}, 85, 5);
  add({kBreak}, 70, 3);
  add({kLeaveDevice}, shape.is_dense ? 80 : 25, 4);
  add({kFail}, shape.may_throw ? 100 : 25, 4);
  add({kUpdate}, shape.atomics.empty() ? 0 : 100, 4);
  if (shape.objects == nullptr) return actions;
  add({kFollow, kAllocate, kObserve}, 85, 4);
  add({kUseSubclass, kStoreReference, kStoreValue, kCount, kEscape}, 55, 4);
  return actions;
}

ProgramShape RandomShape(int dimensions, bool only_32_bits, Random& random) {
  ProgramShape shape{.stride = Pick(std::array{1, 1, 1, 2, 3, 4}, random),
                     .overloads = RandomOverloads(only_32_bits, random),
                     .may_throw = Chance(25, random),
                     .is_dense = Chance(60, random),
                     .may_recurse = Chance(35, random)};
  shape.may_trap = Chance(shape.is_dense ? 10 : 30, random);
  if (Chance(25, random)) shape.atomics = {Op::kFetchAdd};
  if (Chance(8, random)) shape.atomics = {Op::kFetchAdd, Op::kExchange, Op::kCompareExchange};
  const int most = shape.is_dense ? 1 : 4;  // Of scalars, and of arrays.
  const auto add = [&](Declared type, bool is_owned) {
    shape.parameters.push_back(type);
    shape.is_owned.push_back(is_owned);
  };
  for (const Kind element : {kVoid, kVoid, kRef, kRef}) add({kRef, element}, false);
  add({kRef, only_32_bits ? kI32 : kI64}, false);
  while (shape.parameters.size() < ProgramShape::kFirstScalar) add({kI32}, false);
  for (uint64_t count = random() % most; count > 0; --count) {
    add({RandomKind(only_32_bits, random)}, false);
  }
  shape.first_array = shape.parameters.size();
  for (uint64_t count = 1 + random() % most; count > 0; --count) {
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

Argument Number(uint64_t value) { return {Value::I32(static_cast<int32_t>(value))}; }

// Later launches may have classes that the kernel was not compiled for.
void VaryObjects(Invocation& invocation, const ProgramShape& shape, const HeapMakers& makers,
                 Random& random) {
  const auto seed = [&] { return Number(random() % 10'000); };
  const auto classes = [&] { return Number(1 + random() % shape.objects->classes.size()); };
  const auto nodes = [&](uint64_t count, uint64_t group) {
    return Argument{.maker = &makers.nodes,
                    .inputs = {{.same_as = 0}, seed(), classes(), Number(count), Number(group)}};
  };
  const auto [width, height, depth] = invocation.extent;
  const bool uses_owned =
      shape.objects->old_nodes > 0 || std::ranges::count(shape.actions, Action::kEscape) > 0;
  const uint64_t shared = 1 + random() % 6;
  invocation.arguments[ProgramShape::kSelf] = {.maker = &makers.self,
                                               .inputs = {seed(), classes()}};
  invocation.arguments[ProgramShape::kShared] = nodes(shared, shared);
  invocation.arguments[ProgramShape::kOwned] =
      nodes(uses_owned ? width * height * depth * shape.stride : 0, shape.stride);
}

// Launches of one method often keep their sizes, which the runtime may then take as constants.
void Vary(Invocation& invocation, const ProgramShape& shape, Random& random) {
  std::vector<Argument>& arguments = invocation.arguments;
  if (arguments.empty() || Chance(40, random)) {
    constexpr std::array kWidths = {1, 3, 8, 13, 16, 17, 31, 37, 67, 101};
    const bool is_slow = shape.objects != nullptr && (shape.is_dense || invocation.dimensions > 1);
    for (int i = 0; i < invocation.dimensions; ++i) {
      invocation.extent[i] = i > 0 ? Pick(std::array{1, 2, 3}, random)
                                   : kWidths[random() % (is_slow ? 6 : kWidths.size())];
    }
    // Enough for several threads, constant arguments and a full arena. What follows a throw is slow
    // to check.
    if (invocation.dimensions == 1 && !shape.may_trap && !shape.may_throw && Chance(1, random)) {
      invocation.extent[0] = 1100;
    }
    const int width = invocation.dimensions == 1 && Chance(70, random)
                          ? Pick(std::array{1, 5, 16, 19}, random)  // Any will do as a divisor.
                          : invocation.extent[0];
    arguments.assign(ProgramShape::kCounters, {});
    arguments.insert(arguments.end(), {{.elements = Elements(ProgramShape::kCounterCount)},
                                       Number(width),
                                       Number(invocation.extent[1]),
                                       Number(random() % 12)});
  }
  arguments.resize(ProgramShape::kFirstScalar);
  for (uint32_t i = ProgramShape::kFirstScalar; i < shape.first_index; ++i) {
    arguments.push_back(i < shape.first_array
                            ? Argument{RandomStored(shape.parameters[i].kind, random)}
                            : RandomArray(shape, invocation, random));
  }
}

// In the order that FunctionMaker needs.
std::vector<Method> RandomMethods(const ProgramShape& shape, bool only_32_bits, Random& random) {
  const auto result = [&]() -> Declared {
    return {shape.objects != nullptr && Chance(50, random) ? kRef
                                                           : RandomValueKind(only_32_bits, random)};
  };
  std::vector<Method> methods;
  if (shape.objects != nullptr && Chance(50, random)) {
    const Declared common = result();
    for (const Class& type : shape.objects->classes) {
      if (type.base != nullptr && Chance(25, random)) continue;
      methods.push_back({type.name + ".act", "", shape.parameters, common, &type});
    }
  }
  for (uint64_t count = random() % 3; count > 0; --count) {
    methods.push_back({"helper" + std::to_string(methods.size()), "", shape.parameters, result()});
  }
  methods.push_back(
      {"kernel", "", shape.parameters, shape.is_plain_call() ? result() : Declared{}});
  return methods;
}

std::string RandomSettings(Random& random) {
  std::string settings;
  if (Chance(35, random))
    settings += " inline_budget " + std::to_string(Pick(std::array{0, 0, 100, 400}, random));
  if (Chance(25, random))
    settings += " warm_up_items " + std::to_string(Pick(std::array{1, 9, 40}, random));
  if (Chance(30, random)) settings += " made_up_profile " + std::to_string(random() % 1000);
  return settings;
}

struct Functions final : Program {
  absl::StatusOr<const StructuredGraph*> Body(const Method& method) override {
    return &graphs.at(&method);
  }
  const Method* Dispatch(const Method& /*method*/, const Class& receiver) override {
    const auto own = std::ranges::find(methods, &receiver, &Method::owner);
    return own != methods.end() ? &*own : nullptr;
  }

  void Add(StructuredGraph graph) {
    order.push_back(&graph.method());
    graphs[order.back()] = std::move(graph);
  }

  std::vector<Method> methods;
  std::vector<const Method*> order;
  std::map<const Method*, StructuredGraph> graphs;
};

}  // namespace

RandomProgram MakeRandomProgram(uint64_t seed, int max_statements) {
  Random random(seed);
  const int dimensions = Pick(std::array{0, 0, 1, 1, 1, 1, 1, 2, 2, 3}, random);
  const bool only_32_bits = Chance(50, random);  // The CPU then takes 16 or 32 items at a time.
  ProgramShape shape = RandomShape(dimensions, only_32_bits, random);
  const std::unique_ptr<ObjectModel> model = Chance(shape.is_dense ? 95 : 30, random)
                                                 ? RandomObjectModel(shape, only_32_bits, random)
                                                 : nullptr;
  shape.objects = model.get();
  shape.actions = RandomActions(shape, random);
  const int statements = 1 + static_cast<int>(random() % max_statements);

  Functions functions;
  functions.methods = RandomMethods(shape, only_32_bits, random);
  const Method& kernel = functions.methods.back();
  for (const Method& method : functions.methods) {
    const int share = &method == &kernel ? statements : statements / 3 + 1;
    functions.Add(FunctionMaker(method, shape, functions.methods, share, random).Make());
  }
  const HeapMakers makers;
  if (model != nullptr) {
    functions.Add(makers.WriteNode(*model));
    functions.Add(makers.WriteSelf(*model));
    functions.Add(makers.WriteNodes(*model));
  }

  RandomProgram program{PrintText(functions, functions.order), RandomSettings(random)};
  Invocation invocation{&kernel, dimensions};
  for (int i = 0; i < 4; ++i) {
    Vary(invocation, shape, random);
    if (model != nullptr) VaryObjects(invocation, shape, makers, random);
    program.invocations.push_back(ToString(invocation));
  }
  return program;
}

}  // namespace sunda
