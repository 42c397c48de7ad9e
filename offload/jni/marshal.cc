#include "offload/jni/marshal.h"

#include <cstddef>

#include "embed/java/jvm.h"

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

std::vector<Value> ReadArguments(JNIEnv* env, std::span<const Declared> parameters, jlongArray bits,
                                 jobjectArray references) {
  constexpr jint kSpareReferences = 16;
  const auto count = static_cast<jsize>(parameters.size());
  if (env->EnsureLocalCapacity(count + kSpareReferences) != JNI_OK) return {};
  std::vector<jlong> raw(count);
  env->GetLongArrayRegion(bits, 0, count, raw.data());
  std::vector<Value> arguments(count);
  for (jsize i = 0; i < count; ++i) {
    const Kind kind = parameters[i].kind;
    arguments[i] = kind == Kind::kRef ? Lend(env->GetObjectArrayElement(references, i))
                                      : Value::Stored(kind, raw[i]);
  }
  return arguments;
}

jobject NewSurvey(JNIEnv* env, const Survey& survey) {
  return Construct(env, "sunda/engine/Survey", "(ZZZZZJ)V", survey.uses_transcendentals,
                   survey.stops_at_initializer, survey.walks_objects, survey.allocates,
                   survey.has_loop, survey.operations);
}

Extent ReadExtent(JNIEnv* env, jintArray extent) {
  Extent sizes = {};
  env->GetIntArrayRegion(extent, 0, sizes.size(), sizes.data());
  return sizes;
}

bool ThrowIfError(JNIEnv* env, const absl::Status& status) {
  if (status.ok()) return false;
  jobject exception =
      Construct(env, absl::IsDataLoss(status) ? "sunda/OffloadException" : "sunda/engine/Refusal",
                "(Ljava/lang/String;)V", NewText(env, std::string(status.message())));
  if (exception != nullptr) env->Throw(static_cast<jthrowable>(exception));
  return true;
}

OutcomeMaker::OutcomeMaker(JNIEnv* env, jclass type)
    : type_(type),
      constructor_(env->GetMethodID(
          type, "<init>",
          "(Ljava/lang/Throwable;[JLjava/lang/Object;JJJJJJJJILjava/lang/String;)V")) {}

jobject OutcomeMaker::Make(JNIEnv* env, Host& host, const ReductionOutcome& outcome,
                           std::span<const Kind> kinds) const {
  const auto count = static_cast<jsize>(outcome.words.size());
  const Value reference = count > 0 && kinds[0] == Kind::kRef ? outcome.words[0] : Value{};
  jobject made = nullptr;
  if (jlongArray words = env->NewLongArray(count)) {
    for (jsize i = 0; i < count; ++i) {
      const jlong bits = outcome.words[i].i64();
      env->SetLongArrayRegion(words, i, 1, &bits);
    }
    const Costs& costs = outcome.costs;
    const absl::Status& interruption = outcome.interruption;
    jstring reason =
        interruption.ok() ? nullptr : NewText(env, std::string(interruption.message()));
    if (!env->ExceptionCheck())
      made = env->NewObject(type_, constructor_, java::ObjectOf(outcome.exception), words,
                            java::ObjectOf(reference), outcome.started_items, outcome.host_items,
                            outcome.exits_for(ExitCause::kUnsupported), costs.compile_time.count(),
                            costs.copy_time.count(), costs.kernel_time.count(),
                            costs.bytes_to_device, costs.bytes_from_device, outcome.lanes, reason);
  }
  for (const Value handle : {outcome.exception, reference}) {
    if (handle.bits != 0) host.Release(handle);
  }
  return made;
}

}  // namespace sunda::offload
