#include "graph/block_order.h"

#include <cstdint>
#include <optional>
#include <random>
#include <vector>

#include "gtest/gtest.h"

namespace sunda {
namespace {

using Lists = std::vector<std::vector<uint32_t>>;

FlowGraph FlowOf(const Lists& lists) {
  FlowGraph flow;
  for (const std::vector<uint32_t>& successors : lists) {
    flow.AddBlock();
    for (const uint32_t successor : successors) flow.AddSuccessor(successor);
  }
  return flow;
}

// Checks everything that the header promises of an order.
void ExpectValid(const Lists& lists, const BlockOrder& order) {
  const auto count = static_cast<uint32_t>(order.places.size());
  ASSERT_EQ(order.places[0].source, 0);
  for (uint32_t from = 0; from < count; ++from) {
    std::vector<uint32_t> sources;
    for (const uint32_t to : order.flow.successors(from)) {
      sources.push_back(order.places[to].source);
      if (to <= from) ASSERT_LT(from, order.places[to].loop_end) << "a back edge from outside";
      for (uint32_t header = from + 1; header < to; ++header) {
        ASSERT_GE(to, order.places[header].loop_end) << "an edge into the middle of a loop";
      }
    }
    ASSERT_EQ(sources, lists[order.places[from].source]);

    const uint32_t end = order.places[from].loop_end;
    std::vector<bool> repeats(count);
    for (uint32_t pass = from; pass < end; ++pass) {
      for (uint32_t block = from; block < end; ++block) {
        for (const uint32_t to : order.flow.successors(block)) {
          if (to == from || repeats[to]) repeats[block] = true;
        }
      }
    }
    for (uint32_t block = from; block < end; ++block) {
      ASSERT_TRUE(repeats[block]) << "a block that only leaves the loop";
      ASSERT_LE(order.places[block].loop_end, end) << "loops that do not nest";
    }
  }
}

// Empty if the graph is refused.
std::vector<uint32_t> Sources(const Lists& lists, uint32_t max_copies = 0) {
  std::vector<uint32_t> sources;
  if (const std::optional<BlockOrder> order = OrderBlocks(FlowOf(lists), max_copies)) {
    for (const BlockOrder::Place& place : order->places) sources.push_back(place.source);
  }
  return sources;
}

TEST(BlockOrder, KeepsSourceOrderAndDropsUnreachableBlocks) {
  EXPECT_EQ(Sources({{2, 1}, {4}, {4}, {4}, {}}), (std::vector<uint32_t>{0, 1, 2, 4}));
}

TEST(BlockOrder, MovesAnEarlyReturnOutOfItsLoop) {
  EXPECT_EQ(Sources({{1}, {5, 2}, {4, 3}, {}, {1}, {}}), (std::vector<uint32_t>{0, 1, 2, 4, 3, 5}));
}

TEST(BlockOrder, CopiesASecondEntryOnlyWithinTheBudget) {
  const Lists two_entries = {{1, 2}, {2}, {1, 3}, {}};
  EXPECT_TRUE(Sources(two_entries, 0).empty());
  EXPECT_EQ(Sources(two_entries, 1), (std::vector<uint32_t>{0, 2, 1, 2, 3}));
}

TEST(BlockOrder, RefusesACompleteGraph) {
  Lists complete(40);
  for (std::vector<uint32_t>& successors : complete) {
    for (uint32_t to = 0; to < complete.size(); ++to) successors.push_back(to);
  }
  EXPECT_TRUE(Sources(complete, 1000).empty());
}

TEST(BlockOrder, OrdersRandomGraphs) {
  std::seed_seq seed{1};
  std::mt19937 random(seed);
  int split = 0;
  for (int round = 0; round < 3000; ++round) {
    Lists lists(1 + (random() % 10));
    for (std::vector<uint32_t>& successors : lists) {
      successors.resize(random() % 4);
      for (uint32_t& to : successors) to = random() % lists.size();
    }
    const BlockOrder order = OrderBlocks(FlowOf(lists), 1000).value_or(BlockOrder{});
    ASSERT_FALSE(order.places.empty()) << "round " << round;
    ASSERT_NO_FATAL_FAILURE(ExpectValid(lists, order)) << "round " << round;
    if (order.places.size() > lists.size()) ++split;
  }
  EXPECT_GT(split, 100);
}

TEST(BlockOrder, TakesDeepNestsAndManyIrreducibleLoops) {
  constexpr uint32_t kCount = 100000;
  Lists nest;
  for (uint32_t i = 0; i < kCount; ++i) nest.push_back({i + 1});
  for (uint32_t i = 0; i < kCount; ++i) nest.push_back({kCount - 1 - i, kCount + i + 1});
  nest.emplace_back();
  EXPECT_EQ(Sources(nest).size(), nest.size());

  Lists row;
  for (uint32_t i = 0; i < 3 * kCount; i += 3) {
    row.insert(row.end(), {{i + 1, i + 2}, {i + 2}, {i + 1, i + 3}});
  }
  row.emplace_back();
  EXPECT_EQ(Sources(row, kCount).size(), row.size() + kCount);
}

}  // namespace
}  // namespace sunda
