#include "java/program/method_selection.h"

#include <algorithm>

namespace sunda::java {
namespace {

// Null unless the class declares it so that it can override and be overridden.
const JavaMethod* Overridable(SymbolTable& symbols, const JavaClass& type, std::string_view name,
                              std::string_view descriptor) {
  const JavaMethod* method = symbols.MembersOf(type)->FindMethod(name, descriptor);
  return method != nullptr && !method->Has(jvm::kAccPrivate | jvm::kAccStatic) ? method : nullptr;
}

}  // namespace

// A method that is private to another package is overridden all the same by overriding one of its
// overrides.
const JavaMethod& SelectFromClasses(SymbolTable& symbols, const JavaMethod& resolved,
                                    const JavaClass& receiver) {
  std::vector<const JavaMethod*> candidates;
  for (const JavaClass* type = &receiver; type != nullptr && type != resolved.holder;
       type = type->super) {
    const JavaMethod* method =
        Overridable(symbols, *type, resolved.simple_name, resolved.descriptor);
    if (method != nullptr) candidates.push_back(method);
  }
  std::vector<const JavaMethod*> overridden = {&resolved};
  for (size_t i = candidates.size(); i-- > 0;) {
    const auto is_visible = [&](const JavaMethod* method) {
      return method->Has(jvm::kAccPublic | jvm::kAccProtected) ||
             symbols.InSamePackage(*method->holder, *candidates[i]->holder);
    };
    if (std::ranges::any_of(overridden, is_visible)) overridden.push_back(candidates[i]);
  }
  return *overridden.back();
}

std::vector<const JavaMethod*> MostSpecificMethods(SymbolTable& symbols, const JavaClass& type,
                                                   std::string_view name,
                                                   std::string_view descriptor) {
  std::vector<const JavaMethod*> inherited;
  for (const JavaClass* each : symbols.SupertypesOf(type)) {
    if (!each->is_interface) continue;
    if (const JavaMethod* method = Overridable(symbols, *each, name, descriptor)) {
      inherited.push_back(method);
    }
  }
  std::vector<const JavaMethod*> most_specific;
  for (const JavaMethod* method : inherited) {
    const auto overrides = [&](const JavaMethod* other) {
      return other != method && symbols.IsSubtype(*other->holder, *method->holder);
    };
    if (std::ranges::none_of(inherited, overrides)) most_specific.push_back(method);
  }
  return most_specific;
}

const JavaMethod* OnlyDefault(std::span<const JavaMethod* const> methods) {
  const auto is_default = [](const JavaMethod* method) { return !method->Has(jvm::kAccAbstract); };
  if (std::ranges::count_if(methods, is_default) != 1) return nullptr;
  return *std::ranges::find_if(methods, is_default);
}

const JavaMethod* SelectMethod(SymbolTable& symbols, const JavaMethod& resolved,
                               const JavaClass& receiver) {
  if (receiver.is_interface || !symbols.IsSubtype(receiver, *resolved.holder)) return nullptr;
  if (symbols.MembersOf(receiver) == nullptr) {
    symbols.jvm().env()->ExceptionClear();
    return nullptr;
  }
  if (resolved.Has(jvm::kAccPrivate)) return &resolved;

  const JavaMethod* selected = &SelectFromClasses(symbols, resolved, receiver);
  if (selected->holder->is_interface) {
    return OnlyDefault(
        MostSpecificMethods(symbols, receiver, resolved.simple_name, resolved.descriptor));
  }
  const bool is_accessible = !resolved.holder->is_interface || selected->Has(jvm::kAccPublic);
  return is_accessible && !selected->Has(jvm::kAccAbstract) ? selected : nullptr;
}

}  // namespace sunda::java
