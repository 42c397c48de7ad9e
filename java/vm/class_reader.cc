#include "java/vm/class_reader.h"

#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace sunda::java {
namespace {

struct Reading {
  jvmtiEnv* jvmti;
  const JavaClass& type;
  std::vector<uint8_t> bytes;
};

// All of a process's connections look here, so that none takes another's reading for a change.
thread_local Reading* reading = nullptr;

// Answering with a malformed class makes the JVM give up at once, so the class and its compiled
// code stay as they are.
void JNICALL OnClassFile(jvmtiEnv* jvmti, JNIEnv* env, jclass redefined, jobject /*loader*/,
                         const char* name, jobject /*domain*/, jint size,
                         const unsigned char* bytes, jint* new_size, unsigned char** new_bytes) {
  if (redefined == nullptr) return;
  if (reading == nullptr || !env->IsSameObject(redefined, reading->type.ref)) {
    const JavaClass* type = FindSymbol(jvmti, redefined);
    const ClassVersion* version = type != nullptr ? type->version.load() : nullptr;
    if (version != nullptr) version->is_current.Withdraw();
  } else if (reading->jvmti == jvmti && name != nullptr && name == reading->type.internal_name()) {
    // Any other name is that of a class which is merely being loaded meanwhile.
    reading->bytes.assign(bytes, bytes + size);
    if (jvmti->Allocate(1, new_bytes) != JVMTI_ERROR_NONE) return;
    **new_bytes = 0;
    *new_size = 1;
  }
}

// This also waits for a redefinition that is under way. The event slows class loading a little, so
// it is off until a class is read.
std::vector<uint8_t> Retransform(jvmtiEnv* jvmti, const JavaClass& type) {
  const jvmtiEventCallbacks callbacks = {.ClassFileLoadHook = OnClassFile};
  jvmti->SetEventCallbacks(&callbacks, sizeof callbacks);
  jvmti->SetEventNotificationMode(JVMTI_ENABLE, JVMTI_EVENT_CLASS_FILE_LOAD_HOOK, nullptr);
  Reading mine = {jvmti, type};
  Reading* const outer = std::exchange(reading, &mine);
  jvmti->RetransformClasses(1, &type.ref);
  reading = outer;
  return std::move(mine.bytes);
}

// Empty for a method that has none.
std::vector<uint8_t> BytecodesOf(const Jvm& jvm, const JavaMethod& method) {
  jint count = 0;
  unsigned char* bytecodes = nullptr;
  UnlessExiting(jvm.jvmti()->GetBytecodes(method.id, &count, &bytecodes));
  return jvm.Take(bytecodes, count);
}

jvm::LooseMethod LooseMethodOf(const Jvm& jvm, const JavaMethod& method) {
  jint max_locals = 0;
  jint count = 0;
  jvmtiLineNumberEntry* lines = nullptr;
  jvm.jvmti()->GetMaxLocals(method.id, &max_locals);
  jvm.jvmti()->GetLineNumberTable(method.id, &count, &lines);
  jvm::LooseMethod loose = {
      {static_cast<uint16_t>(method.modifiers), method.simple_name, method.descriptor},
      BytecodesOf(jvm, method),
      static_cast<uint16_t>(max_locals)};
  for (const jvmtiLineNumberEntry& line : jvm.Take(lines, count)) {
    loose.lines.push_back(
        {static_cast<uint16_t>(line.start_location), static_cast<uint16_t>(line.line_number)});
  }
  return loose;
}

// The JVM may have added entries to the pool.
bool IsWhatRuns(const Jvm& jvm, const JavaClass& type, const jvm::ClassFile& file,
                jvm::Bytes pool) {
  const jvm::Bytes entries = file.pool().entries();
  if (!std::ranges::equal(entries, pool.first(std::min(entries.size(), pool.size())))) return false;
  return std::ranges::all_of(type.members.get()->methods, [&](const JavaMethod& method) {
    const jvm::MemberInfo* declaration = file.FindMethod(method.simple_name, method.descriptor);
    if (declaration == nullptr) return false;
    const absl::StatusOr<jvm::Code> code = file.CodeOf(*declaration);
    return !code.ok() || std::ranges::equal(code->bytecodes, BytecodesOf(jvm, method));
  });
}

}  // namespace

absl::StatusOr<jvm::ClassFile> ReadClassFile(const Jvm& jvm, const JavaClass& type) {
  absl::StatusOr<jvm::ClassFile> file = jvm::ClassFile::Parse(Retransform(jvm.jvmti(), type));

  jint pool_count = 0;
  jint pool_size = 0;
  unsigned char* pool_bytes = nullptr;
  if (jvm.jvmti()->GetConstantPool(type.ref, &pool_count, &pool_size, &pool_bytes) !=
      JVMTI_ERROR_NONE) {
    return absl::UnimplementedError("is in a class whose bytes the JVM hides");
  }
  std::vector<uint8_t> pool = jvm.Take(pool_bytes, pool_size);
  if (file.ok() && IsWhatRuns(jvm, type, *file, pool)) return file;

  std::vector<jvm::LooseMethod> methods;
  for (const JavaMethod& method : type.members.get()->methods) {
    methods.push_back(LooseMethodOf(jvm, method));
  }
  file = jvm::ClassFile::Assemble(std::move(pool), pool_count, std::move(methods));
  if (file.ok()) return file;
  return absl::UnimplementedError("is in a class that Sunda cannot read: " +
                                  std::string(file.status().message()));
}

}  // namespace sunda::java
