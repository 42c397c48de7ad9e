// The registers and variables in scope while a module is parsed.

#ifndef SUNDA_SIMULATORS_CUDA_PARSER_SYMBOLS_H_
#define SUNDA_SIMULATORS_CUDA_PARSER_SYMBOLS_H_

#include <cstdint>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "simulators/cuda/instructions/type.h"
#include "simulators/cuda/machine/module.h"

namespace sunda::cuda_sim {

struct Symbol {
  enum Kind : uint8_t { kRegister, kGlobal, kConstant, kLocal, kParameter, kKernelParameter };

  Kind kind = kRegister;
  Type type;                 // Of a register.
  std::optional<Slot> slot;  // Of a register, once it has been used.
  uint64_t address = 0;      // Of a variable; an offset, unless it is global or constant.
  uint32_t size = 0;

  Variable variable() const { return {static_cast<uint32_t>(address), size}; }
};

class Symbols {
 public:
  void OpenScope() { scopes_.emplace_back(); }
  void CloseScope() { scopes_.pop_back(); }
  size_t depth() const { return scopes_.size(); }

  // These return false if the innermost scope has the name already.
  bool Declare(std::string_view name, const Symbol& symbol);
  bool DeclareRegisters(std::string_view prefix, uint32_t count, Type type);  // prefix<count>

  // Null if the name is not in scope.
  Symbol* Find(std::string_view name);

 private:
  struct Family {
    uint32_t count;
    Type type;
  };

  struct Scope {
    // A member of a family becomes a symbol when it is first named, so unused ones cost nothing.
    Symbol* Find(std::string_view name);

    std::unordered_map<std::string_view, Symbol> symbols;
    std::unordered_map<std::string_view, Family> families;
  };

  std::vector<Scope> scopes_{1};
};

}  // namespace sunda::cuda_sim

#endif  // SUNDA_SIMULATORS_CUDA_PARSER_SYMBOLS_H_
