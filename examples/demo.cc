// Runs ten Java kernels (benchmarks/workloads/Kernels.java) on the best device, checks each against
// the JVM, and draws what the Mandelbrot kernel computed.
//
// benchmarks/workloads/workload.cc has the calls into Sunda: OnDevice installs and launches.

#include <png.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <functional>
#include <string>
#include <vector>

#include "base/status.h"
#include "benchmarks/workloads/workload.h"
#include "runtime/discovery.h"

namespace sunda {
namespace {

using bench::Runner;
using bench::Seconds;
using bench::Workload;

// The JVM needs several runs to reach its full speed.
absl::StatusOr<Seconds> BestOfTen(const std::function<absl::StatusOr<Seconds>()>& trial) {
  Seconds best = Seconds::max();
  for (int i = 0; i < 10; ++i) {
    SUNDA_ASSIGN_OR_RETURN(const Seconds time, trial());
    best = std::min(best, time);
  }
  return best;
}

// Prints the workload's row and returns its speed-up. The outputs are left as the device wrote
// them.
absl::StatusOr<double> Compare(Workload& workload, const std::shared_ptr<Device>& device) {
  const Runner on_jvm = workload.OnJvm();
  SUNDA_ASSIGN_OR_RETURN(const Runner on_device, workload.OnDevice(device));
  SUNDA_ASSIGN_OR_RETURN(const Seconds jvm, BestOfTen([&] { return bench::Time(on_jvm); }));
  SUNDA_ASSIGN_OR_RETURN(const Seconds ours, BestOfTen([&] { return bench::Time(on_device); }));
  SUNDA_ASSIGN_OR_RETURN(const Seconds compile,
                         BestOfTen([&] { return workload.TimeCompilation(*device->target()); }));
  SUNDA_RETURN_IF_ERROR(workload.Check(on_device));

  std::printf("%-13s %8.0f us %8.2f ms %8.2f ms %8.2fx  matches\n",
              std::string(workload.name()).c_str(), compile.count() * 1e6, ours.count() * 1e3,
              jvm.count() * 1e3, jvm / ours);
  std::fflush(stdout);
  return jvm / ours;
}

absl::Status DrawMandelbrot(Embedding& java, const Workload& workload, const char* path) {
  const std::span<const Value> arguments = workload.arguments();
  const int limit = arguments[3].i32();
  std::vector<png_byte> pixels;
  for (const int32_t iterations : java.ReadArray<int32_t>(arguments[0])) {
    // From dark blue through orange to white near the set, which is black.
    const double heat = iterations == limit ? 0 : std::log(iterations) / std::log(limit);
    const double blue = iterations == limit ? 0 : 0.25 + 0.75 * std::pow(heat, 6);
    for (const double channel : {std::min(1.0, 3 * heat * heat), heat * heat, blue}) {
      pixels.push_back(static_cast<png_byte>(255 * channel));
    }
  }

  png_image image = {.version = PNG_IMAGE_VERSION,
                     .width = static_cast<png_uint_32>(arguments[1].i32()),
                     .height = static_cast<png_uint_32>(arguments[2].i32()),
                     .format = PNG_FORMAT_RGB};
  if (png_image_write_to_file(&image, path, 0, pixels.data(), 0, nullptr) == 0) {
    return absl::UnknownError(std::string("cannot write ") + path + ": " + image.message);
  }
  return absl::OkStatus();
}

absl::Status Demo(const char* picture) {
  SUNDA_ASSIGN_OR_RETURN(const auto java, bench::StartWorkloadJvm());
  SUNDA_ASSIGN_OR_RETURN(const std::shared_ptr<Device> device, OpenDevice("auto"));
  if (!device->target()) return absl::UnavailableError("this needs a GPU, or a CPU with AVX2");
  std::printf("Device %s: %s\n", std::string(device->name()).c_str(),
              device->description().c_str());
  std::printf("The best of 10 runs. The JVM runs the same method in a parallel stream.\n\n");
  std::printf("%-13s %11s %11s %11s %9s  %s\n", "kernel", "compile", "Sunda", "JVM", "speed-up",
              "result");

  double log_sum = 0;
  for (const std::string_view kernel : bench::kCoreKernels) {
    SUNDA_ASSIGN_OR_RETURN(const auto workload,
                           Workload::Create(*java, kernel, Workload::Size::kFull));
    const absl::StatusOr<double> speed_up = Compare(*workload, device);
    if (!speed_up.ok()) {
      return absl::UnknownError(std::string(kernel) + ": " + speed_up.status().ToString());
    }
    log_sum += std::log(*speed_up);
    if (kernel == "mandelbrot") SUNDA_RETURN_IF_ERROR(DrawMandelbrot(*java, *workload, picture));
  }
  std::printf("%-49s %8.2fx\n\nWrote %s\n", "geometric mean",
              std::exp(log_sum / std::size(bench::kCoreKernels)), picture);
  return absl::OkStatus();
}

}  // namespace
}  // namespace sunda

int main(int argc, char** argv) {
  if (argc != 2) {
    std::fputs("usage: demo PICTURE.png\n", stderr);
    return 2;
  }
  const absl::Status status = sunda::Demo(argv[1]);
  if (!status.ok()) std::fprintf(stderr, "demo: %s\n", std::string(status.message()).c_str());
  return status.ok() ? 0 : 1;
}
