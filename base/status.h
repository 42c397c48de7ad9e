// absl::Status, with the two early-return macros that Abseil leaves to its users.

#ifndef SUNDA_BASE_STATUS_H_
#define SUNDA_BASE_STATUS_H_

#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

#define SUNDA_RETURN_IF_ERROR(expression)                                                  \
  do {                                                                                     \
    if (absl::Status sunda_status = (expression); !sunda_status.ok()) return sunda_status; \
  } while (false)

#define SUNDA_PASTE_EXPANDED(a, b) a##b
#define SUNDA_PASTE(a, b) SUNDA_PASTE_EXPANDED(a, b)

// NOLINTBEGIN(bugprone-macro-parentheses): `target` may be a declaration.
#define SUNDA_ASSIGN_OR_RETURN(target, expression)                                              \
  auto SUNDA_PASTE(sunda_or_, __LINE__) = (expression);                                         \
  if (!SUNDA_PASTE(sunda_or_, __LINE__).ok()) return SUNDA_PASTE(sunda_or_, __LINE__).status(); \
  target = *std::move(SUNDA_PASTE(sunda_or_, __LINE__))
// NOLINTEND(bugprone-macro-parentheses)

#endif  // SUNDA_BASE_STATUS_H_
