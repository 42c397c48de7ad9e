#include "graph/fold.h"

#include "graph/evaluate.h"

namespace sunda {

namespace {

NodeId FoldReference(Builder& b, const Candidate& node) {
  const Node object = b.graph()[node.x];
  if (object.type != Type::kRef) return kNoNode;
  // Every question about null has the answer zero.
  if (object.op == Op::kConstant) return b.Constant(node.type, {});
  // ArrayLength(new T[n])  =>  n
  if (node.op == Op::kArrayLength && object.op == Op::kAllocate) return object.in[1];
  // OffsetOf(ObjectAt(x))  =>  x
  if (node.op == Op::kOffsetOf && object.op == Op::kObjectAt) return object.in[0];
  return kNoNode;
}

}  // namespace

NodeId Fold(Builder& b, const Candidate& node) {
  if (IsVector(node.type) || IsVector(b.type(node.x))) return FoldVector(b, node);
  if (!Has(node.op, kArithmetic)) return FoldReference(b, node);
  const StructuredGraph& graph = b.graph();
  const auto known = [&](NodeId id) { return id == kNoNode || IsConstant(graph, id); };
  if (known(node.x) && known(node.y) && known(node.z)) {
    const auto value = [&](NodeId id) { return id == kNoNode ? Value{} : graph[id].value(); };
    return b.Constant(node.type, Evaluate(node.op, node.type, b.type(node.x), value(node.x),
                                          value(node.y), value(node.z)));
  }

  switch (InfoOf(node.op).signature) {
    case Signature::kSelect: return FoldSelect(b, node);
    case Signature::kEquality:
    case Signature::kOrder:
    case Signature::kUnsignedOrder: return FoldComparison(b, node);
    case Signature::kConvert:
    case Signature::kZeroExtend:
    case Signature::kBitcast: return FoldConversion(b, node);
    case Signature::kShift: return FoldBits(b, node);
    case Signature::kBits1:
    case Signature::kBits2:
      return node.type == Type::kBool ? FoldLogic(b, node) : FoldBits(b, node);
    default: return IsFloat(node.type) ? FoldFloat(b, node) : FoldInteger(b, node);
  }
}

}  // namespace sunda
