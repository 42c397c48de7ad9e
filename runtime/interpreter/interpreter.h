// The reference interpreter. It runs methods' own graphs node by node against a Host: whole calls,
// and the rest of work items that deoptimized.
//
// Frames are on a stack of its own, so a program's recursion costs no native stack; past the limits
// below a call goes to the host if that can run it, and else throws Trap::kStackOverflow. A snippet
// op runs as a call of the snippet's general form. The handles that the host returns are listed,
// and those that no frame holds any more are released whenever the list has grown enough to pay for
// a scan of the stack.
//
// A CallVirtual is interpreted if Program::Dispatch knows its target, so that profiles and stack
// traces reach into it.

#ifndef SUNDA_RUNTIME_INTERPRETER_INTERPRETER_H_
#define SUNDA_RUNTIME_INTERPRETER_INTERPRETER_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <unordered_map>
#include <utility>
#include <vector>

#include "abi/kernel_interface.h"
#include "graph/graph.h"
#include "graph/program.h"
#include "runtime/host.h"

namespace sunda {

class Profile;

// For one thread, and one call at a time. Keeping one for many calls saves its allocations.
// The references in the Completions that it returns are the caller's to release.
class Interpreter {
 public:
  static constexpr size_t kMaxFrames = 100'000;
  static constexpr size_t kMaxStackValues = size_t{1} << 25;

  // May give the result of a snippet op, in place of its snippet.
  using Substitute = std::function<std::optional<Value>(Op op, std::span<const Value> inputs)>;

  Interpreter(Program& program, Host& host, Substitute substitute = nullptr)
      : program_(program),
        host_(&host),
        substitute_(std::move(substitute)),
        checks_accesses_(!host.ChecksAccesses()) {}

  // What the branches of the runs that follow say about the program.
  enum class Runs : uint8_t {
    kTypical,    // See Profile::CountBranch.
    kUntypical,  // See Profile::CorrectBranch.
  };

  // From now on, notes branches, the classes at virtual calls and at stores of references, and what
  // throws. `profile` must outlive the interpreter.
  void FillProfile(Profile& profile, Runs runs);

  // `arguments` fit the method's parameters. If it has no body, the host runs it.
  Completion Run(const Method& method, std::span<const Value> arguments);

  // Finishes an item that deoptimized. `frames`, outermost first, are not empty, and `values`
  // has one entry for each of their FrameValues, in order.
  Completion Resume(std::span<const ExitFrame* const> frames, std::span<const Value> values);

  // Runs the method only to fill the profile, in the way that FillProfile has set. Its stores and
  // atomic updates are seen by itself alone, and its result or exception is dropped. It stops
  // before a monitor, a class initializer or a call that has no body, or after about `max_steps`
  // nodes. Returns whether it got to the end.
  bool Rehearse(const Method& method, std::span<const Value> arguments, uint64_t max_steps);

  // How often a class was still not initialized after its Initialize: its initializer had failed,
  // or was the one that called Sunda.
  uint64_t unfinished_initializations() const { return unfinished_initializations_; }

 private:
  static constexpr int64_t kNoStepLimit = INT64_MAX;

  struct Body {
    const StructuredGraph* graph = nullptr;  // Null if there is none.
    const Assumption* assumption = nullptr;
  };

  // How often the profile has been told of each outcome of a block's If. It need not hear of all.
  using BranchCounts = std::array<uint8_t, 2>;

  struct Frame {
    const StructuredGraph* graph;
    BranchCounts* branches;  // By block; null if it is not profiled.
    size_t base;             // In `stack_`: a value for each node.
    NodeId node;             // The one to run next, or the call that is waiting.
  };

  const StructuredGraph* BodyOf(const Method& method);
  size_t StackTop() const;
  Value& ValueOfCurrentNode() { return stack_[frames_.back().base + frames_.back().node]; }
  Value* Push(const StructuredGraph& graph, std::span<const Value> arguments);
  Value* PushProfiled(const StructuredGraph& graph, std::span<const Value> arguments);
  void NoteBranch(const Frame& frame, NodeId branch, bool outcome);
  void NoteClass(const Class& type);
  void NoteThrow();
  std::optional<Trap> FaultOf(const Node& access, Value array, Value index);
  bool RaiseFault(const Node& node);
  void DistrustBranches();
  void Execute();
  Completion Finish();
  void Clear();
  NodeId RunInFrame(const Frame& frame);
  NodeId Jump(const StructuredGraph& graph, Value* values, BlockId from, int successor);
  void Step(const Node& node);
  void Call(const Node& node);
  Completion AskHost(const Node& node);
  Completion Initialize(const Class& type);
  void Complete(const Node& node, Completion completion);
  void Return(Value value);
  void RaiseTrap(TrapInfo trap, std::span<const Value> details);
  void Raise(Value exception);
  std::vector<StackFrame> Trace() const;
  void AttachFrames(Value exception);
  void Unwind(Value exception);
  void ReleaseUnusedHandles();

  Program& program_;
  Host* host_;
  Substitute substitute_;
  const bool checks_accesses_;
  std::unordered_map<const Method*, Body> bodies_;

  Profile* profile_ = nullptr;
  Runs runs_ = Runs::kUntypical;
  std::unordered_map<const StructuredGraph*, std::vector<BranchCounts>> branches_;

  bool is_rehearsing_ = false;
  int64_t steps_left_ = kNoStepLimit;  // A block is paid for when it is left.

  std::vector<Frame> frames_;
  std::vector<Value> stack_;
  std::vector<Value> operands_;  // Of the node that is running.
  Value caught_;                 // On its way to the next Catch.
  Completion completion_;        // Of the outermost frame.

  std::vector<Value> handles_;
  std::vector<Value> raised_;  // The exceptions among them whose frames the host has been told.
  size_t handle_limit_ = 0;
  uint64_t unfinished_initializations_ = 0;
};

}  // namespace sunda

#endif  // SUNDA_RUNTIME_INTERPRETER_INTERPRETER_H_
