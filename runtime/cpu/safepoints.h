// Pauses a job's threads, wherever they are in their items, so that the host can move its arrays.
//
// A thread polls after some tens of microseconds of work (see Poller in abi/launch.h), and reads
// the clock. Once a pause is due it stops there. When all have, the caller's thread unpins the
// arrays and pins them again. If any has moved, it updates the launch heap, each thread's
// parameters, and the addresses that KernelInterface::safepoints lists in each thread's frame.

#ifndef SUNDA_RUNTIME_CPU_SAFEPOINTS_H_
#define SUNDA_RUNTIME_CPU_SAFEPOINTS_H_

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <span>
#include <vector>

#include "abi/launch.h"
#include "absl/status/status.h"
#include "runtime/launch/job.h"

namespace sunda {

class Safepoints {
 public:
  using Clock = std::chrono::steady_clock;

  // While it exists, a pause waits for the thread that made it.
  class Thread : public Poller {
   public:
    // Fills `parameters` from the job's, and keeps them up to date. Only one thread is the caller.
    Thread(Safepoints& all, bool is_caller, std::vector<std::byte>& parameters);
    // The caller's waits for the others to go, since they cannot pause without it.
    ~Thread();
    Thread(const Thread&) = delete;
    Thread& operator=(const Thread&) = delete;

    // Returns whether to go on, which is so unless the job has failed.
    bool PollBetweenCalls() {
      constexpr int64_t kCallCost = 256;
      countdown -= kCallCost;
      if (countdown < 0) Poll(nullptr, {});
      return countdown >= 0;
    }

   private:
    friend class Safepoints;

    void Poll(std::byte* frame, std::span<const uint32_t> addresses);

    Safepoints& all_;
    const bool is_caller_;
    std::vector<std::byte>& parameters_;
    int64_t interval_;  // What the countdown starts from.
    Clock::time_point last_poll_;
    std::byte* frame_ = nullptr;
    std::span<const uint32_t> addresses_;  // Offsets in `frame_`.
  };

  // The job is packed, for a launch heap at `heap_address`.
  Safepoints(Job& job, uint64_t heap_address);

  // kDataLoss if `at_pause` or pinning again has failed. Threads have then dropped their items.
  const absl::Status& status() const { return status_; }
  bool has_failed() const { return has_failed_; }

 private:
  struct Move {
    uint64_t from;
    uint64_t to;
  };

  void Stop(Thread& helper);
  void WaitForHelpers(Thread& caller);
  void Pause(Thread& caller);
  // Sets `at_pause_time` to what Job::at_pause has taken.
  std::vector<Move> PinAgain(std::chrono::nanoseconds& at_pause_time);
  void Relocate(Thread& thread, std::span<const Move> moves) const;

  Job& job_;
  const uint64_t heap_address_;
  const bool pauses_;
  std::atomic<Clock::time_point> due_ = Clock::time_point();

  // These change under the mutex, which the caller holds while nothing is pinned.
  std::mutex mutex_;
  std::condition_variable helper_stopped_;
  std::condition_variable pause_ended_;
  std::atomic<int> helpers_ = 0;
  std::atomic<int> running_helpers_ = 0;
  std::atomic<int> waiting_helpers_ = 0;  // Have stopped since the last pause.
  std::atomic<uint64_t> pause_count_ = 0;
  std::atomic<bool> has_failed_ = false;
  std::vector<Thread*> stopped_;
  absl::Status status_;
};

}  // namespace sunda

#endif  // SUNDA_RUNTIME_CPU_SAFEPOINTS_H_
