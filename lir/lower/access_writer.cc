#include "lir/lower/access_writer.h"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <span>

#include "graph/schedule.h"

namespace sunda::lir {
namespace {

Opcode OpcodeOfAccess(Op op) {
  switch (op) {
    case Op::kLoad:
    case Op::kMaskedLoad: return Opcode::kLoad;
    case Op::kStore:
    case Op::kMaskedStore: return Opcode::kStore;
    case Op::kFetchAdd:
    case Op::kMaskedFetchAdd: return Opcode::kAtomicAdd;
    case Op::kExchange: return Opcode::kExchange;
    default: return Opcode::kCompareExchange;
  }
}

uint8_t FlagsOf(Order order) {
  if (order == Order::kPlain) return 0;
  return order == Order::kSequential ? kSequential : kAcquireRelease;
}

}  // namespace

AccessWriter::AccessWriter(const StructuredGraph& graph, const LaunchInvariants& invariants,
                           NodeId item, FunctionWriter& out, Parameters& parameters,
                           NodeRegisters& registers)
    : graph_(graph),
      invariants_(invariants),
      item_(item),
      out_(out),
      parameters_(parameters),
      registers_(registers),
      natural_in_(graph.node_count(), kNoBlock) {
  for (NodeId id = 0; id < graph.node_count(); ++id) {
    const Node& node = graph[id];
    if (node.type == Type::kI64) NoteRoot(id);
    if (InfoOf(node.op).payload == Payload::kAccess && Has(node.op, kEffect)) {
      written_classes_.push_back(node.access().alias_class);
      writes_heap_ |= graph[RootOf(graph.inputs(id)[0])].op == Op::kHeapBase;
    }
    if (IsAtomic(node.op) && is_used_.empty()) is_used_ = FindUsedNodes(graph);
    allocates_ |= node.op == Op::kObjectAt;
    tests_classes_ |= node.op == Op::kClassNumber;
    if (node.op == Op::kReturn) return_block_ = node.block;
  }
  std::ranges::sort(written_classes_);
}

void AccessWriter::NoteRoot(NodeId id) {
  const Node& node = graph_[id];
  if (node.op == Op::kHeapBase) roots_[id] = id;
  if (node.op == Op::kElements && invariants_.contains(node.in[0])) roots_[id] = node.in[0];
  if (roots_.empty() || (node.op != Op::kAdd && node.op != Op::kPhi)) return;
  for (const NodeId input : graph_.inputs(id)) {
    if (const NodeId root = RootOf(input); roots_.contains(input)) roots_[id] = root;
  }
}

NodeId AccessWriter::RootOf(NodeId array) const {
  const auto found = roots_.find(array);
  return found == roots_.end() ? array : found->second;
}

Reg AccessWriter::ElementsOf(NodeId array) {
  if (invariants_.contains(array)) return parameters_.ElementsOf(array, {}, false);
  return ReadRecord(array, Kind::kI64, offsetof(ArrayRecord, elements));
}

Reg AccessWriter::AddressOf(NodeId array) {
  return graph_[array].type == Type::kRef ? ElementsOf(array) : registers_.Use(array);
}

Reg AccessWriter::ReadRecord(NodeId array, Kind kind, int32_t offset) {
  // Above the test of its class, what is taken for an array's header may be anything.
  const bool may_be_written = allocates_ || (tests_classes_ && offset != 0);
  const Reg shift =
      out_.Constant(Type::kI32, std::countr_zero(static_cast<unsigned>(SizeOf(kind))));
  const Reg index = out_.Compute(Opcode::kUShr, Type::kI32, registers_.Use(array), shift);
  return out_.Define(TypeOf(kind),
                     {Opcode::kLoad,
                      kind,
                      static_cast<uint8_t>(kHasNaturalIndex | (may_be_written ? 0 : kReadOnly)),
                      kNoReg,
                      {parameters_.Read(kHeapParameter), index, kNoReg, kNoReg},
                      offset});
}

Reg AccessWriter::Write(NodeId id) {
  const Node& node = graph_[id];
  const std::span<const NodeId> inputs = graph_.inputs(id);
  const Opcode opcode = OpcodeOfAccess(node.op);
  const auto [declared_kind, alias_class, order] = node.access();
  const Kind kind = declared_kind == Kind::kRef ? Kind::kI32 : declared_kind;
  const bool only_adds = opcode == Opcode::kAtomicAdd && is_used_[id] == 0;
  const bool has_result = opcode != Opcode::kStore && !only_adds;

  const NodeId root = RootOf(inputs[0]);
  Reg base = kNoReg;
  if (graph_[root].type == Type::kRef) {
    const bool by_every_item = node.op == Op::kStore && root == inputs[0] && inputs[1] == item_ &&
                               return_block_ != kNoBlock &&
                               graph_.Dominates(node.block, return_block_);
    const HeapUse use{has_result, Has(node.op, kEffect) && !only_adds, only_adds};
    base = parameters_.ElementsOf(root, use, by_every_item);
  }
  if (graph_[inputs[0]].type != Type::kRef) base = registers_.Use(inputs[0]);
  const auto [first, stride] = ProgressionOf(graph_, inputs[1]);
  const auto [variable, offset] = SplitIndex(first, stride);
  Instruction access{
      opcode,
      kind,
      FlagsOf(order),
      kNoReg,
      {base, registers_.WithStride(registers_.Use(variable), stride), kNoReg, kNoReg},
      static_cast<int32_t>(offset) * SizeOf(kind)};
  if (opcode != Opcode::kLoad) access.in[2] = registers_.Use(inputs[2]);
  if (opcode == Opcode::kCompareExchange ||
      (IsMaskedAccess(node.op) && IntegerConstant(graph_, inputs.back()) != 1)) {
    access.mask() = registers_.Use(inputs.back());
  }
  if (offset <= 0 || variable == kNoNode || graph_.stamp(variable).low >= 0 ||
      alias_class == kImmutableClass || natural_in_[variable] == node.block) {
    access.flags |= kHasNaturalIndex;
    if (variable != kNoNode && access.mask() == kNoReg) natural_in_[variable] = node.block;
  }
  // A field may be read before it is sure that the object has it, and is then other bytes.
  const bool may_stray =
      graph_[root].op == Op::kHeapBase &&
      (alias_class == kImmutableClass ? allocates_ || (tests_classes_ && writes_heap_)
                                      : writes_heap_);
  if (order == Order::kPlain && !may_stray &&
      !std::ranges::binary_search(written_classes_, alias_class)) {
    access.flags |= kReadOnly;
  }
  if (has_result) return out_.Define(registers_.TypeOf(id), access, LanesOf(node.type));
  out_.Append(access);
  return kNoReg;
}

// Takes off a constant that can go into the address. Had adding a positive one wrapped, the index
// would be out of bounds; a negative one can wrap back into them.
WithConstant AccessWriter::SplitIndex(NodeId index, int32_t stride) const {
  constexpr int64_t kMaxOffset = 1 << 24;
  if (const auto constant = IntegerConstant(graph_, index);
      constant && stride == 0 && std::abs(*constant) < kMaxOffset) {
    return {kNoNode, *constant};
  }
  const auto sum = MatchWithConstant(graph_, index, Op::kAdd);
  if (sum && std::abs(sum->constant) < kMaxOffset &&
      graph_.stamp(sum->input).low + sum->constant >= INT32_MIN && !invariants_.contains(index)) {
    return *sum;
  }
  return {index, 0};
}

}  // namespace sunda::lir
