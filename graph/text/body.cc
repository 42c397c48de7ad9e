#include "graph/text/body.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_format.h"
#include "base/status.h"
#include "graph/block_order.h"
#include "graph/builder.h"
#include "graph/signature.h"
#include "graph/text/payloads.h"
#include "graph/text/words.h"
#include "graph/verifier.h"

namespace sunda::text {
namespace {

constexpr Op kOpsOfStatedType[] = {Op::kConvert,   Op::kTruncate,  Op::kArgument,
                                   Op::kUndefined, Op::kBroadcast, Op::kRamp};

// The operands that name blocks: `Goto block` and `If condition, block, block`.
std::span<const Operand> TargetsOf(const Statement& last) {
  const std::span<const Operand> operands = last.operands;
  if (last.op == Op::kGoto) return operands.first(1);
  return last.op == Op::kIf ? operands.last(2) : operands.first(0);
}

class BodyBuilder {
 public:
  BodyBuilder(const FunctionSyntax& function, const Symbols& symbols)
      : function_(function),
        method_(function.method),
        b_(method_),
        payloads_(symbols, method_.source_file, b_.origins()) {}

  absl::StatusOr<StructuredGraph> Build() {
    SUNDA_ASSIGN_OR_RETURN(const BlockOrder order, Order());
    SetLine(function_.line);
    for (uint32_t i = 0; i < method_.parameters.size(); ++i) {
      SUNDA_RETURN_IF_ERROR(Define({function_.parameter_names[i]}, b_.Param(i)));
    }
    std::vector<std::pair<BlockOrder::Place, BlockId>> loops;
    for (uint32_t place = 0; place < order.places.size(); ++place) {
      const auto [source, loop_end] = order.places[place];
      const BlockSyntax& block = function_.blocks[source];
      Target& target = targets_[source];
      SetLine(block.line);
      if (place > 0) b_.Bind(target.label);
      if (loop_end != 0) {
        loops.emplace_back(order.places[place], b_.BeginLoop(b_.merged(), target.state));
        target.label = b_.NewLabel();
      }
      for (size_t i = 0; i < block.parameters.size(); ++i) {
        SUNDA_RETURN_IF_ERROR(Define(block.parameters[i], b_.merged(i)));
      }
      for (const Statement& statement : block.statements) SUNDA_RETURN_IF_ERROR(Add(statement));
      for (; !loops.empty() && loops.back().first.loop_end == place + 1; loops.pop_back()) {
        b_.Bind(targets_[loops.back().first.source].label);
        b_.EndLoop(loops.back().second, b_.merged());
      }
      if (b_.overflowed()) return Fail("more than %d edges or inputs meet here", Node::kMaxInputs);
    }
    SUNDA_RETURN_IF_ERROR(payloads_.Finish());
    StructuredGraph graph = b_.Finish();
    SUNDA_RETURN_IF_ERROR(function_.is_compiled ? VerifyAsCompiled(graph) : Verify(graph));
    return graph;
  }

 private:
  struct Target {
    Label label;              // Of a loop that has begun, the latch's.
    std::vector<Type> types;  // Of the parameters; kVoid until an edge has shown it.
    NodeId state = kNoNode;
  };

  template <typename... Arguments>
  absl::Status Fail(const absl::FormatSpec<Arguments...>& format,
                    const Arguments&... arguments) const {
    return ErrorAt(method_.source_file, line_, absl::StrFormat(format, arguments...));
  }

  void SetLine(int line) {
    line_ = line;
    b_.SetLine(line);
  }

