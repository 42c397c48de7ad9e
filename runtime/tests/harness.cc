#include "runtime/tests/harness.h"

#include <algorithm>
#include <fstream>
#include <sstream>

#include "base/check.h"
#include "runtime/cpu/cpu_device.h"
#include "runtime/discovery.h"
#include "tests/selected_device.h"

namespace sunda {
namespace {

std::string Read(const std::string& file) {
  std::ostringstream text;
  text << std::ifstream("runtime/tests/" + file).rdbuf();
  return text.str();
}

template <typename Symbol>
const Symbol& Named(const std::vector<const Symbol*>& symbols, std::string_view name) {
  const auto found = std::ranges::find(symbols, name, &Symbol::name);
  SUNDA_CHECK(found != symbols.end());
  return **found;
}

}  // namespace

TestProgram::TestProgram(const std::string& file)
    : text_(Must(TextProgram::Parse(Read(file), file))) {}

const Class& TestProgram::ClassNamed(std::string_view name) const {
  return Named(text_->classes(), name);
}
const Field& TestProgram::FieldNamed(std::string_view name) const { return Named(fields(), name); }

absl::StatusOr<const StructuredGraph*> TestProgram::Body(const Method& method) {
  ++body_count;
  return text_->Body(method);
}

int LineOf(const std::string& mark) {
  const std::string text = Read("programs.sir");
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

std::unique_ptr<ExternalMethod> DeviceTest::Install(std::string_view function,
                                                    InstallOptions options) {
  options.verify = true;
  return Must(ExternalMethod::Install(program_, program_.Find(function), device_, options));
}

absl::StatusOr<Outcome> DeviceTest::TryLaunch(ExternalMethod& method,
                                              const std::vector<Value>& arguments, Extent extent,
                                              const LaunchOptions& options) {
  const size_t handles = host_.handle_count();
  absl::StatusOr<Outcome> outcome = method.Launch(host_, arguments, extent, options);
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
  std::erase_if(names, IsRedundantDevice);
  names.emplace_back("cpu-5");
  return names;
}

std::string TestNameOf(const testing::TestParamInfo<std::string>& info) {
  std::string name = info.param;
  std::ranges::replace(name, '-', '_');
  return name;
}

}  // namespace sunda
