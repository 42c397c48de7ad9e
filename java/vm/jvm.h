// A connection to a running JVM: JNI, JVMTI, and the support classes in the folder `sunda`.
//
// In this folder a function that returns a jobject returns a local reference, and fails as JNI
// does, by leaving an exception pending.

#ifndef SUNDA_JAVA_VM_JVM_H_
#define SUNDA_JAVA_VM_JVM_H_

#include <jni.h>
#include <jvmti.h>

#include <bit>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "graph/types.h"

namespace sunda::java {

inline jobject ObjectOf(Value reference) { return std::bit_cast<jobject>(reference.bits); }

// A new handle, or null. A global reference takes native memory alone, and a process that has run
// out of that ends, as it does in `new`.
Value HandleOf(JNIEnv* env, jobject object);

// JVMTI stops answering while the JVM exits, and other threads run on for a moment. Both of these
// hold such a thread until the end, as the JVM will. The second is for calls that cannot fail else.
jvmtiError UnlessExiting(jvmtiError error);
void Expect(jvmtiError error);

// Clears the pending exception and returns it; null if there is none.
jthrowable TakeException(JNIEnv* env);

// Frees the local references that are made while it lives.
class LocalFrame {
 public:
  explicit LocalFrame(JNIEnv* env);
  LocalFrame(const LocalFrame&) = delete;
  LocalFrame& operator=(const LocalFrame&) = delete;
  ~LocalFrame();

  JNIEnv* env() const { return env_; }
  JNIEnv* operator->() const { return env_; }

 private:
  JNIEnv* env_;
};

class Jvm {
 public:
  static absl::StatusOr<std::unique_ptr<Jvm>> Connect(JavaVM* vm);
  ~Jvm();

  // Both attach the calling thread if need be, and then it is detached when it ends.
  JNIEnv* env() const;
  jvmtiEnv* jvmti() const;

  // Calls a support method, such as "Linker.load", whose result is an object or void. While an
  // exception is pending it does nothing, so a sequence of calls needs one test at its end.
  template <typename Result = jobject, typename... Arguments>
  Result Call(std::string_view name, Arguments... arguments) const {
    return static_cast<Result>(CallSupport(&SupportMethodNamed(name), arguments...));
  }

  // One of the classes that jvm.cc lists, such as "java/lang/String". They are found on connecting,
  // since FindClass may run a class loader, and fail for want of stack or memory.
  jclass JdkClass(std::string_view name) const;
  jobject platform_loader() const { return platform_loader_; }
  jobject system_loader() const { return system_loader_; }
  jfieldID component_type() const { return component_type_; }  // Of java.lang.Class.

  // Defines a class in a loader of its own, and does not link it.
  jclass DefineAlone(std::string_view class_file) const;

  // Like Call, these do nothing while an exception is pending.
  jstring NewString(std::string_view modified_utf8) const;
  jstring Decode(std::string_view utf8) const;
  // In UTF-8; empty for null.
  std::string TextOf(jobject string) const;

  // Clears the pending exception. The message is `what`, then the exception's class and message.
  absl::Status TakeError(absl::StatusCode code, const std::string& what) const;

  // A global reference that lasts as long as the connection.
  template <typename Reference>
  Reference Keep(Reference object) {
    return static_cast<Reference>(KeepObject(object));
  }
  // The same, but it does not keep the object alive.
  jweak KeepWeakly(jobject object);

  // Copies and frees what JVMTI allocated.
  std::string Take(char* text) const;
  template <typename T>
  std::vector<T> Take(T* items, jint count) const {
    std::vector<T> copy(items, items + count);
    jvmti_->Deallocate(reinterpret_cast<unsigned char*>(items));
    return copy;
  }

 private:
  struct SupportMethod {
    jclass holder;
    jmethodID id;
    bool is_void;
  };

  Jvm(JavaVM* vm, jvmtiEnv* jvmti) : vm_(vm), jvmti_(jvmti) {}

  // If these fail, an exception is pending.
  bool FindJdkClasses();
  bool DefineSupportClasses();
  jobject NewLoader() const;
  const SupportMethod& SupportMethodNamed(std::string_view name) const;
  jobject CallSupport(const SupportMethod* method, ...) const;
  jobject KeepObject(jobject object);

  JavaVM* vm_;
  jvmtiEnv* jvmti_;
  std::map<std::string, SupportMethod, std::less<>> support_;
  std::map<std::string_view, jclass> jdk_classes_;
  jobject platform_loader_ = nullptr;
  jobject system_loader_ = nullptr;
  jfieldID component_type_ = nullptr;
  std::mutex mutex_;
  std::vector<jobject> kept_;
  std::vector<jweak> kept_weakly_;
};

}  // namespace sunda::java

#endif  // SUNDA_JAVA_VM_JVM_H_
