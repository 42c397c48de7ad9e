// Values on their way between the jar's Java code and the native library.

#ifndef SUNDA_JAVA_OFFLOAD_JNI_MARSHAL_H_
#define SUNDA_JAVA_OFFLOAD_JNI_MARSHAL_H_

#include <jni.h>

#include <bit>
#include <span>
#include <string>

#include "absl/status/statusor.h"
#include "graph/symbols.h"
#include "runtime/reduction.h"

namespace sunda::offload {

// Java holds a C++ object by its address.
template <typename T>
T& At(jlong address) {
  return *std::bit_cast<T*>(address);
}

inline jlong AddressOf(const void* object) { return std::bit_cast<jlong>(object); }

// A local reference serves as a handle that is only lent.
inline Value Lend(jobject object) { return {std::bit_cast<uint64_t>(object)}; }

// These two fail as JNI does. References are local, and last until the native method returns.
jstring NewText(JNIEnv* env, const std::string& utf8);
bool ReadArguments(JNIEnv* env, std::span<const Declared> parameters, jlongArray bits,
                   jobjectArray references, std::span<Value> arguments);

// Throws OffloadException for kDataLoss, and Refusal for any other error. Returns whether it threw.
bool ThrowIfError(JNIEnv* env, const absl::Status& status);

// Fills the arrays of Outcome.java, and takes over the outcome's handles. `kinds` are those of its
// words. It fails as JNI does.
void WriteOutcome(JNIEnv* env, Host& host, const ReductionOutcome& outcome,
                  std::span<const Kind> kinds, jlongArray numbers, jobjectArray objects);

}  // namespace sunda::offload

#endif  // SUNDA_JAVA_OFFLOAD_JNI_MARSHAL_H_
