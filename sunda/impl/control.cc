// FunctionBuilder: structured control and plain blocks.

#include <utility>

#include "absl/strings/str_format.h"
#include "sunda/builder.h"
#include "sunda/impl/builder_state.h"

namespace sunda::inline v1 {
namespace {

using library::Draft;
using library::Register;
using Cases = std::span<const std::pair<int64_t, uint32_t>>;

// Finishes the current block with a balanced tree of tests. `cases` are in signed order.
void Dispatch(Draft& draft, Register value, Cases cases, uint32_t otherwise) {
  if (cases.empty()) {
    draft.Goto(otherwise);
    return;
  }
  const size_t half = cases.size() / 2;
  const Register middle = draft.Integer(draft.TypeOf(value), cases[half].first);
  if (cases.size() == 1) {
    draft.Close(Op::kIf, {draft.Compare(Op::kEq, value, middle)}, {cases[0].second, otherwise});
    return;
  }
  const uint32_t lower = draft.NewBlock();
  const uint32_t upper = draft.NewBlock();
  draft.Close(Op::kIf, {draft.Compare(Op::kLt, value, middle)}, {lower, upper});
  draft.Bind(lower);
  Dispatch(draft, value, cases.first(half), otherwise);
  draft.Bind(upper);
  Dispatch(draft, value, cases.subspan(half), otherwise);
}

bool Holds(ValueType type, int64_t value) {
  if (type == kI32) return std::in_range<int32_t>(value);
  return type != kU32 || std::in_range<uint32_t>(value);
}

void Write(const FunctionBuilder::Code& code) {
  if (code) code();
}

}  // namespace

void FunctionBuilder::State::BranchOn(Expr condition, std::string_view what, uint32_t on_true,
                                      uint32_t on_false) {
  const Register test = Use(condition, kBool, absl::StrFormat("the condition of %s", what));
  draft.blocks[draft.current].outcomes = Find(condition.id, Slot::kValue, what).outcomes;
  draft.Close(Op::kIf, {test}, {on_true, on_false});
}

FunctionBuilder::State::Construct& FunctionBuilder::State::Begin(Construct::Sort sort) {
  const uint32_t fallback = draft.NewBlock();
  constructs.push_back({sort, draft.line, draft.NewBlock(), fallback, innermost_loop});
  if (sort == Construct::kLoop) innermost_loop = constructs.size();
  return constructs.back();
}

FunctionBuilder::State::Construct* FunctionBuilder::State::Innermost(Construct::Sort sort,
                                                                     std::string_view misuse) {
  if (!constructs.empty() && constructs.back().sort == sort) return &constructs.back();
  Misuse(misuse);
  return nullptr;
}

FunctionBuilder::State::Construct* FunctionBuilder::State::InnermostLoop(std::string_view what) {
  if (innermost_loop != 0) return &constructs[innermost_loop - 1];
  Misuse(absl::StrFormat("%s is not in a loop", what));
  return nullptr;
}

void FunctionBuilder::State::BeginArm(const Construct& construct, uint32_t block) {
  draft.Goto(construct.after);
  draft.Bind(block);
}

void FunctionBuilder::State::BeginFallback(Construct::Sort sort, std::string_view what,
                                           std::string_view within) {
  const Construct* construct =
      Innermost(sort, absl::StrFormat("%s is not directly in %s", what, within));
  if (construct == nullptr) return;
  if (draft.blocks[construct->fallback].is_bound) {
    Misuse(absl::StrFormat("%s has only one %s", within, what));
  }
  BeginArm(*construct, construct->fallback);
}

void FunctionBuilder::BeginIf(Expr condition) {
  State& s = *state_;
  const uint32_t then = s.draft.NewBlock();
  s.BranchOn(condition, "If", then, s.Begin(State::Construct::kIf).fallback);
  s.draft.Bind(then);
}

void FunctionBuilder::Else() { state_->BeginFallback(State::Construct::kIf, "Else", "an If"); }

void FunctionBuilder::BeginLoop() {
  const uint32_t header = state_->Begin(State::Construct::kLoop).fallback;
  state_->draft.Goto(header);
  state_->draft.Bind(header);
}

void FunctionBuilder::BreakUnless(Expr condition) {
  State& s = *state_;
  const State::Construct* loop = s.InnermostLoop("BreakUnless");
  if (loop == nullptr) return;
  const uint32_t body = s.draft.NewBlock();
  s.BranchOn(condition, "a loop", body, loop->after);
  s.draft.Bind(body);
}

Expr FunctionBuilder::BeginFor(Expr begin, Expr end) {
  State& s = *state_;
  Draft& draft = s.draft;
  const auto [first, type] = s.UseInteger(begin, "the start of For");
  s.Use(end, type, "the end of For");
  const Register counter = draft.NewRegister({library::NodeType(type)});
  const uint32_t header = draft.NewBlock();
  draft.Copy(counter, first);
  draft.Goto(header);

  // The counter is below `end` here, so it cannot overflow.
  draft.Bind(s.Begin(State::Construct::kLoop).fallback);
  draft.Copy(counter, draft.Apply(Op::kAdd, counter, draft.Integer(draft.TypeOf(counter), 1)));
  draft.Goto(header);

  draft.Bind(header);
  const Expr index = s.Give({draft.Emit(Draft::kCopy, draft.TypeOf(counter), {counter}), type});
  BreakUnless(Lt(index, end));
  return index;
}

void FunctionBuilder::BeginSwitch(Expr value) {
  State& s = *state_;
  State::Construct& construct = s.Begin(State::Construct::kSwitch);
  construct.value = s.UseInteger(value, "the value of Switch");
  construct.dispatch = s.draft.NewBlock();
  s.draft.Goto(construct.dispatch);
}

void FunctionBuilder::Case(std::span<const int64_t> values) {
  State& s = *state_;
  State::Construct* construct =
      s.Innermost(State::Construct::kSwitch, "Case is not directly in a Switch");
  if (construct == nullptr) return;
  const ValueType type = construct->value.type;
  const uint32_t arm = s.draft.NewBlock();
  for (const int64_t value : values) {
    const int64_t canonical = Value::Stored(type.kind(), static_cast<uint64_t>(value)).i64();
    if (!Holds(type, value)) {
      s.Misuse(absl::StrFormat("case %d is no %s", value, type.ToString()));
    } else if (!construct->cases.emplace(canonical, arm).second) {
      s.Misuse(absl::StrFormat("the Switch has a case %d already", value));
    }
  }
  s.BeginArm(*construct, arm);
}

void FunctionBuilder::Default() {
  state_->BeginFallback(State::Construct::kSwitch, "Default", "a Switch");
}

void FunctionBuilder::End() {
  State& s = *state_;
  Draft& draft = s.draft;
  if (s.constructs.empty()) {
    s.Misuse("End has no If, loop or Switch to end");
    return;
  }
  const State::Construct construct = std::move(s.constructs.back());
  s.constructs.pop_back();
  s.innermost_loop = construct.outer_loop;
  if (!draft.blocks[construct.fallback].is_bound) s.BeginArm(construct, construct.fallback);
  draft.Goto(construct.sort == State::Construct::kLoop ? construct.fallback : construct.after);
  if (construct.sort == State::Construct::kSwitch) {
    const int line = std::exchange(draft.line, construct.line);
    const std::vector<Cases::value_type> cases(construct.cases.begin(), construct.cases.end());
    draft.Bind(construct.dispatch);
    Dispatch(draft, construct.value.id, cases, construct.fallback);
    draft.line = line;
  }
  draft.Bind(construct.after);
}

void FunctionBuilder::Break() {
  if (const auto* loop = state_->InnermostLoop("Break")) state_->draft.Goto(loop->after);
}

void FunctionBuilder::Continue() {
  if (const auto* loop = state_->InnermostLoop("Continue")) state_->draft.Goto(loop->fallback);
}

void FunctionBuilder::If(Expr condition, const Code& then, const Code& otherwise) {
  BeginIf(condition);
  Write(then);
  Else();
  Write(otherwise);
  End();
}

void FunctionBuilder::While(const std::function<Expr()>& condition, const Code& body) {
  BeginLoop();
  if (condition) BreakUnless(condition());
  Write(body);
  End();
}

void FunctionBuilder::For(Expr begin, Expr end, const std::function<void(Expr)>& body) {
  const Expr index = BeginFor(begin, end);
  if (body) body(index);
  End();
}

void FunctionBuilder::Switch(Expr value, const std::vector<Arm>& arms, const Code& otherwise) {
  BeginSwitch(value);
  for (const Arm& arm : arms) {
    Case(arm.values);
    Write(arm.body);
  }
  Default();
  Write(otherwise);
  End();
}

BlockLabel FunctionBuilder::NewLabel() {
  return {state_->NewHandle({State::Slot::kLabel, {state_->draft.NewBlock()}})};
}

void FunctionBuilder::Bind(BlockLabel label) {
  State& s = *state_;
  const uint32_t block = s.Find(label.id, State::Slot::kLabel, "Bind").operand.id;
  if (s.draft.blocks[block].is_bound) s.Misuse("the label is bound already");
  s.draft.Bind(block);
}

void FunctionBuilder::Goto(BlockLabel target) {
  state_->draft.Goto(state_->Find(target.id, State::Slot::kLabel, "Goto").operand.id);
}

void FunctionBuilder::Branch(Expr condition, BlockLabel on_true, BlockLabel on_false) {
  State& s = *state_;
  const uint32_t first = s.Find(on_true.id, State::Slot::kLabel, "Branch").operand.id;
  const uint32_t second = s.Find(on_false.id, State::Slot::kLabel, "Branch").operand.id;
  s.BranchOn(condition, "Branch", first, second);
}

}  // namespace sunda::inline v1
