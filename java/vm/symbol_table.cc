#include "java/vm/symbol_table.h"

#include <algorithm>
#include <bit>

#include "base/check.h"
#include "java/frontend/constant_pool.h"
#include "java/frontend/descriptor.h"
#include "java/vm/class_reader.h"

namespace sunda::java {
namespace {

// "Map$Entry.getKey". A hidden class's name ends with an address, which says nothing.
std::string ShownName(const Member& member) {
  std::string holder = member.holder->name;
  if (member.holder->is_hidden()) holder.erase(holder.rfind('.'));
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
    field.owner = field.holder = &type;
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
  const bool has_source =
      UnlessExiting(jvm.jvmti()->GetSourceFileName(type.ref, &file)) == JVMTI_ERROR_NONE;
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
    method.owner = method.holder = &type;
    method.simple_name = jvm.Take(name);
    method.descriptor = jvm.Take(descriptor);
    method.name = ShownName(method);
    method.source_file = source_file;
    // NullPointerException's own only forgets where the JVM found a null.
    method.records_stack_trace =
        method.simple_name == "fillInStackTrace" &&
        (type.name == "java.lang.Throwable" || type.name == "java.lang.NullPointerException");
    SUNDA_CHECK(jvm::SetSignature(method.descriptor, !method.Has(jvm::kAccStatic), method).ok());
  }
}

void MakeConstant(JavaField& field, const JavaClass& holder, std::string name, jobject value) {
  field.name = std::move(name);
  field.type = {Kind::kRef};
  field.is_static = true;
  field.owner = field.holder = &holder;
  field.constant = value;
}

template <typename Symbol>
const Symbol* FindMember(const std::deque<Symbol>& members, std::string_view name,
                         std::string_view descriptor) {
  const auto found = std::ranges::find_if(members, [&](const Member& member) {
    return member.simple_name == name && member.descriptor == descriptor;
  });
  return found != members.end() ? &*found : nullptr;
}

// The initializers of these only fill tables, so nobody can tell when they run. Many are for cases
// that a kernel seldom meets, and would each cost it an exit and a compilation.
bool HasPureInitializer(const JavaClass& type) {
  constexpr std::string_view kPrefixes[] = {"java/lang/Byte",
                                            "java/lang/Character",
                                            "java/lang/FdLibm",
                                            "java/lang/Integer",
                                            "java/lang/Long",
                                            "java/lang/Short",
                                            "java/lang/StrictMath",
                                            "java/lang/StringUTF16",
                                            "java/math/",
                                            "java/util/concurrent/atomic/",
                                            "jdk/internal/util/ArraysSupport",
                                            "jdk/internal/util/Preconditions"};
  return type.is_jdk && std::ranges::any_of(kPrefixes, [&](std::string_view prefix) {
           return type.internal_name().starts_with(prefix);
         });
}

}  // namespace

bool JavaClass::IsSubclassOf(const JavaClass& ancestor) const { return HasFieldsOf(&ancestor); }

const JavaField* Members::FindField(std::string_view name, std::string_view descriptor) const {
  return FindMember(fields, name, descriptor);
}

const JavaMethod* Members::FindMethod(std::string_view name, std::string_view descriptor) const {
  return FindMember(methods, name, descriptor);
}

absl::StatusOr<jvm::Code> CodeOf(const JavaMethod& method, const ClassVersion& version) {
  const absl::StatusOr<jvm::ClassFile>& file = *version.file.get();
  if (!file.ok()) return file.status();
  const jvm::MemberInfo* declaration = file->FindMethod(method.simple_name, method.descriptor);
  if (declaration == nullptr) return absl::UnimplementedError("is not in its class's file");
  return file->CodeOf(*declaration);
}

// A class's tag is the address of its symbol.
const JavaClass* FindSymbol(jvmtiEnv* jvmti, jclass type) {
  jlong tag = 0;
  Expect(jvmti->GetTag(type, &tag));
  return std::bit_cast<const JavaClass*>(tag);
}

SymbolTable::SymbolTable(Jvm& jvm) : jvm_(jvm) {
  object_class_ = &ClassOf(jvm.JdkClass("java/lang/Object"));
  throwable_class_ = &ClassOf(jvm.JdkClass("java/lang/Throwable"));
  for (const char* name : {"[Z", "[B", "[C", "[S", "[I", "[J", "[F", "[D"}) {
    const JavaClass& array = ClassOf(jvm.JdkClass(name));
    arrays_[static_cast<int>(array.element)] = &array;
  }
}

