#include "runtime/graph_device/executor.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>
#include <cstring>
#include <random>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "abi/launch.h"
#include "absl/strings/str_cat.h"
#include "base/check.h"
#include "base/status.h"
#include "graph/evaluate.h"
#include "runtime/graph_device/checked_memory.h"
#include "runtime/support/stopwatch.h"

namespace sunda {
namespace {

// Two of the widest vectors, and a part of one.
constexpr uint64_t kMaxSpanItems = 2 * kMaxLanes + 21;
constexpr uint64_t kMaxScratchBytes = 1 << 20;  // Unless one item needs more.
constexpr int kJunkByte = 0xa5;

// Gives the old bits. `expected` is of a CompareExchange.
uint64_t AccessPlace(Op op, std::byte* place, Kind kind, Value value, Value expected) {
  uint64_t old = 0;
  WithElementType(SizeOf(kind), [&]<typename T>(T) {
    const std::atomic_ref<T> element(*reinterpret_cast<T*>(place));
    const auto bits = static_cast<T>(value.bits);
    auto seen = static_cast<T>(expected.bits);
    if (!Has(op, kEffect)) {
      seen = element.load();
    } else if (op == Op::kFetchAdd || op == Op::kMaskedFetchAdd) {
      seen = element.fetch_add(bits);
    } else if (op == Op::kCompareExchange) {
      element.compare_exchange_strong(seen, bits);
    } else {
      seen = element.exchange(bits);
    }
    old = seen;
  });
  return old;
}

// The value of that type, or of its element, whose low bits are those of `raw`.
Value Canonical(Type type, uint64_t raw) {
  if (ElementOf(type) == Type::kBool) return Value::Bool((raw & 1) != 0);
  if (ElementOf(type) == Type::kRef) return {static_cast<uint32_t>(raw)};
  return Value::Stored(KindOf(type), raw);
}

struct Lane : Value {
  uint64_t array = 0;  // If it is an address: where the array starts that it was derived from.
};

Lane StartOfArray(uint64_t address) { return {{address}, address}; }

class Executor {
 public:
  // `scratch` is the offset of the scratch memory that each span uses.
  Executor(const GraphCode& code, Job& job, uint32_t scratch)
      : code_(code), graph_(code.graph), job_(job), memory_(job.heap), scratch_(scratch) {
    for (NodeId id = 0; id < graph_.node_count(); ++id) {
      first_lanes_.push_back(values_.size());
      values_.resize(values_.size() + LanesOf(graph_[id].type));
    }
    job.heap.Pack(job.kernel, job.steps, heap_address());
    for (const auto [id, parameter] : code.values) At(id, 0) = {{ParameterAt(parameter)}};
  }

  // The items from `first` on, which lie in one row.
  absl::Status RunSpan(Extent first, int32_t count) {
    index_ = first;
    span_start_ = first[0];
    span_end_ = first[0] + count;
    deoptimized_.clear();
    records_.clear();
    do {
      SUNDA_RETURN_IF_ERROR(RunGraph());
    } while (!code_.takes_span && ++index_[0] < span_end_);
    return records_.empty() ? absl::OkStatus() : job_.exits.Add(job_, records_, FetchNothing);
  }

 private:
  // A scalar has its value in every lane.
  Lane& At(NodeId id, int lane) {
    return values_[first_lanes_[id] + (IsVector(graph_[id].type) ? lane : 0)];
  }
  // Zero if the node has no such input.
  Lane Input(NodeId id, size_t index, int lane) {
    const std::span<const NodeId> inputs = graph_.inputs(id);
    return index < inputs.size() ? At(inputs[index], lane) : Lane();
  }
  int LanesOfInput(NodeId id, size_t index) const {
    return LanesOf(graph_[graph_.inputs(id)[index]].type);
  }

  uint64_t heap_address() const { return std::bit_cast<uint64_t>(memory_.image().data()); }
  uint64_t ParameterAt(uint32_t index) const {
    return LoadRaw(&job_.heap.parameters()[job_.kernel.parameters[index].offset], Kind::kI64);
  }
  Lane AddressOf(NodeId array, int lane) {
    if (graph_[array].type != Type::kRef) return At(array, lane);
    const auto found = code_.elements.find(array);
    return StartOfArray(found != code_.elements.end() ? ParameterAt(found->second) : 0);
  }

