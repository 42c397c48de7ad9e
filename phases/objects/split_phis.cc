// Replaces Phis of objects by Phis of their fields: see phases/objects/escape_analysis.h.

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <vector>

#include "graph/fold.h"
#include "graph/schedule.h"
#include "phases/copier.h"
#include "phases/launch/launch_fields.h"
#include "phases/objects/disjoint_sets.h"
#include "phases/objects/escape_analysis.h"
#include "phases/objects/heap_access.h"

namespace sunda {
namespace {

constexpr size_t kMaxQuestions = 64;

// Phis of references that feed one another.
struct Web {
  std::vector<NodeId> questions;  // One node for each.
  bool has_new_object = false;
  bool has_unknown_object = false;  // Which may lack a field that is asked for.
  bool needs_identity = false;
};

bool AskTheSame(const Node& a, const Node& b) { return a.op == b.op && a.payload == b.payload; }

bool IsReferencePhi(const Node& node) { return node.op == Op::kPhi && node.type == Type::kRef; }

std::set<const Field*> FindChangingFields(const StructuredGraph& graph) {
  const std::vector<bool> fills = FindFillingStores(graph);
  std::set<const Field*> fields;
  for (NodeId id = 0; id < graph.node_count(); ++id) {
    const Node& node = graph[id];
    if (InfoOf(node.op).payload == Payload::kField && Has(node.op, kEffect) && !fills[id]) {
      fields.insert(&node.field());
    }
  }
  return fields;
}

class Webs {
 public:
  Webs(const StructuredGraph& graph, PrologueBuilder& prologue)
      : graph_(graph), sets_(graph.node_count()) {
    const std::vector<uint8_t> live = FindLiveNodes(graph);
    for (NodeId id = 0; id < graph.node_count(); ++id) {
      if (live[id] == 0 || !IsReferencePhi(graph[id])) continue;
      for (const NodeId input : graph.inputs(id)) {
        if (IsReferencePhi(graph[input])) sets_.Join(id, input);
      }
    }
    const std::set<const Field*> changing = FindChangingFields(graph);
    LaunchInvariants invariants(graph, prologue);
    for (NodeId id = 0; id < graph.node_count(); ++id) {
      if (live[id] == 0) continue;
      for (const NodeId input : graph.inputs(id)) {
        if (IsReferencePhi(graph[id]) && !IsReferencePhi(graph[input])) {
          Web& web = webs_[sets_.Find(id)];
          web.has_new_object |= graph[input].op == Op::kAllocate;
          web.has_unknown_object |= graph[input].op != Op::kAllocate && !invariants.contains(input);
        } else if (!IsReferencePhi(graph[id]) && IsReferencePhi(graph[input])) {
          NoteUse(webs_[sets_.Find(input)], id, changing);
        }
      }
    }
    std::erase_if(webs_, [&](const auto& entry) { return !CanSplit(entry.second); });
  }

  bool empty() const { return webs_.empty(); }

  // Null unless the node is a Phi that is to be split.
  const Web* WebOf(NodeId id) {
    if (id == kNoNode || !IsReferencePhi(graph_[id])) return nullptr;
    const auto found = webs_.find(sets_.Find(id));
    return found == webs_.end() ? nullptr : &found->second;
  }

 private:
  void NoteUse(Web& web, NodeId user, const std::set<const Field*>& changing) const {
    const Node& node = graph_[user];
    const bool is_question = node.op == Op::kInstanceOf || node.op == Op::kHasClass ||
                             node.op == Op::kArrayLength ||
                             (node.op == Op::kEq && IsConstant(graph_, node.in[1])) ||
                             (node.op == Op::kLoadField && !node.field().is_volatile &&
                              !changing.contains(&node.field()));
    web.needs_identity |= !is_question || web.questions.size() == kMaxQuestions;
    const auto is_same = [&](NodeId other) { return AskTheSame(graph_[other], node); };
    if (!web.needs_identity && std::ranges::none_of(web.questions, is_same)) {
      web.questions.push_back(user);
    }
  }

