// The symbols for a JVM's classes and their members: one for each, kept as long as the table.
//
// They are found through JVMTI, because JNI's FindClass and Get*ID initialize the class. No lock is
// held while Java code runs, since a class loader may wait for another thread that uses the table.
//
// A symbol does not keep its class alive, and outlasts it. So whoever passes a class to JNI holds a
// LiveClass meanwhile, or an object of the class, or a LiveClass of one that names it.

#ifndef SUNDA_JAVA_VM_SYMBOL_TABLE_H_
#define SUNDA_JAVA_VM_SYMBOL_TABLE_H_

#include <jni.h>

#include <atomic>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "graph/program.h"
#include "graph/symbols.h"
#include "java/frontend/class_file.h"
#include "java/vm/jvm.h"

namespace sunda::java {

// A value that any thread may compute when it is first needed. The first to finish sets it.
template <typename T>
class Lazy {
 public:
  Lazy() = default;
  Lazy(const Lazy&) = delete;
  Lazy& operator=(const Lazy&) = delete;
  ~Lazy() { delete get(); }

  const T* get() const { return value_.load(); }
  const T& Offer(T value) const {
    auto offered = std::make_unique<T>(std::move(value));
    const T* first = nullptr;
    return value_.compare_exchange_strong(first, offered.get()) ? *offered.release() : *first;
  }

 private:
  mutable std::atomic<const T*> value_ = nullptr;
};

struct JavaClass;

// A class's code, from one redefinition to the next.
struct ClassVersion {
  const JavaClass* type = nullptr;
  uint32_t number = 0;
  const ClassVersion* previous = nullptr;
  mutable Assumption is_current;
  Lazy<absl::StatusOr<jvm::ClassFile>> file;  // An error is a reason for Program::Body.
};

// An entry of the pool of a version whose file has been read.
struct PoolEntry {
  const ClassVersion* version = nullptr;
  jvm::PoolIndex index = 0;

  const JavaClass& from() const { return *version->type; }
  const jvm::ClassFile& file() const { return **version->file.get(); }
  const jvm::ConstantPool& pool() const { return file().pool(); }
  PoolEntry at(jvm::PoolIndex other) const { return {version, other}; }
};

// What fields and methods have in common. Text is in modified UTF-8.
struct Member {
  const JavaClass* holder = nullptr;
  std::string simple_name;
  std::string descriptor;
  jint modifiers = 0;

  bool Has(jint flags) const { return (modifiers & flags) != 0; }
};

// The reference kinds of JVMS 5.4.3.5 that stand for an instruction's use of a member.
enum class Use : uint8_t {
  kGetField = 1,
  kGetStatic = 2,
  kInvokeVirtual = 5,
  kInvokeStatic = 6,
  kInvokeSpecial = 7,
  kInvokeInterface = 9,
};

struct JavaField : Field, Member {
  jfieldID id = nullptr;
  jobject constant = nullptr;  // Set in place of `id` if the field stands for one, as of an `ldc`.
  Lazy<jlong> offset;          // As Unsafe has it.
};

struct JavaMethod : Method, Member {
  // All but the first are copies of a method that Sunda has a graph of its own for. To the host
  // they are that very method.
  enum Role : uint8_t {
    kItself,
    kOriginal,     // Has no graph.
    kSelector,     // Is called virtually, on its first argument, and selects a kSpecialized.
    kSpecialized,  // Has a graph for first arguments of exactly the class `receiver`.
  };

  Role role = kItself;
  const JavaClass* receiver = nullptr;

  // Null for a stand-in, which links `site` when it is first called, and calls the method handle
  // that this gives.
  jmethodID id = nullptr;
  PoolEntry site;
  Use use = Use::kInvokeStatic;
  bool fails = false;  // The entry did not link, and the stand-in only throws.
  Lazy<jobject> target;
};

struct Members {
  std::deque<JavaField> fields;
  std::deque<JavaMethod> methods;

  // Null if there is none.
  const JavaField* FindField(std::string_view name, std::string_view descriptor) const;
  const JavaMethod* FindMethod(std::string_view name, std::string_view descriptor) const;
};

struct JavaClass : Class {
  jclass ref = nullptr;  // Weak, unless the class is permanent.
  std::string descriptor;
  bool is_interface = false;
  bool is_final = false;  // It has no subtypes.
  bool is_jdk = false;
  bool is_permanent = false;         // It is never unloaded.
  const JavaClass* super = nullptr;  // Null for Object and for interfaces.

