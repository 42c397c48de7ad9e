// Says which part of the final code came from where.

#ifndef SUNDA_LIR_EMIT_CODE_MARK_H_
#define SUNDA_LIR_EMIT_CODE_MARK_H_

#include <cstddef>
#include <vector>

#include "graph/origins.h"

namespace sunda::lir {

// The bytes from `offset` up to the next mark were made for an instruction with this position.
struct CodeMark {
  size_t offset;
  PositionId position;
};

// In order of offset, from the first instruction to the end of the last. An emitter fills one only
// if it is given one.
using CodeMarks = std::vector<CodeMark>;

}  // namespace sunda::lir

#endif  // SUNDA_LIR_EMIT_CODE_MARK_H_
