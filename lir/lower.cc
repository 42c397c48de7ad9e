#include "lir/lower.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "base/check.h"
#include "graph/fold.h"
#include "graph/schedule.h"
#include "lir/abi.h"
#include "lir/block_names.h"
#include "lir/function_writer.h"
#include "lir/parameters.h"
#include "lir/stepped_pointers.h"
#include "lir/unsigned_loads.h"
#include "phases/exit_sites.h"

namespace sunda::lir {
namespace {

Opcode OpcodeOfAccess(Op op) {
  switch (op) {
    case Op::kLoad: return Opcode::kLoad;
    case Op::kStore: return Opcode::kStore;
    case Op::kFetchAdd: return Opcode::kAtomicAdd;
    case Op::kExchange: return Opcode::kExchange;
    default: return Opcode::kCompareExchange;
  }
}

uint8_t FlagsOf(Order order) {
  if (order == Order::kPlain) return 0;
  return order == Order::kSequential ? kSequential : kAcquireRelease;
}

// The prefix keeps it clear of every assembler's reserved words.
std::string KernelName(const Method& method) {
  constexpr size_t kMaxLength = 200;
  std::string name = "sunda_" + method.name.substr(0, kMaxLength);
  std::ranges::replace_if(
      name, [](unsigned char c) { return c > 127 || std::isalnum(c) == 0; }, '_');
  return name;
}

class Lowering {
 public:
  Lowering(const StructuredGraph& graph, const LoweringOptions& options, PrologueBuilder& prologue,
           LoweredKernel& kernel)
      : graph_(graph),
        options_(options),
        first_index_(prologue.argument_count()),
        schedule_(graph),
        invariants_(graph, prologue),
        function_(kernel.function),
        interface_(kernel.interface),
        out_(function_),
        parameters_(graph, invariants_, function_, interface_),
        registers_(graph.node_count(), kNoReg),
        names_(out_, graph.block_count() + 1) {}

  void Run() {
    function_.code.reserve(graph_.node_count() + 32);
    function_.registers.reserve(graph_.node_count() + 32);
    Survey();
    LowerEntry();
    for (BlockId block = 0; block < graph_.block_count(); ++block) LowerBlock(block);
    if (options_.is_gpu) {
      names_.Begin(idle_block());
      out_.Return();
    }
    LowerExits();
    names_.Resolve();

    const std::vector<Instruction>& reads = parameters_.reads();
    function_.code.insert(function_.code.begin(), reads.begin(), reads.end());
    for (Block& block : function_.blocks) {
      block.begin += &block == function_.blocks.data() ? 0 : reads.size();
      block.end += reads.size();
    }
  }

 private:
  struct PendingExit {
    BlockId name;
    NodeId state;
    ExitCause cause;
    PositionId position;
  };

  // The graph's blocks are their own names, and this is the next.
  BlockId idle_block() const { return graph_.block_count(); }

  void Survey() {
    for (NodeId id = 0; id < graph_.node_count(); ++id) {
      const Node& node = graph_[id];
      if (InfoOf(node.op).payload == Payload::kAccess && Has(node.op, kEffect)) {
        written_classes_.push_back(node.access().alias_class);
        writes_heap_ |= graph_[graph_.inputs(id)[0]].op == Op::kHeapBase;
      }
      if (IsAtomic(node.op)) is_used_.resize(graph_.node_count());
      allocates_ |= node.op == Op::kObjectAt;
      tests_classes_ |= node.op == Op::kClassNumber;
      if (node.op == Op::kReturn) return_block_ = node.block;
      if (node.op == Op::kParam && node.index() >= first_index_) {
        index_nodes_[node.index() - first_index_] = id;
      }
    }
    std::ranges::sort(written_classes_);
    for (NodeId id = 0; id < is_used_.size(); ++id) {
      if (schedule_.block_of(id) == kNoBlock) continue;
      for (const NodeId input : graph_.inputs(id)) is_used_[input] = true;
    }
  }

