#include "backends/amd64/emit/encoder.h"

#include <array>
#include <atomic>
#include <bit>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/check.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/CodeGen/TargetOpcodes.h"
#include "llvm/MC/MCAsmInfo.h"
#include "llvm/MC/MCCodeEmitter.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCDisassembler/MCDisassembler.h"
#include "llvm/MC/MCFixup.h"
#include "llvm/MC/MCInst.h"
#include "llvm/MC/MCInstPrinter.h"
#include "llvm/MC/MCInstrInfo.h"
#include "llvm/MC/MCRegisterInfo.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/MCTargetOptions.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Support/raw_ostream.h"

namespace sunda::amd64 {
namespace {

constexpr const char* kTriple = "x86_64-unknown-linux-gnu";
constexpr int kOpCount = std::size(kX86Table) * MachineOp::kVariants;
constexpr int kPlainVectorRegisters = 16;

// Which of a row's opcodes the operands call for.
struct Form {
  static constexpr int kCount = 6;

  Operand::Sort last_input = Operand::kRegister;
  bool is_evex = false;

  int index() const { return 2 * last_input + (is_evex ? 1 : 0); }
};

std::string NameOf(MachineOp op, Form form) {
  constexpr std::string_view kPlainLengths[] = {"", "", "Y"};
  constexpr std::string_view kEvexLengths[] = {"Z", "Z128", "Z256", "", "Z"};
  constexpr std::string_view kMaskings[] = {"", "k", "kz", "k"};
  const X86Info& info = op.info();
  const bool wide = op.element == 8;
  std::string name;
  for (const char c : form.last_input == Operand::kConstant ? info.constant
                      : form.is_evex                        ? info.evex
                                                            : info.plain) {
    switch (c) {
      case '#': name += std::to_string(8 * op.element); break;
      case '$': name += "BWDQ"[std::countr_zero(static_cast<unsigned>(op.element))]; break;
      case '^': name += wide ? 'Q' : 'D'; break;
      case '&': name += wide ? "PD" : "PS"; break;
      case '@': name += {op.length > 0 ? 'P' : 'S', wide ? 'D' : 'S'}; break;
      case '%': name += (form.is_evex ? kEvexLengths : kPlainLengths)[op.length / 16]; break;
      case '*': name += form.last_input == Operand::kMemory ? 'm' : 'r'; break;
      case '!': name += wide ? "64" : ""; break;
      case '~': name += wide ? "32" : ""; break;
      default: name += c;
    }
  }
  return name += kMaskings[static_cast<int>(op.masking)];
}

const llvm::Target& X86Target() {
  LLVMInitializeX86TargetInfo();
  LLVMInitializeX86TargetMC();
  LLVMInitializeX86Disassembler();
  std::string error;
  const llvm::Target* target = llvm::TargetRegistry::lookupTarget(kTriple, error);
  SUNDA_CHECK(target != nullptr);
  return *target;
}

// LLVM does not install its numbers for opcodes and registers, so they are looked up by name. An
// opcode waits for its first use: finding them all would take longer than most compilations.
struct MachineCode {
  MachineCode() { FindRegisters(); }

  unsigned OpcodeOf(MachineOp op, Form form) const {
    static constinit std::atomic<uint16_t> opcodes[kOpCount][Form::kCount];
    std::atomic<uint16_t>& known = opcodes[op.index()][form.index()];
    if (known.load(std::memory_order_relaxed) == 0) {
      uint16_t found = FindOpcode(NameOf(op, form));
      // Some ops have no plain opcode, or have one for the smaller elements only.
      if (found == 0) found = FindOpcode(NameOf(op, {form.last_input, /*is_evex=*/true}));
      SUNDA_CHECK(found != 0);
      known = found;
    }
    return known.load(std::memory_order_relaxed);
  }

  // After the generic opcodes come the pseudo-instructions, and then the real ones by name.
  uint16_t FindOpcode(const std::string& name) const {
    const auto all =
        llvm::seq<unsigned>(llvm::TargetOpcode::GENERIC_OP_END + 1, instructions->getNumOpcodes());
    const auto found = llvm::partition_point(all, [&](unsigned opcode) {
      return instructions->get(opcode).isPseudo() || instructions->getName(opcode) < name;
    });
    return found != all.end() && instructions->getName(*found) == name ? *found : 0;
  }

