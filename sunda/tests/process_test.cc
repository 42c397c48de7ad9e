// What a host may do to its process: change the floating-point mode, and fork.

#include <unistd.h>
#include <xmmintrin.h>

#include <bit>
#include <cstdint>
#include <cstdlib>
#include <span>
#include <vector>

#include "sunda/core.h"
#include "sunda/tests/support.h"

namespace sunda {
namespace {

using Floats = std::span<float>;

constexpr unsigned kControlBits = 0xffc0;
constexpr unsigned kStandardMode = 0x1f80;
constexpr unsigned kModes[] = {kStandardMode | _MM_FLUSH_ZERO_ON, kStandardMode | 0x40 /* DAZ */,
                               kStandardMode | _MM_ROUND_UP, kStandardMode | _MM_ROUND_TOWARD_ZERO,
                               kStandardMode & ~_MM_MASK_MASK};

unsigned Mode() { return _mm_getcsr() & kControlBits; }
uint32_t BitsOf(float value) { return std::bit_cast<uint32_t>(value); }

// A subnormal and two inexact numbers pass through the builder, folding, an argument, the prologue,
// the kernel on all threads, and the interpreter after a call of the host.
std::vector<uint32_t> Compute(const std::shared_ptr<Device>& device, unsigned mode) {
  Module module;
  const Function& leave = module.DeclareHostFunction("leave", {}, kVoid, [&](auto&, auto) {
    EXPECT_EQ(Mode(), mode);
    return Datum();
  });
  const Function& function =
      Define(module, {ArrayOf(kF32), kF32, kI32}, kVoid, [&](FunctionBuilder& b) {
        const Expr i = b.Param(2);
        b.If(b.Eq(b.Rem(i, b.I32(1000)), b.I32(7)), [&] { b.Call(leave, {}); });
        const Expr tiny = b.Add(b.Mul(b.F32(1e-40F), b.F32(0.3F)), b.Mul(b.Param(1), b.F32(0.7F)));
        const Expr inexact = b.Add(b.Float(kF32, 0.1), b.Float(kF32, 0.7));
        const Expr factor = b.Select(b.Eq(b.And(i, b.I32(2)), b.I32(0)), tiny, inexact);
        b.Store(b.Param(0), i, b.Mul(factor, b.Sqrt(b.Convert(i, kF32))));
      });
  std::vector<float> out(device->name() == "cpu" ? 1 << 20 : 2000);
  const Executable executable = Executable::Install(function, device, 1).value();
  const Datum argument = Datum::Float(kF32, 3e-41);
  const Datum arguments[] = {Floats(out), argument};
  EXPECT_EQ(executable.Run(arguments, {std::ssize(out)}).status(), absl::OkStatus());
  EXPECT_EQ(Mode(), mode);

  std::vector<uint32_t> bits = {
      BitsOf(argument.As<float>().value()),
      static_cast<uint32_t>(std::bit_cast<uint64_t>(argument.real()) >> 32)};
  for (const float value : out) bits.push_back(BitsOf(value));
  return bits;
}

TEST(ProcessTest, TheHostsFloatModeChangesNoResultAndIsKept) {
  for (const auto& device : TestDevices()) {
    const std::vector<uint32_t> expected = Compute(device, kStandardMode);
    for (const unsigned mode : kModes) {
      _mm_setcsr(mode);
      const std::vector<uint32_t> bits = Compute(OpenDevice(device->name()).value(), mode);
      _mm_setcsr(kStandardMode);
      EXPECT_TRUE(bits == expected) << device->name() << " in mode " << std::hex << mode;
    }
  }
}

TEST(ProcessTest, TheHostsFloatModeChangesNoText) {
  const auto reprint = [] {
    constexpr std::string_view kText =
        "func f() -> f64 {\n a = Add 0.3, 0.7\n b = Add a, 1e-310\n Return b\n}\n";
    const auto program = TextProgram::Parse(kText, "f.sir").value();
    return PrintText(*program, *program->Find("f").value());
  };
  const std::string expected = reprint();
  for (const unsigned mode : kModes) {
    _mm_setcsr(mode);
    const std::string text = reprint();
    _mm_setcsr(kStandardMode);
    EXPECT_EQ(text, expected);
  }
}

TEST(ProcessTest, AForkedChildLaunchesAndClosesTheDevice) {
  Module module;
  const Function& function = Define(module, {ArrayOf(kF32), kI32}, kVoid, [](FunctionBuilder& b) {
    b.Store(b.Param(0), b.Param(1), b.Add(b.Load(b.Param(0), b.Param(1)), b.F32(1)));
  });
  std::vector<float> counts(1 << 22);
  const Datum arguments[] = {Floats(counts)};
  std::optional executable = Executable::Install(function, OpenDevice("cpu").value(), 1).value();
  ASSERT_TRUE(executable->Run(arguments, {std::ssize(counts)}).ok());
  usleep(10'000);  // The workers fall asleep.
  const auto in_child = [&] {
    alarm(20);
    const bool has_run = executable->Run(arguments, {std::ssize(counts)}).ok();
    executable.reset();
    _exit(has_run && std::ranges::count(counts, 2) == std::ssize(counts) ? 0 : 1);
  };
  EXPECT_EXIT(in_child(), testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace sunda
