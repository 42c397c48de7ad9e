#include "lir/lower/lower.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "base/check.h"
#include "graph/schedule.h"
#include "lir/function_writer.h"
#include "lir/lower/access_writer.h"
#include "lir/lower/block_names.h"
#include "lir/lower/exit_writer.h"
#include "lir/lower/node_registers.h"
#include "lir/lower/parameters.h"

namespace sunda::lir {
namespace {

// The prefix keeps it clear of every assembler's reserved words.
std::string KernelName(const Method& method) {
  constexpr size_t kMaxLength = 200;
  std::string name = "sunda_" + method.name.substr(0, kMaxLength);
  std::ranges::replace_if(
      name, [](unsigned char c) { return c > 127 || std::isalnum(c) == 0; }, '_');
  return name;
}

// The Param of each of the item's indices, or kNoNode.
using IndexNodes = std::array<NodeId, 3>;

IndexNodes FindIndexNodes(const StructuredGraph& graph, uint32_t first_index) {
  IndexNodes nodes = {kNoNode, kNoNode, kNoNode};
  for (NodeId id = 0; id < graph.node_count(); ++id) {
    const Node& node = graph[id];
    if (node.op == Op::kParam && node.index() >= first_index) {
      nodes[node.index() - first_index] = id;
    }
  }
  return nodes;
}

// An access takes a Ramp or a Broadcast as its first index and a stride, and an exit spreads one
// for itself. These are the nodes that have some other user.
std::vector<bool> FindVectorInputs(const StructuredGraph& graph, const Schedule& schedule) {
  std::vector<bool> is_input(graph.node_count());
  for (NodeId id = 0; id < graph.node_count(); ++id) {
    const Op op = graph[id].op;
    if (schedule.block_of(id) == kNoBlock || op == Op::kFrameState) continue;
    const std::span<const NodeId> inputs = graph.inputs(id);
    for (size_t i = 0; i < inputs.size(); ++i) {
      if (i != 1 || (!IsMaskedAccess(op) && op != Op::kRecordExit)) is_input[inputs[i]] = true;
    }
  }
  return is_input;
}

class Lowering {
 public:
  Lowering(const StructuredGraph& graph, const LoweringOptions& options, PrologueBuilder& prologue,
           LoweredKernel& kernel)
      : graph_(graph),
        options_(options),
        schedule_(graph),
        index_nodes_(FindIndexNodes(graph, prologue.argument_count())),
        is_vector_input_(FindVectorInputs(graph, schedule_)),
        invariants_(graph, prologue),
        function_(kernel.function),
        interface_(kernel.interface),
        out_(function_),
        parameters_(graph, invariants_, function_, interface_),
        registers_(graph, out_, parameters_),
        names_(out_, graph.block_count() + 1),
        accesses_(graph, invariants_, options.dimensions == 1 ? index_nodes_[0] : kNoNode, out_,
                  parameters_, registers_),
        exits_(graph, invariants_, out_, names_, parameters_, registers_, interface_,
               {index_nodes_.data(), static_cast<size_t>(options.dimensions)}, indices_) {}

  void Run() {
    function_.code.reserve(graph_.node_count() + 32);
    function_.registers.reserve(graph_.node_count() + 32);
    LowerEntry();
    for (BlockId block = 0; block < graph_.block_count(); ++block) LowerBlock(block);
    if (options_.is_gpu) {
      names_.Begin(idle_block());
      out_.Return();
    }
    exits_.WriteBlocks();
    names_.Resolve();

    const std::vector<Instruction>& reads = parameters_.reads();
    function_.code.insert(function_.code.begin(), reads.begin(), reads.end());
    for (Block& block : function_.blocks) {
      block.begin += &block == function_.blocks.data() ? 0 : reads.size();
      block.end += reads.size();
    }
  }

 private:
  // The graph's blocks are their own names, and this is the next.
  BlockId idle_block() const { return graph_.block_count(); }

  // A CPU kernel has its own loop over x.
  void LowerEntry() {
    out_.set_position(0);
    out_.BeginBlock();
    Reg in_range = kNoReg;
    for (int d = options_.is_gpu ? 0 : 1; d < options_.dimensions; ++d) {
      indices_[d] = parameters_.Read(BeginParameter(d));
      if (options_.is_gpu) {
        const Reg thread = out_.Define(Type::kI32, {.opcode = Opcode::kItemIndex, .immediate = d});
        indices_[d] = out_.Compute(Opcode::kAdd, Type::kI32, thread, indices_[d]);
        const Reg below = out_.Compute(Opcode::kBelow, Type::kBool, indices_[d],
                                       parameters_.Read(EndParameter(d)));
        in_range = d == 0 ? below : out_.Compute(Opcode::kAnd, Type::kBool, in_range, below);
      }
      if (index_nodes_[d] != kNoNode) registers_.Set(index_nodes_[d], indices_[d]);
    }
    if (options_.is_gpu && options_.dimensions == 0) {
      // A device may round the launch up to a whole group of threads.
      const Reg thread = out_.Define(Type::kI32, {.opcode = Opcode::kItemIndex});
      in_range = out_.Compute(Opcode::kEq, Type::kBool, thread, out_.Constant(Type::kI32, 0));
    }
    options_.is_gpu ? out_.Branch(in_range, 0, idle_block()) : out_.Jump(0);
  }

