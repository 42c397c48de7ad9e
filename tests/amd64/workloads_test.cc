// The shape of the workloads' AVX2 code. Scalar code would give the right answers too, so the tests
// that run kernels cannot tell that lanes are used.

#include <gtest/gtest.h>

#include <string>

#include "backends/amd64/emit/encoder.h"
#include "compiler/compiler.h"
#include "harness/java_embedding.h"
#include "java/vm/launcher.h"

namespace sunda {
namespace {

struct Shape {
  const char* kernel;
  int lanes;
  bool splits_rows;
  bool can_leave;
  bool fast_body_gathers;
};

constexpr Shape kShapes[] = {
    {"saxpy", 16, false, false, false}, {"mandelbrot", 16, true, false, false},
    {"nbody", 16, false, false, true},  {"blackScholes", 8, false, false, false},
    {"matmul", 32, true, false, false}, {"convolve", 32, true, false, false},
    {"spmv", 1, false, true, false},    {"monteCarlo", 32, false, false, false},
    {"dft", 8, false, true, false},     {"nearest", 8, false, false, true},
};

std::string TextOf(const CompilationResult& result) {
  return amd64::Disassemble(result.code.substr(0, result.instruction_bytes));
}

// Cold blocks apart, the fast body comes before the general one, and ends in a plain store.
bool GathersBeforeFirstStore(const CompilationResult& result) {
  const std::string text = TextOf(result);
  size_t store = 0;
  do {
    store = text.find("vmovups\tymmword ptr [", store + 1);
  } while (store != std::string::npos && text.compare(text.find('[', store), 4, "[rsp") == 0);
  return text.find("gather") < store;
}

CompilationResult CompileKernel(const std::string& name) {
  static java::JavaEmbedding* const java =
      java::JavaEmbedding::Attach(java::StartJvm("benchmarks/workloads/workloads.jar").value())
          .value()
          .release();
  const Method& method = *java->FindEntry(name).value();
  return Compile(java->program(), method, {Architecture::kAmd64}, {.dimensions = 1}).value();
}

TEST(WorkloadsTest, HaveTheirShapes) {
  for (const Shape& shape : kShapes) {
    SCOPED_TRACE(shape.kernel);
    const std::string name = std::string("Kernels.") + shape.kernel;
    const CompilationResult result = CompileKernel(name);
    EXPECT_EQ(result.code, CompileKernel(name).code);
    EXPECT_EQ(result.kernel.lanes, shape.lanes);
    EXPECT_EQ(result.kernel.row_length_step != kNoStep, shape.splits_rows);
    EXPECT_EQ(!result.kernel.exits.empty(), shape.can_leave);
    EXPECT_EQ(GathersBeforeFirstStore(result), shape.fast_body_gathers);
  }
}

TEST(WorkloadsTest, GetTheInstructionsThatTheyRelyOn) {
  struct Need {
    const char* kernel;
    int lanes;
    const char* instruction;
  };
  constexpr Need kNeeds[] = {
      {"grayscale", 32, "vpshufb"}, {"sobel", 32, "vpmovzxbw"},         {"heat", 1, "vaddpd"},
      {"matvec", 8, "vshufps"},     {"standardize", 8, "vextracti128"}, {"primes", 16, "popcnt"},
      {"fir", 16, "vpmovsxwq"},     {"histogram", 1, "movzx"},
  };
  for (const Need& need : kNeeds) {
    SCOPED_TRACE(need.kernel);
    const CompilationResult result = CompileKernel(std::string("EverydayKernels.") + need.kernel);
    EXPECT_EQ(result.kernel.lanes, need.lanes);
    EXPECT_NE(TextOf(result).find(need.instruction), std::string::npos);
  }
}

}  // namespace
}  // namespace sunda
