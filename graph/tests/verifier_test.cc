// The violations that only a Builder can commit. malformed.txt has those that text can.

#include "graph/verifier.h"

#include <gtest/gtest.h>

#include <memory>
#include <string>

#include "graph/builder.h"

namespace sunda {
namespace {

// `build` leaves a block open.
template <typename Build>
std::string Violation(Build build, bool fold = false) {
  const Method method{.name = "f", .parameters = {{Kind::kI32}}};
  Builder b = fold ? Builder(method, std::make_shared<Origins>(), 0) : Builder(method);
  build(b, b.Compare(Op::kLt, b.Param(0), b.I32(0)));
  b.Return();
  return std::string(Verify(b.Finish()).message());
}

TEST(Verify, FindsMalformedNodes) {
  EXPECT_EQ(Violation([](Builder&, NodeId) {}), "");
  EXPECT_EQ(Violation([](Builder& b, NodeId) { b.Constant(Type::kI32, {0xFFFFFFFF}); }),
            "f: Constant is no i32");
  EXPECT_EQ(Violation([](Builder& b, NodeId c) { b.Floating(Op::kNot, Type::kI32, c); }),
            "f: Not gives bool, not i32");
  EXPECT_EQ(Violation([](Builder& b, NodeId c) { b.Fixed(Op::kCheck, Type::kVoid, {{c + 1}}); }),
            "f: Check has an input 1 that does not come before it");
  EXPECT_EQ(Violation([](Builder& b, NodeId c) { b.Fixed(Op::kPhi, Type::kBool, {{c}}); }),
            "f: Phi is not at the start of its block");
  EXPECT_EQ(Violation([](Builder& b, NodeId) { b.Fixed(Op::kReturn, Type::kVoid, {}); }),
            "f: Return is misplaced: a block has one terminator, at its end");
}

TEST(Verify, FindsAFrameStateThatDoesNotFitItsResumePoint) {
  const auto state = [](Builder& b, NodeId c) {
    b.origins().resume_points.emplace_back();
    b.FrameState(0, {{c}});
  };
  EXPECT_TRUE(Violation(state, true).ends_with("FrameState holds 1 values, but 0 are live"));
}

TEST(Verify, FindsMalformedControl) {
  const auto unbound = [](Builder& b, NodeId c) {
    const Label bound = b.NewLabel();
    b.If(c, bound, b.NewLabel());
    b.Bind(bound);
  };
  EXPECT_EQ(Violation(unbound), "f: If goes to a label that was not bound after it");

  const auto side_entry = [](Builder& b, NodeId c) {
    const Label start = b.NewLabel();
    const Label inside = b.NewLabel();
    const Label done = b.NewLabel();
    b.If(c, start, inside);
    b.Bind(start);
    const BlockId loop = b.BeginLoop({});
    b.If(c, inside, done);
    b.Bind(inside);
    b.EndLoop(loop, {});
    b.Bind(done);
  };
  EXPECT_EQ(Violation(side_entry), "f: If enters a loop other than through its header");

  const auto short_back_edge = [](Builder& b, NodeId c) {
    const Label again = b.NewLabel();
    const Label done = b.NewLabel();
    const BlockId loop = b.BeginLoop({{c}});
    b.If(c, again, done);
    b.Bind(again);
    b.EndLoop(loop, {});
    b.Bind(done);
  };
  EXPECT_EQ(Violation(short_back_edge), "f: Phi has 1 inputs for 2 predecessors");
}

}  // namespace
}  // namespace sunda
