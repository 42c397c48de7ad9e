#include "java/frontend/translator.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "base/status.h"
#include "graph/builder.h"
#include "graph/limits.h"
#include "java/frontend/arithmetic.h"
#include "java/frontend/basic_blocks.h"
#include "java/frontend/bytecode.h"
#include "java/frontend/control_flow.h"
#include "java/frontend/descriptor.h"
#include "java/frontend/frame.h"
#include "java/frontend/heap_instructions.h"

namespace sunda::jvm {
namespace {

// A method is at most 64 KB, but these grow with products of its parts.
constexpr size_t kMaxBlocksTimesSlots = size_t{1} << 27;
constexpr size_t kMaxValuesCarried = size_t{1} << 24;

bool NestsTooDeeply(const BasicBlocks& blocks) {
  uint32_t ends[kMaxLoopDepth];
  size_t depth = 0;
  for (uint32_t block = 0; block < blocks.count(); ++block) {
    while (depth > 0 && ends[depth - 1] == block) --depth;
    if (blocks.loop_end(block) == 0) continue;
    if (depth == kMaxLoopDepth) return true;
    ends[depth++] = blocks.loop_end(block);
  }
  return false;
}

// The line of each bytecode index; 0 if it has none.
std::vector<uint16_t> LinesOf(const Code& code) {
  std::vector<uint16_t> lines(code.bytecodes.size());
  for (const LineStart& entry : code.lines) {
    if (entry.start < lines.size()) lines[entry.start] = entry.line;
  }
  uint16_t current = 0;
  for (uint16_t& line : lines) line = current = line == 0 ? current : line;
  return lines;
}

Frame EntryFrame(Builder& b, const Method& method, size_t slot_count) {
  Frame frame(b, slot_count);
  size_t slot = 0;
  for (uint32_t i = 0; i < method.parameters.size() && slot < slot_count; ++i) {
    frame.local(slot) = b.Param(i);
    slot += SlotsOf(method.parameters[i]);
  }
  return frame;
}

class Translator {
 public:
  Translator(const Method& method, const ConstantPool& pool, const Code& code,
             const Bytecode& bytecode, const BasicBlocks& blocks, Resolver& resolver,
             uint16_t version)
      : pool_(pool),
        bytecode_(bytecode),
        blocks_(blocks),
        lines_(LinesOf(code)),
        b_(method),
        frame_(EntryFrame(b_, method, code.max_locals)),
        flow_(blocks, code.max_locals, resolver, b_, frame_, version),
        heap_(pool, code.descriptor, resolver, b_, frame_, flow_) {}

  absl::StatusOr<StructuredGraph> Run() {
    if (frame_.fault() != nullptr) return Malformed(0, frame_.fault());
    for (uint32_t block = 0; block < blocks_.count(); ++block) {
      if (flow_.Enter(block)) SUNDA_RETURN_IF_ERROR(TranslateBlock(blocks_.instructions(block)));
    }
    flow_.Finish();
    if (b_.overflowed()) return TooLarge();
    return b_.Finish();
  }

 private:
  absl::Status TranslateBlock(std::span<const Instruction> instructions) {
    for (size_t i = 0; b_.is_open(); ++i) {
      const Instruction& instruction = instructions[std::min(i, instructions.size() - 1)];
      if (lines_[instruction.bci] != line_) b_.SetLine(line_ = lines_[instruction.bci]);
      if (i == instructions.size()) {
        flow_.Goto();
      } else if (instruction.action == Action::kCompare && i + 2 == instructions.size() &&
                 instructions.back().action == Action::kIfZero &&
                 instructions.back().kind == Kind::kI32) {
        CompareAndBranch(instruction.type(), instructions.back().relation(), instruction.a);
      } else {
        Translate(instruction);
      }
      if (frame_.fault() != nullptr) return Malformed(instruction.bci, frame_.fault());
      if (flow_.values_carried() > kMaxValuesCarried || b_.graph().node_count() > kMaxNodes) {
        return TooLarge();
      }
    }
    return absl::OkStatus();
  }