  // For the allocator. A loop that is unlikely to be entered counts as less deep than its place.
  uint32_t DepthOf(BlockId id) {
    const sunda::Block& block = graph_.block(id);
    if (block.is_loop_header()) {
      const BlockId preheader = graph_.preheader(id);
      const uint32_t outside = depths_[preheader];
      return graph_.block(preheader).is_unlikely ? std::max(outside, 1U) - 1 : outside + 1;
    }
    return block.loop == kNoBlock ? 0 : depths_[block.loop];
  }

  void LowerBlock(BlockId block) {
    depths_.push_back(DepthOf(block));
    names_.Begin(block, depths_[block], graph_.block(block).is_unlikely);
    registers_.BeginBlock();
    for (const NodeId id : schedule_.nodes(block)) LowerNode(id);
  }

  Reg Use(NodeId id) { return registers_.Use(id); }

  void LowerNode(NodeId id) {
    const Node& node = graph_[id];
    if (registers_.contains(id) || invariants_.contains(id)) return;
    out_.set_position(node.position);
    switch (node.op) {
      case Op::kPhi:
      case Op::kConstant:
      case Op::kUndefined:
      case Op::kFrameState:
      case Op::kVirtual:
      case Op::kUnlikely: break;
      case Op::kRecordExit: exits_.WriteRecord(node); break;
      default:
        if (node.op == Op::kGuard || Has(node.op, kTerminator)) {
          LowerControl(node);
        } else {
          registers_.Set(id, LowerOperation(id));
        }
    }
  }

  Reg LowerOperation(NodeId id) {
    const Node& node = graph_[id];
    if (InfoOf(node.op).payload == Payload::kAccess) return accesses_.Write(id);
    switch (node.op) {
      case Op::kSpanStart: return parameters_.Read(BeginParameter(0));
      case Op::kSpanEnd: return parameters_.Read(EndParameter(0));
      case Op::kSpanScratch: return parameters_.Read(kScratchParameter);
      case Op::kHeapBase: return parameters_.Read(kHeapParameter);
      case Op::kScratchBytes: return parameters_.Read(kScratchBytesParameter);
      case Op::kScratchStart: return ScratchStart();
      case Op::kArrayLength:
        return accesses_.ReadRecord(node.in[0], Kind::kI32, offsetof(ArrayRecord, length));
      case Op::kElements: return accesses_.ElementsOf(node.in[0]);
      case Op::kClassNumber:
        return accesses_.ReadRecord(node.in[0], Kind::kI32, offsetof(ArrayRecord, class_number));
      case Op::kOffsetOf:
      case Op::kObjectAt: return Compute(Opcode::kMove, id);
      case Op::kDistance:
        return out_.Compute(Opcode::kSub, Type::kI64, accesses_.AddressOf(node.in[1]),
                            accesses_.AddressOf(node.in[0]));
      case Op::kBroadcast:
      case Op::kRamp:
        return is_vector_input_[id] ? registers_.Spread(id, LanesOf(node.type)) : kNoReg;
      case Op::kAnyLane: return Compute(Opcode::kAnyLane, id);
      case Op::kCountLanes: return Compute(Opcode::kCountLanes, id);
      case Op::kRank: return Compute(Opcode::kRank, id);
      case Op::kLookup:
        return out_.Define(Type::kF64,
                           {.opcode = Opcode::kLoad,
                            .kind = Kind::kF64,
                            .flags = kReadOnly | kHasNaturalIndex,
                            .in = {AddressIn(node), Use(node.in[0]), kNoReg, kNoReg},
                            .immediate = SizeOf(Kind::kF64) * graph_[node.in[1]].value().i32()});
      case Op::kOrRoutine: return Compute(Opcode::kOrRoutine, id, AddressIn(node));
      default: return LowerArithmetic(id);
    }
  }

