// Random loop nests over arrays, of the shapes that the loop and lane transformations take and that
// the general programs of random_program.h seldom have.

#ifndef SUNDA_TESTS_SIR_RANDOM_NESTS_H_
#define SUNDA_TESTS_SIR_RANDOM_NESTS_H_

#include <string>

#include "graph/tests/support.h"

namespace sunda::sir {

// A file for Trial::Read, with that many `; run:` lines.
std::string RandomNest(int launches, Random& random);

}  // namespace sunda::sir

#endif  // SUNDA_TESTS_SIR_RANDOM_NESTS_H_
