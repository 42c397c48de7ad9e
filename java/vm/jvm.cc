#include "java/vm/jvm.h"

#include <unistd.h>

#include <cstdarg>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/check.h"
#include "java/ClassPath_class.h"
#include "java/Keeper_class.h"
#include "java/Linker_class.h"
#include "java/Throwables_class.h"
#include "java/Values_class.h"
#include "java/frontend/constant_pool.h"

namespace sunda::java {
namespace {

constexpr const char* kJdkClasses[] = {"[B",
                                       "[C",
                                       "[D",
                                       "[F",
                                       "[I",
                                       "[J",
                                       "[Ljava/lang/Object;",
                                       "[S",
                                       "[Z",
                                       "java/lang/ArithmeticException",
                                       "java/lang/ArrayIndexOutOfBoundsException",
                                       "java/lang/Boolean",
                                       "java/lang/Byte",
                                       "java/lang/Character",
                                       "java/lang/Class",
                                       "java/lang/ClassCastException",
                                       "java/lang/Cloneable",
                                       "java/lang/Double",
                                       "java/lang/Enum",
                                       "java/lang/Float",
                                       "java/lang/Integer",
                                       "java/lang/LinkageError",
                                       "java/lang/Long",
                                       "java/lang/Math",
                                       "java/lang/NegativeArraySizeException",
                                       "java/lang/NullPointerException",
                                       "java/lang/Object",
                                       "java/lang/Short",
                                       "java/lang/StrictMath",
                                       "java/lang/String",
                                       "java/lang/Throwable",
                                       "java/security/SecureClassLoader",
                                       "java/util/Objects"};

class Attachment {
 public:
  explicit Attachment(JavaVM* vm) : vm_(vm) {}
  Attachment(const Attachment&) = delete;
  Attachment& operator=(const Attachment&) = delete;
  ~Attachment() { vm_->DetachCurrentThread(); }

