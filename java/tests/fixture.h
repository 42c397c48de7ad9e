// The one JVM that a test process has.

#ifndef SUNDA_JAVA_TESTS_FIXTURE_H_
#define SUNDA_JAVA_TESTS_FIXTURE_H_

#include <initializer_list>
#include <string_view>
#include <vector>

#include "gtest/gtest.h"
#include "harness/java_embedding.h"

namespace sunda::java {

// A test fails if the JVM prints anything during it, as -Xcheck:jni does for a misuse of JNI.
class JavaTest : public testing::Test {
 protected:
  void SetUp() override;
  void TearDown() override;

  static JavaEmbedding& java();
  static JavaHost& host() { return java().host(); }
  static const Method& Entry(std::string_view name) { return *java().FindEntry(name).value(); }
  static Value Ints(const std::vector<int32_t>& elements) {
    return java().NewArray(elements).value();
  }

  static Snapshot Interpret(const Method& method, std::initializer_list<Value> arguments = {});
  static Snapshot RunOnJvm(const Method& method, std::initializer_list<Value> arguments = {});
};

}  // namespace sunda::java

#endif  // SUNDA_JAVA_TESTS_FIXTURE_H_
