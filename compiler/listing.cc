#include "compiler/listing.h"

#include <algorithm>
#include <cstdint>
#include <iterator>

#include "absl/strings/str_format.h"
#include "backends/amd64/emit/encoder.h"

namespace sunda {
namespace {

struct NamedTarget {
  std::string_view name;
  Target target;
};

constexpr NamedTarget kTargets[] = {
    {"ptx", {Architecture::kPtx}},
    {"hsail", {Architecture::kHsail}},
    {"amd64", {.architecture = Architecture::kAmd64, .level = amd64::Level::kAvx2}},
    {"amd64-avx512", {.architecture = Architecture::kAmd64, .level = amd64::Level::kAvx512}},
};

}  // namespace

std::string_view NameOf(const Target& target) {
  return std::ranges::find_if(kTargets,
                              [&](const NamedTarget& named) {
                                return named.target.architecture == target.architecture &&
                                       (target.architecture != Architecture::kAmd64 ||
                                        named.target.level == target.level);
                              })
      ->name;
}

absl::StatusOr<Target> TargetNamed(std::string_view name) {
  const auto* const found = std::ranges::find(kTargets, name, &NamedTarget::name);
  if (found != std::end(kTargets)) return found->target;
  return absl::InvalidArgumentError(absl::StrFormat(
      "unknown target '%s'; the targets are ptx, hsail, amd64 and amd64-avx512", name));
}

std::string ListCode(const CompilationResult& result, const Target& target) {
  if (target.architecture != Architecture::kAmd64) return result.code;
  constexpr size_t kLineBytes = 32;
  const std::string_view code = result.code;
  std::string text = result.entry + ":\n";
  text += amd64::Disassemble(code.substr(0, result.instruction_bytes));
  const size_t alignment = amd64::InstructionSetOf(target.level).vector_bytes;
  const size_t first = (result.instruction_bytes + alignment - 1) / alignment * alignment;
  for (size_t line = first; line < code.size(); line += kLineBytes) {
    absl::StrAppendFormat(&text, "%#06x:\t.long", line);
    for (size_t at = line; at < std::min(line + kLineBytes, code.size()); at += sizeof(uint32_t)) {
      uint32_t word = 0;
      code.copy(reinterpret_cast<char*>(&word), sizeof word, at);
      absl::StrAppendFormat(&text, "%s0x%08x", at == line ? "\t" : ", ", word);
    }
    text += '\n';
  }
  return text;
}

}  // namespace sunda
