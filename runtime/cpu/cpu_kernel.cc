#include "runtime/cpu/cpu_kernel.h"

#include <algorithm>
#include <bit>
#include <chrono>
#include <new>
#include <optional>
#include <utility>

#include "abi/launch.h"
#include "base/check.h"
#include "base/status.h"
#include "runtime/cpu/safepoints.h"
#include "runtime/launch/job.h"
#include "runtime/support/stopwatch.h"

namespace sunda {
namespace {

constexpr float kMinCyclesPerThread = 16384;  // Pays for waking it.
constexpr float kMinCyclesPerChunk = 2048;    // Pays for claiming it.
// A first launch has just paid for a compilation, so it can afford to guess high.
constexpr uint64_t kMinFirstCyclesPerItem = 256;
constexpr uint64_t kChunksPerThread = 16;
constexpr uint64_t kMaxSaveAreaBytes = uint64_t{4} << 20;
constexpr uint64_t kExitsThatStopASlice = 256;
constexpr uint64_t kScratchBytesPerCall = 128 << 10;  // Unless one vector needs more.
constexpr uint64_t kMaxScratchBytes = 1 << 30;        // Of all threads.
// Bounds what the items of one chunk can save, if they all leave.
constexpr uint64_t kMaxScratchBytesPerChunk = 64 << 20;

constexpr std::memory_order kRelaxed = std::memory_order_relaxed;

using Clock = std::chrono::steady_clock;

uint64_t Cycles() { return __builtin_readcyclecounter(); }

// The items from `begin` up to `end`.
struct Chunk {
  uint64_t begin;
  uint64_t end;

  uint64_t size() const { return end - begin; }
};

// Fits one thread's chunks to a deadline. The first is tiny, since items may have become far slower
// than in the last launch. Each later one is meant to take a quarter of the time that is left.
class Pacer {
 public:
  Pacer(const Job& job, uint64_t grain)
      : deadline_(job.deadline), max_items_(deadline_ ? grain : kUnlimited) {
    if (deadline_) start_ = Clock::now();
  }

  uint64_t max_items() const { return max_items_; }

  // Returns whether there is time for another chunk.
  bool Finished(Chunk chunk) {
    constexpr std::chrono::duration<float> kShortestChunk = std::chrono::microseconds(10);
    constexpr float kMaxGrowth = 8;
    if (!deadline_) return true;
    const Clock::time_point now = Clock::now();
    const std::chrono::duration<float> taken = now - std::exchange(start_, now);
    const auto wanted =
        std::max<std::chrono::duration<float>>((*deadline_ - now) / 4, kShortestChunk);
    const float growth = taken * kMaxGrowth > wanted ? wanted / taken : kMaxGrowth;
    max_items_ = static_cast<uint64_t>(
        std::clamp(growth * static_cast<float>(chunk.size()), 1.0F, float{kUnlimited}));
    return now < *deadline_;
  }

 private:
  static constexpr uint64_t kUnlimited = uint64_t{1} << 62;

  const std::optional<Clock::time_point> deadline_;
  uint64_t max_items_;
  Clock::time_point start_;  // Of the present chunk.
};

uint32_t RowLength(const Job& job) {
  const uint32_t step = job.kernel.row_length_step;
  return step == kNoStep ? job.extent[0] : job.steps[step].i32();
}

}  // namespace

// How one call of Run goes about its job.
struct CpuKernel::Plan {
  int max_threads;
  uint64_t grain;  // As many items as one vector can take: a power of two.
  uint64_t max_call_items = UINT64_MAX;
  uint64_t heap = 0;     // Its address.
  uint32_t scratch = 0;  // The offset of the first thread's.
  Safepoints* safepoints = nullptr;
};

// One thread's calls of the kernel.
class CpuKernel::Runner {
 public:
  // `seat` is below Plan::max_threads, and no other thread has it. The caller has 0.
  Runner(CpuKernel& kernel, const Job& job, const Plan& plan, int seat, uint64_t max_chunk)
      : entry_(reinterpret_cast<void (*)(const void*, Poller*)>(kernel.code_.get())),
        job_(job),
        max_call_items_(plan.max_call_items),
        scratch_(kernel.threads_.scratches),
        thread_(*plan.safepoints, /*is_caller=*/seat == 0, scratch_->parameters) {
    const size_t bytes = sizeof(SaveAreaHeader) + max_chunk * job.kernel.record_bytes;
    if (scratch_->save_area_bytes < bytes) {
      scratch_->save_area = std::make_unique_for_overwrite<std::byte[]>(bytes);
      scratch_->save_area_bytes = bytes;
    }
    save_area_ = new (scratch_->save_area.get()) SaveAreaHeader();
    header_ = new (scratch_->parameters.data()) LaunchHeader{
        .save_area = std::bit_cast<uint64_t>(save_area_),
        .heap = plan.heap,
        .scratch = static_cast<uint32_t>(plan.scratch + seat * max_call_items_ * job.scratch_bytes),
        .scratch_bytes = job.scratch_bytes};
  }

