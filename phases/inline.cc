#include "phases/inline.h"

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "base/status.h"
#include "graph/fold.h"
#include "phases/copier.h"
#include "phases/live_values.h"
#include "snippets/snippets.h"

namespace sunda {
namespace {

// What all the inlined frames of a compilation share.
struct Inlining {
  bool is_past_limits(const Builder& b) const {
    return b.overflowed() || b.graph().node_count() > kMaxNodes || state_values > kMaxStateValues;
  }

  Program& program;
  const bool speculate;
  std::unordered_map<const Method*, bool> may_store;
  size_t state_values = 0;
  size_t calls = 0;

  // The latest state, if nothing has been stored since it was taken.
  NodeId state = kNoNode;
  BlockId state_block = 0;
};

// Only stores matter: every other effect happens after the item has left the device.
bool MayStore(Inlining& inlining, const StructuredGraph& graph, NodeId begin, NodeId end,
              int depth) {
  for (NodeId id = begin; id < end; ++id) {
    if (graph[id].op == Op::kStore) return true;
    if (graph[id].op != Op::kCall) continue;
    const Method& callee = graph[id].method();
    if (inlining.may_store.try_emplace(&callee, true).second && depth < kMaxInlineDepth) {
      const auto body = inlining.program.Body(callee);
      const bool stores =
          body.ok() && MayStore(inlining, **body, 0, (*body)->node_count(), depth + 1);
      inlining.may_store[&callee] = stores;
    }
    if (inlining.may_store[&callee]) return true;
  }
  return false;
}

// Completes "every work item ...".
std::string DescribeHostWork(const Node& node) {
  switch (node.op) {
    case Op::kLoad:
    case Op::kStore: return "uses an array of references";
    case Op::kLoadField:
      return (node.field().is_volatile ? "reads the volatile field " : "reads the field ") +
             node.field().name;
    case Op::kStoreField: return "writes the field " + node.field().name;
    case Op::kCallVirtual: return "makes a virtual call to " + node.method().name;
    case Op::kNew:
    case Op::kNewArray: return "allocates a new " + node.class_operand().name;
    case Op::kInstanceOf: return "tests for the class " + node.class_operand().name;
    case Op::kThrow: return "throws an exception";
    default: return "uses a monitor";
  }
}

// Copies one activation of a method.
class Frame final : public Copier {
 public:
  Frame(const StructuredGraph& body, Builder& builder, Inlining& inlining,
        std::vector<NodeId> arguments, Frame* caller)
      : Copier(body, builder),
        inlining_(inlining),
        arguments_(std::move(arguments)),
        caller_(caller),
        depth_(caller == nullptr ? 0 : caller->depth_ + 1),
        call_position_(caller == nullptr ? kNoPosition : builder.position()),
        positions_(body.origins().positions.size(), kNoPosition),
        returned_(builder.NewLabel()) {}

  // Leaves a block open, unless the method never returns. Gives the result, if there is one.
  NodeId Run() {
    CopyGraph();
    return b_.Bind(returned_) ? b_.merged(0) : kNoNode;
  }

 private:
  PositionId MapPosition(PositionId position) override {
    if (positions_[position] == kNoPosition) {
      std::vector<Position>& positions = b_.origins().positions;
      positions_[position] = static_cast<PositionId>(positions.size());
      positions.push_back(
          {&source_.method(), source_.origins().positions[position].line, call_position_});
    }
    return positions_[position];
  }

  NodeId CopyFloating(NodeId id) override {
    const Node& node = source_[id];
    if (node.op == Op::kParam) return arguments_[node.index()];
    if (node.op == Op::kInstanceOf) return LeaveUnsupported(id, DescribeHostWork(node));
    if (!Has(node.op, kSnippet)) return Copier::CopyFloating(id);

    const NodeId x = Map(node.in[0]);
    const Expansion expansion = ExpandSnippet(b_, node.op, x, Map(node.in[1]), inlining_.speculate);
    if (expansion.valid_if != kNoNode) Guard(id, expansion.valid_if, ExitCause::kSpeculation);
    return expansion.value;
  }

