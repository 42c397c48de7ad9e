#include "simulators/cuda/instructions/instruction_set.h"

namespace sunda::cuda_sim {

const Form* InstructionSet::Find(std::string_view spelling) {
  // Never destroyed: a client may still load modules while the process exits.
  static const InstructionSet* const all = [] {
    auto* set = new InstructionSet;
    DefineIntegerInstructions(*set);
    DefineBitInstructions(*set);
    DefineFloatInstructions(*set);
    DefineComparisons(*set);
    DefineConversions(*set);
    DefineMemoryInstructions(*set);
    return set;
  }();
  const auto entry = all->forms_.find(std::string(spelling));
  return entry == all->forms_.end() ? nullptr : &entry->second;
}

void InstructionSet::Add(std::string spelling, Form form) {
  forms_.emplace(std::move(spelling), std::move(form));
}

std::string InstructionSet::Spell(std::string_view stem, std::initializer_list<Type> types) {
  std::string spelling(stem);
  for (const Type type : types) spelling += type.name();
  return spelling;
}

}  // namespace sunda::cuda_sim
