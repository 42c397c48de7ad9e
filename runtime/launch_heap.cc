#include "runtime/launch_heap.h"

#include <bit>
#include <cstring>

#include "base/check.h"

namespace sunda {
namespace {

// kVoid if only the host can tell.
Kind DeclaredElement(const Prologue::Step& step, const Method& method) {
  switch (step.op) {
    case Op::kParam: return method.parameters[step.payload].element;
    case Op::kLaunchStatic: return std::bit_cast<const Field*>(step.payload)->type.element;
    default: return Kind::kVoid;
  }
}

}  // namespace

void LaunchHeap::Gather(const CompilationResult& compiled, const Method& method,
                        std::span<const Value> steps, Host& host) {
  objects_.assign(1, Object{});
  object_of_.clear();
  arrays_.clear();
  uses_.clear();
  for (const KernelParameter& parameter : compiled.kernel.parameters) {
    if (parameter.role == KernelParameter::kScalar) continue;
    const Kind declared = DeclaredElement(compiled.prologue.steps[parameter.step], method);
    object_of_.push_back(Intern(steps[parameter.step], declared, host));

    Object& object = objects_[object_of_.back()];
    const bool has_elements = object.length > 0 && object.element != Kind::kRef;
    if (!has_elements || !(parameter.reads || parameter.writes)) continue;
    if (object.array == kNone) {
      object.array = static_cast<uint32_t>(arrays_.size());
      arrays_.push_back({object.reference, object.element, object.length});
      uses_.emplace_back();
    }
    arrays_[object.array].writes |= parameter.writes;
    uses_[object.array].reads |= parameter.reads;
    uses_[object.array].writes_every_item |= parameter.writes_every_item;
  }
}

// Handles cannot be hashed, but a kernel has few parameters.
uint32_t LaunchHeap::Intern(Value reference, Kind declared_element, Host& host) {
  if (reference.bits == 0) return 0;
  const Kind element =
      declared_element != Kind::kVoid ? declared_element : host.ElementKind(reference);
  const int32_t length = element == Kind::kVoid ? 0 : host.Length(reference);
  const auto count = static_cast<uint32_t>(objects_.size());
  for (uint32_t index = 1; index < count; ++index) {
    const Object& known = objects_[index];
    if (known.element == element && known.length == length &&
        host.SameObject(known.reference, reference)) {
      return index;
    }
  }
  objects_.push_back({reference, element, length});
  return count;
}

uint64_t LaunchHeap::ElementsOf(const Object& object) const {
  if (object.array == kNone) return 0;
  const uint64_t copy = uses_[object.array].copy;
  return copy != 0 ? copy : std::bit_cast<uint64_t>(arrays_[object.array].elements);
}

void LaunchHeap::Pack(const KernelInterface& kernel, std::span<const Value> steps) {
  records_.clear();
  for (const Object& object : objects_) records_.push_back({0, object.length, ElementsOf(object)});

  parameters_.resize(kernel.parameter_bytes);
  const uint32_t* next_object = object_of_.data();
  for (const KernelParameter& parameter : kernel.parameters) {
    uint64_t bits = 0;
    switch (parameter.role) {
      case KernelParameter::kScalar: bits = steps[parameter.step].bits; break;
      case KernelParameter::kElements: bits = ElementsOf(objects_[*next_object++]); break;
      case KernelParameter::kReference: bits = *next_object++ * sizeof(ArrayRecord); break;
    }
    if (Is64Bit(parameter.type)) {
      std::memcpy(&parameters_[parameter.offset], &bits, sizeof(uint64_t));
    } else {
      std::memcpy(&parameters_[parameter.offset], &bits, sizeof(uint32_t));
    }
  }
}

Value LaunchHeap::Decode(Kind kind, uint64_t raw) const {
  if (kind == Kind::kVoid) return {};
  if (kind != Kind::kRef) return Value::Stored(kind, raw);
  const size_t index = static_cast<uint32_t>(raw) / sizeof(ArrayRecord);
  SUNDA_CHECK(index < objects_.size());
  return objects_[index].reference;
}

}  // namespace sunda
