#include "runtime/graph_device/graph_code.h"

#include <algorithm>
#include <set>
#include <span>
#include <string>
#include <utility>

#include "abi/launch.h"
#include "absl/strings/str_cat.h"
#include "base/status.h"
#include "phases/states/describe_exit.h"

namespace sunda {
namespace {

bool NeedsLowering(Op op) {
  const Payload payload = InfoOf(op).payload;
  return payload == Payload::kField || payload == Payload::kClass || payload == Payload::kMethod ||
         op == Op::kConfine || op == Op::kArgument;
}

class InterfaceWriter {
 public:
  InterfaceWriter(GraphCode& code, PrologueBuilder& prologue, KernelInterface& kernel)
      : code_(code),
        graph_(code.graph),
        kernel_(kernel),
        invariants_(graph_, prologue),
        is_used_(FindUsedNodes(graph_)),
        dimensions_(graph_.method().parameters.size() - prologue.argument_count()) {}

  absl::Status Write() {
    kernel_.parameters.clear();
    kernel_.parameter_bytes = sizeof(LaunchHeader);
    kernel_.exits.clear();
    kernel_.record_bytes = 0;
    kernel_.lanes = 1;  // Each item that deoptimizes gets a record of its own.
    for (NodeId id = 0; id < graph_.node_count(); ++id) {
      code_.is_from_prologue.push_back(invariants_.contains(id) && graph_[id].op != Op::kConstant);
      code_.takes_span |= graph_[id].op == Op::kSpanEnd && is_used_[id] != 0;
    }
    for (NodeId id = 0; id < graph_.node_count(); ++id) {
      if (code_.schedule.block_of(id) == kNoBlock || invariants_.contains(id)) continue;
      SUNDA_RETURN_IF_ERROR(Check(graph_[id]));
      if (graph_[id].op != Op::kFrameState) PassInputs(id);
      if (InfoOf(graph_[id].op).payload == Payload::kExit) AddExit(id);
    }
    return absl::OkStatus();
  }

 private:
  absl::Status Check(const Node& node) const {
    const auto refuse = [&](const char* why) {
      return absl::InvalidArgumentError(absl::StrCat(graph_.origins().Describe(node.position), ": ",
                                                     std::string(InfoOf(node.op).name), why));
    };
    if (NeedsLowering(node.op)) return refuse(" must be lowered before the graph can run");
    const bool is_of_one_item = node.op == Op::kGuard || node.op == Op::kDeoptimize ||
                                (node.op == Op::kParam && node.index() == code_.first_index);
    if (code_.takes_span && is_of_one_item && dimensions_ != 0) {
      return refuse(" is about one item, but with SpanEnd the graph runs once for a whole span");
    }
    return absl::OkStatus();
  }

  void PassInputs(NodeId id) {
    const Node& node = graph_[id];
    const std::span<const NodeId> inputs = graph_.inputs(id);
    const bool is_access = InfoOf(node.op).payload == Payload::kAccess;
    if (is_access) NoteUse(inputs[0], UseOf(id));
    for (const NodeId input : inputs.subspan(is_access && IsArray(inputs[0]) ? 1 : 0)) {
      if (!invariants_.contains(input)) continue;
      const bool is_reference = graph_[input].type == Type::kRef;
      if (is_reference && (node.op == Op::kDistance || node.op == Op::kElements)) {
        PassElements(input, {.reads = true});
      } else if (code_.is_from_prologue[input]) {
        code_.values[input] =
            Find(input, is_reference ? KernelParameter::kReference : KernelParameter::kScalar);
      }
    }
  }

  bool IsArray(NodeId id) const {
    return graph_[id].type == Type::kRef && invariants_.contains(id);
  }

  // Of each array of the prologue's from which the base of an access may be derived.
  void NoteUse(NodeId base, HeapUse use) {
    std::set<NodeId> seen = {base};
    for (std::vector<NodeId> pending = {base}; !pending.empty();) {
      const NodeId id = pending.back();
      pending.pop_back();
      if (IsArray(id)) PassElements(id, use);
      if (graph_[id].op != Op::kElements && !CarriesAddress(graph_[id])) continue;
      for (const NodeId input : graph_.inputs(id)) {
        if (seen.insert(input).second) pending.push_back(input);
      }
    }
  }

  HeapUse UseOf(NodeId access) const {
    const Op op = graph_[access].op;
    if ((op == Op::kFetchAdd || op == Op::kMaskedFetchAdd) && is_used_[access] == 0) {
      return {.adds = true};
    }
    return {.reads = graph_[access].type != Type::kVoid, .writes = Has(op, kEffect)};
  }

  void PassElements(NodeId array, HeapUse use) {
    const uint32_t index = code_.elements[array] = Find(array, KernelParameter::kElements);
    kernel_.parameters[index].use |= use;
  }

  uint32_t Find(NodeId id, KernelParameter::Role role) {
    const uint32_t step = invariants_.StepOf(id);
    const auto [entry, is_new] = known_.try_emplace({step, role}, kernel_.parameters.size());
    if (is_new) {
      kernel_.parameters.push_back({role, Type::kI64, step, kernel_.parameter_bytes});
      kernel_.parameter_bytes += sizeof(uint64_t);
    }
    return entry->second;
  }

  void AddExit(NodeId id) {
    std::vector<NodeId> saved(dimensions_, kNoNode);
    const auto site = static_cast<uint32_t>(kernel_.exits.size());
    kernel_.exits.push_back(DescribeExit(graph_, invariants_, graph_.inputs(id).back(),
                                         graph_[id].exit().cause, saved));
    kernel_.record_bytes = std::max<uint32_t>(
        kernel_.record_bytes, sizeof(ExitRecordHeader) + saved.size() * sizeof(uint64_t));
    code_.exits[id] = {site, {saved.begin() + static_cast<ptrdiff_t>(dimensions_), saved.end()}};
  }

  GraphCode& code_;
  const StructuredGraph& graph_;
  KernelInterface& kernel_;
  LaunchInvariants invariants_;
  const std::vector<uint8_t> is_used_;
  const size_t dimensions_;
  std::map<std::pair<uint32_t, KernelParameter::Role>, uint32_t> known_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<GraphCode>> GraphCode::Make(StructuredGraph graph,
                                                           PrologueBuilder& prologue,
                                                           KernelInterface& kernel) {
  auto code = std::make_unique<GraphCode>(std::move(graph));
  code->first_index = prologue.argument_count();
  SUNDA_RETURN_IF_ERROR(InterfaceWriter(*code, prologue, kernel).Write());
  return code;
}

}  // namespace sunda
