// Measures the cells of tables with Google Benchmark, and prints the tables as Markdown.

#ifndef SUNDA_BENCHMARKS_REPORT_H_
#define SUNDA_BENCHMARKS_REPORT_H_

#include <deque>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "benchmarks/workloads/timing.h"

namespace sunda::bench {

// Does the measured thing once, and returns the time that counts.
using Trial = std::function<absl::StatusOr<Seconds>()>;
// Called once, just before a cell is measured, and only if it is.
using Preparation = std::function<absl::StatusOr<Trial>()>;

struct Table {
  // How many times as fast as `peer` `ours` is.
  struct Ratio {
    std::string heading;
    std::string_view ours;
    std::string_view peer;
  };
  // As a ratio's peer: whichever other column is the fastest in each row.
  static constexpr std::string_view kBestPeer = "best peer";

  std::string group;
  std::string title;
  std::string_view unit;  // "ms" or "us", or empty if the cells are counts.
  std::vector<std::string_view> columns;
  std::vector<Ratio> ratios;

  std::vector<std::string_view> rows;
  std::map<std::pair<std::string_view, std::string_view>, Seconds> times;  // By row and column.
};

// A ratio's geometric mean is over the rows that have both times.
std::string ToMarkdown(const Table& table);

class Report {
 public:
  // A quick report tries each cell once, with no warming up.
  explicit Report(bool is_quick) : is_quick_(is_quick) {}

  Table& Add(Table table) { return tables_.emplace_back(std::move(table)); }

  // Registers the benchmark GROUP/ROW/COLUMN. The cell gets the best time of all its trials.
  void Measure(Table& table, std::string_view row, std::string_view column, Preparation prepare);
  // The same, for a trial that warms up and repeats by itself.
  void MeasureOnce(Table& table, std::string_view row, std::string_view column, const Trial& trial);
  // The same, for a table of counts.
  void Count(Table& table, std::string_view row, std::string_view column,
             const std::function<absl::StatusOr<double>()>& count);

  // Runs the benchmarks and prints the tables. Returns the first error, if any failed.
  absl::Status Run();

 private:
  void Register(Table& table, std::string_view row, std::string_view column, Preparation prepare,
                bool is_once);

  bool is_quick_;
  std::deque<Table> tables_;
  absl::Status first_error_;
};

}  // namespace sunda::bench

#endif  // SUNDA_BENCHMARKS_REPORT_H_
