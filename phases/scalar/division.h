// Integer division in terms that every target can run: without a divisor of 0 or -1, which trap on
// some, and without a division at all where the divisor is known before the launch.

#ifndef SUNDA_PHASES_SCALAR_DIVISION_H_
#define SUNDA_PHASES_SCALAR_DIVISION_H_

#include "graph/builder.h"
#include "graph/capabilities.h"

namespace sunda {

// `op` is Div or Rem. If the divisor is launch-invariant, so is the arithmetic that inverts it.
NodeId ExpandDivision(Builder& b, Op op, NodeId x, NodeId divisor, bool divisor_is_invariant,
                      const Capabilities& capabilities);

}  // namespace sunda

#endif  // SUNDA_PHASES_SCALAR_DIVISION_H_
