// Makes one function of a kernel and the callees that were not inlined, so that no back end needs
// calls, and items that run in lanes can be at different depths.
//
// The whole graph goes inside one loop, whose header holds a place to go to, the stack pointer and
// the values that are being passed. A call stores what is live in a frame of the item's stack, and
// goes round to the callee's start. A return goes round to the place that the frame names, where
// those values are loaded again. A place inside a loop is reached through that loop's header, so
// the graph stays reducible.
//
// Every edge carries all the live values, and the builder makes Phis of those that differ.
//
// The address of an array's elements travels as the array's reference, and is looked up again where
// it is used: an array may move during a pause, and nothing relocates the item's stack.

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <vector>

#include "graph/schedule.h"
#include "phases/copier.h"
#include "phases/objects/functions.h"
#include "phases/objects/raw_heap.h"
#include "phases/phases.h"
#include "phases/states/describe_exit.h"
#include "phases/states/frame_states.h"
#include "phases/states/live_ins.h"

namespace sunda {
namespace {

constexpr uint32_t kSlotBytes = 8;

// Copies single nodes with the Copier, and control by itself.
class CallLinker final : public Copier {
 public:
  CallLinker(const StructuredGraph& source, Builder& builder, const Schedule& schedule,
             Compilation& compilation)
      : Copier(source, builder, &schedule),
        schedule_(schedule),
        compilation_(compilation),
        invariants_(source, compilation.prologue),
        live_ins_(FindLiveIns(source, schedule, /*references_only=*/false)),
        heap_(builder),
        states_(builder),
        stack_point_(static_cast<uint32_t>(builder.origins().resume_points.size())),
        again_(builder.NewLabel()),
        is_in_function_(source.block_count()) {
    builder.origins().resume_points.push_back({ResumePoint::kStack, 1});
  }

  void Link() {
    Survey();
    std::vector<NodeId> initial = {b_.I32(kStart), heap_.ScratchEnd()};
    for (const Type type : passed_types_) initial.push_back(b_.Constant(type, {}));
    b_.SetPosition(0);
    const BlockId header = b_.BeginLoop(initial);
    place_ = b_.merged(0);
    stack_on_arrival_ = b_.merged(1);
    passed_.assign(b_.merged().begin() + 2, b_.merged().end());
    Dispatch(targets_[kNoBlock]);

    for (BlockId block = 0; block < source_.block_count(); ++block) LinkBlock(block);
    if (b_.Bind(again_)) b_.EndLoop(header, b_.merged());
  }

 private:
  // Places are numbered in order: the calls' returns from 0, then the functions' starts.
  static constexpr int32_t kStart = -1;

  // Where the places from `first` up to the next target's are reached.
  struct Target {
    int32_t first;
    Label label;
    BlockId loop = kNoBlock;  // If the label is that of a loop's header.
  };

  void Survey() {
    targets_[kNoBlock].push_back({kStart, LabelOf(0)});
    for (BlockId block = 0; block < source_.block_count(); ++block) {
      is_in_function_[block] = FunctionStartingAt(source_, block) != nullptr ||
                               (block > 0 && is_in_function_[source_.block(block).dominator]);
      for (const NodeId id : schedule_.nodes(block)) {
        if (source_[id].op == Op::kInvoke) AddReturn(source_.block(block).loop);
      }
    }
    auto place = static_cast<int32_t>(returns_.size());
    for (BlockId block = 0; block < source_.block_count(); ++block) {
      const Method* function = FunctionStartingAt(source_, block);
      if (function == nullptr) continue;
      starts_[function] = place;
      targets_[kNoBlock].push_back({place++, LabelOf(block)});
      PassingOf(function->parameters);
      PassingOf({&function->result, 1});
    }
  }

  void AddReturn(BlockId loop) {
    Target target{static_cast<int32_t>(returns_.size()), b_.NewLabel()};
    returns_.push_back(target.label);
    for (; loop != kNoBlock && !targets_.contains(loop); loop = source_.outer_loop(loop)) {
      targets_[loop].push_back(target);
      target = {target.first, LabelOf(loop), loop};
    }
    targets_[loop].push_back(target);
  }