  template <typename... Words>
  absl::Status Fault(NodeId id, const Words&... words) const {
    return absl::DataLossError(absl::StrCat(graph_.origins().Describe(graph_[id].position), ": ",
                                            std::string(InfoOf(graph_[id].op).name), words...));
  }

  absl::Status RunGraph() {
    for (BlockId block = 0;;) {
      for (const NodeId id : code_.schedule.nodes(block)) {
        const Node& node = graph_[id];
        if (code_.is_from_prologue[id]) continue;
        switch (node.op) {
          case Op::kGoto: block = Jump(block, 0); break;
          case Op::kIf: block = Jump(block, Input(id, 0, 0).bits != 0 ? 0 : 1); break;
          case Op::kReturn: job_.result = Input(id, 0, 0).bits; return absl::OkStatus();
          case Op::kGuard:
            if (Input(id, 0, 0).bits != 0) break;
            [[fallthrough]];
          case Op::kDeoptimize: return Deoptimize(id, index_[0], 0);
          default: SUNDA_RETURN_IF_ERROR(RunNode(id));
        }
      }
    }
  }

  // Sets the successor's Phis all at once, since one may feed another.
  BlockId Jump(BlockId from, int successor) {
    const BlockId to = graph_.block(from).successors[successor];
    const NodeId first = graph_.block(to).begin;
    moved_.clear();
    for (NodeId phi = first; graph_[phi].op == Op::kPhi; ++phi) {
      for (int lane = 0; lane < LanesOf(graph_[phi].type); ++lane) {
        moved_.push_back(Input(phi, graph_.block(from).phi_index[successor], lane));
      }
    }
    std::ranges::copy(moved_, &At(first, 0));
    return to;
  }

  absl::Status RunNode(NodeId id) {
    const Node& node = graph_[id];
    if (InfoOf(node.op).payload == Payload::kAccess) return RunAccess(id);
    switch (node.op) {
      case Op::kPhi:
      case Op::kFrameState:
      case Op::kVirtual:
      case Op::kUnlikely: break;
      case Op::kArrayLength: return ReadRecord(id, offsetof(ArrayRecord, length));
      case Op::kElements:
        if (!code_.elements.contains(node.in[0])) {
          return ReadRecord(id, offsetof(ArrayRecord, elements));
        }
        At(id, 0) = AddressOf(node.in[0], 0);
        break;
      case Op::kHeapBase: At(id, 0) = StartOfArray(heap_address()); break;
      case Op::kClassNumber: return ReadRecord(id, offsetof(ArrayRecord, class_number));
      case Op::kRecordExit:
        for (int lane = 0; lane < LanesOfInput(id, 0); ++lane) {
          if (Input(id, 0, lane).bits == 0) continue;
          SUNDA_RETURN_IF_ERROR(Deoptimize(id, Input(id, 1, lane).i32(), lane));
        }
        break;
      default:
        for (int lane = 0; lane < LanesOf(node.type); ++lane) {
          At(id, lane) = {Compute(id, lane), CarriesAddress(node) ? ArrayBehind(id, lane) : 0};
        }
    }
    return absl::OkStatus();
  }

  uint64_t ArrayBehind(NodeId id, int lane) {
    const Lane first = Input(id, 0, lane);
    if (graph_[id].op == Op::kSelect) return Input(id, first.bits != 0 ? 1 : 2, lane).array;
    return first.array != 0 ? first.array : Input(id, 1, lane).array;
  }

  // What is loaded is an address if an array starts there.
  Lane Loaded(Type type, Value value) const {
    const bool is_address =
        ElementOf(type) == Type::kI64 && memory_.LengthAt(value.bits, Kind::kI8) != 0;
    return is_address ? StartOfArray(value.bits) : Lane{Canonical(type, value.bits)};
  }

