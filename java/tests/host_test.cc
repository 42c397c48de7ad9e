#include <alloca.h>
#include <pthread.h>

#include <algorithm>
#include <functional>
#include <iterator>
#include <string>
#include <thread>
#include <vector>

#include "absl/strings/match.h"
#include "gmock/gmock.h"
#include "graph/profile.h"
#include "java/tests/fixture.h"
#include "runtime/interpreter/interpreter.h"

namespace sunda::java {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

// With too little left for the JVM to call any Java code.
void WithLittleStack(JavaEmbedding& java, const std::function<void()>& action) {
  std::thread([&] {
    java.program().symbols().jvm().env();  // Attaching takes Java code too.
    pthread_attr_t attributes;
    void* lowest = nullptr;
    size_t size = 0;
    pthread_getattr_np(pthread_self(), &attributes);
    pthread_attr_getstack(&attributes, &lowest, &size);
    pthread_attr_destroy(&attributes);
    const size_t left = static_cast<char*>(__builtin_frame_address(0)) - static_cast<char*>(lowest);
    [[maybe_unused]] void* volatile filler = alloca(left - (72 << 10));
    action();
  }).join();
}

class HostTest : public JavaTest {
 protected:
  static std::vector<std::string> Operations() {
    std::vector<std::string> names = java().ListMethods("Operations").value();
    std::ranges::copy(java().ListMethods("Linkage").value(), std::back_inserter(names));
    std::erase_if(names, [](const std::string& name) { return !absl::StrContains(name, "()"); });
    return names;
  }
};

TEST_F(HostTest, InterpreterAgreesWithJvmOnEveryOperation) {
  const std::vector<std::string> names = Operations();
  ASSERT_GT(names.size(), 30);
  for (const std::string& name : names) {
    SCOPED_TRACE(name);
    const Method& method = Entry(name);
    ASSERT_EQ(java().program().Body(method).status(), absl::OkStatus());
    const Snapshot interpreted = Interpret(method);
    const Snapshot expected = RunOnJvm(method);
    EXPECT_EQ(FindDifference(interpreted, expected), std::nullopt);
    ASSERT_EQ(expected.exception.has_value(), absl::StrContains(name, ".throws"));
    if (expected.exception && interpreted.exception) {
      EXPECT_EQ(interpreted.exception->trace, expected.exception->trace);
    }
  }
}

TEST_F(HostTest, MissingClassIsThrownWhereItIsUsed) {
  const Snapshot outcome = Interpret(Entry("Subjects.usesGone"));
  ASSERT_TRUE(outcome.exception);
  EXPECT_THAT(outcome.exception->trace,
              StartsWith("java.lang.NoClassDefFoundError: Gone\n\tat Subjects.usesGone("));
}

TEST_F(HostTest, FailedInitializerIsThrownWhereItIsTriggered) {
  const Method& method = Entry("Subjects.usesBroken");
  EXPECT_THAT(Interpret(method).exception.value().trace,
              StartsWith("java.lang.ExceptionInInitializerError\n\tat Subjects.usesBroken("));
  EXPECT_THAT(Interpret(method).exception.value().summary, HasSubstr("NoClassDefFoundError"));
  EXPECT_EQ(java().FindEntry("Subjects.Broken.read").status().code(), absl::StatusCode::kAborted);
}

TEST_F(HostTest, TraceDoesNotGrowWhenOneExceptionIsThrownAgain) {
  const Method& method = Entry("Subjects.throwsShared");
  const std::string first = Interpret(method).exception.value().trace;
  EXPECT_EQ(Interpret(method).exception.value().trace, first);
}

TEST_F(HostTest, EndlessRecursionOverflowsTheStack) {
  EXPECT_THAT(Interpret(Entry("Subjects.endless"), {Value::I32(0)}).exception.value().trace,
              StartsWith("java.lang.StackOverflowError\n\tat Subjects.endless("));
}

TEST_F(HostTest, RecursionGoesOnInTheJvmPastTheInterpretersFrames) {
  const Value depth = Value::I32(Interpreter::kMaxFrames + 1000);
  EXPECT_EQ(Interpret(Entry("Subjects.depth"), {depth}).result.value, depth);
}

TEST_F(HostTest, RehearsalGetsThroughAConstructorToItsThrow) {
  Profile profile;
  Interpreter interpreter(java().program(), host());
  interpreter.FillProfile(profile, Interpreter::Runs::kUntypical);
  const Value out = Ints({3});
  for (uint64_t i = 0; i < Profile::kFrequentThrows; ++i) {
    EXPECT_FALSE(interpreter.Rehearse(Entry("Subjects.tolerates"), {{out}}, 10'000));
  }
  EXPECT_THAT(java().ReadArray<int32_t>(out), ElementsAre(3));
  const StructuredGraph* reject = java().program().Body(Entry("Subjects.reject")).value();
  EXPECT_TRUE(profile.ThrowsOften({reject, reject->node_count() - 1}));
}

TEST_F(HostTest, RehearsingEveryOperationChangesNoStaticField) {
  Profile profile;
  Interpreter interpreter(java().program(), host());
  interpreter.FillProfile(profile, Interpreter::Runs::kTypical);
  const Method& statics = Entry("Operations.statics");
  RunOnJvm(Entry("Operations.resetStatics"));
  const Snapshot before = RunOnJvm(statics);
  int ended = 0;
  for (const std::string& name : Operations())
    ended += interpreter.Rehearse(Entry(name), {}, 10'000);
  EXPECT_GT(ended, 10);
  EXPECT_EQ(FindDifference(RunOnJvm(statics), before), std::nullopt);
}

TEST_F(HostTest, PinningKeepsAnotherThreadsWrites) {
  const Value written = Ints({1, 2, 3, 4});
  const Value read = Ints({5, 6});
  PinnedArray pinned[] = {{written, Kind::kI32, 4, /*writes=*/true}, {read, Kind::kI32, 2}};
  ASSERT_TRUE(host().Pin(pinned).ok());
  std::thread([&] {
    host().StoreElement(written, 1, Kind::kI32, Value::I32(-2));
    host().StoreElement(read, 1, Kind::kI32, Value::I32(-6));
  }).join();
  auto* elements = static_cast<int32_t*>(pinned[0].elements);
  elements[0] = static_cast<int32_t*>(pinned[1].elements)[0];
  elements[3] = 40;
  host().Unpin(pinned);
  EXPECT_THAT(java().ReadArray<int32_t>(written), ElementsAre(5, -2, 3, 40));
  EXPECT_THAT(java().ReadArray<int32_t>(read), ElementsAre(5, -6));
}

TEST_F(HostTest, PinningKeepsAnotherThreadsAdds) {
  const Value counts = Ints({10, 20});
  const AtomicUpdate add = {AtomicUpdate::kAdd, Value::I32(100)};
  host().UpdateElement(counts, 0, Kind::kI32, add);
  PinnedArray pinned = {
      .array = counts, .element = Kind::kI32, .length = 2, .writes = true, .only_adds = true};
  ASSERT_TRUE(host().Pin({&pinned, 1}).ok());
  std::thread([&] { host().UpdateElement(counts, 1, Kind::kI32, add); }).join();
  static_cast<int32_t*>(pinned.elements)[1] -= 25;
  host().Unpin({&pinned, 1});
  EXPECT_THAT(java().ReadArray<int32_t>(counts), ElementsAre(110, 95));
}

TEST_F(HostTest, AtomicUpdateWithoutStackThrowsAndChangesNothing) {
  const Value counts = Ints({10});
  JavaHost fresh(java().program());
  const auto add = [&] {
    return fresh.UpdateElement(counts, 0, Kind::kI32, {AtomicUpdate::kAdd, Value::I32(1)});
  };
  // The first is before the host has defined its class for atomics.
  for (const int32_t old : {10, 11}) {
    Completion failed;
    WithLittleStack(java(), [&] { failed = add(); });
    ASSERT_TRUE(failed.threw());
    EXPECT_EQ(java().DescribeException(failed.exception).summary, "java.lang.StackOverflowError");
    EXPECT_EQ(add().value, Value::I32(old));
  }
}

TEST_F(HostTest, LinkingWithoutStackLeavesNoError) {
  const Method& method = *java().Reload(Entry("Subjects.usesHelper")).value();
  WithLittleStack(java(), [&] {
    EXPECT_EQ(java().program().Body(method).status().message(), "the JVM could not link just now");
    EXPECT_EQ(java().program().ExceptionClass(Trap::kClassCast)->name,
              "java.lang.ClassCastException");
  });
  EXPECT_TRUE(java().program().Body(method).ok());
  EXPECT_EQ(Interpret(method).result.value, Value::I32(1));
}

TEST_F(HostTest, ConnectingWithoutStackIsAnError) {
  JavaVM* vm = nullptr;
  java().program().symbols().jvm().env()->GetJavaVM(&vm);
  WithLittleStack(java(), [&] {
    EXPECT_THAT(JavaEmbedding::Attach(vm).status().ToString(), HasSubstr("short of stack"));
  });
}

TEST_F(HostTest, ArrayKindsAreToldApart) {
  const std::byte one[] = {std::byte{1}};
  const Value booleans = java().NewArray(Kind::kBoolean, one).value();
  EXPECT_EQ(host().ElementKind(booleans), Kind::kBoolean);
  EXPECT_TRUE(host().IsArrayOf(booleans, Kind::kBoolean));
  EXPECT_FALSE(host().IsArrayOf(booleans, Kind::kI8));
  EXPECT_FALSE(host().IsArrayOf(booleans, Kind::kRef));
  EXPECT_TRUE(host().Overlap(booleans, host().Duplicate(booleans)));
  EXPECT_FALSE(host().Overlap(booleans, Ints({1})));
}

TEST_F(HostTest, ThreadsLinkAndRunOneFreshClassAtOnce) {
  std::vector<const Method*> methods;
  for (const char* name : {"Operations.dispatch", "Operations.lambdas", "Operations.records"}) {
    methods.push_back(java().Reload(Entry(name)).value());
  }
  std::vector<std::jthread> threads;
  threads.reserve(4);
  for (int i = 0; i < 4; ++i) {
    threads.emplace_back([&] {
      for (const Method* method : methods) {
        const Snapshot interpreted = Interpret(*method);
        EXPECT_FALSE(interpreted.exception);
        EXPECT_EQ(FindDifference(interpreted, RunOnJvm(*method)), std::nullopt);
      }
    });
  }
}

}  // namespace
}  // namespace sunda::java
