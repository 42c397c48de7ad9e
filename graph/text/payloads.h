// Reads the operands that make a node's payload, and enters the resume points and reasons that they
// describe in the graph's Origins.

#ifndef SUNDA_GRAPH_TEXT_PAYLOADS_H_
#define SUNDA_GRAPH_TEXT_PAYLOADS_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "graph/origins.h"
#include "graph/text/symbols.h"
#include "graph/text/syntax.h"

namespace sunda::text {

// How many of the statement's first operands belong to its payload.
size_t PayloadLength(const Statement& statement);

// For one function.
class PayloadReader {
 public:
  PayloadReader(const Symbols& symbols, std::string_view file_name, Origins& origins)
      : symbols_(symbols), file_name_(file_name), origins_(origins) {}

  absl::StatusOr<uint64_t> Read(const Statement& statement);
  // Fills in `point`, which Read gave for this FrameState.
  absl::Status Describe(const Statement& statement, uint32_t point, size_t value_count);
  // Checks that every Virtual has its object.
  absl::Status Finish();

 private:
  struct Mentions {
    bool is_described = false;
    const Statement* first_virtual = nullptr;
  };

  absl::Status Fail(std::string_view message) const;
  absl::StatusOr<uint32_t> Number(const std::string& text) const;
  absl::StatusOr<uint8_t> OneOf(std::span<const std::string_view> names, const Atom& atom) const;
  absl::StatusOr<uint64_t> ReadAccess(const Operand& operand) const;
  absl::StatusOr<uint64_t> ReadExit(const Atom& atom);
  absl::StatusOr<uint64_t> ReadResumePoint(const Statement& statement);
  absl::Status ReadObject(const Operand& operand, ResumePoint& point) const;

  const Symbols& symbols_;
  std::string_view file_name_;
  Origins& origins_;
  int line_ = 0;
  absl::flat_hash_map<uint32_t, uint32_t> points_;  // By the number that the text gives them.
  std::vector<Mentions> mentions_;                  // By point.
};

}  // namespace sunda::text

#endif  // SUNDA_GRAPH_TEXT_PAYLOADS_H_
