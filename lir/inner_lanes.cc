#include "lir/inner_lanes.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "lir/block_names.h"
#include "lir/function_writer.h"
#include "lir/lane_analysis.h"
#include "lir/lane_body.h"
#include "lir/loops.h"
#include "lir/overlap.h"

namespace sunda::lir {
namespace {

// Each costs time in proportion to the whole item.
constexpr size_t kMaxLoopsExamined = 16;
// Vectors spill far more bytes, and a kernel with one lane has nothing to fall back on.
constexpr size_t kMaxInstructions = 400;

std::span<const Instruction> CodeOf(const Function& item, BlockId first, BlockId last) {
  return {item.code.data() + item.blocks[first].begin, item.code.data() + item.blocks[last].end};
}

const Instruction* DefinitionIn(std::span<const Instruction> code, Reg reg) {
  const auto found = std::ranges::find(code, reg, &Instruction::result);
  return found == code.end() ? nullptr : &*found;
}

// The header is to test the counter, and set the Phis of the block after the loop. An inclusive
// loop leaves if `bound < counter`.
std::optional<InnerLoop> MatchCounter(const Function& item, BlockId header, BlockId latch) {
  const std::span<const Instruction> head = CodeOf(item, header, header);
  const Instruction& test = head.front();
  const bool is_inclusive = item.blocks[header].successors[1] == header + 1;
  const BlockId after = item.blocks[header].successors[is_inclusive ? 0 : 1];
  const auto sets_phi_after = [&](const Instruction& move) {
    return move.opcode == Opcode::kMove && item.registers[move.result].phi_of == after;
  };
  if (test.opcode != Opcode::kLt || head.back().in[0] != test.result || after <= latch ||
      item.blocks[header].successors[is_inclusive ? 1 : 0] != header + 1 ||
      !std::all_of(head.begin() + 1, head.end() - 1, sets_phi_after)) {
    return std::nullopt;
  }

  InnerLoop loop{header, latch, test.in[is_inclusive ? 1 : 0], test.in[is_inclusive ? 0 : 1]};
  const std::span<const Instruction> body = CodeOf(item, header + 1, latch);
  if (body.size() > kMaxInstructions) return std::nullopt;
  bool counts = false;
  bool stores = false;
  for (const Instruction& instruction : body) {
    stores |= instruction.opcode == Opcode::kStore;
    if (std::ranges::count(instruction.in, test.result) != 0) return std::nullopt;
    if (instruction.result == kNoReg || item.registers[instruction.result].phi_of != header)
      continue;
    const Instruction* step = DefinitionIn(body, instruction.in[0]);
    counts = instruction.result == loop.counter && step != nullptr &&
             step->opcode == Opcode::kAdd && step->in[0] == loop.counter &&
             item.is_constant(step->in[1]) && item.registers[step->in[1]].value.i64() == 1;
    if (!counts) return std::nullopt;
  }
  if (!counts || !stores || item.type(loop.counter) != Type::kI32) return std::nullopt;
  return loop;
}

// Fails if the body leaves the loop, other than by leaving the kernel.
bool ExtractIteration(const Function& item, InnerLoop& loop) {
  constexpr BlockId kFirst = 2;  // Of the body.
  const auto renumbered = [&](BlockId block) {
    return loop.header < block && block <= loop.latch ? block - loop.header - 1 + kFirst : kNoBlock;
  };
  loop.iteration.registers = item.registers;
  for (Register& reg : loop.iteration.registers) reg.phi_of = renumbered(reg.phi_of);

  FunctionWriter out(loop.iteration);
  out.BeginBlock();
  const std::span<const Instruction> body = CodeOf(item, loop.header + 1, loop.latch);
  std::vector<bool> is_defined(item.registers.size());
  for (const Instruction& instruction : body) {
    if (instruction.result != kNoReg) is_defined[instruction.result] = true;
  }
  for (const Instruction& instruction : body) {
    for (const Reg input : instruction.in) {
      if (input == kNoReg || item.is_constant(input) || is_defined[input]) continue;
      is_defined[input] = true;
      out.Append({.opcode = Opcode::kParameter, .result = input});
    }
  }
  out.Jump(1);
  out.BeginBlock();
  out.Append({.opcode = Opcode::kItemIndex, .result = loop.counter});
  out.Jump(kFirst);

  BlockId end = renumbered(loop.latch) + 1;
  for (BlockId block = loop.header + 1; block <= loop.latch; ++block) {
    out.BeginBlock();
    const std::span<const Instruction> code = CodeOf(item, block, block);
    for (const Instruction& instruction : code.first(code.size() - 1)) {
      if (instruction.result != loop.counter) loop.iteration.code.push_back(instruction);
    }
    out.set_position(code.back().position);
    if (block == loop.latch) {
      out.Return();
      break;
    }
    BlockId successors[2] = {kNoBlock, kNoBlock};
    for (const int way : {0, 1}) {
      const BlockId to = item.blocks[block].successors[way];
      if (to == kNoBlock) continue;
      successors[way] = item.blocks[to].is_cold ? end++ : renumbered(to);
      if (successors[way] == kNoBlock) return false;
    }
    if (successors[0] == kNoBlock) return false;
    out.End(code.back(), successors[0], successors[1]);
  }
  while (loop.iteration.blocks.size() < end) {
    out.BeginBlock(0, /*is_cold=*/true);
    out.Return();
  }
  return true;
}

class LoopWriter {
 public:
  LoopWriter(const Function& item, Function& result, int lanes)
      : item_(item), out_(result), names_(out_, item.blocks.size()), lanes_(lanes) {
    result = {item.name, item.origins, item.parameters, item.registers};
  }

