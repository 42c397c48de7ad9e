// Keeps critical regions from harming other threads, on a HotSpot that has a GC locker with a
// limit on retries: JDK 24 and earlier.
//
// There a collection that meets a critical region is put off, and the last thread to leave one
// starts a young collection. Three things go wrong if regions follow each other closely:
//
// - A thread whose allocation is put off three times gets an OutOfMemoryError, however empty the
//   heap is (JDK-8192647). So the limit is lifted.
// - A thread that needs a full collection must start it itself, while no region is open. So after a
//   collection that a region was in the way of, none opens for a moment.
// - On 17, System.gc() then does nothing (JDK-8057586), and direct buffers run out. So Runtime.gc
//   is bound to a function that first waits for Sunda's regions to close.

#ifndef SUNDA_JAVA_HOST_GC_LOCKER_H_
#define SUNDA_JAVA_HOST_GC_LOCKER_H_

#include <jni.h>

#include "absl/functional/function_ref.h"

namespace sunda::java {

// Before the first of the two below. Only the process's first call does anything.
void TameGcLocker(JNIEnv* env);

// `open` and `close` do that to a thread's outermost critical region. Opening may fail, and may be
// undone and done again.
bool OpenCriticalRegion(absl::FunctionRef<bool()> open, absl::FunctionRef<void()> close);
void CloseCriticalRegion(absl::FunctionRef<void()> close);

}  // namespace sunda::java

#endif  // SUNDA_JAVA_HOST_GC_LOCKER_H_