  // Which of the passed values each of these is. All functions share those of one type.
  std::vector<size_t> PassingOf(std::span<const Declared> declared) {
    std::vector<size_t> passing;
    for (const Declared each : declared) {
      if (each.kind == Kind::kVoid) continue;
      size_t i = 0;
      while (i < passed_types_.size() &&
             (passed_types_[i] != TypeOf(each.kind) || std::ranges::count(passing, i) != 0)) {
        ++i;
      }
      if (i == passed_types_.size()) passed_types_.push_back(TypeOf(each.kind));
      passing.push_back(i);
    }
    return passing;
  }

  // A binary search.
  void Dispatch(std::span<const Target> targets) {
    if (targets.size() == 1) {
      std::vector<NodeId> values;
      if (targets[0].loop != kNoBlock) {
        // The call's frame has the real ones.
        for (const NodeId id : ValuesInto(targets[0].loop)) {
          values.push_back(b_.Constant(CarriedType(id), {}));
        }
        values.insert(values.end(), {stack_on_arrival_, b_.Bool(true)});
      }
      b_.Goto(targets[0].label, values);
      return;
    }
    const size_t half = targets.size() / 2;
    const Label lower = b_.NewLabel();
    const Label upper = b_.NewLabel();
    b_.If(b_.Compare(Op::kLt, place_, b_.I32(targets[half].first)), lower, upper);
    b_.Bind(lower);
    Dispatch(targets.first(half));
    b_.Bind(upper);
    Dispatch(targets.subspan(half));
  }

  // Ends the open block. `values` are for `declared`.
  void GoRound(NodeId place, NodeId stack, std::span<const Declared> declared,
               std::span<const NodeId> values) {
    std::vector<NodeId> next = {place, stack};
    for (const Type type : passed_types_) next.push_back(b_.Constant(type, {}));
    const std::vector<size_t> passing = PassingOf(declared);
    for (size_t i = 0; i < passing.size(); ++i) next[2 + passing[i]] = Map(values[i]);
    b_.Goto(again_, next);
  }

  // What an edge carries: these, then the stack pointer, and into a loop with calls whether a call
  // is returning. Only such a loop can change what was computed before it.
  std::vector<NodeId> ValuesInto(BlockId block) const {
    std::vector<NodeId> values;
    for (NodeId phi = source_.block(block).begin; source_[phi].op == Op::kPhi; ++phi) {
      if (is_live(phi)) values.push_back(phi);
    }
    values.insert(values.end(), live_ins_[block].begin(), live_ins_[block].end());
    return values;
  }

  void Carry(Edge edge, std::vector<NodeId>& values) override {
    const BlockId target = TargetOf(edge);
    if (target <= edge.from && !targets_.contains(target)) return;
    for (const NodeId id : live_ins_[target]) values.push_back(Map(id));
    values.push_back(stack_);
    if (targets_.contains(target)) values.push_back(b_.Bool(false));
  }

  void LinkBlock(BlockId block) {
    if (b_.Bind(LabelOf(block))) Arrive(block);
    for (const NodeId id : schedule_.nodes(block)) {
      const Node& node = source_[id];
      if (node.op == Op::kPhi || node.op == Op::kFrameState || IsKnownEverywhere(node)) continue;
      // Even a call that has turned out never to be made has its place in the search.
      if (!b_.is_open() && node.op != Op::kInvoke) continue;
      b_.SetPosition(node.position);
      SetMapping(id, LinkNode(id));
    }
  }

  void Arrive(BlockId block) {
    if (block == 0 || FunctionStartingAt(source_, block) != nullptr) {
      stack_ = stack_on_arrival_;
      return;
    }
    const std::vector<NodeId> ids = ValuesInto(block);
    const auto map_merged = [&] {
      for (size_t i = 0; i < ids.size() && i < b_.merged().size(); ++i) {
        SetMapping(ids[i], b_.merged(i));
      }
    };
    map_merged();
    stack_ = b_.merged(ids.size());
    if (!source_.block(block).is_loop_header()) return;
    const auto calls = targets_.find(block);
    if (calls == targets_.end()) {
      headers_[block] = b_.BeginLoop(b_.merged().first(ids.size() - live_ins_[block].size()));
      map_merged();
      return;
    }
    headers_[block] = b_.BeginLoop(b_.merged());
    map_merged();
    stack_ = b_.merged(ids.size());
    const Label returning = b_.NewLabel();
    const Label iterating = b_.NewLabel();
    b_.If(b_.merged(ids.size() + 1), returning, iterating);
    b_.Bind(returning);
    Dispatch(calls->second);
    b_.Bind(iterating);
  }

