#include "java/offload/jni/marshal.h"

#include <cstddef>

#include "absl/container/fixed_array.h"
#include "absl/container/inlined_vector.h"
#include "java/vm/jvm.h"

namespace sunda::offload {
namespace {

// Does nothing while an exception is pending.
template <typename... Arguments>
jobject Construct(JNIEnv* env, const char* name, const char* descriptor, Arguments... arguments) {
  jclass type = env->ExceptionCheck() ? nullptr : env->FindClass(name);
  jmethodID constructor = type != nullptr ? env->GetMethodID(type, "<init>", descriptor) : nullptr;
  return constructor != nullptr ? env->NewObject(type, constructor, arguments...) : nullptr;
}

}  // namespace

// NewStringUTF takes only the JVM's own variant of UTF-8.
jstring NewText(JNIEnv* env, const std::string& utf8) {
  const auto size = static_cast<jsize>(utf8.size());
  jbyteArray bytes = env->NewByteArray(size);
  if (bytes == nullptr) return nullptr;
  env->SetByteArrayRegion(bytes, 0, size, reinterpret_cast<const jbyte*>(utf8.data()));
  return static_cast<jstring>(Construct(env, "java/lang/String", "([BLjava/lang/String;)V", bytes,
                                        env->NewStringUTF("UTF-8")));
}

bool ReadArguments(JNIEnv* env, std::span<const Declared> parameters, jlongArray bits,
                   jobjectArray references, std::span<Value> arguments) {
  constexpr jint kSpareReferences = 16;
  const auto count = static_cast<jsize>(parameters.size());
  if (env->EnsureLocalCapacity(count + kSpareReferences) != JNI_OK) return false;
  absl::FixedArray<jlong> raw(count);
  env->GetLongArrayRegion(bits, 0, count, raw.data());
  for (jsize i = 0; i < count; ++i) {
    const Kind kind = parameters[i].kind;
    arguments[i] = kind == Kind::kRef ? Lend(env->GetObjectArrayElement(references, i))
                                      : Value::Stored(kind, raw[i]);
  }
  return true;
}

bool ThrowIfError(JNIEnv* env, const absl::Status& status) {
  if (status.ok()) return false;
  jobject exception =
      Construct(env, absl::IsDataLoss(status) ? "sunda/OffloadException" : "sunda/engine/Refusal",
                "(Ljava/lang/String;)V", NewText(env, std::string(status.message())));
  if (exception != nullptr) env->Throw(static_cast<jthrowable>(exception));
  return true;
}

void WriteOutcome(JNIEnv* env, Host& host, const ReductionOutcome& outcome,
                  std::span<const Kind> kinds, jlongArray numbers, jobjectArray objects) {
  const Costs& costs = outcome.costs;
  const auto signed_count = [](uint64_t count) { return static_cast<jlong>(count); };
  absl::InlinedVector<jlong, 16> values = {signed_count(outcome.started_items),
                                           signed_count(outcome.host_items),
                                           signed_count(outcome.failed_item),
                                           static_cast<jlong>(outcome.obstacle),
                                           costs.copy_time.count(),
                                           costs.kernel_time.count(),
                                           signed_count(costs.bytes_to_device),
                                           signed_count(costs.bytes_from_device),
                                           signed_count(outcome.words.size())};
  for (const Value word : outcome.words) values.push_back(word.i64());
  env->SetLongArrayRegion(numbers, 0, static_cast<jsize>(values.size()), values.data());

  const auto give = [&](jsize index, Value handle) {
    if (handle.bits == 0) return;
    env->SetObjectArrayElement(objects, index, java::ObjectOf(handle));
    host.Release(handle);
  };
  give(0, outcome.exception);
  if (!outcome.words.empty() && kinds[0] == Kind::kRef) give(2, outcome.words[0]);
  if (const auto count = static_cast<jsize>(outcome.handed_back.size()); count != 0) {
    jlongArray items = env->NewLongArray(count);
    if (items == nullptr) return;
    env->SetLongArrayRegion(items, 0, count,
                            reinterpret_cast<const jlong*>(outcome.handed_back.data()));
    env->SetObjectArrayElement(objects, 3, items);
  }
  if (outcome.interruption.ok()) return;
  jstring reason = NewText(env, std::string(outcome.interruption.message()));
  if (!env->ExceptionCheck()) env->SetObjectArrayElement(objects, 1, reason);
}

}  // namespace sunda::offload
