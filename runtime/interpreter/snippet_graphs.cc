#include "runtime/interpreter/snippet_graphs.h"

#include <array>
#include <iterator>
#include <mutex>
#include <optional>

#include "graph/builder.h"
#include "snippets/snippets.h"

namespace sunda {
namespace {

struct Snippet {
  Snippet(Op op, Type type) {
    const bool is_binary = InfoOf(op).signature != Signature::kDouble1;
    method.name = InfoOf(op).name;
    method.result = {KindOf(type)};
    method.parameters.assign(is_binary ? 2 : 1, method.result);
    Builder b(method);
    const NodeId x = b.Param(0);
    const NodeId y = is_binary ? b.Param(1) : kNoNode;
    b.Return(ExpandSnippet(b, op, x, y, /*speculate=*/false).value);
    graph = b.Finish();
  }

  Method method;
  StructuredGraph graph;
};

struct Slot {
  std::once_flag is_built;
  std::optional<Snippet> snippet;
};

// By op, then by whether the type is f64.
using SnippetTable = std::array<std::array<Slot, 2>, std::size(kOpTable)>;

}  // namespace

const StructuredGraph& SnippetGraph(Op op, Type type) {
  // Never destroyed: other threads may still be interpreting when the process exits.
  static auto* const table = new SnippetTable;
  Slot& slot = (*table)[static_cast<size_t>(op)][type == Type::kF64 ? 1 : 0];
  std::call_once(slot.is_built, [&] { slot.snippet.emplace(op, type); });
  return slot.snippet->graph;
}

}  // namespace sunda
