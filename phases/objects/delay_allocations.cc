// Partial escape analysis: see phases/objects/escape_analysis.h.

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include "base/add_once.h"
#include "graph/fold.h"
#include "graph/schedule.h"
#include "phases/copier.h"
#include "phases/launch/launch_fields.h"
#include "phases/objects/escape_analysis.h"
#include "phases/objects/virtual_heap.h"
#include "phases/objects/virtual_merges.h"
#include "phases/objects/virtual_states.h"
#include "phases/states/latest_state.h"
#include "phases/states/live_ins.h"

namespace sunda {
namespace {

constexpr int64_t kMaxVirtualElements = 32;
// Past this the graph stays as it is.
constexpr int kMaxCopies = 24;

using Slot = VirtualHeap::Slot;
constexpr uint32_t kNoObject = VirtualHeap::kNoObject;

// What the copies of one graph share.
struct Analysis {
  explicit Analysis(const StructuredGraph& graph)
      : schedule(graph), live_ins(FindLiveIns(graph, schedule, /*references_only=*/true)) {
    for (NodeId id = 0; id < graph.node_count(); ++id) {
      const Node& node = graph[id];
      if (node.op == Op::kStoreField && !node.field().is_static) AddOnce(stored, &node.field());
    }
  }

  // Those that can be other than zero.
  const std::vector<const Field*>& FieldsOf(const Class& type) {
    const auto [entry, is_new] = fields.try_emplace(&type);
    if (!is_new) return entry->second;
    for (const Field* field : stored) {
      if (type.HasFieldsOf(field->owner)) entry->second.push_back(field);
    }
    return entry->second;
  }

  const Schedule schedule;
  const std::vector<std::vector<NodeId>> live_ins;
  std::vector<const Field*> stored;
  std::map<const Class*, std::vector<const Field*>> fields;
  VirtualStateWriter::Points points;

  VirtualMerges::RealReferences real_at;
  std::set<NodeId> never_virtual;  // Allocates.
  bool copy_is_wrong = false;
  bool confinement_failed = false;
};

// The value that storage of `kind` gives back.
NodeId Narrowed(Builder& b, Kind kind, NodeId value) {
  if (SizeOf(kind) >= 4) return value;
  const int bits = 8 * SizeOf(kind);
  if (Stamp::Of(kind).low == 0) return b.Binary(Op::kAnd, value, b.I32((1 << bits) - 1));
  return b.Binary(Op::kShr, b.Binary(Op::kShl, value, b.I32(32 - bits)), b.I32(32 - bits));
}

// A virtual object's references are mapped to null, and nothing that lasts uses that.
class AllocationDelayer final : public Copier {
 public:
  AllocationDelayer(const StructuredGraph& source, Builder& builder, Analysis& analysis,
                    Compilation& compilation)
      : Copier(source, builder, &analysis.schedule),
        analysis_(analysis),
        compilation_(compilation),
        invariants_(builder.graph(), compilation.prologue),
        merges_(builder.graph(), source.block_count(), analysis.real_at),
        state_(builder.graph(), kNoNode),
        states_(builder, analysis.points) {}

 private:
  Slot SlotOf(NodeId id) {
    const auto found = heap_.references.find(id);
    return found == heap_.references.end() ? Slot{.node = Map(id)} : heap_.Resolve(found->second);
  }

  VirtualHeap::Object* VirtualObject(NodeId id) {
    const uint32_t object = source_[id].type == Type::kRef ? SlotOf(id).object : kNoObject;
    return object == kNoObject ? nullptr : &heap_.objects[object];
  }

  void MapReferences() {
    references_to_.assign(heap_.objects.size(), {});
    for (const auto& [id, slot] : heap_.references) {
      const Slot now = heap_.Resolve(slot);
      SetMapping(id, now.object == kNoObject ? now.node : b_.Null());
      if (now.object != kNoObject) references_to_[now.object].push_back(id);
    }
  }

  NodeId Refer(NodeId id, uint32_t object) {
    heap_.references[id] = {object};
    references_to_.resize(heap_.objects.size());
    references_to_[object].push_back(id);
    return b_.Null();
  }

  void EnterBlock(BlockId block) override {
    if (block == 0) return;
    heap_ = VirtualHeap::Rebuild(merges_.shape(block), carried());
    MapReferences();
  }

