// The two ways in which JavaHost::Pin gets at arrays' elements.
//
// GetPrimitiveArrayCritical normally gives the elements themselves. Under -Xcheck:jni it gives a
// copy, does not say so, and later writes all of it back over other threads' stores. There Sunda
// makes the copy itself, and writes back only the elements that changed.

#ifndef SUNDA_JAVA_HOST_PINNING_H_
#define SUNDA_JAVA_HOST_PINNING_H_

#include <jni.h>

#include <span>

#include "absl/status/status.h"
#include "runtime/host.h"

namespace sunda::java {

bool CanPinInPlace(JNIEnv* env);

absl::Status PinInPlace(JNIEnv* env, std::span<PinnedArray> arrays);
void UnpinInPlace(JNIEnv* env, std::span<const PinnedArray> arrays);

// `host` makes the atomic adds.
absl::Status PinCopies(JNIEnv* env, Host& host, std::span<PinnedArray> arrays);
void UnpinCopies(JNIEnv* env, Host& host, std::span<const PinnedArray> arrays);

}  // namespace sunda::java

#endif  // SUNDA_JAVA_HOST_PINNING_H_