// A class gets its symbol after its superclass and its elements' class have theirs.
const JavaClass& SymbolTable::ClassOf(jclass type) {
  jvmtiEnv* const jvmti = jvm_.jvmti();
  if (const JavaClass* known = FindSymbol(jvmti, type)) return *known;

  const LocalFrame frame(jvm_.env());
  const JavaClass* added = nullptr;
  for (std::vector<jclass> pending = {type}; !pending.empty();) {
    frame->EnsureLocalCapacity(4);
    jclass next = pending.back();
    // In any other class's object the JVM has its own use for this field.
    auto* element = (StatusOf(next) & JVMTI_CLASS_STATUS_ARRAY) != 0
                        ? static_cast<jclass>(frame->GetObjectField(next, jvm_.component_type()))
                        : nullptr;
    if (element != nullptr && (StatusOf(element) & JVMTI_CLASS_STATUS_PRIMITIVE) != 0) {
      element = nullptr;
    }

    const auto symbol_of = [&](jclass other) {
      const JavaClass* known = other != nullptr ? FindSymbol(jvmti, other) : nullptr;
      if (other != nullptr && known == nullptr) pending.push_back(other);
      return known;
    };
    const JavaClass* super = symbol_of(frame->GetSuperclass(next));
    const JavaClass* element_symbol = symbol_of(element);
    if (pending.back() != next) continue;
    added = &Add(next, super, element_symbol);
    pending.pop_back();
  }
  return *added;
}

const JavaClass& SymbolTable::ClassOfObject(jobject object) {
  JNIEnv* const env = jvm_.env();
  jclass type = env->GetObjectClass(object);
  const JavaClass& symbol = ClassOf(type);
  env->DeleteLocalRef(type);
  return symbol;
}

const JavaClass& SymbolTable::JdkClass(std::string_view name) {
  const JavaClass& symbol = ClassOf(jvm_.JdkClass(name));
  MembersOf(symbol);
  return symbol;
}

const JavaClass& SymbolTable::Add(jclass type, const JavaClass* super, const JavaClass* element) {
  const LocalFrame frame(jvm_.env());
  jvmtiEnv* const jvmti = jvm_.jvmti();
  const std::lock_guard lock(mutex_);
  if (const JavaClass* added_meanwhile = FindSymbol(jvmti, type)) return *added_meanwhile;

  char* descriptor = nullptr;
  jboolean is_interface = JNI_FALSE;
  jint modifiers = 0;
  jobject loader = nullptr;
  Expect(jvmti->GetClassSignature(type, &descriptor, nullptr));
  Expect(jvmti->IsInterface(type, &is_interface));
  Expect(jvmti->GetClassModifiers(type, &modifiers));
  Expect(jvmti->GetClassLoader(type, &loader));

  JavaClass& symbol = classes_.emplace_back();
  symbol.descriptor = jvm_.Take(descriptor);
  symbol.name = jvm::SourceNameOf(symbol.descriptor);
  symbol.element = jvm::DeclaredOf(symbol.descriptor).element;
  symbol.element_class = element == nullptr || element == object_class_ ? nullptr : element;
  symbol.base = symbol.super = super;
  symbol.is_interface = is_interface;
  symbol.is_final = element != nullptr ? element->is_final : (modifiers & jvm::kAccFinal) != 0;
  symbol.is_jdk = loader == nullptr || frame->IsSameObject(loader, jvm_.platform_loader());
  // A hidden class can go before its loader does.
  symbol.is_permanent =
      !symbol.is_hidden() && (symbol.is_jdk || frame->IsSameObject(loader, jvm_.system_loader()));
  symbol.ref = symbol.is_permanent ? jvm_.Keep(type) : static_cast<jclass>(jvm_.KeepWeakly(type));
  MakeConstant(symbol.mirror, symbol, symbol.name + ".class", symbol.ref);
  Expect(jvmti->SetTag(type, std::bit_cast<jlong>(&symbol)));
  return symbol;
}

jint SymbolTable::StatusOf(jclass type) const {
  jint status = 0;
  Expect(jvm_.jvmti()->GetClassStatus(type, &status));
  return status;
}

