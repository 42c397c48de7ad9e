// Turns fields, classes and allocation into accesses of the launch heap, which
// abi/heap_layout.h describes. Later phases and the back ends see only memory.
//
// Each field gets an alias class of its own, and so do the elements of each private region, and
// those that are only read. The top of the item's scratch memory is a value that every edge
// carries.

#include <algorithm>
#include <bit>
#include <cstddef>
#include <map>
#include <optional>
#include <vector>

#include "graph/fold.h"
#include "graph/schedule.h"
#include "phases/copier.h"
#include "phases/objects/functions.h"
#include "phases/objects/lay_out_heap.h"
#include "phases/objects/list_updates.h"
#include "phases/objects/raw_heap.h"
#include "phases/objects/regions.h"
#include "phases/phases.h"

namespace sunda {
namespace {

// More words than this are cleared by a loop.
constexpr int64_t kMaxClearingStores = 8;
// For an array whose length the compiler does not know.
constexpr uint32_t kTypicalArrayBytes = 64;

Op ElementOp(Op op) {
  switch (op) {
    case Op::kLoadField: return Op::kLoad;
    case Op::kStoreField: return Op::kStore;
    case Op::kFetchAddField: return Op::kFetchAdd;
    case Op::kExchangeField: return Op::kExchange;
    case Op::kCompareExchangeField: return Op::kCompareExchange;
    default: return op;
  }
}

class ObjectLowerer final : public Copier {
 public:
  ObjectLowerer(const StructuredGraph& source, Builder& builder, const Schedule& schedule,
                Compilation& compilation)
      : Copier(source, builder, &schedule),
        compilation_(compilation),
        layout_(compilation.heap),
        invariants_(source, compilation.prologue),
        regions_(source, invariants_),
        heap_(builder),
        has_calls_(Contains(source, Op::kEntering)) {
    LayOutHeap(source, schedule, invariants_, layout_);
    regions_.Describe(layout_);
    ListUpdates(source, invariants_, regions_, layout_);
    layout_.shares_heap = compilation.policy.shares_heap;
    layout_.writes_in_order = compilation.takes_spans;
    for (NodeId id = 0; id < source.node_count(); ++id) {
      if (!is_live(id)) continue;
      has_scratch_objects_ |= source[id].op == Op::kAllocate && !regions_.Escapes(id);
      if (HeapAccess::Is(source[id])) synchronizes_ |= ReadsWhatOthersSynchronizeOn(id);
    }
    layout_.uses_scratch = has_scratch_objects_;
    layout_.reads_apart_from_writes =
        compilation.separate_regions && compilation.prologue.may_assume() && GainsBySeparation();
  }

 private:
  // Whether it is to the elements of an array of primitives that need not follow its record.
  bool IsToOutsideElements(const HeapAccess& access) {
    return access.field == nullptr && access.kind != Kind::kRef && !IsPrivate(access) &&
           source_[access.object].op != Op::kAllocate;
  }

  bool OnlyReads(NodeId id) {
    return source_[id].op == Op::kLoad && !Synchronizes(id) && regions_.IsOnlyRead(id);
  }

  // Arrays that the prologue knows have their classes, if it knows them all.
  bool GainsBySeparation() {
    bool has_unknown_array = false;
    bool only_reads_some = false;
    bool writes_some = false;
    for (NodeId id = 0; id < source_.node_count(); ++id) {
      if (!is_live(id) || !HeapAccess::Is(source_[id])) continue;
      const HeapAccess access(source_, id);
      if (!IsToOutsideElements(access)) continue;
      has_unknown_array |= !invariants_.contains(access.object);
      only_reads_some |= OnlyReads(id);
      writes_some |= access.value != kNoNode;
    }
    return has_unknown_array && only_reads_some && writes_some;
  }

  bool IsPrivate(const HeapAccess& access) {
    return access.object != kNoNode && regions_.IsPrivate(access.object) &&
           !invariants_.contains(access.object);
  }

  bool Synchronizes(NodeId id) const { return HeapAccess(source_, id).synchronizes; }

  bool ReadsWhatOthersSynchronizeOn(NodeId id) {
    const Op op = ElementOp(source_[id].op);
    if (IsPrivate(HeapAccess(source_, id))) return false;
    if (op == Op::kLoad && Synchronizes(id)) {
      NoteIfPolled(id);
      return true;
    }
    if (!IsAtomic(op)) return false;
    if (op != Op::kCompareExchange && !regions_.is_used(id)) return false;
    if (compilation_.policy.shares_heap) {
      compilation_.refusal = {source_[id].position,
                              "it uses the old value of an atomic update, which other threads may "
                              "be changing"};
    }
    return true;
  }

