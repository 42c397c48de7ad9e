#include "lir/inner_lanes.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "lir/block_names.h"
#include "lir/dry_run.h"
#include "lir/function_writer.h"
#include "lir/lane_analysis.h"
#include "lir/lane_body.h"
#include "lir/loops.h"
#include "lir/lower/parameters.h"
#include "lir/overlap.h"
#include "lir/row_walks.h"
#include "lir/unroll.h"

namespace sunda::lir {
namespace {

// Each costs time in proportion to the whole item.
constexpr size_t kMaxLoopsExamined = 16;
// Vectors spill far more bytes.
constexpr size_t kMaxInstructions = 400;

bool CarriesOnlyCounterAndStores(const Function& item, const CountedLoop& loop) {
  const std::span<const Instruction> body = CodeOf(item, loop.header + 1, loop.latch);
  const auto carries_more = [&](const Instruction& instruction) {
    return instruction.result != kNoReg && instruction.result != loop.counter &&
           item.registers[instruction.result].phi_of == loop.header;
  };
  return std::ranges::none_of(body, carries_more) &&
         std::ranges::count(body, Opcode::kStore, &Instruction::opcode) != 0;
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
  const std::span<const Instruction> body =
      CodeOf(item, loop.header + (loop.body_reads_test ? 0 : 1), loop.latch);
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
  if (loop.body_reads_test) loop.iteration.code.push_back(body.front());
  out.Jump(kFirst);

  BlockId end = renumbered(loop.latch) + 1;
  for (BlockId block = loop.header + 1; block <= loop.latch; ++block) {
    out.BeginBlock(item.blocks[block].loop_depth - item.blocks[loop.header].loop_depth);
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
    // Its exits are empty, so it must be able to start again at every one.
    out.End({.opcode = code.back().opcode, .in = {code.back().in[0], kNoReg, kNoReg, kNoReg}},
            successors[0], successors[1]);
  }
  while (loop.iteration.blocks.size() < end) {
    out.BeginBlock(0, /*is_cold=*/true);
    out.Return();
  }
  return true;
}

Reg HeapOf(const Function& item) {
  for (const Instruction& read : CodeOf(item, 0, 0)) {
    if (read.opcode == Opcode::kParameter && read.immediate == kHeapParameter) return read.result;
  }
  return kNoReg;
}

// If an iteration may leave the kernel, the later ones must not first make trips that it does not:
// they were never meant to run, and might not end.
bool CanGiveUpInTime(const LaneAnalysis& analysis) {
  const auto is_uneven = [&](LoopBounds loop) { return !analysis.waiting(loop.header).empty(); };
  return analysis.first_exit() == analysis.item().blocks.size() ||
         std::ranges::none_of(AllLoops(analysis.item()), is_uneven);
}

bool PrepareForLanes(const Function& item, InnerLoop& loop) {
  const auto fits = [](const LaneAnalysis& part) {
    return part.has_fast_body() && CanGiveUpInTime(part);
  };
  const auto can_run = [&](const LaneAnalysis& part) {
    return fits(part) && Overlap(loop.iteration, part).can_be_tested();
  };
  if (const LaneAnalysis whole = LaneAnalysis::OfFastBody(loop.iteration); whole.has_fast_body()) {
    return can_run(whole);
  }
  loop.dry_run = SplitOffDryRun(loop.iteration, HeapOf(item));
  return loop.dry_run && fits(LaneAnalysis::OfFastBody(*loop.dry_run)) &&
         can_run(LaneAnalysis::OfFastBody(loop.iteration));
}

class LoopWriter {
 public:
  LoopWriter(const Function& item, Function& result)
      : item_(item), out_(result), names_(out_, item.blocks.size()) {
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
      out_.CopyBlock(item_.instructions(source), target(source.successors[0]),
                     target(source.successors[1]));
    }
    names_.Resolve();
  }

