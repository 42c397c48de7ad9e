#include "runtime/heap/launch_heap.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <ranges>
#include <utility>

#include "base/status.h"
#include "graph/signature.h"
#include "runtime/heap/gather.h"
#include "runtime/heap/overlap_finder.h"
#include "runtime/heap/write_back.h"

namespace sunda {
namespace {

constexpr size_t kMaxKeptArrays = 64;

bool CanRepeat(HeapUse use) { return !use.adds && !(use.reads && use.writes); }

// Such a kernel has no order to keep, and every device adds atomically.
bool OnlyAddsToOneArray(const KernelInterface& kernel) {
  return kernel.heap.updates.size() == 1 &&
         (!kernel.heap.shares_heap || kernel.heap.updates[0].earlier.empty()) &&
         std::ranges::none_of(kernel.parameters, [](const KernelParameter& parameter) {
           return parameter.use.writes;
         });
}

}  // namespace

bool NeedsRecords(const KernelInterface& kernel) {
  const HeapLayout& layout = kernel.heap;
  return std::ranges::count(kernel.parameters, KernelParameter::kReference,
                            &KernelParameter::role) != 0 ||
         !layout.slots.empty() || !layout.classes.empty() || !layout.tests.empty() ||
         layout.uses_scratch || layout.reads_apart_from_writes ||
         layout.arena_bytes_per_item != 0 ||
         (!layout.updates.empty() && !OnlyAddsToOneArray(kernel));
}

absl::Status LaunchHeap::Gather(const CompilationResult& compiled, ClassTable* classes,
                                const Method& method, std::span<const Value> steps,
                                uint64_t arena_bytes, Host& host, uint64_t max_bytes) {
  host_ = &host;
  has_published_ = false;
  published_bytes_ = 0;
  next_publication_ = {};
  arrays_.arrays.clear();
  arrays_.uses.clear();
  array_of_.clear();
  has_records_ = classes != nullptr;
  met_new_class_ = false;
  if (classes == nullptr) {
    ListArrays(compiled, method, steps, host);
    return absl::OkStatus();
  }
  scratch_ = 0;
  address_ = 0;
  SUNDA_RETURN_IF_ERROR(GatherRecords(compiled.kernel, *classes, steps, max_bytes, host));
  return ReserveArena(arena_bytes);
}

void LaunchHeap::ListArrays(const CompilationResult& compiled, const Method& method,
                            std::span<const Value> steps, Host& host) {
  for (const KernelParameter& parameter : compiled.kernel.parameters) {
    if (parameter.role == KernelParameter::kScalar) continue;
    uint32_t index = ArrayList::kNone;
    if (const Value array = steps[parameter.step]; array.bits != 0 && Touches(parameter.use)) {
      const Prologue::Step& step = compiled.prologue.steps[parameter.step];
      const Kind declared = DeclaredElement(method, {.op = step.op, .payload = step.payload});
      index = FindOrAddArray(array, declared, host);
    }
    if (index != ArrayList::kNone) {
      arrays_.Use(index, parameter.use, parameter.writes_every_item);
    }
    array_of_.push_back(index);
  }
}

// Hashing a handle is dear, and a kernel has few parameters.
uint32_t LaunchHeap::FindOrAddArray(Value array, Kind declared_element, Host& host) {
  const Kind element = declared_element != Kind::kVoid ? declared_element : host.ElementKind(array);
  if (element == Kind::kVoid || element == Kind::kRef) return ArrayList::kNone;
  const int32_t length = host.Length(array);
  if (length == 0) return ArrayList::kNone;
  for (uint32_t index = 0; index < arrays_.arrays.size(); ++index) {
    const PinnedArray& known = arrays_.arrays[index];
    if (known.element == element && known.length == length && host.SameObject(known.array, array)) {
      return index;
    }
  }
  return arrays_.Add(array, element, length);
}

// The class table comes before the records, so its size is a guess. One that is too small is found
// out at most once for each doubling of the table.
absl::Status LaunchHeap::GatherRecords(const KernelInterface& kernel, ClassTable& classes,
                                       std::span<const Value> steps, uint64_t max_bytes,
                                       Host& host) {
  constexpr uint32_t kSpareRows = 64;
  const HeapLayout& layout = kernel.heap;
  const uint32_t known_rows = classes.size();
  uint32_t rows = 0;
  do {
    rows = 2 * classes.size() + kSpareRows;
    arrays_ = {};
    SUNDA_RETURN_IF_ERROR(
        sunda::Gather(kernel, steps, rows, gathered_.emplace(host, &classes, max_bytes), arrays_));
  } while (!layout.tests.empty() && classes.size() > rows);
  met_new_class_ = classes.size() > known_rows;

  GatheredHeap& heap = *gathered_;
  classes.CopyTo({heap.image.at(layout.class_table), size_t{rows} * layout.class_row_bytes()});
  for (const ObjectId id : heap.parameters) array_of_.push_back(heap.objects[id].pin);
  if (!heap.watches.empty()) {
    SUNDA_RETURN_IF_ERROR(heap.before.Append(heap.image.size()).status());
    std::memcpy(heap.before.at(0), heap.image.at(0), heap.image.size());
  }
  return absl::OkStatus();
}

absl::Status LaunchHeap::ReserveArena(uint64_t bytes) {
  GatheredHeap& heap = *gathered_;
  const HeapLayout& layout = heap.classes->layout();
  const uint64_t share = heap.budget.left() / (layout.uses_scratch ? 2 : 1) / Budget::kArenaFactor;
  const auto granted = std::min<uint64_t>(
      {bytes, std::max<uint64_t>(share, layout.arena_bytes_per_item), heap.image.room() / 2});
  arena_is_capped_ = granted < bytes;
  SUNDA_RETURN_IF_ERROR(heap.budget.Spend(std::min(granted, share) * Budget::kArenaFactor));
  SUNDA_ASSIGN_OR_RETURN(heap.arena_begin, heap.image.Append(granted));
  heap.arena_end = heap.image.size();
  const HeapHeader header = {{}, heap.arena_begin, heap.arena_end};
  std::memcpy(heap.image.at(0), &header, sizeof(header));
  return absl::OkStatus();
}

bool LaunchHeap::items_can_repeat() const {
  if (has_records_) {
    if (!gathered_->classes->layout().updates.empty() ||
        !std::ranges::all_of(std::views::values(gathered_->field_uses), CanRepeat) ||
        !std::ranges::all_of(gathered_->objects, CanRepeat, &GatheredHeap::Object::use)) {
      return false;
    }
    if (arrays_.arrays.empty() || !gathered_->arrays_can_overlap()) return true;
  }
  // Different arrays of this host may overlap.
  std::vector<Value> written;
  std::vector<Value> read;
  for (size_t index = 0; index < arrays_.arrays.size(); ++index) {
    const PinnedArray& pinned = arrays_.arrays[index];
    if (pinned.writes && arrays_.uses[index].reads) return false;
    if (pinned.writes) written.push_back(pinned.array);
    if (arrays_.uses[index].reads) read.push_back(pinned.array);
  }
  return !OverlapFinder(*host_).MayOverlap(written, read);
}

void LaunchHeap::Clear() {
  gathered_.reset();
  if (arrays_.arrays.capacity() > kMaxKeptArrays) arrays_ = {};
}

uint64_t LaunchHeap::arena_used() const {
  return LoadRaw(gathered_->image.at(offsetof(HeapHeader, arena_top)), Kind::kI64) -
         gathered_->arena_begin;
}

uint32_t LaunchHeap::scratch_room() const {
  const auto room = static_cast<uint32_t>(
      std::min<uint64_t>(HeapImage::kMaxBytes - gathered_->arena_end, gathered_->budget.left()));
  return room - std::min(room, gathered_->classes->layout().padding);
}

absl::StatusOr<uint32_t> LaunchHeap::ReserveScratch(uint64_t bytes) {
  if (scratch_ == 0) {
    SUNDA_ASSIGN_OR_RETURN(scratch_,
                           gathered_->image.Append(bytes + gathered_->classes->layout().padding));
  }
  return scratch_;
}

void LaunchHeap::Relocate(uint64_t address) {
  GatheredHeap& heap = *gathered_;
  const auto set_elements = [&](const GatheredHeap::Object& array, uint64_t elements) {
    StoreRaw(heap.image.at(array.record + offsetof(ArrayRecord, elements)), Kind::kI64, elements);
  };
  for (const ObjectId id : heap.pinned) {
    set_elements(heap.objects[id], arrays_.AddressOf(heap.objects[id].pin));
  }
  if (std::exchange(address_, address) == address) return;
  for (const ObjectId id : heap.copied) {
    set_elements(heap.objects[id], address + heap.objects[id].elements);
  }
}

void LaunchHeap::Pack(const KernelInterface& kernel, std::span<const Value> steps,
                      uint64_t address) {
  if (has_records_) Relocate(address);
  parameters_.resize(kernel.parameter_bytes);
  size_t next = 0;
  for (const KernelParameter& parameter : kernel.parameters) {
    uint64_t bits = 0;
    switch (parameter.role) {
      case KernelParameter::kScalar: bits = steps[parameter.step].bits; break;
      case KernelParameter::kElements: {
        const uint32_t copy =
            has_records_ ? gathered_->objects[gathered_->parameters[next]].elements : 0;
        bits = copy != 0 ? address + copy : arrays_.AddressOf(array_of_[next]);
        ++next;
        break;
      }
      case KernelParameter::kReference:
        bits = gathered_->objects[gathered_->parameters[next++]].record;
        break;
    }
    StoreRaw(&parameters_[parameter.offset], Is64Bit(parameter.type) ? Kind::kI64 : Kind::kI32,
             bits);
  }
}

absl::Status LaunchHeap::Publish() {
  constexpr int kWaitPerTimeTaken = 4;
  const auto start = std::chrono::steady_clock::now();
  if (!defers_updates() || start < next_publication_ ||
      std::ranges::any_of(gathered_->classes->layout().updates, &HeapLayout::Update::may_be_new)) {
    return absl::OkStatus();
  }
  // The host keeps what it gets until the round ends, even objects that their items soon drop.
  if (arena_bytes() != 0 && arena_used() != 0 &&
      !gathered_->table().HasRoomFor(std::min(arena_used(), arena_bytes()))) {
    return absl::OkStatus();
  }
  const absl::StatusOr<uint64_t> bytes = WriteBackSoFar(*gathered_);
  has_published_ |= bytes.ok() ? *bytes != 0 : absl::IsDataLoss(bytes.status());
  SUNDA_RETURN_IF_ERROR(bytes.status());
  published_bytes_ += *bytes;
  const auto end = std::chrono::steady_clock::now();
  next_publication_ = end + kWaitPerTimeTaken * (end - start);
  return absl::OkStatus();
}

absl::StatusOr<uint64_t> LaunchHeap::WriteBack(NewObjects objects, std::span<uint32_t> roots,
                                               std::span<const Value> steps, Host& host) {
  if (!has_records_) gathered_.emplace(host, nullptr);
  SUNDA_ASSIGN_OR_RETURN(const uint64_t bytes,
                         sunda::WriteBack(*gathered_, std::move(objects), roots, steps));
  return published_bytes_ + bytes;
}

}  // namespace sunda
