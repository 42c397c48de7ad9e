#include "java/program/linker.h"

#include <algorithm>
#include <string>
#include <vector>

#include "base/check.h"
#include "java/frontend/descriptor.h"
#include "java/program/link_errors.h"
#include "java/program/method_selection.h"

namespace sunda::java {
namespace {

using jvm::Tag;

// What can be asked about an entry, besides a Use.
enum Question : int8_t { kClass = -1, kArrayOf = -2, kConstant = -3 };

// Methods of these classes may ask who called them, or take any descriptor. JNI can tell them
// neither, but a method handle can.
bool NeedsMethodHandle(const jvm::MemberRef& ref) {
  const std::string_view class_name = ref.class_name;
  return class_name == "java/lang/Class" || class_name.starts_with("java/lang/invoke/") ||
         class_name.starts_with("java/lang/reflect/") || class_name == "java/util/ServiceLoader" ||
         class_name == "java/util/ResourceBundle" || class_name == "java/util/logging/Logger" ||
         class_name == "java/sql/DriverManager" ||
         (class_name.starts_with("java/util/concurrent/atomic/") && ref.name == "newUpdater") ||
         (class_name == "java/lang/System" &&
          (ref.name.starts_with("load") || ref.name == "getLogger"));
}

// The entry as messages show it.
std::string ShownName(PoolEntry entry) {
  const auto without_package = [](std::string_view name) {
    return jvm::ToUtf8(name.substr(name.rfind('/') + 1));
  };
  const jvm::ConstantPool& pool = entry.pool();
  switch (pool.tag(entry.index)) {
    case Tag::kClass: return without_package(pool.Text(entry.index));
    case Tag::kInvokeDynamic: return jvm::ToUtf8(pool.Dynamic(entry.index).name);
    case Tag::kField:
    case Tag::kMethod:
    case Tag::kInterfaceMethod: {
      const jvm::MemberRef ref = pool.Member(entry.index);
      return without_package(ref.class_name) + "." + jvm::ToUtf8(ref.name);
    }
    default: return "a constant of " + entry.from().name;
  }
}

}  // namespace

void Linker::ClearError(const LocalFrame& frame) {
  jthrowable error = TakeException(frame.env());
  if (error != nullptr && !frame->IsInstanceOf(error, jvm_.JdkClass("java/lang/LinkageError"))) {
    ++mishaps_;
  }
}

template <typename Symbol, typename Resolve>
const Symbol* Linker::Remembered(PoolEntry entry, int question, Resolve resolve) {
  const std::tuple key(entry.version, entry.index, question);
  {
    const std::lock_guard lock(mutex_);
    const auto known = answers_.find(key);
    if (known != answers_.end()) return static_cast<const Symbol*>(known->second);
  }
  const LocalFrame frame(jvm_.env());
  const uint64_t earlier_mishaps = mishaps();
  const Symbol* answer = resolve();
  ClearError(frame);
  if (answer == nullptr && mishaps() != earlier_mishaps) return nullptr;
  const std::lock_guard lock(mutex_);
  return static_cast<const Symbol*>(answers_.emplace(key, answer).first->second);
}

const JavaClass* Linker::ResolveClass(PoolEntry entry) {
  return Remembered<JavaClass>(entry, kClass, [&] {
    auto* type = static_cast<jclass>(LoadConstant(entry));
    return type != nullptr ? &symbols_.ClassOf(type) : nullptr;
  });
}

const JavaClass* Linker::ResolveArrayOf(PoolEntry entry) {
  return Remembered<JavaClass>(entry, kArrayOf, [&] {
    auto* type = jvm_.Call<jclass>("Linker.arrayOf", LoadConstant(entry));
    return type != nullptr ? &symbols_.ClassOf(type) : nullptr;
  });
}

const JavaClass* Linker::ResolveDescriptor(PoolEntry entry, std::string_view descriptor) {
  const LocalFrame frame(jvm_.env());
  auto* type = jvm_.Call<jclass>("Linker.fieldType", jvm_.NewString(descriptor), entry.from().ref);
  ClearError(frame);
  return type != nullptr && descriptor.size() > 1 ? &symbols_.ClassOf(type) : nullptr;
}

const JavaField* Linker::ResolveConstant(PoolEntry entry) {
  if (entry.pool().tag(entry.index) == Tag::kClass) {
    const JavaClass* type = ResolveClass(entry);
    return type != nullptr ? &type->mirror : nullptr;
  }
  return Remembered<JavaField>(entry, kConstant, [&] {
    return symbols_.NewConstant(entry.from(),
                                entry.from().name + ".constant" + std::to_string(entry.index),
                                LoadConstant(entry));
  });
}

// The class that a member reference names. Linking it links its supertypes too.
const JavaClass* Linker::LinkedOwner(PoolEntry member) {
  const JavaClass* owner = ResolveClass(member.at(member.pool().Member(member.index).class_index));
  return owner != nullptr && symbols_.MembersOf(*owner) != nullptr ? owner : nullptr;
}

bool Linker::MayAccess(const JavaClass& from, const Member& member) {
  if (member.holder == &from || member.Has(jvm::kAccPublic)) return true;
  jvm_.Call("Linker.checkAccess", from.ref, member.holder->ref, member.modifiers);
  return !jvm_.env()->ExceptionCheck();
}

const JavaField* Linker::ResolveField(PoolEntry entry, Use use) {
  return Remembered<JavaField>(entry, static_cast<int>(use), [&]() -> const JavaField* {
    const JavaClass* owner = LinkedOwner(entry);
    if (owner == nullptr) return nullptr;
    const JavaField* field = LookUpField(*owner, entry.pool().Member(entry.index));
    const bool fits = field != nullptr && field->is_static == (use == Use::kGetStatic);
    return fits && MayAccess(entry.from(), *field) ? field : nullptr;
  });
}

const JavaField* Linker::LookUpField(const JavaClass& owner, const jvm::MemberRef& ref) {
  for (const JavaClass* type : symbols_.SupertypesOf(owner)) {
    if (const JavaField* field = symbols_.MembersOf(*type)->FindField(ref.name, ref.descriptor)) {
      return field;
    }
  }
  return nullptr;
}

// The class and its superclasses come first, then the most specific of their interfaces.
const JavaMethod* Linker::LookUpMethod(const JavaClass& owner, const jvm::MemberRef& ref) {
  const auto declared_by = [&](const JavaClass& type) {
    return symbols_.MembersOf(type)->FindMethod(ref.name, ref.descriptor);
  };
  if (ref.name == "<init>") return declared_by(owner);
  for (const JavaClass* type = &owner; type != nullptr; type = type->super) {
    if (const JavaMethod* method = declared_by(*type)) return method;
  }
  if (const JavaMethod* method = declared_by(symbols_.ObjectClass())) {
    if (method->Has(jvm::kAccPublic)) return method;
  }

  const std::vector<const JavaMethod*> inherited =
      MostSpecificMethods(symbols_, owner, ref.name, ref.descriptor);
  if (const JavaMethod* only = OnlyDefault(inherited)) return only;
  return inherited.empty() ? nullptr : inherited.front();
}

const JavaMethod* Linker::ResolveMethod(PoolEntry entry, Use use) {
  return Remembered<JavaMethod>(entry, static_cast<int>(use), [&]() -> const JavaMethod* {
    const JavaClass* owner = LinkedOwner(entry);
    const bool names_interface = entry.pool().tag(entry.index) == Tag::kInterfaceMethod;
    if (owner == nullptr || owner->is_interface != names_interface) return nullptr;
    const jvm::MemberRef ref = entry.pool().Member(entry.index);
    if (use != Use::kInvokeSpecial) {
      if (NeedsMethodHandle(ref)) return &NewStandIn(entry, use, ref.descriptor);
    } else if (ref.name != "<init>" && owner != &entry.from() &&
               entry.from().IsSubclassOf(*owner)) {
      owner = entry.from().super;  // `super.m()` may name a farther class, but starts here.
    }

    const JavaMethod* method = LookUpMethod(*owner, ref);
    if (method == nullptr || method->Has(jvm::kAccStatic) != (use == Use::kInvokeStatic)) {
      return nullptr;
    }
    // An array's clone is Object's, but public.
    return owner->element != Kind::kVoid || MayAccess(entry.from(), *method) ? method : nullptr;
  });
}

JavaMethod& Linker::NewStandIn(PoolEntry entry, Use use, std::string_view descriptor) {
  JavaMethod& method = symbols_.NewMethod();
  method.name = ShownName(entry);
  method.owner = method.holder = &entry.from();
  method.descriptor = descriptor;
  method.site = entry;
  method.use = use;
  SUNDA_CHECK(jvm::SetSignature(descriptor, use != Use::kInvokeStatic, method).ok());
  return method;
}

const JavaMethod& Linker::NewCallSite(PoolEntry entry) {
  return NewStandIn(entry, Use::kInvokeStatic, entry.pool().Dynamic(entry.index).descriptor);
}

const JavaMethod& Linker::NewFailure(PoolEntry entry, Use use) {
  JavaMethod& method = NewStandIn(entry, use, "()V");
  method.parameters.clear();
  method.fails = true;
  return method;
}

// Those that making a method handle for the member would not throw, or not in the JVM's words.
void Linker::ThrowOwnErrors(PoolEntry member, Use use) {
  const JavaClass* owner = LinkedOwner(member);
  if (owner == nullptr) return;
  if (member.pool().tag(member.index) != Tag::kField) {
    ThrowIfWrongKindOfOwner(jvm_, member, use, *owner);
  } else if (const JavaField* field = LookUpField(*owner, member.pool().Member(member.index))) {
    ThrowIfUnusable(jvm_, *field, *owner, member.from(), use);
  }
}

jobject Linker::TargetOf(const JavaMethod& stand_in) {
  if (const jobject* known = stand_in.target.get()) return *known;
  const LocalFrame frame(jvm_.env());
  const PoolEntry entry = stand_in.site;
  const Tag tag = entry.pool().tag(entry.index);
  const bool is_member = tag == Tag::kField || tag == Tag::kMethod || tag == Tag::kInterfaceMethod;
  if (is_member && stand_in.fails) ThrowOwnErrors(entry, stand_in.use);
  jobject target =
      is_member ? LoadHandle(entry, static_cast<int>(stand_in.use)) : LoadConstant(entry);
  if (stand_in.fails) {
    // Linking it again has thrown the JVM's own error, unless the cause has gone since.
    jvm_.Call("Throwables.throwLinkageError", jvm_.Decode(stand_in.name));
  }
  jobject kept = frame->ExceptionCheck() ? nullptr : symbols_.KeepWith(entry.from(), target);
  return kept != nullptr ? stand_in.target.Offer(kept) : nullptr;
}

}  // namespace sunda::java
