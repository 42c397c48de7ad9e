// A compilation's target and code, as text for people.

#ifndef SUNDA_COMPILER_LISTING_H_
#define SUNDA_COMPILER_LISTING_H_

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "compiler/compiler.h"

namespace sunda {

// "ptx", "hsail", "amd64", which has AVX2, or "amd64-avx512".
std::string_view NameOf(const Target& target);
// An error is kInvalidArgument, and lists the names.
absl::StatusOr<Target> TargetNamed(std::string_view name);

// PTX or HSAIL as it is. Machine code is disassembled, and followed by its constants as 32-bit
// words; each line but the first then starts with its offset.
std::string ListCode(const CompilationResult& result, const Target& target);

}  // namespace sunda

#endif  // SUNDA_COMPILER_LISTING_H_
