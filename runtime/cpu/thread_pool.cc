#include "runtime/cpu/thread_pool.h"

#include <emmintrin.h>

#include <algorithm>
#include <chrono>

namespace sunda {
namespace {

// About what it costs to sleep and be woken.
constexpr std::chrono::microseconds kSpinTime{50};

}  // namespace

template <typename Condition>
void ThreadPool::Signal::Await(Condition condition) {
  if (condition()) return;
  const auto deadline = std::chrono::steady_clock::now() + kSpinTime;
  while (std::chrono::steady_clock::now() < deadline) {
    if (condition()) return;
    _mm_pause();
  }
  // Either the waker sees this count, or the condition sees the waker's change.
  std::unique_lock lock(mutex_);
  ++sleepers_;
  changed_.wait(lock, condition);
  --sleepers_;
}

void ThreadPool::Signal::Wake(int threads) {
  const int sleepers = sleepers_;
  if (sleepers == 0) return;
  {
    const std::lock_guard wait_until_asleep(mutex_);
  }
  if (threads >= sleepers) {
    changed_.notify_all();
  } else {
    for (int woken = 0; woken < threads; ++woken) changed_.notify_one();
  }
}

void ThreadPool::Crew::GrowTo(int workers) {
  const int added = std::min(workers, pool_.max_workers_) - seats_;
  if (added <= 0) return;
  Task* none = nullptr;
  if (seats_ == 0 && !pool_.task_.compare_exchange_strong(none, &task_)) return;
  seats_ += added;
  pool_.state_ += added * kSeat;
  pool_.seat_offered_.Wake(added);
  pool_.StartWorkers(seats_);
}

ThreadPool::~ThreadPool() {
  is_closing_ = true;
  seat_offered_.Wake(max_workers_);
  for (const pthread_t worker : workers_) pthread_join(worker, nullptr);
}

// If the system refuses a thread, the task is done by fewer. std::thread would end the process.
void ThreadPool::StartWorkers(int count) {
  const auto entry = [](void* pool) -> void* {
    pthread_setname_np(pthread_self(), "sunda-cpu");
    static_cast<ThreadPool*>(pool)->Work();
    return nullptr;
  };
  pthread_t worker;
  while (std::ssize(workers_) < count && pthread_create(&worker, nullptr, entry, this) == 0) {
    workers_.push_back(worker);
  }
}

void ThreadPool::Work() {
  while (true) {
    seat_offered_.Await([this] { return (state_ & kSeatMask) != 0 || is_closing_; });
    if (is_closing_) return;
    uint64_t state = state_;
    if ((state & kSeatMask) == 0 ||
        !state_.compare_exchange_weak(state, state - kSeat + kBusyWorker)) {
      continue;
    }
    task_.load()->Help();
    if (state_.fetch_sub(kBusyWorker) == kBusyWorker) worker_left_.Wake(1);
  }
}

void ThreadPool::Dismiss() {
  state_ &= ~kSeatMask;
  worker_left_.Await([this] { return state_ == 0; });
  task_ = nullptr;
}

}  // namespace sunda
