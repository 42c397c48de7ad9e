// A file of shapes.h, parsed, compiled and run under the meter.

#ifndef SUNDA_TESTS_LIMITS_SUBJECT_H_
#define SUNDA_TESTS_LIMITS_SUBJECT_H_

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "compiler/compiler.h"
#include "graph/text.h"
#include "tests/limits/meter.h"

namespace sunda {

inline constexpr std::pair<std::string_view, Architecture> kArchitectures[] = {
    {"PTX", Architecture::kPtx}, {"HSAIL", Architecture::kHsail}, {"amd64", Architecture::kAmd64}};

class Subject {
 public:
  explicit Subject(const std::string& text);

  Usage parsing() const { return parsing_; }

  // The error may be the parser's.
  absl::StatusOr<CompilationResult> Compile(Architecture architecture, Usage& usage);
  // What it leaves in `out`.
  absl::StatusOr<std::vector<int32_t>> Run(std::string_view device);

 private:
  absl::StatusOr<std::unique_ptr<TextProgram>> program_;
  Usage parsing_;
};

}  // namespace sunda

#endif  // SUNDA_TESTS_LIMITS_SUBJECT_H_
