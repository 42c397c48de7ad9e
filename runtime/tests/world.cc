#include "runtime/tests/world.h"

#include <deque>
#include <unordered_map>

#include "runtime/discovery.h"

namespace sunda {

World::World(TestProgram& program, const char* setup, int items, size_t max_copied_bytes)
    : program_(program), items_(items) {
  host.max_copied_bytes = max_copied_bytes;
  for (const char* type : {"Refs", "Refs", "Longs"}) {
    arguments.push_back(host.NewArray(program.ClassNamed(type), {{Value::I32(items)}}).value);
  }
  Interpret(setup);
}

void World::Interpret(const char* kernel) {
  Launch(*Must(ExternalMethod::Install(program_, program_.Find(kernel), Must(OpenDevice("interp")),
                                       {.dimensions = 1})));
}

Outcome World::Launch(ExternalMethod& method) {
  const size_t handles = host.handle_count();
  const Outcome outcome = Must(method.Launch(host, arguments, {items_, 1, 1}));
  EXPECT_EQ(outcome.threw() ? host.ExceptionOf(outcome.exception).ToString() : "", "");
  EXPECT_EQ(outcome.interruption, absl::OkStatus());
  EXPECT_EQ(host.handle_count(), handles);
  return outcome;
}

std::vector<uint64_t> World::Describe() {
  std::vector<uint64_t> words;
  std::deque<Value> unvisited;
  std::unordered_map<size_t, uint64_t> numbers;
  const auto add = [&](Kind kind, Value value) {
    if (kind != Kind::kRef || value.bits == 0) {
      words.push_back(value.bits);
      return;
    }
    const auto [entry, is_new] = numbers.try_emplace(host.IdentityHash(value), numbers.size() + 1);
    words.push_back(entry->second);
    if (is_new) {
      unvisited.push_back(value);
    } else {
      host.Release(value);
    }
  };
  const std::vector<const Field*> fields = program_.fields();
  for (const Value argument : arguments) add(Kind::kRef, host.Duplicate(argument));
  for (const Field* field : fields) {
    if (field->is_static) add(field->type.kind, host.LoadStatic(*field));
  }
  for (; !unvisited.empty(); unvisited.pop_front()) {
    const Value object = unvisited.front();
    const Class& type = host.ClassOf(object);
    words.push_back(ToPayload(type));
    for (const Field* field : fields) {
      if (field->is_static || !type.HasFieldsOf(field->owner)) continue;
      add(field->type.kind, host.LoadField(object, *field));
    }
    const int32_t length = type.element == Kind::kVoid ? 0 : host.Length(object);
    words.push_back(length);
    for (int32_t i = 0; i < length; ++i) {
      add(type.element, host.LoadElement(object, i, type.element));
    }
    host.Release(object);
  }
  return words;
}

}  // namespace sunda
