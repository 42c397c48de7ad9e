// One feature through the C++ or the C API, in a process that has done nothing else:
//
//   through_library C++|C FEATURE ITEMS WARM_MILLISECONDS
//
// It prints what benchmarks/interfaces_group.cc reads. Any error ends the process.

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <functional>
#include <iostream>
#include <numeric>
#include <string_view>
#include <vector>

#include "sunda/c.h"
#include "sunda/sunda.h"

namespace sunda::bench {
namespace {

using Clock = std::chrono::steady_clock;
using Call = std::function<void()>;

constexpr int kItemsPerBatch = 100'000;
constexpr int kMaxCallsPerBatch = 1000;

void Must(const absl::Status& status) {
  if (status.ok()) return;
  std::cerr << status.message() << "\n";
  std::_Exit(1);
}

void Must(const sunda_error* error) {
  if (error != nullptr) Must(absl::UnknownError(sunda_error_message(error)));
}

template <typename T>
T Must(absl::StatusOr<T> value) {
  Must(value.status());
  return *std::move(value);
}

// Each function opens the device, builds and installs a kernel, and gives the call.
class Features {
 public:
  explicit Features(int items) : items_(items), x_(items), y_(items) {
    for (int i = 0; i < items; ++i) x_[i] = i % 1000;
  }
  virtual ~Features() = default;

  virtual Call Add() = 0;
  virtual Call Map() = 0;
  virtual Call Sum() = 0;
  virtual Call Objects() = 0;

  // Before and after Objects: x goes into the points, and y comes out of them.
  virtual void MakePoints() = 0;
  virtual void ReadPoints() = 0;

  int64_t Answer() const { return std::accumulate(y_.begin(), y_.end(), result_); }

 protected:
  const int items_;
  std::vector<int32_t> x_;
  std::vector<int32_t> y_;
  int64_t result_ = 0;
};

class CppFeatures final : public Features {
 public:
  using Features::Features;

  Call Add() override {
    const Function& function = module_.Declare("add", {kI32, kI32}, kI32);
    FunctionBuilder b(function);
    b.Return(b.Add(b.Param(0), b.Param(1)));
    Must(b.Finish());
    const auto add = Must(Callable<int32_t(int32_t, int32_t)>::Install(function, Cpu()));
    return [this, add, a = 0]() mutable {
      ++a;
      result_ = Must(add(a, 1 - a));
    };
  }

  Call Map() override {
    using Kernel = Callable<void(std::span<const int32_t>, std::span<int32_t>)>;
    const Function& function = module_.Declare("map", {ConstArrayOf(kI32), ArrayOf(kI32), kI32});
    FunctionBuilder b(function);
    b.Store(b.Param(1), b.Param(2), Odd(b, b.Load(b.Param(0), b.Param(2))));
    b.Return();
    Must(b.Finish());
    return
        [this, map = Must(Kernel::Install(function, Cpu()))] { Must(map.Launch(items_, x_, y_)); };
  }

  Call Sum() override {
    const Function& item = module_.Declare("item", {ConstArrayOf(kI32), kI32}, kI64);
    FunctionBuilder b(item);
    b.Return(b.Convert(Odd(b, b.Load(b.Param(0), b.Param(1))), kI64));
    Must(b.Finish());
    const Function& plus = module_.Declare("plus", {kI64, kI64}, kI64);
    FunctionBuilder c(plus);
    c.Return(c.Add(c.Param(0), c.Param(1)));
    Must(c.Finish());
    const auto sum = Must(Callable<int64_t(std::span<const int32_t>)>::InstallReduction(
        item, plus, Commutes::kYes, Cpu()));
    return [this, sum] { result_ = Must(sum.Reduce(items_, x_)).value_or(0); };
  }

  Call Objects() override {
    const Function& function = module_.Declare("move", {ArrayOf(point_), kI32});
    FunctionBuilder b(function);
    const Expr point = b.Load(b.Param(0), b.Param(1));
    b.Store(point, y_field_, Odd(b, b.Load(point, x_field_)));
    b.Return();
    Must(b.Finish());
    return [this, move = Must(Executable::Install(function, Cpu(), 1))] {
      Must(move.Run({&points_, 1}, items_));
    };
  }

