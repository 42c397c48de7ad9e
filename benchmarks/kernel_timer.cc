#include "benchmarks/kernel_timer.h"

#include "base/check.h"
#include "base/status.h"
#include "runtime/gpu/shared_library.h"

namespace sunda::bench {
namespace {

struct Measurement {
  const KernelTimer& timer;
  Seconds total{};
};

// Set during TimeKernels. A driver's function is a plain pointer, which can carry no state.
thread_local Measurement* current = nullptr;

}  // namespace

absl::StatusOr<KernelTimer> KernelTimer::Load(const std::string& library) {
  KernelTimer timer;
  SUNDA_ASSIGN_OR_RETURN(timer.driver_, cuda::Driver::Load(library));
  SUNDA_ASSIGN_OR_RETURN(const SharedLibrary loaded, SharedLibrary::Open(library));
  SUNDA_RETURN_IF_ERROR(loaded.Find("cuMemcpyDtoD_v2", timer.copy_));
  SUNDA_RETURN_IF_ERROR(loaded.Find("cuEventCreate", timer.create_event_));
  SUNDA_RETURN_IF_ERROR(loaded.Find("cuEventRecord", timer.record_event_));
  SUNDA_RETURN_IF_ERROR(loaded.Find("cuEventElapsedTime", timer.elapsed_time_));
  SUNDA_RETURN_IF_ERROR(loaded.Find("cuEventDestroy_v2", timer.destroy_event_));
  return timer;
}

cuda::Result KernelTimer::BetweenEvents(const std::function<cuda::Result()>& enqueue,
                                        Seconds& total) const {
  cuda::Handle start = nullptr;
  cuda::Handle end = nullptr;
  float milliseconds = 0;
  cuda::Result result = create_event_(&start, 0);
  if (result == cuda::kSuccess) result = create_event_(&end, 0);
  if (result == cuda::kSuccess) result = record_event_(start, nullptr);
  if (result == cuda::kSuccess) result = enqueue();
  if (result == cuda::kSuccess) result = record_event_(end, nullptr);
  if (result == cuda::kSuccess) result = driver_.synchronize();
  if (result == cuda::kSuccess) result = elapsed_time_(&milliseconds, start, end);
  for (cuda::Handle event : {start, end})
    if (event != nullptr) destroy_event_(event);
  total += Seconds(milliseconds / 1e3);
  return result;
}

template <typename... Arguments>
cuda::Result KernelTimer::TimedLaunch(Arguments... arguments) {
  SUNDA_CHECK(current != nullptr);
  const KernelTimer& timer = current->timer;
  return timer.BetweenEvents([&] { return timer.driver_.launch(arguments...); }, current->total);
}

absl::StatusOr<Seconds> KernelTimer::TimeCopy(cuda::Address to, cuda::Address from,
                                              size_t bytes) const {
  Seconds time{};
  SUNDA_RETURN_IF_ERROR(driver_.Check(BetweenEvents([&] { return copy_(to, from, bytes); }, time),
                                      "copying within the GPU"));
  return time;
}

cuda::Driver KernelTimer::TimedDriver() const {
  cuda::Driver timed = driver_;
  timed.launch = TimedLaunch;
  return timed;
}

absl::StatusOr<Seconds> KernelTimer::TimeKernels(const Runner& run) const {
  Measurement measurement = {*this};
  current = &measurement;
  const absl::Status status = run();
  current = nullptr;
  SUNDA_RETURN_IF_ERROR(status);
  if (measurement.total == Seconds::zero()) return absl::InternalError("no kernel ran on the GPU");
  return measurement.total;
}

}  // namespace sunda::bench
