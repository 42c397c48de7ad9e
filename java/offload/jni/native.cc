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
#include "java/host/java_host.h"
#include "java/offload/jni/exit_guard.h"
#include "java/offload/jni/kernel.h"
#include "java/offload/jni/marshal.h"
#include "java/offload/jni/scope_host.h"
#include "java/offload/jni/site_names.h"
#include "java/program/java_program.h"
#include "java/vm/jvm.h"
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
  explicit Session(std::unique_ptr<java::Jvm> connection)
      : jvm(std::move(connection)), program(*jvm), host(program) {}

  std::unique_ptr<java::Jvm> jvm;
  java::JavaProgram program;
  java::JavaHost host;
  Observer observer;
};

using DevicePointer = std::shared_ptr<Device>;

java::JavaProgram& ProgramOf(jlong session) { return At<Session>(session).program; }

absl::Status Exiting() { return absl::CancelledError("the JVM is exiting"); }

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

// If not, it has thrown.
bool MayStart(JNIEnv* env, const NativeWork& work) {
  return work.may_start() ? !RefuseIfShortOfStack(env) : !ThrowIfError(env, Exiting());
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
  if (ThrowIfError(env, GuardExit(vm))) return 0;
  auto jvm = java::Jvm::Connect(vm);
  if (ThrowIfError(env, jvm.status())) return 0;
  return AddressOf(new Session(std::move(*jvm)));
}

void StartDumps(JNIEnv* env, jclass /*native*/, jlong session, jstring folder, jstring filter,
                jstring source_path) {
  const java::Jvm& jvm = ProgramOf(session).symbols().jvm();
  auto observer = OpenDump({jvm.TextOf(folder), jvm.TextOf(filter), jvm.TextOf(source_path)});
  if (!ThrowIfError(env, observer.status())) At<Session>(session).observer = std::move(*observer);
}

jlong OpenNamedDevice(JNIEnv* env, jclass /*native*/, jlong session, jstring name) {
  const std::string text = ProgramOf(session).symbols().jvm().TextOf(name);
  absl::StatusOr<DevicePointer> device = Exiting();
  RunOutsideJvm([&] { device = OpenDevice(text); });
  return ThrowIfError(env, device.status()) ? 0 : AddressOf(new DevicePointer(std::move(*device)));
}

jstring LocateMethod(JNIEnv* env, jclass /*native*/, jlong session, jobject method) {
  const NativeWork work;
  if (!work.may_start()) return nullptr;
  const java::JavaMethod* symbol = MethodOf(env, session, method);
  return symbol != nullptr ? NewText(env, Locate(ProgramOf(session), *symbol)) : nullptr;
}

jstring LocateLambdaClass(JNIEnv* env, jclass /*native*/, jlong session, jclass lambda) {
  const NativeWork work;
  if (!work.may_start()) return nullptr;
  java::JavaProgram& program = ProgramOf(session);
  const std::optional<std::string> name = LocateLambda(program, program.symbols().ClassOf(lambda));
  return name ? NewText(env, *name) : nullptr;
}

jboolean IsOperatorOrderFree(JNIEnv* env, jclass /*native*/, jlong session, jobject method,
                             jobject function) {
  const NativeWork work;
  if (!MayStart(env, work)) return JNI_FALSE;
  const java::JavaMethod* abstract = MethodOf(env, session, method);
  if (abstract == nullptr) return JNI_FALSE;
  auto& java = At<Session>(session);
  const Method* operation = java.program.Dispatch(*abstract, java.host.ClassOf(Lend(function)));
  return static_cast<jboolean>(operation != nullptr && IsOrderFree(java.program, *operation));
}

jlong Define(JNIEnv* env, jclass /*native*/, jlong session, jlong device, jobjectArray methods,
             jintArray argument_counts, jint dimensions, jint fold, jboolean is_order_free,
             jboolean arguments_vary, jboolean shares_heap, jboolean matches_math,
             jint warm_up_items) {
  const NativeWork work;
  if (!MayStart(env, work)) return 0;
  Definition definition = {.is_fused = dimensions == kFused,
                           .fold = static_cast<Fold>(fold),
                           .is_order_free = is_order_free != JNI_FALSE};
  for (jsize i = 0; i < env->GetArrayLength(methods); ++i) {
    const java::LocalFrame frame(env);
    const java::JavaMethod* method = MethodOf(env, session, env->GetObjectArrayElement(methods, i));
    if (method == nullptr) return 0;
    jint count = 0;
    env->GetIntArrayRegion(argument_counts, i, 1, &count);
    definition.steps.push_back({method, static_cast<size_t>(count), !method->Has(jvm::kAccStatic)});
  }
  InstallOptions options = {.dimensions = definition.is_fused ? 1 : dimensions,
                            .observer = At<Session>(session).observer,
                            .warm_up_items = static_cast<uint32_t>(warm_up_items),
                            .arguments_vary = arguments_vary != JNI_FALSE};
  options.policy.shares_heap = shares_heap != JNI_FALSE;
  options.policy.matches_host_math = matches_math != JNI_FALSE;
  auto kernel =
      JavaKernel::Install(ProgramOf(session), definition, At<DevicePointer>(device), options);
  return ThrowIfError(env, kernel.status()) ? 0 : AddressOf(kernel->release());
}

