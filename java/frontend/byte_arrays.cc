#include "java/frontend/byte_arrays.h"

#include "java/frontend/descriptor.h"

namespace sunda::jvm {

ByteArrays::ByteArrays(const StructuredGraph& graph, std::string_view descriptor) : graph_(graph) {
  if (descriptor.find("[B") == std::string_view::npos &&
      descriptor.find("[Z") == std::string_view::npos) {
    return;
  }
  const auto parameters = ParseMethodDescriptor(descriptor).value_or(MethodDescriptor{}).parameters;
  // The Params are the first nodes, and a receiver's comes before those that the descriptor lists.
  auto param = static_cast<NodeId>(graph.method().parameters.size() - parameters.size());
  for (const std::string_view parameter : parameters) Declare(param++, parameter);
}

// What enters a loop has its Phi's type, or is null, so the back edge has nothing to add.
void ByteArrays::CatchUp() {
  for (auto id = static_cast<NodeId>(leaves_.size()); id < graph_.node_count(); ++id) {
    const Node& node = graph_[id];
    uint8_t leaves = 0;
    if (node.op == Op::kLoad) leaves = leaves_[node.in[0]];
    if (node.op == Op::kNewArray && node.class_operand().element == Kind::kI8) leaves = kByte;
    if (node.op == Op::kNewArray && node.class_operand().element == Kind::kBoolean) {
      leaves = kBoolean;
    }
    if (node.op == Op::kPhi) {
      for (const NodeId input : graph_.inputs(id)) leaves |= input < id ? leaves_[input] : 0;
    }
    leaves_.push_back(leaves);
  }
}

void ByteArrays::Declare(NodeId node, std::string_view descriptor) {
  if (!descriptor.ends_with("[B") && !descriptor.ends_with("[Z")) return;
  CatchUp();
  if (node >= leaves_.size() || graph_[node].op == Op::kConstant) return;
  leaves_[node] |= descriptor.ends_with('B') ? kByte : kBoolean;
}

Kind ByteArrays::ElementOf(NodeId array) {
  CatchUp();
  switch (leaves_[array]) {
    case kByte: return Kind::kI8;
    case kBoolean: return Kind::kBoolean;
    default: return Kind::kVoid;
  }
}

}  // namespace sunda::jvm
