#include <algorithm>
#include <iterator>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "backends/amd64/machine_ops.h"
#include "dump/views.h"
#include "graph/text/words.h"

namespace sunda::dump {
namespace {

using amd64::MachineOp;
using lir::Instruction;
using lir::kNoReg;
using lir::Opcode;
using lir::Reg;

// clang-format off
constexpr const char* kOpcodeNames[] = {
#define SUNDA_NAME(name, ...) #name,
    SUNDA_ARITHMETIC_OPS(SUNDA_NAME)
    "Move", "Parameter", "ItemIndex", "Load", "Store", "AtomicAdd", "Exchange", "CompareExchange",
    "OrRoutine", "Jump", "Branch", "Return", "Spill", "Reload",
    "Undefined", "Broadcast", "AndNot", "AnyLane", "ActiveLanes", "CountLanes", "Rank", "StoreLanes"};
constexpr const char* kX86Names[] = {SUNDA_X86_OPS(SUNDA_NAME)};
#undef SUNDA_NAME
constexpr const char* kConditionNames[] = {
    "o", "no", "b", "ae", "e", "ne", "be", "a", "s", "ns", "p", "np", "l", "ge", "le", "g"};
constexpr std::pair<lir::Flag, const char*> kFlagNames[] = {
    {lir::kReadOnly, "read-only"}, {lir::kAcquireRelease, "acquire-release"},
    {lir::kSequential, "sequential"}};
// clang-format on
static_assert(std::size(kOpcodeNames) == static_cast<size_t>(Opcode::kFirstMachineOpcode));

// A register that is written in more places gets no edges, or there could be quadratically many.
constexpr size_t kMaxDefinitions = 16;

std::string OpName(Opcode opcode) {
  if (!amd64::IsMachineOp(opcode)) return kOpcodeNames[static_cast<int>(opcode)];
  const MachineOp op = MachineOp::Of(opcode);
  constexpr const char* kMaskings[] = {"", ".merge", ".zero", ".masked"};
  return absl::StrCat(kX86Names[static_cast<int>(op.row)],
                      op.element != 4 || op.length > 0 ? absl::StrCat(".", 8 * op.element) : "",
                      op.length > 0 ? absl::StrCat("x", op.length / op.element) : "",
                      kMaskings[static_cast<int>(op.masking)]);
}

bool IsAccess(const Instruction& instruction) { return instruction.kind != Kind::kVoid; }

class LirPrinter {
 public:
  explicit LirPrinter(const lir::Function& function)
      : function_(function),
        is_x86_(std::ranges::any_of(function.code, amd64::IsMachineOp, &Instruction::opcode)) {}

  std::string Print(const Instruction& instruction, const lir::Block& block) const {
    const std::string operands = absl::StrJoin(Operands(instruction, block), ", ");
    std::string text = absl::StrCat(Result(instruction.result), OpName(instruction.opcode),
                                    operands.empty() ? "" : " ", operands);
    for (const auto& [flag, name] : kFlagNames) {
      if ((instruction.flags & flag) != 0) absl::StrAppend(&text, " ", name);
    }
    return text;
  }

 private:
  // After instruction selection a register's type gives its bank: see machine_function.h.
  std::string Name(Reg reg) const {
    const lir::Register& info = function_.registers[reg];
    const bool is_general = !is_x86_ || info.type == Type::kI64;
    const char* const bank = is_general                 ? "r"
                             : info.type == Type::kBool ? "k"
                             : info.lanes == 64         ? "z"
                             : info.lanes == 32         ? "y"
                                                        : "x";
    if (!info.is_constant) return absl::StrCat(bank, reg);
    if (!is_general) return absl::StrCat("pool[", info.value.i64(), "]");
    return text::PrintLiteral(info.value, info.type);
  }

  std::string Result(Reg reg) const {
    if (reg == kNoReg) return "";
    if (is_x86_) return Name(reg) + " = ";
    const lir::Register& info = function_.registers[reg];
    return absl::StrFormat("%s: %s%s%s = ", Name(reg), NameOf(info.type),
                           info.lanes > 1 ? absl::StrCat("x", int{info.lanes}) : "",
                           info.stride != 0 ? absl::StrCat(" stride ", int{info.stride}) : "");
  }

