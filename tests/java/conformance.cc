// Runs the tests in a jar (see Suite.java) on every available device, and holds each outcome
// against the JVM's. A test is named DEVICE.CLASS.METHOD, with `_` for the `-` that --gtest_filter
// reserves.
//
//   conformance [--stress] [--exhaustive] [--gtest_filter=cpu.LoopTest.*] JAR
//
// --stress reruns each case with items forced to leave at one frame state after another.
// --exhaustive skips nothing to save time.

#include <jni.h>

#include <algorithm>
#include <cinttypes>
#include <cstdio>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/status.h"
#include "gtest/gtest.h"
#include "harness/java_embedding.h"
#include "java/vm/launcher.h"
#include "runtime/discovery.h"
#include "runtime/substitutions.h"
#include "tests/java/cases.h"
#include "tests/java/tester.h"
#include "tests/selected_device.h"

namespace sunda::java {
namespace {

// A stress run's limits on the items in a dimension and, unless it is exhaustive, on the forced
// exits of a test.
constexpr int32_t kMaxItems = 1000;
constexpr int32_t kQuickItems = 40;
constexpr size_t kQuickNumbers = 200;

// What all the tests share.
struct Run {
  bool stresses = false;
  bool is_exhaustive = false;
  JavaEmbedding* java = nullptr;
  Program* program = nullptr;
  uint64_t forced_exits = 0;
};

class Conformance : public testing::Test {
 public:
  Conformance(java::Run& run, std::shared_ptr<Device> device, std::string test)
      : run_(run), device_(std::move(device)), test_(std::move(test)) {}

  void TestBody() override {
    JavaEmbedding& java = *run_.java;
    const absl::StatusOr<std::vector<Case>> cases =
        ReadCases(java.program().symbols().jvm().env(), java, test_);
    ASSERT_TRUE(cases.ok()) << cases.status();
    ASSERT_FALSE(cases->empty());
    const bool skips_large = device_->name().ends_with("-sim") && !run_.is_exhaustive;
    if (skips_large && std::ranges::all_of(*cases, &Case::is_large)) GTEST_SKIP();

    Tester tester(java, *run_.program, device_);
    uint32_t number = 0;
    for (const Case& each : *cases) {
      SCOPED_TRACE("case " + std::to_string(++number) + ", of " + each.name);
      if (each.is_large && skips_large) continue;
      if (run_.stresses) {
        run_.forced_exits += tester.Stress(each, LimitsFor(each, cases->size(), number));
      } else {
        tester.Run(each);
      }
    }
  }

 private:
  // The cases of a test that has many are mostly of one method, so they share out its numbers.
  StressLimits LimitsFor(const Case& each, size_t case_count, uint32_t number) const {
    if (run_.is_exhaustive) return {.items = kMaxItems};
    const size_t numbers = (each.is_large ? kQuickNumbers / 16 : kQuickNumbers) / case_count;
    return {kQuickItems, static_cast<uint32_t>(std::max<size_t>(numbers, 2)), number};
  }

  java::Run& run_;
  std::shared_ptr<Device> device_;
  std::string test_;
};

absl::StatusOr<int> RunAll(std::string_view jar, Run run) {
  SUNDA_ASSIGN_OR_RETURN(JavaVM * vm, StartJvm(jar));
  SUNDA_ASSIGN_OR_RETURN(const std::unique_ptr<JavaEmbedding> java, JavaEmbedding::Attach(vm));
  SUNDA_ASSIGN_OR_RETURN(const std::vector<std::string> tests,
                         ListTests(java->program().symbols().jvm().env()));
  if (tests.empty()) return absl::NotFoundError("the jar has no tests");
  Substitutions program(java->program());
  program.Replace("Suite.forceDeopt", Op::kLeaveDevice);
  run.java = java.get();
  run.program = &program;

  std::vector<std::shared_ptr<Device>> devices;
  for (DeviceInfo& info : ListDevices()) {
    std::printf("%s: %s%s\n", info.name.c_str(),
                info.is_available ? "" : "unavailable: ", info.description.c_str());
    if (!info.is_available || IsRedundantDevice(info.name)) continue;
    SUNDA_ASSIGN_OR_RETURN(devices.emplace_back(), OpenDevice(info.name));
    std::ranges::replace(info.name, '-', '_');
    for (const std::string& test : tests) {
      testing::RegisterTest(info.name.c_str(), test.c_str(), nullptr, nullptr, __FILE__, __LINE__,
                            [&, test, device = devices.size() - 1] {
                              return new Conformance(run, devices[device], test);
                            });
    }
  }
  const int result = RUN_ALL_TESTS();
  if (!run.stresses) return result;
  std::printf("%" PRIu64 " items were forced to leave\n", run.forced_exits);
  if (run.forced_exits == 0) return absl::InternalError("the stress forced nothing");
  return result;
}

}  // namespace
}  // namespace sunda::java

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  std::vector<std::string_view> words(argv + 1, argv + argc);
  const sunda::java::Run run = {.stresses = std::erase(words, "--stress") != 0,
                                .is_exhaustive = std::erase(words, "--exhaustive") != 0};
  const absl::StatusOr<int> result =
      words.size() == 1
          ? sunda::java::RunAll(words[0], run)
          : absl::InvalidArgumentError(
                "usage: conformance [--stress] [--exhaustive] [GOOGLETEST FLAGS] JAR");
  if (!result.ok()) std::fprintf(stderr, "%s\n", result.status().ToString().c_str());
  return result.value_or(2);
}