  absl::StatusOr<BlockOrder> Order() {
    for (const BlockSyntax& block : function_.blocks) {
      line_ = block.line;
      if (block.name && !blocks_.emplace(*block.name, targets_.size()).second) {
        return Fail("there is already a block %s", Spell(*block.name));
      }
      Target& target = targets_.emplace_back(Target{b_.NewLabel()});
      for (const Variable& parameter : block.parameters) target.types.push_back(parameter.type);
    }
    FlowGraph flow;
    for (const BlockSyntax& block : function_.blocks) {
      const Statement& last = block.statements.back();
      line_ = last.line;
      if (last.op == Op::kGoto && last.operands.empty()) return Fail("Goto needs a block");
      if (last.op == Op::kIf && last.operands.size() != 3) {
        return Fail("If needs a condition and two blocks");
      }
      flow.AddBlock();
      for (const Operand& target : TargetsOf(last)) {
        const auto found = blocks_.find(target.text);
        if (found == blocks_.end()) return Fail("there is no block %s", Spell(target.text));
        flow.AddSuccessor(found->second);
      }
    }
    std::optional<BlockOrder> order = OrderBlocks(flow, 0);
    line_ = function_.line;
    if (!order) return Fail("%s has a loop that is entered at two blocks", Spell(method_.name));
    std::vector<bool> reached(targets_.size());
    for (const BlockOrder::Place& place : order->places) reached[place.source] = true;
    for (size_t i = 0; i < reached.size(); ++i) {
      line_ = function_.blocks[i].line;
      if (!reached[i]) return Fail("nothing leads to block %s", Spell(*function_.blocks[i].name));
    }
    return *std::move(order);
  }

  absl::Status Define(const Variable& variable, NodeId id) {
    const Node& node = b_.graph()[id];
    if (node.type == Type::kVoid && node.op != Op::kFrameState) {
      return Fail("%s gives no value for %s", InfoOf(node.op).name, Spell(variable.name));
    }
    if (variable.type != Type::kVoid && variable.type != node.type) {
      return Fail("%s is %s, not %s", Spell(variable.name), NameOf(node.type),
                  NameOf(variable.type));
    }
    const Kind element =
        variable.element != Kind::kVoid ? variable.element : DeclaredElement(method_, node);
    if (values_.emplace(variable.name, Named{id, element}).second) return absl::OkStatus();
    return Fail("%s is defined twice", Spell(variable.name));
  }

  // kVoid for a literal that leaves it to the context.
  Type StatedType(const Atom& atom) const {
    if (atom.is_literal) return TypeNamed(atom.suffix).value_or(Type::kVoid);
    const auto found = values_.find(atom.text);
    return found == values_.end() ? Type::kVoid : b_.type(found->second.id);
  }

  // `expected` only gives a literal its type. It is the verifier that finds a mismatch.
  absl::StatusOr<NodeId> Use(const Atom& atom, Type expected) {
    if (!atom.suffix.empty() && !(atom.is_literal && TypeNamed(atom.suffix))) {
      return Fail("%s cannot have the suffix :%s", atom.text, atom.suffix);
    }
    if (!atom.is_literal) {
      const auto found = values_.find(atom.text);
      if (found == values_.end()) return Fail("%s is not defined here", Spell(atom.text));
      return found->second.id;
    }
    const Type type = TypeNamed(atom.suffix)
                          .value_or(expected != Type::kVoid ? expected : *TypeOfLiteral(atom.text));
    const std::optional<Value> value = ParseLiteral(atom.text, type);
    if (!value) return Fail("%s is not a value of type %s", atom.text, NameOf(type));
    return b_.Constant(type, *value);
  }

  absl::StatusOr<std::vector<NodeId>> UseAll(std::span<const Atom> atoms,
                                             std::span<const Type> expected) {
    std::vector<NodeId> ids;
    for (const Atom& atom : atoms) {
      const Type type = ids.size() < expected.size() ? expected[ids.size()] : Type::kVoid;
      SUNDA_ASSIGN_OR_RETURN(ids.emplace_back(), Use(atom, type));
    }
    return ids;
  }

  absl::Status Add(const Statement& statement) {
    SetLine(statement.line);
    const std::span<const Operand> targets = TargetsOf(statement);
    for (const Operand& operand : std::span(statement.operands).subspan(PayloadLength(statement))) {
      const bool is_target =
          &operand >= targets.data() && &operand < targets.data() + targets.size();
      if (!operand.arguments.empty() && !is_target) {
        return Fail("%s takes no arguments", operand.text);
      }
    }
    if (statement.result && Has(statement.op, kTerminator)) {
      return Fail("%s gives no value", InfoOf(statement.op).name);
    }
    if (!targets.empty()) return AddBranch(statement);
    SUNDA_ASSIGN_OR_RETURN(const NodeId id,
                           statement.is_subscript ? AddSubscript(statement) : AddNode(statement));
    return statement.result ? Define(*statement.result, id) : absl::OkStatus();
  }

