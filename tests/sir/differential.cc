#include "tests/sir/differential.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_format.h"
#include "base/check.h"
#include "base/status.h"
#include "graph/tests/support.h"
#include "runtime/discovery.h"
#include "runtime/interpreter.h"
#include "tests/selected_device.h"

namespace sunda {
namespace {

std::string Describe(const Observation& observation) {
  return observation.exception ? observation.exception->ToString() : "no exception";
}

}  // namespace

std::vector<std::shared_ptr<Device>> OpenAllDevices() {
  if (const char* selected = SelectedDevice()) return {OpenDevice(selected).value()};
  std::vector<std::shared_ptr<Device>> devices;
  for (const DeviceInfo& info : ListDevices()) {
    // A simulator is built with the tests, so it has no excuse.
    if (info.is_available || info.is_simulator) devices.push_back(OpenDevice(info.name).value());
  }
  return devices;
}

LiveArguments::LiveArguments(const Invocation& invocation) : invocation_(invocation) {
  const auto page = static_cast<size_t>(getpagesize());
  for (const Argument& argument : invocation.arguments) {
    const Kind kind = invocation.method->parameters[values_.size()].element;
    if (!argument.elements) {
      values_.push_back(argument.same_as ? values_[*argument.same_as] : argument.scalar);
      continue;
    }
    const size_t bytes = argument.elements->size() * SizeOf(kind);
    const size_t usable = (bytes / page + 1) * page;
    auto* const start = static_cast<std::byte*>(
        mmap(nullptr, usable + page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    SUNDA_CHECK(mprotect(start, usable, PROT_READ | PROT_WRITE) == 0);
    mappings_.emplace_back(start, usable + page);
    const Value array = host_.Wrap(kind, start + usable - bytes, argument.elements->size()).value();
    for (int32_t index = 0; const Value element : *argument.elements) {
      host_.StoreElement(array, index++, kind, element);
    }
    values_.push_back(array);
  }
}

LiveArguments::~LiveArguments() {
  for (const std::span<std::byte> mapping : mappings_) munmap(mapping.data(), mapping.size());
}

std::vector<Elements> LiveArguments::ReadArrays() {
  std::vector<Elements> arrays(values_.size());
  for (size_t i = 0; i < arrays.size(); ++i) {
    arrays[i] = invocation_.arguments[i].elements.value_or(Elements{});
    for (int32_t index = 0; Value & element : arrays[i]) {
      element = host_.LoadElement(values_[i], index++, invocation_.method->parameters[i].element);
    }
  }
  return arrays;
}

absl::StatusOr<Observation> Observe(ExternalMethod& method, const Invocation& invocation) {
  LiveArguments live(invocation);
  SUNDA_ASSIGN_OR_RETURN(const Outcome outcome,
                         method.Launch(live.host(), live.values(), invocation.extent));
  Observation observation{outcome.result, std::nullopt, live.ReadArrays(), outcome.host_items};
  if (outcome.threw()) observation.exception = live.host().ExceptionOf(outcome.exception);
  return observation;
}

Reference::Reference(Program& program, const Invocation& invocation) : method_(*invocation.method) {
  LiveArguments live(invocation);
  Interpreter interpreter(program, live.host());
  const auto [width, height, depth] = invocation.extent;
  std::vector<Elements> before;
  for (int item = 0; item < width * height * depth; ++item) {
    std::vector<Value> arguments = live.values();
    for (const int index : {item % width, item / width % height, item / width / height}) {
      if (arguments.size() < method_.parameters.size()) arguments.push_back(Value::I32(index));
    }
    const Completion completion = interpreter.Run(method_, arguments);
    if (expected_.exception) {
      std::vector<Elements> after = live.ReadArrays();
      std::vector<Write>& writes = later_items_.emplace_back();
      for (size_t a = 0; a < after.size(); ++a) {
        for (size_t i = 0; i < after[a].size(); ++i) {
          if (!Shows(before, {a, i, after[a][i]})) writes.push_back({a, i, after[a][i]});
        }
      }
      before = std::move(after);
    } else if (completion.threw()) {
      expected_.exception = live.host().ExceptionOf(completion.exception);
      expected_.arrays = before = live.ReadArrays();
    } else if (invocation.dimensions == 0) {
      expected_.result = completion.value;
    }
  }
  if (!expected_.exception) expected_.arrays = live.ReadArrays();
}

bool Reference::Shows(const std::vector<Elements>& arrays, const Write& write) const {
  return SameValue(TypeOf(method_.parameters[write.argument].element),
                   arrays[write.argument][write.index], write.value);
}

std::string Reference::Objection(const Observation& actual) const {
  if (Describe(actual) != Describe(expected_)) {
    return "got " + Describe(actual) + "\ninstead of " + Describe(expected_);
  }
  const Type result = TypeOf(method_.result.kind);
  if (!actual.exception && !SameValue(result, actual.result, expected_.result)) {
    return "the result is " + Show(result, actual.result) + ", not " +
           Show(result, expected_.result);
  }

  std::vector<Elements> allowed = expected_.arrays;
  for (const std::vector<Write>& writes : later_items_) {
    if (!std::ranges::all_of(writes, [&](const Write& w) { return Shows(actual.arrays, w); })) {
      continue;
    }
    for (const Write& write : writes) allowed[write.argument][write.index] = write.value;
  }
  for (size_t a = 0; a < allowed.size(); ++a) {
    const Type type = TypeOf(method_.parameters[a].element);
    for (size_t i = 0; i < allowed[a].size(); ++i) {
      if (Shows(actual.arrays, {a, i, allowed[a][i]})) continue;
      return absl::StrFormat("$%d[%d] is %s, not %s", a, i, Show(type, actual.arrays[a][i]),
                             Show(type, allowed[a][i]));
    }
  }
  return "";
}

}  // namespace sunda
