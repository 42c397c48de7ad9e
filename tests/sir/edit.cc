#include "tests/sir/edit.h"

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include "graph/builder.h"
#include "graph/evaluate.h"

namespace sunda::sir {
namespace {

std::vector<bool> FindUsed(const StructuredGraph& graph) {
  std::vector<bool> used(graph.node_count());
  std::vector<NodeId> pending;
  for (NodeId id = 0; id < graph.node_count(); ++id) {
    if (Has(graph[id].op, kFixed) && graph[id].op != Op::kPhi) pending.push_back(id);
  }
  while (!pending.empty()) {
    const NodeId id = pending.back();
    pending.pop_back();
    if (used[id]) continue;
    used[id] = true;
    pending.insert(pending.end(), graph.inputs(id).begin(), graph.inputs(id).end());
  }
  return used;
}

// Copies a method's own graph. `shorter` stands for the edit's function if that loses a parameter.
class Editor {
 public:
  Editor(const StructuredGraph& source, Edit edit, const Method* shorter)
      : source_(source),
        edit_(edit),
        is_target_(&source.method() == edit.function),
        shorter_(shorter),
        b_(is_target_ && shorter != nullptr ? *shorter : source.method()),
        used_(edit.how == Edit::kDropUnused ? FindUsed(source)
                                            : std::vector<bool>(source.node_count(), true)),
        copies_(source.node_count(), kNoNode) {}

  StructuredGraph Copy() {
    for (BlockId block = 0; block < source_.block_count(); ++block) {
      labels_.push_back(b_.NewLabel());
    }
    for (BlockId id = 0; id < source_.block_count(); ++id) {
      if (id > 0 && !b_.Bind(labels_[id])) continue;
      const Block& block = source_.block(id);
      if (block.is_loop_header()) headers_[id] = b_.BeginLoop(b_.merged());
      size_t next_phi = 0;
      for (NodeId node = block.begin; node < block.terminator(); ++node) {
        if (!used_[node]) continue;
        const NodeId phi = source_[node].op == Op::kPhi ? b_.merged(next_phi++) : kNoNode;
        copies_[node] = IsEdited(node) ? Replacement(node) : phi != kNoNode ? phi : CopyNode(node);
      }
      CopyTerminator(id);
    }
    return b_.Finish();
  }

 private:
  bool IsEdited(NodeId id) const { return is_target_ && edit_.begin <= id && id < edit_.end; }

  NodeId Replacement(NodeId id) {
    const Type type = source_[id].type;
    if (type == Type::kVoid) return kNoNode;
    const size_t input = edit_.how - Edit::kFirstInput;
    if (edit_.how >= Edit::kFirstInput && edit_.how <= Edit::kThirdInput &&
        input < source_[id].input_count) {
      const NodeId copy = copies_[source_.inputs(id)[input]];
      if (copy != kNoNode && b_.type(copy) == type) return copy;
    }
    if (edit_.how != Edit::kOne || type == Type::kRef) return b_.Constant(type, {});
    return b_.Constant(type,
                       IsFloat(type) ? Evaluate(Op::kConvert, type, Type::kI32, {1}) : Value{1});
  }

  NodeId CopyNode(NodeId id) {
    const Node& node = source_[id];
    if (node.op == Op::kParam) {
      return b_.Param(node.index() -
                      (is_target_ && shorter_ != nullptr && id > edit_.begin ? 1 : 0));
    }
    if (node.op == Op::kCatch && IsEdited(node.in[0])) return b_.Null();
    std::vector<NodeId> in;
    for (const NodeId input : source_.inputs(id)) in.push_back(copies_[input]);
    if (!Has(node.op, kFixed)) {
      in.resize(Node::kInlineInputs, kNoNode);
      return b_.Floating(node.op, node.type, in[0], in[1], in[2], node.payload);
    }
    if (node.op != Op::kCall || shorter_ == nullptr || &node.method() != edit_.function) {
      return b_.Fixed(node.op, node.type, in, node.payload);
    }
    in.erase(in.begin() + edit_.begin);
    return b_.Fixed(node.op, node.type, in, ToPayload(*shorter_));
  }

  std::vector<NodeId> ValuesOn(const Block& from, int way) const {
    std::vector<NodeId> values;
    for (NodeId phi = source_.block(from.successors[way]).begin; source_[phi].op == Op::kPhi;
         ++phi) {
      if (used_[phi]) values.push_back(copies_[source_.inputs(phi)[from.phi_index[way]]]);
    }
    return values;
  }