  void MakePoints() override {
    points_ = Must(heap_.NewArray(point_, items_));
    for (int i = 0; i < items_; ++i) {
      const Datum point = Must(heap_.New(point_));
      Must(heap_.Store(point, x_field_, x_[i]));
      Must(heap_.Store(points_, i, point));
    }
  }

  void ReadPoints() override {
    for (int i = 0; i < items_; ++i) {
      y_[i] =
          static_cast<int32_t>(Must(heap_.Load(Must(heap_.Load(points_, i)), y_field_)).integer());
    }
  }

 private:
  static std::shared_ptr<Device> Cpu() { return Must(OpenDevice("cpu")); }
  static Expr Odd(FunctionBuilder& b, Expr x) { return b.Add(b.Mul(b.I32(2), x), b.I32(1)); }

  Module module_;
  const Record& point_ = module_.DeclareRecord("Point");
  const Member& x_field_ = module_.DeclareField(point_, "x", kI32);
  const Member& y_field_ = module_.DeclareField(point_, "y", kI32);
  Heap heap_{module_};
  Datum points_;
};

// Its handles last as long as the process.
class CFeatures final : public Features {
 public:
  using Features::Features;

  Call Add() override {
    const sunda_function* function = Declare({SUNDA_I32, SUNDA_I32}, SUNDA_I32);
    BuildAddition(function);
    return [this, add = Install(function, 0), a = 0]() mutable {
      ++a;
      const sunda_datum arguments[] = {{SUNDA_I32, a}, {SUNDA_I32, 1 - a}};
      result_ = Run(add, arguments, 1);
    };
  }

  Call Map() override {
    const sunda_function* function = Declare({kInts, kInts, SUNDA_I32}, SUNDA_VOID);
    sunda_builder* b = sunda_builder_new(function);
    const sunda_expr i = sunda_param(b, 2);
    sunda_store(b, sunda_param(b, 1), i, Odd(b, sunda_load(b, sunda_param(b, 0), i)));
    sunda_return_void(b);
    Must(sunda_builder_finish(b));
    return [this, map = Install(function, 1)] { Run(map, {{Over(x_), Over(y_)}}, items_); };
  }

  Call Sum() override {
    const sunda_function* item = Declare({kInts, SUNDA_I32}, SUNDA_I64);
    sunda_builder* b = sunda_builder_new(item);
    const sunda_expr x = sunda_load(b, sunda_param(b, 0), sunda_param(b, 1));
    sunda_return(b, sunda_convert(b, Odd(b, x), SUNDA_I64));
    Must(sunda_builder_finish(b));
    const sunda_function* plus = Declare({SUNDA_I64, SUNDA_I64}, SUNDA_I64);
    BuildAddition(plus);
    sunda_executable* sum = nullptr;
    Must(sunda_install_reduction(item, plus, /*commutes=*/true, Cpu(), nullptr, &sum));
    return [this, sum] { result_ = Run(sum, {{Over(x_)}}, items_); };
  }

  Call Objects() override {
    const sunda_function* function = Declare({SUNDA_ARRAY(point_), SUNDA_I32}, SUNDA_VOID);
    sunda_builder* b = sunda_builder_new(function);
    const sunda_expr point = sunda_load(b, sunda_param(b, 0), sunda_param(b, 1));
    sunda_store_field(b, point, y_field_, Odd(b, sunda_load_field(b, point, x_field_)));
    sunda_return_void(b);
    Must(sunda_builder_finish(b));
    return [this, move = Install(function, 1)] { Run(move, {&points_, 1}, items_); };
  }

  void MakePoints() override {
    Must(sunda_heap_new_array(heap_, point_, items_, &points_));
    for (int i = 0; i < items_; ++i) {
      const sunda_datum x = {SUNDA_I32, x_[i]};
      sunda_datum point;
      Must(sunda_heap_new_record(heap_, point_, &point));
      Must(sunda_heap_store_field(heap_, &point, x_field_, &x));
      Must(sunda_heap_store(heap_, &points_, i, &point));
      sunda_object_free(point.object);
    }
  }

