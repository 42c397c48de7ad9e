// How something outside the compiler, such as dump/dump.h, gets to see a compilation.

#ifndef SUNDA_COMPILER_OBSERVER_H_
#define SUNDA_COMPILER_OBSERVER_H_

#include <functional>

#include "absl/status/status.h"

namespace sunda {

struct Trace;  // In compiler/trace.h.

// Called at the end of each compilation, refused ones too, on the thread that made it. If it gives
// an error, so does the compilation. An empty one costs nothing.
using Observer = std::function<absl::Status(const Trace&)>;

}  // namespace sunda

#endif  // SUNDA_COMPILER_OBSERVER_H_
