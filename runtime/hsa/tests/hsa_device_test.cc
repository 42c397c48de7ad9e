#include "runtime/hsa/hsa_device.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <numeric>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "base/external_tool.h"
#include "graph/text.h"
#include "runtime/discovery.h"
#include "runtime/external_method.h"
#include "runtime/gpu/shared_library.h"
#include "runtime/hsa/queue.h"
#include "runtime/plain_host.h"
#include "simulators/hsa/inspect.h"

namespace sunda::hsa {
namespace {

using testing::HasSubstr;

constexpr char kSimulator[] = "libsunda_hsa_sim.so";
constexpr char kProgram[] = R"(
func number(out: i32[], i: i32) {
  out[i] = i
  Return
}
)";

SundaHsaSimUsage Usage() {
  decltype(&sunda_hsa_sim_inspect) inspect = nullptr;
  EXPECT_TRUE(SharedLibrary::Open(kSimulator)->Find("sunda_hsa_sim_inspect", inspect).ok());
  SundaHsaSimUsage usage;
  inspect(&usage);
  return usage;
}

class ScopedVariable {
 public:
  ScopedVariable(const char* name, const std::string& value) : name_(name) {
    if (const char* old = std::getenv(name)) old_ = old;
    setenv(name, value.c_str(), 1);
  }
  ~ScopedVariable() { old_ ? setenv(name_, old_->c_str(), 1) : unsetenv(name_); }

 private:
  const char* name_;
  std::optional<std::string> old_;
};

std::string WhyUnavailable(const absl::StatusOr<std::shared_ptr<Device>>& device) {
  EXPECT_EQ(device.status().code(), absl::StatusCode::kUnavailable);
  return std::string(device.status().message());
}

// Whatever a test does, the runtime is used properly and is left with nothing.
class HsaDeviceTest : public testing::Test {
 protected:
  void TearDown() override {
    const SundaHsaSimUsage usage = Usage();
    EXPECT_EQ(usage.references, 0);
    EXPECT_EQ(usage.abandoned, before.abandoned);
    EXPECT_EQ(usage.misuses, before.misuses);
  }

  std::unique_ptr<ExternalMethod> Install(std::shared_ptr<Device> device) {
    return ExternalMethod::Install(*program, *program->Find("number").value(), std::move(device),
                                   {.dimensions = 1})
        .value();
  }

  static void ExpectNumbers(ExternalMethod& method, int32_t count) {
    std::vector<int32_t> out(count), expected(count);
    std::iota(expected.begin(), expected.end(), 0);
    PlainHost host;
    const Value arguments[] = {host.Wrap(std::span(out))};
    EXPECT_EQ(method.Launch(host, arguments, {count, 1, 1}).value().host_items, 0);
    EXPECT_EQ(out, expected);
  }

