// Prints how the time and memory of compiling grow, and what a refusal costs. Fails if they grow
// much faster than the input, or if a refusal is dear. Arguments, if any, name the rows.

#include <algorithm>
#include <cstdio>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_format.h"
#include "tests/limits/shapes.h"
#include "tests/limits/subject.h"

namespace sunda {
namespace {

constexpr int kSizes[] = {1000, 10'000, 100'000};
// For a hundred times the nodes. Caches alone account for some of what is over 100.
constexpr double kMaxGrowth = 400;
constexpr Usage kMaxRefusal = {1, int64_t{1} << 30};

struct Worst {
  Usage usage;
  std::string slowest_step;
  absl::Status status;
};

// Of the three targets, each at the best of three runs.
Worst CompileForEach(Subject& subject) {
  Worst worst;
  for (const auto& [name, architecture] : kArchitectures) {
    Usage best = {1e9};
    absl::StatusOr<CompilationResult> result;
    for (int run = 0; run < 3 && (run == 0 || best.seconds < 1); ++run) {
      Usage usage;
      result = subject.Compile(architecture, usage);
      if (usage.seconds < best.seconds) best = usage;
    }
    worst.status.Update(result.status());
    worst.usage.peak_bytes = std::max(worst.usage.peak_bytes, best.peak_bytes);
    if (best.seconds < worst.usage.seconds) continue;
    worst.usage.seconds = best.seconds;
    if (!result.ok()) continue;
    worst.slowest_step = absl::StrFormat(
        "%s, %s", std::string(name),
        std::string(std::ranges::max(result->phase_times, {}, &PhaseTime::time).name));
  }
  return worst;
}

std::string Cell(const Usage& usage) {
  return absl::StrFormat("%.3g ms, %.3g MB", usage.seconds * 1e3,
                         static_cast<double>(usage.peak_bytes) / 1e6);
}

bool GrowsLinearly(const Shape& shape) {
  absl::PrintF("| %s |", std::string(shape.name));
  std::vector<Worst> sizes;
  Usage parsing;
  for (const int nodes : kSizes) {
    Subject subject(shape.write(nodes));
    parsing = subject.parsing();
    const Worst& worst = sizes.emplace_back(CompileForEach(subject));
    absl::PrintF(" %s |", worst.status.ok() ? Cell(worst.usage) : worst.status.ToString());
  }
  absl::PrintF(" %s | %s |\n", sizes.back().slowest_step, Cell(parsing));
  const Usage small = sizes.front().usage;
  const Usage large = sizes.back().usage;
  return sizes.back().status.ok() && large.seconds <= kMaxGrowth * small.seconds &&
         static_cast<double>(large.peak_bytes) <=
             kMaxGrowth * static_cast<double>(small.peak_bytes);
}

bool IsRefusedCheaply(const Excess& excess) {
  Subject subject(excess.write());
  const Worst worst = CompileForEach(subject);
  absl::PrintF("| %s | %s | %s | %s |\n", std::string(excess.name), Cell(subject.parsing()),
               Cell(worst.usage), std::string(worst.status.message()));
  return !worst.status.ok() &&
         subject.parsing().seconds + worst.usage.seconds < kMaxRefusal.seconds &&
         subject.parsing().peak_bytes + worst.usage.peak_bytes < kMaxRefusal.peak_bytes;
}

int Main(std::span<char*> wanted) {
  std::string failed;
  const auto check_each = [&](auto rows, auto passes) {
    for (const auto& row : rows) {
      if (!wanted.empty() && std::ranges::count(wanted, row.name) == 0) continue;
      if (!passes(row)) failed += " " + std::string(row.name);
      std::fflush(stdout);
    }
  };
  absl::PrintF("| Shape | 1,000 nodes | 10,000 | 100,000 | Slowest there | Parsing that |\n");
  absl::PrintF("| --- | --- | --- | --- | --- | --- |\n");
  check_each(Shapes(), GrowsLinearly);
  absl::PrintF("\n| Excess | Parsing | Compiling | Refusal |\n| --- | --- | --- | --- |\n");
  check_each(Excesses(), IsRefusedCheaply);
  if (!failed.empty()) absl::FPrintF(stderr, "missed the target:%s\n", failed);
  return failed.empty() ? 0 : 1;
}

}  // namespace
}  // namespace sunda

int main(int argc, char** argv) { return sunda::Main({argv + 1, argv + argc}); }
