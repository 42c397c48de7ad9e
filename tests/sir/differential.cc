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
#include "runtime/graph_device/graph_device.h"
#include "tests/selected_device.h"

namespace sunda::sir {
namespace {

constexpr std::pair<const char*, amd64::Level> kGraphDevices[] = {
    {"graph", amd64::Level::kAvx512},
    {"graph-avx2", amd64::Level::kAvx2},
};

std::string Describe(const Observation& observation) {
  return observation.exception ? observation.exception->ToString() : "no exception";
}

void MakeUpProfile(const TextProgram& program, uint32_t seed, Profile& profile) {
  Random random(seed);
  const uint64_t one_sided_percent = seed % 3 * 4;
  for (const Method* function : program.functions()) {
    const StructuredGraph* body = program.GraphOf(*function);
    for (NodeId id = 0; body != nullptr && id < body->node_count(); ++id) {
      const Node& node = (*body)[id];
      const bool is_deliberate =
          node.op == Op::kThrow ||
          (node.op == Op::kCheck && node.trap().trap == Trap::kDivisionByZero);
      if ((is_deliberate || node.op == Op::kCheck) && random() % 100 < (is_deliberate ? 90 : 5)) {
        profile.CountThrow({body, id}, Profile::kFrequentThrows);
      } else if (node.op == Op::kIf && random() % 100 < one_sided_percent) {
        profile.CountBranch({body, id}, random() % 2 == 0, Profile::kMinBranchCount);
      }
    }
  }
}

// Those of the last attempt, as far as it gets.
std::vector<std::string> PhasesOf(TextProgram& program, const Invocation& invocation,
                                  const Settings& settings, const Target& target) {
  std::vector<std::string> phases;
  LiveArguments live(program, invocation);
  const Launch sample{live.values(), invocation.extent, &live.host()};
  const auto note = [&](std::string_view phase, const StructuredGraph& /*graph*/) {
    if (phase == "inline") phases.clear();
    phases.emplace_back(phase);
  };
  Compile(program, *invocation.method, target,
          {.dimensions = invocation.dimensions,
           .sample = &sample,
           .policy = settings.policy,
           .suite = settings.suite,
           .after_phase = note})
      .IgnoreError();
  return phases;
}

}  // namespace

absl::StatusOr<std::shared_ptr<Device>> OpenTestDevice(std::string_view name) {
  for (const auto& [graph_name, level] : kGraphDevices) {
    if (name == graph_name) return OpenGraphDevice(graph_name, {.level = level});
  }
  return OpenDevice(name);
}

std::vector<std::shared_ptr<Device>> OpenAllDevices() {
  if (const char* selected = SelectedDevice()) return {OpenTestDevice(selected).value()};
  std::vector<std::shared_ptr<Device>> devices;
  for (const DeviceInfo& info : ListDevices()) {
    if (IsRedundantDevice(info.name)) continue;
    // A simulator is built with the tests, so it has no excuse.
    if (info.is_available || info.is_simulator) devices.push_back(OpenDevice(info.name).value());
  }
  for (const auto& [name, level] : kGraphDevices) devices.push_back(OpenTestDevice(name).value());
  return devices;
}

LiveArguments::LiveArguments(TextProgram& program, const Invocation& invocation,
                             std::unique_ptr<PlainHost> host)
    : invocation_(invocation), host_(std::move(host)), interpreter_(program, *host_) {
  for (const Argument& argument : invocation.arguments) {
    values_.push_back(Make(argument, invocation.method->parameters[values_.size()].element));
  }
  camera_.emplace(program, *host_, *invocation.method, values_);
}

LiveArguments::~LiveArguments() {
  for (const std::span<std::byte> mapping : mappings_) munmap(mapping.data(), mapping.size());
}

Completion LiveArguments::Interpret(int item) {
  const auto [width, height, depth] = invocation_.extent;
  std::vector<Value> arguments = values_;
  for (const int index : {item % width, item / width % height, item / width / height}) {
    if (arguments.size() < invocation_.method->parameters.size()) {
      arguments.push_back(Value::I32(index));
    }
  }
  return interpreter_.Run(*invocation_.method, arguments);
}

Value LiveArguments::Make(const Argument& argument, Kind element) {
  if (argument.maker != nullptr) {
    std::vector<Value> inputs;
    inputs.reserve(argument.inputs.size());
    for (const Argument& input : argument.inputs) {
      inputs.push_back(Make(input, argument.maker->parameters[inputs.size()].element));
    }
    const Completion made = interpreter_.Run(*argument.maker, inputs);
    SUNDA_CHECK(!made.threw());
    return made.value;
  }
  if (argument.skipped != 0) {
    const Value whole = values_[*argument.same_as];
    std::byte* const first = elements_.at(whole.bits) + argument.skipped * SizeOf(element);
    return host_->Wrap(element, first, host_->Length(whole) - argument.skipped).value();
  }
  if (!argument.elements) return argument.same_as ? values_[*argument.same_as] : argument.scalar;

  const auto page = static_cast<size_t>(getpagesize());
  const size_t bytes = argument.elements->size() * SizeOf(element);
  const size_t usable = (bytes / page + 1) * page;
  auto* const start = static_cast<std::byte*>(
      mmap(nullptr, usable + page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  SUNDA_CHECK(mprotect(start, usable, PROT_READ | PROT_WRITE) == 0);
  mappings_.emplace_back(start, usable + page);
  const Value array =
      host_->Wrap(element, start + usable - bytes, argument.elements->size()).value();
  for (int32_t index = 0; const Value value : *argument.elements) {
    host_->StoreElement(array, index++, element, value);
  }
  elements_[array.bits] = start + usable - bytes;
  return array;
}

Installed::Installed(TextProgram& program, const Invocation& invocation,
                     std::shared_ptr<Device> device, const Settings& settings)
    : program_(program), options_{.max_threads = settings.max_threads} {
  if (settings.made_up_profile) MakeUpProfile(program, *settings.made_up_profile, profile_);
  method_ = ExternalMethod::Install(program, *invocation.method, std::move(device),
                                    {.dimensions = invocation.dimensions,
                                     .verify = true,
                                     .policy = settings.policy,
                                     .suite = settings.suite,
                                     .profile = &profile_,
                                     .warm_up_items = settings.warm_up_items})
                .value();
}

uint32_t Installed::forced_exit_count() const {
  const auto compiled = method_->latest_compilation();
  return compiled != nullptr ? compiled->forced_exit_count : 0;
}

absl::StatusOr<Observation> Installed::Observe(const Invocation& invocation) {
  LiveArguments live(program_, invocation);
  SUNDA_ASSIGN_OR_RETURN(const Outcome outcome,
                         method_->Launch(live.host(), live.values(), invocation.extent, options_));
  if (absl::IsInternal(outcome.interruption)) return outcome.interruption;
  Observation observation{std::nullopt, live.ReadHeap(outcome.result), outcome};
  if (outcome.threw()) observation.exception = live.host().ExceptionOf(outcome.exception);
  return observation;
}

Reference::Reference(TextProgram& program, const Invocation& invocation) {
  LiveArguments live(program, invocation);
  Value result;
  HeapImage before;
  for (int item = 0; item < invocation.items(); ++item) {
    const Completion completion = live.Interpret(item);
    if (expected_.exception) {
      HeapImage after = live.ReadHeap();
      NoteLaterItem(before, after);
      before = std::move(after);
    } else if (completion.threw()) {
      expected_.exception = live.host().ExceptionOf(completion.exception);
      expected_.heap = before = live.ReadHeap();
    } else if (invocation.dimensions == 0) {
      result = completion.value;
    }
  }
  if (!expected_.exception) expected_.heap = live.ReadHeap(result);
}

void Reference::NoteLaterItem(const HeapImage& before, const HeapImage& after) {
  Effects& effects = later_items_.emplace_back();
  for (const auto& [label, object] : after.objects) {
    const auto old = before.objects.find(label);
    if (old == before.objects.end()) {
      effects.new_objects[label] = object;
      continue;
    }
    for (size_t i = 0; i < object.cells.size(); ++i) {
      if (object.cells[i] == old->second.cells.at(i)) continue;
      effects.writes.push_back({{label, i}, object.cells[i]});
      ++later_writers_[{label, i}];
    }
  }
}

bool Reference::IsContended(const Place& place) const {
  const auto found = later_writers_.find(place);
  return found != later_writers_.end() && found->second > 1;
}

std::string Reference::Objection(const absl::StatusOr<Observation>& actual) const {
  if (!actual.ok()) return actual.status().ToString();
  if (Describe(*actual) != Describe(expected_)) {
    return "got " + Describe(*actual) + "\ninstead of " + Describe(expected_);
  }
  const auto has = [&](const Place& place, const HeapImage::Cell& cell) {
    return actual->heap.objects.at(place.first).cells.at(place.second) == cell ||
           IsContended(place);
  };
  HeapImage allowed = expected_.heap;
  for (const Effects& item : later_items_) {
    if (!std::ranges::all_of(item.writes, [&](const auto& w) { return has(w.first, w.second); })) {
      continue;
    }
    for (const auto& [place, cell] : item.writes) {
      allowed.objects[place.first].cells[place.second] = cell;
    }
    allowed.objects.insert(item.new_objects.begin(), item.new_objects.end());
  }
  // An object's label sorts after that of the one that leads to it, so it is known to be there.
  for (const auto& [label, object] : allowed.objects) {
    const std::vector<HeapImage::Cell>& cells = actual->heap.objects.at(label).cells;
    for (size_t i = 0; i < cells.size(); ++i) {
      if (cells[i] == object.cells[i] || IsContended({label, i})) continue;
      return absl::StrFormat("%s%s is %s, not %s", label, object.NameOf(i),
                             actual->heap.Show(cells[i]), allowed.Show(object.cells[i]));
    }
  }
  return "";
}

std::string BlamePhase(TextProgram& program, const Invocation& invocation, const Settings& settings,
                       const Target& target, const Reference& reference) {
  std::string unknown;  // The phases since the last right one whose graphs cannot run.
  for (const std::string& phase : PhasesOf(program, invocation, settings, target)) {
    const absl::StatusOr<Observation> actual =
        Installed(program, invocation, OpenGraphDevice(phase, target, phase), settings)
            .Observe(invocation);
    if (absl::IsFailedPrecondition(actual.status())) {
      unknown += phase + " or ";
    } else if (const std::string objection = reference.Objection(actual); !objection.empty()) {
      return absl::StrFormat("the graph is first wrong after %s%s: %s", unknown, phase, objection);
    } else {
      unknown.clear();
    }
  }
  return "compiled afresh, the graph is right after every phase";
}

}  // namespace sunda::sir
