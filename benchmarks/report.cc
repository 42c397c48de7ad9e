#include "benchmarks/report.h"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <iostream>
#include <memory>
#include <optional>
#include <utility>

#include "base/status.h"
#include "benchmark/benchmark.h"

namespace sunda::bench {
namespace {

// Enough for HotSpot to reach its top tier, and for the last peer's threads to stop spinning.
constexpr Seconds kWarmUpTime(0.25);
constexpr int kWarmUpTrials = 12;
constexpr Seconds kMeasuringTime(0.25);

// With three significant digits, and no exponent.
std::string Figure(double value) {
  const int decimals = std::clamp(2 - static_cast<int>(std::floor(std::log10(value))), 0, 6);
  char text[64];
  std::snprintf(text, sizeof text, "%.*f", decimals, value);
  return text;
}

std::optional<Seconds> TimeOf(const Table& table, std::string_view row, std::string_view column) {
  const auto found = table.times.find({row, column});
  return found == table.times.end() ? std::nullopt : std::optional(found->second);
}

std::optional<Seconds> BestTimeOfPeers(const Table& table, std::string_view row,
                                       std::string_view ours) {
  std::optional<Seconds> best;
  for (const std::string_view column : table.columns) {
    const std::optional<Seconds> time = TimeOf(table, row, column);
    if (column != ours && time && (!best || *time < *best)) best = time;
  }
  return best;
}

std::optional<double> RatioOf(const Table& table, std::string_view row, const Table::Ratio& ratio) {
  const std::optional<Seconds> ours = TimeOf(table, row, ratio.ours);
  const std::optional<Seconds> peer = ratio.peer == Table::kBestPeer
                                          ? BestTimeOfPeers(table, row, ratio.ours)
                                          : TimeOf(table, row, ratio.peer);
  return ours && peer ? std::optional(*peer / *ours) : std::nullopt;
}

std::optional<double> GeometricMean(const Table& table, const Table::Ratio& ratio) {
  double log_sum = 0;
  int count = 0;
  for (const std::string_view row : table.rows) {
    if (const std::optional<double> value = RatioOf(table, row, ratio)) {
      log_sum += std::log(*value);
      ++count;
    }
  }
  return count == 0 ? std::nullopt : std::optional(std::exp(log_sum / count));
}

using Line = std::vector<std::string>;

// The first line is the heading. Figures are aligned to the right.
std::string Tabulate(std::vector<Line> lines) {
  Line rule;
  for (size_t column = 0; column < lines[0].size(); ++column) {
    size_t width = 3;
    for (const Line& line : lines) width = std::max(width, line[column].size());
    for (Line& line : lines) {
      std::string& cell = line[column];
      cell.insert(column == 0 ? cell.size() : 0, width - cell.size(), ' ');
    }
    rule.push_back(std::string(width - 1, '-') + (column == 0 ? '-' : ':'));
  }
  lines.insert(lines.begin() + 1, rule);

  std::string text;
  for (const Line& line : lines) {
    for (const std::string& cell : line) text += "| " + cell + " ";
    text += "|\n";
  }
  return text;
}

// Keeps the best time of one cell. Google Benchmark calls Measure several times.
class Cell {
 public:
  Cell(Preparation prepare, bool warms_up) : prepare_(std::move(prepare)), warms_up_(warms_up) {}

  absl::StatusOr<Seconds> Measure(benchmark::State& state) {
    if (!trial_) {
      SUNDA_ASSIGN_OR_RETURN(trial_, prepare_());
      if (warms_up_) SUNDA_RETURN_IF_ERROR(WarmUp());
    }
    while (state.KeepRunning()) SUNDA_RETURN_IF_ERROR(Try());
    return best_;
  }

 private:
  absl::Status Try() {
    SUNDA_ASSIGN_OR_RETURN(const Seconds time, trial_());
    best_ = std::min(best_, time);
    return absl::OkStatus();
  }

  absl::Status WarmUp() {
    const auto end = std::chrono::steady_clock::now() + kWarmUpTime;
    for (int i = 0; i < kWarmUpTrials || std::chrono::steady_clock::now() < end; ++i) {
      SUNDA_RETURN_IF_ERROR(Try());
    }
    return absl::OkStatus();
  }

