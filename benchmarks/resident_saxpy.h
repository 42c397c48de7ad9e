// saxpy on buffers that stay on the GPU, beside the least that the driver needs for as much.

#ifndef SUNDA_BENCHMARKS_RESIDENT_SAXPY_H_
#define SUNDA_BENCHMARKS_RESIDENT_SAXPY_H_

#include <memory>
#include <string>

#include "benchmarks/kernel_timer.h"
#include "benchmarks/report.h"
#include "runtime/device.h"

namespace sunda::bench {

struct Gpu {
  std::shared_ptr<Device> device;
  std::shared_ptr<Device> timed_device;  // Through the timer's driver.
  KernelTimer timer;
};

// `place` is a sentence that says where the figures come from.
void AddResidentTables(Report& report, const std::string& group, const std::string& place,
                       const Gpu& gpu, bool is_small);

}  // namespace sunda::bench

#endif  // SUNDA_BENCHMARKS_RESIDENT_SAXPY_H_