  void LowerEntry() {
    out_.set_position(0);
    out_.BeginBlock();
    Reg in_range = kNoReg;
    for (int d = 0; d < options_.dimensions; ++d) {
      if (!options_.is_gpu) {
        indices_[d] =
            d == 0 ? function_.NewRegister(Type::kI32) : parameters_.Read(BeginParameter(d));
        continue;
      }
      const Reg thread = out_.Define(Type::kI32, {.opcode = Opcode::kItemIndex, .immediate = d});
      indices_[d] =
          out_.Compute(Opcode::kAdd, Type::kI32, thread, parameters_.Read(BeginParameter(d)));
      const Reg below =
          out_.Compute(Opcode::kBelow, Type::kBool, indices_[d], parameters_.Read(EndParameter(d)));
      in_range = d == 0 ? below : out_.Compute(Opcode::kAnd, Type::kBool, in_range, below);
    }
    if (options_.is_gpu && options_.dimensions == 0) {
      // A device may round the launch up to a whole group of threads.
      const Reg thread = out_.Define(Type::kI32, {.opcode = Opcode::kItemIndex});
      in_range = out_.Compute(Opcode::kEq, Type::kBool, thread, out_.Constant(Type::kI32, 0));
    }
    for (int d = 0; d < options_.dimensions; ++d) {
      if (index_nodes_[d] != kNoNode && (d > 0 || options_.is_gpu)) {
        registers_[index_nodes_[d]] = indices_[d];
      }
    }
    if (options_.is_gpu) {
      out_.Branch(in_range, 0, idle_block());
      return;
    }
    const auto is_known = [&](NodeId id) {
      return invariants_.contains(id) || registers_[id] != kNoReg;
    };
    for (const NodeId id : schedule_.nodes(0)) {
      const Op op = graph_[id].op;
      if ((op == Op::kSpanStart || Has(op, kArithmetic)) &&
          std::ranges::all_of(graph_.inputs(id), is_known)) {
        LowerNode(id);
      }
    }
    out_.Jump(0);
  }

  void LowerBlock(BlockId block) {
    names_.Begin(block, graph_.block(block).loop_depth);
    if (block == 0 && !options_.is_gpu && options_.dimensions > 0) {
      out_.Append({.opcode = Opcode::kItemIndex, .result = indices_[0]});
      if (index_nodes_[0] != kNoNode) registers_[index_nodes_[0]] = indices_[0];
    }
    const size_t start = function_.code.size();
    for (const NodeId id : schedule_.nodes(block)) LowerNode(id);
    // Supposes that a loop runs 32 times.
    interface_.work_per_item += (function_.code.size() - start)
                                << 5 * std::min(graph_.block(block).loop_depth, 6U);
  }

  Reg Use(NodeId id) {
    if (id == kNoNode) return kNoReg;
    Reg& reg = registers_[id];
    if (reg != kNoReg) return reg;
    const Node& node = graph_[id];
    if (node.op == Op::kConstant) return reg = function_.NewConstant(TypeOf(id), node.value());
    if (node.op != Op::kPhi) return reg = parameters_.ValueOf(id);
    reg = function_.NewRegister(TypeOf(id));
    function_.registers[reg].phi_of = node.block;
    return reg;
  }

  Type TypeOf(NodeId id) const {
    return graph_[id].type == Type::kRef ? Type::kI32 : graph_[id].type;
  }

