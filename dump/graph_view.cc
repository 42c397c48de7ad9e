#include <algorithm>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "dump/match_nodes.h"
#include "dump/settings.h"
#include "dump/views.h"
#include "graph/text/listing.h"

namespace sunda::dump {
namespace {

Item::Sort SortOf(Op op) {
  switch (op) {
    case Op::kParam: return Item::kParameter;
    case Op::kPhi: return Item::kPhi;
    case Op::kFrameState:
    case Op::kVirtual: return Item::kState;
    case Op::kCheck:
    case Op::kGuard:
    case Op::kDeoptimize: return Item::kGuard;
    default: break;
  }
  if (Has(op, kTerminator)) return Item::kControl;
  return Has(op, kFixed) ? Item::kMemory : Item::kValue;
}

std::string DescribeStamp(const StructuredGraph& graph, NodeId id) {
  if (!graph.is_folded()) return "";
  const Stamp& stamp = graph.stamp(id);
  const Type type = graph[id].type;
  if (type == Type::kRef) return stamp.Contains(0) ? "" : "not null";
  if (!IsInteger(type)) return "";
  const Stamp any = Stamp::Any(type);
  const bool is_narrow = stamp.low != any.low || stamp.high != any.high;
  std::string text = is_narrow ? absl::StrCat(stamp.low, " to ", stamp.high) : "";
  if (stamp.possible_ones != Stamp::Between(stamp.low, stamp.high).possible_ones) {
    absl::StrAppendFormat(&text, "%sbits within %#x", is_narrow ? ", " : "", stamp.possible_ones);
  }
  return text;
}

// Has only the bodies that the compilation used: asking for others could load half a library.
class InlinedBodies final : public Program {
 public:
  explicit InlinedBodies(const Trace& trace) : program_(trace.program), methods_(trace.Methods()) {}

  absl::StatusOr<const StructuredGraph*> Body(const Method& method) override {
    if (!methods_.contains(&method)) return absl::UnimplementedError("was not inlined");
    return program_.Body(method);
  }

 private:
  Program& program_;
  std::set<const Method*> methods_;
};

// A graph whose view has been made.
struct Numbered {
  const StructuredGraph* graph = nullptr;
  const Trace::Phase* phase = nullptr;  // Null for the method's own graph.
  std::vector<ItemId> ids;              // By node; kNone for one that is not shown.

  ItemId ItemTagged(PositionId tag) const {
    const NodeId node = phase == nullptr ? kNoNode : phase->NodeTagged(tag);
    return node == kNoNode ? kNone : ids[node];
  }
};

class GraphViews {
 public:
  GraphViews(const Trace& trace, Report& report)
      : settings_(PrintSettings({trace.target, trace.options.dimensions})),
        callees_(trace),
        report_(report) {}

  // `phase` is null for the method's own graph.
  void Add(const StructuredGraph& graph, const Trace::Phase* phase,
           std::span<const uint32_t> places) {
    Numbered now = {&graph, phase, std::vector(graph.node_count(), kNone)};
    const std::vector<NodeId> matches = MatchWithLast(graph);
    const std::vector<uint8_t> shown = FindShownNodes(graph);
    for (NodeId id = 0; id < graph.node_count(); ++id) {
      if (shown[id] == 0) continue;
      now.ids[id] = matches[id] != kNoNode ? last_.ids[matches[id]] : NewId(graph[id]);
    }

    Listing listing = PrintListing(graph, now.ids, phase == nullptr ? &callees_ : nullptr);
    View& view = report_.views.emplace_back(View{.name = "input", .extension = "sir"});
    if (phase != nullptr) {
      view.name = phase->name;
      view.time = phase->time;
    }
    view.text = settings_ + listing.text;
    for (BlockId block = 0; block < graph.block_count(); ++block) {
      ItemBlock& out = view.blocks.emplace_back();
      out.loop_depth = graph.block(block).loop_depth;
      out.is_cold = graph.terminator(block).op == Op::kDeoptimize;
      for (const BlockId successor : graph.block(block).successors) {
        if (successor != kNoBlock) out.successors.push_back(successor);
      }
      for (auto& [id, statement] : listing.blocks[block]) {
        Item& item = out.items.emplace_back(ItemOf(now, id));
        item.text = std::move(statement);
        if (graph[id].position != kNoPosition) item.place = places[graph[id].position];
        item.is_changed = matches[id] != kNoNode && !HasSameOperands(now, id, matches[id]);
      }
    }
    last_ = std::move(now);
  }