  void Translate(const Instruction& instruction) {
    const Type type = instruction.type();
    switch (instruction.action) {
      case Action::kNothing: break;
      case Action::kConstant: frame_.Push(SmallConstant(type, instruction.a)); break;
      case Action::kPoolConstant: PoolConstant(instruction); break;
      case Action::kLoadLocal: frame_.Push(frame_.Load(instruction.a, type)); break;
      case Action::kStoreLocal: frame_.local(instruction.a) = frame_.Pop(type); break;
      case Action::kIncrement:
        frame_.local(instruction.a) =
            b_.Binary(Op::kAdd, frame_.Load(instruction.a, type), b_.I32(instruction.b));
        break;
      case Action::kPop:
      case Action::kDuplicate:
      case Action::kSwap: frame_.Shuffle(instruction); break;
      case Action::kBinary: Binary(instruction, frame_.Pop(type)); break;
      case Action::kShift: Binary(instruction, frame_.Pop(Type::kI32)); break;
      case Action::kNegate: frame_.Push(b_.Unary(Op::kNeg, frame_.Pop(type))); break;
      case Action::kConvert:
        frame_.Push(ConvertTo(b_, static_cast<Kind>(instruction.a), frame_.Pop(type)));
        break;
      case Action::kCompare: {
        const NodeId y = frame_.Pop(type);
        frame_.Push(ThreeWayCompare(b_, frame_.Pop(type), y, instruction.a));
        break;
      }
      case Action::kIfZero:
        frame_.Push(b_.Constant(type, {}));
        CompareAndBranch(type, instruction.relation(), 0);
        break;
      case Action::kIfCompare: CompareAndBranch(type, instruction.relation(), 0); break;
      case Action::kGoto: flow_.Goto(); break;
      case Action::kSwitch: flow_.Switch(frame_.Pop(type), bytecode_.cases_of(instruction)); break;
      case Action::kReturn: Return(type); break;
      default: heap_.Translate(instruction);
    }
  }

  NodeId SmallConstant(Type type, int32_t value) {
    if (type == Type::kF32) return b_.F32(static_cast<float>(value));
    if (type == Type::kF64) return b_.F64(value);
    return b_.Constant(type, Value::I32(value));
  }

  void PoolConstant(const Instruction& instruction) {
    if (instruction.kind == Kind::kRef || pool_.tag(instruction.index()) == Tag::kDynamic) {
      heap_.Translate(instruction);
    } else {
      frame_.Push(b_.Constant(instruction.type(), pool_.Number(instruction.index())));
    }
  }

  void Binary(const Instruction& instruction, NodeId y) {
    const Type type = instruction.type();
    const NodeId x = frame_.Pop(type);
    const bool divides = instruction.op() == Op::kDiv || instruction.op() == Op::kRem;
    const bool is_nonzero = b_.graph()[y].op == Op::kConstant && b_.graph()[y].payload != 0;
    if (divides && IsInteger(type) && !is_nonzero) {
      flow_.Check({Trap::kDivisionByZero, instruction.bci},
                  {{b_.Compare(Op::kNe, y, b_.Integer(type, 0))}});
    }
    frame_.Push(b_.Binary(instruction.op(), x, y));
  }

  void CompareAndBranch(Type type, Relation relation, int32_t if_nan) {
    const NodeId y = frame_.Pop(type);
    const Test test = Relate(b_, relation, frame_.Pop(type), y, if_nan);
    flow_.Branch(test.condition, test.sense);
  }

  void Return(Type type) {
    const Kind kind = b_.graph().method().result.kind;
    if (type != TypeOf(kind)) frame_.Fail("a return of the wrong type");
    b_.Return(kind == Kind::kVoid ? kNoNode : ConvertTo(b_, kind, frame_.Pop(TypeOf(kind))));
  }

  const ConstantPool& pool_;
  const Bytecode& bytecode_;
  const BasicBlocks& blocks_;
  const std::vector<uint16_t> lines_;
  uint16_t line_ = 0;
  Builder b_;
  Frame frame_;
  ControlFlow flow_;
  HeapInstructions heap_;
};

}  // namespace

absl::StatusOr<StructuredGraph> Translate(const Method& method, const ConstantPool& pool,
                                          const Code& code, Resolver& resolver, uint16_t version) {
  SUNDA_ASSIGN_OR_RETURN(const Bytecode bytecode, Decode(code, pool));
  SUNDA_ASSIGN_OR_RETURN(const BasicBlocks blocks, BasicBlocks::Find(bytecode, code, pool));
  if (size_t{blocks.count()} * code.max_locals > kMaxBlocksTimesSlots || NestsTooDeeply(blocks)) {
    return TooLarge();
  }
  return Translator(method, pool, code, bytecode, blocks, resolver, version).Run();
}

}  // namespace sunda::jvm