  NodeId CopyFloating(NodeId id) override {
    const Node& node = source_[id];
    if (node.op == Op::kFrameState) return kNoNode;  // Each use describes the heap for itself.
    if (node.input_count == 0 || source_[node.in[node.input_count - 1]].type != Type::kRef) {
      return Copier::CopyFloating(id);
    }
    const VirtualHeap::Object* object = VirtualObject(node.in[0]);
    switch (node.op) {
      case Op::kEq:
        if (object == nullptr && VirtualObject(node.in[1]) == nullptr) break;
        return b_.Bool(object == VirtualObject(node.in[1]));
      case Op::kArrayLength:
        if (object == nullptr) break;
        return b_.I32(object->fields == nullptr ? static_cast<int32_t>(object->slots.size()) : 0);
      case Op::kInstanceOf:
      case Op::kHasClass: {
        const Node& real = b_.graph()[Map(node.in[0])];
        if (object == nullptr && real.op != Op::kAllocate) break;
        const Class& type = object != nullptr ? *object->type : real.class_operand();
        return b_.Bool(node.op == Op::kHasClass
                           ? &type == &node.class_operand()
                           : compilation_.program.IsSubtype(type, node.class_operand()));
      }
      default: AllocateInputs(id);
    }
    return Copier::CopyFloating(id);
  }

  NodeId CopyFixed(NodeId id) override {
    const Node& node = source_[id];
    switch (node.op) {
      case Op::kAllocate: return CopyAllocate(id);
      case Op::kConfine:
        if (VirtualHeap::Object* object = VirtualObject(node.in[0])) {
          object->is_confined = true;
          return kNoNode;
        }
        return Copier::CopyFixed(id);
      case Op::kGuard:
        if (IntegerConstant(b_.graph(), Map(node.in[0])) != 1) UseState(node.in[1]);
        return Copier::CopyFixed(id);
      case Op::kInvoke: return CopyInvoke(id);
      case Op::kLoad:
      case Op::kStore:
      case Op::kLoadField:
      case Op::kStoreField:
        if (const std::optional<NodeId> result = AccessWithoutMemory(id)) return *result;
        break;
      default: break;
    }
    AllocateInputs(id);
    if (Has(node.op, kEffect)) {
      const bool is_static = InfoOf(node.op).payload == Payload::kField && node.field().is_static;
      if (is_static || !state_.IsOlderThan(Map(source_.inputs(id)[0]))) state_.Set(kNoNode);
    }
    return Copier::CopyFixed(id);
  }

  NodeId CopyAllocate(NodeId id) {
    const Node& node = source_[id];
    const Class& type = node.class_operand();
    const bool is_array = type.element != Kind::kVoid;
    const int64_t length = is_array ? IntegerConstant(b_.graph(), Map(node.in[1])).value_or(-1) : 0;
    if (length < 0 || length > kMaxVirtualElements || analysis_.never_virtual.contains(id)) {
      UseState(node.in[0]);
      return Copier::CopyFixed(id);
    }
    state_.Set(CopyState(node.in[0]));
    const std::vector<const Field*>* fields = is_array ? nullptr : &analysis_.FieldsOf(type);
    heap_.objects.push_back(
        {&type, fields, std::vector<Slot>(is_array ? length : fields->size()), id});
    return Refer(id, static_cast<uint32_t>(heap_.objects.size() - 1));
  }

  NodeId CopyInvoke(NodeId id) {
    const std::span<const NodeId> states = source_.inputs(id).last(2);
    UseState(states[1]);
    AllocateInputs(id);
    const NodeId before = state_.get();
    UseState(states[0]);
    SetMapping(states[1], before);
    // The two are one only if no call has any effect.
    state_.Set(states[0] == states[1] ? before : kNoNode);
    return Copier::CopyFixed(id);
  }

