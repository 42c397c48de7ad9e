// What the phases of one compilation share.

#ifndef SUNDA_PHASES_COMPILATION_H_
#define SUNDA_PHASES_COMPILATION_H_

#include <cstdint>
#include <optional>
#include <span>

#include "graph/capabilities.h"
#include "graph/graph.h"
#include "phases/prologue_builder.h"

namespace sunda {

struct Compilation {
  int dimensions = 0;
  Capabilities capabilities;
  // Whether a thread takes a span of consecutive items, as on the CPU, and not just one.
  bool takes_spans = false;
  bool speculate = true;
  std::span<const uint32_t> constant_arguments;

  PrologueBuilder prologue;
  // The prologue step of a row length, if the kernel relies on each span lying within one row.
  std::optional<uint32_t> row_length;
};

}  // namespace sunda

#endif  // SUNDA_PHASES_COMPILATION_H_
