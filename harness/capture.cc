// The Embedding's part that takes snapshots and restores them.

#include <map>
#include <memory>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "base/check.h"
#include "base/status.h"
#include "harness/embedding.h"

namespace sunda {

// A snapshot's objects themselves, numbered as its references are.
struct Checkpoint {
  explicit Checkpoint(Host& heap) : host(&heap), handles(heap) {}

  // 0 if it is not among them.
  uint64_t Find(Value object) const {
    for (auto [known, end] = by_hash.equal_range(host->IdentityHash(object)); known != end;
         ++known) {
      if (host->SameObject(handles.values()[known->second - 1], object)) return known->second;
    }
    return 0;
  }

  // A reference is only lent.
  Value ValueOf(Datum datum) const {
    return datum.is_object() ? handles.values()[datum.value.bits - 1] : datum.value;
  }

  Host* host;
  OwnedValues handles;
  std::unordered_multimap<size_t, uint64_t> by_hash;
  std::vector<std::vector<const Field*>> fields;  // Those of each image's parts.
  std::map<std::string, const Field*> statics;
};

// Goes breadth first from the roots.
class Embedding::Walk {
 public:
  Walk(Embedding& embedding, const Scope& scope)
      : embedding_(embedding), host_(embedding.host()), snapshot_{.scope = scope}, found_(host_) {}

  Snapshot Run(const Method& method, std::span<const Value> arguments,
               const Completion* completion) {
    for (size_t i = 0; i < arguments.size(); ++i) {
      const Datum lent = {method.parameters[i].kind, arguments[i]};
      snapshot_.arguments.push_back(
          Intern(lent.kind, lent.is_object() ? host_.Duplicate(lent.value) : lent.value));
    }
    if (completion != nullptr && completion->threw()) {
      snapshot_.exception = embedding_.DescribeException(completion->exception);
      host_.Release(completion->exception);
    } else if (completion != nullptr && arguments.size() == method.parameters.size()) {
      snapshot_.result = Intern(method.result.kind, completion->value);
    }
    if (snapshot_.scope.classes) {
      found_.statics = embedding_.StaticFields(method, *snapshot_.scope.classes);
    }
    for (const auto& [name, field] : found_.statics) {
      snapshot_.statics[name] = Intern(field->type.kind, host_.LoadStatic(*field));
    }
    while (snapshot_.objects.size() < found_.handles.values().size()) {
      snapshot_.Add(ImageOf(found_.handles.values()[snapshot_.objects.size()]));
    }
    return std::move(snapshot_);
  }

  Checkpoint& found() { return found_; }

 private:
  // Takes over a reference.
  Datum Intern(Kind kind, Value value) {
    if (kind != Kind::kRef || value.bits == 0) return {kind, value};
    if (const uint64_t known = found_.Find(value); known != 0) {
      host_.Release(value);
      return {kind, {known}};
    }
    found_.handles.Add(kind, value);
    found_.by_hash.emplace(host_.IdentityHash(value), found_.handles.values().size());
    return {kind, {found_.handles.values().size()}};
  }

  ObjectImage ImageOf(Value object) {
    const Scope& scope = snapshot_.scope;
    ObjectImage image = {.element = host_.ElementKind(object)};
    if (scope.checkpoint != nullptr) image.original = scope.checkpoint->Find(object);
    std::vector<const Field*>& fields = found_.fields.emplace_back();
    if (image.has_primitives()) {
      image.elements.resize(static_cast<size_t>(host_.Length(object)) * SizeOf(image.element));
      embedding_.ReadElements(object, image.elements);
      return image;
    }
    fields = embedding_.Inspect(object, scope, image);
    for (const Field* field : fields) {
      image.Append(Intern(field->type.kind, host_.LoadField(object, *field)));
    }
    const int32_t length = image.element == Kind::kRef ? host_.Length(object) : 0;
    for (int32_t i = 0; i < length; ++i) {
      image.Append(Intern(Kind::kRef, host_.LoadElement(object, i, Kind::kRef)));
    }
    return image;
  }

  Embedding& embedding_;
  Host& host_;
  Snapshot snapshot_;
  Checkpoint found_;
};

Snapshot Embedding::Capture(const Method& method, std::span<const Value> arguments,
                            const Completion* completion, const Scope& scope) {
  return Walk(*this, scope).Run(method, arguments, completion);
}

Snapshot Embedding::Remember(const Method& method, std::span<const Value> arguments,
                             std::string classes) {
  Walk walk(*this, {.classes = std::move(classes)});
  Snapshot snapshot = walk.Run(method, arguments, nullptr);
  snapshot.scope.checkpoint = std::make_shared<Checkpoint>(std::move(walk.found()));
  for (size_t i = 0; i < snapshot.objects.size(); ++i) snapshot.objects[i].original = i + 1;
  return snapshot;
}

// What has not changed, such as a final field, is stored with the value that it has.
OwnedValues Embedding::Rewind(const Snapshot& snapshot) {
  Host& heap = host();
  const Checkpoint& checkpoint = *snapshot.scope.checkpoint;
  for (const auto& [name, field] : checkpoint.statics) {
    heap.StoreStatic(*field, checkpoint.ValueOf(snapshot.statics.at(name)));
  }
  for (size_t i = 0; i < snapshot.objects.size(); ++i) {
    const ObjectImage& image = snapshot.objects[i];
    const Value object = checkpoint.handles.values()[i];
    SUNDA_CHECK(WriteElements(object, image.elements).ok());
    for (size_t j = 0; j < image.parts.size(); ++j) {
      const Value value = checkpoint.ValueOf(image.parts[j]);
      if (image.element == Kind::kRef) {
        SUNDA_CHECK(!heap.StoreElement(object, static_cast<int32_t>(j), Kind::kRef, value).threw());
      } else {
        heap.StoreField(object, *checkpoint.fields[i][j], value);
      }
    }
  }
  OwnedValues arguments(heap);
  for (const Datum argument : snapshot.arguments) {
    const Value value = checkpoint.ValueOf(argument);
    arguments.Add(argument.kind, argument.is_object() ? heap.Duplicate(value) : value);
  }
  return arguments;
}

absl::StatusOr<OwnedValues> Embedding::Restore(const Snapshot& snapshot) {
  if (snapshot.scope.checkpoint != nullptr) return Rewind(snapshot);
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

}  // namespace sunda
