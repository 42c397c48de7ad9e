#include "simulators/cuda/parser/decoder.h"

#include <algorithm>
#include <array>
#include <utility>

#include "simulators/cuda/instructions/instruction_set.h"
#include "simulators/cuda/machine/text.h"

namespace sunda::cuda_sim {
namespace {

// In the order of SpecialRegister::Kind.
constexpr std::array<std::string_view, 4> kSpecialNames = {"%tid.", "%ntid.", "%ctaid.",
                                                           "%nctaid."};

std::string DescribeUnknown(std::string_view spelling) {
  if (spelling.size() > 4 &&
      InstructionSet::Find(Concat(spelling.substr(0, 3), ".rn", spelling.substr(3))) != nullptr) {
    return Concat("'", spelling, "' needs .rn: without it the PTX does not determine the result");
  }
  return Concat("unknown instruction '", spelling, "'");
}

bool LivesIn(const Symbol& variable, Space space) {
  if (space == Space::kConstant || variable.kind == Symbol::kConstant) {
    return space == Space::kConstant && variable.kind == Symbol::kConstant;
  }
  if (variable.kind == Symbol::kGlobal) return space != Space::kLocal && space != Space::kParameter;
  return space == (variable.kind == Symbol::kLocal ? Space::kLocal : Space::kParameter);
}

}  // namespace

void Decoder::Statement() {
  Instruction instruction;
  if (tokens_.TakeIf("@")) {
    instruction.guard = tokens_.TakeIf("!") ? Guard::kIfFalse : Guard::kIfTrue;
    instruction.predicate = Register(TypeOf<bool>());
  }
  if (!tokens_.AtName()) tokens_.FailExpecting("an instruction");
  const std::string_view word = tokens_.Take();
  instruction.line = tokens_.line();

  if (instruction.guard == Guard::kAlways && tokens_.TakeIf(":")) {
    if (!labels_.emplace(word, function_.code.size()).second) {
      tokens_.Fail(Concat("label '", word, "' is defined twice"));
    }
    return;
  }
  if (word == "bra" || word == "bra.uni") {
    instruction.flow = Flow::kBranch;
    branches_.push_back({function_.code.size(), tokens_.TakeName()});
  } else if (word == "call" || word == "call.uni") {
    instruction.flow = Flow::kCall;
    CallOperands(instruction);
  } else if (word == "ret" || (word == "exit" && function_.is_kernel)) {
    instruction.flow = Flow::kReturn;
  } else {
    Operation(word, instruction);
  }
  tokens_.Expect(";");
  function_.code.push_back(instruction);
}

void Decoder::Finish() {
  function_.code.push_back({.flow = Flow::kReturn});
  for (const auto& [index, label] : branches_) {
    Instruction& branch = function_.code[index];
    const auto target = labels_.find(label);
    if (target == labels_.end()) {
      tokens_.FailAt(branch.line, Concat("undefined label '", label, "'"));
      return;
    }
    branch.target = target->second;
  }
}

void Decoder::Operation(std::string_view spelling, Instruction& instruction) {
  const Form* form = InstructionSet::Find(spelling);
  if (form == nullptr) {
    tokens_.Fail(DescribeUnknown(spelling));
    return;
  }
  instruction.handler = form->handler;
  function_.reads_noncoherently |= form->space == Space::kNoncoherent;

  const Symbol* variable = nullptr;
  switch (form->syntax) {
    case Syntax::kPlain:
    case Syntax::kAtomic: Operands(*form, instruction); break;
    case Syntax::kMove: Move(*form, instruction); break;
    case Syntax::kConvert:
      instruction.operands[0] = Register(form->operands[0], Width::kAtLeast);
      tokens_.Expect(",");
      instruction.operands[1] = SourceOrSpecial(form->operands[1], Width::kAtLeast);
      break;
    case Syntax::kLoad:
      Data(*form, instruction);
      tokens_.Expect(",");
      variable = Address(*form, instruction);
      break;
    case Syntax::kStore:
      variable = Address(*form, instruction);
      tokens_.Expect(",");
      Data(*form, instruction);
      break;
  }
  if (variable != nullptr && variable->kind == Symbol::kKernelParameter) {
    if (const Form* load = InstructionSet::Find(Concat(kKernelPrefix, spelling))) {
      instruction.handler = load->handler;
    } else {
      tokens_.Fail("a kernel's parameters are read-only");
    }
  }
}

void Decoder::Operands(const Form& form, Instruction& instruction) {
  if (form.operands.empty()) return;
  instruction.operands[0] = Register(form.operands[0]);
  if (form.syntax == Syntax::kAtomic) {
    tokens_.Expect(",");
    Address(form, instruction);
  }
  for (size_t i = 1; i < form.operands.size(); ++i) {
    tokens_.Expect(",");
    instruction.operands[i] = Source(form.operands[i]);
  }
}

void Decoder::Move(const Form& form, Instruction& instruction) {
  const Type type = form.operands[0];
  if (tokens_.Peek() == "{") {
    PairMove(kUnpack, type, instruction);
    tokens_.Expect(",");
    instruction.operands[2] = Register(type);
    return;
  }
  instruction.operands[0] = Register(type);
  tokens_.Expect(",");
  if (tokens_.Peek() == "{") {
    PairMove(kPack, type, instruction);
  } else if (const Symbol* variable = TakeVariable(); variable == nullptr) {
    instruction.operands[1] = SourceOrSpecial(type, Width::kExact);
  } else if (!type.Accepts(TypeOf<uint64_t>(), false)) {
    tokens_.Fail("an address needs a 64-bit integer type");
  } else if (variable->kind == Symbol::kGlobal) {
    instruction.operands[1] = ConstantSlot(variable->address);
  } else if (variable->kind == Symbol::kLocal) {
    instruction.handler = InstructionSet::Find("add.u64")->handler;
    instruction.operands[1] = SpecialSlot(SpecialRegister::kFrameAddress, 0);
    instruction.operands[2] = ConstantSlot(variable->address);
  } else {
    tokens_.Fail("taking the address of a parameter or a constant is not supported");
  }
}

void Decoder::PairMove(std::string_view stem, Type whole, Instruction& instruction) {
  const Form* form = InstructionSet::Find(InstructionSet::Spell(stem, {whole}));
  tokens_.Expect("{");
  if (form == nullptr) {
    tokens_.Fail("a pair of registers needs mov.b32 or mov.b64");
    return;
  }
  instruction.handler = form->handler;
  const Type half = form->operands[1];
  for (int i = 0; i < 2; ++i) {
    if (i > 0) tokens_.Expect(",");
    if (stem == kPack) {
      instruction.operands[i + 1] = Source(half);
    } else {
      instruction.operands[i] = tokens_.TakeIf("_") ? function_.slot_count++ : Register(half);
    }
  }
  tokens_.Expect("}");
}

void Decoder::Data(const Form& form, Instruction& instruction) {
  const bool is_vector = form.operands.size() > 1;
  if (is_vector) tokens_.Expect("{");
  for (size_t i = 0; i < form.operands.size(); ++i) {
    if (i > 0) tokens_.Expect(",");
    instruction.operands[i] = form.syntax == Syntax::kLoad
                                  ? Register(form.operands[i], Width::kAtLeast)
                                  : Source(form.operands[i], Width::kAtLeast);
  }
  if (is_vector) tokens_.Expect("}");
}

// Returns the variable that the address names, if any.
const Symbol* Decoder::Address(const Form& form, Instruction& instruction) {
  instruction.space = form.space == Space::kParameter ? Space::kLocal : form.space;
  tokens_.Expect("[");
  const Symbol* variable = TakeVariable();
  if (variable == nullptr) instruction.base = Register(TypeOf<uint64_t>());
  const auto offset =
      static_cast<int64_t>(tokens_.TakeIf("+") ? tokens_.TakeLiteral(TypeOf<int64_t>()) : 0);
  tokens_.Expect("]");
  if (!std::in_range<int32_t>(offset)) {
    tokens_.Fail("an address offset must fit in 32 signed bits");
    return nullptr;
  }
  instruction.offset = offset;

  if (variable == nullptr) {
    if (form.space == Space::kParameter) tokens_.Fail("a parameter must be addressed by name");
    if (form.space == Space::kConstant) tokens_.Fail("a constant must be addressed by name");
    return nullptr;
  }
  if (!LivesIn(*variable, form.space)) tokens_.Fail("the variable is in another state space");
  if (variable->kind == Symbol::kGlobal || variable->kind == Symbol::kConstant) {
    instruction.base = ConstantSlot(variable->address);
    return variable;
  }
  const auto size = static_cast<int64_t>(form.operands.size() * form.operands[0].bytes);
  instruction.offset += variable->variable().offset;
  if (offset < 0 || offset + size > variable->size) {
    tokens_.Fail("the access is outside its variable");
  }
  if (instruction.offset % size != 0) tokens_.Fail("the access is misaligned");
  if (variable->kind != Symbol::kKernelParameter) {
    instruction.base = SpecialSlot(SpecialRegister::kFrameAddress, 0);
  }
  return variable;
}

// call (results), callee, (arguments)
void Decoder::CallOperands(Instruction& instruction) {
  Call call;
  if (tokens_.Peek() == "(") {
    call.arguments.results = Arguments();
    tokens_.Expect(",");
  }
  const std::string_view name = tokens_.TakeName();
  const auto callee = module_.functions.find(name);
  if (callee == module_.functions.end() || callee->second.is_kernel) {
    tokens_.Fail(Concat("'", name, "' is not a declared .func"));
    return;
  }
  call.callee = &callee->second;
  if (tokens_.TakeIf(",")) call.arguments.parameters = Arguments();
  if (!call.arguments.Matches(call.callee->signature)) {
    tokens_.Fail(Concat("the call does not match the declaration of '", name, "'"));
  }
  instruction.target = function_.calls.size();
  function_.calls.push_back(std::move(call));
}

std::vector<Variable> Decoder::Arguments() {
  std::vector<Variable> arguments;
  tokens_.Expect("(");
  if (tokens_.TakeIf(")")) return arguments;
  do {
    const Symbol* symbol = symbols_.Find(tokens_.Peek());
    if (symbol == nullptr || symbol->kind != Symbol::kParameter) {
      tokens_.FailExpecting("a .param variable");
      break;
    }
    tokens_.Take();
    arguments.push_back(symbol->variable());
  } while (tokens_.TakeIf(","));
  tokens_.Expect(")");
  return arguments;
}

Slot Decoder::Register(Type type, Width width) {
  if (!tokens_.AtName()) tokens_.FailExpecting("a register");
  const std::string_view name = tokens_.Take();
  Symbol* symbol = symbols_.Find(name);
  if (symbol == nullptr || symbol->kind != Symbol::kRegister) {
    tokens_.Fail(Concat("'", name, "' is not a declared register"));
    return 0;
  }
  if (!type.Accepts(symbol->type, width == Width::kAtLeast)) {
    tokens_.Fail(Concat("type mismatch: '", name, "' is ", symbol->type.name(), " where ",
                        type.name(), " is needed"));
  }
  if (!symbol->slot) symbol->slot = function_.slot_count++;
  return *symbol->slot;
}

Slot Decoder::Source(Type type, Width width) {
  return tokens_.AtName() ? Register(type, width) : ConstantSlot(tokens_.TakeLiteral(type));
}

Slot Decoder::SourceOrSpecial(Type type, Width width) {
  const std::string_view name = tokens_.Peek();
  const auto* special = std::ranges::find(kSpecialNames, name.substr(0, name.size() - 1));
  if (special == kSpecialNames.end() || name.back() < 'x' || name.back() > 'z') {
    return Source(type, width);
  }
  tokens_.Take();
  if (!type.Accepts(TypeOf<uint32_t>(), width == Width::kAtLeast)) {
    tokens_.Fail(Concat("type mismatch: '", name, "' is .u32"));
  }
  return SpecialSlot(static_cast<SpecialRegister::Kind>(special - kSpecialNames.begin()),
                     name.back() - 'x');
}

Slot Decoder::ConstantSlot(uint64_t bits) {
  const auto [entry, is_new] = constants_.try_emplace(bits, function_.slot_count);
  if (is_new) function_.constants.push_back({function_.slot_count++, bits});
  return entry->second;
}

Slot Decoder::SpecialSlot(SpecialRegister::Kind kind, int axis) {
  for (const SpecialRegister& special : function_.special_registers) {
    if (special.kind == kind && special.axis == axis) return special.slot;
  }
  function_.special_registers.push_back({function_.slot_count, kind, axis});
  return function_.slot_count++;
}

// Takes the next token if it names a variable.
const Symbol* Decoder::TakeVariable() {
  const Symbol* symbol = symbols_.Find(tokens_.Peek());
  if (symbol == nullptr || symbol->kind == Symbol::kRegister) return nullptr;
  tokens_.Take();
  return symbol;
}

}  // namespace sunda::cuda_sim
