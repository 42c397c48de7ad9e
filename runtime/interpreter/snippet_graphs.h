// The snippets as functions, for the interpreter to call.

#ifndef SUNDA_RUNTIME_INTERPRETER_SNIPPET_GRAPHS_H_
#define SUNDA_RUNTIME_INTERPRETER_SNIPPET_GRAPHS_H_

#include "graph/graph.h"

namespace sunda {

// The general form of a snippet op on `type`, with a parameter for each input. Built once.
const StructuredGraph& SnippetGraph(Op op, Type type);

}  // namespace sunda

#endif  // SUNDA_RUNTIME_INTERPRETER_SNIPPET_GRAPHS_H_
