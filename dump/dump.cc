#include "dump/dump.h"

#include <fnmatch.h>

#include <algorithm>
#include <filesystem>
#include <system_error>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "base/status.h"
#include "compiler/listing.h"
#include "compiler/trace.h"
#include "dump/directory.h"
#include "dump/views.h"

namespace sunda {
namespace dump {
namespace {

// For fnmatch, in which more than `*` is special.
std::vector<std::string> PatternsOf(const std::string& filter) {
  std::vector<std::string> patterns;
  for (const absl::string_view part : absl::StrSplit(filter, ',', absl::SkipWhitespace())) {
    const std::string pattern = absl::StrReplaceAll(absl::StripAsciiWhitespace(part),
                                                    {{"\\", "\\\\"}, {"?", "\\?"}, {"[", "\\["}});
    patterns.insert(patterns.end(), {pattern, "*." + pattern});
  }
  return patterns;
}

bool IsWanted(const Trace& trace, const std::vector<std::string>& patterns) {
  if (patterns.empty()) return true;
  return std::ranges::any_of(trace.Methods(), [&](const Method* method) {
    return std::ranges::any_of(patterns, [&](const std::string& pattern) {
      return fnmatch(pattern.c_str(), method->name.c_str(), 0) == 0;
    });
  });
}

std::vector<std::string> RootsOf(const std::string& source_path) {
  std::vector<std::string> roots = absl::StrSplit(source_path, ':');
  for (std::string& root : roots) {
    std::error_code ignored;
    root = std::filesystem::absolute(root.empty() ? "." : root, ignored).lexically_normal();
  }
  return roots;
}

Report ReportOf(const Trace& trace, const std::vector<std::string>& source_roots) {
  Report report = {.method = trace.method.name,
                   .target = std::string(NameOf(trace.target)),
                   .dimensions = trace.options.dimensions,
                   .refusal = std::string(trace.result->status().message())};
  Places places(report);
  const ItemMaker make_item = AddGraphViews(trace, places, report);
  for (const Trace::Stage& stage : trace.stages) {
    report.views.push_back(ViewOfLir(stage, make_item));
  }
  if (trace.result->ok()) report.views.push_back(ViewOfCode(trace, make_item));
  places.ReadSources(source_roots);
  return report;
}

}  // namespace
}  // namespace dump

absl::StatusOr<Observer> OpenDump(const DumpOptions& options) {
  SUNDA_ASSIGN_OR_RETURN(dump::Directory directory, dump::Directory::Open(options.directory));
  return Observer([directory = std::move(directory), patterns = dump::PatternsOf(options.filter),
                   roots = dump::RootsOf(options.source_path)](const Trace& trace) {
    if (!dump::IsWanted(trace, patterns)) return absl::OkStatus();
    return directory.Add(dump::ReportOf(trace, roots));
  });
}

}  // namespace sunda
