// The ways in which the reducer takes something out of a function.

#ifndef SUNDA_TESTS_SIR_EDIT_H_
#define SUNDA_TESTS_SIR_EDIT_H_

#include <cstdint>

#include "tests/sir/trial.h"

namespace sunda::sir {

struct Edit {
  enum How : uint8_t {
    // Each node becomes that value, if it can, and has no effect. An If goes as for that condition,
    // and a Throw returns.
    kZero,
    kOne,
    kFirstInput,
    kSecondInput,
    kThirdInput,
    kDropParameter,  // The one that is the first node. It becomes zero.
    kDropFunction,   // Unless another calls it.
    kDropUnused,     // Arithmetic and Phis, in every function.
  };

  How how;
  const Method* function = nullptr;
  NodeId begin = 0;
  NodeId end = 0;
};

// What can no longer be reached goes too. An error means that the edit leaves no valid program.
absl::StatusOr<Trial> Edited(const Trial& trial, Edit edit);

}  // namespace sunda::sir

#endif  // SUNDA_TESTS_SIR_EDIT_H_
