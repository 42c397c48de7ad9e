#include "runtime/launch/exit_log.h"

#include <bit>
#include <cstring>
#include <ranges>
#include <utility>

#include "abi/launch.h"
#include "base/check.h"
#include "runtime/launch/job.h"

namespace sunda {
namespace {

constexpr size_t kMaxSavedBytes = size_t{128} << 20;

size_t BytesOf(const SavedItems& saved) {
  return std::span(saved.items).size_bytes() + std::span(saved.frames).size_bytes() +
         std::span(saved.values).size_bytes() + std::span(saved.references).size_bytes() +
         std::span(saved.objects.shapes).size_bytes() + saved.objects.contents.bytes();
}

// Where the values of a SavedState are: one lane of an exit record, or a stack frame.
struct Slots {
  uint64_t Load(uint64_t slot, Type type) const {
    const Kind kind = KindOf(type);
    return LoadRaw(first + slot * sizeof(uint64_t) * lanes + size_t{1} * lane * SizeOf(kind), kind);
  }

  const std::byte* first;
  int lanes = 1;
  int lane = 0;
};

class Decoder {
 public:
  Decoder(const Job& job, Fetch fetch, SavedItems& saved)
      : job_(job),
        saved_(saved),
        scratch_(job.heap.records(),
                 job.heap.records() != nullptr ? job.heap.records()->arena_end : UINT32_MAX, fetch,
                 saved.objects) {}

  void AddItem(const ExitSite& site, Slots slots) {
    Extent index = {0, 0, 0};
    for (int d = 0; d < job_.dimensions; ++d) {
      index[d] = static_cast<int32_t>(slots.Load(d, Type::kI32));
    }
    const size_t first_frame = saved_.frames.size();
    saved_.items.push_back({ItemAt(job_.extent, index), site.cause, 0, first_frame,
                            saved_.values.size(), saved_.references.size()});
    if (!FindStates(site, slots)) return;
    for (const State& state : std::views::reverse(states_)) AddState(state);
    saved_.items.back().frame_count = static_cast<uint32_t>(saved_.frames.size() - first_frame);
  }

  absl::Status Finish() { return scratch_.Finish(); }

 private:
  struct State {
    const SavedState* site;
    Slots slots;
  };

  // Lists the exit's state and those of the calls that wait for it, innermost first. Returns false
  // if the item starts again.
  bool FindStates(const ExitSite& site, Slots slots) {
    if (site.frames.empty()) return false;
    states_.assign(1, {&site, slots});
    if (!site.stack) return true;
    for (auto offset = static_cast<uint32_t>(Load(*site.stack, slots).bits);;) {
      const std::byte* frame = scratch_.Read(offset, sizeof(StackFrameHeader));
      if (frame == nullptr) return false;
      const uint64_t number = LoadRaw(frame + offsetof(StackFrameHeader, site), Kind::kI32);
      SUNDA_CHECK(number < job_.kernel.calls.size());
      const CallSite& call = job_.kernel.calls[number];
      if (call.frames.empty() || scratch_.Read(offset, call.frame_bytes) == nullptr) return false;
      states_.push_back({&call, {frame + sizeof(StackFrameHeader)}});
      if (call.is_outermost) return true;
      offset += call.frame_bytes;
    }
  }

  void AddState(const State& state) {
    std::vector<ObjectShape>& shapes = saved_.objects.shapes;
    // They are numbered first, since they may refer to one another.
    first_object_ = static_cast<uint32_t>(shapes.size());
    for (const ExitObject& object : state.site->objects) {
      const bool is_array = object.type->element != Kind::kVoid;
      shapes.push_back({object.type, is_array ? static_cast<int32_t>(object.values.size()) : 0});
    }
    uint32_t next = first_object_;
    for (const ExitObject& object : state.site->objects) Fill(next++, object, state.slots);

    for (const ExitFrame& frame : state.site->frames) {
      saved_.frames.push_back(&frame);
      for (const FrameValue& value : frame.values) {
        if (SavedItems::IsReference(value)) {
          saved_.references.push_back(LoadReference(value, state.slots));
        } else {
          saved_.values.push_back(Load(value, state.slots));
        }
      }
    }
  }

  void Fill(uint32_t index, const ExitObject& object, Slots slots) {
    const auto raw = [&](size_t i) -> uint64_t {
      const FrameValue& value = object.values[i];
      return value.type == Type::kRef ? LoadReference(value, slots) : Load(value, slots).bits;
    };
    PendingWrites& contents = saved_.objects.contents;
    const Kind kind = object.type->element;
    if (kind == Kind::kVoid) {
      for (size_t i = 0; i < object.fields.size(); ++i) {
        contents.AddField(*object.fields[i], WriteMode::kStore, index, raw(i));
      }
    } else if (const auto length = static_cast<int32_t>(object.values.size()); length > 0) {
      std::byte* to = contents.AddElements(kind, WriteMode::kStore, {index, 0, length});
      for (int32_t i = 0; i < length; ++i, to += SizeOf(kind)) StoreRaw(to, kind, raw(i));
    }
  }

  Value Load(const FrameValue& value, Slots slots) const {
    if (value.source == FrameValue::kConstant) return {value.payload};
    if (value.source == FrameValue::kStep) return job_.steps[value.payload];
    const uint64_t raw = slots.Load(value.payload, value.type);
    return value.type == Type::kBool ? Value::Bool(raw != 0)
                                     : Value::Stored(KindOf(value.type), raw);
  }

  uint32_t LoadReference(const FrameValue& value, Slots slots) {
    switch (value.source) {
      case FrameValue::kConstant: return 0;
      case FrameValue::kStep: return Reference::Make(Reference::kStep, value.payload);
      case FrameValue::kObject:
        return Reference::Make(Reference::kNew, first_object_ + value.payload);
      case FrameValue::kSlot:
        return scratch_.Take(static_cast<uint32_t>(slots.Load(value.payload, Type::kRef)));
    }
    SUNDA_UNREACHABLE();
  }

  const Job& job_;
  SavedItems& saved_;
  Collector scratch_;
  std::vector<State> states_;
  uint32_t first_object_ = 0;  // Of the state that is being added.
};

}  // namespace

absl::Status ExitLog::Add(const Job& job, std::span<const std::byte> records, Fetch fetch) {
  const std::lock_guard lock(mutex_);
  Decoder decoder(job, fetch, saved_);
  for (size_t offset = 0; offset < records.size(); offset += job.kernel.record_bytes) {
    ExitRecordHeader header;
    std::memcpy(&header, &records[offset], sizeof(header));
    SUNDA_CHECK(header.site < job.kernel.exits.size());
    const ExitSite& site = job.kernel.exits[header.site];
    if (site.cause == ExitCause::kOutOfArena) is_urgent_.store(true, std::memory_order_relaxed);
    for (uint64_t lanes = header.lanes; lanes != 0; lanes &= lanes - 1) {
      decoder.AddItem(site, {records.data() + offset + sizeof(header), job.kernel.lanes,
                             std::countr_zero(lanes)});
    }
  }
  absl::Status status = decoder.Finish();
  count_.store(saved_.items.size(), std::memory_order_relaxed);
  if (BytesOf(saved_) > kMaxSavedBytes) is_urgent_.store(true, std::memory_order_relaxed);
  return status;
}

SavedItems ExitLog::Take() {
  count_.store(0, std::memory_order_relaxed);
  is_urgent_.store(false, std::memory_order_relaxed);
  return std::exchange(saved_, {});
}

}  // namespace sunda