  std::string Address(const Instruction& access) const {
    std::string text = access.in[0] == kNoReg ? "stack" : Name(access.in[0]);
    if (access.in[1] != kNoReg) {
      absl::StrAppend(&text, " + ", Name(access.in[1]), "*", SizeOf(access.kind));
    }
    if (access.immediate != 0) absl::StrAppend(&text, " + ", access.immediate);
    return absl::StrFormat("%s[%s]", is_x86_ ? "" : NameOf(access.kind), text);
  }

  std::vector<std::string> Operands(const Instruction& instruction, const lir::Block& block) const {
    const Opcode opcode = instruction.opcode;
    const bool is_access = IsAccess(instruction);
    std::vector<std::string> operands;
    if (is_access) operands.push_back(Address(instruction));
    for (const Reg input : std::span(instruction.in).subspan(is_access ? 2 : 0)) {
      if (input != kNoReg) operands.push_back(Name(input));
    }
    const bool is_machine_op = amd64::IsMachineOp(opcode);
    if (opcode == Opcode::kParameter) {
      operands.push_back(function_.parameters[instruction.immediate].name);
    } else if (is_machine_op ? MachineOp::Of(opcode).has(amd64::kReadsFlags)
                             : is_x86_ && opcode == Opcode::kBranch) {
      operands.emplace_back(kConditionNames[instruction.immediate % std::size(kConditionNames)]);
    } else if (opcode == Opcode::kItemIndex || (!is_access && instruction.immediate != 0) ||
               (is_machine_op && MachineOp::Of(opcode).has(amd64::kImmediate))) {
      operands.push_back(absl::StrCat(instruction.immediate));
    }
    if (opcode == Opcode::kJump || opcode == Opcode::kBranch) {
      for (const lir::BlockId successor : block.successors) {
        if (successor != lir::kNoBlock) operands.push_back(absl::StrCat("b", successor));
      }
    }
    return operands;
  }

  const lir::Function& function_;
  const bool is_x86_;
};

// An input comes from the last definition in its own block, or else from any.
void LinkInputs(const lir::Function& function, View& view) {
  std::vector<std::vector<ItemId>> definitions(function.registers.size());
  for (size_t block = 0; block < view.blocks.size(); ++block) {
    const Item* item = view.blocks[block].items.data();
    for (const Instruction& instruction : function.instructions(function.blocks[block])) {
      if (instruction.result != kNoReg) definitions[instruction.result].push_back(item->id);
      ++item;
    }
  }
  for (size_t block = 0; block < view.blocks.size(); ++block) {
    const ItemId first = view.blocks[block].items.front().id;
    Item* item = view.blocks[block].items.data();
    for (const Instruction& instruction : function.instructions(function.blocks[block])) {
      for (const Reg input : instruction.in) {
        if (input == kNoReg) continue;
        const std::vector<ItemId>& all = definitions[input];  // Ids rise in the order of the code.
        const auto later = std::ranges::lower_bound(all, item->id);
        if (later != all.begin() && later[-1] >= first) {
          item->inputs.push_back(later[-1]);
        } else if (all.size() <= kMaxDefinitions) {
          item->inputs.insert(item->inputs.end(), all.begin(), all.end());
        }
      }
      ++item;
    }
  }
}

}  // namespace

View ViewOfLir(const Trace::Stage& stage, const ItemMaker& make_item) {
  const lir::Function& function = stage.function;
  const LirPrinter printer(function);
  View view = {stage.name, View::kLir, stage.time, "lir", "function " + function.name + "\n"};
  for (const lir::Block& block : function.blocks) {
    absl::StrAppend(&view.text, "b", view.blocks.size(), block.is_cold ? ": ; cold\n" : ":\n");
    ItemBlock& out = view.blocks.emplace_back();
    out.loop_depth = block.loop_depth;
    out.is_cold = block.is_cold;
    for (const lir::BlockId successor : block.successors) {
      if (successor != lir::kNoBlock) out.successors.push_back(successor);
    }
    for (const Instruction& instruction : function.instructions(block)) {
      Item& item = out.items.emplace_back(make_item(instruction.position));
      item.op = OpName(instruction.opcode);
      item.text = printer.Print(instruction, block);
      if (IsAccess(instruction)) item.sort = Item::kMemory;
      if (instruction.opcode == Opcode::kParameter) item.sort = Item::kParameter;
      absl::StrAppend(&view.text, "  ", item.text, "\n");
    }
    out.items.back().sort = Item::kControl;
  }
  LinkInputs(function, view);
  return view;
}

}  // namespace sunda::dump