  Lazy<Members> members;
  mutable std::atomic<const ClassVersion*> version = nullptr;  // The latest that was asked for.
  JavaField mirror;  // The constant that is its java.lang.Class.

  // Only a hidden class has a dot in its descriptor.
  bool is_hidden() const { return descriptor.find('.') != std::string::npos; }
  // Such as "java/lang/Math".
  std::string_view internal_name() const {
    return std::string_view(descriptor).substr(1, descriptor.size() - 2);
  }
  // A class is a subclass of itself.
  bool IsSubclassOf(const JavaClass& ancestor) const;
};

inline const JavaClass& AsJava(const Class& type) { return static_cast<const JavaClass&>(type); }
inline const JavaField& AsJava(const Field& field) { return static_cast<const JavaField&>(field); }
inline const JavaMethod& AsJava(const Method& method) {
  return static_cast<const JavaMethod&>(method);
}

// Keeps a class from being unloaded, unless it has been already.
class LiveClass {
 public:
  LiveClass(JNIEnv* env, const JavaClass& type)
      : env_(type.is_permanent ? nullptr : env),
        ref_(type.is_permanent ? type.ref : static_cast<jclass>(env->NewLocalRef(type.ref))) {}
  LiveClass(const LiveClass&) = delete;
  LiveClass& operator=(const LiveClass&) = delete;
  ~LiveClass() {
    if (env_ != nullptr) env_->DeleteLocalRef(ref_);
  }

  bool is_unloaded() const { return ref_ == nullptr; }

 private:
  JNIEnv* env_;
  jclass ref_;
};

// For a version whose file has been read. An error is a reason for Program::Body.
absl::StatusOr<jvm::Code> CodeOf(const JavaMethod& method, const ClassVersion& version);

// Null if the class has no symbol yet.
const JavaClass* FindSymbol(jvmtiEnv* jvmti, jclass type);

class SymbolTable {
 public:
  explicit SymbolTable(Jvm& jvm);

  Jvm& jvm() const { return jvm_; }

  const JavaClass& ClassOf(jclass type);
  // The class of an object that is not null.
  const JavaClass& ClassOfObject(jobject object);
  // As Jvm::JdkClass, with its members.
  const JavaClass& JdkClass(std::string_view name);
  const JavaClass& ObjectClass() const { return *object_class_; }
  const JavaClass& ThrowableClass() const { return *throwable_class_; }
  const JavaClass& ArrayOf(Kind primitive) const { return *arrays_[static_cast<int>(primitive)]; }

  // What the class itself declares. This links it; if that fails, the result is null and the error
  // is pending.
  const Members* MembersOf(const JavaClass& type);
  // A linked class, then its interfaces, then its superclass, each in the same way.
  std::vector<const JavaClass*> SupertypesOf(const JavaClass& type);
  // The code that a linked class has now, with its file read.
  const ClassVersion& VersionOf(const JavaClass& type);

  // An unloaded class is a subtype of its superclasses alone.
  bool IsSubtype(const JavaClass& type, const JavaClass& of) const;
  bool InSamePackage(const JavaClass& a, const JavaClass& b) const;

  // If no static initializer would run, this initializes the class, since nobody can tell.
  bool IsInitialized(const JavaClass& type);

  // A reference that is good for as long as `holder` is loaded, and does not keep it so. It is null
  // if `object` is, and if there was no memory for it.
  jobject KeepWith(const JavaClass& holder, jobject object);

  // Symbols that no class declares.
  JavaMethod& NewMethod();
  JavaMethod& NewCopy(const JavaMethod& method, JavaMethod::Role role);
  // A static field that holds `value`. Null if KeepWith is.
  const JavaField* NewConstant(const JavaClass& holder, std::string name, jobject value);

 private:
  const JavaClass& Add(jclass type, const JavaClass* super, const JavaClass* element);
  jint StatusOf(jclass type) const;

  Jvm& jvm_;
  const JavaClass* object_class_ = nullptr;
  const JavaClass* throwable_class_ = nullptr;
  const JavaClass* arrays_[static_cast<int>(Kind::kRef)] = {};

  std::mutex mutex_;
  std::deque<JavaClass> classes_;
  std::deque<ClassVersion> versions_;
  Members stand_ins_;
};

}  // namespace sunda::java

#endif  // SUNDA_JAVA_VM_SYMBOL_TABLE_H_