  void NoteIfPolled(NodeId load) {
    if (source_.block(source_[load].block).loop == kNoBlock || regions_.MayChange(load)) return;
    Lessons& lessons = compilation_.lessons;
    lessons.graph_is_wrong |= lessons.polled_fields.insert(HeapAccess(source_, load).field).second;
  }

  // Order costs time, and only a reader can tell that it is missing: an item, or on a CPU the host.
  Order OrderOf(NodeId id, const HeapAccess& access) {
    if (IsPrivate(access)) return Order::kPlain;
    if (synchronizes_ && access.synchronizes) return Order::kSequential;
    // In lanes, a plain store would pass the stores of earlier trips. An atomic op never does.
    const bool releases =
        layout_.writes_in_order && access.synchronizes && !IsAtomic(source_[id].op);
    return releases || regions_.Publishes(id) ? Order::kAcquireRelease : Order::kPlain;
  }

  void EnterBlock(BlockId block) override {
    if (!has_scratch_objects_) return;
    if (block == 0) {
      // In a call the top waits in the first bytes.
      top_ = b_.Binary(Op::kAdd, heap_.ScratchStart(), b_.I32(has_calls_ ? 8 : 0));
    } else {
      top_ = carried()[0];
      if (FunctionStartingAt(source_, block) != nullptr) LoadTop();
    }
  }

  void Carry(Edge /*edge*/, std::vector<NodeId>& values) override {
    if (has_scratch_objects_) values.push_back(top_);
  }

  void SaveTop() {
    if (has_scratch_objects_) {
      heap_.Store({Kind::kI32, kScratchTopClass}, heap_.ScratchStart(), 0, top_);
    }
  }

  void LoadTop() {
    if (has_scratch_objects_) {
      top_ = heap_.Load({Kind::kI32, kScratchTopClass}, heap_.ScratchStart(), 0);
    }
  }

  void CopyTerminator(BlockId block) override {
    if (source_.terminator(block).op == Op::kReturnToCaller) SaveTop();
    Copier::CopyTerminator(block);
  }

  NodeId CopyFloating(NodeId id) override {
    const Node& node = source_[id];
    if ((node.op != Op::kInstanceOf && node.op != Op::kHasClass) || invariants_.contains(id)) {
      return Copier::CopyFloating(id);
    }
    const NodeId number = b_.Floating(Op::kClassNumber, Type::kI32, Map(node.in[0]));
    if (node.op == Op::kHasClass) {
      return b_.Compare(Op::kEq, number, NumberOf(node.class_operand()));
    }
    const auto test = static_cast<int32_t>(std::ranges::find(layout_.tests, &node.class_operand()) -
                                           layout_.tests.begin());
    const NodeId row =
        b_.Binary(Op::kMul, number, b_.I32(static_cast<int32_t>(layout_.class_row_bytes())));
    const NodeId answers =
        heap_.Load({Kind::kI32, kClassTableClass}, row, layout_.class_table + test / 32 * 4);
    const NodeId answer =
        b_.Binary(Op::kAnd, answers, b_.Integer(Type::kI32, int64_t{1} << test % 32));
    return b_.Compare(Op::kNe, answer, b_.I32(0));
  }

  NodeId NumberOf(const Class& type) {
    return b_.Integer(Type::kI32,
                      1 + (std::ranges::find(layout_.classes, &type) - layout_.classes.begin()));
  }

  NodeId CopyFixed(NodeId id) override {
    const Node& node = source_[id];
    if (node.op == Op::kAllocate) return Allocate(id);
    if (HeapAccess::Is(node)) return LowerAccess(id);
    if (node.op != Op::kInvoke) return Copier::CopyFixed(id);
    SaveTop();
    const NodeId result = Copier::CopyFixed(id);
    LoadTop();
    return result;
  }

