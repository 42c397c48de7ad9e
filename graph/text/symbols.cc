#include "graph/text/symbols.h"

#include <bit>
#include <cstddef>

#include "absl/strings/str_format.h"
#include "base/status.h"
#include "graph/text/words.h"

namespace sunda::text {
namespace {

// Follows `parent` from `start` to its end, and notes that end for all on the way. Null if there is
// none. `count` is the number of symbols.
template <typename Symbol, typename Parent>
const Symbol* RootOf(const Symbol* start, size_t count, Parent parent,
                     absl::flat_hash_map<const Symbol*, const Symbol*>& roots) {
  std::vector<const Symbol*> path = {start};
  while (!roots.contains(path.back()) && parent(path.back()) != nullptr) {
    if (path.size() > count) return nullptr;
    path.push_back(parent(path.back()));
  }
  const Symbol* root = roots.try_emplace(path.back(), path.back()).first->second;
  for (const Symbol* symbol : path) roots[symbol] = root;
  return root;
}

}  // namespace

absl::StatusOr<uint64_t> Symbols::Find(Payload sort, const std::string& name, int line) const {
  if (const auto found = payloads_.find({sort, name}); found != payloads_.end()) {
    return found->second;
  }
  const char* const what = sort == Payload::kClass   ? "class"
                           : sort == Payload::kField ? "field"
                                                     : "func";
  return ErrorAt(file_name_, line, absl::StrFormat("no %s %s is declared", what, Spell(name)));
}

absl::Status Symbols::FindClass(const std::optional<std::string>& name, int line,
                                const Class*& found) const {
  if (!name) return absl::OkStatus();
  SUNDA_ASSIGN_OR_RETURN(const uint64_t payload, Find(Payload::kClass, *name, line));
  found = std::bit_cast<const Class*>(payload);
  return absl::OkStatus();
}

absl::Status Symbols::Link(FileSyntax& file) {
  const auto declare = [&](Payload sort, const auto& symbol) {
    payloads_[{sort, symbol.name}] = ToPayload(symbol);
  };
  for (const ClassSyntax& c : file.classes) declare(Payload::kClass, c.type);
  for (const FieldSyntax& f : file.fields) declare(Payload::kField, f.field);
  for (const FunctionSyntax& f : file.functions) declare(Payload::kMethod, f.method);

  for (ClassSyntax& c : file.classes) {
    SUNDA_RETURN_IF_ERROR(FindClass(c.base, c.line, c.type.base));
    SUNDA_RETURN_IF_ERROR(FindClass(c.element_class, c.line, c.type.element_class));
  }
  absl::flat_hash_map<const Class*, const Class*> roots;
  for (const ClassSyntax& c : file.classes) {
    const auto base = [](const Class* type) { return type->base; };
    if (RootOf(&c.type, file.classes.size(), base, roots) == nullptr) {
      return ErrorAt(file_name_, c.line, "the bases of " + Spell(c.type.name) + " form a cycle");
    }
    const Kind inherited = c.type.base != nullptr ? c.type.base->element : Kind::kVoid;
    if (inherited != Kind::kVoid && inherited != c.type.element) {
      return ErrorAt(file_name_, c.line, Spell(c.type.name) + " must have its base's elements");
    }
  }
  for (FieldSyntax& f : file.fields) {
    SUNDA_RETURN_IF_ERROR(FindClass(f.owner, f.line, f.field.owner));
  }
  for (FunctionSyntax& f : file.functions) {
    SUNDA_RETURN_IF_ERROR(FindClass(f.owner, f.line, f.method.owner));
    f.method.source_file = file_name_;
  }
  return LinkOverrides(file.functions);
}

absl::Status Symbols::LinkOverrides(const std::vector<FunctionSyntax>& functions) {
  absl::flat_hash_map<const Method*, const Method*> overridden;
  for (const FunctionSyntax& f : functions) {
    if (!f.overrides) continue;
    SUNDA_ASSIGN_OR_RETURN(const uint64_t payload, Find(Payload::kMethod, *f.overrides, f.line));
    const Method* other = overridden[&f.method] = std::bit_cast<const Method*>(payload);
    if (f.method.parameters != other->parameters || f.method.result != other->result) {
      return ErrorAt(file_name_, f.line,
                     absl::StrFormat("%s must have the parameters and result of %s",
                                     Spell(f.method.name), Spell(other->name)));
    }
  }
  for (const FunctionSyntax& f : functions) {
    const auto parent = [&](const Method* method) { return overridden[method]; };
    const Method* family = RootOf(&f.method, functions.size(), parent, families_);
    if (family == nullptr) {
      return ErrorAt(file_name_, f.line,
                     "what " + Spell(f.method.name) + " overrides forms a cycle");
    }
    if (!members_.try_emplace({family, f.method.owner}, &f.method).second) {
      return ErrorAt(file_name_, f.line,
                     absl::StrFormat("%s already has a version of %s", Spell(f.owner.value_or("")),
                                     Spell(family->name)));
    }
  }
  return absl::OkStatus();
}

const Method* Symbols::Override(const Method& method, const Class& receiver) const {
  const auto family = families_.find(&method);
  if (family == families_.end()) return nullptr;
  for (const Class* type = &receiver;; type = type->base) {
    if (const auto found = members_.find({family->second, type}); found != members_.end()) {
      return found->second;
    }
    if (type == nullptr) return nullptr;
  }
}

}  // namespace sunda::text