  NodeId CopyFixed(NodeId id) override {
    const Node& node = source_[id];
    switch (node.op) {
      case Op::kCheck: Guard(id, Map(source_.inputs(id)[0]), ExitCause::kCheck); return kNoNode;
      case Op::kCatch: return b_.Null();
      case Op::kCall: return InlineCall(id);
      case Op::kInitialize:
        if (!inlining_.program.IsInitialized(node.class_operand())) {
          b_.Deoptimize(StateAt(id), {ExitCause::kUninitialized});
        }
        return kNoNode;
      case Op::kLoad:
      case Op::kStore:
        if (node.access().kind == Kind::kRef) break;
        if (node.op == Op::kStore) inlining_.state = kNoNode;
        return Copier::CopyFixed(id);
      case Op::kLoadField:
        if (!node.field().is_static || node.field().is_volatile) break;
        if (const std::optional<Value> value = inlining_.program.ConstantValue(node.field())) {
          return b_.Constant(node.type, *value);
        }
        return b_.Floating(Op::kLaunchStatic, node.type, kNoNode, kNoNode, kNoNode, node.payload);
      default: break;
    }
    return LeaveUnsupported(id, DescribeHostWork(node));
  }

  void CopyTerminator(BlockId block) override {
    const Node& node = source_.terminator(block);
    if (node.op == Op::kReturn) {
      b_.Goto(returned_, {{Map(node.in[0])}});
    } else if (node.op == Op::kThrow) {
      LeaveUnsupported(source_.block(block).terminator(), DescribeHostWork(node));
    } else {
      Copier::CopyTerminator(block);
    }
  }

  NodeId StateBeforeLoop(BlockId header) override {
    const NodeId state = StateAt(source_.block(source_.preheader(header)).terminator());
    const Block& loop = source_.block(header);
    if (MayStore(inlining_, source_, loop.begin, source_.block(loop.latch).end, depth_)) {
      inlining_.state = kNoNode;
    }
    return state;
  }

  NodeId InlineCall(NodeId call) {
    const Method& callee = source_[call].method();
    const auto leave = [&](const std::string& why) {
      return LeaveUnsupported(call, "calls " + callee.name + why);
    };
    for (const Frame* frame = this; frame != nullptr; frame = frame->caller_) {
      if (&frame->source_.method() == &callee) return leave(" recursively");
    }
    // Calls count too: a tree of them can take exponential time and fold to nothing.
    if (depth_ >= kMaxInlineDepth || b_.graph().node_count() + ++inlining_.calls > kInlineBudget) {
      return leave(", which is past the limit on inlining");
    }
    const auto body = inlining_.program.Body(callee);
    if (!body.ok()) return leave(", which " + std::string(body.status().message()));

    std::vector<NodeId> arguments;
    for (const NodeId input : source_.inputs(call)) arguments.push_back(Map(input));
    call_ = call;
    state_in_call_ = kNoNode;
    return Frame(**body, b_, inlining_, std::move(arguments), this).Run();
  }

  void Guard(NodeId at, NodeId condition, ExitCause cause) {
    const std::optional<int64_t> holds = IntegerConstant(b_.graph(), condition);
    if (holds == 0) b_.Deoptimize(StateAt(at), {cause});
    if (!holds) {
      b_.Fixed(Op::kGuard, Type::kVoid, {{condition, StateAt(at)}}, ToPayload(Exit{cause}));
    }
  }

  NodeId LeaveUnsupported(NodeId at, std::string reason) {
    std::vector<std::string>& reasons = b_.origins().reasons;
    reasons.push_back(std::move(reason));
    b_.Deoptimize(StateAt(at),
                  {ExitCause::kUnsupported, static_cast<uint32_t>(reasons.size() - 1)});
    return kNoNode;
  }

  // A state from which the interpreter gets to `node` without repeating an effect.
  NodeId StateAt(NodeId node) {
    if (inlining_.is_past_limits(b_)) return b_.FrameState(0, {});  // The graph will be refused.
    if (inlining_.state == kNoNode ||
        !b_.graph().Dominates(inlining_.state_block, b_.current_block())) {
      inlining_.state = NewState(node, live_values().Before(node));
      inlining_.state_block = b_.current_block();
    }
    return inlining_.state;
  }

