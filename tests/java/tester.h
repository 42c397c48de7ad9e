// Runs the cases of one test on one device, and reports to GoogleTest where they differ from the
// JVM or from what they say of themselves.

#ifndef SUNDA_TESTS_JAVA_TESTER_H_
#define SUNDA_TESTS_JAVA_TESTER_H_

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <tuple>

#include "absl/status/statusor.h"
#include "harness/java_embedding.h"
#include "runtime/external_method.h"
#include "tests/java/cases.h"

namespace sunda::java {

struct StressLimits {
  int32_t items = INT32_MAX;      // In each dimension.
  uint32_t numbers = UINT32_MAX;  // If there are more, it strides through them...
  uint32_t turn = 0;              // ...from a start that depends on this.
};

class Tester {
 public:
  // `program` is the embedding's, with the tests' substitutions.
  Tester(JavaEmbedding& java, Program& program, std::shared_ptr<Device> device)
      : java_(java), program_(program), device_(std::move(device)) {}

  void Run(const Case& test);

  // Runs the case with Policy::forced_exit at each number in turn, and gives how many items left
  // for that.
  uint64_t Stress(const Case& test, StressLimits limits);

 private:
  absl::StatusOr<std::unique_ptr<ExternalMethod>> Install(const Case& test,
                                                          std::optional<uint32_t> forced_exit);
  absl::Status Redefine(const Case& test);
  absl::StatusOr<Outcome> LaunchAndCompare(const Case& test, ExternalMethod& installed,
                                           Range range);
  absl::Status RunAsStated(const Case& test);
  absl::Status RunForced(const Case& test, StressLimits limits, uint64_t& forced);
  // Empty if this device is to run the case.
  std::string RefusalOf(const Case& test) const;
  bool compiles() const { return device_->target().has_value(); }

  JavaEmbedding& java_;
  Program& program_;
  std::shared_ptr<Device> device_;
  // A test's cases share what is installed, so later ones meet the variants of earlier ones.
  std::map<std::tuple<const Method*, int, Case::Options>, std::unique_ptr<ExternalMethod>>
      installed_;
};

}  // namespace sunda::java

#endif  // SUNDA_TESTS_JAVA_TESTER_H_
