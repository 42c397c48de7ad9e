// Holds the loop analysis and the unroller to what running the loop shows.

#include <gtest/gtest.h>

#include <cstdint>
#include <string>

#include "absl/strings/str_format.h"
#include "graph/tests/support.h"
#include "graph/text.h"
#include "graph/verifier.h"
#include "phases/copier.h"
#include "phases/loops/dependences.h"
#include "phases/loops/inductions.h"
#include "phases/loops/unroll.h"

namespace sunda {
namespace {

// The folded graph of a function `f` whose block 1 is a loop's header.
struct Folded {
  explicit Folded(const std::string& text)
      : program(TextProgram::Parse(text, "test.sir").value()),
        graph(CopyWith<Copier>(CopyWith<Copier>(*program->GraphOf(*program->Find("f").value())))) {}

  std::unique_ptr<TextProgram> program;
  StructuredGraph graph;
};

// `emit` gets a builder, and a mapping of the source's parameters and constants.
template <typename Emit>
StructuredGraph GraphOf(const StructuredGraph& source, Emit emit) {
  Builder b(source.method(), source.shared_origins(), 64);
  b.Return(emit(b, [&](NodeId id) {
    const Node& leaf = source[id];
    return b.Floating(leaf.op, leaf.type, kNoNode, kNoNode, kNoNode, leaf.payload);
  }));
  return b.Finish();
}

int32_t RunWith(const StructuredGraph& graph, int32_t x, int32_t y, int32_t z) {
  return PureRunner(graph).Run({{Value::I32(x), Value::I32(y), Value::I32(z)}}).i32();
}

TEST(Inductions, FirstAndStepGiveTheValueInEveryTrip) {
  const Folded f(R"(
func f(p: i32, q: i32, n: i32) -> i32 {
  Goto loop(0, p)
loop(i, j):
  row = Mul i, q
  twice = Shl j, 1
  back = Neg twice
  value = Sub row, back
  more = Lt i, n
  If more, body, done
body:
  next = Add i, 1
  less = Sub j, q
  other = Add less, 5
  Goto loop(next, other)
done:
  Return value
})");
  const Inductions loop(f.graph, 1);
  const NodeId value = f.graph.terminator(f.graph.block_count() - 1).in[0];
  ASSERT_TRUE(loop.IsAffine(value));
  EXPECT_FALSE(loop.ConstantStep(value));
  const StructuredGraph closed_form = GraphOf(f.graph, [&](Builder& b, NodeMap map) {
    const NodeId first = loop.EmitFirst(b, value, map);
    return b.Binary(Op::kAdd, first, b.Binary(Op::kMul, loop.EmitStep(b, value, map), b.Param(2)));
  });
  for (const int32_t q : {-3, 7, INT32_MAX}) {
    for (int32_t n = 0; n < 4; ++n)
      EXPECT_EQ(RunWith(closed_form, 11, q, n), RunWith(f.graph, 11, q, n));
  }
}

// Trip i loads a[load_step * i + p], and then stores a[store_step * i + q].
std::string LoadThenStore(int load_step, int store_step) {
  return absl::StrFormat(R"(
func f(p: i32, q: i32, n: i32, a: i32[]) {
  Goto loop(0)
loop(i):
  more = Lt i, n
  If more, body, done
body:
  x = Mul i, %d
  from = Add x, p
  y = Mul i, %d
  to = Add y, q
  value = Load i32, a, from
  Store i32, a, to, value
  next = Add i, 1
  Goto loop(next)
done:
  Return
})",
                         load_step, store_step);
}

TEST(Dependences, TheTestHoldsWhereLanesWouldLoadTooEarly) {
  constexpr int kLanes = 4;
  constexpr int kNow = 2;
  constexpr int kTrips = 9;
  for (const int load_step : {-2, -1, 1, 2}) {
    for (const int store_step : {-2, -1, 1, 3}) {
      const Folded f(LoadThenStore(load_step, store_step));
      const Inductions loop(f.graph, 1);
      const Dependences dependences(loop, /*is_live=*/[](NodeId) { return true; });
      ASSERT_TRUE(dependences.allows_lanes());
      const StructuredGraph test = GraphOf(f.graph, [&](Builder& b, NodeMap map) {
        return dependences.EmitOverlapTest(b, map, b.I32(kNow), kLanes);
      });
      for (int q = -50; q <= 50; ++q) {
        bool meet = false;
        for (int i = kNow; i < kTrips; ++i) {
          for (int later = i + 1; later < std::min(i + kLanes, kTrips); ++later) {
            meet |= load_step * later == store_step * i + q;
          }
        }
        const bool holds = RunWith(test, 0, q, kTrips) != 0;
        const bool is_exact = std::abs(q) == 50 || (load_step == store_step && load_step % 2 != 0);
        if (meet || is_exact) EXPECT_EQ(holds, meet) << load_step << " " << store_step << " " << q;
      }
      const int32_t near_wrapping = store_step > 0 ? INT32_MAX - 6 : INT32_MIN + 6;
      EXPECT_EQ(RunWith(test, 0, near_wrapping, kTrips), 1);
    }
  }
}

TEST(Unroll, GivesWhatTheLoopGives) {
  for (const char* comparison : {"Lt", "Le"}) {
    const Folded f(absl::StrFormat(R"(
func f(first: i32, bound: i32, stop: i32) -> i32 {
  Goto loop(first, 1)
loop(i, hash):
  more = %s i, bound
  If more, body, done(hash)
body:
  left = Sub stop, i
  mixed = Mul hash, 31
  next_hash = Xor mixed, left
  found = Eq left, 0
  If found, done(next_hash), step
step:
  next = Add i, 1
  Goto loop(next, next_hash)
done(result):
  Return result
})",
                                   comparison));
    ASSERT_TRUE(CanUnroll(Inductions(f.graph, 1)));
    for (const int trips : {2, 3, 8}) {
      const StructuredGraph unrolled = Unroll(f.graph, {{{1, trips}}});
      ASSERT_EQ(Verify(unrolled), absl::OkStatus());
      EXPECT_GT(unrolled.block_count(), f.graph.block_count() + trips);
      for (const int32_t first : {INT32_MIN, -5, INT32_MAX - 20}) {
        for (int32_t i = 0; i < 20 * 20; ++i) {
          const int32_t bound = first + i / 20;
          const int32_t stop = first + i % 20;
          EXPECT_EQ(RunWith(unrolled, first, bound, stop), RunWith(f.graph, first, bound, stop));
        }
      }
    }
  }
}

}  // namespace
}  // namespace sunda
