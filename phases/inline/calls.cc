// Calls: which methods a virtual one can reach, and whether each is inlined.

#include <algorithm>
#include <span>
#include <vector>

#include "base/add_once.h"
#include "graph/fold.h"
#include "graph/limits.h"
#include "graph/signature.h"
#include "phases/inline/frame.h"

namespace sunda {
namespace {

// A callee of up to this many nodes is inlined even past the policy's budget.
constexpr NodeId kSmallMethod = 64;
// Functions that were composed, such as `f.andThen(g).andThen(h)`, look recursive but are not.
constexpr int kMaxRecursiveInlinings = 32;
// How far a chain of fields is followed back to a particular object.
constexpr int kMaxFieldChain = 32;

void AddNew(std::vector<const Class*>& classes, std::span<const Class* const> more) {
  for (const Class* type : more) {
    if (classes.size() < Profile::kMaxClasses) AddOnce(classes, type);
  }
}

}  // namespace

absl::StatusOr<const StructuredGraph*> BodyToCompile(const Method& method,
                                                     Compilation& compilation) {
  if (const Assumption* assumption = compilation.program.AssumptionAbout(method)) {
    AddOnce(compilation.assumptions, assumption);
  }
  absl::StatusOr<const StructuredGraph*> body = compilation.program.Body(method);
  if (!body.ok()) return body;
  if (const auto excess = ExcessOfSize(**body)) return absl::ResourceExhaustedError(*excess);
  return body;
}

NodeId Frame::CopyCall(NodeId call) {
  std::vector<NodeId> arguments = MapInputs(call);
  if (source_[call].op == Op::kCallVirtual) return CopyVirtualCall(call, arguments);
  return CallMethod(call, source_[call].method(), std::move(arguments), /*is_specialized=*/false);
}

NodeId Frame::CopyVirtualCall(NodeId call, const std::vector<NodeId>& arguments) {
  struct Target {
    const Method* method;
    std::vector<const Class*> classes;
  };
  Program& program = compilation_.program;
  const Method& method = source_[call].method();
  const NodeId receiver = arguments[0];
  std::vector<const Class*> classes = LikelyClasses(call, receiver);
  if (compilation_.prologue.sample_heap() == nullptr && classes.empty() &&
      method.owner != nullptr && program.Dispatch(method, *method.owner) != nullptr) {
    classes.push_back(method.owner);
  }
  std::vector<Target> targets;
  for (const Class* type : classes) {
    if (method.owner != nullptr && !program.IsSubtype(*type, *method.owner)) continue;
    const Method* callee = program.Dispatch(method, *type);
    auto target = std::ranges::find(targets, callee, &Target::method);
    if (target == targets.end()) target = targets.insert(target, {callee});
    target->classes.push_back(type);
  }
  if (targets.empty()) {
    b_.Deoptimize(StateAt(call), {ExitCause::kUnprofiled});
    return kNoNode;
  }

  // The test comes first, so that no arm needs a state from before the effects of another.
  std::vector<NodeId> tests;
  NodeId is_expected = b_.Bool(false);
  for (const Target& target : targets) {
    tests.push_back(b_.Bool(false));
    for (const Class* type : target.classes) {
      tests.back() = b_.Binary(Op::kOr, tests.back(), TestClass(Op::kHasClass, receiver, *type));
    }
    is_expected = b_.Binary(Op::kOr, is_expected, tests.back());
  }
  Guard(call, is_expected, ExitCause::kUnprofiled);
  if (!b_.is_open()) return kNoNode;
  tests.back() = b_.Bool(true);

  const PositionId position = b_.position();
  const bool is_specialized = IsParticularObject(receiver);
  const Label done = b_.NewLabel();
  for (size_t i = 0; i < targets.size(); ++i) {
    const Label match = b_.NewLabel();
    const Label next = b_.NewLabel();
    b_.SetPosition(position);
    b_.If(tests[i], match, next);
    if (b_.Bind(match)) {
      if (targets[i].classes.size() == 1) {
        inlining_.known_classes[receiver] = {targets[i].classes[0], b_.current_block()};
      }
      const NodeId result = targets[i].method == nullptr
                                ? LeaveUnsupported(call, "makes a virtual call to " + method.name)
                                : CallMethod(call, *targets[i].method, arguments, is_specialized);
      if (b_.is_open()) b_.Goto(done, {{result}});
    }
    if (!b_.Bind(next)) break;
  }
  return b_.Bind(done) ? b_.merged(0) : kNoNode;
}

NodeId Frame::CallMethod(NodeId call, const Method& callee, std::vector<NodeId> arguments,
                         bool is_specialized) {
  if (callee.records_stack_trace) {
    if (inlining_.lessons.needs_exception_objects) {
      return LeaveUnsupported(call, "makes an exception that it does not just catch");
    }
    b_.Fixed(Op::kConfine, Type::kVoid, {{arguments[0]}});
    return source_[call].type == Type::kRef ? arguments[0] : kNoNode;
  }
  const auto body = BodyToCompile(callee, compilation_);
  if (!body.ok()) {
    return LeaveUnsupported(
        call, "calls " + callee.name + ", which " + std::string(body.status().message()));
  }
  call_ = call;
  state_in_call_ = kNoNode;
  if (!ShouldInline(**body, is_specialized)) return Invoke(call, callee, std::move(arguments));
  Frame frame(**body, inlining_, std::move(arguments), this);
  frame.is_specialized_ = is_specialized;
  return frame.Run();
}

bool Frame::ShouldInline(const StructuredGraph& body, bool is_specialized) {
  if (std::ranges::count(inlining_.lessons.functions, &body.method()) != 0) return false;
  for (const Frame* frame = this; frame != nullptr; frame = frame->caller_) {
    if (&frame->source_ == &body) {
      if (!is_specialized || ++inlining_.recursive_inlinings > kMaxRecursiveInlinings) return false;
      break;
    }
    is_specialized |= frame->is_specialized_;
  }
  // Calls count too: a tree of them can take exponential time and fold to nothing.
  const size_t size = b_.graph().node_count() + ++inlining_.calls;
  const Policy& policy = compilation_.policy;
  return depth_ < kMaxInlineDepth && size <= kMaxInlinedNodes &&
         (policy.inline_everything || size <= policy.inline_budget ||
          body.node_count() <= kSmallMethod);
}

NodeId Frame::Invoke(NodeId call, const Method& callee, std::vector<NodeId> arguments) {
  Lessons& lessons = inlining_.lessons;
  std::vector<Inlining::Function>& functions = inlining_.functions;
  auto function = std::ranges::find(functions, &callee, &Inlining::Function::method);
  if (function == functions.end()) {
    // Its entry belongs at the graph's start. From here it is at least copied, for its lessons.
    function = functions.insert(function, {&callee, b_.NewLabel()});
    lessons.functions.push_back(&callee);
    lessons.graph_is_wrong = true;
    const Label go_on = b_.NewLabel();
    b_.If(b_.Fixed(Op::kEntering, Type::kBool, {}, ToPayload(callee)), function->entry, go_on);
    b_.Bind(go_on);
  }
  function->is_called = true;

  const NodeId before = StateAt(call);
  if (before != inlining_.start_state && !lessons.calls_follow_effects) {
    lessons.calls_follow_effects = lessons.graph_is_wrong = true;
  }
  arguments.push_back(lessons.calls_follow_effects ? StateInCall() : before);
  arguments.push_back(before);
  if (lessons.calls_follow_effects) NoteEffect();
  const NodeId result = b_.Fixed(Op::kInvoke, source_[call].type, arguments, ToPayload(callee));
  return b_.type(result) == Type::kVoid ? kNoNode : result;
}

// Whether it is one object of the sample launch or one allocation, and not any of many.
bool Frame::IsParticularObject(NodeId object) {
  const StructuredGraph& graph = b_.graph();
  for (int i = 0; i < kMaxFieldChain && graph[object].op == Op::kLoadField; ++i) {
    if (graph[object].input_count == 0) return false;
    object = graph[object].in[0];
  }
  return graph[object].op == Op::kAllocate ||
         (compilation_.prologue.may_assume() && inlining_.invariants.contains(object));
}

std::vector<const Class*> Frame::LikelyClasses(NodeId at, NodeId object) {
  if (const Class* type = KnownClass(object)) return {type};
  PrologueBuilder& prologue = compilation_.prologue;
  LaunchInvariants& invariants = inlining_.invariants;
  std::vector<const Class*> classes;
  if (prologue.may_assume() && prologue.sample_heap() != nullptr && invariants.contains(object)) {
    const Value sample = prologue.SampleValue(invariants.StepOf(object));
    if (sample.bits != 0) classes.push_back(&prologue.sample_heap()->ClassOf(sample));
    // A launch in which it is anything else gets another variant.
    const NodeId fact = classes.empty() ? b_.Compare(Op::kEq, object, b_.Null())
                                        : TestClass(Op::kHasClass, object, *classes[0]);
    prologue.AssumeSampleValue(invariants.StepOf(fact));
    return classes;
  }
  AddNew(classes, inlining_.finder.ClassesOf(object));
  if (const auto learnt = inlining_.lessons.classes.find(SiteOf(at));
      learnt != inlining_.lessons.classes.end()) {
    AddNew(classes, learnt->second);
  }
  if (const Profile* profile = compilation_.policy.profile) {
    AddNew(classes, profile->Classes(SiteOf(at)));
  }
  inlining_.dispatches.push_back({SiteOf(at), object, classes});
  return classes;
}

// The object is then not null either.
const Class* Frame::KnownClass(NodeId object) const {
  const StructuredGraph& graph = b_.graph();
  if (graph[object].op == Op::kAllocate) return &graph[object].class_operand();
  const auto known = inlining_.known_classes.find(object);
  if (known == inlining_.known_classes.end()) return nullptr;
  const auto [type, block] = known->second;
  return graph.Dominates(block, b_.current_block()) ? type : nullptr;
}

NodeId Frame::TestClass(Op op, NodeId object, const Class& type) {
  const StructuredGraph& graph = b_.graph();
  const auto passes = [&](const Class& actual) {
    return op == Op::kHasClass ? &actual == &type : compilation_.program.IsSubtype(actual, type);
  };
  if (const Class* actual = KnownClass(object)) return b_.Bool(passes(*actual));
  const Kind declared = DeclaredElement(graph.method(), graph[object]);
  if (declared != Kind::kVoid && type.element != Kind::kVoid &&
      !IsAccessibleAs(declared, type.element)) {
    return b_.Bool(false);
  }
  // The exceptions of several checks meet in one handler. A Phi of one input is an open loop's.
  if (graph[object].op == Op::kPhi && graph[object].input_count > 1) {
    const std::span<const NodeId> inputs = graph.inputs(object);
    for (const bool outcome : {false, true}) {
      const auto agrees = [&](NodeId input) {
        return graph[input].op == Op::kAllocate && passes(graph[input].class_operand()) == outcome;
      };
      if (std::ranges::all_of(inputs, agrees)) return b_.Bool(outcome);
    }
  }
  return b_.Floating(op, Type::kBool, object, kNoNode, kNoNode, ToPayload(type));
}

}  // namespace sunda
