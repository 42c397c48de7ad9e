#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "graph/schedule.h"
#include "graph/text.h"
#include "graph/text/listing.h"
#include "graph/text/words.h"

namespace sunda {
namespace text {
namespace {

std::string Describe(Declared type) {
  const bool is_array = type.element != Kind::kVoid;
  return absl::StrFormat("%s%s", NameOf(is_array ? type.element : type.kind), is_array ? "[]" : "");
}

std::string InParentheses(const std::vector<std::string>& items) {
  return "(" + absl::StrJoin(items, ", ") + ")";
}

std::string WithDetail(std::string_view name, uint32_t detail) {
  return detail == 0 ? std::string(name) : absl::StrFormat("%s:%d", name, detail);
}

// Names and declares symbols as functions mention them.
class Declarations {
 public:
  std::string Name(const Class& type) { return Name(Payload::kClass, type, classes_); }
  std::string Name(const Field& field) { return Name(Payload::kField, field, fields_); }
  std::string Name(const Method& method) { return Name(Payload::kMethod, method, methods_); }

  std::string Heading(const Method& method, const Method* overridden) {
    std::vector<std::string> parameters;
    parameters.reserve(method.parameters.size());
    for (const Declared type : method.parameters) {
      parameters.push_back(absl::StrFormat("p%d: %s", parameters.size(), Describe(type)));
    }
    return "func " + Name(method) + InParentheses(parameters) +
           (method.result.kind == Kind::kVoid ? "" : " -> " + Describe(method.result)) +
           Clause("in", method.owner) +
           (overridden != nullptr ? " overrides " + Name(*overridden) : "") +
           (method.records_stack_trace ? " records_stack_trace" : "");
  }

  // Declares the classes and fields, and the classes that those name in turn.
  std::string Finish() {
    std::string fields;
    for (const Field* field : fields_) {
      absl::StrAppendFormat(&fields, "%s%sfield %s: %s%s\n", field->is_static ? "static " : "",
                            field->is_volatile ? "volatile " : "", Name(*field),
                            Describe(field->type), Clause("in", field->owner));
    }
    std::string classes;
    for (size_t next = 0; next < classes_.size();) {
      const Class& type = *classes_[next++];
      classes += "class " + Name(type);
      if (type.element != Kind::kVoid) classes += ": " + Describe({Kind::kRef, type.element});
      classes += Clause("of", type.element_class);
      classes += Clause("extends", type.base) + "\n";
    }
    return classes + fields;
  }

  const std::vector<const Method*>& methods() const { return methods_; }

 private:
  std::string Clause(std::string_view keyword, const Class* type) {
    return type == nullptr ? "" : absl::StrFormat(" %s %s", keyword, Name(*type));
  }

  // A language may give two symbols one name, as with overloads. The second becomes `name#2`.
  template <typename Symbol>
  std::string Name(Payload sort, const Symbol& symbol, std::vector<const Symbol*>& named) {
    const auto [entry, is_new] = names_.try_emplace(ToPayload(symbol));
    if (is_new) {
      std::string name = symbol.name;
      while (const int uses = uses_[{sort, name}]++) name += "#" + std::to_string(uses + 1);
      entry->second = Spell(name);
      named.push_back(&symbol);
    }
    return entry->second;
  }

  absl::flat_hash_map<uint64_t, std::string> names_;
  absl::flat_hash_map<std::pair<Payload, std::string>, int> uses_;
  std::vector<const Class*> classes_;
  std::vector<const Field*> fields_;
  std::vector<const Method*> methods_;
};

class FunctionPrinter {
 public:
  // `numbers` is empty, or has one for each node.
  FunctionPrinter(const StructuredGraph& graph, Declarations& declarations,
                  std::span<const uint32_t> numbers)
      : graph_(graph), declarations_(declarations), names_(graph.node_count()) {
    const std::optional<Schedule> schedule =
        graph.is_folded() ? std::optional<Schedule>(graph) : std::nullopt;
    for (BlockId id = 0; id < graph.block_count(); ++id) {
      std::vector<NodeId>& nodes = blocks_.emplace_back();
      if (schedule) {
        nodes.assign(schedule->nodes(id).begin(), schedule->nodes(id).end());
      } else {
        nodes.resize(graph.block(id).end - graph.block(id).begin);
        std::iota(nodes.begin(), nodes.end(), graph.block(id).begin);
      }
      for (const NodeId node : nodes) {
        names_[node] = NewName(graph[node], numbers.empty() ? value_count_ : numbers[node]);
      }
    }
  }

