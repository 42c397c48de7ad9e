#include "runtime/interpreter/interpreter.h"

#include <cstdint>
#include <string>
#include <vector>

#include "graph/profile.h"
#include "runtime/tests/harness.h"

namespace sunda {
namespace {

class InterpreterTest : public testing::Test {
 protected:
  Completion Run(std::string_view function, const std::vector<Value>& arguments) {
    return interpreter_.Run(program_.Find(function), arguments);
  }
  std::string Thrown(Completion completion) {
    return completion.threw() ? host_.ExceptionOf(completion.exception).ToString() : "";
  }
  static std::string At(const std::string& function) {
    return "\n  at " + function + " (programs.sir:" + std::to_string(LineOf(function)) + ")";
  }

  TestProgram program_;
  StrictHost host_;
  Interpreter interpreter_{program_, host_};
  std::vector<int32_t> values_ = {10, 20};
};

TEST_F(InterpreterTest, PhisChangeTogether) {
  EXPECT_EQ(Run("swap", {Value::I32(1), Value::I32(2), Value::I32(3)}).value.i32(), 21);
  EXPECT_EQ(Run("swap", {Value::I32(1), Value::I32(2), Value::I32(4)}).value.i32(), 12);
}

TEST_F(InterpreterTest, RecursesDeeplyAndThenOverflows) {
  constexpr int kDeepest = Interpreter::kMaxFrames - 1;
  EXPECT_EQ(Run("depth", {Value::I32(kDeepest)}).value.i32(), kDeepest);
  const Completion overflow = Run("depth", {Value::I32(kDeepest + 1)});
  ASSERT_TRUE(overflow.threw());
  EXPECT_EQ(host_.ExceptionOf(overflow.exception).trap, Trap::kStackOverflow);
  EXPECT_EQ(Run("depth", {Value::I32(3)}).value.i32(), 3);
}

TEST_F(InterpreterTest, HoldsFewHandlesInALongLoop) {
  // Each 256 nodes hold -128 to 127.
  EXPECT_EQ(Run("list_sum", {Value::I32(256 * 100)}).value.i32(), -128 * 100);
  EXPECT_LT(host_.peak_handle_count(), 100U);
  EXPECT_EQ(host_.handle_count(), 0U);
}

TEST_F(InterpreterTest, PlainHostFreesWhatNothingHolds) {
  PlainHost host;
  const Value count[] = {Value::I32(1024)};
  EXPECT_EQ(Interpreter(program_, host).Run(program_.Find("list_sum"), count).value.i32(), -512);
  EXPECT_EQ(host.object_count(), 0U);
}

TEST_F(InterpreterTest, ComparesObjectsAndNotHandles) {
  EXPECT_EQ(Run("is_stored_object", {host_.Wrap(values_)}).value.i32(), 1);
  EXPECT_EQ(Run("is_stored_object", {Value()}).value.i32(), 1);
}

TEST_F(InterpreterTest, ARethrownExceptionKeepsItsFrames) {
  const Value array = host_.Wrap(values_);
  EXPECT_EQ(Run("locked", {array, array, Value::I32(1)}).value.i32(), 20);
  EXPECT_EQ(Thrown(Run("locked", {array, array, Value::I32(2)})),
            "index 2 is out of bounds for length 2" + At("element") + At("locked"));
  EXPECT_EQ(host_.log, (std::vector<std::string>{"enter", "exit", "enter", "exit"}));
}

TEST_F(InterpreterTest, ThrowsAnObject) {
  EXPECT_EQ(Thrown(Run("throw_node", {})), "Node" + At("throw_node"));
  EXPECT_EQ(host_.handle_count(), 1U);
}

TEST_F(InterpreterTest, CallsTheHost) {
  const Value receiver = host_.Wrap(values_);
  EXPECT_EQ(Thrown(Run("ask_host", {receiver, Value::I32(4)})),
            "cannot call note, which has no body" + At("ask_host"));

  host_.functions["note"] = [](auto in) { return Completion{Value::I32(in[0].i32() * 10)}; };
  host_.functions["describe"] = [](auto in) { return Completion{Value::I32(in[1].i32() + 1)}; };
  EXPECT_EQ(Run("ask_host", {receiver, Value::I32(4)}).value.i32(), 41);
  host_.functions["depth"] = [](auto) { return Completion{Value::I32(7)}; };
  EXPECT_EQ(Run("ask_host", {receiver, Value::I32(4)}).value.i32(), 71);
}

TEST_F(InterpreterTest, HandsATrapsTagBack) {
  EXPECT_TRUE(Run("ask_host", {Value(), Value::I32(0)}).threw());
  EXPECT_EQ(host_.log, std::vector<std::string>{"ask_host tag 7"});
}

TEST_F(InterpreterTest, ReturnsAHandleOfTheCallersOwn) {
  const Completion made = Run("make_ints", {Value::I32(5)});
  EXPECT_EQ(host_.Length(made.value), 5);
  EXPECT_EQ(host_.handle_count(), 1U);
  EXPECT_TRUE(Thrown(Run("make_ints", {Value::I32(-1)})).starts_with("negative array length -1"));
}

TEST_F(InterpreterTest, ThrowsForAnUncheckedAccessThatGoesWrong) {
  const auto store = [&](Value array) {
    const std::string thrown = Thrown(Run("fill_unchecked", {array, Value::I32(1), Value::I32(2)}));
    return thrown.substr(0, thrown.find(" (programs.sir:"));
  };
  std::vector<double> doubles(3);
  EXPECT_EQ(store(host_.Wrap(values_)),
            "index 2 is out of bounds for length 2\n  at fill_unchecked");
  EXPECT_EQ(store(Value()), "null reference\n  at fill_unchecked");
  EXPECT_EQ(store(host_.Wrap(doubles)),
            "the object is not of the expected class\n  at fill_unchecked");
}

TEST(ObjectsInterpreterTest, ProfilesVirtualCalls) {
  TestProgram program("objects.sir");
  PlainHost host;
  Profile profile;
  Interpreter interpreter(program, host);
  interpreter.FillProfile(profile, Interpreter::Runs::kUntypical);
  const Class& square = program.ClassNamed("Square");
  const Value shape = host.NewRecord(square, {{&program.FieldNamed("side"), Value::I32(6)}});
  const Value sums = host.NewArrayOf(program.ClassNamed("Longs"), {{Value()}});
  const Method& apply = program.Find("apply");
  EXPECT_FALSE(interpreter.Run(apply, {{shape, sums, Value::I32(0)}}).threw());
  EXPECT_EQ(host.Elements<int64_t>(sums)[0], 6);
  const auto call = static_cast<NodeId>(apply.parameters.size());
  EXPECT_EQ(profile.Classes({Must(program.Body(apply)), call}), std::vector{&square});
}

TEST(PlainHostTest, KnowsWhichSpansOverlap) {
  PlainHost host;
  std::vector<int32_t> memory(10);
  const auto part = [&](int begin, int size) {
    return host.Wrap(std::span(memory).subspan(begin, size));
  };
  EXPECT_TRUE(host.Overlap(part(0, 6), part(5, 5)));
  EXPECT_TRUE(host.Overlap(part(3, 1), part(0, 10)));
  EXPECT_FALSE(host.Overlap(part(0, 5), part(5, 5)));
  EXPECT_FALSE(host.Overlap(part(0, 10), part(5, 0)));
}

TEST(PlainHostTest, RefusesWhatCannotBeAnArray) {
  PlainHost host;
  int32_t memory[2] = {};
  EXPECT_EQ(host.Wrap(Kind::kI32, reinterpret_cast<char*>(memory) + 1, 1).status().message(),
            "the array's elements are not aligned to 4 bytes");
  EXPECT_EQ(host.Wrap(Kind::kI8, memory, size_t{1} << 31).status().message(),
            "an array has at most 2147483647 elements, not 2147483648");
  EXPECT_FALSE(host.Wrap(Kind::kRef, memory, 1).ok());
  EXPECT_FALSE(host.Wrap(Kind::kI8, nullptr, 1).ok());
  EXPECT_EQ(host.object_count(), 0U);
}

}  // namespace
}  // namespace sunda
