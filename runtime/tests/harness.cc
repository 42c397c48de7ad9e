#include "runtime/tests/harness.h"

#include <algorithm>
#include <fstream>
#include <sstream>

#include "base/check.h"
#include "runtime/cpu/cpu_device.h"
#include "runtime/discovery.h"

namespace sunda {
namespace {

std::string ReadPrograms() {
  std::ostringstream text;
  text << std::ifstream("runtime/tests/programs.sir").rdbuf();
  return text.str();
}

}  // namespace

TestProgram::TestProgram() : text_(Must(TextProgram::Parse(ReadPrograms(), "programs.sir"))) {}

int LineOf(const std::string& mark) {
  const std::string text = ReadPrograms();
  const size_t at = text.find("; " + mark + "\n");
  SUNDA_CHECK(at != std::string::npos);
  return 1 + static_cast<int>(std::ranges::count(text.substr(0, at), '\n'));
}

void DeviceTest::SetUp() {
  const auto device = GetParam() == "cpu-5" ? OpenCpuDevice(5) : OpenDevice(GetParam());
  // These need hardware, or tools that a machine with only a GPU driver lacks.
  const bool is_optional = GetParam() == "cuda" || GetParam().starts_with("hsa");
  if (!device.ok() && is_optional) GTEST_SKIP() << device.status().message();
  device_ = Must(device);
}

std::unique_ptr<ExternalMethod> DeviceTest::Install(std::string_view function, int dimensions) {
  return Must(ExternalMethod::Install(program_, program_.Find(function), device_,
                                      {.dimensions = dimensions, .verify = true}));
}

absl::StatusOr<Outcome> DeviceTest::TryLaunch(ExternalMethod& method,
                                              const std::vector<Value>& arguments, Extent extent) {
  const size_t handles = host_.handle_count();
  absl::StatusOr<Outcome> outcome = method.Launch(host_, arguments, extent);
  const bool returns_handle =
      outcome.ok() && (outcome->threw() ||
                       (method.method().result.kind == Kind::kRef && outcome->result.bits != 0));
  EXPECT_EQ(host_.handle_count(), handles + (returns_handle ? 1 : 0));
  return outcome;
}

std::string DeviceTest::MessageOf(const Outcome& outcome) {
  return outcome.threw() ? host_.ExceptionOf(outcome.exception).message : "";
}

std::vector<std::string> TestDevices() {
  std::vector<std::string> names = DeviceNames();
  names.emplace_back("cpu-5");
  return names;
}

std::string TestNameOf(const testing::TestParamInfo<std::string>& info) {
  std::string name = info.param;
  std::ranges::replace(name, '-', '_');
  return name;
}

}  // namespace sunda
