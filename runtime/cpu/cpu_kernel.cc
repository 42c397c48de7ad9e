#include "runtime/cpu/cpu_kernel.h"

#include <algorithm>
#include <bit>
#include <mutex>
#include <new>
#include <utility>

#include "lir/abi.h"
#include "runtime/job.h"

namespace sunda {
namespace {

constexpr float kMinCyclesPerThread = 16384;  // Pays for waking it.
constexpr float kMinCyclesPerChunk = 2048;    // Pays for claiming it.
// A first launch has just paid for a compilation, so it can afford to guess high.
constexpr uint64_t kMinFirstCyclesPerItem = 256;
constexpr uint64_t kChunksPerThread = 16;
constexpr uint64_t kMaxSaveAreaBytes = uint64_t{4} << 20;
constexpr size_t kManyRecords = 256;

constexpr std::memory_order kRelaxed = std::memory_order_relaxed;

uint64_t Cycles() { return __builtin_readcyclecounter(); }

// The items from `begin` up to `end`.
struct Chunk {
  uint64_t begin;
  uint64_t end;

  uint64_t size() const { return end - begin; }
};

uint32_t RowLength(const Job& job) {
  const uint32_t step = job.kernel.row_length_step;
  return step == KernelInterface::kNoStep ? job.extent[0] : job.steps[step].i32();
}

}  // namespace

// One thread's calls of the kernel.
class CpuKernel::Runner {
 public:
  Runner(CpuKernel& kernel, const Job& job, uint64_t max_chunk)
      : entry_(reinterpret_cast<void (*)(const void*)>(kernel.code_.get())),
        job_(job),
        scratch_(kernel.threads_.scratches) {
    const size_t bytes = sizeof(SaveAreaHeader) + max_chunk * job.kernel.record_bytes;
    if (scratch_->save_area_bytes < bytes) {
      scratch_->save_area = std::make_unique_for_overwrite<std::byte[]>(bytes);
      scratch_->save_area_bytes = bytes;
    }
    save_area_ = new (scratch_->save_area.get()) SaveAreaHeader();
    const std::span<const std::byte> parameters = job.heap.parameters();
    scratch_->parameters.assign(parameters.begin(), parameters.end());
    header_ = new (scratch_->parameters.data())
        LaunchHeader{.save_area = std::bit_cast<uint64_t>(save_area_),
                     .heap = std::bit_cast<uint64_t>(job.heap.records().data())};
  }

  // Returns the records of the items that left, which last until the next call.
  std::span<const std::byte> Run(Chunk chunk) {
    save_area_->record_count = 0;
    const Extent& extent = job_.extent;
    const uint32_t row_length = RowLength(job_);
    auto [x, y, z] = IndexOf(extent, chunk.begin);
    uint32_t left_in_row = row_length - (x == 0 ? 0 : x % row_length);
    for (uint64_t left = chunk.size(); left > 0; left_in_row = row_length) {
      const auto count = static_cast<int32_t>(
          std::min({left, uint64_t{left_in_row}, uint64_t{0} + (extent[0] - x)}));
      *header_ = {header_->save_area, header_->heap, {x, y, z}, {x + count, y + 1, z + 1}};
      entry_(header_);
      left -= count;
      x += count;
      if (x < extent[0]) continue;
      x = 0;
      if (++y < extent[1]) continue;
      y = 0;
      ++z;
    }
    return {scratch_->save_area.get() + sizeof(SaveAreaHeader),
            size_t{save_area_->record_count} * job_.kernel.record_bytes};
  }

  uint64_t result() const { return save_area_->result; }

 private:
  void (*const entry_)(const void*);
  const Job& job_;
  const ScratchPool<CpuThreads::Scratch>::Lease scratch_;
  SaveAreaHeader* save_area_;
  LaunchHeader* header_;
};

// Consecutive items that threads share out.
class CpuKernel::Slice final : public ThreadPool::Task {
 public:
  Slice(CpuKernel& kernel, Job& job, uint64_t count, uint64_t grain)
      : kernel_(kernel),
        job_(job),
        count_(count),
        end_(job.next + count),
        grain_(grain),
        max_chunk_(MaxChunk()),
        next_(job.next),
        stop_(end_) {}

  // The caller's part. Advances the job.
  void Lead() {
    const float expected = kernel_.cycles_per_item_.load(kRelaxed);
    {
      ThreadPool::Crew crew(kernel_.threads_.pool, *this);
      Runner runner(kernel_, job_, max_chunk_);
      Staff(crew, expected);
      const uint64_t start = Cycles();
      uint64_t cycles = 0;
      uint64_t items = 0;
      for (Chunk chunk; Claim(chunk, /*is_probe=*/items == 0);) {
        RunChunk(runner, chunk);
        items += chunk.size();
        cycles = Cycles() - start;
        Staff(crew, static_cast<float>(cycles) / static_cast<float>(items));
      }
      cycles_ += cycles;
    }
    const float measured = static_cast<float>(cycles_) / static_cast<float>(next_ - job_.next);
    // Rarely written, so that threads that launch the same kernel do not fight over it.
    if (measured > 2 * expected || 2 * measured < expected) {
      kernel_.cycles_per_item_.store(measured, kRelaxed);
    }
    job_.next = next_;
  }

