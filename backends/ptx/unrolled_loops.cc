#include "backends/ptx/unrolled_loops.h"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include "lir/block_names.h"
#include "lir/function_writer.h"
#include "lir/loops.h"
#include "lir/lower/stepped_pointers.h"
#include "lir/unroll.h"

namespace sunda::ptx {
namespace {

using lir::BlockId;
using lir::Function;
using lir::Instruction;
using lir::kNoBlock;
using lir::kNoReg;
using lir::Opcode;
using lir::Reg;

constexpr size_t kMaxTrips = 8;
constexpr size_t kMaxUnrolledInstructions = 160;

// Each block of its body goes on to the next one, or out of the loop.
struct Loop : lir::CountedLoop {
  int trips;
  std::vector<lir::Stride> advances;  // See lir::FindAdvances.
  BlockId late_exit = kNoBlock;       // If its checks are predicates: where a failed one goes.
};

bool IsChain(const Function& item, lir::LoopBounds loop) {
  for (BlockId block = loop.header + 1; block < loop.latch; ++block) {
    const auto [next, out] = std::ranges::minmax(item.blocks[block].successors);
    if (next != block + 1 || out <= loop.latch || out == kNoBlock) return false;
  }
  return true;
}

// Whether the block ends by checking an index that follows no pattern, for the next load.
bool ChecksLoadedIndex(const Function& item, const Loop& loop, BlockId block) {
  const std::span<const Instruction> body = CodeOf(item, loop.header + 1, loop.latch);
  const auto branch = body.begin() + (item.blocks[block].end - item.blocks[loop.header].end - 1);
  const auto test = std::ranges::find(body.begin(), branch, branch->in[0], &Instruction::result);
  const auto load = std::ranges::find(branch, body.end(), Opcode::kLoad, &Instruction::opcode);
  return test != branch && (test->opcode == Opcode::kBelow || test->opcode == Opcode::kLt) &&
         load != body.end() && load->in[1] == test->in[0] &&
         loop.advances[load - body.begin()] == lir::kVarying;
}

// The exit must not mind in which trip the item left.
BlockId FindLateExit(const Function& item, const Loop& loop) {
  const BlockId exit = item.blocks[loop.header + 1].successors[1];
  if (exit == kNoBlock || !item.blocks[exit].is_cold) return kNoBlock;
  for (BlockId block = loop.header + 1; block < loop.latch; ++block) {
    if (item.blocks[block].successors[1] != exit || !ChecksLoadedIndex(item, loop, block)) {
      return kNoBlock;
    }
  }
  const auto matters_to_exit = [&](const Instruction& instruction) {
    const auto reads_it = [&](const Instruction& saving) {
      return std::ranges::count(saving.in, instruction.result) != 0;
    };
    const bool only_loads = instruction.opcode == Opcode::kLoad && !instruction.is_ordered();
    return (instruction.kind != Kind::kVoid && !only_loads) ||
           (instruction.result != kNoReg &&
            std::ranges::any_of(CodeOf(item, exit, exit), reads_it));
  };
  return std::ranges::any_of(CodeOf(item, loop.header, loop.latch), matters_to_exit) ? kNoBlock
                                                                                     : exit;
}

std::vector<Loop> FindLoops(const Function& item) {
  std::vector<Loop> loops;
  std::vector<lir::Stride> strides;
  for (const lir::LoopBounds bounds : InnermostLoops(item)) {
    const size_t size = CodeOf(item, bounds.header, bounds.latch).size();
    const size_t trips = std::bit_floor(std::min(kMaxTrips, kMaxUnrolledInstructions / size));
    if (trips < 2 || AssemblerUnrolls(item, bounds) || !IsChain(item, bounds)) continue;
    const std::optional<lir::CountedLoop> counted = MatchCounter(item, bounds);
    if (!counted || counted->body_reads_test) continue;
    strides.resize(item.registers.size());
    loops.push_back({*counted, static_cast<int>(trips), FindAdvances(item, *counted, strides)});
    loops.back().late_exit = FindLateExit(item, loops.back());
  }
  return loops;
}

class Unroller {
 public:
  Unroller(const Function& item, Function& result, bool has_unchecked_loads)
      : item_(item),
        out_(result),
        names_(out_, item.blocks.size()),
        has_unchecked_loads_(has_unchecked_loads) {}

  // A header's name goes to the unrolled loop, and the header gets a new one.
  void Write(std::span<const Loop> loops) {
    BlockId rest = kNoBlock;
    for (BlockId block = 0; block < item_.blocks.size(); ++block) {
      const lir::Block& source = item_.blocks[block];
      BlockId first = source.successors[0];
      names_.Begin(block, source.loop_depth, source.is_cold);
      if (!loops.empty() && block == loops.front().header) {
        rest = names_.New();
        WriteUnrolled(loops.front(), rest);
        names_.Begin(rest, source.loop_depth);
      } else if (!loops.empty() && block == loops.front().latch) {
        first = rest;
        loops = loops.subspan(1);
      }
      out_.CopyBlock(item_.instructions(source), first, source.successors[1]);
    }
    names_.Resolve();
  }

