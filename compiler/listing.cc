#include "compiler/listing.h"

#include <algorithm>
#include <cstdint>
#include <iterator>

#include "absl/strings/str_format.h"
#include "backends/amd64/encoder.h"

namespace sunda {
namespace {

constexpr std::string_view kArchitectureNames[] = {"ptx", "hsail", "amd64"};

}  // namespace

std::string_view NameOf(Architecture architecture) {
  return kArchitectureNames[static_cast<int>(architecture)];
}

absl::StatusOr<Architecture> ArchitectureNamed(std::string_view name) {
  const auto* const found = std::ranges::find(kArchitectureNames, name);
  if (found != std::end(kArchitectureNames)) {
    return static_cast<Architecture>(found - kArchitectureNames);
  }
  return absl::InvalidArgumentError(
      absl::StrFormat("unknown target '%s'; the targets are ptx, hsail and amd64", name));
}

std::string ListCode(const CompilationResult& result, Architecture architecture) {
  if (architecture != Architecture::kAmd64) return result.code;
  constexpr size_t kLineBytes = 32;
  const std::string_view code = result.code;
  std::string text = result.entry + ":\n";
  text += amd64::Disassemble(code.substr(0, result.instruction_bytes));
  const size_t first = (result.instruction_bytes + kLineBytes - 1) / kLineBytes * kLineBytes;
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