 private:
  JavaVM* vm_;
};

JNIEnv* EnvOfThisThread(JavaVM* vm) {
  void* env = nullptr;
  if (vm->GetEnv(&env, JNI_VERSION_1_8) != JNI_OK) {
    SUNDA_CHECK(vm->AttachCurrentThreadAsDaemon(&env, nullptr) == JNI_OK);
    thread_local const Attachment attachment(vm);
  }
  return static_cast<JNIEnv*>(env);
}

jclass Define(JNIEnv* env, jobject loader, std::string_view class_file) {
  if (env->ExceptionCheck()) return nullptr;
  return env->DefineClass(nullptr, loader, reinterpret_cast<const jbyte*>(class_file.data()),
                          static_cast<jsize>(class_file.size()));
}

}  // namespace

Value HandleOf(JNIEnv* env, jobject object) {
  if (object == nullptr) return {};
  jobject global = env->NewGlobalRef(object);
  SUNDA_CHECK(global != nullptr || env->IsSameObject(object, nullptr));  // It may be weak.
  return {std::bit_cast<uint64_t>(global)};
}

jvmtiError UnlessExiting(jvmtiError error) {
  if (error != JVMTI_ERROR_WRONG_PHASE) return error;
  while (true) pause();
}

void Expect(jvmtiError error) { SUNDA_CHECK(UnlessExiting(error) == JVMTI_ERROR_NONE); }

jthrowable TakeException(JNIEnv* env) {
  if (!env->ExceptionCheck()) return nullptr;
  jthrowable exception = env->ExceptionOccurred();
  env->ExceptionClear();
  return exception;
}

LocalFrame::LocalFrame(JNIEnv* env) : env_(env) { SUNDA_CHECK(env->PushLocalFrame(16) == JNI_OK); }

LocalFrame::~LocalFrame() { env_->PopLocalFrame(nullptr); }

absl::StatusOr<std::unique_ptr<Jvm>> Jvm::Connect(JavaVM* vm) {
  EnvOfThisThread(vm);
  void* environment = nullptr;
  if (vm->GetEnv(&environment, JVMTI_VERSION_11) != JNI_OK) {
    return absl::FailedPreconditionError("the JVM has no JVMTI 11; Sunda needs Java 17 or later");
  }
  auto* jvmti = static_cast<jvmtiEnv*>(environment);
  std::unique_ptr<Jvm> jvm(new Jvm(vm, jvmti));

  const jvmtiCapabilities capabilities = {.can_tag_objects = 1,
                                          .can_get_bytecodes = 1,
                                          .can_get_source_file_name = 1,
                                          .can_get_line_numbers = 1,
                                          .can_get_constant_pool = 1,
                                          .can_retransform_classes = 1};
  if (jvmti->AddCapabilities(&capabilities) != JVMTI_ERROR_NONE) {
    return absl::FailedPreconditionError("the JVM does not let an agent read its classes");
  }
  if (jvm->FindJdkClasses() && jvm->DefineSupportClasses()) return jvm;
  jvm->env()->ExceptionClear();
  return absl::FailedPreconditionError(
      "the JVM cannot load Sunda's support classes: it is short of stack or memory, or older than "
      "Java 17");
}

Jvm::~Jvm() {
  for (jobject object : kept_) env()->DeleteGlobalRef(object);
  for (jweak object : kept_weakly_) env()->DeleteWeakGlobalRef(object);
  jvmti_->DisposeEnvironment();
}

bool Jvm::FindJdkClasses() {
  for (const char* name : kJdkClasses) {
    const LocalFrame frame(env());
    jclass type = frame->FindClass(name);
    if (type == nullptr) return false;
    jdk_classes_[name] = Keep(type);
  }
  component_type_ =
      env()->GetFieldID(JdkClass("java/lang/Class"), "componentType", "Ljava/lang/Class;");
  return component_type_ != nullptr;
}

jclass Jvm::JdkClass(std::string_view name) const {
  const auto found = jdk_classes_.find(name);
  SUNDA_CHECK(found != jdk_classes_.end());
  return found->second;
}

jobject Jvm::NewLoader() const {
  jclass type = JdkClass("java/security/SecureClassLoader");
  jmethodID constructor = env()->GetMethodID(type, "<init>", "(Ljava/lang/ClassLoader;)V");
  return constructor != nullptr ? env()->NewObject(type, constructor, nullptr) : nullptr;
}

// They get a class loader of their own, so that they meet none of the program's classes.
bool Jvm::DefineSupportClasses() {
  const LocalFrame frame(env());
  jobject loader = NewLoader();
  const std::pair<const char*, std::string_view> files[] = {{"ClassPath", ClassPathClassFile()},
                                                            {"Keeper", KeeperClassFile()},
                                                            {"Linker", LinkerClassFile()},
                                                            {"Throwables", ThrowablesClassFile()},
                                                            {"Values", ValuesClassFile()}};
  for (const auto& [name, bytes] : files) {
    jclass type = Define(frame.env(), loader, bytes);
    // JVMTI lists the methods only of a linked class, and asking JNI for one links it.
    if (type != nullptr) frame->GetMethodID(type, "<init>", "()V");
    if (frame->ExceptionCheck()) return false;
    type = Keep(type);

    jint count = 0;
    jmethodID* ids = nullptr;
    Expect(jvmti_->GetClassMethods(type, &count, &ids));
    for (jmethodID id : Take(ids, count)) {
      char* method = nullptr;
      char* descriptor = nullptr;
      Expect(jvmti_->GetMethodName(id, &method, &descriptor, nullptr));
      support_[absl::StrCat(name, ".", Take(method))] = {type, id, Take(descriptor).ends_with('V')};
    }
  }
  platform_loader_ = Keep(Call("Linker.platformLoader"));
  system_loader_ = Keep(Call("Linker.systemLoader"));
  return !frame->ExceptionCheck();
}

jclass Jvm::DefineAlone(std::string_view class_file) const {
  return Define(env(), NewLoader(), class_file);
}

JNIEnv* Jvm::env() const { return EnvOfThisThread(vm_); }

jvmtiEnv* Jvm::jvmti() const {
  EnvOfThisThread(vm_);
  return jvmti_;
}

const Jvm::SupportMethod& Jvm::SupportMethodNamed(std::string_view name) const {
  const auto method = support_.find(name);
  SUNDA_CHECK(method != support_.end());
  return method->second;
}

// NOLINTNEXTLINE(modernize-avoid-variadic-functions): JNI takes a va_list.
jobject Jvm::CallSupport(const SupportMethod* method, ...) const {
  JNIEnv* const env = this->env();
  if (env->ExceptionCheck()) return nullptr;
  va_list arguments;
  va_start(arguments, method);
  jobject result = nullptr;
  if (method->is_void) {
    env->CallStaticVoidMethodV(method->holder, method->id, arguments);
  } else {
    result = env->CallStaticObjectMethodV(method->holder, method->id, arguments);
  }
  va_end(arguments);
  return env->ExceptionCheck() ? nullptr : result;
}

jstring Jvm::NewString(std::string_view modified_utf8) const {
  return env()->ExceptionCheck() ? nullptr
                                 : env()->NewStringUTF(std::string(modified_utf8).c_str());
}

jstring Jvm::Decode(std::string_view utf8) const {
  const auto size = static_cast<jsize>(utf8.size());
  jbyteArray bytes = env()->ExceptionCheck() ? nullptr : env()->NewByteArray(size);
  if (bytes == nullptr) return nullptr;
  env()->SetByteArrayRegion(bytes, 0, size, reinterpret_cast<const jbyte*>(utf8.data()));
  return Call<jstring>("Values.decode", bytes);
}

std::string Jvm::TextOf(jobject string) const {
  if (string == nullptr) return "";
  auto* text = static_cast<jstring>(string);
  std::string modified(env()->GetStringUTFLength(text), '\0');
  env()->GetStringUTFRegion(text, 0, env()->GetStringLength(text), modified.data());
  return jvm::ToUtf8(modified);
}

absl::Status Jvm::TakeError(absl::StatusCode code, const std::string& what) const {
  const LocalFrame frame(env());
  const std::string error = TextOf(Call("Throwables.summary", TakeException(frame.env())));
  frame->ExceptionClear();
  return {code, what + ": " + error};
}

jobject Jvm::KeepObject(jobject object) {
  if (object == nullptr) return nullptr;
  jobject global = ObjectOf(HandleOf(env(), object));
  const std::lock_guard lock(mutex_);
  return kept_.emplace_back(global);
}

jweak Jvm::KeepWeakly(jobject object) {
  jweak weak = env()->NewWeakGlobalRef(object);
  SUNDA_CHECK(weak != nullptr);  // As in HandleOf.
  const std::lock_guard lock(mutex_);
  return kept_weakly_.emplace_back(weak);
}

std::string Jvm::Take(char* text) const {
  std::string copy = text;
  jvmti_->Deallocate(reinterpret_cast<unsigned char*>(text));
  return copy;
}

}  // namespace sunda::java
