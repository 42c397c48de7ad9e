// Cuts a method's instructions into basic blocks and puts them in a Builder's order. The same
// exception handlers cover all of a block.

#ifndef SUNDA_JAVA_FRONTEND_BASIC_BLOCKS_H_
#define SUNDA_JAVA_FRONTEND_BASIC_BLOCKS_H_

#include <cstdint>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "graph/block_order.h"
#include "java/frontend/bytecode.h"
#include "java/frontend/class_file.h"

namespace sunda::jvm {

// A block is named by its place in the order.
class BasicBlocks {
 public:
  // `bytecode` and `code` must outlive the result.
  static absl::StatusOr<BasicBlocks> Find(const Bytecode& bytecode, const Code& code,
                                          const ConstantPool& pool);

  uint32_t count() const { return order_.flow.block_count(); }
  std::span<const Instruction> instructions(uint32_t block) const {
    return Source(block).instructions;
  }
  // For a loop's header, the block after the loop's last; else 0.
  uint32_t loop_end(uint32_t block) const { return order_.places[block].loop_end; }

  // A branch's target and then the block it falls into, or a switch's targets in its cases' order.
  std::span<const uint32_t> successors(uint32_t block) const {
    const std::span<const uint32_t> all = order_.flow.successors(block);
    return all.first(all.size() - Source(block).handler_count);
  }
  // The blocks that may catch what this one throws, and the classes that they catch, in order.
  std::span<const uint32_t> handlers(uint32_t block) const {
    return order_.flow.successors(block).last(Source(block).handler_count);
  }
  PoolIndex caught_class(uint32_t block, uint32_t handler) const {
    return covering_[Source(block).first_handler + handler]->type;
  }

 private:
  struct SourceBlock {
    std::span<const Instruction> instructions;
    uint32_t first_handler = 0;  // In covering_.
    uint32_t handler_count = 0;
  };

  const SourceBlock& Source(uint32_t block) const { return sources_[order_.places[block].source]; }
  absl::Status AssignHandlers(const Code& code, std::span<const uint32_t> block_at);

  std::vector<SourceBlock> sources_;
  std::vector<const Handler*> covering_;
  BlockOrder order_;
};

}  // namespace sunda::jvm

#endif  // SUNDA_JAVA_FRONTEND_BASIC_BLOCKS_H_