  // One lane of an op that cannot fail.
  Value Compute(NodeId id, int lane) {
    const Node& node = graph_[id];
    const auto in = [&](size_t index) { return Input(id, index, lane); };
    if (Has(node.op, kArithmetic)) {
      return Evaluate(node.op, ElementOf(node.type), ElementOf(graph_[node.in[0]].type), in(0),
                      in(1), in(2));
    }
    const auto result = [&](uint64_t raw) { return Canonical(node.type, raw); };
    switch (node.op) {
      case Op::kConstant: return node.value();
      case Op::kUndefined: return result(junk_());
      case Op::kParam: return Value::I32(index_[node.index() - code_.first_index]);
      case Op::kSpanStart: return Value::I32(span_start_);
      case Op::kSpanEnd: return Value::I32(span_end_);
      case Op::kSpanScratch: return result(scratch_);
      case Op::kScratchStart:
        return result(scratch_ +
                      static_cast<uint64_t>(index_[0] - span_start_) * job_.scratch_bytes);
      case Op::kScratchBytes: return result(job_.scratch_bytes);
      case Op::kDistance:
        return {AddressOf(node.in[1], lane).bits - AddressOf(node.in[0], lane).bits};
      case Op::kOffsetOf:
      case Op::kObjectAt:
      case Op::kBroadcast: return result(in(0).bits);
      case Op::kRamp: return result(in(0).bits + lane * in(1).bits);
      case Op::kAnyLane: return Value::Bool(CountLanes(id, LanesOfInput(id, 0)) != 0);
      case Op::kCountLanes: return Value::I32(CountLanes(id, LanesOfInput(id, 0)));
      case Op::kRank: return Value::I32(CountLanes(id, lane));
      case Op::kLookup:
        return Value::F64(std::bit_cast<const double*>(node.payload)[in(0).i64() + in(1).i64()]);
      case Op::kOrRoutine:
        if (!std::isnan(in(0).f64())) return in(0);
        return Value::F64(std::bit_cast<Routine>(node.payload)(in(1).f64(), in(2).f64()));
      default: SUNDA_UNREACHABLE();
    }
  }

  // In how many lanes before `end` the node's mask holds.
  int32_t CountLanes(NodeId id, int end) {
    int32_t count = 0;
    for (int lane = 0; lane < end; ++lane) count += Input(id, 0, lane).i32();
    return count;
  }

  absl::Status ReadRecord(NodeId id, size_t field) {
    const Kind kind = KindOf(graph_[id].type);
    const uint64_t offset = Input(id, 0, 0).bits + field;
    if (offset + SizeOf(kind) > memory_.image().size()) {
      return Fault(id, " reads a record outside the launch heap");
    }
    At(id, 0) = Loaded(graph_[id].type, {LoadRaw(&memory_.image()[offset], kind)});
    return absl::OkStatus();
  }

  absl::Status RunAccess(NodeId id) {
    const Node& node = graph_[id];
    const Kind kind = node.access().kind;
    const std::span<const NodeId> inputs = graph_.inputs(id);
    // The graph does not have a table's size.
    const bool may_be_table = code_.may_read_tables && node.access().alias_class == kImmutableClass;
    for (int lane = 0; lane < LanesOfInput(id, 1); ++lane) {
      Value value = {junk_()};
      if (!IsMaskedAccess(node.op) || At(inputs.back(), lane).bits != 0) {
        const Lane base = AddressOf(inputs[0], lane);
        const uint64_t address = base.bits + At(inputs[1], lane).bits * SizeOf(kind);
        if (base.array != 0 || !may_be_table) {
          SUNDA_RETURN_IF_ERROR(CheckBounds(id, lane, base.array, address));
        }
        auto* const place = std::bit_cast<std::byte*>(address);
        value = Value::Stored(
            kind, AccessPlace(node.op, place, kind, Input(id, 2, lane), Input(id, 3, lane)));
      }
      At(id, lane) = Loaded(node.type, value);
    }
    return absl::OkStatus();
  }

