#include "lir/lane_body.h"

#include <algorithm>
#include <span>
#include <tuple>
#include <vector>

namespace sunda::lir {
namespace {

// Counting lanes costs a short trip, and refilling them several.
constexpr int kTripsPerSample = 16;

bool Contains(std::span<const BlockId> blocks, BlockId block) {
  return std::ranges::binary_search(blocks, block);
}

}  // namespace

LaneBody::LaneBody(const LaneAnalysis& analysis, int lanes, FunctionWriter& out, BlockNames& names)
    : item_(analysis.item()),
      analysis_(analysis),
      out_(out),
      names_(names),
      lanes_(lanes),
      values_(item_, analysis, lanes, out),
      mask_(values_.NewMask()) {
  for (BlockId block = 0; block < analysis.first_exit(); ++block) entries_.push_back({names.New()});
}

// A guard that an ascending value is below a bound holds in all lanes, if the first is below a
// limit.
void LaneBody::EmitSetup() {
  values_.EmitSetup();
  std::map<std::tuple<Opcode, Reg, int32_t>, Reg> limits;
  for (BlockId block = 1; block < analysis_.first_exit() && lanes_ > 1; ++block) {
    const Block& source = item_.blocks[block];
    const Instruction& last = item_.code[source.end - 1];
    const Instruction& test = item_.code[source.end - 2];
    if (last.opcode != Opcode::kBranch || source.successors[1] < analysis_.first_exit() ||
        test.result != last.in[0] || !analysis_.is_speculated(test.result) ||
        test.opcode == Opcode::kEq || analysis_.stride(test.in[0], block) == 0) {
      continue;
    }
    const int32_t reach = ReachOf(test.in[0]);
    const auto [limit, is_new] = limits.try_emplace({test.opcode, test.in[1], reach});
    if (is_new) {
      limit->second =
          EmitLimit(out_, test.in[1], reach, test.opcode == Opcode::kLt ? INT32_MIN : 0);
    }
    limits_[test.result] = limit->second;
  }
}

void LaneBody::Emit(const Surroundings& surroundings) {
  around_ = surroundings;
  indices_ = around_.x;
  if (around_.end != kNoReg) {
    const Reg indices = values_.LaneOp(Opcode::kBroadcast, Type::kI32, around_.x);
    const Reg end = values_.LaneOp(Opcode::kBroadcast, Type::kI32, around_.end);
    // The difference, because an idle lane's index may have wrapped.
    const Reg distances = values_.LaneOp(Opcode::kSub, Type::kI32, end, indices);
    out_.Move(mask_, values_.LaneOp(Opcode::kLt, Type::kBool, values_.LaneConstant(Type::kI32, {}),
                                    distances));
  }
  EmitBlocks();
}

// In each round the lanes that are not parked take the next items.
void LaneBody::EmitRefilling(const Surroundings& surroundings) {
  const BlockId header = surroundings.refill.header;
  const BlockId round = names_.New();
  around_ = surroundings;
  around_.done = names_.New();
  parked_ = values_.NewMask();
  out_.Move(parked_, NoLanes());
  values_.UndefineCaptures(1);
  values_.UndefinePhis(header);
  out_.Jump(round);

  names_.Begin(round, around_.loop_depth);
  const auto in_lanes = [&](Opcode opcode, Reg a, Reg b = kNoReg) {
    return values_.LaneOp(opcode, Type::kI32, a, b);
  };
  const Reg free = values_.LaneOp(Opcode::kNot, Type::kBool, parked_);
  const Reg left = out_.Compute(Opcode::kSub, Type::kI32, around_.end, around_.x);
  const Reg distances =
      in_lanes(Opcode::kSub, in_lanes(Opcode::kBroadcast, left), in_lanes(Opcode::kRank, free));
  indices_ = in_lanes(Opcode::kSub, in_lanes(Opcode::kBroadcast, around_.end), distances);
  const Reg in_span =
      values_.LaneOp(Opcode::kLt, Type::kBool, values_.LaneConstant(Type::kI32, {}), distances);
  out_.Move(mask_, LanesWhere(free, in_span, true));
  out_.Move(around_.x, out_.Compute(Opcode::kAdd, Type::kI32, around_.x, CountOf(mask_)));
  out_.Move(WaitingLanes(header), parked_);
  out_.Move(parked_, NoLanes());
  EmitBlocks();

  names_.Begin(around_.done, around_.loop_depth);
  out_.Branch(AnyLane(parked_), round, surroundings.done);
}

void LaneBody::EmitBlocks() {
  if (around_.refill.header != kNoBlock) {
    until_sample_ = out_.Compute(Opcode::kMove, Type::kI32, Int(kTripsPerSample));
  }
  out_.Jump(entries_[1].block);
  for (BlockId block = 1; block < analysis_.first_exit(); ++block) EmitBlock(block);
}

// Now and then counts the running lanes, before they go round the loop again.
void LaneBody::EmitSample(BlockId latch) {
  const BlockId sample = names_.New();
  const BlockId go_on = names_.New();
  out_.Move(until_sample_, out_.Compute(Opcode::kSub, Type::kI32, until_sample_, Int(1)));
  out_.Branch(out_.Compute(Opcode::kLt, Type::kBool, Int(0), until_sample_), go_on, sample);
  names_.Begin(sample, depth_ - 1, /*is_cold=*/true);
  out_.Move(until_sample_, Int(kTripsPerSample));
  const Reg running = CountOf(mask_);
  if (parked_ == kNoReg) {
    const Reg too_few =
        out_.Compute(Opcode::kSub, Type::kI32, Int(around_.refill.sparse_lanes), running);
    out_.Move(around_.idleness, out_.Compute(Opcode::kAdd, Type::kI32, around_.idleness, too_few));
    out_.Jump(go_on);
  } else {
    const BlockId park = names_.New();
    const Reg has_room = out_.Compute(Opcode::kLt, Type::kBool, running, Int(lanes_ * 3 / 4 + 1));
    const Reg has_items = out_.Compute(Opcode::kLt, Type::kBool, around_.x, around_.end);
    out_.Branch(out_.Compute(Opcode::kAnd, Type::kBool, has_room, has_items), park, go_on);
    names_.Begin(park, depth_ - 1, /*is_cold=*/true);
    out_.Move(parked_, mask_);
    Transfer(analysis_.waiting(latch), kNoBlock, kNoReg, false);
  }
  Begin(go_on);
}

void LaneBody::EmitBlock(BlockId block) {
  const Block& source = item_.blocks[block];
  const Blocks waiting = analysis_.waiting(block);
  depth_ = around_.loop_depth + source.loop_depth;
  if (const BlockId test = entries_[block].unless_empty; test != kNoBlock) {
    const BlockId skip = names_.New();
    Begin(test);
    out_.Branch(AnyLane(mask_), entries_[block].block, skip);
    Begin(skip, /*is_cold=*/true);
    Transfer(waiting, kNoBlock, kNoReg, false);
  }

  Begin(entries_[block].block, source.is_cold);
  values_.BeginBlock(block, MaskIn(block));
  EmitInstructions(block, MaskIn(block));
  const Instruction& last = item_.code[source.end - 1];
  const auto [first, second] = source.successors;
  out_.set_position(last.position);
  if (last.opcode == Opcode::kBranch) {
    second >= analysis_.first_exit() ? EmitGuard(block, last.in[0]) : EmitBranch(block, last.in[0]);
  } else if (first < analysis_.first_exit()) {
    if (first > block) values_.UndefineCaptures(first);
    if (first <= block && first == around_.refill.header) EmitSample(block);
    Transfer(waiting, first, MaskIn(block), false);
  } else if (first != kNoBlock && around_.give_up != kNoBlock) {
    out_.Jump(around_.give_up);
  } else {
    if (first != kNoBlock) EmitInstructions(first, mask_);
    Transfer(waiting, kNoBlock, kNoReg, false);
  }
}

void LaneBody::EmitInstructions(BlockId block, Reg mask) {
  const std::span<const Instruction> code = item_.instructions(item_.blocks[block]);
  for (const Instruction& instruction : code.first(code.size() - 1)) {
    out_.set_position(instruction.position);
    if (instruction.opcode == Opcode::kItemIndex) {
      values_.Assign(instruction.result, indices_, mask);
    } else if (instruction.result != kNoReg && analysis_.is_speculated(instruction.result)) {
      Speculate(instruction, block, mask);
    } else {
      values_.Copy(instruction, block, mask);
    }
  }
}

// The lanes ascend without wrapping, so what holds for the first and the last holds for all.
void LaneBody::Speculate(const Instruction& instruction, BlockId block, Reg mask) {
  const int side = analysis_.stride(instruction.in[0], block) != 0 ? 0 : 1;
  const Reg first = values_.Use(instruction.in[side], block);
  const Reg bound = values_.Use(instruction.in[1 - side], block);
  const int32_t reach = ReachOf(instruction.in[side]);
  const auto test = [&](Opcode opcode, Reg a, Reg b) {
    return out_.Compute(opcode, Type::kBool, a, b);
  };
  const auto reaches = [&](Reg value) {
    return test(Opcode::kBelow, out_.Compute(Opcode::kSub, Type::kI32, value, first),
                out_.Constant(Type::kI32, reach + 1));
  };

  Reg result = first;
  if (const auto limit = limits_.find(instruction.result); limit != limits_.end()) {
    Require(test(instruction.opcode, first, limit->second), true);
    result = out_.Constant(Type::kBool, 1);
  } else if (instruction.opcode == Opcode::kEq) {
    Require(reaches(bound), false);
    result = out_.Constant(Type::kBool, 0);
  } else {
    const Opcode less = instruction.opcode == Opcode::kBelow ? Opcode::kBelow : Opcode::kLt;
    const Reg last =
        out_.Compute(Opcode::kAdd, Type::kI32, first, out_.Constant(Type::kI32, reach));
    Require(test(less, last, first), false);
    if (instruction.opcode == Opcode::kMin) {
      Require(test(less, bound, last), false);
    } else if (instruction.opcode == Opcode::kMax) {
      Require(test(less, first, bound), false);
    } else {
      const auto outcome = [&](Reg lane) {
        return side == 0 ? test(less, lane, bound) : test(less, bound, lane);
      };
      result = outcome(first);
      Require(out_.Compute(Opcode::kXor, Type::kBool, result, outcome(last)), false);
    }
  }
  values_.Assign(instruction.result, result, mask);
}

void LaneBody::Require(Reg condition, bool outcome) {
  const BlockId next = names_.New();
  out_.Branch(condition, outcome ? next : around_.give_up, outcome ? around_.give_up : next);
  Begin(next);
}

Reg LaneBody::LanesWhere(Reg mask, Reg condition, bool outcome) {
  if (mask == kNoReg) {
    return outcome ? condition : values_.LaneOp(Opcode::kNot, Type::kBool, condition);
  }
  return values_.LaneOp(outcome ? Opcode::kAnd : Opcode::kAndNot, Type::kBool, mask, condition);
}

void LaneBody::EmitBranch(BlockId block, Reg condition) {
  const Blocks waiting = analysis_.waiting(block);
  const auto [on_true, on_false] = item_.blocks[block].successors;
  const auto [near, far] = std::minmax(on_true, on_false);
  const Reg mask = MaskIn(block);
  const Reg test = values_.Use(condition, block);
  if (analysis_.stride(condition, block) != kVarying) {
    const BlockId near_edge = names_.New();
    const BlockId far_edge = names_.New();
    out_.Branch(test, near == on_true ? near_edge : far_edge,
                near == on_true ? far_edge : near_edge);
    Begin(far_edge, /*is_cold=*/true);
    Transfer(waiting, far, mask, false);
    Begin(near_edge);
    Transfer(waiting, near, mask, false);
    return;
  }

  Wait(waiting, far, LanesWhere(mask, test, far == on_true));
  std::vector<BlockId> now_waiting(waiting.begin(), waiting.end());
  if (!Contains(waiting, far)) now_waiting.insert(std::ranges::lower_bound(now_waiting, far), far);
  Transfer(now_waiting, near, LanesWhere(mask, test, near == on_true), /*may_be_empty=*/true);
}

void LaneBody::EmitGuard(BlockId block, Reg condition) {
  const Blocks waiting = analysis_.waiting(block);
  const auto [next, exit] = item_.blocks[block].successors;
  const bool is_varying = analysis_.stride(condition, block) == kVarying;
  const Reg test = values_.Use(condition, block);
  const Reg leaving = is_varying ? LanesWhere(MaskIn(block), test, false) : mask_;
  const Reg decision = is_varying ? AnyLane(leaving) : test;
  const bool is_fast = around_.give_up != kNoBlock;
  if (is_fast && !analysis_.ends_after_store(block)) {
    Require(decision, !is_varying);
  } else {
    const BlockId leave = names_.New();
    const BlockId stay = names_.New();
    out_.Branch(decision, is_varying ? leave : stay, is_varying ? stay : leave);
    Begin(leave, /*is_cold=*/true);
    if (is_fast) {
      EmitInstructions(exit, AllLanes());
      out_.Jump(around_.done);
    } else {
      EmitInstructions(exit, leaving);
      Transfer(waiting, next, LanesWhere(mask_, leaving, false), /*may_be_empty=*/true);
    }
    Begin(stay);
  }
  Transfer(waiting, next, MaskIn(block), false);
}

Reg LaneBody::WaitingLanes(BlockId block) {
  Reg& lanes = entries_[block].waiting_lanes;
  if (lanes == kNoReg) lanes = values_.NewMask();
  return lanes;
}

// Nobody need count the lanes at a block that all of them will reach.
void LaneBody::Wait(Blocks waiting, BlockId block, Reg lanes) {
  if (IsFull(block)) return;
  const Reg before = WaitingLanes(block);
  out_.Move(before, Contains(waiting, block)
                        ? values_.LaneOp(Opcode::kOr, Type::kBool, before, lanes)
                        : lanes);
}

// Ends the open block. `lanes` go to `target`, if there is one, and the lowest block with lanes is
// next.
void LaneBody::Transfer(Blocks waiting, BlockId target, Reg lanes, bool may_be_empty) {
  const BlockId next = waiting.empty() ? target : std::min(waiting.front(), target);
  if (next == kNoBlock) {
    out_.Jump(around_.done);
    return;
  }
  if (lanes == kNoReg && !IsFull(next)) {
    lanes = AllLanes();
  }
  if (target != next && target != kNoBlock) Wait(waiting, target, lanes);
  // The next block may be reached another way too, with more blocks waiting. Here those have no
  // lanes.
  for (const BlockId block : analysis_.waiting(next)) {
    if (block == target || Contains(waiting, block)) continue;
    Wait({}, block, NoLanes());
    values_.UndefinePhis(block);
  }

  Entries& entries = entries_[next];
  if (IsFull(next)) {
    out_.Jump(entries.block);
    return;
  }
  if (target != next) {
    lanes = WaitingLanes(next);
  } else if (Contains(waiting, next)) {
    lanes = values_.LaneOp(Opcode::kOr, Type::kBool, lanes, WaitingLanes(next));
  }
  if (lanes != mask_) out_.Move(mask_, lanes);
  may_be_empty |= target != next;
  if (may_be_empty && entries.unless_empty == kNoBlock) entries.unless_empty = names_.New();
  out_.Jump(may_be_empty ? entries.unless_empty : entries.block);
}

}  // namespace sunda::lir
