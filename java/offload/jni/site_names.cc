#include "java/offload/jni/site_names.h"

#include <algorithm>
#include <vector>

#include "absl/strings/str_cat.h"

namespace sunda::offload {
namespace {

using java::JavaMethod;

// The methods of the interfaces in java.util.function, and of Sunda's own.
bool IsFunctional(const JavaMethod& method) {
  const std::string& name = method.simple_name;
  return !method.Has(jvm::kAccStatic) &&
         (name.starts_with("apply") || name == "accept" || name == "test" || name == "compare");
}

// A lambda's class may also box and unbox, which are calls of the JDK.
const Method* OwnCalleeOf(java::JavaProgram& program, const Method& method) {
  const StructuredGraph* body = program.Body(method).value_or(nullptr);
  for (NodeId id = 0; body != nullptr && id < body->node_count(); ++id) {
    const Node& node = (*body)[id];
    const bool is_call = node.op == Op::kCall || node.op == Op::kCallVirtual;
    if (is_call && !java::AsJava(node.method()).holder->is_jdk) return &node.method();
  }
  return nullptr;
}

}  // namespace

std::string Locate(java::JavaProgram& program, const Method& method) {
  const StructuredGraph* body = program.Body(method).value_or(nullptr);
  if (body == nullptr || method.source_file.empty()) return method.name;
  const std::vector<Position>& positions = body->origins().positions;
  const auto first = std::ranges::find_if(positions, &Position::line);
  if (first == positions.end()) return method.name;
  return absl::StrCat(method.name, " (", method.source_file, ":", first->line, ")");
}

std::optional<std::string> LocateLambda(java::JavaProgram& program, const java::JavaClass& type) {
  // The class has objects, so it is linked.
  for (const JavaMethod& method : program.symbols().MembersOf(type)->methods) {
    if (!IsFunctional(method)) continue;
    const Method* own = type.is_hidden() ? OwnCalleeOf(program, method) : &method;
    if (own != nullptr && !java::AsJava(*own).Has(jvm::kAccAbstract)) return Locate(program, *own);
  }
  return std::nullopt;
}

}  // namespace sunda::offload