 private:
  // A body is written into a function that starts with its own registers.
  Function UnrollRowWalks(Function iteration, const RowWalks& walks) {
    std::vector<Register>& shared = out_.function().registers;
    iteration.registers.resize(shared.size(), {Type::kI32});
    iteration = Unroll(iteration, walks.loops, RowWalks::kTrips);
    for (size_t reg = shared.size(); reg < iteration.registers.size(); ++reg) {
      shared.emplace_back(iteration.registers[reg]).phi_of = kNoBlock;
    }
    return iteration;
  }

  void WriteInLanes(const InnerLoop& loop, BlockId entry, BlockId test) {
    const uint32_t depth = item_.blocks[loop.header].loop_depth;
    const BlockId enter = names_.New();
    const auto i32 = [&](int64_t value) { return out_.Constant(Type::kI32, value); };

    names_.Begin(entry, depth - 1);
    const LaneAnalysis plain = LaneAnalysis::OfFastBody(loop.iteration);
    const Reg overlap = Overlap(loop.iteration, plain).Test(out_, loop.bound, loop.lanes);
    const Reg limit = out_.Compute(Opcode::kSelect, Type::kI32, overlap, i32(INT32_MIN),
                                   EmitLimit(out_, loop.bound, loop.lanes - 1));
    Function unrolled;
    std::optional<LaneAnalysis> faster;
    if (const RowWalks walks(loop.iteration, plain); !walks.loops.empty()) {
      unrolled = UnrollRowWalks(loop.iteration, walks);
      faster.emplace(LaneAnalysis::OfFastBody(unrolled));
    }
    LaneBody body(faster && faster->has_fast_body() ? *faster : plain, loop.lanes, out_, names_);
    body.EmitSetup();
    std::optional<LaneAnalysis> dry;
    std::optional<LaneBody> dry_body;
    if (loop.dry_run) {
      dry.emplace(LaneAnalysis::OfFastBody(*loop.dry_run));
      dry_body.emplace(*dry, loop.lanes, out_, names_).EmitSetup();
    }
    out_.Jump(test);

    // The allocator weighs by depth, and is to favour these.
    names_.Begin(test, depth + 1);
    out_.Branch(out_.Compute(Opcode::kLt, Type::kBool, loop.counter, limit), enter, loop.header);
    names_.Begin(enter, depth + 1);
    const auto emit = [&](LaneBody& part) {
      const BlockId done = names_.New();
      part.Emit({.x = loop.counter, .done = done, .give_up = loop.header, .loop_depth = depth + 1});
      names_.Begin(done, depth + 1);
    };
    if (dry_body) emit(*dry_body);
    emit(body);
    out_.Move(loop.counter, out_.Compute(Opcode::kAdd, Type::kI32, loop.counter, i32(loop.lanes)));
    out_.Jump(test);
  }

  const Function& item_;
  FunctionWriter out_;
  BlockNames names_;
};

}  // namespace

std::vector<InnerLoop> FindLoopsForLanes(const Function& item) {
  std::vector<InnerLoop> loops;
  size_t examined = 0;
  for (const LoopBounds bounds : AllLoops(item)) {
    if (examined == kMaxLoopsExamined) break;
    if (CodeOf(item, bounds.header, bounds.latch).size() > kMaxInstructions) continue;
    if (!loops.empty() && loops.back().latch > bounds.header) continue;
    const std::optional<CountedLoop> counted = MatchCounter(item, bounds);
    if (!counted || !CarriesOnlyCounterAndStores(item, *counted)) continue;
    ++examined;
    InnerLoop loop{*counted};
    if (ExtractIteration(item, loop) && PrepareForLanes(item, loop)) {
      loops.push_back(std::move(loop));
    }
  }
  return loops;
}

Function RunLoopsInLanes(const Function& item, const std::vector<InnerLoop>& loops) {
  Function result;
  LoopWriter(item, result).Write(loops);
  return result;
}

}  // namespace sunda::lir
