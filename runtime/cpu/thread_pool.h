// Worker threads that help one caller at a time.
//
// The caller does the work itself and offers seats; it never waits for a worker to arrive, only for
// those that came to finish. A caller that finds the pool taken works alone and asks again later,
// so concurrent and nested launches cannot deadlock. Workers start when first needed. Between tasks
// they spin briefly, which makes back-to-back launches cheap, and then sleep.

#ifndef SUNDA_RUNTIME_CPU_THREAD_POOL_H_
#define SUNDA_RUNTIME_CPU_THREAD_POOL_H_

#include <pthread.h>

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <vector>

namespace sunda {

class ThreadPool {
 public:
  class Task {
   public:
    // Works until nothing is left to claim. Several workers run it at once.
    virtual void Help() = 0;

   protected:
    ~Task() = default;
  };

  // The workers on one task: at first none, which costs nothing.
  class Crew {
   public:
    Crew(ThreadPool& pool, Task& task) : pool_(pool), task_(task) {}
    // Waits until no worker is in the task.
    ~Crew() {
      if (seats_ > 0) pool_.Dismiss();
    }
    Crew(const Crew&) = delete;
    Crew& operator=(const Crew&) = delete;

    // Offers seats until there have been `workers`, unless the pool is taken.
    void GrowTo(int workers);

   private:
    ThreadPool& pool_;
    Task& task_;
    int seats_ = 0;
  };

  explicit ThreadPool(int workers) : max_workers_(workers) {}
  ~ThreadPool();

  int max_workers() const { return max_workers_; }

 private:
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

  // `state_` has the free seats in its low half, and the workers in the task in its high half.
  static constexpr uint64_t kSeat = 1;
  static constexpr uint64_t kBusyWorker = uint64_t{1} << 32;
  static constexpr uint64_t kSeatMask = kBusyWorker - 1;

  void StartWorkers(int count);
  void Work();
  void Dismiss();

  const int max_workers_;
  std::atomic<Task*> task_ = nullptr;  // Whoever sets it has the pool.
  std::atomic<uint64_t> state_ = 0;
  std::atomic<bool> is_closing_ = false;
  Signal seat_offered_;
  Signal worker_left_;
  std::vector<pthread_t> workers_;
};

}  // namespace sunda

#endif  // SUNDA_RUNTIME_CPU_THREAD_POOL_H_