const Members* SymbolTable::MembersOf(const JavaClass& type) {
  if (const Members* known = type.members.get()) return known;
  Members members;
  if (type.element == Kind::kVoid) {
    if ((StatusOf(type.ref) & JVMTI_CLASS_STATUS_PREPARED) == 0) {
      jvm_.Call("Linker.link", type.ref);
      if ((StatusOf(type.ref) & JVMTI_CLASS_STATUS_PREPARED) == 0) return nullptr;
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

// What was read while the class was being redefined may be part old and part new, and is not used.
const ClassVersion& SymbolTable::VersionOf(const JavaClass& type) {
  while (true) {
    const ClassVersion* version = type.version.load();
    if (version == nullptr || !version->is_current.holds()) {
      const std::lock_guard lock(mutex_);
      if (type.version.load() != version) continue;
      ClassVersion& next = versions_.emplace_back();
      next.type = &type;
      next.previous = version;
      next.number = version == nullptr ? 0 : version->number + 1;
      type.version.store(version = &next);
    }
    if (version->file.get() == nullptr) version->file.Offer(ReadClassFile(jvm_, type));
    if (version->is_current.holds()) return *version;
  }
}

bool SymbolTable::IsSubtype(const JavaClass& type, const JavaClass& of) const {
  if (type.IsSubclassOf(of)) return true;
  JNIEnv* const env = jvm_.env();
  const LiveClass live_type(env, type);
  const LiveClass live_of(env, of);
  return !live_type.is_unloaded() && !live_of.is_unloaded() &&
         env->IsAssignableFrom(type.ref, of.ref);
}

bool SymbolTable::InSamePackage(const JavaClass& a, const JavaClass& b) const {
  const auto package_of = [](const JavaClass& type) {
    return type.internal_name().substr(0, type.internal_name().rfind('/') + 1);
  };
  if (package_of(a) != package_of(b)) return false;
  const LocalFrame frame(jvm_.env());
  jobject loaders[2] = {};
  Expect(jvm_.jvmti()->GetClassLoader(a.ref, &loaders[0]));
  Expect(jvm_.jvmti()->GetClassLoader(b.ref, &loaders[1]));
  return frame->IsSameObject(loaders[0], loaders[1]);
}

bool SymbolTable::IsInitialized(const JavaClass& type) {
  const auto is_done = [&](const JavaClass& each) {
    return (StatusOf(each.ref) & (JVMTI_CLASS_STATUS_INITIALIZED | JVMTI_CLASS_STATUS_ARRAY)) != 0;
  };
  const auto has_work = [&](const JavaClass* each) {
    return !is_done(*each) && std::ranges::any_of(MembersOf(*each)->methods, [](const auto& m) {
      return m.simple_name == "<clinit>";
    });
  };
  const LiveClass live(jvm_.env(), type);
  if (live.is_unloaded() || is_done(type)) return true;
  if (MembersOf(type) != nullptr &&
      (HasPureInitializer(type) || std::ranges::none_of(SupertypesOf(type), has_work))) {
    jvm_.Call("Linker.initialize", type.ref);
  }
  jvm_.env()->ExceptionClear();
  return is_done(type);
}

jobject SymbolTable::KeepWith(const JavaClass& holder, jobject object) {
  if (object == nullptr || holder.is_permanent) return jvm_.Keep(object);
  jvm_.Call("Keeper.keep", holder.ref, object);
  return jvm_.env()->ExceptionCheck() ? nullptr : jvm_.KeepWeakly(object);
}

const JavaField* SymbolTable::NewConstant(const JavaClass& holder, std::string name,
                                          jobject value) {
  jobject kept = KeepWith(holder, value);
  if (kept == nullptr) return nullptr;
  const std::lock_guard lock(mutex_);
  JavaField& field = stand_ins_.fields.emplace_back();
  MakeConstant(field, holder, std::move(name), kept);
  return &field;
}

JavaMethod& SymbolTable::NewCopy(const JavaMethod& method, JavaMethod::Role role) {
  JavaMethod& copy = NewMethod();
  static_cast<Method&>(copy) = method;
  static_cast<Member&>(copy) = method;
  copy.role = role;
  copy.id = method.id;
  copy.site = method.site;
  copy.use = method.use;
  return copy;
}

JavaMethod& SymbolTable::NewMethod() {
  const std::lock_guard lock(mutex_);
  return stand_ins_.methods.emplace_back();
}

}  // namespace sunda::java
