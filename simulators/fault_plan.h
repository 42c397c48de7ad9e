// What a simulator has been told to get wrong. A plan is written as settings with spaces between:
//
//   call=3 error=2               the third call fails, with the API's error code 2
//   function=cuMemAlloc_v2       only that function's calls count towards the three
//   lasting=1                    and the device is then lost for good
//   memory=65536                 the device has only so many bytes
//   ptx=60                       the driver knows PTX up to 6.0
//   delay=500                    the driver takes 500 ms to start

#ifndef SUNDA_SIMULATORS_FAULT_PLAN_H_
#define SUNDA_SIMULATORS_FAULT_PLAN_H_

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace sunda {

class FaultPlan {
 public:
  // Nothing if the text is no plan. The empty one has no faults.
  static std::optional<FaultPlan> Parse(std::string_view text);
  // Such a plan names on stderr the call that it fails. If the variable holds no plan, this says so
  // there, and the first call fails with `invalid`.
  static FaultPlan FromEnvironment(const char* variable, int invalid);

  // Counts a call, and returns the error that it is to fail with, or 0.
  int Count(const char* function);

  // Null until a call has failed.
  const char* failed_function() const { return failed_function_; }
  // The error with which the device has been lost, or 0.
  int loss() const { return failed_function_ != nullptr && lasting_ != 0 ? error() : 0; }
  int64_t memory_bytes() const { return memory_bytes_; }
  int64_t newest_ptx() const { return newest_ptx_; }
  std::chrono::milliseconds start_delay() const { return std::chrono::milliseconds(delay_); }

 private:
  bool Set(std::string_view key, const std::string& value);
  int error() const { return static_cast<int>(error_); }

  int64_t failing_call_ = 0;
  int64_t error_ = 0;
  int64_t lasting_ = 0;
  std::string function_;
  int64_t memory_bytes_ = INT64_MAX;
  int64_t newest_ptx_ = INT64_MAX;
  int64_t delay_ = 0;
  const char* variable_ = nullptr;  // If it came from one.

  int64_t calls_ = 0;
  const char* failed_function_ = nullptr;
};

}  // namespace sunda

#endif  // SUNDA_SIMULATORS_FAULT_PLAN_H_
