// Whole programs, each under `java` and under `sunda java`.

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <functional>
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
constexpr std::string_view kPlainBest = "Best, java";
constexpr std::string_view kSundaBest = "Best, sunda java";
constexpr std::string_view kReductions[] = {"dot", "largest", "countIf", "series", "sharedBins"};
constexpr std::string_view kLongCall[] = {"oneLongCall"};
constexpr std::string_view kHardStreams[] = {"earlyMatch", "logLookup", "rareExp", "rowsExp",
                                             "growing",    "dirty",     "garbage", "blocking"};
constexpr std::string_view kOverheads[] = {"sequential", "tiny16",  "tiny200", "tiny2000",
                                           "refused",    "records", "strings", "newObjects"};

// The JVM is the one that `sunda java` picks.
Words CommandOf(std::string_view launcher) {
  if (launcher == kSunda) return {std::filesystem::absolute("tools/sunda"), "java"};
  return {JavaCommand().value()};  // This process has started a JVM from there.
}

void Append(Words& words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
}

absl::StatusOr<std::string> RunProgram(std::string_view launcher, const Words& arguments) {
  Words words = CommandOf(launcher);
  Append(words, {"-cp", std::filesystem::absolute("benchmarks/workloads/streams.jar")});
  Append(words, arguments);
  SUNDA_ASSIGN_OR_RETURN(const ToolFolder folder, ToolFolder::Create());
  return folder.Run(std::move(words));
}

// A line that a program prints.
struct Timing {
  std::string row;
  Seconds time;
  std::string checksum;
};

absl::StatusOr<std::vector<Timing>> TimingsOf(std::string_view launcher, const Words& arguments) {
  SUNDA_ASSIGN_OR_RETURN(const std::string output, RunProgram(launcher, arguments));
  std::vector<Timing> timings;
  for (const auto line : absl::StrSplit(output, '\n', absl::SkipEmpty())) {
    const Words fields = absl::StrSplit(line, ' ', absl::SkipEmpty());
    double milliseconds = 0;
    if (fields.size() != 3 || !absl::SimpleAtod(fields[1], &milliseconds)) {
      return absl::InternalError(absl::StrCat("the program printed: ", line));
    }
    timings.push_back({fields[0], Seconds(milliseconds / 1e3), fields[2]});
  }
  if (timings.empty()) return absl::InternalError("the program printed nothing");
  return timings;
}

// What one round adds to a table: timings, each with its column.
using Cells = std::vector<std::pair<std::string_view, Timing>>;
using Round = std::function<absl::StatusOr<Cells>()>;
using Summary = Seconds (*)(std::span<Seconds>);

Seconds Median(std::span<Seconds> times) {
  std::ranges::sort(times);
  return times[times.size() / 2];
}

// The ratio of two of these is the mean of each round's own ratio.
Seconds GeometricMean(std::span<Seconds> times) {
  double sum = 0;
  for (const Seconds time : times) sum += std::log(time.count());
  return Seconds(std::exp(sum / static_cast<double>(times.size())));
}

// Each launcher gets a process for this stream alone, which thus pays for loading and compiling.
Round InOwnProcesses(std::string_view row) {
  return [=]() -> absl::StatusOr<Cells> {
    Cells cells;
    for (const std::string_view launcher : {kPlain, kSunda}) {
      SUNDA_ASSIGN_OR_RETURN(const std::vector<Timing> calls,
                             TimingsOf(launcher, {"Streams", std::string(row)}));
      Timing all = calls.front();
      for (const Timing& call : std::span(calls).subspan(1)) all.time += call.time;
      cells.emplace_back(launcher, all);
      cells.emplace_back(launcher == kPlain ? kPlainBest : kSundaBest,
                         std::ranges::min(calls, {}, &Timing::time));
    }
    return cells;
  };
}

Round TakingTurns(int turns, const Words& rows) {
  Words arguments = {"-XX:TieredStopAtLevel=1", "Turns", absl::StrCat(turns)};
  Append(arguments, rows);
  for (const std::string_view launcher : {kPlain, kSunda}) {
    arguments.emplace_back("--");
    Append(arguments, CommandOf(launcher));
    // A heap that is still growing is no steady state: its page faults can triple a call's time.
    Append(arguments, {"-Xms512m", "-Xmx512m", "-XX:+AlwaysPreTouch"});
  }
  return [=]() -> absl::StatusOr<Cells> {
    SUNDA_ASSIGN_OR_RETURN(const std::vector<Timing> timings, TimingsOf(kPlain, arguments));
    Cells cells;
    for (const Timing& each : timings)
      cells.emplace_back(cells.size() % 2 == 0 ? kPlain : kSunda, each);
    return cells;
  };
}