  // Nothing, if it has to be a real access.
  std::optional<NodeId> AccessWithoutMemory(NodeId id) {
    const Node& node = source_[id];
    const bool is_field = node.op == Op::kLoadField || node.op == Op::kStoreField;
    if (is_field && node.field().is_static) return std::nullopt;
    VirtualHeap::Object* object = VirtualObject(node.in[0]);
    if (object == nullptr) return node.op == Op::kLoadField ? ReadIfInvariant(node) : std::nullopt;
    if (is_field == (object->fields == nullptr)) return std::nullopt;

    const Kind kind = is_field ? node.field().type.kind : node.access().kind;
    const auto index = static_cast<size_t>(
        is_field ? std::ranges::find(*object->fields, &node.field()) - object->fields->begin()
                 : IntegerConstant(b_.graph(), Map(node.in[1])).value_or(-1));
    const bool exists =
        index < object->slots.size() && TypeOf(object->KindOf(index)) == TypeOf(kind);
    if (!exists && node.op != Op::kLoadField) return std::nullopt;
    if (Has(node.op, kEffect)) {
      object->slots[index] = SlotOf(node.in[node.input_count - 1]);
      return kNoNode;
    }
    const Slot slot = exists ? heap_.Resolve(object->slots[index]) : Slot();
    if (slot.object != kNoObject) return Refer(id, slot.object);
    if (slot.node != kNoNode) return Narrowed(b_, kind, slot.node);
    analysis_.confinement_failed |= object->is_confined;
    return b_.Constant(node.type, {});
  }

  // Its object may have come out of a virtual one.
  std::optional<NodeId> ReadIfInvariant(const Node& load) {
    const Field& field = load.field();
    const NodeId object = Map(load.in[0]);
    if (field.is_volatile || compilation_.lessons.written_fields.contains(&field) ||
        !invariants_.contains(object)) {
      return std::nullopt;
    }
    return ReadBeforeLaunch(b_, compilation_, invariants_, object, field);
  }

  void AllocateInputs(NodeId id) {
    for (const NodeId input : source_.inputs(id)) Allocate(input);
  }

  void Allocate(NodeId reference) {
    if (VirtualObject(reference) == nullptr) return;
    const std::vector<uint32_t> closure = heap_.Closure({SlotOf(reference).object});
    const bool has_state = state_.get() != kNoNode;
    const NodeId state = has_state ? state_.get() : b_.FrameState(0, {});
    for (const uint32_t index : closure) {
      VirtualHeap::Object& object = heap_.objects[index];
      analysis_.confinement_failed |= states_.HasConfinedObject(state);
      if (!has_state) {
        // There is no way out from here if memory is short.
        analysis_.never_virtual.insert(object.origin);
        analysis_.copy_is_wrong = true;
      }
      const NodeId inputs[] = {state, b_.I32(static_cast<int32_t>(object.slots.size()))};
      object.allocated =
          b_.Fixed(Op::kAllocate, Type::kRef, {inputs, object.fields == nullptr ? 2U : 1U},
                   ToPayload(*object.type));
      for (const NodeId id : references_to_[index]) SetMapping(id, object.allocated);
    }
    for (const uint32_t index : closure) heap_.Fill(b_, index);
  }

  void UseState(NodeId state) {
    const NodeId copy = CopyState(state);
    analysis_.confinement_failed |= states_.HasConfinedObject(copy);
    state_.Set(copy);
    SetMapping(state, copy);
  }

  NodeId CopyState(NodeId state) {
    return states_.Copy(source_, state, heap_, [&](NodeId id) { return SlotOf(id); });
  }

  NodeId StateBeforeLoop(BlockId header) override {
    const NodeId state = source_.terminator(source_.preheader(header)).in[0];
    if (state != kNoNode) UseState(state);
    const NodeId begin = source_.block(header).begin;
    for (NodeId id = begin; id < source_.block(source_.block(header).latch).end; ++id) {
      const Node& node = source_[id];
      if (!Has(node.op, kEffect)) continue;
      const bool is_plain_store =
          node.op == Op::kStore || (node.op == Op::kStoreField && !node.field().is_static);
      if (!is_plain_store || node.in[0] < begin || source_[node.in[0]].op != Op::kAllocate) {
        state_.Set(kNoNode);
      }
    }
    return Map(state);
  }

  void CopyTerminator(BlockId block) override {
    const NodeId id = source_.block(block).terminator();
    const Node& node = source_[id];
    if (node.op == Op::kIf) {
      CopyBranch(block);
      return;
    }
    if (node.op == Op::kGoto) AllocateFor({block, 0});
    if (node.op == Op::kDeoptimize) UseState(node.in[0]);
    AllocateInputs(id);
    Copier::CopyTerminator(block);
  }

