#include "benchmarks/report.h"

#include "gtest/gtest.h"

namespace sunda::bench {
namespace {

Table TwoColumns() {
  return {.group = "g",
          .title = "Title.",
          .unit = "ms",
          .columns = {"ours", "peer"},
          .ratios = {{"ratio", "ours", "peer"}}};
}

Preparation Always(const absl::StatusOr<Seconds>& outcome) {
  return [=]() -> absl::StatusOr<Trial> { return [=] { return outcome; }; };
}

TEST(Report, MeansAreGeometricAndLeaveOutIncompleteRows) {
  Table table = TwoColumns();
  table.rows = {"a", "b", "c"};
  table.times = {{{"a", "ours"}, Seconds(0.00125)},
                 {{"a", "peer"}, Seconds(0.0025)},
                 {{"b", "ours"}, Seconds(0.25)},
                 {{"b", "peer"}, Seconds(8)},
                 {{"c", "ours"}, Seconds(0.0000125)}};
  EXPECT_EQ(ToMarkdown(table), R"(Title. Times are in ms.

| Kernel         |   ours | peer |     ratio |
| -------------- | -----: | ---: | --------: |
| a              |   1.25 | 2.50 |     2.00x |
| b              |    250 | 8000 |     32.0x |
| c              | 0.0125 |      |           |
| Geometric mean |        |      | **8.00x** |
)");
}

TEST(Report, TheBestPeerIsChosenInEachRow) {
  const Table table = {.title = "Title.",
                       .unit = "ms",
                       .columns = {"ours", "one", "two"},
                       .ratios = {{"best", "ours", Table::kBestPeer}},
                       .rows = {"a", "b"},
                       .times = {{{"a", "ours"}, Seconds(0.1)},
                                 {{"a", "one"}, Seconds(0.8)},
                                 {{"a", "two"}, Seconds(0.9)},
                                 {{"b", "ours"}, Seconds(0.4)},
                                 {{"b", "one"}, Seconds(0.3)},
                                 {{"b", "two"}, Seconds(0.2)}}};
  EXPECT_EQ(ToMarkdown(table), R"(Title. Times are in ms.

| Kernel         | ours | one | two |      best |
| -------------- | ---: | --: | --: | --------: |
| a              |  100 | 800 | 900 |     8.00x |
| b              |  400 | 300 | 200 |    0.500x |
| Geometric mean |      |     |     | **2.00x** |
)");
}

TEST(Report, AFailedCellFailsTheRunAndHasNoTime) {
  Report report(/*is_quick=*/true);
  Table& table = report.Add(TwoColumns());
  report.Measure(table, "a", "ours", Always(absl::AbortedError("wrong answer")));
  report.Measure(table, "a", "peer", Always(Seconds(2)));
  EXPECT_EQ(report.Run(), absl::AbortedError("g/a/ours: wrong answer"));
  EXPECT_EQ(table.times, (decltype(table.times){{{"a", "peer"}, Seconds(2)}}));
}

}  // namespace
}  // namespace sunda::bench
