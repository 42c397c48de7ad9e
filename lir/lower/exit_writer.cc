#include "lir/lower/exit_writer.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "abi/launch.h"
#include "phases/states/describe_exit.h"

namespace sunda::lir {

void ExitWriter::Save(Opcode opcode, Reg base, size_t offset, Reg value) {
  const Function& function = out_.function();
  if (function.type(value) == Type::kBool) {
    const Reg one = out_.Constant(Type::kI32, 1);
    value = out_.Compute(Opcode::kSelect, Type::kI32, value, one, out_.Constant(Type::kI32, 0));
  }
  out_.Append({.opcode = opcode,
               .kind = KindOf(function.type(value)),
               .in = {base, kNoReg, value, kNoReg},
               .immediate = static_cast<int32_t>(offset)});
}

void ExitWriter::SaveResult(NodeId value) {
  const Reg area = parameters_.Read(kSaveAreaParameter);
  Save(Opcode::kStore, area, offsetof(SaveAreaHeader, result), registers_.Use(value));
}

// Lanes need a block for each exit, which they run as soon as some lane takes it.
BlockId ExitWriter::BlockFor(NodeId state, const Node& exit) {
  const auto [entry, is_new] = blocks_.try_emplace({state, exit.exit().cause});
  if (is_new || interface_.lanes > 1) {
    entry->second = names_.New();
    exits_.push_back({entry->second, state, exit.exit().cause, exit.position});
  }
  return entry->second;
}

// Gives the address that is a SaveAreaHeader short of the next free record.
Reg ExitWriter::ClaimRecord(Reg record_bytes, Reg one) {
  const Reg area = parameters_.Read(kSaveAreaParameter);
  const Reg number = out_.Define(Type::kI32, {.opcode = Opcode::kAtomicAdd,
                                              .kind = Kind::kI32,
                                              .in = {area, kNoReg, one, kNoReg},
                                              .immediate = offsetof(SaveAreaHeader, record_count)});
  const Reg wide_number = out_.Compute(Opcode::kZeroExtend, Type::kI64, number);
  return out_.Compute(Opcode::kAdd, Type::kI64, area,
                      out_.Compute(Opcode::kMul, Type::kI64, wide_number, record_bytes));
}

void ExitWriter::WriteBlocks(std::span<const NodeId> index_nodes, std::span<const Reg> indices) {
  if (exits_.empty()) return;
  constexpr size_t kRecord = sizeof(SaveAreaHeader);
  const bool has_lanes = interface_.lanes > 1;
  const Reg record_bytes = out_.Constant(Type::kI64, 0);  // Known once all have been written.
  for (const PendingExit& exit : exits_) {
    out_.set_position(exit.position);
    names_.Begin(exit.name, 0, /*is_cold=*/true);
    const Reg one = out_.Constant(Type::kI32, 1);
    const Reg base = ClaimRecord(record_bytes, one);
    Save(Opcode::kStore, base, kRecord + offsetof(ExitRecordHeader, site),
         out_.Constant(Type::kI32, static_cast<int64_t>(interface_.exits.size())));
    Save(
        Opcode::kStore, base, kRecord + offsetof(ExitRecordHeader, lanes),
        has_lanes ? out_.Define(Type::kI64, {Opcode::kActiveLanes}) : out_.Constant(Type::kI64, 1));

    std::vector<NodeId> saved(index_nodes.begin(), index_nodes.end());
    interface_.exits.push_back(DescribeExit(graph_, invariants_, exit.state, exit.cause, saved));
    uint32_t size = sizeof(ExitRecordHeader);
    for (size_t slot = 0; slot < saved.size(); ++slot, size += 8 * interface_.lanes) {
      const Reg value = slot < indices.size() ? indices[slot] : registers_.Use(saved[slot]);
      Save(has_lanes ? Opcode::kStoreLanes : Opcode::kStore, base, kRecord + size, value);
    }
    interface_.record_bytes = std::max(interface_.record_bytes, size);
    out_.Return();
  }
  out_.function().registers[record_bytes].value = Value::I64(interface_.record_bytes);
}

}  // namespace sunda::lir