  NodeId LowerAccess(NodeId id) {
    const Node& node = source_[id];
    const HeapAccess access(source_, id);
    Access lowered{access.kind, 0, OrderOf(id, access)};
    std::vector<NodeId> inputs;
    if (access.field != nullptr) {
      const auto slot = std::ranges::find(layout_.slots, access.field, &HeapLayout::Slot::field);
      lowered.alias_class = ClassOfSlot(*slot);
      const NodeId record = access.object == kNoNode ? b_.I32(0) : OffsetOf(access.object);
      inputs = {heap_.Base(), heap_.Index(access.kind, record, slot->offset)};
    } else if (!IsToOutsideElements(access)) {
      lowered.alias_class = ClassOfElements(access.object, access.kind);
      const NodeId first = heap_.Index(access.kind, OffsetOf(access.object), sizeof(ArrayRecord));
      inputs = {heap_.Base(), b_.Binary(Op::kAdd, first, Map(access.index))};
    } else {
      lowered.alias_class = ClassOfOutsideElements(id, access.object);
      const NodeId array = Map(access.object);
      inputs = {invariants_.contains(access.object) ? array
                                                    : b_.Floating(Op::kElements, Type::kI64, array),
                Map(access.index)};
    }
    for (const NodeId value : {access.value, access.expected}) {
      if (value != kNoNode) inputs.push_back(Map(value));
    }
    return b_.Fixed(ElementOp(node.op), node.type, inputs, ToPayload(lowered));
  }

  NodeId OffsetOf(NodeId object) { return b_.Floating(Op::kOffsetOf, Type::kI32, Map(object)); }

  uint32_t ClassOfSlot(const HeapLayout::Slot& slot) const {
    return kFirstFieldClass + static_cast<uint32_t>(&slot - layout_.slots.data());
  }

  uint32_t ClassOfElements(NodeId array, Kind kind) {
    if (invariants_.contains(array) || !regions_.IsPrivate(array)) {
      return kind == Kind::kRef ? kReferenceElementsClass : 0;
    }
    const auto next =
        static_cast<uint32_t>(kFirstFieldClass + layout_.slots.size() + private_classes_.size());
    return private_classes_.try_emplace(regions_.RegionOf(array), next).first->second;
  }

  uint32_t ClassOfOutsideElements(NodeId id, NodeId array) {
    if (!layout_.reads_apart_from_writes || !OnlyReads(id)) return source_[id].access().alias_class;
    if (invariants_.contains(array)) layout_.only_read_steps.insert(invariants_.StepOf(array));
    return kOnlyReadElementsClass;
  }

  NodeId Allocate(NodeId id) {
    const Node& node = source_[id];
    const Class& type = node.class_operand();
    const NodeId state = Map(node.in[0]);
    const NodeId length = Map(node.in[1]);
    const NodeId bytes =
        length == kNoNode ? b_.I64(layout_.RecordBytes(type)) : BytesOfArray(type.element, length);
    const NodeId record =
        regions_.Escapes(id) ? TakeFromArena(bytes, state) : TakeFromScratch(bytes, state);

    heap_.Store({Kind::kI32, kHeaderClass}, record, 0, NumberOf(type));
    if (length != kNoNode) {
      heap_.Store({Kind::kI32, kHeaderClass}, record, offsetof(ArrayRecord, length), length);
      const NodeId elements = b_.Binary(Op::kAdd, record, b_.I32(sizeof(ArrayRecord)));
      heap_.Store({Kind::kI64, kHeaderClass}, record, offsetof(ArrayRecord, elements),
                  b_.Binary(Op::kAdd, heap_.Base(), Widen(elements)));
      ClearElements(elements, bytes, ClassOfElements(id, type.element));
    } else {
      ClearFields(id, record);
    }
    return b_.Fixed(Op::kObjectAt, Type::kRef, {{record}});
  }

  NodeId Widen(NodeId offset) { return b_.Floating(Op::kZeroExtend, Type::kI64, offset); }

  NodeId BytesOfArray(Kind element, NodeId length) {
    const NodeId bytes = b_.Binary(Op::kMul, Widen(length), b_.I64(SizeOf(element)));
    return b_.Binary(Op::kAnd, b_.Binary(Op::kAdd, bytes, b_.I64(sizeof(ArrayRecord) + 7)),
                     b_.I64(-8));
  }

  void Require(NodeId condition, NodeId state, ExitCause cause) {
    b_.Fixed(Op::kGuard, Type::kVoid, {{condition, state}}, ToPayload(Exit{cause}));
  }

  NodeId TakeFromScratch(NodeId bytes, NodeId state) {
    const NodeId end = has_calls_ ? heap_.StackLimit() : heap_.ScratchEnd();
    // No scratch memory is as large as this, so a larger object fails all the same.
    const NodeId size = b_.Floating(Op::kConvert, Type::kI32,
                                    b_.Binary(Op::kMin, bytes, b_.I64(INT32_MAX / 8 * 8)));
    Require(b_.Compare(Op::kLe, size, b_.Binary(Op::kSub, end, top_)), state,
            ExitCause::kOutOfScratch);
    return std::exchange(top_, b_.Binary(Op::kAdd, top_, size));
  }