  Numbered TakeLast() { return std::move(last_); }

 private:
  std::vector<NodeId> MatchWithLast(const StructuredGraph& graph) const {
    if (last_.graph == nullptr) return std::vector(graph.node_count(), kNoNode);
    if (last_.phase != nullptr) {
      return MatchNodes(
          {*last_.graph, [](NodeId id) { return id; }},
          {graph, [&](NodeId id) { return last_.phase->NodeTagged(graph[id].position); }});
    }
    // The method's own graph belongs to the language and has no tags, so lines must do.
    const auto by_line = [](const StructuredGraph& keyed) {
      return KeyedGraph{keyed, [&keyed](NodeId id) {
                          if (keyed[id].position == kNoPosition) return kNone;
                          const Position& at = keyed.origins().positions[keyed[id].position];
                          return at.caller == kNoPosition ? static_cast<uint32_t>(at.line) : kNone;
                        }};
    };
    return MatchNodes(by_line(*last_.graph), by_line(graph));
  }

  ItemId NewId(const Node& node) {
    parents_.push_back(node.op == Op::kPhi ? kNone : last_.ItemTagged(node.position));
    return report_.item_count++;
  }

  Item ItemOf(const Numbered& now, NodeId id) const {
    const StructuredGraph& graph = *now.graph;
    Item item = {.id = now.ids[id],
                 .sort = SortOf(graph[id].op),
                 .op = std::string(InfoOf(graph[id].op).name),
                 .stamp = DescribeStamp(graph, id),
                 .parent = parents_[now.ids[id]]};
    for (const NodeId input : graph.inputs(id)) {
      if (now.ids[input] != kNone) item.inputs.push_back(now.ids[input]);
    }
    return item;
  }

  bool HasSameOperands(const Numbered& now, NodeId id, NodeId old_id) const {
    const auto operands = [](const Numbered& numbered, NodeId user) {
      const StructuredGraph& graph = *numbered.graph;
      std::vector<std::pair<ItemId, uint64_t>> all;
      for (const NodeId input : graph.inputs(user)) {
        const bool is_constant = graph[input].op == Op::kConstant;
        all.emplace_back(numbered.ids[input], is_constant ? graph[input].payload : 0);
      }
      if (Has(graph[user].op, kCommutative)) std::ranges::sort(all);
      all.emplace_back(kNone, graph[user].payload);
      return all;
    };
    return operands(now, id) == operands(last_, old_id);
  }

  const std::string settings_;
  InlinedBodies callees_;
  Report& report_;
  Numbered last_;
  std::vector<ItemId> parents_;  // By id.
};

}  // namespace

ItemMaker AddGraphViews(const Trace& trace, Places& places, Report& report) {
  GraphViews views(trace, report);
  if (const auto body = trace.program.Body(trace.method); body.ok()) {
    views.Add(**body, nullptr, places.Add((*body)->origins()));
  }
  std::vector<uint32_t> place_of;
  if (!trace.phases.empty()) place_of = places.Add(trace.phases.back().graph.origins());
  for (const Trace::Phase& phase : trace.phases) views.Add(phase.graph, &phase, place_of);

  return [&report, last = views.TakeLast(), place_of = std::move(place_of)](PositionId position) {
    return Item{.id = report.item_count++,
                .parent = last.ItemTagged(position),
                .place = position == kNoPosition ? kNone : place_of[position]};
  };
}

}  // namespace sunda::dump
