// Runs thread blocks on one host thread, a warp at a time.
//
// The lanes of a warp that are at the same instruction form a path. A branch on which they disagree
// splits it. The path furthest back in the code runs, and merges with any that it catches up with,
// so lanes reconverge after an `if` or a loop without any analysis of the control flow.

#ifndef SUNDA_SIMULATORS_CUDA_MACHINE_WORKER_H_
#define SUNDA_SIMULATORS_CUDA_MACHINE_WORKER_H_

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "simulators/cuda/machine/device_memory.h"
#include "simulators/cuda/machine/launch.h"
#include "simulators/cuda/machine/module.h"
#include "simulators/cuda/machine/warp.h"

namespace sunda::cuda_sim {

class Worker {
 public:
  Worker(const Launch& launch, const DeviceMemory& memory);

  // Returns false on a fault.
  bool RunBlock(uint64_t block_number);

  const Fault& fault() const { return warp_.fault; }
  const MemoryView& memory() const { return warp_.global; }

 private:
  struct Path {
    uint32_t pc;
    Mask lanes;
  };

  struct Frame {
    const Function* function = nullptr;
    std::vector<Lanes> registers;
    uint64_t address = 0;        // In local memory.
    std::vector<Path> paths;     // Those not running, by falling pc.
    const Call* call = nullptr;  // What made this frame.
    Mask callers = 0;

    void Park(Path path);
  };

  bool RunWarp(Mask lanes);
  bool RunPath(Frame& frame);
  bool Enter(const Function& function, const Call* call, Mask lanes);
  void Leave();
  void SetSpecialRegisters(Frame& frame) const;
  void CopyVariables(std::span<const Variable> from, const Frame& from_frame,
                     std::span<const Variable> to, const Frame& to_frame, Mask lanes);
  Mask Enabled(const Instruction& instruction, Mask lanes) const;
  bool LocateFault(const Instruction& instruction);

  const Launch& launch_;
  std::vector<std::array<Lanes, 3>> thread_indices_;  // By warp and axis.
  Dim3 block_index_{};
  size_t warp_number_ = 0;
  Warp warp_;
  std::vector<Frame> frames_;  // The first `depth_` are live; the rest keep their storage.
  size_t depth_ = 0;
};

}  // namespace sunda::cuda_sim

#endif  // SUNDA_SIMULATORS_CUDA_MACHINE_WORKER_H_
