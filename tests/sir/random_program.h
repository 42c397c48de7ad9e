// Makes up a kernel, and launches of it, from a seed.
//
// It has nested branches and loops, with breaks, continues and early returns out of any depth, and
// up to forty variables of every type. Each program has its own share of: objects and arrays that
// it allocates, links and lets escape; virtual and recursive calls; traps and exceptions, caught or
// not; atomics; items that leave the device; the forms that the compiler's rules look for, and near
// misses of them; bounds that a value just reaches; and more live values than there are registers.
//
// Its loops are bounded, and its items independent: each writes only its own few elements of the
// "owned" arrays and the objects that only it can reach, and reads those and anything "shared".
// Arrays of one role may be the same array. All items may add to some counters, which none reads.

#ifndef SUNDA_TESTS_SIR_RANDOM_PROGRAM_H_
#define SUNDA_TESTS_SIR_RANDOM_PROGRAM_H_

#include <cstdint>

#include "tests/sir/trial.h"

namespace sunda::sir {

// It has at most about `max_statements` statements.
absl::StatusOr<Trial> MakeRandomProgram(uint64_t seed, int max_statements, int launches);

}  // namespace sunda::sir

#endif  // SUNDA_TESTS_SIR_RANDOM_PROGRAM_H_