  void LowerNode(NodeId id) {
    const Node& node = graph_[id];
    if (registers_[id] != kNoReg || invariants_.contains(id)) return;
    out_.set_position(node.position);
    switch (node.op) {
      case Op::kPhi:
      case Op::kFrameState:
      case Op::kVirtual: break;
      case Op::kSpanStart: registers_[id] = parameters_.Read(BeginParameter(0)); break;
      case Op::kArrayLength:
        registers_[id] = ReadRecord(node.in[0], Kind::kI32, offsetof(ArrayRecord, length));
        break;
      case Op::kElements:
        registers_[id] = ReadRecord(node.in[0], Kind::kI64, offsetof(ArrayRecord, elements));
        break;
      case Op::kClassNumber:
        registers_[id] = ReadRecord(node.in[0], Kind::kI32, offsetof(ArrayRecord, class_number));
        break;
      case Op::kOffsetOf:
      case Op::kObjectAt:
        registers_[id] = out_.Compute(Opcode::kMove, Type::kI32, Use(node.in[0]));
        break;
      case Op::kHeapBase: registers_[id] = parameters_.Read(kHeapParameter); break;
      case Op::kScratchBytes: registers_[id] = parameters_.Read(kScratchBytesParameter); break;
      case Op::kScratchStart: registers_[id] = ScratchStart(); break;
      case Op::kLoad:
      case Op::kStore:
      case Op::kFetchAdd:
      case Op::kExchange:
      case Op::kCompareExchange: LowerAccess(id); break;
      case Op::kGuard: {
        const BlockId next = names_.New();
        out_.Branch(Use(node.in[0]), next, ExitBlock(node.in[1], node));
        names_.Begin(next, graph_.block(node.block).loop_depth);
        break;
      }
      case Op::kDeoptimize: out_.Jump(ExitBlock(node.in[0], node)); break;
      case Op::kGoto:
        MovePhis({node.block, 0});
        out_.Jump(graph_.block(node.block).successors[0]);
        break;
      case Op::kIf:
        // A Phi's register is dead until its block, so it can be set whichever way the branch goes.
        for (const uint32_t successor : {0U, 1U}) MovePhis({node.block, successor});
        out_.Branch(Use(node.in[0]), graph_.block(node.block).successors[0],
                    graph_.block(node.block).successors[1]);
        break;
      case Op::kReturn:
        if (node.input_count > 0) {
          Save(Opcode::kStore, parameters_.Read(kSaveAreaParameter),
               offsetof(SaveAreaHeader, result), Use(node.in[0]));
        }
        out_.Return();
        break;
      default: {
        SUNDA_CHECK(Has(node.op, kArithmetic));
        const Reg inputs[] = {Use(node.in[0]), Use(node.in[1]), Use(node.in[2])};
        registers_[id] =
            out_.Compute(OpcodeOf(node.op), TypeOf(id), inputs[0], inputs[1], inputs[2]);
        if (node.op == Op::kMul && node.type == Type::kI64 && FitsInI32(node.in[0]) &&
            FitsInI32(node.in[1])) {
          function_.code.back().flags |= kHasNarrowFactors;
        }
      }
    }
  }

  bool FitsInI32(NodeId id) const {
    return graph_.stamp(id).low >= INT32_MIN && graph_.stamp(id).high <= INT32_MAX;
  }

  void MovePhis(Edge edge) {
    const sunda::Block& from = graph_.block(edge.from);
    const BlockId to = from.successors[edge.successor];
    moves_.clear();
    for (NodeId phi = graph_.block(to).begin; graph_[phi].op == Op::kPhi; ++phi) {
      const NodeId input = graph_.inputs(phi)[from.phi_index[edge.successor]];
      if (schedule_.block_of(phi) == kNoBlock || input == phi) continue;
      Reg value = Use(input);
      // The moves happen at once, so a Phi that feeds another is read before any is written.
      if (graph_[input].op == Op::kPhi && graph_[input].block == to) {
        value = out_.Compute(Opcode::kMove, TypeOf(phi), value);
      }
      moves_.emplace_back(Use(phi), value);
    }
    for (const auto& [phi, value] : moves_) out_.Move(phi, value);
  }

  Reg ScratchStart() {
    const auto compute = [&](Opcode opcode, Reg a, Reg b) {
      return out_.Compute(opcode, Type::kI32, a, b);
    };
    Reg number = out_.Constant(Type::kI32, 0);
    // One call on the CPU stays within a row.
    for (int d = options_.is_gpu ? options_.dimensions : std::min(options_.dimensions, 1);
         d-- > 0;) {
      const Reg begin = parameters_.Read(BeginParameter(d));
      const Reg place = compute(Opcode::kSub, indices_[d], begin);
      if (function_.is_constant(number)) {
        number = place;
        continue;
      }
      const Reg size = compute(Opcode::kSub, parameters_.Read(EndParameter(d)), begin);
      number = compute(Opcode::kAdd, compute(Opcode::kMul, number, size), place);
    }
    const Reg first = parameters_.Read(kScratchParameter);
    if (options_.dimensions == 0) return first;
    return compute(Opcode::kAdd, first,
                   compute(Opcode::kMul, number, parameters_.Read(kScratchBytesParameter)));
  }

