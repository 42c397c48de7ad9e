// Runs the tests in a jar (see Suite.java) on every available device, and holds each outcome
// against the JVM's. A test is named DEVICE.CLASS.METHOD, with `_` for the `-` that --gtest_filter
// reserves.
//
//   conformance [--gtest_filter=cpu.LoopTest.*] JAR

#include <jni.h>

#include <algorithm>
#include <cstdio>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "base/status.h"
#include "embed/check.h"
#include "embed/java/java_embedding.h"
#include "embed/java/launcher.h"
#include "gtest/gtest.h"
#include "runtime/discovery.h"
#include "runtime/external_method.h"
#include "tests/java/cases.h"

namespace sunda::java {
namespace {

class Conformance : public testing::Test {
 public:
  Conformance(JNIEnv* env, JavaEmbedding& java, std::shared_ptr<Device> device, std::string test)
      : env_(env), java_(java), device_(std::move(device)), test_(std::move(test)) {}

  void TestBody() override {
    const absl::StatusOr<std::vector<Case>> cases = ReadCases(env_, java_, test_);
    ASSERT_TRUE(cases.ok()) << cases.status();
    ASSERT_FALSE(cases->empty());
    int number = 0;
    for (const Case& each : *cases) {
      SCOPED_TRACE("case " + std::to_string(++number) + ", of " + each.name);
      const absl::Status status = Run(each);
      if (each.refusal.empty() || !compiles()) {
        EXPECT_TRUE(status.ok()) << status;
      } else {
        EXPECT_TRUE(absl::IsUnimplemented(status)) << status;
        EXPECT_NE(status.ToString().find(each.refusal), std::string::npos) << status;
      }
    }
  }

 private:
  bool compiles() const { return device_->target().has_value(); }

  absl::Status Run(const Case& test) {
    const Method* method = test.method;
    if (test.reloads) {
      SUNDA_ASSIGN_OR_RETURN(method, java_.Reload(*method));
    }
    std::unique_ptr<ExternalMethod>& installed = installed_[{method, test.range.dimensions}];
    if (installed == nullptr) {
      const InstallOptions options{.dimensions = test.range.dimensions, .verify = true};
      SUNDA_ASSIGN_OR_RETURN(installed,
                             ExternalMethod::Install(java_.program(), *method, device_, options));
    }
    SUNDA_ASSIGN_OR_RETURN(const OwnedValues arguments, java_.Restore(test.arguments));
    SUNDA_ASSIGN_OR_RETURN(const Outcome outcome,
                           installed->Launch(java_.host(), arguments.values(), test.range.extent));
    const Completion completion{outcome.result, outcome.exception};
    const Snapshot after = java_.Capture(*method, arguments.values(), &completion);
    SUNDA_ASSIGN_OR_RETURN(
        const Verdict verdict,
        CheckCall(java_, *method, test.range, test.arguments, after, {.reload = test.reloads}));
    EXPECT_NE(verdict.agreement, Verdict::kDifferent) << verdict.difference;
    EXPECT_EQ(outcome.threw(), test.throws) << after.exception.value_or(ExceptionImage{}).trace;
    if (compiles()) {
      EXPECT_GE(outcome.host_items, test.fewest_on_host);
      EXPECT_LE(outcome.host_items, test.most_on_host);
    }
    return absl::OkStatus();
  }

  JNIEnv* env_;
  JavaEmbedding& java_;
  std::shared_ptr<Device> device_;
  std::string test_;
  // A test's cases share what is installed, so later ones meet the variants of earlier ones.
  std::map<std::pair<const Method*, int>, std::unique_ptr<ExternalMethod>> installed_;
};

absl::StatusOr<int> RunAll(const char* jar) {
  // Otherwise hot code throws exceptions that have no message.
  SUNDA_ASSIGN_OR_RETURN(JavaVM * vm, StartJvm(jar, {"-XX:-OmitStackTraceInFastThrow"}));
  SUNDA_ASSIGN_OR_RETURN(const std::unique_ptr<JavaEmbedding> java, JavaEmbedding::Attach(vm));
  JNIEnv* env = java->program().symbols().jvm().env();
  SUNDA_ASSIGN_OR_RETURN(const std::vector<std::string> tests, ListTests(env));
  if (tests.empty()) return absl::NotFoundError("the jar has no tests");

  std::vector<std::shared_ptr<Device>> devices;
  for (DeviceInfo& info : ListDevices()) {
    std::printf("%s: %s\n", info.name.c_str(), info.description.c_str());
    if (!info.is_available) continue;
    SUNDA_ASSIGN_OR_RETURN(devices.emplace_back(), OpenDevice(info.name));
    std::ranges::replace(info.name, '-', '_');
    for (const std::string& test : tests) {
      testing::RegisterTest(info.name.c_str(), test.c_str(), nullptr, nullptr, __FILE__, __LINE__,
                            [&, test, device = devices.size() - 1] {
                              return new Conformance(env, *java, devices[device], test);
                            });
    }
  }
  return RUN_ALL_TESTS();
}

}  // namespace
}  // namespace sunda::java

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  const absl::StatusOr<int> result =
      argc == 2 ? sunda::java::RunAll(argv[1])
                : absl::InvalidArgumentError("usage: conformance [GOOGLETEST FLAGS] JAR");
  if (!result.ok()) std::fprintf(stderr, "%s\n", result.status().ToString().c_str());
  return result.value_or(2);
}
