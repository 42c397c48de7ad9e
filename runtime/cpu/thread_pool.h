// Worker threads that help one caller at a time.
//
// The caller does the work itself and offers seats; it never waits for a worker to arrive, only for
// those that came to finish. A caller that finds the pool taken works alone and asks again later,
// so concurrent and nested launches cannot deadlock. Workers start when first needed. Between tasks
// they spin briefly, which makes back-to-back launches cheap, and then sleep. A forked child starts
// workers of its own.

#ifndef SUNDA_RUNTIME_CPU_THREAD_POOL_H_
#define SUNDA_RUNTIME_CPU_THREAD_POOL_H_

#include <atomic>

namespace sunda {

class ThreadPool {
  class Workers;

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
    ~Crew();
    Crew(const Crew&) = delete;
    Crew& operator=(const Crew&) = delete;

    // Offers seats until there have been `workers`, unless the pool is taken.
    void GrowTo(int workers);

   private:
    ThreadPool& pool_;
    Task& task_;
    int seats_ = 0;
  };

  explicit ThreadPool(int workers);
  ~ThreadPool();

  int max_workers() const { return max_workers_; }

 private:
  Workers& CurrentWorkers();

  const int max_workers_;
  std::atomic<Workers*> workers_;
};

}  // namespace sunda

#endif  // SUNDA_RUNTIME_CPU_THREAD_POOL_H_
