// What the runtime's tests share: the functions of a `.sir` file, and a fixture for every device.

#ifndef SUNDA_RUNTIME_TESTS_HARNESS_H_
#define SUNDA_RUNTIME_TESTS_HARNESS_H_

#include <gtest/gtest.h>

#include <atomic>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "graph/text.h"
#include "runtime/external_method.h"
#include "runtime/tests/strict_host.h"

namespace sunda {

template <typename T>
T Must(absl::StatusOr<T> value) {
  return std::move(value).value();  // Aborts with the error.
}

// The functions of a file. Its classes are initialized once they are in `initialized`.
class TestProgram final : public Program {
 public:
  explicit TestProgram(const std::string& file = "programs.sir");
  explicit TestProgram(std::unique_ptr<TextProgram> text) : text_(std::move(text)) {}

  const Method& Find(std::string_view name) const { return *Must(text_->Find(name)); }
  const Class& ClassNamed(std::string_view name) const;
  const Field& FieldNamed(std::string_view name) const;
  std::vector<const Field*> fields() const { return text_->fields(); }

  absl::StatusOr<const StructuredGraph*> Body(const Method& method) override;
  const Assumption* AssumptionAbout(const Method& /*method*/) override { return assumption; }
  bool IsInitialized(const Class& type) override { return initialized.contains(type.name); }
  const Method* Dispatch(const Method& method, const Class& receiver) override {
    return text_->Dispatch(method, receiver);
  }
  const Class* ExceptionClass(Trap trap) override { return text_->ExceptionClass(trap); }

  std::set<std::string> initialized;
  const Assumption* assumption = nullptr;  // About every method.
  std::atomic<int> body_count = 0;         // How often one has been asked for.

 private:
  std::unique_ptr<TextProgram> text_;
};

// The number of the line of programs.sir that ends in "; `mark`".
int LineOf(const std::string& mark);

// The parameter is a device's name, or "cpu-5" for more threads than a small machine has.
class DeviceTest : public testing::TestWithParam<std::string> {
 protected:
  explicit DeviceTest(const std::string& file = "programs.sir") : program_(file) {}
  void SetUp() override;

  bool is_interpreter() const { return !device_->target(); }
  std::unique_ptr<ExternalMethod> Install(std::string_view function, InstallOptions options);
  std::unique_ptr<ExternalMethod> Install(std::string_view function, int dimensions) {
    return Install(function, InstallOptions{.dimensions = dimensions});
  }
  // Fails the test if the runtime keeps a handle.
  absl::StatusOr<Outcome> TryLaunch(ExternalMethod& method, const std::vector<Value>& arguments,
                                    Extent extent, const LaunchOptions& options = {});
  Outcome Launch(ExternalMethod& method, const std::vector<Value>& arguments, int32_t x = 1,
                 int32_t y = 1, int32_t z = 1) {
    Outcome outcome = Must(TryLaunch(method, arguments, {x, y, z}));
    EXPECT_FALSE(absl::IsInternal(outcome.interruption)) << outcome.interruption;
    return outcome;
  }
  // Empty if nothing was thrown.
  std::string MessageOf(const Outcome& outcome);

  TestProgram program_;
  StrictHost host_;
  std::shared_ptr<Device> device_;
};

std::vector<std::string> TestDevices();
std::string TestNameOf(const testing::TestParamInfo<std::string>& info);

}  // namespace sunda

#endif  // SUNDA_RUNTIME_TESTS_HARNESS_H_
