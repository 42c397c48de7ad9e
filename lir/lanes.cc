#include "lir/lanes.h"

#include <optional>
#include <span>

#include "lir/block_names.h"
#include "lir/function_writer.h"
#include "lir/lane_analysis.h"
#include "lir/lane_body.h"
#include "lir/parameters.h"

namespace sunda::lir {
namespace {

class SpanLoop {
 public:
  SpanLoop(const Function& item, Function& result) : item_(item), out_(result), names_(out_) {
    result.name = item.name;
    result.origins = item.origins;
    result.parameters = item.parameters;
    result.registers.reserve(4 * item.registers.size());
    result.registers = item.registers;
    for (Register& reg : result.registers) reg.phi_of = kNoBlock;
    result.code.reserve(4 * item.code.size() + 32);

    out_.BeginBlock();
    const std::span<const Instruction> setup = item.instructions(item.blocks[0]);
    result.code.assign(setup.begin(), setup.end() - 1);
  }

  void EmitCall(const LaneAnalysis& analysis) {
    LaneBody(item_, analysis, 1, out_, names_).Emit({.x = kNoReg, .done = finished_});
    Finish();
  }

  void EmitOneBody(const LaneAnalysis& analysis, int lanes) {
    ReadSpan();
    EmitGeneral(analysis, lanes, end_, finished_);
    Finish();
  }

  void EmitBothBodies(const LaneAnalysis& fast, const LaneAnalysis& general, LaneCounts lanes) {
    ReadSpan();
    const BlockId setup = names_.New();
    const BlockId test = names_.New();
    const BlockId enter = names_.New();
    const BlockId done = names_.New();
    const BlockId rest = names_.New();
    const BlockId some_left = names_.New();
    // The allocator weighs by depth, and is to favour the fast body.
    constexpr uint32_t kDepth = 3;
    const Reg width = out_.Constant(Type::kI32, lanes.widest);

    out_.Jump(setup);
    names_.Begin(setup);
    LaneBody body(item_, fast, lanes.widest, out_, names_);
    body.EmitSetup();
    out_.Jump(test);
    names_.Begin(test, kDepth);
    out_.Branch(out_.Compute(Opcode::kLt, Type::kBool, ItemsBefore(end_), width), rest, enter);
    names_.Begin(enter, kDepth);
    body.Emit({.x = x_, .done = done, .give_up = rest, .loop_depth = kDepth});
    names_.Begin(done, kDepth);
    Advance(lanes.widest);
    out_.Jump(test);

    names_.Begin(rest);
    BranchOnItemsBefore(end_, some_left, finished_);
    names_.Begin(some_left);
    const Reg count = out_.Compute(Opcode::kMin, Type::kI32, ItemsBefore(end_), width);
    EmitGeneral(general, lanes.narrowest, out_.Compute(Opcode::kAdd, Type::kI32, x_, count), setup);
    Finish();
  }

 private:
  void ReadSpan() {
    x_ = out_.Define(Type::kI32, {.opcode = Opcode::kParameter, .immediate = BeginParameter(0)});
    out_.function().registers[x_].stride = 1;
    end_ = out_.Define(Type::kI32, {.opcode = Opcode::kParameter, .immediate = EndParameter(0)});
  }

  // A difference, because x may step past the largest integer.
  Reg ItemsBefore(Reg end) { return out_.Compute(Opcode::kSub, Type::kI32, end, x_); }

  void BranchOnItemsBefore(Reg end, BlockId some, BlockId none) {
    const Reg count = ItemsBefore(end);
    out_.Branch(out_.Compute(Opcode::kLt, Type::kBool, out_.Constant(Type::kI32, 0), count), some,
                none);
  }

  void Advance(int items) {
    out_.Move(x_, out_.Compute(Opcode::kAdd, Type::kI32, x_, out_.Constant(Type::kI32, items)));
  }

  // Runs the items before `end`, of which there is at least one.
  void EmitGeneral(const LaneAnalysis& analysis, int lanes, Reg end, BlockId afterwards) {
    const BlockId again = names_.New();
    const BlockId done = names_.New();
    LaneBody body(item_, analysis, lanes, out_, names_);
    body.EmitSetup();
    out_.Jump(again);
    names_.Begin(again, 1);
    body.Emit({.x = x_, .end = lanes > 1 ? end : kNoReg, .done = done, .loop_depth = 1});
    names_.Begin(done, 1);
    Advance(lanes);
    BranchOnItemsBefore(end, again, afterwards);
  }

  void Finish() {
    names_.Begin(finished_);
    out_.Return();
    names_.Resolve();
  }

  const Function& item_;
  FunctionWriter out_;
  BlockNames names_;
  const BlockId finished_ = names_.New();
  Reg x_ = kNoReg;
  Reg end_ = kNoReg;
};

// The fast body takes a block to have all lanes if none wait elsewhere, so none may be finished.
bool LanesFinishTogether(const Function& item, const LaneAnalysis& analysis) {
  for (BlockId block = 0; block < analysis.first_exit(); ++block) {
    const bool returns = item.blocks[block].successors[0] == kNoBlock;
    if (returns && !analysis.waiting(block).empty()) return false;
  }
  return true;
}

}  // namespace

std::optional<Function> RunInLanes(const Function& item, int dimensions, LaneCounts lanes) {
  const bool has_lanes = lanes.widest > 1;
  const LaneAnalysis general(item, has_lanes, /*speculate=*/false);
  if (!general.succeeded()) return std::nullopt;

  Function result;
  SpanLoop loop(item, result);
  if (dimensions == 0) {
    loop.EmitCall(general);
    return result;
  }
  if (has_lanes) {
    const LaneAnalysis fast(item, has_lanes, /*speculate=*/true);
    if (fast.succeeded() && fast.exits_come_first() && LanesFinishTogether(item, fast)) {
      loop.EmitBothBodies(fast, general, lanes);
      return result;
    }
  }
  loop.EmitOneBody(general, lanes.widest);
  return result;
}

}  // namespace sunda::lir
