#include "runtime/code_cache/refusal.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

namespace sunda {

bool WatchedProgram::IsInitialized(const Class& type) {
  if (ForwardingProgram::IsInitialized(type)) return true;
  uninitialized.push_back(&type);
  return false;
}

const Assumption* WatchedProgram::AssumptionAbout(const Method& method) {
  const Assumption* assumption = ForwardingProgram::AssumptionAbout(method);
  if (assumption != nullptr) assumptions.push_back(assumption);
  return assumption;
}

Refusal::Shape Refusal::ShapeOf(Value object, HeapView& view) {
  if (object.bits == 0) return {};
  const Class& type = view.ClassOf(object);
  return {&type, type.element == Kind::kRef ? view.Length(object) : 0};
}

Refusal::Refusal(absl::Status status, const WatchedProgram& program, uint64_t profile_version,
                 const Method& method, std::span<const Value> arguments, ScopedView& view,
                 size_t first_load)
    : status_(std::move(status)),
      uninitialized_(program.uninitialized),
      assumptions_(program.assumptions),
      profile_version_(profile_version) {
  std::unordered_map<uint64_t, size_t> sighting_of;  // By handle.
  const auto add = [&](Value object, Sighting sighting) {
    sighting.shape = ShapeOf(object, view);
    sighting_of.try_emplace(object.bits, sightings_.size());
    sightings_.push_back(sighting);
  };
  for (int32_t index = 0; std::cmp_less(index, arguments.size()); ++index) {
    if (method.parameters[index].kind != Kind::kRef) continue;
    add(arguments[index], {Sighting::kArgument, 0, nullptr, index});
  }
  for (const auto& [holder, field, index, value] : view.loads().subspan(first_load)) {
    if (holder.bits == 0) {
      add(value, {Sighting::kStatic, 0, field});
    } else {
      add(value, {field != nullptr ? Sighting::kField : Sighting::kElement,
                  sighting_of.at(holder.bits), field, index});
    }
  }
}

// A holder has the class and length that it had in the sample, so it has the field or element.
bool Refusal::AppliesTo(Program& program, uint64_t profile_version,
                        std::span<const Value> arguments, HeapView& view) const {
  const auto is_initialized = [&](const Class* type) { return program.IsInitialized(*type); };
  if (profile_version != profile_version_ ||
      !std::ranges::all_of(assumptions_, &Assumption::holds) ||
      std::ranges::any_of(uninitialized_, is_initialized)) {
    return false;
  }
  std::vector<Value> objects;
  for (const auto& [source, holder, field, index, shape] : sightings_) {
    switch (source) {
      case Sighting::kArgument: objects.push_back(arguments[index]); break;
      case Sighting::kStatic: objects.push_back(view.LoadStatic(*field)); break;
      case Sighting::kField: objects.push_back(view.LoadField(objects[holder], *field)); break;
      case Sighting::kElement: objects.push_back(view.LoadReference(objects[holder], index)); break;
    }
    if (ShapeOf(objects.back(), view) != shape) return false;
  }
  return true;
}

}  // namespace sunda