  void CopyTerminator(BlockId id) {
    const Block& block = source_.block(id);
    const Node& node = source_.terminator(id);
    const bool is_edited = IsEdited(block.terminator());
    const NodeId input = node.input_count == 0 ? kNoNode : copies_[node.in[0]];
    if (node.op == Op::kIf && !is_edited) {
      b_.If(input, labels_[block.successors[0]], ValuesOn(block, 0), labels_[block.successors[1]],
            ValuesOn(block, 1));
    } else if (node.op == Op::kGoto && block.successors[0] <= id) {
      b_.EndLoop(headers_[block.successors[0]], ValuesOn(block, 0));
    } else if (node.op == Op::kIf || node.op == Op::kGoto) {
      const int way = node.op == Op::kIf && edit_.how != Edit::kOne ? 1 : 0;
      b_.Goto(labels_[block.successors[way]], ValuesOn(block, way));
    } else if (node.op == Op::kReturn) {
      b_.Return(input);
    } else if (is_edited) {
      const Type result = TypeOf(source_.method().result.kind);
      b_.Return(result == Type::kVoid ? kNoNode : b_.Constant(result, {}));
    } else {
      b_.Throw(input);
    }
  }

  const StructuredGraph& source_;
  const Edit edit_;
  const bool is_target_;
  const Method* const shorter_;
  Builder b_;
  const std::vector<bool> used_;
  std::vector<NodeId> copies_;
  std::vector<Label> labels_;
  std::map<BlockId, BlockId> headers_;
};

struct EditedProgram final : Program {
  explicit EditedProgram(TextProgram& original) : original(original) {}

  absl::StatusOr<const StructuredGraph*> Body(const Method& method) override {
    const auto found = graphs.find(&method);
    return found != graphs.end() ? &found->second : original.Body(method);
  }
  const Method* Dispatch(const Method& method, const Class& receiver) override {
    return original.Dispatch(method, receiver);
  }

  TextProgram& original;
  std::map<const Method*, StructuredGraph> graphs;
};

bool Calls(const std::vector<Argument>& arguments, const Method* maker) {
  return std::ranges::any_of(
      arguments, [&](const Argument& a) { return a.maker == maker || Calls(a.inputs, maker); });
}

// Returns false if one of them is the dropped one again.
bool Renumber(std::vector<Argument>& arguments, size_t dropped) {
  return std::ranges::all_of(arguments, [&](Argument& argument) {
    if (argument.same_as == dropped) return false;
    if (argument.same_as > dropped) --*argument.same_as;
    return Renumber(argument.inputs, dropped);
  });
}

bool DropArgument(Invocation& invocation, const Method* function, size_t index) {
  std::vector<Argument>& arguments = invocation.arguments;
  if (invocation.method != function) return !Calls(arguments, function);
  if (index < arguments.size()) {
    arguments.erase(arguments.begin() + index);
    return Renumber(arguments, index);
  }
  std::shift_left(invocation.extent.begin() + (index - arguments.size()), invocation.extent.end(),
                  1);
  invocation.extent.back() = 1;
  --invocation.dimensions;
  return true;
}

}  // namespace

absl::StatusOr<Trial> Edited(const Trial& trial, Edit edit) {
  std::vector<Invocation> invocations = trial.invocations;
  const bool is_shorter = edit.how == Edit::kDropParameter;
  Method shorter;
  if (is_shorter) {
    shorter = *edit.function;
    shorter.parameters.erase(shorter.parameters.begin() + edit.begin);
    const auto drop = [&](Invocation& invocation) {
      return DropArgument(invocation, edit.function, edit.begin);
    };
    if (shorter.owner != nullptr || !std::ranges::all_of(invocations, drop)) {
      return absl::FailedPreconditionError("the parameter is needed");
    }
  }
  EditedProgram program(*trial.program);
  std::vector<const Method*> functions;
  for (const Method* function : trial.program->functions()) {
    const StructuredGraph* source = trial.program->GraphOf(*function);
    if (source == nullptr || (edit.how == Edit::kDropFunction && function == edit.function)) {
      continue;
    }
    StructuredGraph copy = Editor(*source, edit, is_shorter ? &shorter : nullptr).Copy();
    functions.push_back(&copy.method());
    program.graphs[functions.back()] = std::move(copy);
  }
  return Trial::Make(PrintText(program, functions), trial.settings, std::move(invocations));
}

}  // namespace sunda::sir
