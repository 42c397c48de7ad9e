#include "java/program/math_functions.h"

#include <dlfcn.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <optional>
#include <random>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "java/vm/vm_structs.h"

namespace sunda::java {
namespace {

// Nothing below is promised by HotSpot: not that a jmethodID points to a Method's address, nor the
// errors of its routines. So a release is trusted only once the math soak has passed on it.
constexpr int kNewestKnownRelease = 25;

// The functions that every release has a routine for. docs/math.md says how these were measured.
std::optional<RoutineError> ErrorOfRoutine(Op op) {
  switch (op) {
    case Op::kExp: return RoutineError{.relative = 0.04};
    case Op::kLog: return RoutineError{.relative = 0.002, .in_hard_range = 0.03};
    case Op::kLog10: return RoutineError{.relative = 0.003, .in_hard_range = 0.02};
    case Op::kPow: return RoutineError{.relative = 0.02, .magnified = 0.0003};
    case Op::kSin:
    case Op::kCos:
      return RoutineError{.relative = 0.029, .in_hard_range = 0.04, .hard_limit = 0x1p14};
    case Op::kTan:
      return RoutineError{.relative = 0.08, .in_hard_range = 0.12, .hard_limit = 0x1p12};
    default: return std::nullopt;
  }
}

// The code by which HotSpot's interpreter enters each method.
class InterpreterEntries {
 public:
  explicit InterpreterEntries(const Jvm& jvm) {
    jint version = 0;
    JavaVM* vm = nullptr;
    Expect(jvm.jvmti()->GetVersionNumber(&version));
    const int release = (version & JVMTI_VERSION_MASK_MAJOR) >> JVMTI_VERSION_SHIFT_MAJOR;
    if (release <= kNewestKnownRelease && jvm.env()->GetJavaVM(&vm) == JNI_OK) {
      offset_ = VmStructs(vm).OffsetOf("Method", "_i2i_entry");
    }
  }

  // Null if there is no telling.
  const char* Of(const JavaMethod& method) const {
    if (!offset_) return nullptr;
    const char* vm_method = *reinterpret_cast<const char* const*>(method.id);
    return *reinterpret_cast<const char* const*>(vm_method + *offset_);
  }

 private:
  std::optional<uint64_t> offset_;
};

// The entry of a method with a routine loads each argument from the stack, and calls it.
Routine RoutineCalledBy(const char* entry, size_t arguments) {
  for (size_t i = 0; i < arguments; ++i, entry += 6) {
    const std::string_view opcode(entry, 3);
    const bool is_movsd = opcode == "\xC5\xFB\x10" || opcode == "\xF2\x0F\x10";
    if (!is_movsd || entry[4] != '\x24') return nullptr;
  }
  if (entry[0] != '\xE8') return nullptr;
  int32_t distance = 0;
  std::memcpy(&distance, entry + 1, sizeof(distance));
  return reinterpret_cast<Routine>(const_cast<char*>(entry + 5 + distance));
}

// It ignores its JNIEnv and its class, which go in other registers than the doubles.
Routine NativeOfStrictMath(const std::string& name) {
  void* library = dlopen("libjava.so", RTLD_LAZY | RTLD_NOLOAD);
  if (library == nullptr) return nullptr;
  return reinterpret_cast<Routine>(dlsym(library, ("Java_java_lang_StrictMath_" + name).c_str()));
}

// Two implementations that are not the same differ on some of so many.
std::vector<std::pair<double, double>> Probes() {
  constexpr int kRandomProbes = 1024;
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  std::vector<std::pair<double, double>> probes;
  for (const double x : {0.0, -0.0, 1.0, -1.0, 5e-324, -740.0, 1e22, kInfinity, std::nan("")}) {
    probes.emplace_back(x, x);
  }
  std::mt19937_64 random(1);
  const auto within = [&](int exponent) {
    return std::ldexp(static_cast<double>(static_cast<int64_t>(random())), exponent - 63);
  };
  for (int i = 0; i < kRandomProbes; ++i) {
    const double x = within(i % 4 * 2);
    probes.emplace_back(x, within(3));
  }
  return probes;
}

bool AreSame(double a, double b) {
  return Value::F64(a) == Value::F64(b) || (std::isnan(a) && std::isnan(b));
}

// Notes an exception, as for want of stack, in place of throwing it.
class Caller {
 public:
  explicit Caller(JNIEnv* env) : env_(env) {}

  bool has_failed() const { return has_failed_; }

  double operator()(const JavaMethod& method, double x, double y) {
    const jvalue arguments[] = {{.d = x}, {.d = y}};
    const double result = env_->CallStaticDoubleMethodA(method.holder->ref, method.id, arguments);
    if (env_->ExceptionCheck()) {
      env_->ExceptionClear();
      has_failed_ = true;
    }
    return result;
  }

 private:
  JNIEnv* env_;
  bool has_failed_ = false;
};

bool PassesSelfCheck(Op op, const MathFunction& function, JNIEnv* env) {
  Caller call(env);
  const auto agrees = [&](std::pair<double, double> probe) {
    const auto [x, y] = probe;
    const Routine routine = function.routine;
    if (op == Op::kPow && !(AreSame(routine(x, 2), x * x) && AreSame(routine(x, 1), x) &&
                            AreSame(routine(std::abs(x), 0.5), std::sqrt(std::abs(x))))) {
      return false;
    }
    return AreSame(
        call(AsJava(*function.method), x, y),
        routine != nullptr ? routine(x, y) : call(AsJava(*function.implementation), x, y));
  };
  return std::ranges::all_of(Probes(), agrees) && !call.has_failed();
}

MathFunction Discover(Op op, SymbolTable& symbols) {
  const std::string name = absl::AsciiStrToLower(std::string(InfoOf(op).name));
  const std::string_view descriptor =
      InfoOf(op).signature == Signature::kDouble1 ? "(D)D" : "(DD)D";
  const Members& math = *symbols.MembersOf(symbols.JdkClass("java/lang/Math"));
  const Members& strict_math = *symbols.MembersOf(symbols.JdkClass("java/lang/StrictMath"));
  const JavaMethod& method = *math.FindMethod(name, descriptor);
  const JavaMethod& strict = *strict_math.FindMethod(name, descriptor);
  const MathFunction unknown = {.method = &method};

  const InterpreterEntries entries(symbols.jvm());
  const char* entry = entries.Of(method);
  if (entry == nullptr) return unknown;
  MathFunction found = {.method = &method, .error = ErrorOfRoutine(op)};
  // With the entry of any other method it runs its bytecode, which calls StrictMath. But if a usual
  // routine is missing, HotSpot's compilers may still call one of their own.
  found.is_fdlibm = !found.error && entry == entries.Of(*math.FindMethod("toRadians", "(D)D"));
  if (!found.is_fdlibm) {
    found.routine = RoutineCalledBy(entry, method.parameters.size());
  } else if (strict.Has(jvm::kAccNative)) {
    found.routine = NativeOfStrictMath(name);
  } else {
    found.implementation = &strict;
  }
  const bool is_found = found.routine != nullptr || found.implementation != nullptr;
  return is_found && PassesSelfCheck(op, found, symbols.jvm().env()) ? found : unknown;
}

}  // namespace

const MathFunction* MathFunctions::Find(Op op) {
  if (op == Op::kFloatRem) return nullptr;  // It is exact.
  const Lazy<MathFunction>& function = functions_[static_cast<size_t>(op)];
  const MathFunction* known = function.get();
  return known != nullptr ? known : &function.Offer(Discover(op, symbols_));
}

}  // namespace sunda::java
