// Holds what a call through Sunda did against what the language itself does, as far as Sunda
// promises that they agree. That is bit for bit, with two exceptions.
//
// A launch that threw may have finished higher items. Each element must then be as the reference
// left it either at the throw, or after running all the higher items too.
//
// The last bit of a math function may differ, and later arithmetic can amplify that without
// bound, so no tolerance is right. A difference is put down to that only if all of these hold:
//  - The interpreter, with Sunda's functions, agrees with the call bit for bit.
//  - The interpreter, with the language's functions, agrees with the reference bit for bit.
//  - In that run, the two functions are never further apart than their error bounds allow.

#ifndef SUNDA_HARNESS_CHECK_H_
#define SUNDA_HARNESS_CHECK_H_

#include <cstdint>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "harness/embedding.h"
#include "harness/snapshot.h"

namespace sunda {

struct Verdict {
  enum Agreement : uint8_t { kSame, kSameButForLastBits, kDifferent };

  Agreement agreement = kSame;
  std::string difference;                   // Empty if kSame.
  std::optional<ExceptionImage> exception;  // The reference's.
};

struct CheckOptions {
  // Gives each run a fresh copy of the program, which a method that writes static fields needs
  // unless `before` is a checkpoint. A static field in which two such copies differ, as one that
  // holds the time does, is not compared.
  bool reload = false;
};

// `before` holds the call's arguments, and `after` was captured when it ended. As much is compared
// as that holds.
absl::StatusOr<Verdict> CheckCall(Embedding& embedding, const Method& method, Range range,
                                  const Snapshot& before, const Snapshot& after,
                                  CheckOptions options = {});

}  // namespace sunda

#endif  // SUNDA_HARNESS_CHECK_H_
