#include "lir/lower/exit_writer.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "abi/launch.h"
#include "phases/states/describe_exit.h"

namespace sunda::lir {

void ExitWriter::Save(Reg base, size_t offset, Reg value) {
  Function& function = out_.function();
  const uint8_t lanes = function.registers[value].lanes;
  if (function.type(value) == Type::kBool) {
    const auto constant = [&](int64_t number) {
      const Reg reg = out_.Constant(Type::kI32, number);
      function.registers[reg].lanes = lanes;
      return reg;
    };
    value = out_.Define(
        Type::kI32, {.opcode = Opcode::kSelect, .in = {value, constant(1), constant(0), kNoReg}},
        lanes);
  }
  out_.Append({.opcode = lanes > 1 ? Opcode::kStoreLanes : Opcode::kStore,
               .kind = KindOf(function.type(value)),
               .in = {base, kNoReg, value, kNoReg},
               .immediate = static_cast<int32_t>(offset)});
}

void ExitWriter::SaveResult(NodeId value) {
  Save(parameters_.Read(kSaveAreaParameter), offsetof(SaveAreaHeader, result),
       registers_.Use(value));
}

BlockId ExitWriter::BlockFor(NodeId state, const Node& exit) {
  const auto [entry, is_new] = blocks_.try_emplace({state, exit.exit().cause});
  if (is_new) {
    entry->second = names_.New();
    exits_.push_back({entry->second, state, exit.exit().cause, exit.position});
  }
  return entry->second;
}

// Gives the address that is a SaveAreaHeader short of the next free record.
Reg ExitWriter::ClaimRecord() {
  if (record_bytes_ == kNoReg) record_bytes_ = out_.Constant(Type::kI64, 0);
  const Reg area = parameters_.Read(kSaveAreaParameter);
  const Reg number =
      out_.Define(Type::kI32, {.opcode = Opcode::kAtomicAdd,
                               .kind = Kind::kI32,
                               .in = {area, kNoReg, out_.Constant(Type::kI32, 1), kNoReg},
                               .immediate = offsetof(SaveAreaHeader, record_count)});
  const Reg wide_number = out_.Compute(Opcode::kZeroExtend, Type::kI64, number);
  return out_.Compute(Opcode::kAdd, Type::kI64, area,
                      out_.Compute(Opcode::kMul, Type::kI64, wide_number, record_bytes_));
}

void ExitWriter::WriteRecord(const Node& exit) {
  WriteRecord(exit.in[2], exit.exit().cause, exit.in[0], exit.in[1]);
}

// Without a mask and an x, it is for the function's one item.
void ExitWriter::WriteRecord(NodeId state, ExitCause cause, NodeId mask, NodeId x) {
  constexpr size_t kRecord = sizeof(SaveAreaHeader);
  const int lanes = mask == kNoNode ? 1 : LanesOf(graph_[mask].type);
  const Reg base = ClaimRecord();
  Save(base, kRecord + offsetof(ExitRecordHeader, site),
       out_.Constant(Type::kI32, static_cast<int64_t>(interface_.exits.size())));
  Save(base, kRecord + offsetof(ExitRecordHeader, lanes),
       lanes > 1 ? out_.Compute(Opcode::kActiveLanes, Type::kI64, registers_.Use(mask))
                 : out_.Constant(Type::kI64, 1));

  std::vector<NodeId> saved(index_nodes_.begin(), index_nodes_.end());
  if (x != kNoNode) saved[0] = x;
  interface_.exits.push_back(DescribeExit(graph_, invariants_, state, cause, saved));
  uint32_t size = sizeof(ExitRecordHeader);
  for (size_t slot = 0; slot < saved.size(); ++slot, size += 8 * interface_.lanes) {
    Reg value = slot < index_nodes_.size() ? indices_[slot] : kNoReg;
    if (value == kNoReg) {
      value = registers_.Spread(saved[slot], lanes);
    } else if (lanes > 1) {
      value = registers_.Broadcast(registers_.WithStride(value, 0), Type::kI32, lanes);
    }
    Save(base, kRecord + size, value);
  }
  interface_.record_bytes = std::max(interface_.record_bytes, size);
}

void ExitWriter::WriteBlocks() {
  for (const PendingExit& exit : exits_) {
    out_.set_position(exit.position);
    names_.Begin(exit.name, 0, /*is_cold=*/true);
    WriteRecord(exit.state, exit.cause, kNoNode, kNoNode);
    out_.Return();
  }
  if (record_bytes_ == kNoReg) return;
  out_.function().registers[record_bytes_].value = Value::I64(interface_.record_bytes);
}

}  // namespace sunda::lir