jboolean PrepareKernel(JNIEnv* env, jclass /*native*/, jlong session, jlong address,
                       jlongArray bits, jobjectArray references, jint x, jint y, jint z,
                       jlong first_item, jlong max_items) {
  const NativeWork work;
  if (!MayStart(env, work)) return 0;
  auto& kernel = At<JavaKernel>(address);
  absl::FixedArray<Value> arguments(kernel.parameters().size());
  if (!ReadArguments(env, kernel.parameters(), bits, references, arguments)) return 0;
  const absl::StatusOr<bool> synchronizes =
      kernel.Prepare(At<Session>(session).host, arguments, {x, y, z},
                     {.first_item = static_cast<uint64_t>(first_item),
                      .sharing = {.max_items = static_cast<uint64_t>(max_items)}});
  return static_cast<jboolean>(!ThrowIfError(env, synchronizes.status()) && *synchronizes);
}

void LaunchKernel(JNIEnv* env, jclass /*native*/, jlong session, jlong address, jlong scope,
                  jlongArray bits, jobjectArray references, jint x, jint y, jint z,
                  jlong first_item, jlong max_items, jint max_threads, jlong max_nanos,
                  jlong max_heap_bytes, jint resumption, jboolean measures, jlongArray numbers,
                  jobjectArray objects) {
  const NativeWork work;
  if (!MayStart(env, work)) return;
  auto& kernel = At<JavaKernel>(address);
  absl::FixedArray<Value> arguments(kernel.parameters().size());
  if (!ReadArguments(env, kernel.parameters(), bits, references, arguments)) return;
  Host& host = scope != 0 ? At<ScopeHost>(scope) : At<Session>(session).host;
  const Sharing sharing = {.hands_back = true,
                           .may_compile = false,
                           .resumption = static_cast<Resumption>(resumption),
                           .max_items = static_cast<uint64_t>(max_items),
                           .max_time = std::chrono::nanoseconds(max_nanos),
                           .max_heap_bytes = static_cast<uint64_t>(max_heap_bytes)};
  absl::StatusOr<ReductionOutcome> outcome =
      kernel.Launch(host, arguments, {x, y, z},
                    {.first_item = static_cast<uint64_t>(first_item),
                     .may_stop_early = true,
                     .max_threads = max_threads,
                     .max_pin_time = kMaxPinTime,
                     .measure = measures != JNI_FALSE,
                     .sharing = sharing});
  if (ThrowIfError(env, outcome.status())) return;
  if (scope != 0) {
    Costs& costs = outcome->costs;
    At<ScopeHost>(scope).TakeCounts(costs.bytes_to_device, costs.bytes_from_device);
  }
  WriteOutcome(env, host, *outcome, kernel.word_kinds(), numbers, objects);
  if (scope != 0 && !env->ExceptionCheck()) ThrowIfError(env, At<ScopeHost>(scope).status());
}

void ReleaseKernel(JNIEnv* /*env*/, jclass /*native*/, jlong kernel) {
  if (const NativeWork work; work.may_start()) delete &At<JavaKernel>(kernel);
}

jlong OpenScope(JNIEnv* env, jclass /*native*/, jlong session, jlong device, jobjectArray arrays) {
  auto& java = At<Session>(session);
  auto* scope = new ScopeHost(java.program, java.host, At<DevicePointer>(device));
  for (jsize i = 0; i < env->GetArrayLength(arrays); ++i) {
    const java::LocalFrame frame(env);
    scope->Keep(Lend(env->GetObjectArrayElement(arrays, i)));
  }
  return AddressOf(scope);
}

jlong BringHome(JNIEnv* env, jclass /*native*/, jlong scope) {
  auto& host = At<ScopeHost>(scope);
  host.BringHome();
  ThrowIfError(env, host.status());
  uint64_t uploaded = 0;
  uint64_t downloaded = 0;
  host.TakeCounts(uploaded, downloaded);
  return static_cast<jlong>(downloaded);
}

void CloseScope(JNIEnv* /*env*/, jclass /*native*/, jlong scope) {
  if (const NativeWork work; work.may_start()) delete &At<ScopeHost>(scope);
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
      Bind("isOrderFree", "(JLjava/lang/reflect/Method;Ljava/lang/Object;)Z", IsOperatorOrderFree),
      Bind("define", "(JJ[Ljava/lang/reflect/Method;[IIIZZZZI)J", Define),
      Bind("prepare", "(JJ[J[Ljava/lang/Object;IIIJJ)Z", PrepareKernel),
      Bind("launch", "(JJJ[J[Ljava/lang/Object;IIIJJIJJIZ[J[Ljava/lang/Object;)V", LaunchKernel),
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
