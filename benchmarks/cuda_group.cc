#include <algorithm>
#include <memory>
#include <string>
#include <utility>

#include "base/status.h"
#include "benchmarks/groups.h"
#include "benchmarks/kernel_timer.h"
#include "benchmarks/peers/cuda_c.h"
#include "benchmarks/resident_saxpy.h"
#include "runtime/cuda/cuda_device.h"
#include "runtime/discovery.h"

namespace sunda::bench {
namespace {

absl::StatusOr<Trial> KernelTrial(const KernelTimer& timer, Workload& workload,
                                  absl::StatusOr<Runner> run) {
  SUNDA_RETURN_IF_ERROR(run.status());
  return CheckedTrial(workload,
                      Trial([timer, run = *std::move(run)] { return timer.TimeKernels(run); }));
}

absl::Status AddGroup(Suite& suite, const std::string& name, const std::string& library,
                      bool is_simulator) {
  SUNDA_ASSIGN_OR_RETURN(const std::shared_ptr<Device> device, OpenDevice(name));
  SUNDA_ASSIGN_OR_RETURN(const KernelTimer timer, KernelTimer::Load(library));
  SUNDA_ASSIGN_OR_RETURN(const std::shared_ptr<Device> timed_device,
                         OpenCudaDevice(name, timer.TimedDriver()));
  SUNDA_ASSIGN_OR_RETURN(const std::shared_ptr<CudaC> cuda_c, CudaC::Load(timer.TimedDriver()));

  const std::string_view peer = CudaC::compiler();
  const std::string place = is_simulator
                                ? "A SIMULATOR on the CPU, with small data: nothing here says how "
                                  "fast a GPU is."
                                : "On " + device->description() + ".";
  Table& table = suite.report().Add({
      .group = name,
      .title = place + " `Sunda` and `" + std::string(peer) +
               "` are kernels timed by events; `launch` is Sunda's whole call, copies included.",
      .unit = "us",
      .columns = {"Sunda", peer, "launch", "HotSpot"},
      .ratios = {{std::string(peer) + " / Sunda", "Sunda", peer},
                 {"HotSpot / launch", "launch", "HotSpot"}},
  });

  const Workload::Size size = is_simulator ? Workload::Size::kSmall : Workload::Size::kFull;
  suite.MeasureKernels(
      table, "Sunda", [=](Workload& w) { return KernelTrial(timer, w, w.OnDevice(timed_device)); },
      size);
  suite.MeasureKernels(
      table, peer,
      [=](Workload& w) {
        return KernelTrial(timer, w, Runner([&w, cuda_c] { return cuda_c->Run(w); }));
      },
      size, CudaC::IsComparable);
  suite.MeasureKernels(table, "launch", [=](Workload& w) { return LaunchTrial(w, device); }, size);
  suite.MeasureKernels(
      table, "HotSpot", [](Workload& w) { return CheckedTrial(w, w.OnJvm()); }, size);
  if (std::ranges::count(suite.kernels(), "saxpy") != 0) {
    const bool is_small = is_simulator || suite.is_quick();
    AddResidentTables(suite.report(), name, place, {device, timed_device, timer}, is_small);
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status AddCudaGroup(Suite& suite) {
  return AddGroup(suite, "cuda", "libcuda.so.1", /*is_simulator=*/false);
}

absl::Status AddCudaSimGroup(Suite& suite) {
  return AddGroup(suite, "cuda-sim", "libsunda_cuda_sim.so", /*is_simulator=*/true);
}

}  // namespace sunda::bench
