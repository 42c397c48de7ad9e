#include "java/host/gc_locker.h"

#include <dlfcn.h>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <cstring>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <thread>

#include "java/vm/jvm.h"
#include "java/vm/vm_structs.h"

namespace sunda::java {
namespace {

using Clock = std::chrono::steady_clock;

// No collection is quicker, and opening or closing a region without one takes nanoseconds.
constexpr std::chrono::microseconds kShortestCollection{100};
// For the threads that were put off to wake, fail to allocate, and ask for a collection.
constexpr std::chrono::milliseconds kGap{1};

// Lets any number of regions be open, or else one System.gc() run. Neither side starves the other.
class Gate {
 public:
  void Enter() {
    std::unique_lock lock(mutex_);
    ++waiting_;
    changed_.wait(lock, [&] { return !is_closed_; });
    ++inside_;
    if (--waiting_ == 0) changed_.notify_all();
  }

  void Leave() {
    const std::lock_guard lock(mutex_);
    if (--inside_ == 0) changed_.notify_all();
  }

  void RunAlone(void (*run)()) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return !is_closed_ && waiting_ == 0; });
    is_closed_ = true;
    changed_.wait(lock, [&] { return inside_ == 0; });
    lock.unlock();
    run();
    lock.lock();
    is_closed_ = false;
    changed_.notify_all();
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  int waiting_ = 0;
  int inside_ = 0;
  bool is_closed_ = false;
};

struct Locker {
  Gate gate;
  std::atomic<Clock::time_point> gap_end = Clock::time_point();
  void (*collect)() = nullptr;  // JVM_GC
};

// Null on a VM that needs none. It is never destroyed, since threads pin until the process ends.
std::atomic<Locker*> the_locker = nullptr;

template <typename T>
T ReadAt(const void* address, uint64_t offset = 0) {
  T value;
  std::memcpy(static_cast<void*>(&value), static_cast<const char*>(address) + offset, sizeof(T));
  return value;
}

// The address of its value, or null.
void* FindFlag(const VmStructs& structs, std::string_view name) {
  const void* const table = structs.AddressOf("JVMFlag", "flags");
  const void* const count = structs.AddressOf("JVMFlag", "numFlags");
  const std::optional<uint64_t> stride = structs.SizeOf("JVMFlag");
  const std::optional<uint64_t> name_at = structs.OffsetOf("JVMFlag", "_name");
  const std::optional<uint64_t> value_at = structs.OffsetOf("JVMFlag", "_addr");
  if (table == nullptr || count == nullptr || !stride || !name_at || !value_at) return nullptr;
  for (size_t i = 0; i < ReadAt<size_t>(count); ++i) {
    const char* const flag = ReadAt<const char*>(table) + i * *stride;
    const char* const own = ReadAt<const char*>(flag, *name_at);
    if (own != nullptr && own == name) return ReadAt<void*>(flag, *value_at);
  }
  return nullptr;
}

bool Bind(JNIEnv* env, jclass type, std::string name, std::string descriptor, void* function) {
  const JNINativeMethod method = {name.data(), descriptor.data(), function};
  return type != nullptr && env->RegisterNatives(type, &method, 1) == JNI_OK;
}

void JNICALL Collect(JNIEnv* /*env*/, jobject /*runtime*/) {
  Locker& locker = *the_locker;
  locker.gate.RunAlone(locker.collect);
}

// `final class sunda.GcLocker { private static native void bind(boolean isNested); }`
constexpr char kBinderClass[] =
    "\xCA\xFE\xBA\xBE\0\0\0\x34\0\7"
    "\1\0\x0Esunda/GcLocker\7\0\1"
    "\1\0\x10java/lang/Object\7\0\3"
    "\1\0\4bind\1\0\4(Z)V"
    "\0\x30\0\2\0\4\0\0\0\0"
    "\0\1\1\x0A\0\5\0\6\0\0\0\0";

// HotSpot prints a warning among the program's output unless the native method that binds one of
// the JDK's was called from the boot loader's code. Hence a class there, which calls itself.
void JNICALL BindCollect(JNIEnv* env, jclass binder, jboolean is_nested) {
  if (is_nested == JNI_TRUE) {
    Bind(env, env->FindClass("java/lang/Runtime"), "gc", "()V", reinterpret_cast<void*>(&Collect));
  } else if (jmethodID bind = env->GetStaticMethodID(binder, "bind", "(Z)V")) {
    env->CallStaticVoidMethod(binder, bind, JNI_TRUE);
  }
}

void InterceptSystemGc(JNIEnv* env, JavaVM* vm, Locker& locker) {
  Dl_info info;
  if (dladdr(reinterpret_cast<void*>(vm->functions->GetEnv), &info) == 0) return;
  void* const library = dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  if (library == nullptr) return;
  locker.collect = reinterpret_cast<void (*)()>(dlsym(library, "JVM_GC"));
  if (locker.collect == nullptr) return;

  const LocalFrame frame(env);
  jclass binder = env->DefineClass(nullptr, nullptr, reinterpret_cast<const jbyte*>(kBinderClass),
                                   sizeof(kBinderClass) - 1);
  if (Bind(env, binder, "bind", "(Z)V", reinterpret_cast<void*>(&BindCollect))) {
    if (jmethodID bind = env->GetStaticMethodID(binder, "bind", "(Z)V")) {
      env->CallStaticVoidMethod(binder, bind, JNI_FALSE);
    }
  }
  env->ExceptionClear();
}

// Returns whether `change` met a collection, and then starts a gap.
bool MeetsCollection(Locker& locker, absl::FunctionRef<void()> change) {
  const Clock::time_point start = Clock::now();
  change();
  const Clock::time_point end = Clock::now();
  if (end - start < kShortestCollection) return false;
  locker.gap_end = end + kGap;
  return true;
}

}  // namespace

void TameGcLocker(JNIEnv* env) {
  static std::once_flag once;
  std::call_once(once, [&] {
    JavaVM* vm = nullptr;
    if (env->GetJavaVM(&vm) != JNI_OK) return;
    void* const retries = FindFlag(VmStructs(vm), "GCLockerRetryAllocationCount");
    if (retries == nullptr) return;
    std::atomic_ref(*static_cast<uintptr_t*>(retries)) = INT32_MAX;
    the_locker = new Locker;
    InterceptSystemGc(env, vm, *the_locker);
  });
}

bool OpenCriticalRegion(absl::FunctionRef<bool()> open, absl::FunctionRef<void()> close) {
  Locker* const locker = the_locker;
  if (locker == nullptr) return open();
  for (bool is_retry = false;; is_retry = true) {
    std::this_thread::sleep_until(locker->gap_end.load());
    locker->gate.Enter();
    bool is_open = false;
    const auto try_open = [&] { is_open = open(); };
    // A collection that the retry waits for is one that the gap let in.
    if (is_retry) {
      try_open();
    } else if (MeetsCollection(*locker, try_open) && is_open) {
      CloseCriticalRegion(close);
      continue;
    }
    if (!is_open) locker->gate.Leave();
    return is_open;
  }
}

void CloseCriticalRegion(absl::FunctionRef<void()> close) {
  Locker* const locker = the_locker;
  if (locker == nullptr) {
    close();
    return;
  }
  MeetsCollection(*locker, close);
  locker->gate.Leave();
}

}  // namespace sunda::java
