#include "runtime/exit_records.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "base/check.h"
#include "lir/abi.h"

namespace sunda {
namespace {

Value ReadSlot(const Job& job, const ExitedItem& exited, uint64_t slot, Type type) {
  const Kind kind = KindOf(type);
  const size_t size = SizeOf(kind);
  const size_t offset =
      sizeof(ExitRecordHeader) + slot * sizeof(uint64_t) * job.kernel.lanes + exited.lane * size;
  uint64_t raw = 0;
  std::memcpy(&raw, exited.record + offset, size);
  return type == Type::kBool ? Value::Bool(raw != 0) : job.heap.Decode(kind, raw);
}

}  // namespace

std::vector<ExitedItem> ExitedItems(const Job& job, int dimensions) {
  std::vector<ExitedItem> items;
  for (size_t offset = 0; offset < job.records.size(); offset += job.kernel.record_bytes) {
    ExitRecordHeader header;
    std::memcpy(&header, &job.records[offset], sizeof(header));
    SUNDA_CHECK(header.site < job.kernel.exits.size());
    for (uint32_t lanes = header.lanes; lanes != 0; lanes &= lanes - 1) {
      ExitedItem exited = {0, &job.records[offset], header.site, std::countr_zero(lanes)};
      Extent index = {0, 0, 0};
      for (int d = 0; d < dimensions; ++d) index[d] = ReadSlot(job, exited, d, Type::kI32).i32();
      exited.item = ItemAt(job.extent, index);
      SUNDA_CHECK(exited.item < job.next);
      items.push_back(exited);
    }
  }
  std::ranges::sort(items, {}, &ExitedItem::item);
  return items;
}

void DecodeFrames(const Job& job, const ExitedItem& exited, std::vector<Value>& values) {
  values.clear();
  for (const ExitFrame& frame : job.kernel.exits[exited.site].frames) {
    for (const FrameValue& value : frame.values) {
      switch (value.source) {
        case FrameValue::kConstant: values.push_back({value.payload}); break;
        case FrameValue::kStep: values.push_back(job.steps[value.payload]); break;
        case FrameValue::kObject: SUNDA_UNREACHABLE();
        case FrameValue::kSlot:
          values.push_back(ReadSlot(job, exited, value.payload, value.type));
          break;
      }
    }
  }
}

}  // namespace sunda
