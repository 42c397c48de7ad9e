#include "lir/emit/text_assembler.h"

#include <algorithm>
#include <charconv>
#include <iterator>
#include <span>
#include <utility>

#include "lir/emit/block_layout.h"

namespace sunda::lir {
namespace {

// By Type.
constexpr Word kTypes[] = {"", "", "s32", "s64", "f32", "f64", "s32"};
constexpr Word kWidths[] = {"", "1", "32", "64", "32", "64", "32"};
// By Kind.
constexpr Word kStorageTypes[] = {"",    "u8",  "s8",  "u8",  "s16", "u16",
                                  "u32", "u64", "f32", "f64", "u32"};
static_assert(std::size(kStorageTypes) == static_cast<size_t>(Kind::kRef) + 1);

constexpr size_t kHeaderBytes = 1024;
constexpr size_t kBytesPerInstruction = 48;

// The assemblers take only ASCII, and disagree on escapes.
std::string MakeQuotable(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char c) { return c < ' ' || c > '~' || c == '"' || c == '\\'; }, '_');
  return text;
}

}  // namespace

Word::Word(const Word& prefix, int64_t number) : Word(prefix) {
  size_ = static_cast<uint8_t>(std::to_chars(text_ + size_, std::end(text_), number).ptr - text_);
}

Word Word::Constant(Type type, Value value) {
  if (!IsFloat(type)) return {Word(), value.i64()};
  Word word = type == Type::kF32 ? "0F" : "0D";
  for (int shift = BitWidth(type) - 4; shift >= 0; shift -= 4) {
    word.text_[word.size_++] = "0123456789abcdef"[value.bits >> shift & 15];
  }
  return word;
}

const Word& StorageType(Kind kind) { return kStorageTypes[static_cast<int>(kind)]; }

Word TruncationLimit(Type from, Type to) {
  const float limit = to == Type::kI64 ? 0x1p63F : 0x1p31F;
  return Word::Constant(from, from == Type::kF32 ? Value::F32(limit) : Value::F64(limit));
}

Word MinimumInteger(Type type) { return type == Type::kI64 ? "0x8000000000000000" : "0x80000000"; }

TextAssembler::TextAssembler(const Function& function, CodeMarks* marks)
    : function_(function),
      marks_(marks),
      names_(function.registers.size()),
      text_(kHeaderBytes + kBytesPerInstruction * function.code.size(), '\0') {
  for (Reg reg = 0; reg < names_.size(); ++reg) {
    const Register& info = function.registers[reg];
    if (info.is_constant) names_[reg] = Word::Constant(info.type, info.value);
  }
}

void TextAssembler::WriteBlocks(const Dialect& dialect) {
  dialect_ = &dialect;
  const auto label = [&](BlockId block) { return Word(dialect.label_prefix, block); };
  for (const PlacedBlock& placed : LayOutBlocks(function_)) {
    if (placed.is_target) Write(label(placed.id), ":\n");
    if (placed.repeated != kNoBlock) WriteBody(placed.id, false);
    WriteBody(placed.last(), placed.has_opposite_test);
    const Instruction& last = function_.code[function_.blocks[placed.last()].end - 1];
    Mark(last.position);
    if (placed.branch != kNoBlock) {
      Locate(last.position);
      Expand(placed.branch_if ? dialect.branch_if : dialect.branch_unless, last,
             {label(placed.branch)});
    }
    if (placed.jump != kNoBlock) Expand(dialect.jump, last, {label(placed.jump)});
  }
  Mark(kNoPosition);
}

void TextAssembler::WriteBody(BlockId block, bool has_opposite_test) {
  indexed_ = {};
  const std::span<const Instruction> code = function_.instructions(function_.blocks[block]);
  for (const Instruction& instruction : code) {
    if (instruction.opcode == Opcode::kJump || instruction.opcode == Opcode::kBranch) break;
    Mark(instruction.position);
    Locate(instruction.position);
    const bool is_opposite = has_opposite_test && &instruction + 1 == &code.back();
    WriteInstruction(is_opposite ? Opposite(instruction) : instruction);
    const Reg changed = instruction.result;
    if (changed != kNoReg && (changed == indexed_.base || changed == indexed_.index)) indexed_ = {};
  }
}

TextAssembler::Address TextAssembler::WriteAddress(const Instruction& access) {
  Indexed wanted = {access.in[0], access.in[1], SizeOf(access.kind)};
  int32_t displacement = access.immediate;
  if (wanted.index != kNoReg && function_.is_constant(wanted.index)) {
    const int64_t sum = displacement + function_.registers[wanted.index].value.i64() * wanted.size;
    if (std::in_range<int32_t>(sum)) {
      displacement = static_cast<int32_t>(sum);
      wanted.index = kNoReg;
    }
  }
  if (wanted.index == kNoReg && !function_.is_constant(wanted.base)) {
    return {names_[wanted.base], displacement};
  }
  if (wanted != indexed_) {
    Expand(wanted.index == kNoReg ? dialect_->move_address : dialect_->index, access,
           {dialect_->address, Word("", wanted.size)});
    indexed_ = wanted;
  }
  return {dialect_->address, displacement};
}

void TextAssembler::Expand(std::string_view pattern, const Instruction& instruction,
                           std::initializer_list<Word> words) {
  char* out = Copy("  ", Reserve((pattern.size() + 1) * sizeof(Word)));
  for (size_t i = 0; i < pattern.size(); ++i) {
    if (pattern[i] == '#') {
      out = Copy(Placeholder(pattern[++i], instruction, words.begin()), out);
    } else if (pattern[i] == '\n') {
      out = Copy(";\n  ", out);
    } else {
      *out++ = pattern[i];
    }
  }
  size_ = static_cast<size_t>(Copy(";\n", out) - text_.data());
}

std::string TextAssembler::Finish() {
  text_.resize(size_);
  return std::move(text_);
}

void TextAssembler::Locate(PositionId position) {
  if (position == kNoPosition) return;
  const Position& at = function_.origins->positions[position];
  if (at.line <= 0 || at.method->source_file.empty()) return;
  if (at.method == located_.method && at.line == located_.line) return;
  if (at.method != located_.method) {
    std::string file = MakeQuotable(at.method->source_file);
    file_ = static_cast<size_t>(std::ranges::find(files_, file) - files_.begin());
    if (file_ == files_.size()) files_.push_back(std::move(file));
  }
  located_ = at;
  WriteSourceLine(file_, at.line);
}

inline const Word& TextAssembler::Placeholder(char letter, const Instruction& instruction,
                                              const Word* words) const {
  const auto type = [&](Reg reg) { return static_cast<int>(function_.type(reg)); };
  switch (letter) {
    case 'r': return names_[instruction.result];
    case 'a':
    case 'b':
    case 'c':
    case 'd': return names_[instruction.in[letter - 'a']];
    case 't': return kTypes[type(instruction.result)];
    case 's': return kTypes[type(instruction.in[0])];
    case 'w': return kWidths[type(instruction.result)];
    case 'v': return kWidths[type(instruction.in[0])];
    default: return words[letter - '0'];
  }
}

}  // namespace sunda::lir