  void Help() override {
    Runner runner(kernel_, job_, max_chunk_);
    const uint64_t start = Cycles();
    for (Chunk chunk; Claim(chunk, /*is_probe=*/false);) RunChunk(runner, chunk);
    cycles_ += Cycles() - start;
  }

 private:
  uint64_t RoundUp(uint64_t items) const { return (items + grain_ - 1) & -grain_; }

  uint64_t MaxChunk() const {
    const uint64_t record_bytes = job_.kernel.record_bytes;
    if (record_bytes == 0) return RoundUp(count_);
    return RoundUp(std::clamp(kMaxSaveAreaBytes / record_bytes, uint64_t{1}, count_));
  }

  // Calls for as many threads as the remaining items are worth, and never for fewer than before.
  void Staff(ThreadPool::Crew& crew, float cycles_per_item) {
    const auto remaining = static_cast<float>(end_ - next_.load(kRelaxed));
    const float worth = std::min({remaining * cycles_per_item / kMinCyclesPerThread,
                                  remaining / static_cast<float>(grain_) + 1,
                                  static_cast<float>(kernel_.threads_.pool.max_workers() + 1)});
    if (worth < 2) return;
    const int threads = std::max(static_cast<int>(worth), thread_count_.load(kRelaxed));
    min_chunk_.store(static_cast<uint64_t>(kMinCyclesPerChunk / cycles_per_item), kRelaxed);
    thread_count_.store(threads, kRelaxed);
    crew.GrowTo(threads - 1);
  }

  uint64_t ChunkSize(uint64_t remaining, bool is_probe) const {
    const uint64_t threads = thread_count_.load(kRelaxed);
    if (threads == 1) return is_probe ? count_ / kChunksPerThread : remaining;
    return std::max(std::min(remaining / 4, count_ / kChunksPerThread) / threads,
                    min_chunk_.load(kRelaxed));
  }

  bool Claim(Chunk& chunk, bool is_probe) {
    chunk.begin = next_.load(kRelaxed);
    do {
      if (chunk.begin >= stop_.load(kRelaxed)) return false;
      const uint64_t size = RoundUp(ChunkSize(end_ - chunk.begin, is_probe));
      chunk.end = std::min(chunk.begin + std::clamp(size, grain_, max_chunk_), end_);
    } while (!next_.compare_exchange_weak(chunk.begin, chunk.end, kRelaxed));
    return true;
  }

  // An item that left may be about to throw, so the slice ends soon after it. It does not end at
  // once, so that rare exits share the cost of a round.
  void RunChunk(Runner& runner, Chunk chunk) {
    const std::span<const std::byte> records = runner.Run(chunk);
    if (records.empty()) return;
    const std::lock_guard lock(records_mutex_);
    job_.records.insert(job_.records.end(), records.begin(), records.end());
    const bool are_many = job_.records.size() >= kManyRecords * job_.kernel.record_bytes;
    const uint64_t horizon = chunk.end + 2 * chunk.size() * thread_count_.load(kRelaxed);
    stop_.store(are_many ? 0 : std::min(stop_.load(kRelaxed), horizon), kRelaxed);
  }

  CpuKernel& kernel_;
  Job& job_;
  const uint64_t count_;
  const uint64_t end_;
  const uint64_t grain_;  // A power of two, of which chunks are multiples.
  const uint64_t max_chunk_;

  std::atomic<int> thread_count_ = 1;
  std::atomic<uint64_t> min_chunk_ = 0;
  std::atomic<uint64_t> next_;
  std::atomic<uint64_t> stop_;        // No chunk starts at or after it.
  std::atomic<uint64_t> cycles_ = 0;  // That all threads together have worked.
  std::mutex records_mutex_;
};

CpuKernel::CpuKernel(CpuThreads& threads, ExecutableMemory code, uint64_t work_per_item)
    : threads_(threads),
      code_(std::move(code)),
      cycles_per_item_(static_cast<float>(std::max(work_per_item, kMinFirstCyclesPerItem))) {}

absl::Status CpuKernel::Run(Job& job) {
  job.heap.Pack(job.kernel, job.steps);
  // As many items as one vector can take.
  const uint64_t grain =
      std::bit_floor(std::min({static_cast<uint32_t>(job.kernel.lanes),
                               static_cast<uint32_t>(job.extent[0]), RowLength(job)}));
  while (job.should_continue()) {
    const uint64_t count = job.TakeSliceLimit();
    if (count > grain) {
      Slice(*this, job, count, grain).Lead();
      continue;
    }
    Runner runner(*this, job, count);
    const std::span<const std::byte> records = runner.Run({job.next, job.next + count});
    job.records.assign(records.begin(), records.end());
    job.result = runner.result();
    job.next += count;
  }
  return absl::OkStatus();
}

}  // namespace sunda