  std::string PrintBody() {
    std::string text = " {\n";
    for (BlockId block = 0; block < blocks_.size(); ++block) {
      if (block > 0) text += Label(block, [&](NodeId phi) { return Variable(phi); }) + ":\n";
      for (const NodeId id : blocks_[block]) {
        const Op op = graph_[id].op;
        if (op == Op::kPhi || op == Op::kConstant || op == Op::kParam) continue;
        absl::StrAppendFormat(&text, "  %s\n", Statement(id, block));
      }
    }
    return text + "}\n";
  }

  std::vector<std::vector<Listing::Entry>> List() {
    std::vector<std::vector<Listing::Entry>> entries(blocks_.size());
    for (BlockId block = 0; block < blocks_.size(); ++block) {
      for (const NodeId id : blocks_[block]) {
        if (graph_[id].op != Op::kConstant) entries[block].push_back({id, Statement(id, block)});
      }
    }
    return entries;
  }

 private:
  std::string Statement(NodeId id, BlockId block) {
    const std::vector<std::string> operands = Operands(id, block);
    return absl::StrFormat("%s%s%s%s", names_[id].empty() ? "" : Variable(id) + " = ",
                           InfoOf(graph_[id].op).name, operands.empty() ? "" : " ",
                           absl::StrJoin(operands, ", "));
  }

  // By default values are numbered as they are printed, so the text does not depend on node ids.
  std::string NewName(const Node& node, uint32_t number) {
    if (node.op == Op::kParam) return "p" + std::to_string(node.index());
    if (node.op == Op::kConstant) {
      std::string literal = PrintLiteral(node.value(), node.type);
      if (TypeOfLiteral(literal) == node.type) return literal;
      return absl::StrFormat("%s:%s", literal, NameOf(node.type));
    }
    if (node.type == Type::kVoid && node.op != Op::kFrameState) return "";
    ++value_count_;
    return "v" + std::to_string(number);
  }

  std::string Variable(NodeId id) const {
    const Type type = graph_[id].type;
    return type == Type::kVoid ? names_[id] : absl::StrFormat("%s: %s", names_[id], NameOf(type));
  }

  // The block's name, and something for each of its Phis.
  template <typename ShowPhi>
  std::string Label(BlockId block, ShowPhi show_phi) const {
    std::vector<std::string> items;
    for (const NodeId id : blocks_[block]) {
      if (graph_[id].op != Op::kPhi) break;
      items.push_back(show_phi(id));
    }
    return "b" + std::to_string(block) + (items.empty() ? "" : InParentheses(items));
  }

  std::string Successor(BlockId from, int way) const {
    const Block& block = graph_.block(from);
    return Label(block.successors[way],
                 [&](NodeId phi) { return names_[graph_.inputs(phi)[block.phi_index[way]]]; });
  }

  // Resume points too are numbered as they are printed. The item's start is 0.
  std::string ResumePointOf(const Node& node) {
    const uint32_t number = points_.try_emplace(node.index(), points_.size()).first->second;
    if (node.op == Op::kVirtual) return std::to_string(number);
    const ResumePoint& point = graph_.origins().resume_points[node.index()];
    std::string text = WithDetail(kResumeNames[point.sort], number);
    if (point.sort != ResumePoint::kObject) return text;
    std::vector<std::string> fields;
    fields.reserve(point.fields.size());
    for (const Field* field : point.fields) fields.push_back(declarations_.Name(*field));
    return text + ", " + declarations_.Name(*point.type) + InParentheses(fields);
  }

  std::string ExitOf(Exit exit) const {
    const std::string_view cause = kExitNames[static_cast<int>(exit.cause)];
    if (exit.cause != ExitCause::kUnsupported) return WithDetail(cause, exit.reason);
    return absl::StrFormat("%s:%s", cause, Spell(graph_.origins().reasons[exit.reason]));
  }

  static std::string AccessOf(Access access) {
    std::string text = WithDetail(NameOf(access.kind), access.alias_class);
    if (access.order == Order::kPlain) return text;
    return absl::StrFormat("%s(%s)", text, kOrderNames[static_cast<int>(access.order)]);
  }

  std::string PayloadOf(const Node& node) {
    switch (InfoOf(node.op).payload) {
      case Payload::kAccess: return AccessOf(node.access());
      case Payload::kTrap:
        return WithDetail(kTrapNames[static_cast<int>(node.trap().trap)], node.trap().tag);
      case Payload::kAddress: return std::to_string(node.payload);
      case Payload::kExit: return ExitOf(node.exit());
      case Payload::kResumePoint: return ResumePointOf(node);
      case Payload::kClass: return declarations_.Name(node.class_operand());
      case Payload::kField: return declarations_.Name(node.field());
      case Payload::kMethod: return declarations_.Name(node.method());
      default: return std::to_string(node.index());
    }
  }