  void FindRegisters() {
    for (const llvm::MCRegisterClass& candidates : registers->regclasses()) {
      const llvm::StringRef name = registers->getRegClassName(&candidates);
      const auto bank = name == "GR64"    ? PhysicalRegister::kGeneralBank
                        : name == "VR512" ? PhysicalRegister::kVectorBank
                        : name == "VK64"  ? PhysicalRegister::kMaskBank
                        : name == "GR8"   ? PhysicalRegister::kByteBank
                                          : PhysicalRegister::kNone;
      if (bank == PhysicalRegister::kNone) continue;
      for (const llvm::MCPhysReg reg : candidates) {
        // AH shares its number with SPL, and RIP with RAX.
        if (reg != registers->getProgramCounter() &&
            !llvm::StringRef(registers->getName(reg)).ends_with("H") &&
            registers->getEncodingValue(reg) < numbers[bank].size()) {
          numbers[bank][registers->getEncodingValue(reg)] = reg;
        }
      }
    }
    numbers[PhysicalRegister::kInstructionPointer][0] = registers->getProgramCounter();
  }

  const llvm::Target& target = X86Target();
  const std::unique_ptr<llvm::MCRegisterInfo> registers{target.createMCRegInfo(kTriple)};
  const std::unique_ptr<llvm::MCAsmInfo> assembly{target.createMCAsmInfo(*registers, kTriple, {})};
  const std::unique_ptr<llvm::MCSubtargetInfo> subtarget{
      target.createMCSubtargetInfo(kTriple, "", "")};
  const std::unique_ptr<llvm::MCInstrInfo> instructions{target.createMCInstrInfo()};
  // Encoding does not change it, since no operand is an expression.
  llvm::MCContext context{llvm::Triple(kTriple), assembly.get(), registers.get(), subtarget.get()};
  const std::unique_ptr<llvm::MCCodeEmitter> emitter{
      target.createMCCodeEmitter(*instructions, context)};

  std::array<std::array<uint16_t, 32>, PhysicalRegister::kInstructionPointer + 1> numbers{};
};

MachineCode& Llvm() {
  static auto* const instance = new MachineCode;
  return *instance;
}

}  // namespace

void Encode(MachineOp op, std::span<const Operand> operands, std::string& code) {
  MachineCode& mc = Llvm();
  llvm::MCInst instruction;
  Form form{.is_evex = op.length == 64};
  const auto add_register = [&](PhysicalRegister reg) {
    form.is_evex |= reg.number >= kPlainVectorRegisters ||
                    (reg.bank == PhysicalRegister::kMaskBank && !op.info().evex.empty());
    instruction.addOperand(llvm::MCOperand::createReg(mc.numbers[reg.bank][reg.number]));
  };
  const auto add_number = [&](int64_t value) {
    instruction.addOperand(llvm::MCOperand::createImm(value));
  };
  for (const Operand& operand : operands) {
    if (operand.sort == Operand::kRegister) {
      add_register(operand.reg);
    } else if (operand.sort == Operand::kMemory) {
      form.last_input = Operand::kMemory;
      add_register(operand.reg);
      add_number(operand.scale);
      add_register(operand.index);
      add_number(operand.value);
      add_register({});  // No segment.
    } else {
      if (operand.sort == Operand::kConstant) form.last_input = Operand::kConstant;
      add_number(operand.value);
    }
  }
  const unsigned opcode = mc.OpcodeOf(op, form);
  SUNDA_CHECK(mc.instructions->get(opcode).getNumOperands() == instruction.getNumOperands());
  instruction.setOpcode(opcode);

  llvm::SmallVector<char, 16> bytes;
  llvm::SmallVector<llvm::MCFixup, 1> fixups;
  mc.emitter->encodeInstruction(instruction, bytes, fixups, *mc.subtarget);
  code.append(bytes.data(), bytes.size());
}

std::string Disassemble(std::string_view code) {
  constexpr unsigned kIntelSyntax = 1;
  MachineCode& mc = Llvm();
  const std::unique_ptr<llvm::MCDisassembler> disassembler(
      mc.target.createMCDisassembler(*mc.subtarget, mc.context));
  const std::unique_ptr<llvm::MCInstPrinter> printer(mc.target.createMCInstPrinter(
      llvm::Triple(kTriple), kIntelSyntax, *mc.assembly, *mc.instructions, *mc.registers));
  printer->setPrintBranchImmAsAddress(true);

  std::string text;
  llvm::raw_string_ostream out(text);
  const llvm::ArrayRef<uint8_t> bytes(reinterpret_cast<const uint8_t*>(code.data()), code.size());
  for (uint64_t offset = 0, size = 0; offset < bytes.size(); offset += size) {
    llvm::MCInst instruction;
    SUNDA_CHECK(disassembler->getInstruction(instruction, size, bytes.slice(offset), offset,
                                             llvm::nulls()) == llvm::MCDisassembler::Success);
    out << llvm::format_hex(offset, 6) << ':';
    printer->printInst(&instruction, offset + size, "", *mc.subtarget, out);
    out << '\n';
  }
  return text;
}

}  // namespace sunda::amd64
