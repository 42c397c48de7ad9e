// The native methods of sunda.engine.Native.

#include <jni.h>
#include <pthread.h>

#include <algorithm>
#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/fixed_array.h"
#include "absl/strings/str_cat.h"
#include "base/check.h"
#include "dump/dump.h"
#include "embed/java/java_embedding.h"
#include "offload/jni/kernel.h"
#include "offload/jni/marshal.h"
#include "offload/jni/resident_host.h"
#include "offload/jni/site_names.h"
#include "runtime/discovery.h"

namespace sunda::offload {
namespace {

// The collector may have to wait while an array is pinned.
constexpr std::chrono::milliseconds kMaxPinTime(5);
constexpr jint kFused = -1;
// For the compiler, or a kernel's spilled values. The JVM makes sure of far less before it calls
// native code, and if that overflows the stack the process dies.
constexpr size_t kNeededStackBytes = 200 << 10;

struct Session {
  std::unique_ptr<java::JavaEmbedding> java;
  Observer observer;
};

using DevicePointer = std::shared_ptr<Device>;

java::JavaProgram& ProgramOf(jlong session) { return At<Session>(session).java->program(); }

// Returns whether it threw.
bool RefuseIfShortOfStack(JNIEnv* env) {
  thread_local const uintptr_t stack_end = [] {
    pthread_attr_t attributes;
    void* lowest = nullptr;
    size_t size = 0;
    if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
      pthread_attr_getstack(&attributes, &lowest, &size);
      pthread_attr_destroy(&attributes);
    }
    return std::bit_cast<uintptr_t>(lowest);
  }();
  return std::bit_cast<uintptr_t>(__builtin_frame_address(0)) - stack_end < kNeededStackBytes &&
         ThrowIfError(
             env, absl::ResourceExhaustedError(absl::StrCat(
                      "the thread has less than ", kNeededStackBytes >> 10, " KiB of stack left")));
}

// Reflection has linked the method's class. JNI initializes it, and if that throws this is null.
const java::JavaMethod* MethodOf(JNIEnv* env, jlong session, jobject reflected) {
  const java::LocalFrame frame(env);
  java::SymbolTable& symbols = ProgramOf(session).symbols();
  jmethodID id = env->FromReflectedMethod(reflected);
  if (id == nullptr) return nullptr;
  jclass holder = nullptr;
  java::Expect(symbols.jvm().jvmti()->GetMethodDeclaringClass(id, &holder));
  return &*std::ranges::find(symbols.MembersOf(symbols.ClassOf(holder))->methods, id,
                             &java::JavaMethod::id);
}

jlong Connect(JNIEnv* env, jclass /*native*/) {
  JavaVM* vm = nullptr;
  SUNDA_CHECK(env->GetJavaVM(&vm) == JNI_OK);
  auto java = java::JavaEmbedding::Attach(vm);
  if (ThrowIfError(env, java.status())) return 0;
  return AddressOf(new Session{std::move(*java)});
}

void StartDumps(JNIEnv* env, jclass /*native*/, jlong session, jstring folder, jstring filter,
                jstring source_path) {
  const java::Jvm& jvm = ProgramOf(session).symbols().jvm();
  auto observer = OpenDump({jvm.TextOf(folder), jvm.TextOf(filter), jvm.TextOf(source_path)});
  if (!ThrowIfError(env, observer.status())) At<Session>(session).observer = std::move(*observer);
}

jlong OpenNamedDevice(JNIEnv* env, jclass /*native*/, jlong session, jstring name) {
  auto device = OpenDevice(ProgramOf(session).symbols().jvm().TextOf(name));
  return ThrowIfError(env, device.status()) ? 0 : AddressOf(new DevicePointer(std::move(*device)));
}

jstring LocateMethod(JNIEnv* env, jclass /*native*/, jlong session, jobject method) {
  const java::JavaMethod* symbol = MethodOf(env, session, method);
  return symbol != nullptr ? NewText(env, Locate(ProgramOf(session), *symbol)) : nullptr;
}

jstring LocateLambdaClass(JNIEnv* env, jclass /*native*/, jlong session, jclass lambda) {
  java::JavaProgram& program = ProgramOf(session);
  const std::optional<std::string> name = LocateLambda(program, program.symbols().ClassOf(lambda));
  return name ? NewText(env, *name) : nullptr;
}

jlong Define(JNIEnv* env, jclass /*native*/, jlong session, jobjectArray methods,
             jintArray argument_counts, jint dimensions, jint fold, jobject function,
             jboolean shares_heap) {
  std::vector<Step> steps;
  for (jsize i = 0; i < env->GetArrayLength(methods); ++i) {
    const java::LocalFrame frame(env);
    const java::JavaMethod* method = MethodOf(env, session, env->GetObjectArrayElement(methods, i));
    if (method == nullptr) return 0;
    jint count = 0;
    env->GetIntArrayRegion(argument_counts, i, 1, &count);
    steps.push_back({method, static_cast<size_t>(count), !method->Has(jvm::kAccStatic)});
  }
  InstallOptions options = {.dimensions = dimensions == kFused ? 1 : dimensions,
                            .observer = At<Session>(session).observer};
  options.policy.shares_heap = shares_heap != JNI_FALSE;
  java::JavaEmbedding& java = *At<Session>(session).java;
  if (dimensions != kFused) {
    return AddressOf(new JavaKernel(java.program(), *steps.front().method, options));
  }
  const Class* type = function != nullptr ? &java.host().ClassOf(Lend(function)) : nullptr;
  return AddressOf(new JavaKernel(java.program(), steps, static_cast<Fold>(fold), type, options));
}

jobject SurveyKernel(JNIEnv* env, jclass /*native*/, jlong session, jlong address, jlongArray bits,
                     jobjectArray references, jint x, jint y, jint z) {
  if (RefuseIfShortOfStack(env)) return nullptr;
  auto& kernel = At<JavaKernel>(address);
  absl::FixedArray<Value> arguments(kernel.parameters().size());
  if (!ReadArguments(env, kernel.parameters(), bits, references, arguments)) return nullptr;
  const absl::StatusOr<Survey> survey =
      kernel.TakeSurvey(At<Session>(session).java->host(), arguments, {x, y, z});
  return ThrowIfError(env, survey.status()) ? nullptr : NewSurvey(env, *survey);
}

void Install(JNIEnv* env, jclass /*native*/, jlong kernel, jlong device, jint warm_up_items) {
  ThrowIfError(env, At<JavaKernel>(kernel).Install(At<DevicePointer>(device), warm_up_items));
}

void LaunchKernel(JNIEnv* env, jclass /*native*/, jlong session, jlong address, jlong scope,
                  jlongArray bits, jobjectArray references, jint x, jint y, jint z,
                  jlong first_item, jboolean may_stop_early, jint max_threads, jboolean measures,
                  jlongArray numbers, jobjectArray objects) {
  if (RefuseIfShortOfStack(env)) return;
  auto& kernel = At<JavaKernel>(address);
  absl::FixedArray<Value> arguments(kernel.parameters().size());
  if (!ReadArguments(env, kernel.parameters(), bits, references, arguments)) return;
  Host& host = scope != 0 ? At<ResidentHost>(scope) : At<Session>(session).java->host();
  absl::StatusOr<ReductionOutcome> outcome =
      kernel.Launch(host, arguments, {x, y, z},
                    {.first_item = static_cast<uint64_t>(first_item),
                     .may_stop_early = may_stop_early != JNI_FALSE,
                     .max_threads = max_threads,
                     .max_pin_time = kMaxPinTime,
                     .measure = measures != JNI_FALSE});
  if (ThrowIfError(env, outcome.status())) return;
  if (scope != 0) {
    Costs& costs = outcome->costs;
    At<ResidentHost>(scope).TakeCounts(costs.bytes_to_device, costs.bytes_from_device);
  }
  WriteOutcome(env, host, *outcome, kernel.word_kinds(), numbers, objects);
  if (scope != 0 && !env->ExceptionCheck()) ThrowIfError(env, At<ResidentHost>(scope).status());
}

void ReleaseKernel(JNIEnv* /*env*/, jclass /*native*/, jlong kernel) {
  delete &At<JavaKernel>(kernel);
}

jlong OpenScope(JNIEnv* env, jclass /*native*/, jlong session, jlong device, jobjectArray arrays) {
  java::JavaEmbedding& java = *At<Session>(session).java;
  auto* scope = new ResidentHost(java.program(), java.host(), At<DevicePointer>(device));
  for (jsize i = 0; i < env->GetArrayLength(arrays); ++i) {
    const java::LocalFrame frame(env);
    scope->Keep(Lend(env->GetObjectArrayElement(arrays, i)));
  }
  return AddressOf(scope);
}

jlong BringHome(JNIEnv* env, jclass /*native*/, jlong scope) {
  auto& host = At<ResidentHost>(scope);
  ThrowIfError(env, host.BringHome());
  uint64_t uploaded = 0;
  uint64_t downloaded = 0;
  host.TakeCounts(uploaded, downloaded);
  return static_cast<jlong>(downloaded);
}

void CloseScope(JNIEnv* /*env*/, jclass /*native*/, jlong scope) {
  delete &At<ResidentHost>(scope);
}

template <typename Function>
JNINativeMethod Bind(const char* name, const char* descriptor, Function* function) {
  return {const_cast<char*>(name), const_cast<char*>(descriptor),
          reinterpret_cast<void*>(function)};
}

bool RegisterMethods(JNIEnv* env) {
  const JNINativeMethod methods[] = {
      Bind("connect", "()J", Connect),
      Bind("startDumps", "(JLjava/lang/String;Ljava/lang/String;Ljava/lang/String;)V", StartDumps),
      Bind("openDevice", "(JLjava/lang/String;)J", OpenNamedDevice),
      Bind("locateMethod", "(JLjava/lang/reflect/Method;)Ljava/lang/String;", LocateMethod),
      Bind("locateLambda", "(JLjava/lang/Class;)Ljava/lang/String;", LocateLambdaClass),
      Bind("define", "(J[Ljava/lang/reflect/Method;[IIILjava/lang/Object;Z)J", Define),
      Bind("survey", "(JJ[J[Ljava/lang/Object;III)Lsunda/engine/Survey;", SurveyKernel),
      Bind("install", "(JJI)V", Install),
      Bind("launch", "(JJJ[J[Ljava/lang/Object;IIIJZIZ[J[Ljava/lang/Object;)V", LaunchKernel),
      Bind("release", "(J)V", ReleaseKernel),
      Bind("openScope", "(JJ[Ljava/lang/Object;)J", OpenScope),
      Bind("bringHome", "(J)J", BringHome),
      Bind("closeScope", "(J)V", CloseScope),
  };
  jclass native = env->FindClass("sunda/engine/Native");
  return native != nullptr && env->RegisterNatives(native, methods, std::size(methods)) == JNI_OK;
}

}  // namespace
}  // namespace sunda::offload

// NOLINTNEXTLINE(readability-identifier-naming): the JVM looks for this name.
extern "C" JNIEXPORT jint JNICALL JNI_OnLoad(JavaVM* vm, void* /*reserved*/) {
  void* env = nullptr;
  const bool is_ready = vm->GetEnv(&env, JNI_VERSION_10) == JNI_OK &&
                        sunda::offload::RegisterMethods(static_cast<JNIEnv*>(env));
  return is_ready ? JNI_VERSION_10 : JNI_ERR;
}
