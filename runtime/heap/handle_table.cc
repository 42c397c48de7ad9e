#include "runtime/heap/handle_table.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstring>
#include <memory>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/status.h"

namespace sunda {
namespace {

// More elements than this are read faster by pinning their array.
constexpr int32_t kMaxLoadedElements = 1024;

absl::Status StatusOfWrite(Host& host, Completion written) {
  if (!written.threw()) return absl::OkStatus();
  host.Release(written.exception);
  return absl::ResourceExhaustedError("the host refused a write");
}

}  // namespace

AtomicUpdate UpdateFor(WriteMode mode, Value expected, Value value) {
  if (mode == WriteMode::kAdd) return {AtomicUpdate::kAdd, value};
  return {AtomicUpdate::kCompareExchange, value, expected};
}

absl::Status StatusOfUpdate(Host& host, Kind kind, AtomicUpdate update, Completion done) {
  if (done.threw() || update.sort == AtomicUpdate::kAdd) return StatusOfWrite(host, done);
  bool is_expected = done.value == update.expected;
  if (kind == Kind::kRef && done.value.bits != 0) {
    is_expected = update.expected.bits != 0 && host.SameObject(done.value, update.expected);
    host.Release(done.value);
  }
  return is_expected ? absl::OkStatus() : absl::AbortedError("a value is not the expected one");
}

std::unique_ptr<ObjectTable> Host::NewObjectTable() { return std::make_unique<HandleTable>(*this); }

HandleTable::~HandleTable() {
  for (const Value handle : std::span(handles_).subspan(1)) host_.Release(handle);
}

uint32_t HandleTable::HashOf(Value reference) {
  constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;  // A host's hash may be an address.
  return static_cast<uint32_t>(host_.IdentityHash(reference) * kGoldenRatio >> 32);
}

// By the hash's high bits, so that growing walks both tables in order.
size_t HandleTable::HomeOf(uint32_t hash) const { return hash * buckets_.size() >> 32; }

void HandleTable::Insert(Bucket bucket) {
  size_t at = HomeOf(bucket.hash);
  while (buckets_[at].object != 0) at = (at + 1) & (buckets_.size() - 1);
  buckets_[at] = bucket;
}

void HandleTable::UpdateBuckets() {
  constexpr size_t kMinBuckets = 64;
  if (2 * handles_.size() > buckets_.size()) {
    const size_t count = std::max(kMinBuckets, std::bit_ceil(2 * handles_.size()));
    for (const Bucket bucket : std::exchange(buckets_, std::vector<Bucket>(count))) {
      if (bucket.object != 0) Insert(bucket);
    }
  }
  for (; hashed_ < size(); ++hashed_) Insert({HashOf(handles_[hashed_]), hashed_});
}

ObjectId HandleTable::Adopt(Value reference) {
  UpdateBuckets();
  const uint32_t hash = HashOf(reference);
  size_t at = HomeOf(hash);
  for (; buckets_[at].object != 0; at = (at + 1) & (buckets_.size() - 1)) {
    const Bucket known = buckets_[at];
    if (known.hash == hash && host_.SameObject(handles_[known.object], reference)) {
      host_.Release(reference);
      return known.object;
    }
  }
  buckets_[at] = {hash, hashed_++};
  handles_.push_back(reference);
  return buckets_[at].object;
}

uint64_t HandleTable::Import(Kind kind, Value loaded) {
  return kind == Kind::kRef && loaded.bits != 0 ? Adopt(loaded) : loaded.bits;
}

Value HandleTable::Export(Kind kind, uint64_t raw) const {
  return kind == Kind::kRef ? handles_[static_cast<ObjectId>(raw)] : Value::Stored(kind, raw);
}

absl::StatusOr<ObjectId> HandleTable::Intern(Value reference) {
  return Adopt(host_.Duplicate(reference));
}

absl::Status HandleTable::LendHandles(std::span<const ObjectId> objects, std::span<Value> handles) {
  for (size_t i = 0; i < objects.size(); ++i) handles[i] = handles_[objects[i]];
  return absl::OkStatus();
}

absl::Status HandleTable::Describe(ObjectId first, std::span<ObjectShape> shapes) {
  for (ObjectShape& shape : shapes) {
    const Value object = handles_[first++];
    shape.type = &host_.ClassOf(object);
    shape.length = shape.type->element == Kind::kVoid ? 0 : host_.Length(object);
  }
  return absl::OkStatus();
}

absl::Status HandleTable::ReadField(const Field& field, std::span<const ObjectId> objects,
                                    std::span<uint64_t> values) {
  for (size_t i = 0; i < objects.size(); ++i) {
    values[i] = Import(field.type.kind, host_.LoadField(handles_[objects[i]], field));
  }
  return absl::OkStatus();
}

absl::Status HandleTable::ReadElements(Kind kind, std::span<const ElementRun> runs,
                                       std::span<std::byte> elements) {
  std::byte* next = elements.data();
  for (const auto [array, first, count] : runs) {
    if (kind != Kind::kRef && count > kMaxLoadedElements) {
      SUNDA_RETURN_IF_ERROR(CopyPinned(kind, {array, first, count}, next));
      next += static_cast<size_t>(count) * SizeOf(kind);
      continue;
    }
    for (int32_t index = first; index < first + count; ++index, next += SizeOf(kind)) {
      const uint64_t raw = Import(kind, host_.LoadElement(handles_[array], index, kind));
      std::memcpy(next, &raw, SizeOf(kind));
    }
  }
  return absl::OkStatus();
}

absl::Status HandleTable::CopyPinned(Kind kind, ElementRun run, std::byte* to) {
  PinnedArray pinned = {handles_[run.array], kind, host_.Length(handles_[run.array])};
  SUNDA_RETURN_IF_ERROR(host_.Pin({&pinned, 1}));
  const size_t size = SizeOf(kind);
  std::memcpy(to, static_cast<std::byte*>(pinned.elements) + run.first * size, run.count * size);
  host_.Unpin({&pinned, 1});
  return absl::OkStatus();
}

absl::Status HandleTable::WriteField(const Field& field, WriteMode mode,
                                     std::span<const ObjectId> objects,
                                     std::span<const uint64_t> values) {
  std::atomic_thread_fence(std::memory_order_release);
  const Kind kind = field.type.kind;
  const uint64_t* next = values.data();
  for (const ObjectId id : objects) {
    const Value expected = mode == WriteMode::kCompareAndSet ? Export(kind, *next++) : Value();
    const Value value = Export(kind, *next++);
    if (mode == WriteMode::kStore) {
      host_.StoreField(handles_[id], field, value);
      continue;
    }
    const AtomicUpdate update = UpdateFor(mode, expected, value);
    SUNDA_RETURN_IF_ERROR(
        StatusOfUpdate(host_, kind, update, host_.UpdateField(handles_[id], field, update)));
  }
  return absl::OkStatus();
}

absl::Status HandleTable::WriteElements(Kind kind, WriteMode mode, std::span<const ElementRun> runs,
                                        std::span<const std::byte> elements) {
  std::atomic_thread_fence(std::memory_order_release);
  const std::byte* next = elements.data();
  const auto take = [&] {
    uint64_t raw = 0;
    std::memcpy(&raw, std::exchange(next, next + SizeOf(kind)), SizeOf(kind));
    return Export(kind, raw);
  };
  for (const auto [array, first, count] : runs) {
    const Value handle = handles_[array];
    for (int32_t index = first; index < first + count; ++index) {
      if (mode == WriteMode::kStore) {
        SUNDA_RETURN_IF_ERROR(
            StatusOfWrite(host_, host_.StoreElement(handle, index, kind, take())));
        continue;
      }
      const Value expected = mode == WriteMode::kCompareAndSet ? take() : Value();
      const AtomicUpdate update = UpdateFor(mode, expected, take());
      SUNDA_RETURN_IF_ERROR(
          StatusOfUpdate(host_, kind, update, host_.UpdateElement(handle, index, kind, update)));
    }
  }
  return absl::OkStatus();
}

absl::Status HandleTable::Allocate(std::span<const ObjectShape> shapes) {
  for (const auto [type, length] : shapes) {
    const Value lengths[] = {Value::I32(length)};
    const Completion made =
        type->element == Kind::kVoid ? host_.New(*type) : host_.NewArray(*type, lengths);
    if (made.threw()) {
      host_.Release(made.exception);
      return absl::ResourceExhaustedError(absl::StrCat("the host cannot allocate a ", type->name));
    }
    handles_.push_back(made.value);
  }
  return absl::OkStatus();
}

}  // namespace sunda
