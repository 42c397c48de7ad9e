#include "benchmarks/peers/sass.h"

#include <algorithm>
#include <charconv>
#include <map>
#include <span>
#include <tuple>
#include <vector>

#include "absl/strings/str_split.h"
#include "base/external_tool.h"
#include "base/status.h"

namespace sunda::bench {
namespace {

constexpr std::string_view kToolkitBin = SUNDA_CUDA_BIN;

// What lies between the first `open` and the next `close`.
std::string_view Between(std::string_view text, std::string_view open, std::string_view close) {
  const size_t found = text.find(open);
  if (found == std::string_view::npos) return {};
  text.remove_prefix(found + open.size());
  return text.substr(0, text.find(close));
}

absl::StatusOr<int> NumberAfter(std::string_view text, std::string_view prefix) {
  const std::string_view digits = Between(text, prefix, " ");
  int number = 0;
  if (std::from_chars(digits.begin(), digits.end(), number).ec == std::errc()) return number;
  return absl::InternalError("ptxas printed: " + std::string(text));
}

struct Instruction {
  std::string opcode;
  bool is_conditional = false;
  std::optional<size_t> target;  // Of a branch.
};

// An instruction is a line like "/*0070*/ @P0 BRA P1, `(.L_x_3) ;", and a label one like ".L_x_3:".
std::vector<Instruction> Parse(std::string_view listing) {
  std::vector<Instruction> code;
  std::map<std::string_view, size_t> labels;
  std::map<size_t, std::string_view> branches;
  const std::vector<std::string> lines = absl::StrSplit(std::string(listing), '\n');
  for (const std::string_view line : lines) {
    if (line.ends_with(':')) labels[line.substr(0, line.size() - 1)] = code.size();
    const std::string text(Between(line, "*/", ";"));
    const std::vector<std::string> words = absl::StrSplit(text, ' ', absl::SkipEmpty());
    if (words.empty()) continue;
    const bool has_guard = words[0].starts_with('@');
    Instruction instruction = {words[has_guard ? 1 : 0], has_guard};
    if (instruction.opcode.starts_with("BRA")) {
      instruction.is_conditional = words.size() > 2;
      branches[code.size()] = Between(line, "`(", ")");
    }
    code.push_back(instruction);
  }
  for (const auto& [at, label] : branches) code[at].target = labels.at(label);
  return code;
}

struct Path {
  int marks = 0;
  int fused = 0;
  int length = 0;

  auto commonness() const { return std::tuple(marks, fused, -length); }
};

void KeepCommoner(std::optional<Path>& best, const Path& path) {
  if (!best || path.commonness() > best->commonness()) best = path;
}

// From `first` by forward edges, to a branch back there or, if it is no loop, to an EXIT.
std::optional<Path> CommonPath(std::span<const Instruction> code, size_t first, bool is_loop,
                               std::string_view mark) {
  std::vector<std::optional<Path>> reaching(code.size() + 1);
  reaching[first] = Path();
  std::optional<Path> whole;
  for (size_t at = first; at < code.size(); ++at) {
    if (!reaching[at]) continue;
    const auto& [opcode, is_conditional, target] = code[at];
    Path path = *reaching[at];
    path.marks += opcode.starts_with(mark) ? 1 : 0;
    path.fused += opcode.starts_with("FFMA") || opcode.starts_with("DFMA") ? 1 : 0;
    ++path.length;
    if (is_loop ? target == first : opcode == "EXIT") KeepCommoner(whole, path);
    if (target > at) KeepCommoner(reaching[*target], path);
    const bool leaves = target || opcode == "EXIT" || opcode.starts_with("CALL");
    if (!opcode.starts_with("ATOM") && (is_conditional || !leaves)) {
      KeepCommoner(reaching[at + 1], path);
    }
  }
  return whole;
}

}  // namespace

absl::Status CheckSassTools() {
  if (kToolkitBin.empty()) return absl::UnavailableError("Sunda was built with no CUDA toolkit");
  return FindTool("nvdisasm") ? absl::OkStatus()
                              : absl::UnavailableError("nvdisasm is not on PATH");
}

absl::StatusOr<Sass> AssembleSass(std::string_view ptx, std::string_view entry) {
  SUNDA_RETURN_IF_ERROR(CheckSassTools());
  SUNDA_ASSIGN_OR_RETURN(const ToolFolder folder, ToolFolder::Create());
  SUNDA_RETURN_IF_ERROR(folder.Write("kernel.ptx", ptx));
  SUNDA_ASSIGN_OR_RETURN(
      const std::string report,
      folder.Run({std::string(kToolkitBin) + "/ptxas", "--verbose", "--gpu-name=sm_90",
                  "--entry=" + std::string(entry), "--output-file=kernel.cubin", "kernel.ptx"}));
  Sass sass;
  SUNDA_ASSIGN_OR_RETURN(sass.registers, NumberAfter(report, "Used "));
  SUNDA_ASSIGN_OR_RETURN(sass.spilled_bytes, NumberAfter(report, "stack frame, "));
  SUNDA_ASSIGN_OR_RETURN(sass.listing,
                         folder.Run({*FindTool("nvdisasm"), "--print-code", "kernel.cubin"}));
  return sass;
}

std::optional<double> InstructionsPerTrip(std::string_view listing, const TripMark& mark) {
  const std::vector<Instruction> code = Parse(listing);
  std::optional<Path> hot;
  std::optional<size_t> last_header;  // A loop that starts at or before it is not innermost.
  for (size_t at = 0; at < code.size(); ++at) {
    const std::optional<size_t> header = code[at].target;
    if (!header || header > at || header <= last_header) continue;
    const std::optional<Path> path = CommonPath(code, *header, /*is_loop=*/true, mark.opcode);
    if (!path || path->marks == 0) continue;
    last_header = header;
    KeepCommoner(hot, *path);
  }
  if (!hot) hot = CommonPath(code, 0, /*is_loop=*/false, mark.opcode);
  if (!hot || hot->marks == 0 || hot->marks % mark.per_trip != 0) return std::nullopt;
  return static_cast<double>(hot->length) * mark.per_trip / hot->marks;
}

}  // namespace sunda::bench
