#include "graph/origins.h"

#include <string>

namespace sunda {

std::string Origins::Describe(PositionId position) const {
  if (position == kNoPosition) return "(unknown position)";
  const auto& [method, line, caller] = positions[position];
  if (method->source_file.empty()) return method->name;
  return line == 0 ? method->source_file : method->source_file + ":" + std::to_string(line);
}

std::string Origins::DescribeCallers(PositionId position) const {
  std::string text;
  while (position != kNoPosition && (position = positions[position].caller) != kNoPosition) {
    const Position& caller = positions[position];
    if (caller.line == 0 && caller.method->source_file.empty()) continue;  // Generated code.
    text += "\n  inlined from " + caller.method->name + " (" + Describe(position) + ")";
  }
  return text;
}

}  // namespace sunda
