// Lets the process exit at once while daemon threads work in a GPU's driver or in the compiler.
//
// exit() runs handlers and static destructors, which would free what such a thread is using. So
// when the JVM ends, no more work may start, and if some is still going on by the time of exit(),
// the process flushes stdio and ends with the same status, without them.

#ifndef SUNDA_JAVA_OFFLOAD_JNI_EXIT_GUARD_H_
#define SUNDA_JAVA_OFFLOAD_JNI_EXIT_GUARD_H_

#include <jni.h>

#include <functional>

#include "absl/status/status.h"

namespace sunda::offload {

// Once, on a thread of the JVM, before any of what follows.
absl::Status GuardExit(JavaVM* vm);

// A scope of such work, on any thread.
class NativeWork {
 public:
  NativeWork();
  ~NativeWork();
  NativeWork(const NativeWork&) = delete;
  NativeWork& operator=(const NativeWork&) = delete;

  // If not, the JVM has ended and the work must not be done.
  bool may_start() const { return may_start_; }

 private:
  bool may_start_;
};

// For long NativeWork that needs no JNI, such as opening a driver. System.exit waits up to 300 ms
// for a Java thread that is in native code. So a thread that the JVM does not know runs `work`, and
// the calling Java thread waits inside the JVM. Returns whether it ran.
bool RunOutsideJvm(const std::function<void()>& work);

}  // namespace sunda::offload

#endif  // SUNDA_JAVA_OFFLOAD_JNI_EXIT_GUARD_H_
