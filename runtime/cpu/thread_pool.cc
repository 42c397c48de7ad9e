#include "runtime/cpu/thread_pool.h"

#include <emmintrin.h>
#include <pthread.h>

#include <algorithm>
#include <chrono>
#include <climits>
#include <condition_variable>
#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

#include "base/float_mode.h"

namespace sunda {
namespace {

// About what it costs to sleep and be woken.
constexpr std::chrono::microseconds kSpinTime{50};

// Greater in a forked child than in its parent. Asking for the process's id takes a system call.
uint64_t ForkCount() {
  static std::atomic<uint64_t> count = 0;
  [[maybe_unused]] static const int error = pthread_atfork(nullptr, nullptr, [] { ++count; });
  return count.load(std::memory_order_relaxed);
}

// Lets threads wait for a change to an atomic, which costs its writer nothing if none sleeps.
class Signal {
 public:
  template <typename Condition>
  void Await(Condition condition);
  void Wake(int threads);

 private:
  std::atomic<int> sleepers_ = 0;
  std::mutex mutex_;
  std::condition_variable changed_;
};

template <typename Condition>
void Signal::Await(Condition condition) {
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

void Signal::Wake(int threads) {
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

}  // namespace

// The threads of one process. A forked child has none of them, and the locks may be held there or
// have waiters for ever, so it neither uses nor destroys its parent's.
class ThreadPool::Workers {
 public:
  ~Workers();

  bool is_inherited() const { return fork_count_ != ForkCount(); }
  bool TryToTake(Task& task) {
    Task* none = nullptr;
    return task_.compare_exchange_strong(none, &task);
  }
  // For whoever has taken them.
  void OfferSeats(int count);
  void Start(int count);
  void Dismiss();

 private:
  // `state_` has the free seats in its low half, and the workers in the task in its high half.
  static constexpr uint64_t kSeat = 1;
  static constexpr uint64_t kBusyWorker = uint64_t{1} << 32;
  static constexpr uint64_t kSeatMask = kBusyWorker - 1;

  void Work();

  const uint64_t fork_count_ = ForkCount();
  std::atomic<Task*> task_ = nullptr;  // Whoever sets it has the pool.
  std::atomic<uint64_t> state_ = 0;
  std::atomic<bool> is_closing_ = false;
  Signal seat_offered_;
  Signal worker_left_;
  std::vector<pthread_t> threads_;
};

ThreadPool::Workers::~Workers() {
  is_closing_ = true;
  seat_offered_.Wake(INT_MAX);
  for (const pthread_t thread : threads_) pthread_join(thread, nullptr);
}

void ThreadPool::Workers::OfferSeats(int count) {
  state_ += count * kSeat;
  seat_offered_.Wake(count);
}

// If the system refuses a thread, the task is done by fewer. std::thread would end the process.
void ThreadPool::Workers::Start(int count) {
  const auto entry = [](void* workers) -> void* {
    pthread_setname_np(pthread_self(), "sunda-cpu");
    static_cast<Workers*>(workers)->Work();
    return nullptr;
  };
  pthread_t thread;
  while (std::ssize(threads_) < count && pthread_create(&thread, nullptr, entry, this) == 0) {
    threads_.push_back(thread);
  }
}

void ThreadPool::Workers::Work() {
  const StandardFloatMode mode;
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

void ThreadPool::Workers::Dismiss() {
  state_ &= ~kSeatMask;
  worker_left_.Await([this] { return state_ == 0; });
  task_ = nullptr;
}

ThreadPool::Crew::~Crew() {
  if (seats_ > 0) pool_.CurrentWorkers().Dismiss();
}

void ThreadPool::Crew::GrowTo(int workers) {
  const int added = std::min(workers, pool_.max_workers_) - seats_;
  if (added <= 0) return;
  Workers& current = pool_.CurrentWorkers();
  if (seats_ == 0 && !current.TryToTake(task_)) return;
  seats_ += added;
  current.OfferSeats(added);
  current.Start(seats_);
}

ThreadPool::ThreadPool(int workers) : max_workers_(workers), workers_(new Workers) {}

ThreadPool::~ThreadPool() { delete &CurrentWorkers(); }

ThreadPool::Workers& ThreadPool::CurrentWorkers() {
  Workers* workers = workers_;
  if (!workers->is_inherited()) return *workers;
  auto own = std::make_unique<Workers>();
  return workers_.compare_exchange_strong(workers, own.get()) ? *own.release() : *workers;
}

}  // namespace sunda