  absl::Status CheckBounds(NodeId access, int lane, uint64_t array, uint64_t address) const {
    const Kind kind = graph_[access].access().kind;
    const uint64_t length = memory_.LengthAt(array, kind);
    const uint64_t offset = address - array;
    if (offset % SizeOf(kind) != 0) return Fault(access, " is not aligned in lane ", lane);
    if (offset / SizeOf(kind) < length) return absl::OkStatus();
    return Fault(access, " is out of bounds in lane ", lane, ": index ",
                 static_cast<int64_t>(offset) / SizeOf(kind), ", length ", length);
  }

  // Writes the exit record of the item `x`, whose values are in that lane.
  absl::Status Deoptimize(NodeId id, int32_t x, int lane) {
    if (job_.dimensions == 0) x = 0;
    if (x < span_start_ || x >= span_end_) {
      return Fault(id, " names item ", x, " in lane ", lane, ", which is outside its span");
    }
    if (!deoptimized_.insert(x).second) return Fault(id, " names item ", x, " a second time");
    const GraphCode::Exit& exit = code_.exits.at(id);
    const ExitSite& site = job_.kernel.exits[exit.site];
    if (site.stack.has_value() ? job_.kernel.calls.empty()
                               : !site.frames.empty() && site.frames[0].body == nullptr) {
      return Fault(id, " deoptimizes item ", x,
                   ", but the text of a frame does not say where it resumes");
    }
    records_.resize(records_.size() + job_.kernel.record_bytes);
    std::byte* next = &records_[records_.size() - job_.kernel.record_bytes];
    const auto append = [&](const auto& bytes) {
      std::memcpy(next, &bytes, sizeof(bytes));
      next += sizeof(bytes);
    };
    append(ExitRecordHeader{.site = exit.site, .lanes = 1});
    for (int d = 0; d < job_.dimensions; ++d) append(Value::I32(d == 0 ? x : index_[d]));
    for (const NodeId saved : exit.saved) append(At(saved, lane).bits);
    return absl::OkStatus();
  }

  const GraphCode& code_;
  const StructuredGraph& graph_;
  Job& job_;
  const CheckedMemory memory_;
  const uint32_t scratch_;

  std::vector<size_t> first_lanes_;  // By node: in `values_`.
  std::vector<Lane> values_;
  std::vector<Lane> moved_;
  // NOLINTNEXTLINE(cert-msc51-cpp): a failure must repeat.
  std::mt19937_64 junk_;

  Extent index_ = {};
  int32_t span_start_ = 0;
  int32_t span_end_ = 0;
  std::set<int32_t> deoptimized_;
  std::vector<std::byte> records_;
};

}  // namespace

absl::Status Execute(const GraphCode& code, Job& job) {
  uint64_t max_items = std::min(kMaxSpanItems, job.end - job.next);
  uint32_t scratch = 0;
  if (const GatheredHeap* const records = job.heap.records()) {
    if (job.scratch_bytes != 0) {
      const uint64_t room = std::min<uint64_t>(kMaxScratchBytes, job.heap.scratch_room());
      max_items = std::clamp<uint64_t>(room / job.scratch_bytes, 1, max_items);
    }
    SUNDA_ASSIGN_OR_RETURN(scratch, job.heap.ReserveScratch(max_items * job.scratch_bytes));
    std::memset(records->image.at(scratch), kJunkByte, max_items * job.scratch_bytes);
  }
  Executor executor(code, job, scratch);
  const uint32_t step = job.kernel.row_length_step;
  const int32_t row_length = step == kNoStep ? job.extent[0] : job.steps[step].i32();
  const Stopwatch stopwatch(job.kernel_time);
  do {
    const Extent first = IndexOf(job.extent, job.next);
    const uint64_t left_in_row =
        std::min(row_length - first[0] % row_length, job.extent[0] - first[0]);
    const uint64_t count = std::min({job.TakeSliceLimit(), max_items, left_in_row});
    SUNDA_RETURN_IF_ERROR(executor.RunSpan(first, static_cast<int32_t>(count)));
    job.next += count;
  } while (job.should_continue());
  return absl::OkStatus();
}

}  // namespace sunda
