#include "runtime/interpreter/interpreter.h"

#include <algorithm>
#include <utility>

#include "base/float_mode.h"
#include "graph/evaluate.h"
#include "graph/profile.h"
#include "graph/signature.h"
#include "runtime/interpreter/host_operations.h"
#include "runtime/interpreter/rehearsal_host.h"
#include "runtime/interpreter/snippet_graphs.h"

namespace sunda {
namespace {

constexpr size_t kMinHandleLimit = 64;
constexpr size_t kMaxReportedFrames = 1024;

int LineOf(const StructuredGraph& graph, NodeId node) {
  const PositionId position = graph[node].position;
  return position == kNoPosition ? 0 : graph.origins().positions[position].line;
}

bool SameReference(Host& host, Value a, Value b) {
  return a == b || (a.bits != 0 && b.bits != 0 && host.SameObject(a, b));
}

Value EvaluateNode(const StructuredGraph& graph, const Node& node, const Value* values,
                   Host& host) {
  const Type operand = graph[node.in[0]].type;
  const Value a = values[node.in[0]];
  const Value b = node.input_count > 1 ? values[node.in[1]] : Value();
  if (operand == Type::kRef) return Value::Bool(SameReference(host, a, b) == (node.op == Op::kEq));
  const Value c = node.input_count > 2 ? values[node.in[2]] : Value();
  return Evaluate(node.op, node.type, operand, a, b, c);
}

bool IsPlainPrimitive(Access access) {
  return access.kind != Kind::kRef && access.order == Order::kPlain;
}

}  // namespace

void Interpreter::FillProfile(Profile& profile, Runs runs) {
  profile_ = &profile;
  runs_ = runs;
  branches_.clear();
}

Completion Interpreter::Run(const Method& method, std::span<const Value> arguments) {
  const StructuredGraph* body = BodyOf(method);
  if (body == nullptr) {
    const HostFloatMode mode;
    return host_->Call(method, arguments);
  }
  PushProfiled(*body, arguments);
  return Finish();
}

bool Interpreter::Rehearse(const Method& method, std::span<const Value> arguments,
                           uint64_t max_steps) {
  const StructuredGraph* body = BodyOf(method);
  if (body == nullptr) return false;
  RehearsalHost rehearsal(*host_, steps_left_);
  Host* const real_host = std::exchange(host_, &rehearsal);
  steps_left_ = static_cast<int64_t>(std::min<uint64_t>(max_steps, kNoStepLimit));
  is_rehearsing_ = true;
  PushProfiled(*body, arguments);
  Execute();
  const bool has_ended = frames_.empty();
  if (!has_ended && !rehearsal.has_refused()) DistrustBranches();
  Clear();
  host_ = real_host;
  steps_left_ = kNoStepLimit;
  is_rehearsing_ = false;
  return has_ended;
}

// A run that ran out of steps has not seen its loops end, nor the branch at which it deoptimized.
// Were those ways to count as never taken, items would deoptimize there for ever.
void Interpreter::DistrustBranches() {
  for (const auto& [graph, counts] : branches_) {
    const bool is_running = std::ranges::count(frames_, graph, &Frame::graph) != 0;
    if (runs_ == Runs::kTypical && !is_running) continue;
    for (BlockId block = 0; block < graph->block_count(); ++block) {
      if (graph->terminator(block).op != Op::kIf) continue;
      for (const bool outcome : {false, true}) {
        profile_->CountBranch({graph, graph->block(block).terminator()}, outcome);
      }
    }
  }
}

Completion Interpreter::Resume(std::span<const ExitFrame* const> frames,
                               std::span<const Value> values) {
  const Value* next_value = values.data();
  for (const ExitFrame* frame : frames) {
    Value* slots = PushProfiled(*frame->body, {});
    frames_.back().node = frame->node;
    for (const FrameValue& live : frame->values) slots[live.node] = *next_value++;
  }
  return Finish();
}

const StructuredGraph* Interpreter::BodyOf(const Method& method) {
  const auto [entry, is_new] = bodies_.try_emplace(&method);
  Body& body = entry->second;
  if (is_new || (body.assumption != nullptr && !body.assumption->holds())) {
    body.assumption = program_.AssumptionAbout(method);
    body.graph = program_.Body(method).value_or(nullptr);
  }
  return body.graph;
}

size_t Interpreter::StackTop() const {
  if (frames_.empty()) return 0;
  const Frame& top = frames_.back();
  return top.base + top.graph->node_count();
}

// The Params are a graph's first nodes. The other values are left as they were, since each is
// written before it is read.
Value* Interpreter::Push(const StructuredGraph& graph, std::span<const Value> arguments) {
  const size_t base = StackTop();
  frames_.push_back({&graph, nullptr, base, static_cast<NodeId>(arguments.size())});
  if (stack_.size() < StackTop()) stack_.resize(StackTop());
  Value* values = stack_.data() + base;
  std::ranges::copy(arguments, values);
  return values;
}

Value* Interpreter::PushProfiled(const StructuredGraph& graph, std::span<const Value> arguments) {
  Value* values = Push(graph, arguments);
  if (profile_ != nullptr) {
    frames_.back().branches =
        branches_.try_emplace(&graph, graph.block_count()).first->second.data();
  }
  return values;
}

void Interpreter::NoteBranch(const Frame& frame, NodeId branch, bool outcome) {
  uint8_t& count = frame.branches[(*frame.graph)[branch].block][outcome ? 1 : 0];
  if (count >= Profile::kMinBranchCount) return;
  ++count;
  if (runs_ == Runs::kTypical) {
    profile_->CountBranch({frame.graph, branch}, outcome);
  } else {
    profile_->CorrectBranch({frame.graph, branch}, outcome);
  }
}

void Interpreter::NoteClass(const Class& type) {
  const Frame& frame = frames_.back();
  if (frame.branches != nullptr) profile_->NoteClass({frame.graph, frame.node}, type);
}

void Interpreter::NoteThrow() {
  const Frame& frame = frames_.back();
  if (frame.branches != nullptr) profile_->CountThrow({frame.graph, frame.node});
}

// Until the outermost frame has ended, or the steps have run out.
void Interpreter::Execute() {
  const StandardFloatMode mode;
  handle_limit_ = kMinHandleLimit;
  while (!frames_.empty() && steps_left_ > 0) {
    if (handles_.size() >= handle_limit_) ReleaseUnusedHandles();
    Frame& frame = frames_.back();
    frame.node = RunInFrame(frame);
    if (steps_left_-- > 0) Step((*frame.graph)[frame.node]);
  }
}

Completion Interpreter::Finish() {
  const Kind result_kind = frames_.front().graph->method().result.kind;
  Execute();
  Completion completion = completion_;
  completion.value = Value::Stored(result_kind, completion.value.bits);
  if (completion.threw()) {
    completion.exception = host_->Duplicate(completion.exception);
  } else if (result_kind == Kind::kRef && completion.value.bits != 0) {
    completion.value = host_->Duplicate(completion.value);
  }
  Clear();
  return completion;
}

void Interpreter::Clear() {
  for (const Value handle : handles_) host_->Release(handle);
  handles_.clear();
  raised_.clear();
  frames_.clear();
  caught_ = {};
  completion_ = {};
}

// The hot loop. Returns the first node that may change the stack, throw or make a handle.
NodeId Interpreter::RunInFrame(const Frame& frame) {
  const StructuredGraph& graph = *frame.graph;
  Value* const values = stack_.data() + frame.base;
  for (NodeId id = frame.node;;) {
    const Node& node = graph[id];
    const auto input = [&](int index) { return values[node.in[index]]; };
    switch (node.op) {
      case Op::kConstant: values[id] = node.value(); break;
      case Op::kCatch: values[id] = std::exchange(caught_, {}); break;
      case Op::kGoto:
        if (steps_left_ <= 0) return id;
        id = Jump(graph, values, node.block, 0);
        continue;
      case Op::kIf: {
        const bool outcome = input(0).bits != 0;
        if (frame.branches != nullptr) NoteBranch(frame, id, outcome);
        id = Jump(graph, values, node.block, outcome ? 0 : 1);
        continue;
      }
      case Op::kLeaveDevice: break;
      case Op::kCheck:
        if (values[graph.inputs(id)[0]].bits == 0) return id;
        break;
      case Op::kArrayLength:
        values[id] = Value::I32(input(0).bits == 0 ? 0 : host_->Length(input(0)));
        break;
      case Op::kLoad:
        if (!IsPlainPrimitive(node.access()) || FaultOf(node, input(0), input(1))) return id;
        values[id] = host_->LoadElement(input(0), input(1).i32(), node.access().kind);
        break;
      case Op::kStore:
        if (!IsPlainPrimitive(node.access()) || FaultOf(node, input(0), input(1))) return id;
        host_->StoreElement(input(0), input(1).i32(), node.access().kind, input(2));
        break;
      default:
        if (!Has(node.op, kArithmetic)) return id;
        values[id] = EvaluateNode(graph, node, values, *host_);
    }
    ++id;
  }
}

// Sets the successor's Phis, all at once since one may feed another, and returns the node after.
NodeId Interpreter::Jump(const StructuredGraph& graph, Value* values, BlockId from, int successor) {
  const Block& block = graph.block(from);
  steps_left_ -= block.end - block.begin;
  const NodeId first = graph.block(block.successors[successor]).begin;
  NodeId end = first;
  operands_.clear();
  for (; graph[end].op == Op::kPhi; ++end) {
    operands_.push_back(values[graph.inputs(end)[block.phi_index[successor]]]);
  }
  for (NodeId phi = first; phi < end; ++phi) values[phi] = operands_[phi - first];
  return end;
}

std::optional<Trap> Interpreter::FaultOf(const Node& access, Value array, Value index) {
  const Kind kind = access.access().kind;
  if (checks_accesses_) {
    if (array.bits == 0) return Trap::kNullPointer;
    if (!IsAccessibleAs(host_->ElementKind(array), kind)) return Trap::kClassCast;
    if (index.i32() < 0 || index.i32() >= host_->Length(array)) return Trap::kOutOfBounds;
  }
  // With a made-up value the item could do anything, and might never end.
  if (kind != Kind::kRef && !host_->Reach(array, index.i32())) return Trap::kOutOfBounds;
  return std::nullopt;
}

// Throws if the node would make an access that the host must not be asked for.
bool Interpreter::RaiseFault(const Node& node) {
  const Payload payload = InfoOf(node.op).payload;
  std::optional<Trap> fault;
  if (payload == Payload::kAccess) {
    fault = FaultOf(node, operands_[0], operands_[1]);
  } else if (!checks_accesses_) {
    return false;
  } else if ((payload == Payload::kField && !node.field().is_static) ||
             node.op == Op::kCallVirtual || InfoOf(node.op).signature == Signature::kConsume) {
    if (operands_[0].bits == 0) fault = Trap::kNullPointer;
  }
  if (!fault) return false;
  std::vector<Value> details;
  if (fault == Trap::kOutOfBounds)
    details = {operands_[1], Value::I32(host_->Length(operands_[0]))};
  if (fault == Trap::kClassCast) details = {operands_[0]};
  RaiseTrap({*fault}, details);
  return true;
}

void Interpreter::Step(const Node& node) {
  const Frame& frame = frames_.back();
  operands_.clear();
  for (const NodeId input : frame.graph->inputs(frame.node)) {
    operands_.push_back(stack_[frame.base + input]);
  }
  if (RaiseFault(node)) return;
  switch (node.op) {
    case Op::kCall:
    case Op::kCallVirtual: Call(node); break;
    case Op::kReturn: Return(operands_.empty() ? Value() : operands_[0]); break;
    case Op::kCheck:
      NoteThrow();
      RaiseTrap(node.trap(), std::span(operands_).subspan(1));
      break;
    case Op::kThrow: {
      NoteThrow();
      const Value exception = operands_[0];
      // From the back, where one that is being passed up a deep stack stands.
      if (std::ranges::find(raised_.rbegin(), raised_.rend(), exception) == raised_.rend()) {
        handles_.push_back(host_->Duplicate(exception));
        AttachFrames(handles_.back());
        Unwind(handles_.back());
      } else {
        Unwind(exception);
      }
      break;
    }
    default:
      if (!Has(node.op, kSnippet)) {
        Complete(node, AskHost(node));
      } else if (const auto value = substitute_ ? substitute_(node.op, operands_) : std::nullopt) {
        Complete(node, {*value});
      } else {
        Push(SnippetGraph(node.op, node.type), operands_);
      }
  }
}

void Interpreter::Call(const Node& node) {
  const bool is_virtual = node.op == Op::kCallVirtual;
  const Method* callee = &node.method();
  if (is_virtual) {
    const Class& receiver = host_->ClassOf(operands_[0]);
    NoteClass(receiver);
    callee = program_.Dispatch(*callee, receiver);
  }
  if (is_rehearsing_ && callee != nullptr && callee->records_stack_trace) {
    Complete(node, {node.type == Type::kRef ? host_->Duplicate(operands_[0]) : Value()});
    return;
  }
  const bool is_full = frames_.size() >= kMaxFrames || StackTop() >= kMaxStackValues;
  const bool is_for_host =
      callee == nullptr || host_->PrefersToRun(*callee) || (is_full && host_->CanRun(*callee));
  const StructuredGraph* body = is_for_host ? nullptr : BodyOf(*callee);
  if (body == nullptr) {
    const HostFloatMode mode;
    const Completion completion = is_virtual ? host_->CallVirtual(node.method(), operands_)
                                             : host_->Call(node.method(), operands_);
    if (callee != nullptr && callee->records_stack_trace)
      host_->AttachFrames(operands_[0], Trace());
    Complete(node, completion);
  } else if (is_full) {
    RaiseTrap({Trap::kStackOverflow}, {});
  } else {
    PushProfiled(*body, operands_);
  }
}

Completion Interpreter::AskHost(const Node& node) {
  if (node.op == Op::kInitialize) return Initialize(node.class_operand());
  if (node.op == Op::kStore && node.access().kind == Kind::kRef && profile_ != nullptr) {
    NoteClass(host_->ClassOf(operands_[0]));
  }
  return PerformOnHost(*host_, node, operands_);
}

Completion Interpreter::Initialize(const Class& type) {
  if (program_.IsInitialized(type)) return {};
  const HostFloatMode mode;
  const Completion completion = host_->Initialize(type);
  if (!is_rehearsing_ && !program_.IsInitialized(type)) ++unfinished_initializations_;
  return completion;
}

void Interpreter::Complete(const Node& node, Completion completion) {
  if (completion.threw()) {
    Raise(completion.exception);
    return;
  }
  if (node.type == Type::kRef && completion.value.bits != 0) handles_.push_back(completion.value);
  ValueOfCurrentNode() = completion.value;
  ++frames_.back().node;
}

void Interpreter::Return(Value value) {
  frames_.pop_back();
  if (frames_.empty()) {
    completion_.value = value;
    return;
  }
  ValueOfCurrentNode() = value;
  ++frames_.back().node;
}

void Interpreter::RaiseTrap(TrapInfo trap, std::span<const Value> details) {
  Raise(host_->MakeException(frames_.back().graph->method(), trap, details));
}

// The current node has thrown `exception`, a new handle.
void Interpreter::Raise(Value exception) {
  handles_.push_back(exception);
  AttachFrames(exception);
  Unwind(exception);
}

std::vector<StackFrame> Interpreter::Trace() const {
  std::vector<StackFrame> trace;
  for (auto frame = frames_.rbegin(); frame != frames_.rend() && trace.size() < kMaxReportedFrames;
       ++frame) {
    trace.push_back({&frame->graph->method(), LineOf(*frame->graph, frame->node)});
  }
  return trace;
}

void Interpreter::AttachFrames(Value exception) {
  host_->AttachFrames(exception, Trace());
  raised_.push_back(exception);
}

// Goes on at the Catch of the innermost node that has one.
void Interpreter::Unwind(Value exception) {
  for (; !frames_.empty(); frames_.pop_back()) {
    Frame& frame = frames_.back();
    const StructuredGraph& graph = *frame.graph;
    if (Has(graph[frame.node].op, kThrows) && graph[frame.node + 1].op == Op::kCatch) {
      caught_ = exception;
      ++frame.node;
      return;
    }
  }
  completion_.exception = exception;
}

// A node that has not run yet holds stale bits, which at worst keep a handle a little longer.
void Interpreter::ReleaseUnusedHandles() {
  std::vector<uint64_t> held = {caught_.bits};
  for (const Frame& frame : frames_) {
    for (NodeId id = 0; id < frame.graph->node_count(); ++id) {
      if ((*frame.graph)[id].type == Type::kRef) held.push_back(stack_[frame.base + id].bits);
    }
  }
  std::ranges::sort(held);
  const auto is_held = [&](Value handle) { return std::ranges::binary_search(held, handle.bits); };
  std::erase_if(raised_, [&](Value handle) { return !is_held(handle); });

  // A host that counts references returns the same bits many times, of which one is enough.
  std::ranges::sort(handles_, {}, &Value::bits);
  size_t kept = 0;
  for (const Value handle : handles_) {
    if (is_held(handle) && (kept == 0 || handles_[kept - 1] != handle)) {
      handles_[kept++] = handle;
    } else {
      host_->Release(handle);
    }
  }
  handles_.resize(kept);
  handle_limit_ = kMinHandleLimit + 2 * kept + StackTop() / 16;
}

}  // namespace sunda
