// Copies one activation of a method into a compilation. Its work is split by topic: control and
// frame states in frame.cc, then calls.cc, heap.cc, math.cc and exceptions.cc.

#ifndef SUNDA_PHASES_INLINE_FRAME_H_
#define SUNDA_PHASES_INLINE_FRAME_H_

#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "graph/builder.h"
#include "graph/profile.h"
#include "phases/compilation.h"
#include "phases/copier.h"
#include "phases/inline/class_finder.h"
#include "phases/inline/live_values.h"
#include "phases/states/latest_state.h"
#include "snippets/enclosures.h"

namespace sunda {

// Program::Body, and what the compilation then assumes.
absl::StatusOr<const StructuredGraph*> BodyToCompile(const Method& method,
                                                     Compilation& compilation);

// For a graph in which some math ops stand for the language's own results. One that is still used
// is a lesson or, if it has been one before, a refusal.
absl::Status LearnExactFunctions(const StructuredGraph& graph, Compilation& compilation);

// What all the frames of one attempt at inlining share.
struct Inlining {
  // A method that is not inlined.
  struct Function {
    const Method* method;
    Label entry;
    bool is_called = false;
  };
  // The classes that a site was compiled for.
  struct Dispatch {
    Site site;
    NodeId object;
    std::vector<const Class*> classes;
  };

  Inlining(Builder& builder, Compilation& compilation, SampleObjects& samples);

  bool is_past_limits() const;

  Builder& b;
  Compilation& compilation;
  Lessons& lessons;
  LaunchInvariants invariants;
  ClassFinder finder;

  NodeId start_state;
  LatestState state;
  uint32_t state_uses = 0;
  size_t state_values = 0;

  size_t calls = 0;
  int recursive_inlinings = 0;
  std::vector<Function> functions;
  bool is_in_function = false;
  bool leaves_to_be_caught = false;  // An exit stands for a Throw that a caller may catch.

  std::vector<Dispatch> dispatches;
  // Objects whose class is known in the blocks that a given one dominates.
  std::map<NodeId, std::pair<const Class*, BlockId>> known_classes;
  std::set<const Field*> fields_read_before_launch;
  std::optional<Enclosures> enclosures;  // Once a math op has been left unexpanded.
};

class Frame final : public Copier {
 public:
  // `caller` is null for the kernel's method, and for that of a function.
  Frame(const StructuredGraph& body, Inlining& inlining, std::vector<NodeId> arguments,
        Frame* caller);

  // Leaves a block open, unless the method never returns. Gives the result, if there is one.
  NodeId Run();

 private:
  struct OpenLoop {
    BlockId header;
    BlockId new_header;
    // Inlining::state_uses at its start, if the state from before it is still taken to serve.
    std::optional<uint32_t> state_uses;
  };
  // An exception edge that the kernel takes.
  struct Caught {
    NodeId catch_node;
    BlockId handler;
    NodeId exception;
  };

  // frame.cc
  PositionId MapPosition(PositionId position) override;
  void EnterBlock(BlockId block) override;
  NodeId CopyFloating(NodeId id) override;
  NodeId CopyFixed(NodeId id) override;
  NodeId CopyOperation(NodeId id);
  void CopyTerminator(BlockId block) override;
  void CopyBranch(BlockId block);
  NodeId StateBeforeLoop(BlockId header) override;
  bool HasEffectOfItsOwn(BlockId header);
  // `field` is volatile, or null for such an element.
  bool MustBeReadOnHost(const Field* field) const;
  Site SiteOf(NodeId id) const { return {&source_, id}; }
  void Guard(NodeId at, NodeId condition, ExitCause cause);
  // `reason` completes "every work item ...".
  NodeId LeaveUnsupported(NodeId at, std::string reason);
  // A state from which the interpreter gets to `node` without repeating an effect.
  NodeId StateAt(NodeId node);
  void ForceExit(NodeId node, bool for_every_item);
  NodeId StateInCall();
  NodeId NewState(NodeId node, std::vector<NodeId> live);
  void NoteEffect();
  LiveValues& live_values();

  // calls.cc
  NodeId CopyCall(NodeId call);
  NodeId CopyVirtualCall(NodeId call, const std::vector<NodeId>& arguments);
  NodeId CallMethod(NodeId call, const Method& callee, std::vector<NodeId> arguments,
                    bool is_specialized);
  bool ShouldInline(const StructuredGraph& body, bool is_specialized);
  NodeId Invoke(NodeId call, const Method& callee, std::vector<NodeId> arguments);
  bool IsParticularObject(NodeId object);
  std::vector<const Class*> LikelyClasses(NodeId at, NodeId object);
  const Class* KnownClass(NodeId object) const;
  NodeId TestClass(Op op, NodeId object, const Class& type);

  // heap.cc
  NodeId CopyLoadField(NodeId id);
  NodeId CopyFieldUpdate(NodeId id);
  NodeId CopyElementUpdate(NodeId id);
  void AvoidUnwrittenMark(NodeId id);
  void CheckArrayStore(NodeId id);
  NodeId CopyNewArray(NodeId id);
  NodeId AllocateArrays(const Class& type, Builder::Nodes lengths, NodeId state);

  // math.cc
  NodeId CopyMath(NodeId id);
  NodeId MatchFunction(NodeId id, const MathFunction& function);
  NodeId SettleIfPossible(NodeId id, NodeId copy);
  NodeId Guarded(NodeId id, Expansion expansion);

  // exceptions.cc
  void FindDoomedBlocks();
  bool HasCatchingCaller() const;
  bool ThrowsOnDevice(NodeId id) const;
  void LeaveToThrow(NodeId at);
  std::optional<Edge> ExceptionEdgeOf(NodeId id) const;
  // Where an exception from the node goes, if some inlined frame catches it.
  std::optional<Label> CatcherOf(NodeId id);
  void CopyCheck(NodeId id);
  void CopyThrow(NodeId id);
  NodeId TakeExceptionEdge(NodeId id, NodeId result);

  Inlining& inlining_;
  Compilation& compilation_;
  const std::vector<NodeId> arguments_;
  Frame* const caller_;
  const int depth_;
  bool is_specialized_ = false;  // It was chosen by the class of one particular receiver.
  const PositionId call_position_;
  std::vector<PositionId> positions_;
  const Label returned_;
  std::optional<LiveValues> live_values_;
  std::vector<OpenLoop> open_loops_;
  NodeId call_ = kNoNode;  // The one being inlined.
  NodeId state_in_call_ = kNoNode;

  // By block: a Throw, if every path from there ends in one that the host is to run.
  std::vector<NodeId> doomed_to_;
  std::optional<Label> threw_;  // Where the node that is being copied throws to.
  std::vector<Caught> caught_;
};

}  // namespace sunda

#endif  // SUNDA_PHASES_INLINE_FRAME_H_
