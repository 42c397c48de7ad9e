// The symbols for a JVM's classes and their members: one for each, kept as long as the table.
//
// They are found through JVMTI, because JNI's FindClass and Get*ID initialize the class. No lock is
// held while Java code runs, since a class loader may wait for another thread that uses the table.

#ifndef SUNDA_EMBED_JAVA_SYMBOL_TABLE_H_
#define SUNDA_EMBED_JAVA_SYMBOL_TABLE_H_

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
#include "embed/java/jvm.h"
#include "frontends/jvm/class_file.h"
#include "graph/symbols.h"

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
  jobject constant = nullptr;  // Set in place of `id` if the field stands for an `ldc`.
};

struct JavaMethod : Method, Member {
  // Null for a stand-in, which links entry `site` of the holder's pool when it is first called, and
  // calls the method handle that this gives.
  jmethodID id = nullptr;
  jvm::PoolIndex site = 0;
  Use use = Use::kInvokeStatic;
  bool fails = false;  // The entry did not link, and the stand-in only throws.
  Lazy<jobject> target;
};

struct Members {
  std::deque<JavaField> fields;
  std::deque<JavaMethod> methods;
};

struct JavaClass : Class {
  jclass ref = nullptr;
  std::string descriptor;
  bool is_interface = false;
  bool is_jdk = false;
  const JavaClass* super = nullptr;  // Null for Object and for interfaces.

  Lazy<Members> members;
  Lazy<absl::StatusOr<jvm::ClassFile>> file;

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

// For a method whose class's file has been read. An error is a reason for Program::Body.
absl::StatusOr<jvm::Code> CodeOf(const JavaMethod& method);

class SymbolTable {
 public:
  explicit SymbolTable(Jvm& jvm);

  Jvm& jvm() const { return jvm_; }

  const JavaClass& ClassOf(jclass type);
  const JavaClass& ObjectClass() const { return *object_class_; }
  const JavaClass& ArrayOf(Kind primitive) const { return *arrays_[static_cast<int>(primitive)]; }

  // What the class itself declares. This links it; if that fails, the result is null and the error
  // is pending.
  const Members* MembersOf(const JavaClass& type);
  // A linked class, then its interfaces, then its superclass, each in the same way.
  std::vector<const JavaClass*> SupertypesOf(const JavaClass& type);
  // An error is a reason for Program::Body.
  const absl::StatusOr<jvm::ClassFile>& FileOf(const JavaClass& type);

  // If no static initializer would run, this initializes the class, since nobody can tell.
  bool IsInitialized(const JavaClass& type);

  // Symbols that no class declares, for the caller to fill in.
  JavaField& NewField();
  JavaMethod& NewMethod();

 private:
  JavaClass* Find(jclass type) const;
  const JavaClass& Add(jclass type, const JavaClass* super);
  jint StatusOf(const JavaClass& type) const;

  Jvm& jvm_;
  jobject platform_loader_;
  const JavaClass* object_class_;
  const JavaClass* arrays_[static_cast<int>(Kind::kRef)] = {};

  std::mutex mutex_;
  std::deque<JavaClass> classes_;
  Members stand_ins_;
};

}  // namespace sunda::java

#endif  // SUNDA_EMBED_JAVA_SYMBOL_TABLE_H_
