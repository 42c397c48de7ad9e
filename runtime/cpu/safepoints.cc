#include "runtime/cpu/safepoints.h"

#include <emmintrin.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <ctime>

namespace sunda {
namespace {

using Clock = Safepoints::Clock;
using std::chrono::nanoseconds;

// A poll costs about 50 ns, and a pause waits for the last thread to poll.
constexpr nanoseconds kPollPeriod = std::chrono::microseconds(25);
constexpr int64_t kFirstInterval = 1 << 16;
// Bounds the wait when an item goes from a fast loop to a slow one.
constexpr int64_t kMaxInterval = 1 << 20;
constexpr nanoseconds kSpinTime = 4 * kPollPeriod;  // Outlasts a pause in which the host is idle.

// A limit so short pauses at every poll, however long pausing takes. That is for tests.
constexpr nanoseconds kAlways = std::chrono::microseconds(1);

// Unlike the wall clock, it leaves out the time that a pin waits for a collector.
nanoseconds ThreadTime() {
  timespec time = {};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + nanoseconds(time.tv_nsec);
}

template <typename Condition>
bool SpinUntil(Condition condition) {
  if (condition()) return true;
  for (const auto end = Clock::now() + kSpinTime; Clock::now() < end; _mm_pause()) {
    if (condition()) return true;
  }
  return false;
}

}  // namespace

Safepoints::Safepoints(Job& job, uint64_t heap_address)
    : job_(job),
      heap_address_(heap_address),
      pauses_(job.max_pin_time.count() > 0 && (job.at_pause || !job.heap.arrays().empty())) {
  if (pauses_ && job.max_pin_time > kAlways) due_ = Clock::now() + job.max_pin_time;
}

Safepoints::Thread::Thread(Safepoints& all, bool is_caller, std::vector<std::byte>& parameters)
    : Poller{INT64_MAX,
             [](Poller* poller, std::byte* frame, uint32_t site) {
               auto& self = *static_cast<Thread*>(poller);
               self.Poll(frame, self.all_.job_.kernel.safepoints[site]);
             }},
      all_(all),
      is_caller_(is_caller),
      parameters_(parameters),
      interval_(all.job_.max_pin_time > kAlways ? kFirstInterval : 0) {
  if (all.pauses_) countdown = interval_;
  if (all.pauses_ && !is_caller) {
    const std::lock_guard lock(all.mutex_);
    ++all.helpers_;
    ++all.running_helpers_;
  }
  if (all.has_failed_) countdown = -1;
  const std::span<const std::byte> packed = all.job_.heap.parameters();
  parameters.assign(packed.begin(), packed.end());
}

Safepoints::Thread::~Thread() {
  if (!all_.pauses_) return;
  if (is_caller_) {
    all_.WaitForHelpers(*this);
    return;
  }
  const std::lock_guard lock(all_.mutex_);
  --all_.helpers_;
  --all_.running_helpers_;
  all_.helper_stopped_.notify_one();
}

void Safepoints::Thread::Poll(std::byte* frame, std::span<const uint32_t> addresses) {
  const Clock::time_point now = Clock::now();
  if (now - last_poll_ < kPollPeriod) {
    interval_ = std::min(2 * interval_, kMaxInterval);
  } else if (now - last_poll_ > 4 * kPollPeriod) {
    interval_ -= interval_ / 2;
  }
  last_poll_ = now;
  if (now >= all_.due_.load(std::memory_order_relaxed) && !all_.has_failed_) {
    frame_ = frame;
    addresses_ = addresses;
    is_caller_ ? all_.Pause(*this) : all_.Stop(*this);
    addresses_ = {};
    last_poll_ = Clock::now();
  }
  countdown = all_.has_failed_ ? -1 : interval_;
}

// A helper that is slow to wake stays on the list, and is relocated in each pause that it misses.
void Safepoints::Stop(Thread& helper) {
  std::unique_lock lock(mutex_);
  const uint64_t pauses = pause_count_;
  stopped_.push_back(&helper);
  ++waiting_helpers_;
  --running_helpers_;
  helper_stopped_.notify_one();
  lock.unlock();
  const auto has_ended = [&] { return pause_count_ != pauses; };
  SpinUntil(has_ended);
  lock.lock();
  pause_ended_.wait(lock, has_ended);
  std::erase(stopped_, &helper);
  ++running_helpers_;
}

void Safepoints::WaitForHelpers(Thread& caller) {
  const auto needs_caller = [&] { return helpers_ == 0 || waiting_helpers_ != 0; };
  while (true) {
    if (!SpinUntil(needs_caller)) {
      std::unique_lock lock(mutex_);
      helper_stopped_.wait(lock, needs_caller);
    }
    if (helpers_ == 0) return;
    Pause(caller);
  }
}

void Safepoints::Pause(Thread& caller) {
  const auto none_runs = [&] { return running_helpers_ == 0; };
  SpinUntil(none_runs);
  std::unique_lock lock(mutex_);
  helper_stopped_.wait(lock, none_runs);

  const nanoseconds start = ThreadTime();
  nanoseconds at_pause_time{0};
  if (std::vector<Move> moves = PinAgain(at_pause_time); !moves.empty()) {
    std::ranges::sort(moves, {}, &Move::from);
    job_.heap.Pack(job_.kernel, job_.steps, heap_address_);
    Relocate(caller, moves);
    for (Thread* helper : stopped_) Relocate(*helper, moves);
  }
  // However many arrays there are, pinning does not come to outweigh running. `at_pause` paces
  // itself.
  const nanoseconds pin_time = ThreadTime() - start - at_pause_time;
  const nanoseconds period = std::max(job_.max_pin_time, 2 * pin_time);
  if (job_.max_pin_time > kAlways) due_ = Clock::now() + period;
  waiting_helpers_ = 0;
  ++pause_count_;
  lock.unlock();
  pause_ended_.notify_all();
}

std::vector<Safepoints::Move> Safepoints::PinAgain(nanoseconds& at_pause_time) {
  const std::span<PinnedArray> arrays = job_.heap.arrays();
  std::vector<Move> moves;
  moves.reserve(arrays.size());
  for (const PinnedArray& array : arrays)
    moves.push_back({std::bit_cast<uint64_t>(array.elements)});
  if (!arrays.empty()) job_.host->Unpin(arrays);
  absl::Status status;
  if (job_.at_pause) {
    const nanoseconds start = ThreadTime();
    status = job_.at_pause();
    at_pause_time = ThreadTime() - start;
  }
  if (status.ok() && !arrays.empty()) status = job_.host->Pin(arrays);
  if (!status.ok()) {
    status_ = absl::DataLossError(status.message());
    job_.is_pinned = false;
    has_failed_ = true;
    return {};
  }
  for (size_t i = 0; i < arrays.size(); ++i) {
    moves[i].to = std::bit_cast<uint64_t>(arrays[i].elements);
  }
  std::erase_if(moves, [](const Move& move) { return move.from == move.to; });
  return moves;
}

void Safepoints::Relocate(Thread& thread, std::span<const Move> moves) const {
  std::ranges::copy(job_.heap.parameters().subspan(sizeof(LaunchHeader)),
                    thread.parameters_.begin() + sizeof(LaunchHeader));
  for (const uint32_t offset : thread.addresses_) {
    uint64_t address = 0;
    std::memcpy(&address, thread.frame_ + offset, sizeof(address));
    const auto move = std::ranges::lower_bound(moves, address, {}, &Move::from);
    if (move == moves.end() || move->from != address) continue;
    std::memcpy(thread.frame_ + offset, &move->to, sizeof(address));
  }
}

}  // namespace sunda
