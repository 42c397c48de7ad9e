#include "java/program/link_errors.h"

#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "java/frontend/descriptor.h"
#include "java/program/method_selection.h"
#include "java/vm/jni_access.h"

namespace sunda::java {
namespace {

constexpr std::string_view kIncompatible = "Throwables.throwIncompatibleChange";

template <typename... Pieces>
void Throw(Jvm& jvm, std::string_view thrower, const Pieces&... pieces) {
  const LocalFrame frame(jvm.env());
  jvm.Call(thrower, jvm.NewString(absl::StrCat(pieces...)));
}

// Such as "int Shape.area(long[], java.lang.String)".
std::string Declaration(const std::string& name, std::string_view descriptor) {
  const jvm::MethodDescriptor parsed = *jvm::ParseMethodDescriptor(descriptor);
  std::vector<std::string> parameters;
  parameters.reserve(parsed.parameters.size());
  for (const std::string_view type : parsed.parameters) {
    parameters.push_back(jvm::SourceNameOf(type));
  }
  const std::string result = parsed.result == "V" ? "void" : jvm::SourceNameOf(parsed.result);
  return absl::StrCat(result, " ", name, "(", absl::StrJoin(parameters, ", "), ")");
}

std::string Quoted(const JavaMethod& method, const std::string& name) {
  return absl::StrCat("'", method.Has(jvm::kAccAbstract) ? "abstract " : "",
                      Declaration(name, method.descriptor), "'");
}

const char* SortOf(Jvm& jvm, const JavaClass& type) {
  if (type.is_interface) return "interface";
  jint modifiers = 0;
  Expect(jvm.jvmti()->GetClassModifiers(type.ref, &modifiers));
  return (modifiers & jvm::kAccAbstract) != 0 ? "abstract class" : "class";
}

}  // namespace

void ThrowIfNoImplementation(SymbolTable& symbols, const JavaMethod& resolved,
                             const JavaClass& receiver, std::span<const Value> arguments) {
  Jvm& jvm = symbols.jvm();
  const JavaClass& holder = *resolved.holder;
  if (!symbols.IsSubtype(receiver, holder)) {
    Throw(jvm, kIncompatible, "Class ", receiver.name,
          " does not implement the requested interface ", holder.name);
    return;
  }
  if (symbols.MembersOf(receiver) == nullptr ||
      SelectMethod(symbols, resolved, receiver) != nullptr) {
    return;
  }

  const JavaMethod& selected = SelectFromClasses(symbols, resolved, receiver);
  const std::string member = "." + resolved.simple_name;
  if (holder.is_interface && !selected.Has(jvm::kAccPublic)) {
    Throw(jvm, "Throwables.throwIllegalAccess", "'",
          Declaration(receiver.name + member, resolved.descriptor), "'");
    return;
  }
  if (selected.holder->is_interface) {
    // HotSpot may have given the class a method that throws an error of its own.
    const LocalFrame frame(jvm.env());
    CallMethod(frame.env(), resolved, arguments, /*is_virtual=*/true);
    jvm.Call("Throwables.throwIfExplained", TakeException(frame.env()));
  }
  std::string message = absl::StrCat(
      "Receiver class ", receiver.name,
      " does not define or inherit an implementation of the resolved method ",
      Quoted(resolved, resolved.simple_name), " of ", SortOf(jvm, holder), " ", holder.name, ".");
  if (&selected != &resolved) {
    absl::StrAppend(&message, " Selected method is ",
                    Quoted(selected, selected.holder->name + member), ".");
  }
  Throw(jvm, "Throwables.throwAbstractMethod", message);
}

void ThrowIfWrongKindOfOwner(Jvm& jvm, PoolEntry method, Use use, const JavaClass& owner) {
  const bool names_interface = method.pool().tag(method.index) == jvm::Tag::kInterfaceMethod;
  if (owner.is_interface == names_interface) return;
  if (use == Use::kInvokeVirtual) {
    Throw(jvm, kIncompatible, "Found interface ", owner.name, ", but class was expected");
  } else if (use == Use::kInvokeInterface) {
    Throw(jvm, kIncompatible, "Found class ", owner.name, ", but interface was expected");
  } else {
    const jvm::MemberRef ref = method.pool().Member(method.index);
    Throw(jvm, kIncompatible, "Method '",
          Declaration(owner.name + "." + std::string(ref.name), ref.descriptor), "' must be ",
          owner.is_interface ? "InterfaceMethodref" : "Methodref", " constant");
  }
}

void ThrowIfUnusable(Jvm& jvm, const JavaField& field, const JavaClass& owner,
                     const JavaClass& from, Use use) {
  if (!field.Has(jvm::kAccPublic)) {
    const LocalFrame frame(jvm.env());
    jvm.Call("Linker.checkFieldAccess", from.ref, field.holder->ref, field.modifiers,
             jvm.NewString(field.simple_name));
  }
  if (field.is_static != (use == Use::kGetStatic)) {
    Throw(jvm, kIncompatible, "Expected ", field.is_static ? "non-static" : "static", " field ",
          owner.name, ".", field.simple_name);
  }
}

}  // namespace sunda::java