  void ReadPoints() override {
    for (int i = 0; i < items_; ++i) {
      sunda_datum point;
      sunda_datum y;
      Must(sunda_heap_load(heap_, &points_, i, &point));
      Must(sunda_heap_load_field(heap_, &point, y_field_, &y));
      y_[i] = static_cast<int32_t>(y.integer);
      sunda_object_free(point.object);
    }
  }

 private:
  static constexpr sunda_type kInts = SUNDA_ARRAY(SUNDA_I32);

  const sunda_function* Declare(const std::vector<sunda_type>& parameters, sunda_type result) {
    return sunda_declare(module_, "f", parameters.data(), parameters.size(), result, "", 0);
  }

  static void BuildAddition(const sunda_function* function) {
    sunda_builder* b = sunda_builder_new(function);
    sunda_return(b, sunda_binary(b, SUNDA_ADD, sunda_param(b, 0), sunda_param(b, 1)));
    Must(sunda_builder_finish(b));
  }

  static sunda_expr Odd(sunda_builder* b, sunda_expr x) {
    const sunda_expr even = sunda_binary(b, SUNDA_MUL, sunda_integer(b, SUNDA_I32, 2), x);
    return sunda_binary(b, SUNDA_ADD, even, sunda_integer(b, SUNDA_I32, 1));
  }

  static sunda_device* Cpu() {
    sunda_device* device = nullptr;
    Must(sunda_device_open("cpu", &device));
    return device;
  }

  static sunda_executable* Install(const sunda_function* function, int dimensions) {
    sunda_executable* executable = nullptr;
    Must(sunda_install(function, Cpu(), dimensions, nullptr, &executable));
    return executable;
  }

  static sunda_datum Over(std::vector<int32_t>& array) {
    return {.type = kInts, .elements = array.data(), .length = array.size()};
  }

  static int64_t Run(const sunda_executable* executable, std::span<const sunda_datum> arguments,
                     int items) {
    sunda_result result;
    Must(sunda_run(executable, arguments.data(), arguments.size(), {items, 1, 1}, &result));
    return result.value.integer;
  }

  sunda_module* const module_ = sunda_module_new();
  const sunda_type point_ = sunda_declare_record(module_, "Point");
  const sunda_field* const x_field_ = sunda_declare_field(module_, point_, "x", SUNDA_I32);
  const sunda_field* const y_field_ = sunda_declare_field(module_, point_, "y", SUNDA_I32);
  sunda_heap* const heap_ = sunda_heap_new(module_);
  sunda_datum points_ = {};
};

double NanosecondsSince(Clock::time_point start) {
  return std::chrono::duration<double, std::nano>(Clock::now() - start).count();
}

double NanosecondsPerCall(const Call& call, int count) {
  const Clock::time_point start = Clock::now();
  for (int i = 0; i < count; ++i) call();
  return NanosecondsSince(start) / count;
}

void Measure(Features&& features, std::string_view feature, int items,
             std::chrono::milliseconds warm_time) {
  if (feature == "objects") features.MakePoints();
  const Clock::time_point start = Clock::now();
  const Call call = feature == "add"   ? features.Add()
                    : feature == "map" ? features.Map()
                    : feature == "sum" ? features.Sum()
                                       : features.Objects();
  call();
  const double first = NanosecondsSince(start);

  const int batch = std::min(kItemsPerBatch / items + 1, kMaxCallsPerBatch);
  const Clock::time_point end = Clock::now() + warm_time;
  double warm = NanosecondsPerCall(call, batch);
  while (Clock::now() < end) warm = std::min(warm, NanosecondsPerCall(call, batch));
  if (feature == "objects") features.ReadPoints();
  std::cout << first << " " << warm << " " << features.Answer() << "\n";
}

}  // namespace
}  // namespace sunda::bench

int main(int argc, char** argv) {
  if (argc != 5) {
    std::cerr << "usage: through_library C++|C FEATURE ITEMS WARM_MILLISECONDS\n";
    return 2;
  }
  const int items = std::stoi(argv[3]);
  const std::chrono::milliseconds warm_time(std::stoi(argv[4]));
  if (std::string_view(argv[1]) == "C") {
    Measure(sunda::bench::CFeatures(items), argv[2], items, warm_time);
  } else {
    Measure(sunda::bench::CppFeatures(items), argv[2], items, warm_time);
  }
}
