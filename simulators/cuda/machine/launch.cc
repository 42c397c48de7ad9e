#include "simulators/cuda/machine/launch.h"

#include <algorithm>
#include <atomic>
#include <deque>
#include <thread>

#include "simulators/cuda/machine/text.h"
#include "simulators/cuda/machine/worker.h"

namespace sunda::cuda_sim {
namespace {

// Fewer simulated threads than this do not repay starting a host thread.
constexpr uint64_t kThreadsPerWorker = 2048;

// Enough batches to balance the load, and few enough that workers rarely meet at the counter or in
// the same page of memory.
constexpr uint64_t kBatchesPerWorker = 64;

uint64_t WorkerCount(const Launch& launch) {
  const uint64_t blocks_per_worker = kThreadsPerWorker / Volume(launch.block);
  const uint64_t useful = Volume(launch.grid) / blocks_per_worker;
  return useful <= 1 ? 1 : std::clamp<uint64_t>(std::thread::hardware_concurrency(), 1, useful);
}

void RunBlocks(int64_t blocks, std::deque<Worker>& workers) {
  const auto batch = static_cast<int64_t>(1 + blocks / (workers.size() * kBatchesPerWorker));
  std::atomic<int64_t> unclaimed = blocks;
  std::atomic<bool> faulted = false;
  const auto work = [&](Worker* worker) {
    for (int64_t end = 0; (end = unclaimed.fetch_sub(batch)) > 0;) {
      for (int64_t block = end - 1; block >= std::max<int64_t>(0, end - batch); --block) {
        if (!worker->RunBlock(block)) faulted = true;
        if (faulted) return;
      }
    }
  };
  std::vector<std::jthread> threads;
  for (size_t i = 1; i < workers.size(); ++i) threads.emplace_back(work, &workers[i]);
  work(&workers.front());
}

}  // namespace

Fault Run(const Launch& launch, const DeviceMemory& memory) {
  std::deque<Worker> workers;
  for (uint64_t i = WorkerCount(launch); i > 0; --i) workers.emplace_back(launch, memory);
  RunBlocks(static_cast<int64_t>(Volume(launch.grid)), workers);

  for (const Worker& worker : workers) {
    if (worker.fault().result != CUDA_SUCCESS) return worker.fault();
  }
  for (const Worker& reader : workers) {
    for (const Worker& writer : workers) {
      if (const auto address = reader.memory().FindStaleRead(writer.memory())) {
        return {CUDA_ERROR_LAUNCH_FAILED,
                Concat("ld.global.nc read ", Hex(*address), ", which the same launch wrote")};
      }
    }
  }
  return {};
}

}  // namespace sunda::cuda_sim
