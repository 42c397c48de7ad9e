#include <dlfcn.h>

#include <bit>
#include <cstdint>
#include <future>
#include <map>
#include <numeric>

#include "simulators/cuda/driver_api.h"
#include "simulators/cuda/inspect.h"
#include "simulators/hsa/inspect.h"
#include "sunda/tests/support.h"

namespace sunda {
namespace {

using Ints = std::span<int32_t>;
using Update = Callable<void(Ints, Ints)>;

std::vector<int32_t> Iota(int count) {
  std::vector<int32_t> values(count);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

std::vector<int32_t> Contents(const Buffer<int32_t>& buffer) {
  std::vector<int32_t> values(buffer.length());
  EXPECT_EQ(buffer.Read(values), absl::OkStatus());
  return values;
}

// to[i] += 1; to[i] += from[i], at line 2. Between the two, one item in 100 deoptimizes.
const Function& DefineUpdate(Module& module) {
  const Function& leave =
      module.DeclareHostFunction("leave", {}, kVoid, [](auto&, auto) { return Datum(); });
  return Define(module, {ArrayOf(kI32), ArrayOf(kI32), kI32}, kVoid, [&](FunctionBuilder& b) {
    const Expr to = b.Param(0), i = b.Param(2);
    b.Store(to, i, b.Add(b.Load(to, i), b.I32(1)));
    b.If(b.Eq(b.Rem(i, b.I32(100)), b.I32(7)), [&] { b.Call(leave, {}); });
    b.SetLine(2);
    b.AtomicAdd(to, i, b.Load(b.Param(1), i));
  });
}

TEST(LaunchTest, ItemsThatDeoptimizeSeeTheElementsOfABuffer) {
  Module module;
  const Function& function = DefineUpdate(module);
  for (const auto& device : TestDevices()) {
    SCOPED_TRACE(device->name());
    constexpr int kCount = 10'000;
    const Update update = Install<void(Ints, Ints)>(function, device);
    const auto buffer = Buffer<int32_t>::Allocate(device, kCount).value();
    std::vector<int32_t> from = Iota(kCount);
    ASSERT_EQ(update.Launch(kCount, buffer, from), absl::OkStatus());
    const Result second = update.Start(kCount, buffer, buffer).get().value();
    EXPECT_EQ(second.host_items, device->name() == "interp" ? kCount : kCount / 100);
    for (int32_t& value : from) value = 2 * (value + 2);
    EXPECT_EQ(Contents(buffer), from);

    // An item that fails has had its earlier effects.
    ASSERT_EQ(buffer.Write({{5, 5}}, 1), absl::OkStatus());
    const absl::Status status = update.Launch(3, buffer, Ints(from).first(2));
    EXPECT_EQ(MessageOf(status),
              "test.lang:2: index 2 is out of bounds for length 2\n  at f (test.lang:2)");
    const std::vector<int32_t> after = Contents(buffer);
    EXPECT_EQ(std::vector(after.begin(), after.begin() + 4), std::vector({9, 12, 6, 10}));
  }
}

#define SIMULATED(function) reinterpret_cast<decltype(&(function))>(dlsym(simulator, #function))

// The simulator runs what is queued on a stream only when somebody waits for it.
TEST(LaunchTest, BorrowedMemoryFollowsItsStream) {
  const std::shared_ptr<Device> device = OpenDevice("cuda-sim").value();
  void* const simulator = dlopen("libsunda_cuda_sim.so", RTLD_NOW);
  CUcontext context{};
  CUstream stream{};
  CUdeviceptr address = 0;
  ASSERT_EQ(SIMULATED(cuDevicePrimaryCtxRetain)(&context, 0), CUDA_SUCCESS);
  ASSERT_EQ(SIMULATED(cuCtxPushCurrent_v2)(context), CUDA_SUCCESS);
  ASSERT_EQ(SIMULATED(cuStreamCreate)(&stream, CU_STREAM_NON_BLOCKING), CUDA_SUCCESS);
  ASSERT_EQ(SIMULATED(cuMemAlloc_v2)(&address, 40), CUDA_SUCCESS);
  {
    const auto borrow = [&](uint64_t at, size_t length) {
      return Buffer<int32_t>::Borrow(device, {at, length, std::bit_cast<void*>(stream)});
    };
    EXPECT_EQ(borrow(address, 11).status().code(), absl::StatusCode::kInvalidArgument);
    EXPECT_EQ(MessageOf(borrow(address + 1, 2).status()),
              "the CUDA memory is not aligned to 4 bytes");
    const Buffer<int32_t> buffer = borrow(address, 10).value();
    const Buffer<int32_t> alias = borrow(address, 10).value();
    Module module;
    const Function& function = DefineUpdate(module);
    for (const auto& runner : {device, OpenDevice("interp").value()}) {
      ASSERT_EQ(SIMULATED(cuMemsetD32Async)(address, 20, 10, stream), CUDA_SUCCESS);
      EXPECT_EQ(Install<void(Ints, Ints)>(function, runner).Launch(10, buffer, alias),
                absl::OkStatus());
      EXPECT_EQ(Contents(buffer), std::vector(10, 42));
    }
    EXPECT_EQ(Install<void(Ints, Ints)>(function, *OpenDevice("cpu")).Launch(10, buffer, alias),
              absl::InvalidArgumentError("a kernel on cpu cannot use a buffer of cuda-sim"));
  }
  EXPECT_EQ(SIMULATED(cuMemFree_v2)(address), CUDA_SUCCESS);
  EXPECT_EQ(SIMULATED(cuStreamDestroy_v2)(stream), CUDA_SUCCESS);
  EXPECT_EQ(SIMULATED(cuCtxPopCurrent_v2)(nullptr), CUDA_SUCCESS);
  EXPECT_EQ(SIMULATED(cuDevicePrimaryCtxRelease_v2)(0), CUDA_SUCCESS);
}

// to[i] = the number of steps from from[i] to a negative element, which for zeros is endless.
const Function& DefineChase(Module& module) {
  const Function& leave =
      module.DeclareHostFunction("leave", {}, kVoid, [](auto&, auto) { return Datum(); });
  return Define(module, {ArrayOf(kI32), ArrayOf(kI32), kI32}, kVoid, [&](FunctionBuilder& b) {
    const Expr to = b.Param(0), from = b.Param(1), i = b.Param(2);
    b.If(b.Eq(i, b.I32(2)), [&] { b.Call(leave, {}); });
    const Variable at = b.NewVariable(b.Load(from, i));
    b.While([&] { return b.Ge(b.Get(at), b.I32(0)); },
            [&] {
              b.Set(at, b.Load(from, b.Get(at)));
              b.AtomicAdd(to, i, b.I32(1));
            });
  });
}

// As a client would: what the GPU refuses runs in the interpreter.
absl::StatusOr<std::vector<int32_t>> ChaseOnBuffers(const Function& chase, const char* gpu,
                                                    bool& fell_back) {
  const absl::StatusOr<std::shared_ptr<Device>> device = OpenDevice(gpu);
  if (!device.ok()) return device.status();
  const auto to = Buffer<int32_t>::Allocate(*device, 5),
             from = Buffer<int32_t>::Allocate(*device, 5);
  if (!to.ok() || !from.ok()) return to.ok() ? from.status() : to.status();
  absl::Status status = from->Write({{-1, 0, 1, 2, 3}});
  if (!status.ok()) return status;
  status = Install<void(Ints, Ints)>(chase, *device).Launch(5, *to, *from);
  if (!status.ok() && !absl::IsDataLoss(status)) {
    fell_back = true;
    status = Install<void(Ints, Ints)>(chase, *OpenDevice("interp")).Launch(5, *to, *from);
  }
  std::vector<int32_t> steps(5);
  if (status.ok()) status = to->Read(steps);
  if (!status.ok()) return status;
  return steps;
}

// Fails each call in turn, with each of `faults`. `held` counts what has not been released.
template <typename Usage>
void ExpectRightOrAnError(const char* gpu, const std::vector<std::string>& faults,
                          bool (*follow)(const char*), void (*inspect)(Usage*),
                          int64_t (*held)(const Usage&)) {
  Module module;
  const Function& chase = DefineChase(module);
  std::map<std::string, int> endings;
  Usage usage{};
  inspect(&usage);
  const int64_t held_before = held(usage);
  for (const std::string& fault : faults) {
    int call = 0;
    do {
      const std::string plan = "call=" + std::to_string(++call) + " " + fault;
      SCOPED_TRACE(plan);
      ASSERT_TRUE(follow(plan.c_str()));
      bool fell_back = false;
      const absl::StatusOr<std::vector<int32_t>> steps = ChaseOnBuffers(chase, gpu, fell_back);
      inspect(&usage);
      follow("");
      EXPECT_EQ(held(usage), held_before);
      if (steps.ok()) {
        EXPECT_EQ(*steps, Iota(5));
        ++endings[fell_back ? "fell back" : "right"];
      } else {
        EXPECT_NE(MessageOf(steps.status()).find(" failed"), std::string::npos) << steps.status();
        ++endings[absl::IsDataLoss(steps.status()) ? "lost" : "no buffer"];
      }
    } while (usage.failed_function != nullptr);
  }
  EXPECT_EQ(endings.size(), 4U) << testing::PrintToString(endings);
}

TEST(LaunchTest, AnyCudaCallMayFail) {
  void* const simulator = dlopen("libsunda_cuda_sim.so", RTLD_NOW);
  ExpectRightOrAnError<SundaCudaSimUsage>(
      "cuda-sim", {"error=2", "error=719 lasting=1"}, SIMULATED(sunda_cuda_sim_plan_faults),
      SIMULATED(sunda_cuda_sim_inspect), [](const SundaCudaSimUsage& usage) {
        return usage.context_retains + usage.pushed_contexts + usage.abandoned;
      });
}

TEST(LaunchTest, AnyHsaCallMayFail) {
  void* const simulator = dlopen("libsunda_hsa_sim.so", RTLD_NOW);
  ExpectRightOrAnError<SundaHsaSimUsage>(
      "hsa-sim", {"error=0x1008", "error=0x1016 lasting=1"}, SIMULATED(sunda_hsa_sim_plan_faults),
      SIMULATED(sunda_hsa_sim_inspect), [](const SundaHsaSimUsage& usage) {
        return usage.references + usage.abandoned + usage.misuses;
      });
}

TEST(LaunchTest, ArraysLargerThanTheGpuAreRefusedUntouched) {
  void* const simulator = dlopen("libsunda_cuda_sim.so", RTLD_NOW);
  ASSERT_TRUE(SIMULATED(sunda_cuda_sim_plan_faults)("memory=60000"));
  Module module;
  const Update update = Install<void(Ints, Ints)>(DefineUpdate(module), *OpenDevice("cuda-sim"));
  std::vector<int32_t> to(10'000), from(10'000, 4);
  EXPECT_EQ(update.Launch(100, to, from),
            absl::ResourceExhaustedError("allocating 40000 bytes on the GPU failed: the device is "
                                         "out of memory (CUDA_ERROR_OUT_OF_MEMORY)"));
  EXPECT_EQ(to, std::vector(10'000, 0));
  to.resize(100);
  EXPECT_EQ(update.Launch(100, to, from), absl::OkStatus());
  EXPECT_EQ(to, std::vector(100, 5));
  SIMULATED(sunda_cuda_sim_plan_faults)("");
}

template <typename T>
void ExpectToComeBack(T value) {
  Module module;
  const Function& same =
      Define(module, {kTypeOf<T>}, kTypeOf<T>, [](FunctionBuilder& b) { b.Return(b.Param(0)); });
  EXPECT_EQ(Install<T(T)>(same, *OpenDevice("cpu"))(value).value(), value);
}

TEST(LaunchTest, ACallOfScalarsKeepsTheirValuesAndItsErrors) {
  ExpectToComeBack(true);
  ExpectToComeBack<int8_t>(-3);
  ExpectToComeBack<uint32_t>(4'000'000'000);
  ExpectToComeBack(UINT64_MAX - 1);
  ExpectToComeBack(-0.1F);
  ExpectToComeBack(-0.1);

  Module module;
  const Function& divide = Define(module, {kI32, kI32}, kI32, [](FunctionBuilder& b) {
    b.Return(b.Div(b.Param(0), b.Param(1)));
  });
  const auto quotient = Install<int32_t(int32_t, int32_t)>(divide, *OpenDevice("cpu"));
  EXPECT_EQ(MessageOf(quotient(1, 0).status()),
            "test.lang:1: division by zero\n  at f (test.lang:1)");
  EXPECT_EQ(quotient(-7, 2).value(), -3);
  EXPECT_EQ(MessageOf(Install<int32_t(int32_t)>(divide, *OpenDevice("cpu"))(1).status()),
            "test.lang:1: in f: it has indices, so it needs a launch over a range");
}

TEST(LaunchTest, EachCallMakesItsObjectsInAHeapOfItsOwn) {
  Module module;
  const Function& make = Define(module, {}, ArrayOf(kI32),
                                [](FunctionBuilder& b) { b.Return(b.NewArray(kI32, b.I32(1))); });
  const Executable installed = *Executable::Install(make, *OpenDevice("cpu"), 0);
  const Datum first = installed.Call({})->value;
  const Datum second = installed.Call({})->value;
  EXPECT_EQ(Heap::Of(first)->Load(first, 0).status(), absl::OkStatus());
  EXPECT_EQ(MessageOf(Heap::Of(first)->Load(second, 0).status()), "the array is in another heap");
}

TEST(LaunchTest, ThreadsBuildCompileAndLaunchAtOnce) {
  for (const auto& device : TestDevices()) {
    Module module;
    const Update shared = Install<void(Ints, Ints)>(DefineUpdate(module), device);
    const auto work = [&](int count) {
      std::vector<int32_t> to(count), from(count, 4);
      const Update own = Install<void(Ints, Ints)>(DefineUpdate(module), device);
      for (int repetition = 0; repetition < 5; ++repetition) {
        EXPECT_EQ(shared.Launch(count, to, from), absl::OkStatus());
        EXPECT_EQ(own.Start(count, to, from).get().status(), absl::OkStatus());
      }
      EXPECT_EQ(to, std::vector(count, 50));
    };
    std::vector<std::future<void>> threads;
    for (int count = 1000; count < 1006; ++count) {
      threads.push_back(std::async(std::launch::async, work, count));
    }
  }
}

TEST(LaunchTest, ArgumentsThatDoNotFitAreRefused) {
  Module module;
  const std::shared_ptr<Device> device = OpenDevice("cpu").value();
  const Function& function = DefineUpdate(module);
  const auto expect = [](const absl::Status& status, const std::string& message) {
    EXPECT_EQ(status, absl::InvalidArgumentError("test.lang:1: in f: " + message));
  };
  expect(Callable<void(Ints, std::span<const int32_t>)>::Install(function, device).status(),
         "parameter 2 is i32[], not const i32[]; declare it with ConstArrayOf");
  expect(Callable<float(Ints, Ints)>::Install(function, device).status(),
         "the result is void, not f32");

  const Executable update = Executable::Install(function, device, 1).value();
  std::vector<int32_t> ints(4);
  std::vector<float> floats(4);
  expect(update.Call({{ints, ints}}).status(), "it has indices, so it needs a launch over a range");
  expect(update.Run({{ints}}, 4).status(), "a launch takes 2 arguments, not 1");
  expect(update.Run({{ints, floats}}, 4).status(), "argument 2 must be i32[], not f32[]");
  expect(update.Run({{ints, ints}}, size_t{1} << 32).status(),
         "an index has a range of 0 to 2147483647, not 4294967296");
  expect(
      update
          .Run({{Heap(module).NewArray(kI32, 4).value(), Heap(module).NewArray(kI32, 4).value()}},
               4)
          .status(),
      "argument 2 is in another heap");
  EXPECT_EQ(ints, std::vector(4, 0));
  EXPECT_EQ(FailureOf(update.Run({{ints, Datum::Null(ArrayOf(kI32))}}, 4).status())->code,
            ErrorCode::kNullReference);
  EXPECT_EQ(MessageOf(Buffer<int32_t>::Allocate(device, 3)->Write(ints)),
            "a buffer of 3 elements has no 4 from number 0 on");
  EXPECT_EQ(MessageOf(Buffer<int32_t>::Borrow(device, {}).status()),
            "device cpu cannot use CUDA memory");
}

TEST(LaunchTest, ALanguageChoosesItsErrors) {
  Module module;
  const ErrorCode odd = module.DeclareError("it is odd");
  const auto define = [&](Semantics semantics) -> const Function& {
    return Define(module, {ConstArrayOf(kI32), kI64}, kI32, [&](FunctionBuilder& b) {
      b.SetSemantics(semantics);
      b.SetLine(4);
      const Expr element = b.Load(b.Param(0), b.Param(1));
      b.SetLine(5);
      b.If(b.Ne(b.And(element, b.I32(1)), b.I32(0)), [&] { b.Fail(odd); });
      b.Return(element);
    });
  };
  const std::vector<int32_t> elements = Iota(4);
  for (const auto& device : TestDevices()) {
    const auto at = Install<int32_t(std::span<const int32_t>, int64_t)>(define({}), device);
    EXPECT_EQ(at(elements, 2).value(), 2);
    const Failure failure = FailureOf(at(elements, 3).status()).value();
    EXPECT_EQ(std::tie(failure.code, failure.message, failure.file, failure.line),
              std::tuple(odd, "it is odd", "test.lang", 5));
    EXPECT_EQ(FailureOf(at(elements, -1).status())->message,
              "index -1 is out of bounds for length 4");
    EXPECT_EQ(FailureOf(at(elements, int64_t{1} << 32).status())->code, ErrorCode::kOutOfBounds);
  }
  // Without the check, the memory past a span is simply read.
  const auto unchecked = Install<int32_t(std::span<const int32_t>, int64_t)>(
      define({.check_accesses = false}), *OpenDevice("cpu"));
  EXPECT_EQ(unchecked(std::span(elements).first(1), 2).value(), 2);
}

TEST(LaunchTest, AReductionKeepsTheOrderOfItsItems) {
  Module module;
  const Function& item = Define(module, {ConstArrayOf(kI32), kI32}, kU64, [](FunctionBuilder& b) {
    const Expr element = b.Convert(b.Load(b.Param(0), b.Param(1)), kU64);
    b.Return(b.Or(b.Shl(element, b.I32(32)), element));
  });
  const Function& first_and_last = Define(module, {kU64, kU64}, kU64, [](FunctionBuilder& b) {
    const Expr low = b.Integer(kU64, UINT32_MAX);
    b.Return(b.Or(b.And(b.Param(0), b.Not(low)), b.And(b.Param(1), low)));
  });
  std::vector<int32_t> elements = Iota(5000);
  elements[0] = 9;
  for (const auto& device : TestDevices()) {
    const auto ends = Callable<uint64_t(std::span<const int32_t>)>::InstallReduction(
                          item, first_and_last, Commutes::kNo, device, kVerified)
                          .value();
    EXPECT_EQ(ends.Reduce(5000, elements).value(), (uint64_t{9} << 32) + 4999);
    EXPECT_EQ(ends.Reduce(0, elements).value(), std::nullopt);
    EXPECT_EQ(FailureOf(ends.Reduce(5001, elements).status())->code, ErrorCode::kOutOfBounds);
  }
}

TEST(LaunchTest, RecordsGoInAndComeOut) {
  Module module;
  const Record& link = module.DeclareRecord("Link");
  const Member& next = module.DeclareField(link, "next", link);
  const Member& data = module.DeclareField(link, "data", ArrayOf(kI32));
  const Function& prepend = Define(module, {link}, link, [&](FunctionBuilder& b) {
    b.Store(b.Load(b.Param(0), data), b.I32(1), b.I32(8));
    const Expr head = b.New(link);
    b.Store(head, next, b.Param(0));
    b.Return(head);
  });
  for (const auto& device : TestDevices()) {
    const Heap heap(module);
    const Datum tail = heap.New(link).value();
    const auto buffer = Buffer<int32_t>::Allocate(device, 2).value();
    ASSERT_EQ(heap.Store(tail, data, buffer), absl::OkStatus());
    const Datum head =
        Executable::Install(prepend, device, 0, kVerified)->Call({{tail}}).value().value;
    EXPECT_TRUE(heap.Load(head, data)->is_null());
    const Datum array = heap.Load(heap.Load(head, next).value(), data).value();
    EXPECT_EQ(heap.Load(array, 1)->As<int32_t>(), 8);
    EXPECT_EQ(heap.Store(array, 0, 3), absl::OkStatus());
    EXPECT_EQ(Contents(buffer), std::vector({3, 8}));
    EXPECT_EQ(MessageOf(heap.Load(array, 2).status()), "index 2 is out of bounds for length 2");
    EXPECT_EQ(MessageOf(heap.Store(head, next, 1.5)), "Link.next must be Link, not f64");
  }
}

// A buffer keeps its device open, which shows when the heap has let go of it.
TEST(LaunchTest, AHeapFreesWhatNothingRefersTo) {
  Module module;
  const Record& link = module.DeclareRecord("Link");
  const Member& next = module.DeclareField(link, "next", link);
  const Member& data = module.DeclareField(link, "data", ArrayOf(kI32));
  const std::shared_ptr<Device> device = OpenDevice("interp").value();
  const Heap heap(module);
  Datum head = heap.New(link).value();
  ASSERT_EQ(heap.Store(head, data, Buffer<int32_t>::Allocate(device, 1).value()), absl::OkStatus());
  for (int i = 0; i < 100'000; ++i) {
    const Datum rest = std::exchange(head, heap.New(link).value());
    ASSERT_EQ(heap.Store(head, next, rest), absl::OkStatus());
  }
  EXPECT_EQ(device.use_count(), 2);
  ASSERT_EQ(heap.Store(head, next, Datum::Null(link)), absl::OkStatus());
  EXPECT_EQ(device.use_count(), 1);
}

}  // namespace
}  // namespace sunda