  // Returns whether any item left.
  bool Run(Chunk chunk) {
    const Extent& extent = job_.extent;
    const uint32_t row_length = RowLength(job_);
    Extent index = IndexOf(extent, chunk.begin);
    auto& [x, y, z] = index;
    uint32_t left_in_row = row_length - (x == 0 ? 0 : x % row_length);
    bool has_exits = false;
    for (uint64_t left = chunk.size(); left > 0 && thread_.PollBetweenCalls();) {
      const auto count = static_cast<int32_t>(
          std::min({left, max_call_items_, uint64_t{left_in_row}, uint64_t{0} + (extent[0] - x)}));
      for (size_t d = 0; d < index.size(); ++d) {
        header_->begin[d] = index[d];
        header_->end[d] = index[d] + (d == 0 ? count : 1);
      }
      entry_(header_, &thread_);
      left -= count;
      if (save_area_->record_count != 0 && (left == 0 || job_.scratch_bytes != 0)) {
        LogExits();
        has_exits = true;
      }
      x += count;
      left_in_row -= count;
      if (left_in_row == 0 || x == extent[0]) left_in_row = row_length;
      if (x < extent[0]) continue;
      x = 0;
      if (++y < extent[1]) continue;
      y = 0;
      ++z;
    }
    return has_exits;
  }

  uint64_t result() const { return save_area_->result; }

 private:
  void LogExits() {
    const std::span<const std::byte> records = {
        scratch_->save_area.get() + sizeof(SaveAreaHeader),
        size_t{std::exchange(save_area_->record_count, 0)} * job_.kernel.record_bytes};
    SUNDA_CHECK(job_.exits.Add(job_, records, FetchNothing).ok());
  }

  void (*const entry_)(const void*, Poller*);
  const Job& job_;
  const uint64_t max_call_items_;
  const ObjectPool<CpuThreads::Scratch>::Lease scratch_;
  Safepoints::Thread thread_;
  SaveAreaHeader* save_area_;
  LaunchHeader* header_;
};

// Consecutive items that threads share out.
class CpuKernel::Slice final : public ThreadPool::Task {
 public:
  Slice(CpuKernel& kernel, Job& job, const Plan& plan, uint64_t count)
      : kernel_(kernel),
        job_(job),
        plan_(plan),
        count_(count),
        end_(job.next + count),
        grain_(plan.grain),
        max_chunk_(MaxChunk()),
        next_(job.next),
        stop_(std::min(end_, job.stop_item())) {}

