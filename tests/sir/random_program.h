// Makes up a kernel, and launches of it, from a seed.
//
// It has nested branches and loops, with breaks, continues and early returns out of any depth,
// calls, caught and uncaught traps, and up to forty variables of every type. Its loops are bounded,
// and its items independent: each writes only its own few elements of the "owned" arrays, and reads
// those and any element of the "shared" ones. Arrays of one role may be the same array.

#ifndef SUNDA_TESTS_SIR_RANDOM_PROGRAM_H_
#define SUNDA_TESTS_SIR_RANDOM_PROGRAM_H_

#include <cstdint>
#include <string>
#include <vector>

namespace sunda {

struct RandomProgram {
  std::string source;
  std::vector<std::string> invocations;  // As tests/sir/invocation.h spells them.
};

// It has at most about `max_statements` statements.
RandomProgram MakeRandomProgram(uint64_t seed, int max_statements);

}  // namespace sunda

#endif  // SUNDA_TESTS_SIR_RANDOM_PROGRAM_H_
