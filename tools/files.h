// Whole files in and out. An error is kInvalidArgument, and names the file and the cause.

#ifndef SUNDA_TOOLS_FILES_H_
#define SUNDA_TOOLS_FILES_H_

#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace sunda::tools {

absl::StatusOr<std::string> ReadFile(const std::string& path);
absl::Status WriteFile(const std::string& path, std::string_view text);

// `descriptor` is standard output or a duplicate of it, and is closed afterwards.
absl::Status WriteStandardOutput(int descriptor, std::string_view text);

}  // namespace sunda::tools

#endif  // SUNDA_TOOLS_FILES_H_
