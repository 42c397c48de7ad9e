#include "phases/inline/class_finder.h"

#include <algorithm>

#include "base/add_once.h"
#include "phases/objects/functions.h"
#include "phases/objects/heap_access.h"

namespace sunda {
namespace {

constexpr size_t kMaxLoads = 65'536;
constexpr uint32_t kMaxElementsOfArray = 1024;
// After so many loads, fewer: the rows of a large table must leave some for other objects.
constexpr size_t kManyLoads = 8192;
constexpr uint32_t kFewElements = 8;
// Past this, a reference takes only objects of classes that are new to it.
constexpr size_t kMaxObjectsOfReference = 1024;
constexpr size_t kMaxWork = 1'000'000;

}  // namespace

void SampleObjects::Add(Value reference, std::vector<uint32_t>& found) {
  ++loads_;
  if (reference.bits == 0) return;
  const size_t hash = heap_->IdentityHash(reference);
  for (auto [same, end] = by_hash_.equal_range(hash); same != end; ++same) {
    if (heap_->SameObject(objects_[same->second].reference, reference)) {
      AddOnce(found, same->second);
      return;
    }
  }
  found.push_back(by_hash_.emplace(hash, objects_.size())->second);
  objects_.push_back({reference, &heap_->ClassOf(reference)});
}

std::vector<uint32_t> SampleObjects::Named(Value reference) {
  std::vector<uint32_t> found;
  if (heap_ != nullptr) Add(reference, found);
  return found;
}

std::vector<uint32_t> SampleObjects::InStatic(const Field& field) {
  return Named(heap_ == nullptr ? Value() : heap_->LoadStatic(field));
}

const std::vector<uint32_t>& SampleObjects::In(uint32_t object, const Field* field) {
  const auto [entry, is_new] = contents_.try_emplace({object, field});
  const auto [reference, type] = objects_[object];
  if (!is_new || loads_ >= kMaxLoads) return entry->second;
  if (field != nullptr) {
    if (type->HasFieldsOf(field->owner)) Add(heap_->LoadField(reference, *field), entry->second);
  } else if (type->element == Kind::kRef) {
    const auto length = static_cast<uint32_t>(heap_->Length(reference));
    const uint32_t count =
        std::min(length, loads_ < kManyLoads ? kMaxElementsOfArray : kFewElements);
    for (uint64_t i = 0; i < count; ++i) {
      // A large prime, so that no pattern in the elements is in step with the sample.
      const uint64_t index = count == length ? i : i * 2'654'435'761 % length;
      Add(heap_->LoadReference(reference, static_cast<int32_t>(index)), entry->second);
    }
  }
  return entry->second;
}

std::vector<const Class*> ClassFinder::ClassesOf(NodeId reference) {
  Survey();
  const Reference& result = Demand(reference);
  while (!demanded_.empty() || !added_.empty()) {
    if (!demanded_.empty()) {
      const NodeId id = demanded_.back();
      demanded_.pop_back();
      FindSources(id);
      continue;
    }
    for (const auto& [id, object] : std::exchange(added_, {})) {
      const Reference& known = references_.at(id);
      for (const NodeId copy : known.copies) Add(copy, object);
      for (const NodeId load : known.loads) Load(object, load);
    }
  }
  return result.classes;
}

void ClassFinder::Survey() {
  // The last node may be a Goto that the builder takes back.
  for (; surveyed_ < graph_.node_count(); ++surveyed_) {
    const Node& node = graph_[surveyed_];
    if (node.op == Op::kGoto && surveyed_ + 1 == graph_.node_count()) break;
    const std::span<const NodeId> inputs = graph_.inputs(surveyed_);
    if (node.op == Op::kInvoke) invokes_[&node.method()].push_back(surveyed_);
    if (node.op == Op::kReturnToCaller && !inputs.empty()) {
      results_[&node.method()].push_back(inputs[0]);
    }
    if (!HeapAccess::Is(node)) continue;
    const HeapAccess access(graph_, surveyed_);
    if (access.kind == Kind::kRef && access.value != kNoNode) {
      stores_[access.field].push_back({access.object, access.value});
    }
  }
}

ClassFinder::Reference& ClassFinder::Demand(NodeId id) {
  const auto [entry, is_new] = references_.try_emplace(id);
  if (is_new) demanded_.push_back(id);
  return entry->second;
}

void ClassFinder::FindSources(NodeId id) {
  const Node& node = graph_[id];
  if (invariants_.contains(id)) {
    AddSamples(id, samples_.Named(prologue_.SampleValue(invariants_.StepOf(id))));
    return;
  }
  switch (node.op) {
    case Op::kAllocate: Add(id, {true, id}); return;
    case Op::kPhi:
    case Op::kSelect:
      for (const NodeId input : graph_.inputs(id)) {
        if (graph_[input].type == Type::kRef) Flow(input, id);
      }
      return;
    case Op::kArgument:
      for (const NodeId invoke : invokes_[&FunctionOf(graph_, id)]) {
        Flow(graph_.inputs(invoke)[node.index()], id);
      }
      return;
    case Op::kInvoke:
      for (const NodeId result : results_[&node.method()]) Flow(result, id);
      return;
    default: break;
  }
  const HeapAccess load(graph_, id);
  for (const auto [object, value] : stores_[load.field]) {
    if (object == kNoNode || graph_[object].op != Op::kAllocate) Flow(value, id);
  }
  if (const NodeId base = load.object; base == kNoNode) {
    AddSamples(id, samples_.InStatic(node.field()));
  } else {
    Demand(base).loads.push_back(id);
    for (const Object object : std::vector(Demand(base).objects)) Load(object, id);
  }
}

void ClassFinder::Flow(NodeId from, NodeId to) {
  Reference& source = Demand(from);
  if (from == to || ++work_ > kMaxWork || !AddOnce(source.copies, to)) return;
  for (const Object object : source.objects) Add(to, object);
}

void ClassFinder::Load(Object object, NodeId load) {
  const Field* field = HeapAccess(graph_, load).field;
  if (!object.is_allocation) {
    AddSamples(load, samples_.In(object.number, field));
    return;
  }
  for (const auto [target, value] : stores_[field]) {
    if (target == object.number) Flow(value, load);
  }
}

void ClassFinder::Add(NodeId id, Object object) {
  if (++work_ > kMaxWork) return;
  Reference& reference = references_.at(id);
  const auto place = std::ranges::lower_bound(reference.objects, object);
  if (place != reference.objects.end() && *place == object) return;
  const Class* type = object.is_allocation ? &graph_[object.number].class_operand()
                                           : &samples_.ClassOf(object.number);
  if (!AddOnce(reference.classes, type) && reference.objects.size() >= kMaxObjectsOfReference) {
    return;
  }
  reference.objects.insert(place, object);
  added_.emplace_back(id, object);
}

void ClassFinder::AddSamples(NodeId id, std::span<const uint32_t> samples) {
  for (const uint32_t number : samples) Add(id, {false, number});
}

}  // namespace sunda
