// The Linker's part that turns an entry of a pool into the object that it stands for (JVMS 5.1).

#include <algorithm>

#include "base/check.h"
#include "java/program/linker.h"

namespace sunda::java {
namespace {

// How deeply bootstrap arguments may nest. javac needs three levels.
constexpr int kMaxDepth = 32;

// No loader knows a hidden class. Its pool has its name with a plus where its descriptor has a dot.
bool NamesItsOwnClass(PoolEntry entry) {
  return std::ranges::equal(entry.pool().Text(entry.index), entry.from().internal_name(),
                            [](char a, char b) { return a == (b == '.' ? '+' : b); });
}

}  // namespace

// A lookup with all the rights of `from`. Java code can get one only by being in that class.
jobject Linker::NewLookup(const JavaClass& from) {
  JNIEnv* const env = jvm_.env();
  if (env->ExceptionCheck()) return nullptr;
  jclass type = env->FindClass("java/lang/invoke/MethodHandles$Lookup");
  if (type == nullptr) return nullptr;
  jmethodID constructor = env->GetMethodID(type, "<init>", "(Ljava/lang/Class;)V");
  return constructor != nullptr ? env->NewObject(type, constructor, from.ref) : nullptr;
}

jobject Linker::LoadHandle(PoolEntry member, int reference_kind) {
  const jvm::MemberRef ref = member.pool().Member(member.index);
  jobject owner = jvm_.Call("Linker.load", jvm_.NewString(ref.class_name), member.from().ref);
  return jvm_.Call("Linker.handle", NewLookup(member.from()), reference_kind, owner,
                   jvm_.NewString(ref.name), jvm_.NewString(ref.descriptor));
}

jobject Linker::Bootstrap(PoolEntry entry, int depth) {
  if (depth == kMaxDepth) {
    return jvm_.Call("Throwables.throwLinkageError",
                     jvm_.NewString("dynamic constants nest too deeply"));
  }
  JNIEnv* const env = jvm_.env();
  const jvm::DynamicRef ref = entry.pool().Dynamic(entry.index);
  const jvm::BootstrapMethod& bootstrap = entry.file().bootstrap_methods()[ref.bootstrap];
  const auto count = static_cast<jsize>(bootstrap.arguments.size());
  jobjectArray constants = env->NewObjectArray(count, symbols_.ObjectClass().ref, nullptr);
  for (jsize i = 0; i < count; ++i) {
    const LocalFrame frame(env);
    jobject constant = LoadConstant(entry.at(bootstrap.arguments[i]), depth + 1);
    if (env->ExceptionCheck()) return nullptr;
    env->SetObjectArrayElement(constants, i, constant);
  }
  jobject method = LoadConstant(entry.at(bootstrap.method_handle), depth + 1);
  return jvm_.Call("Linker.bootstrap", NewLookup(entry.from()), method, jvm_.NewString(ref.name),
                   jvm_.NewString(ref.descriptor), constants);
}

jobject Linker::LoadConstant(PoolEntry entry, int depth) {
  if (jvm_.env()->ExceptionCheck()) return nullptr;
  const jvm::ConstantPool& pool = entry.pool();
  const auto text = [&] { return jvm_.NewString(pool.Text(entry.index)); };
  const auto box = [&](jchar type) {
    return jvm_.Call("Linker.box", type, jlong{pool.Number(entry.index).i64()});
  };
  switch (pool.tag(entry.index)) {
    case jvm::Tag::kInteger: return box('I');
    case jvm::Tag::kFloat: return box('F');
    case jvm::Tag::kLong: return box('J');
    case jvm::Tag::kDouble: return box('D');
    case jvm::Tag::kString: return jvm_.Call("Values.intern", text());
    case jvm::Tag::kClass:
      if (NamesItsOwnClass(entry)) return jvm_.env()->NewLocalRef(entry.from().ref);
      return jvm_.Call("Linker.load", text(), entry.from().ref);
    case jvm::Tag::kMethodType: return jvm_.Call("Linker.methodType", text(), entry.from().ref);
    case jvm::Tag::kMethodHandle: {
      const jvm::MethodHandleRef ref = pool.MethodHandle(entry.index);
      return LoadHandle(entry.at(ref.member), ref.reference_kind);
    }
    case jvm::Tag::kDynamic:
    case jvm::Tag::kInvokeDynamic: return Bootstrap(entry, depth);
    default: SUNDA_UNREACHABLE();
  }
}

}  // namespace sunda::java