 private:
  void WriteUnrolled(const Loop& loop, BlockId rest) {
    const Instruction& test = CodeOf(item_, loop.header, loop.header).front();
    const BlockId body = names_.New();
    depth_ = item_.blocks[loop.header].loop_depth;
    out_.set_position(test.position);
    const Reg limit = EmitLimit(out_, loop.bound, loop.trips - 1);
    const auto enter_or_finish = [&] {
      out_.set_position(test.position);
      out_.Branch(out_.Compute(Opcode::kLt, Type::kBool, loop.counter, limit), body, rest);
    };
    enter_or_finish();

    names_.Begin(body, depth_);
    out_.Append(test);  // Code beyond a way out may read it.
    passed_ = kNoReg;
    first_addresses_.clear();
    for (int trip = 0; trip < loop.trips; ++trip) WriteTrip(loop, trip);
    if (passed_ != kNoReg) LeaveUnless(passed_, true, loop.late_exit);
    enter_or_finish();
  }

  // Where the access goes in the first trip, but for its offset.
  Reg FirstAddressOf(const Instruction& access) {
    const int size = SizeOf(access.kind);
    const auto [entry, is_new] = first_addresses_.try_emplace({access.in[0], access.in[1], size});
    if (!is_new) return entry->second;
    const Reg index = out_.Compute(Opcode::kConvert, Type::kI64, access.in[1]);
    const Reg bytes =
        out_.Compute(Opcode::kMul, Type::kI64, index, out_.Constant(Type::kI64, size));
    out_.function().code.back().flags |= lir::kHasNarrowFactors;
    return entry->second = out_.Compute(Opcode::kAdd, Type::kI64, access.in[0], bytes);
  }

  void WriteTrip(const Loop& loop, int trip) {
    const std::span<const Instruction> body = CodeOf(item_, loop.header + 1, loop.latch);
    BlockId block = loop.header + 1;
    for (size_t i = 0; i < loop.advances.size(); ++i) {
      Instruction copy = body[i];
      out_.set_position(copy.position);
      if (copy.opcode == Opcode::kBranch) {
        WriteWayOut(loop, block++, copy.in[0]);
        continue;
      }
      const bool is_steady = loop.advances[i] != lir::kVarying;
      // Both trips' elements are in the array, so the index cannot have wrapped between them.
      if (is_steady && loop.advances[i] != 0) {
        copy.in[0] = FirstAddressOf(copy);
        copy.in[1] = kNoReg;
        copy.immediate += trip * loop.advances[i] * SizeOf(copy.kind);
      }
      // Its own check has been proved for all trips.
      const bool relies_on_no_check =
          !has_unchecked_loads_ && is_steady && block == loop.header + 1;
      if (copy.opcode == Opcode::kLoad && passed_ != kNoReg && !relies_on_no_check) {
        // To a new register, or it would have to wait for the last trip's value.
        copy.in[3] = passed_;
        out_.Move(copy.result, out_.Define(item_.type(copy.result), copy));
      } else {
        out_.Append(copy);
      }
    }
  }

  void WriteWayOut(const Loop& loop, BlockId block, Reg condition) {
    const auto [on_true, on_false] = item_.blocks[block].successors;
    if (loop.late_exit == kNoBlock) {
      LeaveUnless(condition, on_true == block + 1, std::max(on_true, on_false));
    } else if (passed_ == kNoReg) {
      passed_ = out_.Compute(Opcode::kMove, Type::kBool, condition);
    } else {
      passed_ = out_.Compute(Opcode::kAnd, Type::kBool, passed_, condition);
    }
  }

  void LeaveUnless(Reg condition, bool outcome, BlockId out) {
    const BlockId next = names_.New();
    out_.Branch(condition, outcome ? next : out, outcome ? out : next);
    names_.Begin(next, depth_);
  }

  const Function& item_;
  lir::FunctionWriter out_;
  lir::BlockNames names_;
  const bool has_unchecked_loads_;
  uint32_t depth_ = 0;
  Reg passed_ = kNoReg;  // Whether all the checks so far have, if they are predicates.
  std::map<std::tuple<Reg, Reg, int>, Reg> first_addresses_;
};

}  // namespace

bool UnrollLoops(Function& item, bool has_unchecked_loads) {
  const std::vector<Loop> loops = FindLoops(item);
  if (loops.empty()) return false;
  Function result = {item.name, item.origins, item.parameters, item.registers};
  Unroller(item, result, has_unchecked_loads).Write(loops);
  item = std::move(result);
  return true;
}

}  // namespace sunda::ptx
