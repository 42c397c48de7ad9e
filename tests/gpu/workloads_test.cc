// The ten workloads, from javac's classes to text that the vendors' assemblers accept.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

#include "compiler/compiler.h"
#include "harness/java_embedding.h"
#include "java/vm/launcher.h"
#include "tests/gpu/assemblers.h"

namespace sunda {
namespace {

using testing::HasSubstr;

java::JavaEmbedding& Java() {
  static java::JavaEmbedding* const embedding =
      java::JavaEmbedding::Attach(java::StartJvm("benchmarks/workloads/workloads.jar").value())
          .value()
          .release();
  return *embedding;
}

class WorkloadTest : public testing::TestWithParam<std::string> {
 protected:
  // Translates the bytecode anew each time.
  static std::string CodeFor(const Target& target, int dimensions, bool assume) {
    const Method& method = *Java().FindEntry("Kernels." + GetParam()).value();
    java::UntranslatedProgram program(Java().program());
    return Compile(program, method, target, {.dimensions = dimensions, .assume = assume})
        .value()
        .code;
  }

  // Plain calls and launches, with and without assumptions.
  template <typename Check>
  static void ForEachVariant(const Target& target, Check check) {
    for (const int dimensions : {0, 1}) {
      for (const bool assume : {false, true}) {
        const std::string code = CodeFor(target, dimensions, assume);
        EXPECT_EQ(code, CodeFor(target, dimensions, assume));
        check(code);
      }
    }
  }
};

TEST_P(WorkloadTest, PtxasAcceptsItAndSpillsNothing) {
  if (!HasPtxas()) GTEST_SKIP() << "no CUDA toolkit";
  const auto check = [](const std::string& ptx, int sm) {
    EXPECT_THAT(ptx, HasSubstr("  .loc 1 "));
    EXPECT_THAT(ptx, HasSubstr(".file 1 \"Kernels.java\"\n"));
    EXPECT_THAT(RunPtxas(ptx, sm).value(), HasSubstr(" 0 bytes spill stores"));
  };
  ForEachVariant({Architecture::kPtx}, [&](const std::string& ptx) { check(ptx, 75); });
  for (const int sm : kTestedSms) check(CodeFor({Architecture::kPtx, sm}, 1, true), sm);
}

TEST_P(WorkloadTest, HsailAsmAcceptsIt) {
  ForEachVariant({Architecture::kHsail}, [](const std::string& hsail) {
    EXPECT_THAT(hsail, testing::ContainsRegex("  loc [0-9]+ \"Kernels.java\";"));
    EXPECT_EQ(RunHsailAsm(hsail), absl::OkStatus());
  });
}

INSTANTIATE_TEST_SUITE_P(, WorkloadTest,
                         testing::Values("saxpy", "mandelbrot", "nbody", "blackScholes", "matmul",
                                         "convolve", "spmv", "monteCarlo", "dft", "nearest"),
                         [](const auto& info) { return info.param; });

}  // namespace
}  // namespace sunda
