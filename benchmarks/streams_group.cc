// Whole programs, each under `java` and under `sunda java`.

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "base/external_tool.h"
#include "base/status.h"
#include "benchmarks/groups.h"

namespace sunda::bench {
namespace {

using Words = std::vector<std::string>;

constexpr std::string_view kPlain = "java";
constexpr std::string_view kSunda = "sunda java";
constexpr std::string_view kOverheads[] = {"sequential", "tiny16",  "tiny200", "tiny2000",
                                           "refused",    "records", "strings", "newObjects"};

// The JVM is the one that `sunda java` picks.
absl::StatusOr<std::string> RunProgram(std::string_view launcher, const Words& arguments) {
  Words words = {std::filesystem::absolute("tools/sunda"), "java"};
  if (launcher == kPlain) {
    const char* home = std::getenv("JAVA_HOME");
    words = {home != nullptr && *home != '\0' ? absl::StrCat(home, "/bin/java")
                                              : FindTool("java").value_or("java")};
  }
  words.emplace_back("-cp");
  words.push_back(std::filesystem::absolute("benchmarks/workloads/streams.jar"));
  words.insert(words.end(), arguments.begin(), arguments.end());
  SUNDA_ASSIGN_OR_RETURN(const ToolFolder folder, ToolFolder::Create());
  return folder.Run(std::move(words));
}

// A program that prints lines of a name, milliseconds and a checksum. It is run under both
// launchers in turn when the first time is asked for, and each cell keeps its best.
class Contest {
 public:
  Contest(Words arguments, int rounds) : arguments_(std::move(arguments)), rounds_(rounds) {}

  absl::StatusOr<Seconds> TimeOf(std::string_view row, std::string_view launcher) {
    for (; rounds_ > 0 && status_.ok(); --rounds_) {
      for (const std::string_view each : {kPlain, kSunda}) status_.Update(Run(each));
    }
    SUNDA_RETURN_IF_ERROR(status_);
    const auto found = times_.find({std::string(row), launcher});
    if (found == times_.end()) return absl::InternalError("the program printed no such line");
    return found->second;
  }

 private:
  absl::Status Run(std::string_view launcher) {
    SUNDA_ASSIGN_OR_RETURN(const std::string output, RunProgram(launcher, arguments_));
    for (const auto line : absl::StrSplit(output, '\n', absl::SkipEmpty())) {
      const Words fields = absl::StrSplit(line, ' ', absl::SkipEmpty());
      double milliseconds = 0;
      if (fields.size() != 3 || !absl::SimpleAtod(fields[1], &milliseconds)) {
        return absl::InternalError(absl::StrCat("the program printed: ", line));
      }
      if (checksums_.emplace(fields[0], fields[2]).first->second != fields[2]) {
        return absl::InternalError(absl::StrCat(fields[0], " has another checksum than the JVM's"));
      }
      Seconds& best = times_.try_emplace({fields[0], launcher}, Seconds::max()).first->second;
      best = std::min(best, Seconds(milliseconds / 1e3));
    }
    return absl::OkStatus();
  }

  const Words arguments_;
  int rounds_;
  absl::Status status_;
  std::map<std::string, std::string> checksums_;
  std::map<std::pair<std::string, std::string_view>, Seconds> times_;
};

Table& AddTable(Suite& suite, std::string title, std::string_view unit) {
  return suite.report().Add({.group = "streams",
                             .title = std::move(title),
                             .unit = unit,
                             .columns = {kSunda, kPlain},
                             .ratios = {{"java / sunda java", kSunda, kPlain}}});
}

void AddContest(Suite& suite, Table& table, const std::string& program,
                std::span<const std::string_view> rows) {
  constexpr int kRounds = 3;
  // These programs have only one size.
  if (suite.is_quick()) rows = rows.first(1);
  Words arguments = {program};
  for (const std::string_view row : rows) arguments.emplace_back(row);
  const auto contest = std::make_shared<Contest>(arguments, suite.is_quick() ? 1 : kRounds);
  for (const std::string_view row : rows) {
    for (const std::string_view launcher : table.columns) {
      suite.report().MeasureOnce(table, row, launcher,
                                 [=] { return contest->TimeOf(row, launcher); });
    }
  }
}

}  // namespace

absl::Status AddStreamsGroup(Suite& suite) {
  AddContest(suite,
             AddTable(suite, "Streams.java, unmodified: the best call of each kernel.", "ms"),
             "Streams", suite.kernels());
  AddContest(suite, AddTable(suite, "Streams that cannot gain: a call in the steady state.", "us"),
             "Overheads", kOverheads);

  Table& table = AddTable(suite, "A whole process that does next to nothing.", "ms");
  for (const std::string_view row : {"noStream", "tinyStream", "largeStream"}) {
    for (const std::string_view launcher : table.columns) {
      suite.report().Measure(table, row, launcher, [=]() -> Trial {
        return [=] {
          return Time([=] { return RunProgram(launcher, {"StartUp", std::string(row)}).status(); });
        };
      });
    }
  }
  return absl::OkStatus();
}

}  // namespace sunda::bench
