#include "simulators/cuda/parser/symbols.h"

#include <charconv>
#include <ranges>

namespace sunda::cuda_sim {

Symbol* Symbols::Scope::Find(std::string_view name) {
  if (const auto entry = symbols.find(name); entry != symbols.end()) return &entry->second;

  const size_t digits = name.find_last_not_of("0123456789") + 1;
  const auto family = families.find(name.substr(0, digits));
  uint32_t index = 0;
  if (family == families.end() ||
      std::from_chars(name.begin() + digits, name.end(), index).ec != std::errc{}) {
    return nullptr;
  }
  const bool has_leading_zero = name[digits] == '0' && digits + 1 < name.size();
  if (index >= family->second.count || has_leading_zero) return nullptr;
  return &(symbols[name] = {.type = family->second.type});
}

bool Symbols::Declare(std::string_view name, const Symbol& symbol) {
  return scopes_.back().Find(name) == nullptr &&
         scopes_.back().symbols.emplace(name, symbol).second;
}

bool Symbols::DeclareRegisters(std::string_view prefix, uint32_t count, Type type) {
  return scopes_.back().families.emplace(prefix, Family{count, type}).second;
}

Symbol* Symbols::Find(std::string_view name) {
  for (Scope& scope : std::views::reverse(scopes_)) {
    if (Symbol* symbol = scope.Find(name)) return symbol;
  }
  return nullptr;
}

}  // namespace sunda::cuda_sim