  Preparation prepare_;
  bool warms_up_;
  Trial trial_;
  Seconds best_ = Seconds::max();
};

}  // namespace

std::string ToMarkdown(const Table& table) {
  const double scale = table.unit.empty() ? 1 : table.unit == "ms" ? 1e3 : 1e6;
  const auto figure = [&](double value) {
    const bool is_whole = table.unit.empty() && value == std::floor(value);
    return is_whole ? std::to_string(std::lround(value)) : Figure(value);
  };

  std::vector<Line> lines = {{"Kernel"}};
  for (const std::string_view column : table.columns) lines[0].emplace_back(column);
  for (const Table::Ratio& ratio : table.ratios) lines[0].push_back(ratio.heading);

  for (const std::string_view row : table.rows) {
    Line& line = lines.emplace_back(1, std::string(row));
    for (const std::string_view column : table.columns) {
      const std::optional<Seconds> time = TimeOf(table, row, column);
      line.push_back(time ? figure(time->count() * scale) : "");
    }
    for (const Table::Ratio& ratio : table.ratios) {
      const std::optional<double> value = RatioOf(table, row, ratio);
      line.push_back(value ? Figure(*value) + "x" : "");
    }
  }

  if (!table.ratios.empty()) {
    Line& line = lines.emplace_back(1, "Geometric mean");
    line.resize(1 + table.columns.size());
    for (const Table::Ratio& ratio : table.ratios) {
      const std::optional<double> mean = GeometricMean(table, ratio);
      line.push_back(mean ? "**" + Figure(*mean) + "x**" : "");
    }
  }
  const std::string unit =
      table.unit.empty() ? "" : " Times are in " + std::string(table.unit) + ".";
  return table.title + unit + "\n\n" + Tabulate(std::move(lines));
}

void Report::Measure(Table& table, std::string_view row, std::string_view column,
                     Preparation prepare) {
  Register(table, row, column, std::move(prepare), is_quick_);
}

void Report::MeasureOnce(Table& table, std::string_view row, std::string_view column,
                         const Trial& trial) {
  Register(table, row, column, [trial] { return trial; }, /*is_once=*/true);
}

void Report::Count(Table& table, std::string_view row, std::string_view column,
                   const std::function<absl::StatusOr<double>()>& count) {
  MeasureOnce(table, row, column, [count]() -> absl::StatusOr<Seconds> {
    SUNDA_ASSIGN_OR_RETURN(const double value, count());
    return Seconds(value);
  });
}

void Report::Register(Table& table, std::string_view row, std::string_view column,
                      Preparation prepare, bool is_once) {
  if (std::ranges::count(table.rows, row) == 0) table.rows.push_back(row);
  const std::string name = table.group + "/" + std::string(row) + "/" + std::string(column);
  const auto cell = std::make_shared<Cell>(std::move(prepare), !is_once);
  const auto measure = [=, this, &table](benchmark::State& state) {
    const absl::StatusOr<Seconds> best = cell->Measure(state);
    if (!best.ok()) {
      const std::string message(best.status().message());
      state.SkipWithError(message.c_str());
      first_error_.Update(absl::Status(best.status().code(), name + ": " + message));
      table.times.erase({row, column});
      return;
    }
    table.times[{row, column}] = *best;
    state.counters["best"] = best->count();
  };

  auto* registered = benchmark::RegisterBenchmark(name.c_str(), measure);
  registered->UseRealTime()->Unit(benchmark::kMicrosecond);
  if (is_once) {
    registered->Iterations(1);
  } else {
    registered->MinTime(kMeasuringTime.count());
  }
}

absl::Status Report::Run() {
  benchmark::ConsoleReporter progress(benchmark::ConsoleReporter::OO_None);
  progress.SetOutputStream(&std::cerr);
  if (benchmark::RunSpecifiedBenchmarks(&progress) == 0) {
    first_error_.Update(absl::InvalidArgumentError("no benchmark is selected"));
  }
  // The cells hold devices and Java objects, which must not wait for the process to end.
  benchmark::ClearRegisteredBenchmarks();

  for (const Table& table : tables_)
    if (!table.times.empty()) std::cout << "\n" << ToMarkdown(table);
  return first_error_;
}

}  // namespace sunda::bench
