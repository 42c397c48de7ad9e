#include "java/offload/jni/exit_guard.h"

#include <jvmti.h>
#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>

#include "base/check.h"

namespace sunda::offload {
namespace {

// A thread that the JVM does not know cannot notify a monitor.
constexpr jlong kPollMilliseconds = 2;

// None of these has a destructor.
jvmtiEnv* jvmti = nullptr;
jrawMonitorID sleep_monitor = nullptr;
std::atomic<bool> has_ended = false;
std::atomic<int> work_count = 0;

void SkipHandlersIfBusy(int status, void* /*argument*/) {
  if (work_count == 0) return;
  std::fflush(nullptr);
  _exit(status);
}

// Handlers run newest first, so this late one comes before those of a driver.
void JNICALL OnVmDeath(jvmtiEnv* /*jvmti*/, JNIEnv* /*env*/) {
  has_ended = true;
  on_exit(SkipHandlersIfBusy, nullptr);
}

struct Errand {
  void Run() {
    const NativeWork scope;
    if (scope.may_start()) work();
    has_run = scope.may_start();
  }

  const std::function<void()>& work;
  bool has_run = false;
};

}  // namespace

// An environment has one callback for each event, so this takes one of its own.
absl::Status GuardExit(JavaVM* vm) {
  const jvmtiEventCallbacks callbacks = {.VMDeath = OnVmDeath};
  if (vm->GetEnv(reinterpret_cast<void**>(&jvmti), JVMTI_VERSION_11) != JNI_OK ||
      jvmti->CreateRawMonitor("sunda-exit", &sleep_monitor) != JVMTI_ERROR_NONE ||
      jvmti->SetEventCallbacks(&callbacks, sizeof callbacks) != JVMTI_ERROR_NONE ||
      jvmti->SetEventNotificationMode(JVMTI_ENABLE, JVMTI_EVENT_VM_DEATH, nullptr) !=
          JVMTI_ERROR_NONE) {
    return absl::UnavailableError("the JVM does not report its end through JVMTI");
  }
  return absl::OkStatus();
}

// Either this sees the end, or the handler sees the count.
NativeWork::NativeWork() {
  ++work_count;
  may_start_ = !has_ended;
  if (!may_start_) --work_count;
}

NativeWork::~NativeWork() {
  if (may_start_) --work_count;
}

bool RunOutsideJvm(const std::function<void()>& work) {
  SUNDA_CHECK(sleep_monitor != nullptr);
  Errand errand = {work};
  const auto entry = [](void* argument) -> void* {
    pthread_setname_np(pthread_self(), "sunda-native");
    static_cast<Errand*>(argument)->Run();
    return nullptr;
  };
  pthread_t thread;
  if (pthread_create(&thread, nullptr, entry, &errand) != 0) {
    errand.Run();
    return errand.has_run;
  }
  jvmti->RawMonitorEnter(sleep_monitor);
  while (pthread_tryjoin_np(thread, nullptr) != 0) {
    jvmti->RawMonitorWait(sleep_monitor, kPollMilliseconds);
  }
  jvmti->RawMonitorExit(sleep_monitor);
  return errand.has_run;
}

}  // namespace sunda::offload
