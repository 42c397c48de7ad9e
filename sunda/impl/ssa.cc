#include "sunda/impl/ssa.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/status.h"
#include "graph/block_order.h"
#include "graph/builder.h"
#include "graph/verifier.h"

namespace sunda::library {
namespace {

constexpr uint32_t kMaxBlockCopies = 10'000;
constexpr size_t kMaxCarriedValues = 10'000'000;

// A place in the order at which a register is written, or is read before that.
struct Mention {
  Register id;
  uint32_t place;
  int line = 0;

  friend auto operator<=>(const Mention&, const Mention&) = default;
};

class SsaWriter {
 public:
  SsaWriter(const Method& method, const Draft& draft)
      : method_(method), draft_(draft), b_(method), values_(draft.registers.size(), kNoNode) {}

  absl::StatusOr<FinishedBody> Run() {
    SUNDA_RETURN_IF_ERROR(Order());
    SUNDA_RETURN_IF_ERROR(FindLiveRegisters(FindMentions()));
    for (uint32_t place = 0; place < place_count(); ++place) labels_.push_back(b_.NewLabel());
    for (uint32_t place = 0; place < place_count(); ++place) {
      WriteBlock(place);
      if (b_.overflowed()) {
        return TooLarge(BlockAt(place).line, absl::StrCat("more than ", Node::kMaxInputs,
                                                          " edges or arguments meet here"));
      }
    }
    FinishedBody body = {b_.Finish(), std::move(counts_)};
    SUNDA_RETURN_IF_ERROR(Verify(body.graph));
    return body;
  }

 private:
  struct Loop {
    uint32_t place;
    BlockId header;
  };

  uint32_t place_count() const { return order_.flow.block_count(); }
  const Draft::BasicBlock& BlockAt(uint32_t place) const {
    return draft_.blocks[order_.places[place].source];
  }

  absl::Status TooLarge(int line, std::string_view message) const {
    return ErrorIn(method_, line, message, absl::StatusCode::kResourceExhausted);
  }

  absl::Status Order() {
    FlowGraph flow;
    for (const Draft::BasicBlock& block : draft_.blocks) {
      flow.AddBlock();
      for (const uint32_t successor : block.successors) flow.AddSuccessor(successor);
    }
    std::optional<BlockOrder> order = OrderBlocks(flow, kMaxBlockCopies);
    if (!order) {
      return TooLarge(draft_.blocks[0].line,
                      absl::StrCat("its loops have so many entries that untangling them would "
                                   "take more than ",
                                   kMaxBlockCopies, " copies of blocks"));
    }
    order_ = *std::move(order);
    for (uint32_t place = 0; place < place_count(); ++place) {
      const Draft::BasicBlock& block = BlockAt(place);
      if (!block.is_bound) {
        return ErrorIn(method_, block.line, "this goes to a label that is never bound");
      }
      if (!block.is_finished()) {
        return ErrorIn(method_, block.line,
                       "the block is unfinished: it needs a Return, Goto, Branch or Fail");
      }
    }
    return absl::OkStatus();
  }

  // Fills `writes_`, and returns the reads.
  std::vector<Mention> FindMentions() {
    std::vector<Mention> reads;
    std::vector<uint32_t> written_at(draft_.registers.size(), kNoBlock);
    for (uint32_t place = 0; place < place_count(); ++place) {
      for (const Draft::Instruction& instruction : BlockAt(place).code) {
        for (const Register input : instruction.inputs) {
          if (written_at[input] != place && !draft_.registers[input].leaf) {
            reads.push_back({input, place, instruction.line});
          }
        }
        if (std::exchange(written_at[instruction.result], place) != place) {
          writes_.push_back({instruction.result, place});
        }
      }
    }
    std::ranges::sort(reads);
    std::ranges::sort(writes_);
    return reads;
  }

  bool IsWritten(Register id, uint32_t begin, uint32_t end) const {
    const auto write = std::ranges::lower_bound(writes_, Mention{id, begin});
    return write != writes_.end() && write->id == id && write->place < end;
  }

  absl::Status FindLiveRegisters(const std::vector<Mention>& reads) {
    std::vector<std::vector<uint32_t>> predecessors(place_count());
    for (uint32_t place = 0; place < place_count(); ++place) {
      for (const uint32_t to : order_.flow.successors(place)) predecessors[to].push_back(place);
    }
    carried_.resize(place_count());
    size_t total = 0;
    std::vector<uint32_t> pending;
    for (const auto& [id, first, line] : reads) {
      for (pending = {first}; !pending.empty();) {
        const uint32_t place = pending.back();
        pending.pop_back();
        if (!carried_[place].empty() && carried_[place].back() == id) continue;
        if (place == 0) return Undefined(id, line);
        carried_[place].push_back(id);
        total += predecessors[place].size();
        if (total > kMaxCarriedValues) {
          return TooLarge(line, absl::StrCat("more than ", kMaxCarriedValues,
                                             " values are live across its branches"));
        }
        for (const uint32_t from : predecessors[place]) {
          if (!IsWritten(id, from, from + 1)) pending.push_back(from);
        }
      }
    }
    return absl::OkStatus();
  }

