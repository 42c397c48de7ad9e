// Checks what an embedder passes to an ExternalMethod. Errors are kInvalidArgument.

#ifndef SUNDA_RUNTIME_LAUNCH_ARGUMENTS_H_
#define SUNDA_RUNTIME_LAUNCH_ARGUMENTS_H_

#include <cstdint>
#include <span>

#include "abi/prologue.h"
#include "absl/status/statusor.h"
#include "runtime/host.h"

namespace sunda {

absl::Status CheckArguments(const Method& method, int dimensions, std::span<const Value> arguments,
                            Host& host);

absl::StatusOr<uint64_t> CountItems(const Method& method, int dimensions, const Extent& extent);

}  // namespace sunda

#endif  // SUNDA_RUNTIME_LAUNCH_ARGUMENTS_H_
