// The record of one compilation, which is kept only for an Observer.
//
// Phases do not say which node became which. But each hands a node's position on to whatever it
// makes of that node, and so do lowering, register allocation and emission. So after each phase
// every node gets a tag: a copy of its position that no other node has. The position of a node in
// the next graph, or of an instruction, then names the node that it came from.

#ifndef SUNDA_COMPILER_TRACE_H_
#define SUNDA_COMPILER_TRACE_H_

#include <chrono>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "compiler/compiler.h"
#include "graph/graph.h"
#include "graph/program.h"
#include "lir/emit/code_mark.h"
#include "lir/lir.h"

namespace sunda {

struct Trace {
  struct Phase {
    std::string name;
    std::chrono::nanoseconds time;
    StructuredGraph graph;  // As the phase left it, with the tags of the one before.
    PositionId first_tag;

    // The node of this graph that has the tag, or kNoNode.
    NodeId NodeTagged(PositionId tag) const {
      return tag >= first_tag && tag - first_tag < graph.node_count() ? tag - first_tag : kNoNode;
    }
  };

  struct Stage {
    std::string name;
    std::chrono::nanoseconds time;
    lir::Function function;
  };

  // Forgets an attempt that did not count.
  void Restart() {
    phases.clear();
    stages.clear();
  }
  // Records the graph, and then tags its nodes.
  void AddPhase(std::string_view name, std::chrono::nanoseconds time, StructuredGraph& graph);
  // `function` is null for a stage that gave none, as the last does.
  void AddStage(std::string_view name, std::chrono::nanoseconds time,
                const lir::Function* function);
  // The method, and those that were inlined.
  std::set<const Method*> Methods() const;

  Program& program;
  const Method& method;
  const Target& target;
  const CompileOptions& options;

  std::vector<Phase> phases;
  std::vector<Stage> stages;
  PhaseTime emission;
  lir::CodeMarks marks;
  const absl::StatusOr<CompilationResult>* result = nullptr;
};

}  // namespace sunda

#endif  // SUNDA_COMPILER_TRACE_H_