  absl::Status Undefined(Register id, int line) const {
    const Draft::RegisterInfo& info = draft_.registers[id];
    return ErrorIn(method_, line,
                   info.is_variable
                       ? absl::StrCat("the variable from line ", info.line,
                                      " is read, but not set on every path to here")
                       : absl::StrCat("the value from line ", info.line,
                                      " is not computed on every path to here; use a Variable"));
  }

  NodeId Read(Register id) {
    const Draft::RegisterInfo& info = draft_.registers[id];
    if (!info.leaf) return values_[id];
    if (info.leaf == Op::kParam) return b_.Param(static_cast<uint32_t>(info.payload));
    return b_.Constant(info.type, {info.payload});
  }

  std::vector<NodeId> ReadAll(const std::vector<Register>& ids) {
    std::vector<NodeId> nodes;
    nodes.reserve(ids.size());
    for (const Register id : ids) nodes.push_back(Read(id));
    return nodes;
  }

  void TakeMerged(uint32_t place) {
    for (size_t i = 0; i < carried_[place].size(); ++i) values_[carried_[place][i]] = b_.merged(i);
  }

  void WriteBlock(uint32_t place) {
    const Draft::BasicBlock& block = BlockAt(place);
    b_.SetLine(block.code.front().line);
    if (place > 0) b_.Bind(labels_[place]);
    TakeMerged(place);
    if (const uint32_t end = order_.places[place].loop_end; end != 0) {
      // From here on the only edges to this place are back edges, which meet at the latch.
      std::erase_if(carried_[place], [&](Register id) { return !IsWritten(id, place, end); });
      loops_.push_back({place, b_.BeginLoop(ReadAll(carried_[place]))});
      labels_[place] = b_.NewLabel();
      TakeMerged(place);
    }
    for (const Draft::Instruction& instruction : block.code) Write(instruction, place);
    while (!loops_.empty() && order_.places[loops_.back().place].loop_end == place + 1) {
      b_.Bind(labels_[loops_.back().place]);
      b_.EndLoop(loops_.back().header, b_.merged());
      loops_.pop_back();
    }
  }

  void Write(const Draft::Instruction& instruction, uint32_t place) {
    const auto& [op, result, inputs, payload, line] = instruction;
    b_.SetLine(line);
    std::vector<NodeId> in = ReadAll(inputs);
    const std::span<const uint32_t> to = order_.flow.successors(place);
    if (op == Draft::kCopy) {
      values_[result] = in[0];
    } else if (op == Op::kReturn) {
      b_.Return(in.empty() ? kNoNode : in[0]);
    } else if (op == Op::kGoto) {
      b_.Goto(labels_[to[0]], ReadAll(carried_[to[0]]));
    } else if (op == Op::kIf) {
      b_.If(in[0], labels_[to[0]], ReadAll(carried_[to[0]]), labels_[to[1]],
            ReadAll(carried_[to[1]]));
      if (const auto& outcomes = BlockAt(place).outcomes) {
        counts_.push_back({b_.graph().node_count() - 1, *outcomes});
      }
    } else if (Has(op, kFixed)) {
      values_[result] = b_.Fixed(op, draft_.TypeOf(result), in, payload);
    } else {
      in.resize(Node::kInlineInputs, kNoNode);
      values_[result] = b_.Floating(op, draft_.TypeOf(result), in[0], in[1], in[2], payload);
    }
  }

  const Method& method_;
  const Draft& draft_;
  BlockOrder order_;
  std::vector<Mention> writes_;
  std::vector<std::vector<Register>> carried_;  // By place: what an edge to it carries.

  Builder b_;
  std::vector<Label> labels_;   // By place.
  std::vector<NodeId> values_;  // By register.
  std::vector<Loop> loops_;
  std::vector<BranchCounts> counts_;
};

}  // namespace

absl::StatusOr<FinishedBody> BuildGraph(const Method& method, const Draft& draft) {
  return SsaWriter(method, draft).Run();
}

absl::Status ErrorIn(const Method& method, int line, std::string_view message,
                     absl::StatusCode code) {
  return {code, absl::StrCat(method.source_file, ":", line, ": in ", method.name, ": ",
                             std::string(message))};
}

}  // namespace sunda::library
