#include "harness/embedding.h"

#include <cstring>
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

absl::StatusOr<Value> Embedding::NewArray(Kind element, std::span<const std::byte> elements) {
  const size_t length = elements.size() / SizeOf(element);
  if (length > INT32_MAX) return absl::InvalidArgumentError("an array is too long");
  SUNDA_ASSIGN_OR_RETURN(const Value array,
                         Allocate({.element = element}, static_cast<int32_t>(length)));
  absl::Status status = WriteElements(array, elements);
  if (status.ok()) return array;
  host().Release(array);
  return status;
}

absl::Status Embedding::WriteElements(Value array, std::span<const std::byte> elements) {
  if (elements.empty()) return absl::OkStatus();
  PinnedArray pinned = {array, host().ElementKind(array), host().Length(array), /*writes=*/true};
  SUNDA_RETURN_IF_ERROR(host().Pin({&pinned, 1}));
  std::memcpy(pinned.elements, elements.data(), pinned.bytes());
  host().Unpin({&pinned, 1});
  return absl::OkStatus();
}

void Embedding::ReadElements(Value array, std::span<std::byte> elements) {
  if (elements.empty()) return;
  PinnedArray pinned = {array, host().ElementKind(array), host().Length(array)};
  SUNDA_CHECK(pinned.bytes() == elements.size() && host().Pin({&pinned, 1}).ok());
  std::memcpy(elements.data(), pinned.elements, elements.size());
  host().Unpin({&pinned, 1});
}

}  // namespace sunda
