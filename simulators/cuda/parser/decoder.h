// Turns the instructions of one function from tokens into their executable form, checking each
// operand against the instruction's types.

#ifndef SUNDA_SIMULATORS_CUDA_PARSER_DECODER_H_
#define SUNDA_SIMULATORS_CUDA_PARSER_DECODER_H_

#include <cstdint>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "simulators/cuda/instructions/type.h"
#include "simulators/cuda/machine/module.h"
#include "simulators/cuda/parser/symbols.h"
#include "simulators/cuda/parser/tokens.h"

namespace sunda::cuda_sim {

struct Form;

class Decoder {
 public:
  Decoder(Tokens& tokens, Symbols& symbols, const Module& module, Function& function)
      : tokens_(tokens), symbols_(symbols), module_(module), function_(function) {}

  // Decodes a label or an instruction.
  void Statement();

  // Ends the code and resolves its branches.
  void Finish();

 private:
  enum class Width : bool { kExact, kAtLeast };

  struct Branch {
    size_t instruction;
    std::string_view label;
  };

  void Operation(std::string_view spelling, Instruction& instruction);
  void Operands(const Form& form, Instruction& instruction);
  void Move(const Form& form, Instruction& instruction);
  void PairMove(std::string_view stem, Type whole, Instruction& instruction);
  void Data(const Form& form, Instruction& instruction);
  const Symbol* Address(const Form& form, Instruction& instruction);
  void CallOperands(Instruction& instruction);
  std::vector<Variable> Arguments();

  Slot Register(Type type, Width width = Width::kExact);
  Slot Source(Type type, Width width = Width::kExact);
  Slot SourceOrSpecial(Type type, Width width);
  Slot ConstantSlot(uint64_t bits);
  Slot SpecialSlot(SpecialRegister::Kind kind, int axis);
  const Symbol* TakeVariable();

  Tokens& tokens_;
  Symbols& symbols_;
  const Module& module_;
  Function& function_;
  std::unordered_map<uint64_t, Slot> constants_;
  std::unordered_map<std::string_view, uint32_t> labels_;
  std::vector<Branch> branches_;
};

}  // namespace sunda::cuda_sim

#endif  // SUNDA_SIMULATORS_CUDA_PARSER_DECODER_H_