  void Write(std::span<const InnerLoop> loops) {
    // What jumps to a header from before it, and from its latch, goes to these instead.
    struct Detour {
      BlockId entry = kNoBlock;
      BlockId test = kNoBlock;
    };
    std::vector<Detour> detours(item_.blocks.size());
    for (const InnerLoop& loop : loops) detours[loop.header] = {names_.New(), names_.New()};
    for (BlockId block = 0; block < item_.blocks.size(); ++block) {
      if (!loops.empty() && loops.front().header == block) {
        WriteInLanes(loops.front(), detours[block].entry, detours[block].test);
        loops = loops.subspan(1);
      }
      const Block& source = item_.blocks[block];
      const auto target = [&](BlockId to) {
        if (to == kNoBlock || detours[to].entry == kNoBlock) return to;
        return to > block ? detours[to].entry : detours[to].test;
      };
      names_.Begin(block, source.loop_depth, source.is_cold);
      const std::span<const Instruction> code = item_.instructions(source);
      out_.function().code.insert(out_.function().code.end(), code.begin(), code.end() - 1);
      out_.set_position(code.back().position);
      out_.End(code.back(), target(source.successors[0]), target(source.successors[1]));
    }
    names_.Resolve();
  }

 private:
  void WriteInLanes(const InnerLoop& loop, BlockId entry, BlockId test) {
    const uint32_t depth = item_.blocks[loop.header].loop_depth;
    const BlockId enter = names_.New();
    const BlockId done = names_.New();
    const auto i32 = [&](int64_t value) { return out_.Constant(Type::kI32, value); };

    names_.Begin(entry, depth - 1);
    const LaneAnalysis analysis(loop.iteration, /*has_lanes=*/true, /*speculate=*/true);
    const Reg overlap = Overlap(loop.iteration, analysis).Test(out_, loop.bound, lanes_);
    const Reg bound =
        out_.Compute(Opcode::kMax, Type::kI32, loop.bound, i32(INT32_MIN + lanes_ - 1));
    const Reg limit = out_.Compute(Opcode::kSelect, Type::kI32, overlap, i32(INT32_MIN),
                                   out_.Compute(Opcode::kSub, Type::kI32, bound, i32(lanes_ - 1)));
    LaneBody body(loop.iteration, analysis, lanes_, out_, names_);
    body.EmitSetup();
    out_.Jump(test);

    // The allocator weighs by depth, and is to favour these.
    names_.Begin(test, depth + 1);
    out_.Branch(out_.Compute(Opcode::kLt, Type::kBool, loop.counter, limit), enter, loop.header);
    names_.Begin(enter, depth + 1);
    body.Emit({.x = loop.counter, .done = done, .give_up = loop.header, .loop_depth = depth + 1});
    names_.Begin(done, depth + 1);
    out_.Move(loop.counter, out_.Compute(Opcode::kAdd, Type::kI32, loop.counter, i32(lanes_)));
    out_.Jump(test);
  }

  const Function& item_;
  FunctionWriter out_;
  BlockNames names_;
  const int lanes_;
};

}  // namespace

std::vector<InnerLoop> FindLoopsForLanes(const Function& item) {
  std::vector<InnerLoop> loops;
  size_t examined = 0;
  for (const auto [header, latch] : InnermostLoops(item)) {
    if (header == latch || examined == kMaxLoopsExamined) continue;
    std::optional<InnerLoop> loop = MatchCounter(item, header, latch);
    if (!loop) continue;
    ++examined;
    if (!ExtractIteration(item, *loop)) continue;
    const LaneAnalysis analysis(loop->iteration, /*has_lanes=*/true, /*speculate=*/true);
    if (analysis.succeeded() && analysis.exits_come_first() &&
        Overlap(loop->iteration, analysis).can_be_tested()) {
      loops.push_back(*std::move(loop));
    }
  }
  return loops;
}

Function RunLoopsInLanes(const Function& item, const std::vector<InnerLoop>& loops, int lanes) {
  Function result;
  LoopWriter(item, result, lanes).Write(loops);
  return result;
}

}  // namespace sunda::lir