  absl::StatusOr<std::vector<NodeId>> Arguments(const Operand& edge, Target& target) {
    if (edge.arguments.size() != target.types.size()) {
      return Fail("block %s takes %d arguments, not %d", Spell(edge.text), target.types.size(),
                  edge.arguments.size());
    }
    SUNDA_ASSIGN_OR_RETURN(std::vector<NodeId> values, UseAll(edge.arguments, target.types));
    for (size_t i = 0; i < values.size(); ++i) {
      const Type type = b_.type(values[i]);
      if (target.types[i] == Type::kVoid) target.types[i] = type;
      if (type != target.types[i]) {
        return Fail("block %s needs %s as argument %d, not %s", Spell(edge.text),
                    NameOf(target.types[i]), i + 1, NameOf(type));
      }
    }
    return values;
  }

  absl::Status AddBranch(const Statement& statement) {
    const std::vector<Operand>& operands = statement.operands;
    const std::span<const Operand> edges = TargetsOf(statement);
    Target& first = targets_[blocks_.at(edges[0].text)];
    SUNDA_ASSIGN_OR_RETURN(const std::vector<NodeId> values, Arguments(edges[0], first));
    if (statement.op == Op::kIf) {
      Target& second = targets_[blocks_.at(edges[1].text)];
      SUNDA_ASSIGN_OR_RETURN(const std::vector<NodeId> others, Arguments(edges[1], second));
      SUNDA_ASSIGN_OR_RETURN(const NodeId condition, Use(operands[0], Type::kBool));
      b_.If(condition, first.label, values, second.label, others);
      return absl::OkStatus();
    }
    if (operands.size() > (function_.is_compiled ? 2 : 1)) return Fail("Goto takes one block");
    if (operands.size() == 2) {
      SUNDA_ASSIGN_OR_RETURN(first.state, Use(operands[1], Type::kVoid));
    }
    b_.Goto(first.label, values);
    return absl::OkStatus();
  }

  absl::StatusOr<NodeId> AddSubscript(const Statement& statement) {
    const std::vector<Atom> atoms(statement.operands.begin(), statement.operands.end());
    const auto found = values_.find(atoms[0].text);
    const Kind kind = found == values_.end() ? Kind::kVoid : found->second.element;
    SUNDA_ASSIGN_OR_RETURN(const std::vector<NodeId> inputs,
                           UseAll(atoms, {{Type::kRef, Type::kI32, TypeOf(kind)}}));
    if (kind == Kind::kVoid) return Fail("%s is not declared as an array", atoms[0].text);
    const NodeId array = inputs[0];
    const NodeId index = inputs[1];
    if (b_.type(index) != Type::kI32) {
      return Fail("an index is i32, not %s", NameOf(b_.type(index)));
    }
    b_.Fixed(Op::kCheck, Type::kVoid, {{b_.Compare(Op::kNe, array, b_.Null())}},
             ToPayload(TrapInfo{Trap::kNullPointer}));
    const NodeId length = b_.Floating(Op::kArrayLength, Type::kI32, array);
    b_.Fixed(Op::kCheck, Type::kVoid, {{b_.Compare(Op::kBelow, index, length), index, length}},
             ToPayload(TrapInfo{Trap::kOutOfBounds}));
    return b_.Fixed(statement.op, statement.result ? TypeOf(kind) : Type::kVoid, inputs,
                    ToPayload(Access{kind}));
  }

