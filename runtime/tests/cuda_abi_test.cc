// Compares the declarations of runtime/cuda/driver.h, and the simulator's results, with NVIDIA's,
// where a toolkit is installed.

#include <gtest/gtest.h>

#include <bit>
#include <type_traits>

#include "runtime/cuda/driver.h"
#include "simulators/cuda/results.h"

#if __has_include(<cuda.h>)
#include <cuda.h>

namespace sunda::cuda {
namespace {

// NOLINTBEGIN(bugprone-sizeof-expression): the sizes of pointers are meant.
// What the calling convention sees of a type. NVIDIA's handles are pointers, and its enums ints.
template <typename T>
constexpr size_t kPassedAs = std::is_pointer_v<T> ? 0 : sizeof(T);

// Of an output's type; 0 for what is no pointer, or is opaque.
template <typename T>
constexpr size_t PointeeSize() {
  using Pointee = std::remove_pointer_t<T>;
  if constexpr (std::is_pointer_v<T> && std::is_scalar_v<Pointee>) return sizeof(Pointee);
  return 0;
}
// NOLINTEND(bugprone-sizeof-expression)

template <typename Ours, typename... OurParameters, typename Theirs, typename... TheirParameters>
constexpr bool Agree(Ours (*)(OurParameters...), Theirs (*)(TheirParameters...)) {
  return kPassedAs<Ours> == kPassedAs<Theirs> &&
         ((kPassedAs<OurParameters> == kPassedAs<TheirParameters> &&
           PointeeSize<OurParameters>() == PointeeSize<TheirParameters>()) &&
          ...);
}

#define SUNDA_SAME_VALUE(name, nvidia_name, value) static_assert((name) == int{nvidia_name});
SUNDA_CUDA_CONSTANTS(SUNDA_SAME_VALUE)

#define SUNDA_SAME_TYPE(name, symbol, parameters) \
  static_assert(Agree(decltype(Driver::name){}, decltype(&(symbol)){}));
SUNDA_CUDA_FUNCTIONS(SUNDA_SAME_TYPE)

#define SUNDA_SAME_RESULT(name, value, text) static_assert((name) == (value));
SUNDA_CUDA_RESULTS(SUNDA_SAME_RESULT)

static_assert(std::is_same_v<Ordinal, CUdevice> && sizeof(Address) == sizeof(CUdeviceptr));

#define SUNDA_SPELL(symbol) #symbol
#define SUNDA_SAME_NAME(name, symbol, parameters) EXPECT_STREQ(#symbol, SUNDA_SPELL(symbol));

// cuda.h renames a function with a macro when it has a newer version.
TEST(CudaAbiTest, EachFunctionIsTheCurrentVersion) { SUNDA_CUDA_FUNCTIONS(SUNDA_SAME_NAME); }

TEST(CudaAbiTest, ThePerThreadStreamIsKnown) {
  EXPECT_EQ(std::bit_cast<uintptr_t>(CU_STREAM_PER_THREAD), kPerThreadStream);
}

}  // namespace
}  // namespace sunda::cuda

#else

TEST(CudaAbiTest, EachFunctionIsTheCurrentVersion) { GTEST_SKIP() << "there is no CUDA toolkit"; }

#endif