  NodeId TakeFromArena(NodeId bytes, NodeId state) {
    layout_.arena_bytes_per_item += static_cast<uint32_t>(std::min<int64_t>(
        IntegerConstant(b_.graph(), bytes).value_or(kTypicalArrayBytes), 1 << 16));
    const NodeId start =
        b_.Fixed(Op::kFetchAdd, Type::kI64,
                 {{heap_.Base(),
                   heap_.Index(Kind::kI64, b_.I32(0), offsetof(HeapHeader, arena_top)), bytes}},
                 ToPayload(Access{Kind::kI64, kArenaTopClass}));
    const NodeId end =
        heap_.Load({Kind::kI64, kClassTableClass}, b_.I32(0), offsetof(HeapHeader, arena_end));
    Require(b_.Compare(Op::kLe, b_.Binary(Op::kAdd, start, bytes), end), state,
            ExitCause::kOutOfArena);
    return b_.Floating(Op::kConvert, Type::kI32, start);
  }

  // Not those that are stored before anything can see them, as escape analysis leaves them.
  void ClearFields(NodeId allocation, NodeId record) {
    std::vector<const Field*> stored;
    for (NodeId id = allocation + 1;
         !Has(source_[id].op, kFixed) || source_[id].op == Op::kStoreField; ++id) {
      if (source_[id].op != Op::kStoreField) continue;
      if (source_[id].field().is_static || source_[id].in[0] != allocation) break;
      stored.push_back(&source_[id].field());
    }
    for (const HeapLayout::Slot& slot : layout_.slots) {
      const Field& field = *slot.field;
      if (field.is_static || !source_[allocation].class_operand().HasFieldsOf(field.owner) ||
          std::ranges::count(stored, &field) != 0) {
        continue;
      }
      heap_.Store({field.type.kind, ClassOfSlot(slot)}, record, slot.offset,
                  b_.Constant(TypeOf(field.type.kind), {}));
    }
  }

  void ClearElements(NodeId elements, NodeId record_bytes, uint32_t alias_class) {
    const Access word{Kind::kI64, alias_class};
    const NodeId bytes = b_.Binary(Op::kSub, b_.Floating(Op::kConvert, Type::kI32, record_bytes),
                                   b_.I32(sizeof(ArrayRecord)));
    if (const auto constant = IntegerConstant(b_.graph(), bytes);
        constant && *constant <= 8 * kMaxClearingStores) {
      for (int32_t at = 0; at < *constant; at += 8) heap_.Store(word, elements, at, b_.I64(0));
      return;
    }
    const NodeId end = b_.Binary(Op::kAdd, elements, bytes);
    const Label more = b_.NewLabel();
    const Label done = b_.NewLabel();
    const BlockId header = b_.BeginLoop({{elements}});
    const NodeId at = b_.merged(0);
    b_.If(b_.Compare(Op::kLt, at, end), more, done);
    b_.Bind(more);
    heap_.Store(word, at, 0, b_.I64(0));
    b_.EndLoop(header, {{b_.Binary(Op::kAdd, at, b_.I32(8))}});
    b_.Bind(done);
  }

  Compilation& compilation_;
  HeapLayout& layout_;
  LaunchInvariants invariants_;
  Regions regions_;
  RawHeap heap_;
  const bool has_calls_;
  bool has_scratch_objects_ = false;
  bool synchronizes_ = false;
  NodeId top_ = kNoNode;
  std::map<uint32_t, uint32_t> private_classes_;  // By region.
};

// Whether the graph does more with references than to access arrays of primitives that the prologue
// knows.
bool NeedsLowering(const StructuredGraph& graph, PrologueBuilder& prologue) {
  LaunchInvariants invariants(graph, prologue);
  for (NodeId id = 0; id < graph.node_count(); ++id) {
    const Node& node = graph[id];
    if (invariants.contains(id) || node.op == Op::kFrameState) continue;
    if (node.type == Type::kRef) return true;
    if (node.op == Op::kLoad || node.op == Op::kStore) {
      if (node.access().kind == Kind::kRef || node.access().order != Order::kPlain) return true;
    } else if (HeapAccess::Is(node) || node.op == Op::kInvoke ||
               (node.op == Op::kReturn && node.input_count > 0 &&
                graph[node.in[0]].type == Type::kRef)) {
      return true;
    }
  }
  return false;
}

}  // namespace

std::optional<StructuredGraph> LowerObjects(const StructuredGraph& graph,
                                            Compilation& compilation) {
  if (!NeedsLowering(graph, compilation.prologue)) return std::nullopt;
  return CopyWith<ObjectLowerer>(graph, Schedule(graph), compilation);
}

}  // namespace sunda
