#include "lir/unroll.h"

#include <numeric>
#include <optional>
#include <utility>

#include "lir/block_names.h"
#include "lir/function_writer.h"

namespace sunda::lir {
namespace {

class Unroller {
 public:
  Unroller(const Function& item, Function& result, int trips)
      : item_(item),
        out_(result),
        names_(out_, item.blocks.size()),
        trips_(trips),
        renamed_(item.registers.size()) {
    result = {item.name, item.origins, item.parameters, item.registers};
    std::iota(renamed_.begin(), renamed_.end(), 0);
  }

  void Write(std::span<const StraightLoop> loops) {
    for (BlockId block = 0; block < item_.blocks.size(); ++block) {
      const Block& source = item_.blocks[block];
      names_.Begin(block, source.loop_depth, source.is_cold);
      if (!loops.empty() && loops.front().header == block + 1) {
        WriteUnrolled(loops.front());
        loops = loops.subspan(1);
      } else {
        out_.CopyBlock(item_.instructions(source), source.successors[0], source.successors[1]);
      }
    }
    names_.Resolve();
  }

 private:
  std::span<const Instruction> WorkOf(BlockId block) const {
    const std::span<const Instruction> code = CodeOf(item_, block, block);
    return code.first(code.size() - 1);
  }
  bool IsPhiOf(Reg reg, BlockId block) const {
    return reg != kNoReg && item_.registers[reg].phi_of == block;
  }

  // From the block before the loop up to the jump to the loop.
  void WriteUnrolled(const StraightLoop& loop) {
    const BlockId header = names_.New();
    const BlockId body = names_.New();
    const BlockId rest = names_.New();
    std::vector<std::pair<Reg, Reg>> phis;  // The loop's, and the new one's.
    for (Instruction instruction : WorkOf(loop.header - 1)) {
      if (IsPhiOf(instruction.result, loop.header)) {
        const Reg phi = out_.function().NewRegister(item_.type(instruction.result));
        out_.function().registers[phi].phi_of = header;
        phis.emplace_back(instruction.result, phi);
        renamed_[instruction.result] = phi;
        instruction.result = phi;
      }
      out_.function().code.push_back(instruction);
    }
    out_.set_position(CodeOf(item_, loop.header, loop.header).back().position);
    const Reg limit = EmitLimit(out_, renamed_[loop.bound], trips_ - 1);
    out_.Jump(header);

    const uint32_t depth = item_.blocks[loop.header].loop_depth;
    names_.Begin(header, depth);
    out_.Branch(out_.Compute(Opcode::kLt, Type::kBool, renamed_[loop.counter], limit), body, rest);
    names_.Begin(body, depth);
    WriteTrips(loop, phis);
    out_.Jump(header);

    names_.Begin(rest, depth - 1);
    for (const auto [phi, unrolled_phi] : phis) out_.Move(phi, unrolled_phi);
    out_.Jump(loop.header);
    for (const Instruction& instruction : WorkOf(loop.latch)) {
      if (instruction.result != kNoReg) renamed_[instruction.result] = instruction.result;
    }
    for (const auto [phi, unrolled_phi] : phis) renamed_[phi] = phi;
  }

  void WriteTrips(const StraightLoop& loop, std::span<const std::pair<Reg, Reg>> phis) {
    const std::span<const Instruction> body = WorkOf(loop.latch);
    const Reg counter = renamed_[loop.counter];
    std::vector<Reg> first_indices(body.size());
    for (int trip = 0; trip < trips_; ++trip) {
      for (size_t i = 0; i < body.size(); ++i) {
        Instruction copy = body[i];
        if (copy.result == loop.counter) {
          renamed_[loop.counter] =
              out_.Compute(Opcode::kAdd, Type::kI32, counter, out_.Constant(Type::kI32, trip + 1));
          continue;
        }
        for (Reg& input : copy.in) input = input == kNoReg ? kNoReg : renamed_[input];
        if (trip == 0) first_indices[i] = copy.in[1];
        // Both trips' elements are in the array, so the index cannot have wrapped between them.
        if (loop.advances[i] != kVarying) {
          copy.in[1] = first_indices[i];
          copy.immediate += trip * loop.advances[i] * SizeOf(copy.kind);
        }
        if (copy.result != kNoReg) {
          copy.result = renamed_[body[i].result] =
              out_.function().NewRegister(item_.type(copy.result));
        }
        out_.function().code.push_back(copy);
      }
    }
    for (const auto [phi, unrolled_phi] : phis) {
      if (renamed_[phi] != unrolled_phi) out_.Move(unrolled_phi, renamed_[phi]);
    }
  }

  const Function& item_;
  FunctionWriter out_;
  BlockNames names_;
  const int trips_;
  std::vector<Reg> renamed_;  // By the item's register: its value in the trip being written.
};

}  // namespace

std::vector<Stride> FindAdvances(const Function& item, const CountedLoop& loop,
                                 std::vector<Stride>& strides) {
  const std::span<const Instruction> blocks = CodeOf(item, loop.header + 1, loop.latch);
  const std::span<const Instruction> body = blocks.first(blocks.size() - 1);
  const auto set_all = [&](Stride stride) {
    for (const Instruction& instruction : body) {
      if (instruction.result != kNoReg) strides[instruction.result] = stride;
    }
  };
  const auto stride_of = [&](Reg reg) { return reg == kNoReg ? 0 : strides[reg]; };
  set_all(kVarying);
  strides[loop.counter] = 1;
  std::vector<Stride> advances;
  for (const Instruction& instruction : body) {
    const bool is_access = instruction.kind != Kind::kVoid;
    const bool has_one_base = is_access && stride_of(instruction.in[0]) == 0;
    advances.push_back(has_one_base ? stride_of(instruction.in[1]) : kVarying);
    if (!is_access && instruction.result != kNoReg &&
        item.registers[instruction.result].phi_of == kNoBlock) {
      strides[instruction.result] = StrideOf(item, instruction, stride_of);
    }
  }
  set_all(0);
  return advances;
}

std::vector<StraightLoop> FindStraightLoops(const Function& item, size_t max_instructions) {
  std::vector<StraightLoop> loops;
  std::vector<Stride> strides;
  for (const LoopBounds bounds : InnermostLoops(item)) {
    if (bounds.latch != bounds.header + 1 ||
        CodeOf(item, bounds.header - 1, bounds.header - 1).back().opcode != Opcode::kJump ||
        item.blocks[bounds.header - 1].successors[0] != bounds.header ||
        CodeOf(item, bounds.latch, bounds.latch).size() > max_instructions) {
      continue;
    }
    const std::optional<CountedLoop> loop = MatchCounter(item, bounds);
    if (!loop || loop->body_reads_test) continue;
    strides.resize(item.registers.size());
    loops.push_back({*loop, FindAdvances(item, *loop, strides)});
  }
  return loops;
}

Function Unroll(const Function& item, std::span<const StraightLoop> loops, int trips) {
  Function result;
  Unroller(item, result, trips).Write(loops);
  return result;
}

}  // namespace sunda::lir
