#include "phases/vector/widener.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <span>

#include "abi/heap_layout.h"
#include "phases/loops/inductions.h"
#include "phases/states/frame_states.h"

namespace sunda {

Widener::Widener(const Divergence& divergence, int lanes, Builder& builder, Variables& variables,
                 NodeMap invariants)
    : divergence_(divergence),
      source_(divergence.scope().graph),
      lanes_(lanes),
      b_(builder),
      variables_(variables),
      invariants_(invariants),
      copies_(source_.node_count()) {
  for (const Divergence::Lifetime& lifetime : divergence.lifetimes()) {
    const NodeId id = lifetime.value;
    if (lifetime.is_captured) {
      copies_[id].captured = variables.New(b_.Undefined(VectorOf(source_[id].type, lanes)));
    } else {
      copies_[id].carried = variables.New(b_.Undefined(TypeOf(id)));
    }
  }
}

Type Widener::TypeOf(NodeId id) const {
  const Type type = source_[id].type;
  return divergence_.stride(id) == kVarying ? VectorOf(type, lanes_) : type;
}

NodeId Widener::Spread(NodeId value, Stride stride) {
  if (stride == kVarying) return value;
  if (stride == 0) return b_.Broadcast(value, lanes_);
  return b_.Floating(Op::kRamp, VectorOf(Type::kI32, lanes_), value, b_.I32(stride));
}

NodeId Widener::Use(NodeId id, BlockId block) {
  if (id == kNoNode) return kNoNode;
  if (divergence_.is_invariant(id)) return invariants_(id);
  const Copy& copy = copies_[id];
  if (copy.captured != kNoVariable && divergence_.IsCapturedFor(id, block)) {
    return variables_.Get(copy.captured);
  }
  return copy.carried != kNoVariable ? variables_.Get(copy.carried) : copy.node;
}

NodeId Widener::UseVector(NodeId id, BlockId block) {
  return id == kNoNode ? kNoNode : Spread(Use(id, block), divergence_.stride(id, block));
}

NodeId Widener::UseFor(NodeId phi, NodeId id, BlockId block) {
  return divergence_.stride(phi) == kVarying ? UseVector(id, block) : Use(id, block);
}

// Exits share no part of a state, so that what only one of them needs is computed there.
NodeId Widener::UseState(NodeId state, BlockId block) {
  return StateWriter(b_).Copy(source_, state, kNoNode, [&](NodeId id) {
    return divergence_.stride(id, block) == 0 ? Use(id, block) : UseVector(id, block);
  });
}

void Widener::Define(NodeId id, NodeId copy, NodeId mask) {
  Copy& entry = copies_[id];
  entry.node = copy;
  if (entry.carried != kNoVariable) variables_.Set(entry.carried, copy);
  if (entry.captured == kNoVariable) return;
  const NodeId vector = Spread(copy, divergence_.stride(id));
  variables_.Set(entry.captured, b_.Select(mask, vector, variables_.Get(entry.captured)));
}

void Widener::Widen(NodeId id, BlockId block, NodeId mask) {
  const Node& node = source_[id];
  const Stride stride = node.type == Type::kVoid ? 0 : divergence_.stride(id);
  const auto differs = [&](NodeId input) { return divergence_.stride(input, block) != 0; };
  const NodeId first_new = b_.graph().node_count();
  NodeId copy = kNoNode;
  if (InfoOf(node.op).payload == Payload::kAccess &&
      (stride == kVarying || std::ranges::any_of(source_.inputs(id), differs))) {
    copy = WidenAccess(id, block, mask);
  } else {
    copy = stride == kVarying ? WidenFloating(id, block, mask) : CopyScalar(id, block);
  }
  if (node.type == Type::kVoid) return;
  // Without its clamp a value has its stamp only where it is used.
  if (copy >= first_new && !has_dropped_clamp_) KeepStamp(id, copy, block);
  // Made at once, the two can be one instruction.
  if (node.op == Op::kLoad && stride == 0) b_.Broadcast(copy, lanes_);
  Define(id, copy, mask);
}

// A stamp says nothing of a first lane that is idle.
void Widener::KeepStamp(NodeId id, NodeId copy, BlockId block) {
  const Stride stride = divergence_.stride(id);
  if (stride == 0 || stride == kVarying || divergence_.IsFull(block)) {
    b_.Narrow(copy, source_.stamp(id));
  }
}

NodeId Widener::CopyScalar(NodeId id, BlockId block) {
  const Node& node = source_[id];
  std::array<NodeId, 4> inputs = {kNoNode, kNoNode, kNoNode, kNoNode};
  std::ranges::transform(source_.inputs(id), inputs.begin(),
                         [&](NodeId input) { return Use(input, block); });
  if (Has(node.op, kFixed)) {
    return b_.Fixed(node.op, node.type, {inputs.data(), node.input_count}, node.payload);
  }
  return b_.Floating(node.op, node.type, inputs[0], inputs[1], inputs[2], node.payload);
}

NodeId Widener::WidenAccess(NodeId id, BlockId block, NodeId mask) {
  const Node& node = source_[id];
  const Type type = VectorOf(node.type, lanes_);
  const NodeId array = Use(node.in[0], block);
  const NodeId indices = UseVector(node.in[1], block);
  if (node.op == Op::kLoad) {
    return b_.Fixed(Op::kMaskedLoad, type, {{array, indices, mask}}, node.payload);
  }
  return b_.Fixed(node.op == Op::kStore ? Op::kMaskedStore : Op::kMaskedFetchAdd, type,
                  {{array, indices, UseVector(node.in[2], block), mask}}, node.payload);
}

// What floats as a scalar because it cannot fault is a masked load, since an idle lane's can.
NodeId Widener::WidenFloating(NodeId id, BlockId block, NodeId mask) {
  const Node& node = source_[id];
  const Type type = VectorOf(node.type, lanes_);
  NodeId x = UseVector(node.in[0], block);
  const NodeId y = UseVector(node.in[1], block);
  switch (node.op) {
    case Op::kLookup: return LoadImmutable(Kind::kF64, b_.I64(node.value().i64()), x, y, mask);
    case Op::kArrayLength:
      return LoadFromRecord(Kind::kI32, x, offsetof(ArrayRecord, length), mask);
    case Op::kElements: return LoadFromRecord(Kind::kI64, x, offsetof(ArrayRecord, elements), mask);
    case Op::kClassNumber:
      return LoadFromRecord(Kind::kI32, x, offsetof(ArrayRecord, class_number), mask);
    case Op::kObjectAt: return b_.Fixed(node.op, type, {{x}});
    // An idle lane may hold NaN, and is not worth a call.
    case Op::kOrRoutine: x = b_.Select(mask, x, b_.Constant(type, {})); break;
    default: break;
  }
  return b_.Floating(node.op, type, x, y, UseVector(node.in[2], block), node.payload);
}

NodeId Widener::LoadImmutable(Kind kind, NodeId base, NodeId indices, NodeId offset, NodeId mask) {
  return b_.Fixed(Op::kMaskedLoad, VectorOf(sunda::TypeOf(kind), lanes_),
                  {{base, b_.Binary(Op::kAdd, indices, offset), mask}},
                  ToPayload(Access{kind, kImmutableClass}));
}

NodeId Widener::LoadFromRecord(Kind kind, NodeId objects, size_t offset, NodeId mask) {
  const Type integers = VectorOf(Type::kI32, lanes_);
  const int shift = std::countr_zero(static_cast<unsigned>(SizeOf(kind)));
  const NodeId indices = b_.Binary(Op::kUShr, b_.Floating(Op::kOffsetOf, integers, objects),
                                   b_.Integer(integers, shift));
  return LoadImmutable(kind, b_.Floating(Op::kHeapBase, Type::kI64), indices,
                       b_.Integer(integers, static_cast<int64_t>(offset) >> shift), mask);
}

// The lanes ascend without wrapping, so what holds for the first and the last holds for all.
void Widener::Speculate(NodeId id, BlockId block, NodeId mask,
                        absl::FunctionRef<bool(NodeId)> require) {
  const Node& node = source_[id];
  const int side = divergence_.stride(node.in[0], block) != 0 ? 0 : 1;
  const NodeId first = Use(node.in[side], block);
  const NodeId bound = Use(node.in[1 - side], block);
  const int32_t reach = divergence_.stride(node.in[side], block) * (lanes_ - 1);
  const Op less = node.op == Op::kBelow ? Op::kBelow : Op::kLt;
  const auto rule_out = [&](NodeId condition) { return require(b_.Unary(Op::kNot, condition)); };

  if (node.op == Op::kEq) {
    const NodeId distance = b_.Binary(Op::kSub, bound, first);
    if (rule_out(b_.Compare(Op::kBelow, distance, b_.I32(reach + 1))))
      Define(id, b_.Bool(false), mask);
    return;
  }
  if (node.op == less && side == 0 && divergence_.is_guarded(id)) {
    const NodeId limit = EmitLimit(b_, bound, reach, less == Op::kLt ? INT32_MIN : 0);
    if (require(b_.Compare(less, first, limit))) Define(id, b_.Bool(true), mask);
    return;
  }
  const NodeId last = b_.Binary(Op::kAdd, first, b_.I32(reach));
  if (!rule_out(b_.Compare(less, last, first))) return;
  if (node.op != less) {
    has_dropped_clamp_ = true;
    const NodeId clamps =
        node.op == Op::kMin ? b_.Compare(less, bound, last) : b_.Compare(less, first, bound);
    if (rule_out(clamps)) Define(id, first, mask);
    return;
  }
  const auto outcome = [&](NodeId lane) {
    return side == 0 ? b_.Compare(less, lane, bound) : b_.Compare(less, bound, lane);
  };
  if (rule_out(b_.Binary(Op::kXor, outcome(first), outcome(last))))
    Define(id, outcome(first), mask);
}

}  // namespace sunda
