#include "java/offload/jni/callers.h"

#include <optional>
#include <string>
#include <string_view>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "harness/java_embedding.h"
#include "java/vm/launcher.h"

namespace sunda::offload {
namespace {

using testing::HasSubstr;
using testing::MatchesRegex;
using testing::Optional;

java::JavaEmbedding& Java() {
  static java::JavaEmbedding* const embedding =
      java::JavaEmbedding::Attach(java::StartJvm("java/offload/jni/tests/kernels.jar").value())
          .value()
          .release();
  return *embedding;
}

const Method& Find(std::string_view name) { return *Java().FindMethod(name).value(); }

// As after a compilation of the method that met receivers of the class that declares `target`.
std::optional<std::string> Search(std::string_view name, std::string_view target = "") {
  RecordingProgram program(Java().program(), Java().program());
  EXPECT_TRUE(program.Body(Find(name)).ok());
  if (!target.empty()) program.Dispatch(Find("Kernels.Facade.warn"), *Find(target).owner);
  return program.Search().caller_sensitive_call;
}

TEST(CallersTest, AcceptsWhatAnyCallerMayDoAndInitializesNothing) {
  for (const std::string name : {"Printing", "Throwing", "Blocking", "Recursion"}) {
    EXPECT_EQ(Search("Kernels.fine" + name), std::nullopt) << name;
  }
  EXPECT_EQ(Java().RunReference(Find("Kernels.initializersRun"), {}).value, Value::I32(0));
}

TEST(CallersTest, NamesTheCallAndItsLine) {
  const std::string cases[][2] = {
      {"Reflection", "Field.get"},
      {"ForName", "Class.forName"},
      {"LoggingInHandler", "Logger.info"},
      {"SystemLogger", "Logger.log"},
      {"InCallee", "StackWalker.getInstance"},
      {"InLambda", "Thread.getStackTrace"},
      {"MethodReference", "MethodHandles.lookup"},
      {"Facade", "Facade.warn"},
      {"Callback", "IntConsumer.accept"},
  };
  for (const auto& [name, callee] : cases) {
    EXPECT_THAT(Search("Kernels.found" + name),
                Optional(MatchesRegex("Kernels.java:[0-9]+: calls .*" + callee + ", .*")));
  }
}

TEST(CallersTest, FollowsTheDispatchesOfCompilations) {
  EXPECT_EQ(Search("Kernels.foundFacade", "Kernels.Quiet.warn"), std::nullopt);
  EXPECT_THAT(Search("Kernels.foundFacade", "Kernels.Loud.warn"),
              Optional(HasSubstr("Thread.dumpStack")));
}

TEST(CallersTest, GivesUpOnALongChainOfCalls) {
  EXPECT_EQ(Search("Chain.link50"), std::nullopt);
  EXPECT_THAT(Search("Chain.link0"), Optional(HasSubstr("was not searched")));
}

}  // namespace
}  // namespace sunda::offload
