#include "runtime/snippet_graphs.h"

#include <array>
#include <iterator>
#include <memory>

#include "graph/builder.h"
#include "snippets/snippets.h"

namespace sunda {
namespace {

struct Snippet {
  Snippet(Op op, Type type) {
    const bool is_binary = InfoOf(op).signature == Signature::kFloat2;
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

// By op, then by whether the type is f64.
using SnippetTable = std::array<std::array<std::unique_ptr<Snippet>, 2>, std::size(kOpTable)>;

const SnippetTable* BuildSnippets() {
  auto* table = new SnippetTable;
  for (size_t index = 0; index < table->size(); ++index) {
    const auto op = static_cast<Op>(index);
    if (!Has(op, kSnippet)) continue;
    (*table)[index][1] = std::make_unique<Snippet>(op, Type::kF64);
    if (InfoOf(op).signature != Signature::kDouble1) {
      (*table)[index][0] = std::make_unique<Snippet>(op, Type::kF32);
    }
  }
  return table;
}

}  // namespace

const StructuredGraph& SnippetGraph(Op op, Type type) {
  // Never destroyed: other threads may still be interpreting when the process exits.
  static const SnippetTable* const table = BuildSnippets();
  return (*table)[static_cast<size_t>(op)][type == Type::kF64 ? 1 : 0]->graph;
}

}  // namespace sunda
