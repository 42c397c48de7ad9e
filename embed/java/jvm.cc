#include "embed/java/jvm.h"

#include <cstdarg>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/check.h"
#include "base/status.h"
#include "embed/java/ClassPath_class.h"
#include "embed/java/Keeper_class.h"
#include "embed/java/Linker_class.h"
#include "embed/java/Throwables_class.h"
#include "embed/java/Values_class.h"
#include "frontends/jvm/constant_pool.h"

namespace sunda::java {
namespace {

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

jobject NewLoader(JNIEnv* env) {
  jclass type = env->FindClass("java/security/SecureClassLoader");
  return env->NewObject(type, env->GetMethodID(type, "<init>", "(Ljava/lang/ClassLoader;)V"),
                        nullptr);
}

jclass Define(JNIEnv* env, jobject loader, std::string_view class_file) {
  if (env->ExceptionCheck()) return nullptr;
  return env->DefineClass(nullptr, loader, reinterpret_cast<const jbyte*>(class_file.data()),
                          static_cast<jsize>(class_file.size()));
}

}  // namespace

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
  SUNDA_RETURN_IF_ERROR(jvm->DefineSupportClasses());
  return jvm;
}

Jvm::~Jvm() {
  for (jobject object : kept_) env()->DeleteGlobalRef(object);
  for (jweak object : kept_weakly_) env()->DeleteWeakGlobalRef(object);
  jvmti_->DisposeEnvironment();
}

// They get a class loader of their own, so that they meet none of the program's classes.
absl::Status Jvm::DefineSupportClasses() {
  const LocalFrame frame(env());
  jobject loader = NewLoader(frame.env());
  const std::pair<const char*, std::string_view> files[] = {{"ClassPath", ClassPathClassFile()},
                                                            {"Keeper", KeeperClassFile()},
                                                            {"Linker", LinkerClassFile()},
                                                            {"Throwables", ThrowablesClassFile()},
                                                            {"Values", ValuesClassFile()}};
  for (const auto& [name, bytes] : files) {
    jclass type = Define(frame.env(), loader, bytes);
    // JVMTI lists the methods only of a linked class, and asking JNI for one links it.
    if (type != nullptr) frame->GetMethodID(type, "<init>", "()V");
    if (TakeException(frame.env()) != nullptr) {
      return absl::FailedPreconditionError(
          "the JVM cannot load Sunda's support classes; Sunda needs Java 17 or later");
    }
    type = Keep(type);

    jint count = 0;
    jmethodID* ids = nullptr;
    SUNDA_CHECK(jvmti_->GetClassMethods(type, &count, &ids) == JVMTI_ERROR_NONE);
    for (jmethodID id : Take(ids, count)) {
      char* method = nullptr;
      char* descriptor = nullptr;
      SUNDA_CHECK(jvmti_->GetMethodName(id, &method, &descriptor, nullptr) == JVMTI_ERROR_NONE);
      support_[absl::StrCat(name, ".", Take(method))] = {type, id, Take(descriptor).ends_with('V')};
    }
  }
  return absl::OkStatus();
}

jclass Jvm::DefineAlone(std::string_view class_file) const {
  return Define(env(), NewLoader(env()), class_file);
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
  const char* modified = env()->GetStringUTFChars(static_cast<jstring>(string), nullptr);
  SUNDA_CHECK(modified != nullptr);
  std::string text = jvm::ToUtf8(modified);
  env()->ReleaseStringUTFChars(static_cast<jstring>(string), modified);
  return text;
}

absl::Status Jvm::TakeError(absl::StatusCode code, const std::string& what) const {
  const LocalFrame frame(env());
  const std::string error = TextOf(Call("Throwables.summary", TakeException(frame.env())));
  frame->ExceptionClear();
  return {code, what + ": " + error};
}

jobject Jvm::KeepObject(jobject object) {
  if (object == nullptr) return nullptr;
  jobject global = env()->NewGlobalRef(object);
  const std::lock_guard lock(mutex_);
  return kept_.emplace_back(global);
}

jweak Jvm::KeepWeakly(jobject object) {
  jweak weak = env()->NewWeakGlobalRef(object);
  const std::lock_guard lock(mutex_);
  return kept_weakly_.emplace_back(weak);
}

std::string Jvm::Take(char* text) const {
  std::string copy = text;
  jvmti_->Deallocate(reinterpret_cast<unsigned char*>(text));
  return copy;
}

}  // namespace sunda::java
