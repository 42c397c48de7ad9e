#include "runtime/substitutions.h"

#include <array>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/status.h"
#include "graph/verifier.h"

namespace sunda {
namespace {

bool GivesCondition(Op op) {
  const Signature signature = InfoOf(op).signature;
  return signature == Signature::kEquality || signature == Signature::kOrder ||
         signature == Signature::kUnsignedOrder;
}

absl::StatusOr<NodeId> Apply(Builder& b, const Method& method, Op op) {
  const auto count = static_cast<uint32_t>(method.parameters.size());
  if (InfoOf(op).payload != Payload::kNone || Has(op, kTerminator) || Has(op, kCompiled) ||
      op == Op::kPhi || op == Op::kCatch || count > Node::kInlineInputs) {
    return absl::InvalidArgumentError(
        absl::StrCat(std::string(InfoOf(op).name), " cannot stand for it"));
  }
  std::array<NodeId, Node::kInlineInputs> in = {kNoNode, kNoNode, kNoNode};
  for (uint32_t index = 0; index < count; ++index) in[index] = b.Param(index);
  const Type result = TypeOf(method.result.kind);
  if (Has(op, kFixed)) {
    b.Fixed(op, result, std::span(in).first(count));
    return kNoNode;
  }
  if (!GivesCondition(op)) return b.Floating(op, result, in[0], in[1], in[2]);
  const NodeId condition = b.Floating(op, Type::kBool, in[0], in[1], in[2]);
  const NodeId one = b.I32(1);
  return b.Select(condition, one, b.I32(0));
}

absl::StatusOr<StructuredGraph> GraphFor(const Method& method,
                                         const Substitutions::Replacement& replacement) {
  Builder b(method);
  NodeId result = kNoNode;
  if (const Op* op = std::get_if<Op>(&replacement)) {
    SUNDA_ASSIGN_OR_RETURN(result, Apply(b, method, *op));
  } else {
    result = std::get<Substitutions::Build>(replacement)(b);
  }
  if (b.is_open()) b.Return(result);
  StructuredGraph graph = b.Finish();
  SUNDA_RETURN_IF_ERROR(Verify(graph));
  return graph;
}

}  // namespace

absl::Status Substitutions::Replace(const Method& method, const Replacement& replacement) {
  absl::StatusOr<StructuredGraph> graph = GraphFor(method, replacement);
  if (!graph.ok()) {
    return absl::InvalidArgumentError(
        absl::StrCat("cannot replace ", method.name, ": ", graph.status().message()));
  }
  bodies_.insert_or_assign(&method, std::move(graph));
  return absl::OkStatus();
}

void Substitutions::Replace(std::string name, Replacement replacement) {
  by_name_.insert_or_assign(std::move(name), std::move(replacement));
}

absl::StatusOr<const StructuredGraph*> Substitutions::Body(const Method& method) {
  std::unique_lock lock(mutex_);
  auto body = bodies_.find(&method);
  if (body == bodies_.end()) {
    lock.unlock();  // What follows is the language's code, or the client's.
    const auto named = by_name_.find(method.name);
    if (named == by_name_.end()) return ForwardingProgram::Body(method);
    absl::StatusOr<StructuredGraph> graph = GraphFor(method, named->second);
    lock.lock();
    body = bodies_.try_emplace(&method, std::move(graph)).first;
  }
  if (body->second.ok()) return &*body->second;
  return absl::InvalidArgumentError(
      absl::StrCat("has a replacement that does not fit: ", body->second.status().message()));
}

const Assumption* Substitutions::AssumptionAbout(const Method& method) {
  {
    const std::lock_guard lock(mutex_);
    if (bodies_.contains(&method) || by_name_.contains(method.name)) return nullptr;
  }
  return ForwardingProgram::AssumptionAbout(method);
}

}  // namespace sunda