// Plays all its rounds when the first time is asked for.
class Contest {
 public:
  Contest(Round round, int rounds, Summary summary)
      : round_(std::move(round)), rounds_(rounds), summary_(summary) {}

  absl::StatusOr<Seconds> TimeOf(std::string_view row, std::string_view column) {
    for (; rounds_ > 0 && status_.ok(); --rounds_) status_ = Play();
    SUNDA_RETURN_IF_ERROR(status_);
    const auto found = times_.find({std::string(row), column});
    if (found == times_.end()) return absl::InternalError("the program printed no such line");
    return summary_(found->second);
  }

 private:
  absl::Status Play() {
    SUNDA_ASSIGN_OR_RETURN(const Cells cells, round_());
    std::map<std::string, std::string> checksums;
    for (const auto& [column, timing] : cells) {
      if (checksums.emplace(timing.row, timing.checksum).first->second != timing.checksum) {
        return absl::InternalError(
            absl::StrCat(timing.row, " has another checksum than the JVM's"));
      }
      times_[{timing.row, column}].push_back(timing.time);
    }
    return absl::OkStatus();
  }

  const Round round_;
  int rounds_;
  const Summary summary_;
  absl::Status status_;
  std::map<std::pair<std::string, std::string_view>, std::vector<Seconds>> times_;
};

Table& AddTable(Suite& suite, std::string title, std::string_view unit) {
  return suite.report().Add({.group = "streams",
                             .title = std::move(title),
                             .unit = unit,
                             .columns = {kSunda, kPlain},
                             .ratios = {{"java / sunda java", kSunda, kPlain}}});
}

void AddContest(Suite& suite, Table& table, std::span<const std::string_view> rows,
                Contest played) {
  const auto contest = std::make_shared<Contest>(std::move(played));
  for (const std::string_view row : rows) {
    for (const std::string_view column : table.columns) {
      suite.report().MeasureOnce(table, row, column, [=] { return contest->TimeOf(row, column); });
    }
  }
}

void AddCalls(Suite& suite, Table& table, std::span<const std::string_view> rows) {
  // These programs have only one size, so a quick run takes one row.
  if (suite.is_quick() && !rows.empty()) rows = rows.first(1);
  for (const std::string_view& row : rows) {
    AddContest(suite, table, {&row, 1}, {InOwnProcesses(row), suite.is_quick() ? 1 : 3, Median});
  }
}

void AddAllAndBestCalls(Suite& suite, const std::string& what,
                        std::span<const std::string_view> rows) {
  Table& table = suite.report().Add(
      {.group = "streams",
       .title = what + ": all twelve calls of a process together, and the best.",
       .unit = "ms",
       .columns = {kSunda, kPlain, kSundaBest, kPlainBest},
       .ratios = {{"java / sunda java", kSunda, kPlain}, {"Best calls", kSundaBest, kPlainBest}}});
  AddCalls(suite, table, rows);
}

}  // namespace

absl::Status AddStreamsGroup(Suite& suite) {
  const bool is_quick = suite.is_quick();
  std::vector<std::string_view> core;
  std::vector<std::string_view> everyday;
  for (const std::string_view kernel : suite.kernels()) {
    (std::ranges::count(kCoreKernels, kernel) != 0 ? core : everyday).push_back(kernel);
  }
  AddAllAndBestCalls(suite, "The core kernels as streams", core);
  AddAllAndBestCalls(suite, "The everyday kernels as streams", everyday);
  AddAllAndBestCalls(suite, "Reductions", kReductions);
  AddCalls(suite, AddTable(suite, "A program with one long call.", "ms"), kLongCall);
  AddCalls(suite, AddTable(suite, "Streams that invite a wrong choice: all calls together.", "ms"),
           kHardStreams);

  // HotSpot takes a second to settle on a stream's code, and settles differently in each process.
  std::span<const std::string_view> rows = kOverheads;
  if (is_quick) rows = rows.first(1);
  AddContest(suite, AddTable(suite, "Streams that cannot gain: a call in the steady state.", "us"),
             rows,
             {TakingTurns(is_quick ? 2 : 160, {rows.begin(), rows.end()}), is_quick ? 1 : 4,
              GeometricMean});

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
