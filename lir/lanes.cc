#include "lir/lanes.h"

#include <optional>
#include <span>

#include "lir/block_names.h"
#include "lir/function_writer.h"
#include "lir/lane_analysis.h"
#include "lir/lane_body.h"
#include "lir/lower/parameters.h"
#include "lir/row_walks.h"
#include "lir/unroll.h"

namespace sunda::lir {
namespace {

// The allocator weighs by depth, and is to favour the other bodies over the general one.
constexpr uint32_t kHotDepth = 3;

// One straggler is no reason to refill: the items beside it may all be alike.
constexpr int64_t kMostIdleVectors = 12;

// An edge is seldom wider.
constexpr int kItemsBeforeRetry = 8;

class SpanLoop {
 public:
  SpanLoop(const Function& item, Function& result) : out_(result), names_(out_) {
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
    LaneBody(analysis, 1, out_, names_).Emit({.x = kNoReg, .done = finished_});
    Finish();
  }

  void EmitOneBody(const LaneAnalysis& analysis, int lanes) {
    ReadSpan();
    EmitGeneral(analysis, lanes, end_, finished_);
    Finish();
  }

  // `fast` may be of the item unrolled, which has the same registers and more.
  void EmitBodies(const LaneAnalysis& fast, const LaneAnalysis& general, const LanePlan& plan) {
    ReadSpan();
    const BlockId setup = names_.New();
    const BlockId test = names_.New();
    const BlockId enter = names_.New();
    const BlockId done = names_.New();
    const BlockId rest = names_.New();
    const BlockId some_left = names_.New();
    const Reg width = out_.Constant(Type::kI32, plan.widest);

    out_.Jump(setup);
    names_.Begin(setup);
    LaneBody body(fast, plan.widest, out_, names_);
    body.EmitSetup();
    const Reg idleness = out_.Compute(Opcode::kMove, Type::kI32, out_.Constant(Type::kI32, 0));
    out_.Jump(test);
    names_.Begin(test, kHotDepth);
    out_.Branch(out_.Compute(Opcode::kLt, Type::kBool, ItemsBefore(end_), width), rest, enter);
    names_.Begin(enter, kHotDepth);
    body.Emit({.x = x_,
               .done = done,
               .give_up = rest,
               .loop_depth = kHotDepth,
               .refill = plan.refill,
               .idleness = idleness});
    names_.Begin(done, kHotDepth);
    Advance(plan.widest);
    if (plan.refill.header == kNoBlock) {
      out_.Jump(test);
    } else {
      const BlockId refill = names_.New();
      const Reg most = out_.Constant(Type::kI32, kMostIdleVectors * plan.widest);
      out_.Branch(out_.Compute(Opcode::kLt, Type::kBool, most, idleness), refill, test);
      names_.Begin(refill);
      EmitRefilling(general.item(), plan, setup);
    }

    names_.Begin(rest);
    BranchOnItemsBefore(end_, some_left, finished_);
    names_.Begin(some_left);
    const Reg count = out_.Compute(Opcode::kMin, Type::kI32, ItemsBefore(end_),
                                   out_.Constant(Type::kI32, kItemsBeforeRetry));
    EmitGeneral(general, plan.narrowest, out_.Compute(Opcode::kAdd, Type::kI32, x_, count), setup);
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
    LaneBody body(analysis, lanes, out_, names_);
    body.EmitSetup();
    out_.Jump(again);
    names_.Begin(again, 1);
    body.Emit({.x = x_, .end = lanes > 1 ? end : kNoReg, .done = done, .loop_depth = 1});
    names_.Begin(done, 1);
    Advance(lanes);
    BranchOnItemsBefore(end, again, afterwards);
  }

  void EmitRefilling(const Function& item, const LanePlan& plan, BlockId afterwards) {
    const LaneAnalysis analysis(item, /*has_lanes=*/true, /*speculate=*/false, plan.refill.header);
    if (!analysis.succeeded()) {
      out_.Jump(afterwards);
      return;
    }
    const BlockId some_left = names_.New();
    BranchOnItemsBefore(end_, some_left, finished_);
    names_.Begin(some_left);
    LaneBody body(analysis, plan.widest, out_, names_);
    body.EmitSetup();
    body.EmitRefilling(
        {.x = x_, .end = end_, .done = afterwards, .loop_depth = kHotDepth, .refill = plan.refill});
  }

  void Finish() {
    names_.Begin(finished_);
    out_.Return();
    names_.Resolve();
  }

  FunctionWriter out_;
  BlockNames names_;
  const BlockId finished_ = names_.New();
  Reg x_ = kNoReg;
  Reg end_ = kNoReg;
};

}  // namespace

std::optional<Function> RunInLanes(const Function& item, int dimensions, const LanePlan& plan) {
  Function result;
  const auto alone = [&] { return LaneAnalysis(item, /*has_lanes=*/false, /*speculate=*/false); };
  const auto masked = [&] { return LaneAnalysis(item, /*has_lanes=*/true, /*speculate=*/false); };
  if (dimensions == 0) {
    SpanLoop(item, result).EmitCall(alone());
    return result;
  }
  if (plan.widest == 1) {
    SpanLoop(item, result).EmitOneBody(alone(), 1);
    return result;
  }

  const auto fast = LaneAnalysis::OfFastBody(item);
  const LaneAnalysis general = fast.has_fast_body() && plan.narrowest == 1 ? alone() : masked();
  if (!general.succeeded()) return std::nullopt;
  if (!fast.has_fast_body()) {
    SpanLoop(item, result).EmitOneBody(general, plan.widest);
    return result;
  }
  if (const RowWalks walks(item, fast); !walks.loops.empty()) {
    const Function unrolled = Unroll(item, walks.loops, RowWalks::kTrips);
    const auto faster = LaneAnalysis::OfFastBody(unrolled);
    if (faster.has_fast_body()) {
      // Without refilling, whose loop is named by its place among the blocks as they were.
      SpanLoop(unrolled, result).EmitBodies(faster, general, {plan.widest, plan.narrowest});
      return result;
    }
  }
  SpanLoop(item, result).EmitBodies(fast, general, plan);
  return result;
}

}  // namespace sunda::lir
