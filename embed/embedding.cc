#include "embed/embedding.h"

#include <cstring>
#include <unordered_map>
#include <utility>

#include "base/check.h"
#include "base/status.h"

namespace sunda {

OwnedValues::~OwnedValues() {
  for (const Value reference : references_) host_->Release(reference);
}

void OwnedValues::Add(Kind kind, Value value) {
  values_.push_back(value);
  if (kind == Kind::kRef && value.bits != 0) references_.push_back(value);
}

std::string ParameterType::NameAtRank(int levels) const {
  std::string name = leaf_name;
  for (int i = 0; i < levels; ++i) name += "[]";
  return name;
}

absl::StatusOr<const Method*> Embedding::FindEntry(std::string_view name) {
  SUNDA_ASSIGN_OR_RETURN(const Method* method, FindMethod(name));
  SUNDA_RETURN_IF_ERROR(Prepare(*method));
  return method;
}

Completion RunInOrder(Host& host, const Method& method, std::span<const Value> arguments,
                      Range range, const ItemRunner& run_item, AfterThrow after_throw) {
  if (range.dimensions == 0) return run_item(arguments);
  std::vector<Value> item(arguments.begin(), arguments.end());
  item.resize(arguments.size() + range.dimensions);
  Completion first_throw;
  const auto [width, height, depth] = range.extent;
  if (width == 0 || height == 0) return {};
  for (Extent index = {0, 0, 0}; index[2] < depth;) {
    for (int d = 0; d < range.dimensions; ++d) item[arguments.size() + d] = Value::I32(index[d]);
    const Completion completion = run_item(item);
    if (method.result.kind == Kind::kRef && completion.value.bits != 0) {
      host.Release(completion.value);
    }
    if (completion.threw() && first_throw.threw()) {
      host.Release(completion.exception);
    } else if (completion.threw()) {
      first_throw = completion;
      if (after_throw == AfterThrow::kStop) break;
    }
    if (++index[0] == width) index = {0, index[1] + 1, index[2]};
    if (index[1] == height) index = {0, 0, index[2] + 1};
  }
  return first_throw;
}

Completion Embedding::RunReference(const Method& method, std::span<const Value> arguments,
                                   Range range) {
  return RunInOrder(host(), method, arguments, range,
                    [&](std::span<const Value> item) { return CallReference(method, item); });
}

Snapshot Embedding::Capture(const Method& method, std::span<const Value> arguments,
                            const Completion* completion) {
  Host& heap = host();
  Snapshot snapshot;
  OwnedValues handles(heap);  // By object.
  std::unordered_multimap<size_t, uint64_t> references_by_hash;
  // Takes over a reference.
  const auto intern = [&](Kind kind, Value value) -> Datum {
    if (kind != Kind::kRef || value.bits == 0) return {kind, value};
    const size_t hash = IdentityHash(value);
    for (auto [known, end] = references_by_hash.equal_range(hash); known != end; ++known) {
      if (heap.SameObject(handles.values()[known->second - 1], value)) {
        heap.Release(value);
        return {kind, {known->second}};
      }
    }
    handles.Add(kind, value);
    references_by_hash.emplace(hash, handles.values().size());
    return {kind, {handles.values().size()}};
  };

  for (size_t i = 0; i < arguments.size(); ++i) {
    const Datum lent = {method.parameters[i].kind, arguments[i]};
    snapshot.arguments.push_back(
        intern(lent.kind, lent.is_object() ? heap.Duplicate(lent.value) : lent.value));
  }
  if (completion != nullptr && completion->threw()) {
    snapshot.exception = DescribeException(completion->exception);
    heap.Release(completion->exception);
  } else if (completion != nullptr && arguments.size() == method.parameters.size()) {
    snapshot.result = intern(method.result.kind, completion->value);
  }

  while (snapshot.objects.size() < handles.values().size()) {
    const Value object = handles.values()[snapshot.objects.size()];
    ObjectImage image = {.element = heap.ElementKind(object)};
    if (image.has_primitives()) {
      image.elements.resize(static_cast<size_t>(heap.Length(object)) * SizeOf(image.element));
      ReadElements(object, image.elements);
    } else {
      for (const Field* field : Inspect(object, image)) {
        image.Append(intern(field->type.kind, heap.LoadField(object, *field)));
      }
      const int32_t length = image.element == Kind::kRef ? heap.Length(object) : 0;
      for (int32_t i = 0; i < length; ++i) {
        image.Append(intern(Kind::kRef, heap.LoadElement(object, i, Kind::kRef)));
      }
    }
    snapshot.Add(std::move(image));
  }
  return snapshot;
}

absl::StatusOr<OwnedValues> Embedding::Restore(const Snapshot& snapshot) {
  Host& heap = host();
  OwnedValues objects(heap);
  for (const ObjectImage& image : snapshot.objects) {
    if (image.size() > INT32_MAX) return absl::InvalidArgumentError("an array is too long");
    SUNDA_ASSIGN_OR_RETURN(const Value object,
                           image.has_primitives()
                               ? NewArray(image.element, image.elements)
                               : Allocate(image, static_cast<int32_t>(image.size())));
    objects.Add(Kind::kRef, object);
  }
  const auto handle_of = [&](Datum reference) {
    return objects.values()[reference.value.bits - 1];
  };

  for (size_t i = 0; i < snapshot.objects.size(); ++i) {
    const std::vector<Datum>& parts = snapshot.objects[i].parts;
    for (size_t j = 0; j < parts.size(); ++j) {
      if (!parts[j].is_object()) continue;
      SUNDA_CHECK(!heap.StoreElement(objects.values()[i], static_cast<int32_t>(j), Kind::kRef,
                                     handle_of(parts[j]))
                       .threw());
    }
  }
  OwnedValues arguments(heap);
  for (const Datum argument : snapshot.arguments) {
    arguments.Add(argument.kind,
                  argument.is_object() ? heap.Duplicate(handle_of(argument)) : argument.value);
  }
  return arguments;
}

absl::StatusOr<Value> Embedding::NewArray(Kind element, std::span<const std::byte> elements) {
  const size_t length = elements.size() / SizeOf(element);
  if (length > INT32_MAX) return absl::InvalidArgumentError("an array is too long");
  PinnedArray pinned = {.element = element, .length = static_cast<int32_t>(length), .writes = true};
  SUNDA_ASSIGN_OR_RETURN(pinned.array, Allocate({.element = element}, pinned.length));
  if (length == 0) return pinned.array;
  if (absl::Status status = host().Pin({&pinned, 1}); !status.ok()) {
    host().Release(pinned.array);
    return status;
  }
  std::memcpy(pinned.elements, elements.data(), pinned.bytes());
  host().Unpin({&pinned, 1});
  return pinned.array;
}

void Embedding::ReadElements(Value array, std::span<std::byte> elements) {
  if (elements.empty()) return;
  PinnedArray pinned = {array, host().ElementKind(array), host().Length(array)};
  SUNDA_CHECK(pinned.bytes() == elements.size() && host().Pin({&pinned, 1}).ok());
  std::memcpy(elements.data(), pinned.elements, elements.size());
  host().Unpin({&pinned, 1});
}

}  // namespace sunda