  SundaHsaSimUsage before = Usage();
  std::unique_ptr<TextProgram> program = TextProgram::Parse(kProgram, "number.sir").value();
  ToolFolder temporary = ToolFolder::Create().value();
};

TEST_F(HsaDeviceTest, SaysThatTheLibraryIsMissing) {
  EXPECT_THAT(WhyUnavailable(Open("hsa", "libhsa-absent.so")),
              HasSubstr("libhsa-absent.so: cannot open shared object file"));
  EXPECT_THAT(WhyUnavailable(Open("hsa", "libm.so.6")), HasSubstr("no function hsa_init"));
}

TEST_F(HsaDeviceTest, SaysThatTheDriverIsMissing) {
  if (access("/dev/kfd", F_OK) == 0) GTEST_SKIP() << "this machine has the driver";
  EXPECT_THAT(WhyUnavailable(OpenDevice("hsa")), HasSubstr("no driver"));
}

TEST_F(HsaDeviceTest, SaysThatTheFinalizerOrAToolIsMissing) {
  const std::string finalizer = FindTool("gccbrig-11").value();
  const ScopedVariable path("PATH", temporary.PathOf(""));
  EXPECT_THAT(WhyUnavailable(Open("hsa", kSimulator)), HasSubstr("has no HSAIL finalizer"));
  EXPECT_THAT(WhyUnavailable(OpenDevice("hsa-sim")), HasSubstr("install the package gccbrig-11"));
  std::filesystem::create_symlink(finalizer, temporary.PathOf("gccbrig-11"));
  EXPECT_THAT(WhyUnavailable(OpenDevice("hsa-sim")),
              HasSubstr("HSAILasm is not on PATH: install the package hsail-tools"));
}

TEST_F(HsaDeviceTest, LaunchesHoldNothing) {
  const auto method = Install(OpenDevice("hsa-sim").value());
  ExpectNumbers(*method, 1000);
  const SundaHsaSimUsage warm = Usage();
  EXPECT_GT(warm.objects, 0);
  for (int i = 0; i < 10; ++i) ExpectNumbers(*method, 1000);  // More than the queue holds.
  EXPECT_EQ(Usage().objects, warm.objects);
  EXPECT_GE(Usage().dispatches, warm.dispatches + 10);
}

TEST_F(HsaDeviceTest, ThreadsShareADeviceOrHaveTheirOwn) {
  const auto shared = Install(OpenDevice("hsa-sim").value());
  std::vector<std::jthread> threads;
  threads.reserve(3);
  for (int t = 0; t < 3; ++t) {
    threads.emplace_back([&] {
      const auto own = Install(OpenDevice("hsa-sim").value());
      for (int i = 0; i < 20; ++i) ExpectNumbers(i % 2 == 0 ? *shared : *own, 1031);
    });
  }
}

TEST_F(HsaDeviceTest, ToolsLeaveNoFilesWhateverTheFolderIsCalled) {
  const std::string folder = temporary.PathOf("-o a'b\" $(c); d");
  std::filesystem::create_directory(folder);
  const ScopedVariable temporary("TMPDIR", folder);
  const std::shared_ptr<Device> device = OpenDevice("hsa-sim").value();
  ExpectNumbers(*Install(device), 3);
  EXPECT_THAT(std::string(device->Load({"k", "not HSAIL"}).status().message()),
              HasSubstr("HSAILasm failed with status"));
  EXPECT_THAT(
      std::string(device->Load({"k", "module &m:1:0:$full:$large:$near;\n"}).status().message()),
      HasSubstr("hsa_executable_get_symbol failed"));
  EXPECT_TRUE(std::filesystem::is_empty(folder));

  std::filesystem::remove(folder);
  EXPECT_THAT(std::string(device->Load({}).status().message()),
              HasSubstr("cannot make a temporary folder in " + folder));
}

TEST_F(HsaDeviceTest, WorksInAProcessThatIgnoresItsChildren) {
  const auto old = std::signal(SIGCHLD, SIG_IGN);
  ExpectNumbers(*Install(OpenDevice("hsa-sim").value()), 3);
  std::signal(SIGCHLD, old);
}

TEST_F(HsaDeviceTest, AQueueThatFailsSaysSoAndIsReplaced) {
  const std::unique_ptr<Api> api = Api::Open(kSimulator).value();
  const Agent agent = FindAgent(*api).value();
  ASSERT_TRUE(api->LoadFinalizer().ok());
  Executable executable(*api);
  ASSERT_TRUE(executable
                  .Build(agent, FindTool("HSAILasm").value(),
                         "module &m:1:0:$full:$large:$near; prog kernel &k() { ret; };")
                  .ok());
  const KernelObject kernel = executable.FindKernel(agent, "k").value();
  Queue queue(*api, agent);
  const std::byte parameters[16] = {};
  EXPECT_EQ(queue.Dispatch({.handle = 1}, {1, 1, 1}, parameters).code(),
            absl::StatusCode::kDataLoss);
  ++before.misuses;
  EXPECT_EQ(queue.Dispatch(kernel, {1, 1, 1}, parameters), absl::OkStatus());
}

}  // namespace
}  // namespace sunda::hsa