  Reg Compute(Opcode opcode, NodeId id, Reg last = kNoReg) {
    const Node& node = graph_[id];
    const Instruction instruction{.opcode = opcode,
                                  .in = {Use(node.in[0]), Use(node.in[1]), Use(node.in[2]), last}};
    return out_.Define(registers_.TypeOf(id), instruction, LanesOf(node.type));
  }

  Reg AddressIn(const Node& node) {
    SUNDA_CHECK(!options_.is_gpu);
    return out_.Constant(Type::kI64, node.value().i64());
  }

  Reg LowerArithmetic(NodeId id) {
    const Node& node = graph_[id];
    SUNDA_CHECK(Has(node.op, kArithmetic));
    // A GPU keeps the upper half in a register of its own, which then costs nothing.
    const bool widens_natural = options_.is_gpu && node.op == Op::kConvert &&
                                node.type == Type::kI64 && graph_[node.in[0]].type == Type::kI32 &&
                                graph_.stamp(node.in[0]).low >= 0;
    const Opcode opcode = widens_natural ? Opcode::kZeroExtend : OpcodeOf(node.op);
    const Reg result = Compute(opcode, id);
    if (node.op == Op::kMul && ElementOf(node.type) == Type::kI64 && FitsInI32(node.in[0]) &&
        FitsInI32(node.in[1])) {
      function_.code.back().flags |= kHasNarrowFactors;
    }
    return result;
  }

  void LowerControl(const Node& node) {
    const sunda::Block& block = graph_.block(node.block);
    switch (node.op) {
      case Op::kGuard: {
        const BlockId next = names_.New();
        out_.Branch(Use(node.in[0]), next, exits_.BlockFor(node.in[1], node));
        names_.Begin(next, depths_[node.block]);
        break;
      }
      case Op::kDeoptimize: out_.Jump(exits_.BlockFor(node.in[0], node)); break;
      case Op::kGoto:
        MovePhis({node.block, 0});
        out_.Jump(block.successors[0]);
        break;
      case Op::kIf:
        // A Phi's register is dead until its block, so it can be set whichever way the branch goes.
        for (const uint32_t successor : {0U, 1U}) MovePhis({node.block, successor});
        out_.Branch(Use(node.in[0]), block.successors[0], block.successors[1]);
        break;
      case Op::kReturn:
        if (node.input_count > 0) exits_.SaveResult(node.in[0]);
        out_.Return();
        break;
      default: SUNDA_UNREACHABLE();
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
      Reg value = graph_[input].op == Op::kUndefined ? kNoReg : Use(input);
      // The moves happen at once, so a Phi that feeds another is read before any is written.
      if (graph_[input].op == Op::kPhi && graph_[input].block == to) {
        value = out_.Copy(value);
      }
      moves_.emplace_back(Use(phi), value);
    }
    for (const auto& [phi, value] : moves_) {
      value != kNoReg ? out_.Move(phi, value)
                      : out_.Append({.opcode = Opcode::kUndefined, .result = phi});
    }
  }

  Reg ScratchStart() {
    const auto compute = [&](Opcode opcode, Reg a, Reg b) {
      return out_.Compute(opcode, Type::kI32, a, b);
    };
    Reg number = out_.Constant(Type::kI32, 0);
    for (int d = options_.dimensions; d-- > 0;) {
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

  const StructuredGraph& graph_;
  const LoweringOptions& options_;
  const Schedule schedule_;
  const IndexNodes index_nodes_;
  const std::vector<bool> is_vector_input_;
  LaunchInvariants invariants_;
  Function& function_;
  KernelInterface& interface_;
  FunctionWriter out_;
  Parameters parameters_;
  NodeRegisters registers_;
  BlockNames names_;
  AccessWriter accesses_;
  std::array<Reg, 3> indices_ = {kNoReg, kNoReg, kNoReg};
  ExitWriter exits_;

  std::vector<std::pair<Reg, Reg>> moves_;
  std::vector<uint32_t> depths_;  // By block.
};

}  // namespace

absl::StatusOr<LoweredKernel> Lower(const StructuredGraph& graph, const LoweringOptions& options,
                                    PrologueBuilder& prologue) {
  LoweredKernel kernel;
  kernel.function.name = KernelName(graph.method());
  kernel.function.origins = &graph.origins();
  kernel.interface.lanes = options.lanes;
  Lowering(graph, options, prologue, kernel).Run();
  if (kernel.interface.parameter_bytes > kMaxParameterBytes) {
    return absl::ResourceExhaustedError(
        graph.origins().Describe(0) + ": cannot offload: the kernel's parameters take more than " +
        std::to_string(kMaxParameterBytes) + " bytes");
  }
  return kernel;
}

}  // namespace sunda::lir