  NodeId LinkNode(NodeId id) {
    const Node& node = source_[id];
    switch (node.op) {
      case Op::kEntering: return b_.Bool(false);
      case Op::kArgument:
        return passed_[PassingOf(FunctionOf(source_, id).parameters)[node.index()]];
      case Op::kInvoke: return LinkCall(id);
      case Op::kReturnToCaller:
        GoRound(heap_.Load({Kind::kI32, kStackClass}, stack_, offsetof(StackFrameHeader, site)),
                stack_, {&node.method().result, 1}, source_.inputs(id));
        return kNoNode;
      case Op::kGuard:
        SetMapping(node.in[1], StateFor(node.in[1], node.block));
        return CopyFixed(id);
      case Op::kDeoptimize: b_.Deoptimize(StateFor(node.in[0], node.block), node.exit()); break;
      case Op::kGoto: LinkGoto(node.block); break;
      case Op::kIf:
        if (source_[node.in[0]].op == Op::kEntering) {
          Follow({node.block, 1});
          break;
        }
        [[fallthrough]];
      case Op::kReturn: CopyTerminator(node.block); break;
      default:
        if (InfoOf(node.op).payload == Payload::kAccess) return LinkAccess(id);
        return Has(node.op, kFixed) ? CopyFixed(id) : CopyFloating(id);
    }
    return kNoNode;
  }

  NodeId CopyFloating(NodeId id) override {
    return source_[id].op == Op::kElements ? Map(source_[id].in[0]) : Copier::CopyFloating(id);
  }

  Type CarriedType(NodeId id) const {
    return source_[id].op == Op::kElements ? Type::kRef : source_[id].type;
  }

  NodeId LinkAccess(NodeId id) {
    if (source_[source_.inputs(id)[0]].op != Op::kElements) return CopyFixed(id);
    std::vector<NodeId> inputs = MapInputs(id);
    inputs[0] = b_.Floating(Op::kElements, Type::kI64, inputs[0]);
    return b_.Fixed(source_[id].op, source_[id].type, inputs, source_[id].payload);
  }

  void LinkGoto(BlockId block) {
    const BlockId target = source_.block(block).successors[0];
    if (target <= block) {
      b_.EndLoop(headers_[target], ValuesOn({block, 0}));
    } else {
      Follow({block, 0});
    }
  }

  // Made anew for each exit, since its values may have been through the stack.
  NodeId StateFor(NodeId state, BlockId block) {
    const NodeId outermost = PartsOf(source_, state).back();
    const bool starts_again =
        b_.origins().resume_points[source_[outermost].index()].sort == ResumePoint::kStart;
    const NodeId stack = is_in_function_[block] && !starts_again
                             ? states_.Part(stack_point_, {stack_}, kNoNode)
                             : kNoNode;
    return states_.Copy(source_, state, stack, mapping_);
  }

  std::vector<NodeId> LiveAfter(NodeId call) const {
    const BlockId block = source_[call].block;
    std::set<NodeId> live;
    const auto use = [&](NodeId value) {
      if (!IsKnownEverywhere(source_[value])) live.insert(value);
    };
    for (const uint32_t way : {0U, 1U}) {
      const BlockId successor = source_.block(block).successors[way];
      if (successor == kNoBlock) continue;
      for (const NodeId id : ValuesInto(successor)) {
        const bool is_phi = source_[id].op == Op::kPhi && source_[id].block == successor;
        use(is_phi ? InputOn({block, way}, id) : id);
      }
    }
    const std::span<const NodeId> nodes = schedule_.nodes(block);
    for (auto id = nodes.rbegin(); *id != call; ++id) {
      live.erase(*id);
      if (source_[*id].op != Op::kFrameState) ForEachValueUsed(source_, *id, use);
    }
    live.erase(call);
    return {live.begin(), live.end()};
  }

