// Runs the cases of instructions.txt, and has ptxas confirm which of them are valid PTX.

#include <gtest/gtest.h>

#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <map>
#include <sstream>
#include <string>
#include <vector>

#include "simulators/cuda/tests/harness.h"

namespace sunda::cuda_sim {
namespace {

// Where the kernel that wraps a case puts it.
constexpr const char* kCaseLine = "PTX line 9";

struct Case {
  std::string code;
  std::string outcome;  // The first word after the arrow.
  std::string detail;   // The rest.

  bool HasValue() const { return outcome.starts_with('%'); }
  bool IsRefused() const { return outcome == "invalid:" || outcome == "unsupported:"; }
};

std::vector<Case> ReadCases() {
  std::vector<Case> cases;
  std::istringstream lines(ReadFile("simulators/cuda/tests/instructions.txt"));
  for (std::string line; std::getline(lines, line);) {
    if (line.empty() || line.starts_with('#')) continue;
    const size_t arrow = line.find("=> ");
    const size_t space = line.find(' ', arrow + 3);
    cases.push_back(
        {line.substr(0, arrow), line.substr(arrow + 3, space - arrow - 3), line.substr(space + 1)});
  }
  EXPECT_FALSE(cases.empty());
  return cases;
}

// Each thread stores the register that the case names in its own 64 bits of `out`.
std::string KernelFor(const Case& test, const std::string& name) {
  const std::map<std::string, std::string> stores = {
      {"%p", "selp.b64 %d, 1, 0, %p; st.global.b64 [%out], %d;"},
      {"%h", "st.global.b16 [%out], %h;"},
      {"%r", "st.global.b32 [%out], %r;"},
      {"%d", "st.global.b64 [%out], %d;"}};
  return ".visible .entry " + name + R"((.param .u64 memory, .param .u64 out) {
    .reg .pred %p, %q; .reg .b16 %h, %h<2>; .reg .b32 %r, %r<4>, %t; .reg .b64 %d, %d<2>, %m, %out;
    .reg .s32 %s; .reg .f32 %f; .reg .f64 %fd;
    ld.param.u64 %m, [memory]; ld.param.u64 %out, [out];
    mov.u32 %t, %tid.x; mad.wide.u32 %out, %t, 8, %out;
    )" + test.code +
         "\n" + (test.HasValue() ? stores.at(test.outcome) : "") + "\n}\n";
}

// Checks one outcome of a case that loads. 33 threads make one full warp and one partial warp.
void CheckRun(const Case& test, CUfunction kernel) {
  const unsigned threads = test.code.find("%m") == std::string::npos ? 33 : 1;
  CUdeviceptr memory = Upload(std::vector<uint64_t>{0x8786858483828180, 2, 3, 4});
  CUdeviceptr out = Upload(std::vector<uint64_t>(threads));
  testing::internal::CaptureStderr();
  const CUresult result = LaunchAndWait(kernel, 1, threads, {&memory, &out});
  const std::string report = testing::internal::GetCapturedStderr();

  if (test.HasValue()) {
    ASSERT_EQ(result, CUDA_SUCCESS) << report;
    const int unused = test.outcome == "%h" ? 48 : test.outcome == "%r" ? 32 : 0;
    const uint64_t expected = std::strtoull(test.detail.c_str(), nullptr, 0) << unused >> unused;
    EXPECT_EQ(Download<uint64_t>(out, threads), std::vector(threads, expected));
  } else {
    const char* name = nullptr;
    ASSERT_EQ(cuGetErrorName(result, &name), CUDA_SUCCESS);
    EXPECT_EQ(name, "CUDA_ERROR_" + test.outcome.substr(0, test.outcome.size() - 1));
    EXPECT_PRED_FORMAT2(testing::IsSubstring, test.detail, report);
  }
}

TEST(Instructions, BehaveAsTheCasesSay) {
  for (const Case& test : ReadCases()) {
    SCOPED_TRACE(test.code);
    const ScopedContext context;
    const std::string ptx = kHeader + KernelFor(test, "test");
    if (test.IsRefused()) {
      const Loaded loaded = Load(ptx);
      EXPECT_EQ(loaded.result, CUDA_ERROR_INVALID_PTX);
      EXPECT_PRED_FORMAT2(testing::IsSubstring, kCaseLine, loaded.log);
      EXPECT_PRED_FORMAT2(testing::IsSubstring, test.detail, loaded.log);
    } else {
      CheckRun(test, LoadKernel(ptx, "test"));
    }
  }
}

bool PtxasAccepts(const std::string& kernels) {
  const std::string path = testing::TempDir() + "/case.ptx";
  std::ofstream(path) << kHeader << kernels;
  return RunProgram({kPtxas, "-arch=sm_75", "-O0", path, "-o", path + ".cubin"});
}

TEST(Instructions, PtxasRejectsExactlyTheInvalidCases) {
  if (!IsInstalled(kPtxas)) GTEST_SKIP() << "no CUDA toolkit";
  std::string valid;
  for (const Case& test : ReadCases()) {
    const std::string kernel = KernelFor(test, "test" + std::to_string(valid.size()));
    if (test.outcome == "invalid:") {
      EXPECT_FALSE(PtxasAccepts(kernel)) << test.code;
    } else {
      valid += kernel;
    }
  }
  EXPECT_TRUE(PtxasAccepts(valid));
}

}  // namespace
}  // namespace sunda::cuda_sim
