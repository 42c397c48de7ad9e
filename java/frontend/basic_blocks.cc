#include "java/frontend/basic_blocks.h"

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "base/status.h"

namespace sunda::jvm {
namespace {

// What is known of a bytecode index before blocks have numbers.
enum Mark : uint8_t { kInsideInstruction, kInstruction, kLeader };

// Irreducible loops may make a method this many times its size, and a small one somewhat more.
constexpr uint32_t kCopiesPerBlock = 3;
constexpr uint32_t kSpareCopies = 256;

constexpr size_t kMaxHandlerEdges = size_t{1} << 20;

// A Mark for each bytecode index and for the end.
absl::StatusOr<std::vector<uint32_t>> MarkLeaders(const Bytecode& bytecode, const Code& code,
                                                  const ConstantPool& pool) {
  const size_t size = code.bytecodes.size();
  std::vector<uint32_t> marks(size + 1, kInsideInstruction);
  bool leads = true;
  for (const Instruction& instruction : bytecode.instructions) {
    marks[instruction.bci] =
        std::exchange(leads, instruction.ends_block()) ? kLeader : kInstruction;
  }

  bool sound = true;
  const auto lead = [&](uint32_t bci) {
    sound = sound && bci < size && marks[bci] != kInsideInstruction;
    if (sound) marks[bci] = kLeader;
  };
  for (const Instruction& instruction : bytecode.instructions) {
    bytecode.ForEachTarget(instruction, lead);
    if (!sound) return Malformed(instruction.bci, "a jump to no instruction");
  }
  for (const Handler& handler : code.handlers) {
    lead(handler.start);
    lead(handler.target);
    if (handler.end != size) lead(handler.end);
    if (!sound || handler.start >= handler.end ||
        (handler.type != 0 && pool.tag(handler.type) != Tag::kClass)) {
      return Malformed(handler.start, "a bad exception handler");
    }
  }
  return marks;
}

}  // namespace

// A counting sort of the pairs (block, handler) by block.
absl::Status BasicBlocks::AssignHandlers(const Code& code, std::span<const uint32_t> block_at) {
  const auto covered_by = [&](const Handler& handler) {
    const uint32_t first = block_at[handler.start];
    return std::span(sources_).subspan(first, block_at[handler.end] - first);
  };
  size_t edges = 0;
  for (const Handler& handler : code.handlers) {
    edges += covered_by(handler).size();
    if (edges > kMaxHandlerEdges) return TooLarge();
    for (SourceBlock& block : covered_by(handler)) ++block.handler_count;
  }
  covering_.resize(edges);
  uint32_t next = 0;
  for (SourceBlock& block : sources_) {
    block.first_handler = next;
    next += std::exchange(block.handler_count, 0);
  }
  for (const Handler& handler : code.handlers) {
    for (SourceBlock& block : covered_by(handler)) {
      const uint32_t end = block.first_handler + block.handler_count;
      if (block.handler_count > 0 && covering_[end - 1]->type == 0) continue;  // Nothing is left.
      covering_[end] = &handler;
      ++block.handler_count;
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<BasicBlocks> BasicBlocks::Find(const Bytecode& bytecode, const Code& code,
                                              const ConstantPool& pool) {
  const Instruction& last = bytecode.instructions.back();
  if (last.falls_through()) return Malformed(last.bci, "code that runs off the end");
  SUNDA_ASSIGN_OR_RETURN(std::vector<uint32_t> block_at, MarkLeaders(bytecode, code, pool));

  BasicBlocks blocks;
  std::vector<SourceBlock>& sources = blocks.sources_;
  sources.reserve((bytecode.instructions.size() / 4) + 1);
  for (const Instruction& instruction : bytecode.instructions) {
    if (block_at[instruction.bci] == kLeader) sources.push_back({{&instruction, 1}});
    std::span<const Instruction>& instructions = sources.back().instructions;
    instructions = {instructions.data(), &instruction + 1};
    block_at[instruction.bci] = static_cast<uint32_t>(sources.size() - 1);
  }
  const auto count = static_cast<uint32_t>(sources.size());
  block_at.back() = count;
  SUNDA_RETURN_IF_ERROR(blocks.AssignHandlers(code, block_at));

  FlowGraph flow;
  flow.Reserve(count, 2 * count);
  for (uint32_t id = 0; id < count; ++id) {
    const SourceBlock& block = sources[id];
    const auto add = [&](uint32_t bci) { flow.AddSuccessor(block_at[bci]); };
    flow.AddBlock();
    bytecode.ForEachTarget(block.instructions.back(), add);
    if (block.instructions.back().falls_through()) flow.AddSuccessor(id + 1);
    for (uint32_t i = 0; i < block.handler_count; ++i) {
      add(blocks.covering_[block.first_handler + i]->target);
    }
  }
  std::optional<BlockOrder> order = OrderBlocks(flow, (kCopiesPerBlock * count) + kSpareCopies);
  if (!order) return absl::ResourceExhaustedError("has too many loops with several entries");
  blocks.order_ = *std::move(order);
  return blocks;
}

}  // namespace sunda::jvm