  // An edge that has to allocate gets a block of its own.
  void CopyBranch(BlockId block) {
    const NodeId condition = Map(source_.terminator(block).in[0]);
    const auto take = [&](uint32_t way) {
      AllocateFor({block, way});
      Follow({block, way});
    };
    if (const std::optional<int64_t> holds = IntegerConstant(b_.graph(), condition)) {
      take(holds != 0 ? 0 : 1);
      return;
    }
    Label labels[2];
    std::vector<NodeId> values[2];
    bool allocates[2];
    for (const uint32_t way : {0U, 1U}) {
      allocates[way] = !ToAllocateFor({block, way}).empty();
      labels[way] = allocates[way] ? b_.NewLabel() : LabelOf(TargetOf({block, way}));
      if (!allocates[way]) values[way] = ValuesOn({block, way});
    }
    b_.If(condition, labels[0], values[0], labels[1], values[1]);
    for (const uint32_t way : {0U, 1U}) {
      if (!allocates[way]) continue;
      b_.Bind(labels[way]);
      VirtualHeap before = heap_;
      MapReferences();
      take(way);
      heap_ = std::move(before);
    }
  }

  // The node that a reference of the edge's target is, on that edge.
  NodeId OnEdge(NodeId reference, Edge edge) const {
    const Node& node = source_[reference];
    return node.op == Op::kPhi && node.block == TargetOf(edge) ? InputOn(edge, reference)
                                                               : reference;
  }

  std::vector<NodeId> ToAllocateFor(Edge edge) {
    std::vector<NodeId> references;
    for (const auto [block, real] : merges_.RealAt(TargetOf(edge))) {
      const NodeId reference = OnEdge(real, edge);
      if (VirtualObject(reference) != nullptr) references.push_back(reference);
    }
    return references;
  }

  void AllocateFor(Edge edge) {
    for (const NodeId reference : ToAllocateFor(edge)) Allocate(reference);
  }

  void Carry(Edge edge, std::vector<NodeId>& values) override {
    const BlockId target = TargetOf(edge);
    const bool is_loop = source_.block(target).is_loop_header();
    const size_t first_value = values.size();
    VirtualHeap::Shape shape;
    std::map<uint32_t, VirtualHeap::Token> seen;
    for (const NodeId id : analysis_.live_ins[target]) {
      if (heap_.references.contains(id)) {
        heap_.Flatten(b_, id, SlotOf(id), /*keeps=*/is_loop, shape, values, seen);
      }
    }
    for (NodeId phi = source_.block(target).begin; source_[phi].op == Op::kPhi; ++phi) {
      if (is_live(phi) && VirtualObject(OnEdge(phi, edge)) != nullptr) {
        heap_.Flatten(b_, phi, SlotOf(OnEdge(phi, edge)), /*keeps=*/false, shape, values, seen);
      }
    }

    if (merges_.Arrive(target, std::move(shape), std::span(values).subspan(first_value))) return;
    // This copy goes on only to find more differences.
    analysis_.copy_is_wrong = true;
    values.resize(first_value);
    for (const Type type : merges_.types(target)) values.push_back(b_.Constant(type, {}));
  }

  Analysis& analysis_;
  Compilation& compilation_;
  LaunchInvariants invariants_;
  VirtualMerges merges_;
  VirtualHeap heap_;
  std::vector<std::vector<NodeId>> references_to_;  // By object of heap_.
  LatestState state_;
  VirtualStateWriter states_;
};

}  // namespace

std::optional<StructuredGraph> DelayAllocations(const StructuredGraph& graph,
                                                Compilation& compilation) {
  if (!Contains(graph, Op::kAllocate) && !Contains(graph, Op::kConfine)) return std::nullopt;
  Analysis analysis(graph);
  std::optional<StructuredGraph> copy;
  for (int copies = 0; copies < kMaxCopies && !copy; ++copies) {
    analysis.copy_is_wrong = analysis.confinement_failed = false;
    copy = CopyWith<AllocationDelayer>(graph, analysis, compilation);
    if (analysis.copy_is_wrong) copy.reset();
  }
  if (copy && analysis.confinement_failed) {
    compilation.lessons.needs_exception_objects = compilation.lessons.graph_is_wrong = true;
  }
  return copy;
}

}  // namespace sunda