  // What is read from an object that lacks the field is never used, but must not pass for a
  // reference.
  bool CanSplit(const Web& web) const {
    const auto gives_reference = [&](NodeId id) { return graph_[id].type == Type::kRef; };
    return web.has_new_object && !web.needs_identity &&
           !(web.has_unknown_object && std::ranges::any_of(web.questions, gives_reference));
  }

  const StructuredGraph& graph_;
  DisjointSets sets_;
  std::map<uint32_t, Web> webs_;
};

class PhiSplitter final : public Copier {
 public:
  PhiSplitter(const StructuredGraph& source, Builder& builder, Webs& webs, Compilation& compilation)
      : Copier(source, builder),
        webs_(webs),
        compilation_(compilation),
        invariants_(builder.graph(), compilation.prologue) {}

 private:
  void EnterBlock(BlockId block) override {
    const NodeId* next = carried().data();
    for (NodeId phi = source_.block(block).begin; source_[phi].op == Op::kPhi; ++phi) {
      if (const Web* web = is_live(phi) ? webs_.WebOf(phi) : nullptr) {
        answers_[phi].assign(next, next + web->questions.size());
        next += web->questions.size();
      }
    }
  }

  void Carry(Edge edge, std::vector<NodeId>& values) override {
    for (NodeId phi = source_.block(TargetOf(edge)).begin; source_[phi].op == Op::kPhi; ++phi) {
      const Web* web = is_live(phi) ? webs_.WebOf(phi) : nullptr;
      if (web == nullptr) continue;
      const NodeId input = InputOn(edge, phi);
      for (const NodeId question : web->questions) values.push_back(Ask(source_[question], input));
    }
  }

  NodeId CopyFloating(NodeId id) override {
    return IsAnswered(id) ? Ask(source_[id], source_[id].in[0]) : Copier::CopyFloating(id);
  }

  NodeId CopyFixed(NodeId id) override {
    return IsAnswered(id) ? Ask(source_[id], source_[id].in[0]) : Copier::CopyFixed(id);
  }

  bool IsAnswered(NodeId id) {
    return source_[id].input_count > 0 && webs_.WebOf(source_.inputs(id)[0]) != nullptr;
  }

  NodeId Ask(const Node& question, NodeId reference) {
    if (const Web* web = webs_.WebOf(reference)) {
      const auto same = std::ranges::find_if(
          web->questions, [&](NodeId other) { return AskTheSame(source_[other], question); });
      return answers_.at(reference)[same - web->questions.begin()];
    }
    const NodeId object = Map(reference);
    if (question.op != Op::kLoadField) {
      return b_.Floating(question.op, question.type, object, Map(question.in[1]), kNoNode,
                         question.payload);
    }
    const Node& node = b_.graph()[object];
    if (node.op == Op::kConstant ||
        (node.op == Op::kAllocate && !node.class_operand().HasFieldsOf(question.field().owner))) {
      return b_.Constant(question.type, {});
    }
    return invariants_.contains(object)
               ? ReadBeforeLaunch(b_, compilation_, invariants_, object, question.field())
               : b_.Fixed(Op::kLoadField, question.type, {{object}}, question.payload);
  }

  Webs& webs_;
  Compilation& compilation_;
  LaunchInvariants invariants_;
  std::map<NodeId, std::vector<NodeId>> answers_;  // By Phi, for each question of its web.
};

}  // namespace

std::optional<StructuredGraph> SplitPhis(const StructuredGraph& graph, Compilation& compilation) {
  if (!Contains(graph, Op::kAllocate)) return std::nullopt;
  Webs webs(graph, compilation.prologue);
  if (webs.empty()) return std::nullopt;
  return CopyWith<PhiSplitter>(graph, webs, compilation);
}

}  // namespace sunda
