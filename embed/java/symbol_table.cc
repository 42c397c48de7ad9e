#include "embed/java/symbol_table.h"

#include <algorithm>
#include <bit>

#include "base/check.h"
#include "frontends/jvm/constant_pool.h"
#include "frontends/jvm/descriptor.h"

namespace sunda::java {
namespace {

void Expect(jvmtiError error) { SUNDA_CHECK(error == JVMTI_ERROR_NONE); }

// "Map$Entry.getKey"
std::string ShownName(const Member& member) {
  const std::string& holder = member.holder->name;
  return holder.substr(holder.rfind('.') + 1) + "." + jvm::ToUtf8(member.simple_name);
}

void ReadFields(const Jvm& jvm, const JavaClass& type, std::deque<JavaField>& fields) {
  jint count = 0;
  jfieldID* ids = nullptr;
  Expect(jvm.jvmti()->GetClassFields(type.ref, &count, &ids));
  for (jfieldID id : jvm.Take(ids, count)) {
    JavaField& field = fields.emplace_back();
    char* name = nullptr;
    char* descriptor = nullptr;
    Expect(jvm.jvmti()->GetFieldName(type.ref, id, &name, &descriptor, nullptr));
    Expect(jvm.jvmti()->GetFieldModifiers(type.ref, id, &field.modifiers));
    field.id = id;
    field.holder = &type;
    field.simple_name = jvm.Take(name);
    field.descriptor = jvm.Take(descriptor);
    field.name = ShownName(field);
    field.type = jvm::DeclaredOf(field.descriptor);
    field.is_static = field.Has(jvm::kAccStatic);
    field.is_volatile = field.Has(jvm::kAccVolatile);
  }
}

void ReadMethods(const Jvm& jvm, const JavaClass& type, std::deque<JavaMethod>& methods) {
  char* file = nullptr;
  const bool has_source = jvm.jvmti()->GetSourceFileName(type.ref, &file) == JVMTI_ERROR_NONE;
  const std::string source_file = has_source ? jvm::ToUtf8(jvm.Take(file)) : "";

  jint count = 0;
  jmethodID* ids = nullptr;
  Expect(jvm.jvmti()->GetClassMethods(type.ref, &count, &ids));
  for (jmethodID id : jvm.Take(ids, count)) {
    JavaMethod& method = methods.emplace_back();
    char* name = nullptr;
    char* descriptor = nullptr;
    Expect(jvm.jvmti()->GetMethodName(id, &name, &descriptor, nullptr));
    Expect(jvm.jvmti()->GetMethodModifiers(id, &method.modifiers));
    method.id = id;
    method.holder = &type;
    method.simple_name = jvm.Take(name);
    method.descriptor = jvm.Take(descriptor);
    method.name = ShownName(method);
    method.source_file = source_file;
    SUNDA_CHECK(jvm::SetSignature(method.descriptor, !method.Has(jvm::kAccStatic), method).ok());
  }
}

}  // namespace

bool JavaClass::IsSubclassOf(const JavaClass& ancestor) const {
  const JavaClass* type = this;
  while (type != nullptr && type != &ancestor) type = type->super;
  return type != nullptr;
}

absl::StatusOr<jvm::Code> CodeOf(const JavaMethod& method) {
  const jvm::ClassFile& file = **method.holder->file.get();
  const jvm::MemberInfo* declaration = file.FindMethod(method.simple_name, method.descriptor);
  if (declaration == nullptr) return absl::UnimplementedError("is not in its class's file");
  return file.CodeOf(*declaration);
}

SymbolTable::SymbolTable(Jvm& jvm) : jvm_(jvm) {
  const LocalFrame frame(jvm.env());
  platform_loader_ = jvm.Keep(jvm.Call("Linker.platformLoader"));
  object_class_ = &ClassOf(frame->FindClass("java/lang/Object"));
  for (const char* name : {"[Z", "[B", "[C", "[S", "[I", "[J", "[F", "[D"}) {
    const JavaClass& array = ClassOf(frame->FindClass(name));
    arrays_[static_cast<int>(array.element)] = &array;
  }
}

// A class's tag is the address of its symbol.
JavaClass* SymbolTable::Find(jclass type) const {
  jlong tag = 0;
  Expect(jvm_.jvmti()->GetTag(type, &tag));
  return std::bit_cast<JavaClass*>(tag);
}

const JavaClass& SymbolTable::ClassOf(jclass type) {
  const JavaClass* known = Find(type);
  std::vector<jclass> unknown;
  while (known == nullptr && type != nullptr) {
    const LocalFrame frame(jvm_.env());
    unknown.push_back(unknown.empty() ? jvm_.Keep(type) : type);
    jclass super = frame->GetSuperclass(type);
    known = super != nullptr ? Find(super) : nullptr;
    type = known == nullptr ? jvm_.Keep(super) : nullptr;
  }
  for (size_t i = unknown.size(); i-- > 0;) known = &Add(unknown[i], known);
  return *known;
}

const JavaClass& SymbolTable::Add(jclass type, const JavaClass* super) {
  const LocalFrame frame(jvm_.env());
  const std::lock_guard lock(mutex_);
  if (const JavaClass* added_meanwhile = Find(type)) return *added_meanwhile;

  jvmtiEnv* const jvmti = jvm_.jvmti();
  char* descriptor = nullptr;
  jboolean is_interface = JNI_FALSE;
  jobject loader = nullptr;
  Expect(jvmti->GetClassSignature(type, &descriptor, nullptr));
  Expect(jvmti->IsInterface(type, &is_interface));
  Expect(jvmti->GetClassLoader(type, &loader));

  JavaClass& symbol = classes_.emplace_back();
  symbol.ref = type;
  symbol.descriptor = jvm_.Take(descriptor);
  symbol.name = jvm::SourceNameOf(symbol.descriptor);
  symbol.element = jvm::DeclaredOf(symbol.descriptor).element;
  symbol.is_interface = is_interface;
  symbol.is_jdk = loader == nullptr || frame->IsSameObject(loader, platform_loader_);
  symbol.super = super;
  Expect(jvmti->SetTag(type, std::bit_cast<jlong>(&symbol)));
  return symbol;
}

jint SymbolTable::StatusOf(const JavaClass& type) const {
  jint status = 0;
  Expect(jvm_.jvmti()->GetClassStatus(type.ref, &status));
  return status;
}

const Members* SymbolTable::MembersOf(const JavaClass& type) {
  if (const Members* known = type.members.get()) return known;
  Members members;
  if (type.element == Kind::kVoid) {
    if ((StatusOf(type) & JVMTI_CLASS_STATUS_PREPARED) == 0) {
      jvm_.Call("Linker.link", type.ref);
      if ((StatusOf(type) & JVMTI_CLASS_STATUS_PREPARED) == 0) return nullptr;
      jvm_.env()->ExceptionClear();
    }
    ReadFields(jvm_, type, members.fields);
    ReadMethods(jvm_, type, members.methods);
  }
  return &type.members.Offer(std::move(members));
}

std::vector<const JavaClass*> SymbolTable::SupertypesOf(const JavaClass& type) {
  std::vector<const JavaClass*> order;
  std::vector<const JavaClass*> pending = {&type};
  while (!pending.empty()) {
    const JavaClass* next = pending.back();
    pending.pop_back();
    if (std::ranges::find(order, next) != order.end()) continue;
    order.push_back(next);
    if (next->super != nullptr) pending.push_back(next->super);

    const LocalFrame frame(jvm_.env());
    jint count = 0;
    jclass* array = nullptr;
    Expect(jvm_.jvmti()->GetImplementedInterfaces(next->ref, &count, &array));
    frame->EnsureLocalCapacity(count);
    const std::vector<jclass> interfaces = jvm_.Take(array, count);
    for (size_t i = interfaces.size(); i-- > 0;) pending.push_back(&ClassOf(interfaces[i]));
  }
  return order;
}

const absl::StatusOr<jvm::ClassFile>& SymbolTable::FileOf(const JavaClass& type) {
  if (const auto* known = type.file.get()) return *known;
  std::vector<uint8_t> bytes = jvm_.BytesOf(type.ref);
  if (bytes.empty()) {
    return type.file.Offer(absl::UnimplementedError("is in a class whose bytes the JVM hides"));
  }
  absl::StatusOr<jvm::ClassFile> file = jvm::ClassFile::Parse(std::move(bytes));
  if (file.ok()) return type.file.Offer(std::move(file));
  return type.file.Offer(absl::UnimplementedError("is in a class that Sunda cannot read: " +
                                                  std::string(file.status().message())));
}

bool SymbolTable::IsInitialized(const JavaClass& type) {
  const auto is_done = [&](const JavaClass& each) {
    return (StatusOf(each) & (JVMTI_CLASS_STATUS_INITIALIZED | JVMTI_CLASS_STATUS_ARRAY)) != 0;
  };
  const auto has_work = [&](const JavaClass* each) {
    return !is_done(*each) && std::ranges::any_of(MembersOf(*each)->methods, [](const auto& m) {
      return m.simple_name == "<clinit>";
    });
  };
  if (is_done(type)) return true;
  if (MembersOf(type) != nullptr && std::ranges::none_of(SupertypesOf(type), has_work)) {
    jvm_.Call("Linker.initialize", type.ref);
  }
  jvm_.env()->ExceptionClear();
  return is_done(type);
}

JavaField& SymbolTable::NewField() {
  const std::lock_guard lock(mutex_);
  return stand_ins_.fields.emplace_back();
}

JavaMethod& SymbolTable::NewMethod() {
  const std::lock_guard lock(mutex_);
  return stand_ins_.methods.emplace_back();
}

}  // namespace sunda::java
