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
#include "tests/sir/random_nests.h"

namespace sunda::sir {
namespace {

using enum Kind;

constexpr uint64_t kSeedsPerNest = 5;

// A program favours a random share of the ops, so that rare pairs of them meet.
void ChooseOps(bool only_32_bits, ProgramShape& shape, Random& random) {
  static const std::vector<Overload> arithmetic = OverloadsWith(kArithmetic);
  static const std::vector<Overload> snippets = OverloadsWith(kSnippet);
  const auto fits = [&](const Overload& o) {
    return !only_32_bits || (!Is64Bit(o.result) && !Is64Bit(o.inputs.back()));
  };
  const int share = Pick(std::array{15, 50, 100}, random);
  for (const Overload& o : arithmetic) {
    if (!fits(o)) continue;
    shape.arithmetic.push_back(&o);
    if (o.op == Op::kAdd) shape.numbers.push_back(o.result);
    if (o.op == Op::kAdd || o.op == Op::kLt || Chance(share, random)) shape.overloads.push_back(&o);
  }
  while (Chance(20, random)) {
    const Overload& snippet = snippets[random() % snippets.size()];
    if (fits(snippet)) shape.overloads.insert(shape.overloads.end(), 1 + share / 25, &snippet);
  }
  shape.idioms = Pick(std::array{0, 5, 15, 40}, random) / (shape.is_dense ? 4 : 1);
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
  add({kAssign, kStore}, shape.is_dense ? 60 : 85, shape.is_dense ? 3 : 8);
  add({kCompute}, shape.is_dense ? 20 : 85, shape.is_dense ? 2 : 20);
  add({kBranch, kLoop, kCall}, shape.is_regular ? 65 : 85, 5);
  add({kChoose, kCheckBound, kTestTwice}, shape.is_dense ? 15 : 40, 4);
  add({kCrowd}, 12, 2);
  add({kBreak}, 70, 3);
  add({kLeaveDevice}, shape.is_dense ? 80 : 20, shape.is_regular ? 1 : 4);
  add({kFail}, shape.may_throw ? 100 : 20, shape.is_regular ? 1 : 4);
  add({kUpdate}, shape.atomics.empty() ? 0 : 100, 4);
  if (shape.objects == nullptr) return actions;
  add({kFollow, kAllocate, kObserve}, 85, 4);
  add({kUseSubclass, kStoreReference, kStoreValue, kCount, kEscape}, 55, 4);
  return actions;
}

ProgramShape RandomShape(int dimensions, bool only_32_bits, Random& random) {
  ProgramShape shape{.is_dense = Chance(35, random)};
  shape.is_regular = !shape.is_dense && dimensions > 0 && Chance(60, random);
  ChooseOps(only_32_bits, shape, random);
  if (!shape.is_regular) {
    shape.stride = Pick(std::array{1, 1, 1, 2, 3, 4}, random);
    shape.may_throw = Chance(25, random);
    shape.may_recurse = Chance(35, random);
  }
  shape.may_trap = Chance(shape.is_dense || shape.is_regular ? 10 : 30, random);
  if (Chance(25, random)) shape.atomics = {Op::kFetchAdd};
  if (!shape.is_regular && Chance(8, random)) {
    shape.atomics = {Op::kFetchAdd, Op::kExchange, Op::kCompareExchange};
  }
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
    if (Chance(40, random)) add(array, dimensions == 0 ? Chance(50, random) : is_owned);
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

// Arrays of one role may be the same. In a plain call any may be, or may start within another.
Argument RandomArray(const ProgramShape& shape, const Sizes& sizes,
                     const std::vector<Argument>& earlier, Random& random) {
  constexpr size_t kMaxSkipped = 3;
  const size_t index = earlier.size();
  if (shape.may_trap && Chance(2, random)) return {};
  for (size_t other = shape.first_array; other < index; ++other) {
    if (earlier[other].elements && shape.parameters[other] == shape.parameters[index] &&
        (shape.is_plain_call() || shape.is_owned[other] == shape.is_owned[index]) &&
        Chance(30, random)) {
      const bool may_skip = shape.is_plain_call() && earlier[other].elements->size() > kMaxSkipped;
      return {.same_as = other, .skipped = may_skip ? random() % (kMaxSkipped + 1) : 0};
    }
  }
  const size_t items = sizes.items();
  size_t length = shape.is_owned[index] && !shape.is_plain_call()
                      ? items * shape.stride
                      : 2 * items + ProgramShape::kSharedSlack + kMaxSkipped;
  if (shape.may_trap && Chance(10, random)) {
    length -= Chance(50, random) ? 1 : 1 + random() % length;
  } else if (Chance(25, random)) {
    length += random() % 9;
  }
  Elements elements(length);
  for (Value& element : elements) element = RandomStored(shape.parameters[index].element, random);
  return {.elements = std::move(elements)};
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

Sizes RandomSizes(const ProgramShape& shape, Random& random) {
  constexpr std::array kWidths = {1, 3, 8, 13, 16, 17, 31, 37, 45, 67};
  const size_t dimensions = shape.parameters.size() - shape.first_index;
  const bool is_slow = shape.objects != nullptr && (shape.is_dense || dimensions > 1);
  Sizes sizes{.small = static_cast<int>(random() % 12)};
  if (dimensions > 0) {
    sizes.extent[0] = kWidths[is_slow            ? random() % 6
                              : shape.is_regular ? 4 + random() % 6
                                                 : random() % 10];
  }
  for (size_t i = 1; i < dimensions; ++i) {
    sizes.extent[i] = Pick(std::array{1, 2, 2, 3 - static_cast<int>(i - 1)}, random);
  }
  // Enough for several threads, constant arguments and a full arena. What follows a throw is slow
  // to check.
  if (dimensions == 1 && !shape.may_trap && !shape.may_throw && Chance(1, random)) {
    sizes.extent[0] = 1100;
  }
  // With one dimension, any will do as a divisor.
  sizes.width = dimensions == 1 && Chance(70, random) ? Pick(std::array{1, 5, 16, 19}, random)
                                                      : sizes.extent[0];
  return sizes;
}

// Launches of one method often keep their sizes, which the runtime may then take as constants. One
// that is larger by one is the hardest to tell from those that a variant was made for.
Sizes Varied(Sizes sizes, const ProgramShape& shape, Random& random) {
  if (Chance(25, random) || sizes.items() > 1000) {
    return Chance(50, random) ? RandomSizes(shape, random) : sizes;
  }
  if (Chance(25, random)) sizes.small = (sizes.small + 1) % 12;
  if (!shape.is_plain_call() && Chance(25, random)) {
    if (sizes.width == sizes.extent[0]++) ++sizes.width;
  }
  return sizes;
}

Invocation RandomInvocation(const Method& kernel, const ProgramShape& shape, const Sizes& sizes,
                            Random& random) {
  std::vector<Argument> arguments(ProgramShape::kCounters);
  arguments.insert(arguments.end(), {{.elements = Elements(ProgramShape::kCounterCount)},
                                     Number(sizes.width),
                                     Number(sizes.extent[1]),
                                     Number(sizes.small)});
  for (uint32_t i = ProgramShape::kFirstScalar; i < shape.first_index; ++i) {
    arguments.push_back(i < shape.first_array
                            ? Argument{RandomStored(shape.parameters[i].kind, random)}
                            : RandomArray(shape, sizes, arguments, random));
  }
  const auto dimensions = static_cast<int>(shape.parameters.size() - shape.first_index);
  return {&kernel, dimensions, sizes.extent, std::move(arguments)};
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
  if (Chance(35, random)) {
    settings += " inline_budget " + std::to_string(Pick(std::array{0, 0, 100, 400}, random));
  }
  if (Chance(25, random)) {
    settings += " warm_up_items " + std::to_string(Pick(std::array{1, 9, 40}, random));
  }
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

absl::StatusOr<Trial> MakeRandomProgram(uint64_t seed, int max_statements, int launches) {
  Random random(seed);
  if (seed % kSeedsPerNest == 3) return Trial::Read(RandomNest(launches, random), "nest.sir");
  const int dimensions = Pick(std::array{0, 0, 1, 1, 1, 1, 1, 1, 1, 2, 2, 3}, random);
  const bool only_32_bits = Chance(50, random);  // The CPU then takes 16 or 32 items at a time.
  ProgramShape shape = RandomShape(dimensions, only_32_bits, random);
  const std::unique_ptr<ObjectModel> model = Chance(shape.is_dense     ? 95
                                                    : shape.is_regular ? 5
                                                                       : 30,
                                                    random)
                                                 ? RandomObjectModel(shape, only_32_bits, random)
                                                 : nullptr;
  shape.objects = model.get();
  shape.actions = RandomActions(shape, random);
  shape.sizes = RandomSizes(shape, random);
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

  std::string settings = RandomSettings(random);
  std::vector<Invocation> invocations;
  for (Sizes sizes = shape.sizes; std::ssize(invocations) < launches;
       sizes = Varied(sizes, shape, random)) {
    invocations.push_back(RandomInvocation(kernel, shape, sizes, random));
    if (model != nullptr) VaryObjects(invocations.back(), shape, makers, random);
  }
  return Trial::Make(PrintText(functions, functions.order), std::move(settings),
                     std::move(invocations));
}

}  // namespace sunda::sir