  Reg ReadRecord(NodeId array, Kind kind, int32_t offset) {
    // Above the test of its class, what is taken for an array's header may be anything.
    const bool may_be_written = allocates_ || (tests_classes_ && offset != 0);
    const Reg shift =
        out_.Constant(Type::kI32, std::countr_zero(static_cast<unsigned>(SizeOf(kind))));
    const Reg index = out_.Compute(Opcode::kUShr, Type::kI32, Use(array), shift);
    return out_.Define(sunda::TypeOf(kind),
                       {Opcode::kLoad,
                        kind,
                        static_cast<uint8_t>(kHasNaturalIndex | (may_be_written ? 0 : kReadOnly)),
                        kNoReg,
                        {parameters_.Read(kHeapParameter), index, kNoReg, kNoReg},
                        offset});
  }

  void LowerAccess(NodeId id) {
    const Node& node = graph_[id];
    const std::span<const NodeId> inputs = graph_.inputs(id);
    const auto operand = [&](size_t i) { return i < inputs.size() ? Use(inputs[i]) : kNoReg; };
    const auto [declared_kind, alias_class, order] = node.access();
    const Kind kind = declared_kind == Kind::kRef ? Kind::kI32 : declared_kind;
    const bool only_adds = node.op == Op::kFetchAdd && !is_used_[id];
    const bool has_result = node.op != Op::kStore && !only_adds;

    Reg base = kNoReg;
    if (graph_[inputs[0]].type == Type::kRef) {
      const bool by_every_item = node.op == Op::kStore && options_.dimensions == 1 &&
                                 inputs[1] == index_nodes_[0] && return_block_ != kNoBlock &&
                                 graph_.Dominates(node.block, return_block_);
      const HeapUse use{has_result, node.op != Op::kLoad && !only_adds, only_adds};
      base = parameters_.ElementsOf(inputs[0], use, by_every_item);
    } else {
      base = Use(inputs[0]);
    }
    const auto [variable, offset] = SplitIndex(inputs[1]);
    Instruction access{OpcodeOfAccess(node.op),
                       kind,
                       FlagsOf(order),
                       kNoReg,
                       {base, Use(variable), operand(2), operand(3)},
                       static_cast<int32_t>(offset) * SizeOf(kind)};
    if (offset <= 0 || variable == kNoNode || graph_.stamp(variable).low >= 0) {
      access.flags |= kHasNaturalIndex;
    }
    // A field may be read before it is sure that the object has it, and is then other bytes.
    const bool may_stray = writes_heap_ && graph_[inputs[0]].op == Op::kHeapBase;
    if (order == Order::kPlain && !may_stray &&
        !std::ranges::binary_search(written_classes_, alias_class)) {
      access.flags |= kReadOnly;
    }
    if (has_result) {
      registers_[id] = out_.Define(TypeOf(id), access);
    } else {
      out_.Append(access);
    }
  }

  // Takes off a constant that can go into the address. Had adding a positive one wrapped, the index
  // would be out of bounds; a negative one can wrap back into them.
  WithConstant SplitIndex(NodeId index) const {
    constexpr int64_t kMaxOffset = 1 << 24;
    if (const auto constant = IntegerConstant(graph_, index);
        constant && std::abs(*constant) < kMaxOffset) {
      return {kNoNode, *constant};
    }
    const auto sum = MatchWithConstant(graph_, index, Op::kAdd);
    if (sum && std::abs(sum->constant) < kMaxOffset &&
        graph_.stamp(sum->input).low + sum->constant >= INT32_MIN && !invariants_.contains(index)) {
      return *sum;
    }
    return {index, 0};
  }

  void Save(Opcode opcode, Reg base, size_t offset, Reg value) {
    if (function_.type(value) == Type::kBool) {
      const Reg one = out_.Constant(Type::kI32, 1);
      value = out_.Compute(Opcode::kSelect, Type::kI32, value, one, out_.Constant(Type::kI32, 0));
    }
    out_.Append({opcode,
                 KindOf(function_.type(value)),
                 0,
                 kNoReg,
                 {base, kNoReg, value, kNoReg},
                 static_cast<int32_t>(offset)});
  }

  // Lanes need a block for each exit, which they run as soon as some lane takes it.
  BlockId ExitBlock(NodeId state, const Node& exit) {
    const auto [entry, is_new] = exit_blocks_.try_emplace({state, exit.exit().cause});
    if (is_new || options_.lanes > 1) {
      entry->second = names_.New();
      exits_.push_back({entry->second, state, exit.exit().cause, exit.position});
    }
    return entry->second;
  }

