// Each case starts a JVM in a process of its own, which System.exit ends.

#include "java/offload/jni/exit_guard.h"

#include <unistd.h>

#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <thread>

#include "base/check.h"
#include "gtest/gtest.h"
#include "java/vm/launcher.h"
#include "runtime/discovery.h"

namespace sunda::offload {
namespace {

using testing::ExitedWithCode;

constexpr int kStatus = 7;
constexpr int kStatusOfHandler = 8;

// As a driver's handler, which is there before the JVM ends.
void ReportHandler() {
  std::fputs(NativeWork().may_start() ? "open" : "closed", stderr);
  std::fflush(stderr);
  _exit(kStatusOfHandler);
}

JNIEnv* Attach(JavaVM* vm) {
  void* env = nullptr;
  SUNDA_CHECK(vm->AttachCurrentThreadAsDaemon(&env, nullptr) == JNI_OK);
  return static_cast<JNIEnv*>(env);
}

// A daemon thread opens cuda-sim, which takes as long as `plan` says.
void OpenDriverAndExit(const char* plan, bool waits) {
  setenv("SUNDA_CUDA_SIM_FAULTS", plan, 1);
  JavaVM* const vm = java::StartJvm("").value();
  JNIEnv* const env = Attach(vm);
  SUNDA_CHECK(GuardExit(vm).ok());
  std::atexit(ReportHandler);
  std::atomic<bool> has_begun = false;
  std::thread daemon([&] {
    Attach(vm);
    SUNDA_CHECK(RunOutsideJvm([&] {
      has_begun = true;
      SUNDA_CHECK(OpenDevice("cuda-sim").ok());
    }));
    vm->DetachCurrentThread();
  });
  while (!has_begun) std::this_thread::yield();
  waits ? daemon.join() : std::this_thread::sleep_for(std::chrono::milliseconds(100));

  static char buffer[BUFSIZ];
  std::setvbuf(stderr, buffer, _IOFBF, sizeof buffer);
  std::fputs("buffered ", stderr);
  jclass system = env->FindClass("java/lang/System");
  env->CallStaticVoidMethod(system, env->GetStaticMethodID(system, "exit", "(I)V"), kStatus);
}

TEST(ExitGuardTest, ExitNeitherWaitsForWorkNorRunsHandlersBesideIt) {
  EXPECT_EXIT(OpenDriverAndExit("delay=3600000", /*waits=*/false), ExitedWithCode(kStatus),
              "buffered $");
}

TEST(ExitGuardTest, HandlersRunOnceWorkIsDoneAndNoMoreStarts) {
  EXPECT_EXIT(OpenDriverAndExit("delay=10", /*waits=*/true), ExitedWithCode(kStatusOfHandler),
              "buffered closed$");
}

}  // namespace
}  // namespace sunda::offload