  static Access SlotFor(Type type) { return {KindOf(type), kStackClass}; }
  static uint32_t OffsetOfSlot(size_t slot) {
    return static_cast<uint32_t>(sizeof(StackFrameHeader) + slot * kSlotBytes);
  }

  NodeId LinkCall(NodeId id) {
    const Node& node = source_[id];
    const std::vector<NodeId> live = LiveAfter(id);
    std::vector<NodeId> saved = live;
    const NodeId waiting = source_.inputs(id)[node.input_count - 2];
    const size_t site = compilation_.calls.size();
    CallSite& call = compilation_.calls.emplace_back(
        CallSite{DescribeExit(source_, invariants_, waiting, {}, saved)});
    call.frame_bytes = OffsetOfSlot(saved.size());
    call.is_outermost = !is_in_function_[node.block];
    if (b_.is_open()) Call(id, site, saved);

    b_.Bind(returns_[site]);
    for (size_t slot = 0; slot < live.size(); ++slot) {
      const Type type = CarriedType(live[slot]);
      const NodeId value = heap_.Load(SlotFor(type), stack_on_arrival_, OffsetOfSlot(slot));
      SetMapping(live[slot], type == Type::kBool ? b_.Compare(Op::kNe, value, b_.I32(0)) : value);
    }
    stack_ = b_.Binary(Op::kAdd, stack_on_arrival_, b_.Integer(Type::kI32, call.frame_bytes));
    return node.type == Type::kVoid ? kNoNode : passed_[PassingOf({&node.method().result, 1})[0]];
  }

  void Call(NodeId id, size_t site, const std::vector<NodeId>& saved) {
    const Node& node = source_[id];
    const NodeId frame =
        b_.Binary(Op::kSub, stack_, b_.Integer(Type::kI32, OffsetOfSlot(saved.size())));
    const NodeId fits = b_.Compare(Op::kLe, heap_.StackLimit(), frame);
    b_.Fixed(Op::kGuard, Type::kVoid, {{fits, StateFor(source_.inputs(id).back(), node.block)}},
             ToPayload(Exit{ExitCause::kOutOfScratch}));
    heap_.Store({Kind::kI32, kStackClass}, frame, offsetof(StackFrameHeader, site),
                b_.I32(static_cast<int32_t>(site)));
    for (size_t slot = 0; slot < saved.size(); ++slot) {
      NodeId value = Map(saved[slot]);
      if (b_.type(value) == Type::kBool) value = b_.Select(value, b_.I32(1), b_.I32(0));
      heap_.Store(SlotFor(b_.type(value)), frame, OffsetOfSlot(slot), value);
    }
    GoRound(b_.I32(starts_.at(&node.method())), frame, node.method().parameters,
            source_.inputs(id));
  }

  const Schedule& schedule_;
  Compilation& compilation_;
  LaunchInvariants invariants_;
  const std::vector<std::vector<NodeId>> live_ins_;
  RawHeap heap_;
  StateWriter states_;
  const uint32_t stack_point_;
  const Label again_;
  std::vector<bool> is_in_function_;  // By block.

  // By the innermost loop that they are in, which is kNoBlock for those in none.
  std::map<BlockId, std::vector<Target>> targets_;
  std::vector<Label> returns_;  // By call.
  std::map<const Method*, int32_t> starts_;
  std::vector<Type> passed_types_;
  std::map<BlockId, BlockId> headers_;  // The new ones, by the old.

  NodeId place_ = kNoNode;
  NodeId stack_on_arrival_ = kNoNode;
  std::vector<NodeId> passed_;
  NodeId stack_ = kNoNode;
};

}  // namespace

std::optional<StructuredGraph> LinkCalls(const StructuredGraph& graph, Compilation& compilation) {
  if (!Contains(graph, Op::kEntering)) return std::nullopt;
  compilation.heap.uses_scratch = true;
  const Schedule schedule(graph);
  Builder builder(graph.method(), graph.shared_origins(), 2 * graph.node_count());
  CallLinker(graph, builder, schedule, compilation).Link();
  return builder.Finish();
}

}  // namespace sunda
