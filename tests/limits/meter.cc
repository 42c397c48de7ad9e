#include "tests/limits/meter.h"

#include <malloc.h>
#include <pthread.h>

#include <algorithm>
#include <cstdlib>
#include <ctime>

#include "base/check.h"

namespace {

thread_local int64_t held_bytes = 0;
thread_local int64_t peak_bytes = 0;

}  // namespace

void* operator new(size_t size) {
  void* const memory = std::malloc(size);
  SUNDA_CHECK(memory != nullptr);
  held_bytes += static_cast<int64_t>(malloc_usable_size(memory));
  peak_bytes = std::max(peak_bytes, held_bytes);
  return memory;
}

void operator delete(void* memory) noexcept {
  held_bytes -= static_cast<int64_t>(malloc_usable_size(memory));
  std::free(memory);
}

void operator delete(void* memory, size_t /*size*/) noexcept { operator delete(memory); }

namespace sunda {

Usage Meter(const std::function<void()>& work) {
  Usage usage;
  auto run = [&] {
    work();
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    usage = {static_cast<double>(time.tv_sec) + (1e-9 * static_cast<double>(time.tv_nsec)),
             peak_bytes};
  };
  const auto start = [](void* closure) -> void* {
    (*static_cast<decltype(run)*>(closure))();
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kSmallStackBytes);
  pthread_t thread{};
  SUNDA_CHECK(pthread_create(&thread, &attributes, start, &run) == 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
  return usage;
}

}  // namespace sunda