  void LowerExits() {
    if (exits_.empty()) return;
    const Reg record_bytes = out_.Constant(Type::kI64, 0);
    for (const PendingExit& exit : exits_) LowerExit(exit, record_bytes);
    function_.registers[record_bytes].value = Value::I64(interface_.record_bytes);
  }

  void LowerExit(const PendingExit& exit, Reg record_bytes) {
    out_.set_position(exit.position);
    names_.Begin(exit.name, 0, /*is_cold=*/true);
    const Reg area = parameters_.Read(kSaveAreaParameter);
    const Reg one = out_.Constant(Type::kI32, 1);
    const Reg number = out_.Define(Type::kI32, {Opcode::kAtomicAdd,
                                                Kind::kI32,
                                                0,
                                                kNoReg,
                                                {area, kNoReg, one, kNoReg},
                                                offsetof(SaveAreaHeader, record_count)});
    const Reg distance =
        out_.Compute(Opcode::kMul, Type::kI64,
                     out_.Compute(Opcode::kZeroExtend, Type::kI64, number), record_bytes);
    const Reg base = out_.Compute(Opcode::kAdd, Type::kI64, area, distance);

    constexpr size_t kRecord = sizeof(SaveAreaHeader);
    const bool has_lanes = options_.lanes > 1;
    Save(Opcode::kStore, base, kRecord + offsetof(ExitRecordHeader, site),
         out_.Constant(Type::kI32, static_cast<int64_t>(interface_.exits.size())));
    Save(Opcode::kStore, base, kRecord + offsetof(ExitRecordHeader, lanes),
         has_lanes ? out_.Define(Type::kI32, {Opcode::kActiveLanes}) : one);

    std::vector<NodeId> saved(index_nodes_.begin(), index_nodes_.begin() + options_.dimensions);
    interface_.exits.push_back(DescribeExit(graph_, invariants_, exit.state, exit.cause, saved));
    uint32_t size = sizeof(ExitRecordHeader);
    for (size_t slot = 0; slot < saved.size(); ++slot, size += 8 * options_.lanes) {
      const Reg value =
          std::cmp_less(slot, options_.dimensions) ? indices_[slot] : Use(saved[slot]);
      Save(has_lanes ? Opcode::kStoreLanes : Opcode::kStore, base, kRecord + size, value);
    }
    interface_.record_bytes = std::max(interface_.record_bytes, size);
    out_.Return();
  }

  const StructuredGraph& graph_;
  const LoweringOptions& options_;
  const uint32_t first_index_;  // Among the method's parameters.
  const Schedule schedule_;
  LaunchInvariants invariants_;
  Function& function_;
  KernelInterface& interface_;
  FunctionWriter out_;
  Parameters parameters_;

  std::vector<Reg> registers_;  // By node.
  BlockNames names_;
  std::array<NodeId, 3> index_nodes_ = {kNoNode, kNoNode, kNoNode};
  std::array<Reg, 3> indices_ = {kNoReg, kNoReg, kNoReg};
  std::vector<uint32_t> written_classes_;
  std::vector<bool> is_used_;  // By node, if there is an atomic op.
  bool allocates_ = false;
  bool writes_heap_ = false;
  bool tests_classes_ = false;
  BlockId return_block_ = kNoBlock;
  std::vector<std::pair<Reg, Reg>> moves_;
  std::vector<PendingExit> exits_;
  std::map<std::pair<NodeId, ExitCause>, BlockId> exit_blocks_;
};

}  // namespace

absl::StatusOr<LoweredKernel> Lower(const StructuredGraph& graph, const LoweringOptions& options,
                                    PrologueBuilder& prologue) {
  LoweredKernel kernel;
  kernel.function.name = KernelName(graph.method());
  kernel.function.origins = &graph.origins();
  kernel.interface.lanes = options.lanes;
  Lowering(graph, options, prologue, kernel).Run();
  MakeUnsignedLoads(kernel.function);
  if (options.is_gpu) StepPointers(kernel.function);
  if (kernel.interface.parameter_bytes > kMaxParameterBytes) {
    return absl::ResourceExhaustedError(
        graph.origins().Describe(0) + ": cannot offload: the kernel's parameters take more than " +
        std::to_string(kMaxParameterBytes) + " bytes");
  }
  return kernel;
}

}  // namespace sunda::lir
