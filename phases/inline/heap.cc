// Fields, stores and the allocation of arrays.

#include <vector>

#include "graph/fold.h"
#include "phases/inline/frame.h"
#include "phases/launch/launch_fields.h"
#include "phases/objects/heap_access.h"

namespace sunda {

bool Frame::MustBeReadOnHost(const Field* field) const {
  if (compilation_.policy.shares_heap) return true;
  if (!inlining_.lessons.polled_fields.contains(field)) return false;
  const Frame* frame = this;
  while (frame != nullptr && frame->open_loops_.empty()) frame = frame->caller_;
  return frame != nullptr;
}

NodeId Frame::CopyLoadField(NodeId id) {
  const Node& node = source_[id];
  const Field& field = node.field();
  const Lessons& lessons = inlining_.lessons;
  const NodeId object = Map(node.in[0]);
  if (field.is_volatile) {
    if (object != kNoNode && b_.graph()[object].op == Op::kAllocate) return Copier::CopyFixed(id);
    if (MustBeReadOnHost(&field)) {
      return LeaveUnsupported(id, "reads the volatile field " + field.name);
    }
    return Copier::CopyFixed(id);
  }
  if (field.is_static) {
    if (const std::optional<Value> value = compilation_.program.ConstantValue(field)) {
      return b_.Constant(node.type, *value);
    }
  }
  if (lessons.written_fields.contains(&field) ||
      (!field.is_static && !inlining_.invariants.contains(object))) {
    return Copier::CopyFixed(id);
  }
  inlining_.fields_read_before_launch.insert(&field);
  return ReadBeforeLaunch(b_, compilation_, inlining_.invariants, object, field);
}

NodeId Frame::CopyFieldUpdate(NodeId id) {
  const Node& node = source_[id];
  const Field& field = node.field();
  const NodeId object = field.is_static ? kNoNode : Map(node.in[0]);
  if (object == kNoNode || b_.graph()[object].op != Op::kAllocate) {
    if (node.op == Op::kStoreField && field.is_volatile && compilation_.policy.shares_heap) {
      return LeaveUnsupported(id, "writes the volatile field " + field.name);
    }
    inlining_.lessons.written_fields.insert(&field);
    inlining_.lessons.graph_is_wrong |= inlining_.fields_read_before_launch.contains(&field);
  }
  AvoidUnwrittenMark(id);
  if (!b_.is_open()) return kNoNode;
  if (object == kNoNode || !inlining_.state.IsOlderThan(object)) NoteEffect();
  return Copier::CopyFixed(id);
}

NodeId Frame::CopyElementUpdate(NodeId id) {
  const Node& node = source_[id];
  if (node.op == Op::kStore && node.access().kind == Kind::kRef) CheckArrayStore(id);
  if (b_.is_open()) AvoidUnwrittenMark(id);
  if (!b_.is_open()) return kNoNode;
  if (!inlining_.state.IsOlderThan(Map(source_.inputs(id)[0]))) NoteEffect();
  return Copier::CopyFixed(id);
}

// See HeapLayout::marks_stores.
void Frame::AvoidUnwrittenMark(NodeId id) {
  const Op op = source_[id].op;
  if (!compilation_.policy.shares_heap || !HeapAccess::Is(source_[id]) || op == Op::kFetchAdd ||
      op == Op::kFetchAddField)
    return;
  const HeapAccess access(source_, id);
  if (!access.synchronizes || (access.kind != Kind::kI32 && access.kind != Kind::kI64)) return;
  if (access.object != kNoNode && b_.graph()[Map(access.object)].op == Op::kAllocate) return;
  compilation_.heap.marks_stores = true;
  const NodeId mark =
      b_.Constant(TypeOf(access.kind), Value::Stored(access.kind, HeapLayout::kUnwritten));
  Guard(id, b_.Compare(Op::kNe, Map(access.value), mark), ExitCause::kUnsupported);
}

void Frame::CheckArrayStore(NodeId id) {
  const NodeId array = Map(source_[id].in[0]);
  const NodeId value = Map(source_[id].in[2]);
  const Node origin = b_.graph()[value];
  const bool was_in_it = origin.op == Op::kLoad && origin.in[0] == array;
  if (!compilation_.program.ChecksArrayStores() || was_in_it || origin.op == Op::kConstant) return;
  NodeId fits = b_.Compare(Op::kEq, value, b_.Null());
  for (const Class* type : LikelyClasses(id, array)) {
    if (type->element != Kind::kRef) continue;
    NodeId fits_this = TestClass(Op::kHasClass, array, *type);
    if (type->element_class != nullptr) {
      fits_this =
          b_.Binary(Op::kAnd, fits_this, TestClass(Op::kInstanceOf, value, *type->element_class));
    }
    fits = b_.Binary(Op::kOr, fits, fits_this);
  }
  Guard(id, fits, ExitCause::kUnprofiled);
}

NodeId Frame::CopyNewArray(NodeId id) {
  std::vector<NodeId> lengths;
  const Class* level = &source_[id].class_operand();
  for (const NodeId input : source_.inputs(id)) {
    if (level == nullptr) return LeaveUnsupported(id, "allocates arrays that have no class");
    level = level->element_class;
    lengths.push_back(Map(input));
    Guard(id, b_.Compare(Op::kLe, b_.I32(0), lengths.back()), ExitCause::kCheck);
    if (!b_.is_open()) return kNoNode;
  }
  return AllocateArrays(source_[id].class_operand(), lengths, StateAt(id));
}

NodeId Frame::AllocateArrays(const Class& type, Builder::Nodes lengths, NodeId state) {
  const NodeId array = b_.Fixed(Op::kAllocate, Type::kRef, {{state, lengths[0]}}, ToPayload(type));
  if (lengths.size() == 1) return array;
  const Label more = b_.NewLabel();
  const Label done = b_.NewLabel();
  const BlockId header = b_.BeginLoop({{b_.I32(0)}}, state);
  const NodeId index = b_.merged(0);
  b_.If(b_.Compare(Op::kLt, index, lengths[0]), more, done);
  b_.Bind(more);
  const NodeId row = AllocateArrays(*type.element_class, lengths.subspan(1), state);
  b_.Fixed(Op::kStore, Type::kVoid, {{array, index, row}}, ToPayload(Access{Kind::kRef}));
  b_.EndLoop(header, {{b_.Binary(Op::kAdd, index, b_.I32(1))}});
  b_.Bind(done);
  return array;
}

}  // namespace sunda