  NodeId StateInCall() {
    if (state_in_call_ == kNoNode) state_in_call_ = NewState(call_, live_values().Across(call_));
    return state_in_call_;
  }

  NodeId NewState(NodeId node, std::vector<NodeId> live) {
    std::vector<NodeId> inputs;
    inputs.reserve(live.size() + 1);
    for (const NodeId value : live) inputs.push_back(Map(value));
    if (caller_ != nullptr) inputs.push_back(caller_->StateInCall());
    inlining_.state_values += inputs.size();
    std::vector<ResumePoint>& points = b_.origins().resume_points;
    points.push_back(
        {ResumePoint::kFrame, static_cast<uint32_t>(live.size()), &source_, node, std::move(live)});
    return b_.FrameState(static_cast<uint32_t>(points.size() - 1), inputs);
  }

  LiveValues& live_values() {
    if (!live_values_) live_values_.emplace(source_);
    return *live_values_;
  }

  Inlining& inlining_;
  const std::vector<NodeId> arguments_;
  Frame* const caller_;
  const int depth_;
  const PositionId call_position_;
  std::vector<PositionId> positions_;
  const Label returned_;
  std::optional<LiveValues> live_values_;
  NodeId call_ = kNoNode;  // The one being inlined.
  NodeId state_in_call_ = kNoNode;
};

std::vector<NodeId> KernelArguments(Builder& b, Compilation& compilation) {
  PrologueBuilder& prologue = compilation.prologue;
  std::vector<NodeId> arguments;
  for (uint32_t i = 0; i < b.graph().method().parameters.size(); ++i) {
    arguments.push_back(b.Param(i));
    if (i >= prologue.argument_count()) b.Narrow(arguments[i], Stamp::Between(0, INT32_MAX - 1));
  }
  if (!prologue.may_assume()) return arguments;
  for (const uint32_t i : compilation.constant_arguments) {
    const Type type = b.type(arguments[i]);
    const uint32_t step = prologue.AddStep({Op::kParam, type, type, {}, i});
    const Value value = prologue.SampleValue(step);
    prologue.AssumeValue(step, value);
    arguments[i] = b.Constant(type, value);
  }
  return arguments;
}

}  // namespace

absl::StatusOr<StructuredGraph> Inline(Program& program, const Method& method,
                                       Compilation& compilation) {
  const absl::StatusOr<const StructuredGraph*> body = program.Body(method);
  const auto refusal = [&](const std::string& why) {
    return (method.source_file.empty() ? method.name : method.source_file) +
           ": cannot offload: " + method.name + " " + why;
  };
  if (!body.ok()) {
    const bool is_limit = absl::IsResourceExhausted(body.status());
    return absl::Status(is_limit ? body.status().code() : absl::StatusCode::kUnimplemented,
                        refusal(std::string(body.status().message())));
  }

  auto origins = std::make_shared<Origins>();
  origins->positions.push_back(
      {&method, (*body)->origins().positions[(*body)->terminator(0).position].line});
  origins->resume_points.emplace_back();
  Builder b(method, std::move(origins), 2 * (*body)->node_count());
  b.SetPosition(0);

  Inlining inlining{program, compilation.speculate};
  inlining.state = b.FrameState(0, {});
  const NodeId result = Frame(**body, b, inlining, KernelArguments(b, compilation), nullptr).Run();
  if (b.is_open()) b.Return(compilation.dimensions == 0 ? result : kNoNode);
  if (inlining.is_past_limits(b)) {
    return absl::ResourceExhaustedError(
        refusal("is too large: the limits are " + std::to_string(kMaxNodes) + " nodes, " +
                std::to_string(Node::kMaxInputs) + " inputs to a node and " +
                std::to_string(kMaxStateValues) + " values in frame states"));
  }
  return b.Finish();
}

}  // namespace sunda
