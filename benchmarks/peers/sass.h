// What ptxas makes of a kernel's PTX, as far as that can be judged without running it.

#ifndef SUNDA_BENCHMARKS_PEERS_SASS_H_
#define SUNDA_BENCHMARKS_PEERS_SASS_H_

#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace sunda::bench {

struct Sass {
  int registers = 0;
  int spilled_bytes = 0;
  std::string listing;  // nvdisasm's.
};

// kUnavailable without the toolkit's ptxas, or without nvdisasm on PATH.
absl::Status CheckSassTools();
// For sm_90.
absl::StatusOr<Sass> AssembleSass(std::string_view ptx, std::string_view entry);

// Tells how far a loop is unrolled: one trip of the source's hot loop, or one item if there is no
// loop, has `per_trip` instructions whose opcode starts with `opcode`, whoever compiled it.
struct TripMark {
  std::string_view opcode;
  int per_trip = 1;
};

// The instructions on the common path of the hot loop, divided by the trips that it covers.
//
// The hot loop is the innermost one with marks, or of several the one with the most; failing that
// it is the whole kernel. The common path makes no call, which is how ptxas reaches its slow paths,
// and no atomic update, which is how an item leaves. Of such paths it has the most marks; then the
// most fused multiply-adds, so that it skips no math function; and then the fewest instructions.
// Gives nothing if no path has a whole number of trips, which shows that the mark is wrong.
std::optional<double> InstructionsPerTrip(std::string_view listing, const TripMark& mark);

}  // namespace sunda::bench

#endif  // SUNDA_BENCHMARKS_PEERS_SASS_H_