  // The caller's part. Advances the job.
  void Lead() {
    const float expected = kernel_.cycles_per_item_.load(kRelaxed);
    {
      ThreadPool::Crew crew(kernel_.threads_.pool, *this);
      Runner runner(kernel_, job_, plan_, 0, max_chunk_);
      Staff(crew, expected);
      const uint64_t start = Cycles();
      uint64_t cycles = 0;
      uint64_t items = 0;
      Pacer pacer(job_, grain_);
      for (Chunk chunk; Claim(chunk, pacer, /*is_probe=*/items == 0);) {
        RunChunk(runner, pacer, chunk);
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
    Runner runner(kernel_, job_, plan_, ++helpers_, max_chunk_);
    const uint64_t start = Cycles();
    Pacer pacer(job_, grain_);
    for (Chunk chunk; Claim(chunk, pacer, /*is_probe=*/false);) RunChunk(runner, pacer, chunk);
    cycles_ += Cycles() - start;
  }

 private:
  uint64_t RoundUp(uint64_t items) const { return (items + grain_ - 1) & -grain_; }

  uint64_t MaxChunk() const {
    const uint64_t record_bytes = job_.kernel.record_bytes;
    if (record_bytes == 0) return RoundUp(count_);
    uint64_t items = kMaxSaveAreaBytes / record_bytes;
    if (job_.scratch_bytes != 0)
      items = std::min(items, kMaxScratchBytesPerChunk / job_.scratch_bytes);
    return RoundUp(std::clamp(items, uint64_t{1}, count_));
  }

  // Calls for as many threads as the remaining items are worth, and never for fewer than before.
  void Staff(ThreadPool::Crew& crew, float cycles_per_item) {
    const auto remaining = static_cast<float>(end_ - next_.load(kRelaxed));
    const float worth = std::min({remaining * cycles_per_item / kMinCyclesPerThread,
                                  remaining / static_cast<float>(grain_) + 1,
                                  static_cast<float>(plan_.max_threads)});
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

  bool Claim(Chunk& chunk, const Pacer& pacer, bool is_probe) {
    const uint64_t most = std::min(RoundUp(pacer.max_items()), max_chunk_);
    chunk.begin = next_.load(kRelaxed);
    do {
      if (chunk.begin >= stop_.load(kRelaxed)) return false;
      const uint64_t size = RoundUp(ChunkSize(end_ - chunk.begin, is_probe));
      chunk.end = std::min(chunk.begin + std::clamp(size, grain_, most), end_);
    } while (!next_.compare_exchange_weak(chunk.begin, chunk.end, kRelaxed));
    return true;
  }

  // Even an impatient job does not stop at once for a few exits, so that rare ones share a round.
  void RunChunk(Runner& runner, Pacer& pacer, Chunk chunk) {
    if (runner.Run(chunk)) {
      const bool are_many = job_.exits.count() >= kExitsThatStopASlice || job_.exits.is_urgent();
      const uint64_t horizon = chunk.end + 2 * chunk.size() * thread_count_.load(kRelaxed);
      StopAt(std::max(job_.stop_item(), are_many ? 0 : horizon));
    }
    if (!pacer.Finished(chunk) || plan_.safepoints->has_failed()) StopAt(0);
  }

  void StopAt(uint64_t item) {
    uint64_t stop = stop_.load(kRelaxed);
    while (item < stop && !stop_.compare_exchange_weak(stop, item, kRelaxed)) {
    }
  }

  CpuKernel& kernel_;
  Job& job_;
  const Plan& plan_;
  const uint64_t count_;
  const uint64_t end_;
  const uint64_t grain_;  // A power of two, of which chunks are multiples.
  const uint64_t max_chunk_;

  std::atomic<int> thread_count_ = 1;
  std::atomic<uint64_t> min_chunk_ = 0;
  std::atomic<uint64_t> next_;
  std::atomic<uint64_t> stop_;        // No chunk starts at or after it.
  std::atomic<uint64_t> cycles_ = 0;  // That all threads together have worked.
  std::atomic<int> helpers_ = 0;
};

CpuKernel::CpuKernel(CpuThreads& threads, ExecutableMemory code, uint64_t work_per_item)
    : threads_(threads),
      code_(std::move(code)),
      cycles_per_item_(static_cast<float>(std::max(work_per_item, kMinFirstCyclesPerItem))) {}

absl::StatusOr<CpuKernel::Plan> CpuKernel::PlanFor(Job& job) const {
  Plan plan = {threads_.pool.max_workers() + 1,
               std::bit_floor(std::min({static_cast<uint32_t>(job.kernel.lanes),
                                        static_cast<uint32_t>(job.extent[0]), RowLength(job)}))};
  if (job.max_threads != 0) plan.max_threads = std::min(plan.max_threads, job.max_threads);
  const GatheredHeap* const records = job.heap.records();
  if (records == nullptr) return plan;

  uint64_t scratch_bytes = 0;
  if (job.scratch_bytes != 0) {
    // Where memory is short, lanes are given up before threads are.
    const uint64_t budget = std::min<uint64_t>(kMaxScratchBytes, job.heap.scratch_room());
    const uint64_t items = std::clamp<uint64_t>(budget / job.scratch_bytes, 1, job.end - job.first);
    plan.max_threads = static_cast<int>(std::min<uint64_t>(plan.max_threads, items));
    plan.max_call_items = std::min(
        std::max(std::bit_floor(kScratchBytesPerCall / job.scratch_bytes), plan.grain),
        std::bit_floor(std::max<uint64_t>(budget / job.scratch_bytes / plan.max_threads, 1)));
    plan.max_call_items = std::min(plan.max_call_items, items);
    scratch_bytes = plan.max_threads * plan.max_call_items * job.scratch_bytes;
  }
  SUNDA_ASSIGN_OR_RETURN(plan.scratch, job.heap.ReserveScratch(scratch_bytes));
  plan.heap = std::bit_cast<uint64_t>(records->image.at(0));
  return plan;
}

absl::Status CpuKernel::Run(Job& job) {
  SUNDA_ASSIGN_OR_RETURN(Plan plan, PlanFor(job));
  job.heap.Pack(job.kernel, job.steps, plan.heap);
  Safepoints safepoints(job, plan.heap);
  plan.safepoints = &safepoints;
  const Stopwatch stopwatch(job.kernel_time);
  do {
    const uint64_t count = job.TakeSliceLimit();
    if (count > plan.grain) {
      Slice(*this, job, plan, count).Lead();
      continue;
    }
    Runner runner(*this, job, plan, 0, count);
    runner.Run({job.next, job.next + count});
    job.result = runner.result();
    job.next += count;
  } while (!safepoints.has_failed() && job.should_continue());
  return safepoints.status();
}

}  // namespace sunda
