// What the executor of compiled graphs objects to, and finding the phase that broke a graph.
// vectors.sir has the graphs that are right.

#include "runtime/graph_device/graph_device.h"

#include <gtest/gtest.h>

#include <memory>
#include <string>

#include "base/status.h"
#include "phases/copier.h"
#include "tests/sir/differential.h"
#include "tests/sir/invocation.h"

namespace sunda::sir {
namespace {

// Runs the compiled func `f` with that body, whose first line is the file's second.
absl::StatusOr<Observation> RunCompiled(const std::string& body, const std::string& call,
                                        const std::string& more = "") {
  SUNDA_ASSIGN_OR_RETURN(const auto program,
                         TextProgram::Parse("compiled func f(a: i32[], b: i32[], i: i32) {\n" +
                                                body + "\nReturn\n}\n" + more,
                                            "f.sir"));
  SUNDA_ASSIGN_OR_RETURN(Invocation invocation, Words(call).TakeInvocation(*program));
  SUNDA_ASSIGN_OR_RETURN(const auto func, CompiledFunc::Find(*program, *invocation.method));
  invocation.method = func->method;
  return Installed(*program, invocation, func->device, {}).Observe(invocation);
}

testing::AssertionResult Says(const absl::StatusOr<Observation>& seen, const std::string& words) {
  const std::string message = seen.status().ToString();
  if (message.find(words) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << message;
}

TEST(GraphDeviceTest, ARunningLaneMustBeInBounds) {
  const std::string body = "index: i32x4 = Ramp i, 1\nMaskedStore i32, a, index, index, true";
  EXPECT_TRUE(RunCompiled(body, "f([0*4], null, 0)").ok());
  EXPECT_TRUE(Says(RunCompiled(body, "f([0*4], null, 1)"),
                   "f.sir:3: MaskedStore is out of bounds in lane 3: index 4, length 4"));
  EXPECT_TRUE(Says(RunCompiled(body, "f([0*4], null, -1)"), "in lane 0: index -1, length 4"));
  EXPECT_TRUE(Says(RunCompiled(body, "f(null, null, 0)"), "in lane 0: index 0, length 0"));
}

TEST(GraphDeviceTest, AnAddressStaysWithItsArray) {
  // The element before `b` is one of `a`.
  const std::string body =
      "Store i32, a, 0, 1\nfirst = Elements b\nnext = Add first, 4\nStore i32, next, i, 7";
  const absl::StatusOr<Observation> seen = RunCompiled(body, "f([0*4], $0+2, -1)");
  ASSERT_TRUE(seen.ok()) << seen.status();
  EXPECT_EQ(seen->heap.Find("$0[2]")->value, Value::I32(7));
  EXPECT_TRUE(Says(RunCompiled(body, "f([0*4], $0+2, -2)"), "index -1, length 2"));
  EXPECT_TRUE(
      Says(RunCompiled("p = Elements a\nq = Add p, 2\nStore i32, q, 0, i", "f([0*4], null, 0)"),
           "is not aligned"));
}

TEST(GraphDeviceTest, TextCannotMakeUpAnAddress) {
  EXPECT_TRUE(Says(
      RunCompiled("x = Load i32:4294967295, 4096:i64, 0\nStore i32, a, 0, x", "f([0], null, 0)"),
      "Load is out of bounds"));
  EXPECT_TRUE(Says(RunCompiled("heap = HeapBase\nStore i32, heap, 9, i", "f(null, null, 0)"),
                   "the text does not have their layout"));
  const auto program =
      TextProgram::Parse("compiled func f() -> ref {\nx: ref = Undefined\nReturn x\n}", "f.sir")
          .value();
  const Invocation call = Words("f()").TakeInvocation(*program).value();
  const auto func = CompiledFunc::Find(*program, *call.method).value();
  EXPECT_TRUE(Says(Installed(*program, call, func->device, {}).Observe(call), "their layout"));
}

TEST(GraphDeviceTest, AnItemDeoptimizesOnceAndInItsSpan) {
  const auto exit_with_step = [](const std::string& step) {
    return RunCompiled("end = SpanEnd\nlast = Sub end, 1\nx: i32x2 = Ramp last, " + step +
                           "\ns = FrameState Start\nRecordExit Check, true:boolx2, x, s",
                       "f<2>(null, null)");
  };
  EXPECT_TRUE(Says(exit_with_step("1"), "names item 2 in lane 1, which is outside its span"));
  EXPECT_TRUE(Says(exit_with_step("0"), "names item 1 a second time"));
  const absl::StatusOr<Observation> seen = exit_with_step("-1");
  ASSERT_TRUE(seen.ok()) << seen.status();
  EXPECT_EQ(seen->outcome.host_items, 2);
  ASSERT_TRUE(seen->exception);
  EXPECT_EQ(seen->exception->message, "cannot call f, which has no body");
}

TEST(GraphDeviceTest, RefusesWhatTextCannotMean) {
  EXPECT_TRUE(Says(RunCompiled("end = SpanEnd\nStore i32, a, i, end", "f<1>([0], null)"),
                   "Param is about one item"));
  EXPECT_TRUE(Says(
      RunCompiled("s = FrameState Frame:1, i\nc = Lt 0, i\nGuard Check, c, s", "f<1>(null, null)"),
      "does not say where it resumes"));
  EXPECT_TRUE(Says(RunCompiled("", "f<1>(null, null)", "func f.source(i: i32) {\nReturn\n}\n"),
                   "f.source must be a func with a body, and with the parameters"));
}

class SubtractsInstead final : public Copier {
 public:
  using Copier::Copier;

 private:
  NodeId CopyFloating(NodeId id) override {
    const Node& node = source_[id];
    if (node.op != Op::kAdd || node.type != Type::kF32) return Copier::CopyFloating(id);
    return b_.Binary(Op::kSub, Map(node.in[0]), Map(node.in[1]));
  }
};

class BlameTest : public testing::Test {
 protected:
  // It has objects and a recursive call, so its early graphs have yet to be lowered.
  const std::unique_ptr<TextProgram> program_ = TextProgram::Parse(R"(
    class Box
    field value: f32 in Box
    func fill(box: ref, x: f32, depth: i32) {
      more = Lt 0, depth
      If more, deeper, done
    deeper:
      less = Sub depth, 1
      Call fill(box, x, less)
      old = LoadField value, box
      new = Add old, x
      StoreField value, box, new
      Goto done
    done:
      Return
    }
    func f(a: f32[], i: i32) {
      box = New Box
      x = a[i]
      Call fill(box, x, i)
      sum = LoadField value, box
      a[i] = sum
      Return
    })",
                                                                   "f.sir")
                                                    .value();
  const Invocation invocation_ = Words("f<20>([1..21])").TakeInvocation(*program_).value();
  const Reference reference_{*program_, invocation_};
};

TEST_F(BlameTest, FindsNoFaultInSundasPhases) {
  for (const Architecture architecture : {Architecture::kAmd64, Architecture::kPtx}) {
    EXPECT_EQ(BlamePhase(*program_, invocation_, {}, {architecture}, reference_),
              "compiled afresh, the graph is right after every phase");
  }
}

TEST_F(BlameTest, NamesTheFirstWrongPhase) {
  for (const char* after : {"inline", "eliminate-loads", "link-calls"}) {
    Settings settings;
    settings.suite.InsertAfter(after, "subtract", CopyWith<SubtractsInstead>);
    const std::string blame = BlamePhase(*program_, invocation_, settings, {}, reference_);
    EXPECT_TRUE(blame.starts_with("the graph is first wrong after subtract: $0[")) << blame;
  }
}

}  // namespace
}  // namespace sunda::sir
