#include "dump/dump.h"

namespace sunda {

absl::StatusOr<Observer> OpenDump(const DumpOptions& options) {
  return absl::InvalidArgumentError("cannot write " + options.directory +
                                    ": this build has no writer for dumps");
}

}  // namespace sunda