  std::vector<std::string> Operands(NodeId id, BlockId block) {
    const Node& node = graph_[id];
    if (node.op == Op::kCatch || node.op == Op::kParam) return {};
    std::vector<std::string> items;
    for (const NodeId input : graph_.inputs(id)) items.push_back(names_[input]);
    const Payload payload = InfoOf(node.op).payload;
    if (payload == Payload::kMethod) {
      const auto states = items.end() - (node.op == Op::kInvoke ? 2 : 0);
      std::vector<std::string> operands = {PayloadOf(node) +
                                           InParentheses({items.begin(), states})};
      operands.insert(operands.end(), states, items.end());
      return operands;
    }
    if (payload != Payload::kNone) items.insert(items.begin(), PayloadOf(node));
    if (node.op == Op::kGoto) items.insert(items.begin(), Successor(block, 0));
    if (node.op == Op::kIf) items.insert(items.end(), {Successor(block, 0), Successor(block, 1)});
    return items;
  }

  const StructuredGraph& graph_;
  Declarations& declarations_;
  std::vector<std::vector<NodeId>> blocks_;
  std::vector<std::string> names_;  // Empty for a node that gives nothing.
  uint32_t value_count_ = 0;
  absl::flat_hash_map<uint32_t, uint32_t> points_ = {{0, 0}};
};

// The first of `called` that `method` overrides.
const Method* Overridden(Program& program, const Method& method,
                         const std::vector<const Method*>& called) {
  if (method.owner == nullptr) return nullptr;
  const auto found = std::ranges::find_if(called, [&](const Method* other) {
    return other != &method &&
           (other->owner == nullptr || program.IsSubtype(*method.owner, *other->owner)) &&
           program.Dispatch(*other, *method.owner) == &method;
  });
  return found != called.end() ? *found : nullptr;
}

// `graph_of` gives a method's graph, or null if it is only to be declared. `program` may be null.
// With `numbers` for the first root's values, its nodes are listed too.
template <typename GraphOf>
Listing PrintFile(std::span<const Method* const> roots, Program* program, GraphOf graph_of,
                  std::span<const uint32_t> numbers = {}) {
  Listing listing;
  Declarations declarations;
  for (const Method* root : roots) declarations.Name(*root);
  std::vector<std::pair<bool, std::string>> bodies;
  std::vector<const Method*> called_virtually;
  while (bodies.size() < declarations.methods().size()) {
    const StructuredGraph* graph = graph_of(*declarations.methods()[bodies.size()]);
    auto& [is_compiled, body] = bodies.emplace_back(false, "\n");
    if (graph == nullptr) continue;
    FunctionPrinter printer(*graph, declarations, numbers);
    body = printer.PrintBody();
    if (!std::exchange(numbers, {}).empty()) listing.blocks = printer.List();
    is_compiled = graph->is_folded();
    for (NodeId id = 0; id < graph->node_count(); ++id) {
      const Node& node = (*graph)[id];
      is_compiled |= Has(node.op, kCompiled);
      if (node.op == Op::kCallVirtual) called_virtually.push_back(&node.method());
    }
  }
  std::string functions;
  for (size_t i = 0; i < bodies.size(); ++i) {
    const Method& method = *declarations.methods()[i];
    const Method* overridden =
        program != nullptr ? Overridden(*program, method, called_virtually) : nullptr;
    absl::StrAppend(&functions, bodies[i].first ? "\ncompiled " : "\n",
                    declarations.Heading(method, overridden), bodies[i].second);
  }
  listing.text = absl::StrFormat("sir %s\n%s%s", kVersion, declarations.Finish(), functions);
  return listing;
}

}  // namespace
}  // namespace text

std::string PrintText(const StructuredGraph& graph) {
  return PrintListing(graph, {}, nullptr).text;
}

std::string PrintText(Program& program, std::span<const Method* const> methods) {
  const auto graph_of = [&](const Method& m) { return program.Body(m).value_or(nullptr); };
  return text::PrintFile(methods, &program, graph_of).text;
}

Listing PrintListing(const StructuredGraph& graph, std::span<const uint32_t> numbers,
                     Program* callees) {
  const auto graph_of = [&](const Method& method) {
    if (&method == &graph.method()) return &graph;
    return callees == nullptr ? nullptr : callees->Body(method).value_or(nullptr);
  };
  return text::PrintFile({{&graph.method()}}, callees, graph_of, numbers);
}

}  // namespace sunda
