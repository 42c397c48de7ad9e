#include "lir/text_assembler.h"

#include <algorithm>
#include <charconv>
#include <cstring>
#include <iterator>
#include <utility>

#include "lir/block_layout.h"

namespace sunda::lir {
namespace {

// By Type.
constexpr Word kTypes[] = {"", "", "s32", "s64", "f32", "f64", "s32"};
constexpr Word kWidths[] = {"", "1", "32", "64", "32", "64", "32"};

constexpr size_t kHeaderBytes = 1024;
constexpr size_t kBytesPerInstruction = 48;

// The assemblers take only ASCII, and disagree on escapes.
std::string MakeQuotable(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char c) { return c < ' ' || c > '~' || c == '"' || c == '\\'; }, '_');
  return text;
}

char* Copy(std::string_view text, char* out) { return std::ranges::copy(text, out).out; }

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

Word StorageType(Kind kind) {
  switch (kind) {
    case Kind::kBoolean:
    case Kind::kU8: return "u8";
    case Kind::kI8: return "s8";
    case Kind::kI16: return "s16";
    case Kind::kU16: return "u16";
    case Kind::kI64: return "u64";
    case Kind::kF32: return "f32";
    case Kind::kF64: return "f64";
    default: return "u32";
  }
}

Word TruncationLimit(Type from, Type to) {
  const float limit = to == Type::kI64 ? 0x1p63F : 0x1p31F;
  return Word::Constant(from, from == Type::kF32 ? Value::F32(limit) : Value::F64(limit));
}

Word MinimumInteger(Type type) { return type == Type::kI64 ? "0x8000000000000000" : "0x80000000"; }

TextAssembler::TextAssembler(const Function& function)
    : function_(function),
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
    if (placed.is_target) Write({label(placed.id).view(), ":\n"});
    indexed_ = {};
    const auto instructions = function_.instructions(function_.blocks[placed.id]);
    for (const Instruction& instruction : instructions) {
      if (instruction.opcode == Opcode::kJump || instruction.opcode == Opcode::kBranch) break;
      Locate(instruction.position);
      WriteInstruction(instruction);
      if (instruction.result == kNoReg) continue;
      if (instruction.result == indexed_.base || instruction.result == indexed_.index)
        indexed_ = {};
    }
    if (placed.branch != kNoBlock) {
      Locate(instructions.back().position);
      Expand(placed.branch_if ? dialect.branch_if : dialect.branch_unless, instructions.back(),
             {label(placed.branch)});
    }
    if (placed.jump != kNoBlock) Expand(dialect.jump, instructions.back(), {label(placed.jump)});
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
      const Word& word = Placeholder(pattern[++i], instruction, words.begin());
      std::memcpy(out, &word, sizeof(Word));
      out += word.view().size();
    } else if (pattern[i] == '\n') {
      out = Copy(";\n  ", out);
    } else {
      *out++ = pattern[i];
    }
  }
  size_ = static_cast<size_t>(Copy(";\n", out) - text_.data());
}

void TextAssembler::Write(std::initializer_list<std::string_view> parts) {
  for (const std::string_view part : parts) {
    Copy(part, Reserve(part.size()));
    size_ += part.size();
  }
}

std::string TextAssembler::Finish() {
  text_.resize(size_);
  return std::move(text_);
}

char* TextAssembler::Reserve(size_t bytes) {
  if (size_ + bytes > text_.size()) text_.resize(2 * (size_ + bytes));
  return text_.data() + size_;
}

void TextAssembler::Locate(PositionId position) {
  if (position == kNoPosition) return;
  const Position& at = function_.origins->positions[position];
  if (at.line <= 0 || at.method->source_file.empty()) return;
  if (at.method == located_.method && at.line == located_.line) return;
  if (located_.method == nullptr || at.method->source_file != located_.method->source_file) {
    std::string file = MakeQuotable(at.method->source_file);
    file_ = static_cast<size_t>(std::ranges::find(files_, file) - files_.begin());
    if (file_ == files_.size()) files_.push_back(std::move(file));
  }
  located_ = at;
  WriteSourceLine(file_, at.line);
}

const Word& TextAssembler::Placeholder(char letter, const Instruction& instruction,
                                       const Word* words) const {
  const auto type = [&](Reg reg) { return static_cast<int>(function_.type(reg)); };
  switch (letter) {
    case 'r': return names_[instruction.result];
    case 'a':
    case 'b':
    case 'c': return names_[instruction.in[letter - 'a']];
    case 't': return kTypes[type(instruction.result)];
    case 's': return kTypes[type(instruction.in[0])];
    case 'w': return kWidths[type(instruction.result)];
    case 'v': return kWidths[type(instruction.in[0])];
    default: return words[letter - '0'];
  }
}

}  // namespace sunda::lir
