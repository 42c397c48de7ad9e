// What a trial compilation shows of a kernel. Survey.java says what each fact is for.

#ifndef SUNDA_OFFLOAD_JNI_SURVEY_H_
#define SUNDA_OFFLOAD_JNI_SURVEY_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "compiler/compiler.h"
#include "graph/program.h"

namespace sunda::offload {

struct Survey {
  bool uses_transcendentals = false;
  bool stops_at_initializer = false;
  bool walks_objects = false;
  bool allocates = false;
  bool has_loop = false;
  uint64_t operations = 0;
};

// `program` is Java's, or adds to it. `options` have a sample and no profile, so that the answer is
// about all of the code and not about what has run so far. An error is the compiler's refusal.
absl::StatusOr<Survey> TakeSurvey(Program& program, const Method& method, CompileOptions options);

}  // namespace sunda::offload

#endif  // SUNDA_OFFLOAD_JNI_SURVEY_H_