  // That of an input that states it, else of the result, else what the literals suggest.
  Type OperandType(const Node& node, std::span<const Atom> atoms) const {
    Type suggested = Type::kVoid;
    for (size_t i = 0; i < atoms.size(); ++i) {
      if (!IsOperand(node.op, i)) continue;
      if (const Type stated = StatedType(atoms[i]); stated != Type::kVoid) return stated;
      if (atoms[i].is_literal) suggested = std::max(suggested, *TypeOfLiteral(atoms[i].text));
    }
    const bool gives_operand_type = node.type != Type::kVoid &&
                                    Admits(node.op, node.type, node.type) &&
                                    TypingOf(method_, node, node.type).result == node.type;
    return gives_operand_type ? node.type : suggested;
  }

  absl::StatusOr<NodeId> AddNode(const Statement& statement) {
    const Op op = statement.op;
    const OpInfo& info = InfoOf(op);
    Node node{.op = op, .type = statement.result ? statement.result->type : Type::kVoid};
    std::vector<Atom> atoms(statement.operands.begin(), statement.operands.end());
    if (op == Op::kConstant) return Use(atoms[0], node.type);
    if (info.payload != Payload::kNone) {
      if (atoms.empty()) return Fail("%s lacks its operands", info.name);
      SUNDA_ASSIGN_OR_RETURN(node.payload, payloads_.Read(statement));
      atoms.erase(atoms.begin(), atoms.begin() + static_cast<ptrdiff_t>(PayloadLength(statement)));
    }
    if (info.payload == Payload::kMethod) {
      if (!atoms.empty() && op != Op::kInvoke) {
        return Fail("the arguments of a call go in parentheses");
      }
      const std::vector<Atom>& arguments = statement.operands[0].arguments;
      atoms.insert(atoms.begin(), arguments.begin(), arguments.end());
    }
    if (std::ranges::count(kOpsOfStatedType, op) != 0 && node.type == Type::kVoid) {
      return Fail("%s needs the type of its result, as in `y: i64 = %s x`", info.name, info.name);
    }

    node.input_count = static_cast<uint16_t>(atoms.size());
    const Typing typing = TypingOf(method_, node, OperandType(node, atoms));
    SUNDA_ASSIGN_OR_RETURN(std::vector<NodeId> inputs, UseAll(atoms, typing.inputs));
    if (op == Op::kFrameState) {
      const bool has_rest = !inputs.empty() && b_.graph()[inputs.back()].op == Op::kFrameState;
      SUNDA_RETURN_IF_ERROR(
          payloads_.Describe(statement, node.index(), inputs.size() - (has_rest ? 1 : 0)));
      return b_.FrameState(node.index(), inputs);
    }
    const bool drops_result = op == Op::kReturn && function_.is_compiled && inputs.empty();
    if (inputs.size() != typing.inputs.size() && !drops_result) {
      return Fail("%s takes %d inputs, not %d", info.name, typing.inputs.size(), inputs.size());
    }
    if (op == Op::kCatch && b_.graph().node_count() > 0) inputs = {b_.graph().node_count() - 1};
    if (Has(op, kFixed) && !Has(op, kTerminator)) {
      return b_.Fixed(op, typing.result, inputs, node.payload);
    }

    inputs.resize(Node::kInlineInputs, kNoNode);
    switch (op) {
      case Op::kReturn: b_.Return(inputs[0]); break;
      case Op::kReturnToCaller: b_.ReturnToCaller(node.method(), inputs[0]); break;
      case Op::kThrow: b_.Throw(inputs[0]); break;
      case Op::kDeoptimize: b_.Deoptimize(inputs[0], node.exit()); break;
      default: return b_.Floating(op, typing.result, inputs[0], inputs[1], inputs[2], node.payload);
    }
    return kNoNode;
  }

  struct Named {
    NodeId id;
    Kind element;  // kVoid unless it is known to be an array.
  };

  const FunctionSyntax& function_;
  const Method& method_;
  Builder b_;
  PayloadReader payloads_;
  int line_ = 0;
  absl::flat_hash_map<std::string, uint32_t> blocks_;
  std::vector<Target> targets_;  // By block, as written.
  absl::flat_hash_map<std::string, Named> values_;
};

}  // namespace

absl::StatusOr<StructuredGraph> BuildBody(const FunctionSyntax& function, const Symbols& symbols) {
  return BodyBuilder(function, symbols).Build();
}

}  // namespace sunda::text
