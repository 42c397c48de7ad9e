// A few features through each interface, each in new processes. Whatever the feature, its answer is
// the sum of 2 * (i % 1000) + 1 over the items.

#include <algorithm>
#include <filesystem>
#include <memory>
#include <sstream>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/external_tool.h"
#include "base/status.h"
#include "benchmarks/groups.h"

namespace sunda::bench {
namespace {

using Words = std::vector<std::string>;
using std::filesystem::absolute;

struct Row {
  std::string_view name;
  const char* feature;
  int items;
};

constexpr Row kRows[] = {
    {"add", "add", 1},
    {"map, 1,000", "map", 1000},
    {"map, 20,000,000", "map", 20'000'000},
    {"sum, 1,000", "sum", 1000},
    {"sum, 20,000,000", "sum", 20'000'000},
    {"objects, 1,000", "objects", 1000},
    {"objects, 1,000,000", "objects", 1'000'000},
};

int InputAt(int i) { return i % 1000; }
int OutputAt(int i) { return 2 * InputAt(i) + 1; }

std::string ClassPath() {
  return absolute("benchmarks/interfaces/through_java.jar").string() + ":" +
         absolute("tools/sunda.jar").string();
}

struct Times {
  Seconds first = Seconds::max();
  Seconds warm = Seconds::max();
};

// A program prints the nanoseconds of its first call and of its best warm one, and the answer.
absl::StatusOr<Times> TimeProgram(const Words& command, const Row& row, int processes) {
  int64_t expected = 0;
  for (int i = 0; i < row.items; ++i) expected += OutputAt(i);
  SUNDA_ASSIGN_OR_RETURN(const ToolFolder folder, ToolFolder::Create());
  Times best;
  for (int process = 0; process < processes; ++process) {
    SUNDA_ASSIGN_OR_RETURN(const std::string output, folder.Run(command));
    double first = 0;
    double warm = 0;
    int64_t answer = 0;
    if (!(std::istringstream(output) >> first >> warm >> answer) || answer != expected) {
      return absl::InternalError(
          absl::StrCat("the answer is ", expected, ", but the program printed: ", output));
    }
    best = {std::min(best.first, Seconds(first / 1e9)), std::min(best.warm, Seconds(warm / 1e9))};
  }
  return best;
}

absl::StatusOr<Times> TimeInterface(std::string_view interface, const Row& row, bool is_quick) {
  Words command = {absolute("benchmarks/interfaces/through_library"), std::string(interface)};
  int warm_milliseconds = 200;
  if (interface == "Java") {
    SUNDA_ASSIGN_OR_RETURN(const std::string java, JavaCommand());
    command = {java, "-Dsunda.require=true", "-cp", ClassPath(), "ThroughJava"};
    warm_milliseconds = 700;  // HotSpot has to compile the way to the kernel.
  }
  command.insert(command.end(), {row.feature, absl::StrCat(row.items),
                                 absl::StrCat(is_quick ? 0 : warm_milliseconds)});
  return TimeProgram(command, row, is_quick ? 1 : 3);
}

std::string JsonArray(int length, int (*element)(int)) {
  std::string json = "[";
  for (int i = 0; i < length; ++i) absl::StrAppend(&json, i == 0 ? "" : ", ", element(i));
  return json + "]";
}

// The whole process, from files to a file.
absl::StatusOr<Seconds> TimeCommand(const Row& row, bool is_quick) {
  SUNDA_ASSIGN_OR_RETURN(const ToolFolder folder, ToolFolder::Create());
  Words command = {"/bin/sh",
                   "-c",
                   R"(exec "$0" "$@" >out.json)",
                   absolute("tools/sunda"),
                   "run",
                   "-cp",
                   ClassPath(),
                   absl::StrCat("ThroughJava.", row.feature),
                   "--device",
                   "cpu"};
  std::string expected;
  if (row.items == 1) {
    command.insert(command.end(), {"--", "3", "-2"});
    expected = R"({"result": 1, "args": [3, -2]})";
  } else {
    const std::string x = JsonArray(row.items, InputAt);
    SUNDA_RETURN_IF_ERROR(folder.Write("x.json", x));
    command.insert(command.end(), {"--range", absl::StrCat(row.items), "--", "@x.json", "@x.json"});
    expected = absl::StrCat(R"({"result": null, "args": [)", x, ", ",
                            JsonArray(row.items, OutputAt), "]}");
  }
  Seconds best = Seconds::max();
  for (int process = 0; process < (is_quick ? 1 : 3); ++process) {
    SUNDA_ASSIGN_OR_RETURN(const Seconds time, Time([&] { return folder.Run(command).status(); }));
    best = std::min(best, time);
  }
  SUNDA_ASSIGN_OR_RETURN(const std::string output, folder.Read("out.json"));
  if (output != expected + "\n") return absl::InternalError("the command printed a wrong answer");
  return best;
}

}  // namespace

absl::Status AddInterfacesGroup(Suite& suite) {
  Report& report = suite.report();
  const bool is_quick = suite.is_quick();
  Table& first = report.Add({
      .group = "interfaces/first",
      .title = "The first call in a process, with opening `cpu` and compiling. The command's time "
               "is its whole process, with a JVM and with JSON.",
      .unit = "ms",
      .columns = {"C++", "C", "Java", "sunda run"},
  });
  Table& warm = report.Add({.group = "interfaces/warm",
                            .title = "A warm call.",
                            .unit = "us",
                            .columns = {"C++", "C", "Java"}});
  for (const Row& row : kRows) {
    if (is_quick && row.items > 1000) continue;
    for (const std::string_view interface : warm.columns) {
      // Both cells come from the same processes.
      const auto times = std::make_shared<absl::StatusOr<Times>>();
      const auto cell = [=, &row](Seconds Times::* which) -> Trial {
        return [=, &row]() -> absl::StatusOr<Seconds> {
          if (!times->ok()) *times = TimeInterface(interface, row, is_quick);
          SUNDA_RETURN_IF_ERROR(times->status());
          return (**times).*which;
        };
      };
      report.MeasureOnce(first, row.name, interface, cell(&Times::first));
      report.MeasureOnce(warm, row.name, interface, cell(&Times::warm));
    }
    // The command has no reductions, and takes no objects.
    if (row.name.starts_with("add") || row.name.starts_with("map")) {
      report.MeasureOnce(first, row.name, "sunda run",
                         [=, &row] { return TimeCommand(row, is_quick); });
    }
  }
  return absl::OkStatus();
}

}  // namespace sunda::bench
