#include "sunda/failure.h"

#include <string>
#include <vector>

#include "absl/strings/cord.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "sunda/impl/heap_host.h"

namespace sunda::inline v1 {
namespace {

constexpr const char* kPayload = "sunda/failure";
constexpr absl::string_view kSeparator("\0", 1);

}  // namespace

absl::Status ToStatus(const Failure& failure, std::string_view trace) {
  const auto& [code, message, file, line] = failure;
  absl::Status status =
      absl::AbortedError(absl::StrCat(file, ":", line, ": ", message, std::string(trace)));
  const std::string payload = absl::StrCat(static_cast<uint32_t>(code), kSeparator, line,
                                           kSeparator, file, kSeparator, message);
  status.SetPayload(kPayload, absl::Cord(payload));
  return status;
}

std::optional<Failure> FailureOf(const absl::Status& status) {
  const auto payload = status.GetPayload(kPayload);
  if (!payload) return std::nullopt;
  const std::vector<std::string> parts =
      absl::StrSplit(std::string(*payload), absl::MaxSplits(kSeparator, 3));
  uint32_t code = 0;
  int line = 0;
  if (parts.size() != 4 || !absl::SimpleAtoi(parts[0], &code) ||
      !absl::SimpleAtoi(parts[1], &line)) {
    return std::nullopt;
  }
  return Failure{static_cast<ErrorCode>(code), parts[3], parts[2], line};
}

}  // namespace sunda::inline v1
