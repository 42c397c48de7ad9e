#include "java/tests/fixture.h"

#include "java/vm/launcher.h"
#include "runtime/interpreter/interpreter.h"

namespace sunda::java {

void JavaTest::SetUp() {
  java();
  testing::internal::CaptureStderr();
}

void JavaTest::TearDown() { EXPECT_EQ(testing::internal::GetCapturedStderr(), ""); }

JavaEmbedding& JavaTest::java() {
  constexpr std::string_view kClassPath = "java/tests/subjects.jar:java/tests/changed.jar";
  static JavaEmbedding* const embedding =
      JavaEmbedding::Attach(StartJvm(kClassPath).value()).value().release();
  return *embedding;
}

Snapshot JavaTest::Interpret(const Method& method, std::initializer_list<Value> arguments) {
  const Completion completion = Interpreter(java().program(), host()).Run(method, arguments);
  return java().Capture(method, arguments, &completion);
}

Snapshot JavaTest::RunOnJvm(const Method& method, std::initializer_list<Value> arguments) {
  const Completion completion = java().RunReference(method, arguments);
  return java().Capture(method, arguments, &completion);
}

}  // namespace sunda::java
