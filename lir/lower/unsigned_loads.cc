#include "lir/lower/unsigned_loads.h"

#include <algorithm>
#include <vector>

namespace sunda::lir {
namespace {

bool IsSignedLoad(const Instruction& load) {
  return load.opcode == Opcode::kLoad && (load.kind == Kind::kI8 || load.kind == Kind::kI16);
}

}  // namespace

void MakeUnsignedLoads(Function& item) {
  if (std::ranges::none_of(item.code, IsSignedLoad)) return;
  const std::vector<uint32_t> reads = item.CountReads();
  std::vector<Instruction*> loads(item.registers.size());
  for (Instruction& instruction : item.code) {
    if (IsSignedLoad(instruction)) loads[instruction.result] = &instruction;
    if (instruction.opcode != Opcode::kAnd || !item.is_constant(instruction.in[1])) continue;
    Instruction* const load = loads[instruction.in[0]];
    if (load == nullptr || reads[load->result] != 1) continue;
    const bool is_byte = load->kind == Kind::kI8;
    if (item.registers[instruction.in[1]].value.i64() != (is_byte ? 0xFF : 0xFFFF)) continue;
    load->kind = is_byte ? Kind::kU8 : Kind::kU16;
    instruction.opcode = Opcode::kMove;
    instruction.in[1] = kNoReg;
  }
}

}  // namespace sunda::lir
