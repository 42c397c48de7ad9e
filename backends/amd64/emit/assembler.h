// Collects encoded instructions, and resolves jumps and references to the constants that follow
// them.

#ifndef SUNDA_BACKENDS_AMD64_EMIT_ASSEMBLER_H_
#define SUNDA_BACKENDS_AMD64_EMIT_ASSEMBLER_H_

#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "backends/amd64/emit/encoder.h"
#include "backends/amd64/level.h"
#include "backends/amd64/machine_function.h"

namespace sunda::amd64 {

class Assembler {
 public:
  // The labels below `reserved` exist from the start.
  Assembler(const InstructionSet& set, size_t reserved, size_t expected_bytes)
      : has_evex_(set.has_masks()), labels_(reserved) {
    code_.reserve(expected_bytes);
  }

  static Operand Pooled(int64_t index) {
    return Operand::Memory({.reg = {PhysicalRegister::kInstructionPointer}}, index);
  }

  void Emit(MachineOp op, std::span<const Operand> operands);
  void Emit(MachineOp op, std::initializer_list<Operand> operands) {
    Emit(op, std::span(operands));
  }

  // Code that refers to no label or constant can be encoded once, and copied.
  void Append(std::string_view code) { code_ += code; }
  const std::string& code() const { return code_; }

  uint32_t NewLabel();
  void Bind(uint32_t label) { labels_[label] = size(); }
  void Jump(uint32_t label);
  void JumpIf(Condition condition, uint32_t label);
  void Call(uint32_t label);

  uint32_t size() const { return static_cast<uint32_t>(code_.size()); }
  std::string Finish(std::span<const VectorBits> pool, int vector_bytes);

 private:
  // A 32-bit distance from the end of an instruction.
  struct Reference {
    uint32_t at;
    uint32_t from;
    uint32_t target;  // A label, or an index into the pool.
  };

  void AppendDistanceTo(uint32_t label);
  void Patch(const Reference& reference, uint32_t offset);

  bool has_evex_;
  std::string code_;
  std::vector<uint32_t> labels_;
  std::vector<Reference> jumps_;
  std::vector<Reference> constants_;
};

}  // namespace sunda::amd64

#endif  // SUNDA_BACKENDS_AMD64_EMIT_ASSEMBLER_H_
