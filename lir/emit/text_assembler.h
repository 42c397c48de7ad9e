// What the assemblers of PTX and HSAIL share: the walk over the blocks, source lines, addresses,
// and the patterns in which they spell instructions.
//
// A pattern is one or more statements, separated by newlines, in which these are replaced:
//
//   #r          the result           #a to #d    the inputs
//   #t          the result's type    #s          the first input's type: s32, s64, f32 or f64
//   #w          the result's width   #v          the first input's width: 1, 32 or 64
//   #0 to #4    the words that the caller passes
//
// Every register is spelled once, in advance, so writing an instruction only copies bytes.

#ifndef SUNDA_LIR_EMIT_TEXT_ASSEMBLER_H_
#define SUNDA_LIR_EMIT_TEXT_ASSEMBLER_H_

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "lir/emit/code_mark.h"
#include "lir/lir.h"

namespace sunda::lir {

// A short text, which is copied whole whatever its length.
class Word {
 public:
  Word() = default;
  // NOLINTNEXTLINE(google-explicit-constructor): a literal is a word.
  constexpr Word(const char* text) {
    for (; text[size_] != '\0'; ++size_) text_[size_] = text[size_];
  }
  Word(const Word& prefix, int64_t number);

  // In decimal, or for a float as its bits in the form 0F3f800000, which both languages read.
  static Word Constant(Type type, Value value);

  std::string_view view() const { return {text_, size_}; }
  explicit operator std::string_view() const { return view(); }

 private:
  char text_[23] = {};
  uint8_t size_ = 0;
};

// The type that a load or store of `kind` names, such as "u8".
const Word& StorageType(Kind kind);
// The least float that is too large for the result of a Truncate.
Word TruncationLimit(Type from, Type to);
Word MinimumInteger(Type type);

class TextAssembler {
 public:
  TextAssembler(const TextAssembler&) = delete;
  TextAssembler& operator=(const TextAssembler&) = delete;
  virtual ~TextAssembler() = default;

 protected:
  struct Dialect {
    Word label_prefix;
    std::string_view jump;           // To the label #0.
    std::string_view branch_if;      // On #a, to the label #0.
    std::string_view branch_unless;  // Likewise.
    Word address;                    // A scratch register that nothing else writes.
    std::string_view index;          // Sets #0 to #a + #b * #1, where #b is a signed i32.
    std::string_view move_address;   // Sets #0 to #a.
  };

  // Stands for [base + displacement].
  struct Address {
    Word base;
    int32_t displacement;
  };

  // `marks` may be null.
  TextAssembler(const Function& function, CodeMarks* marks);

  // Any instruction but a Jump or Branch.
  virtual void WriteInstruction(const Instruction& instruction) = 0;
  // `file` is an index into files().
  virtual void WriteSourceLine(size_t file, int line) = 0;

  const Function& function() const { return function_; }
  // The source files met so far, made safe to stand between double quotes.
  const std::vector<std::string>& files() const { return files_; }
  // Constants have their names from the start.
  const Word& name(Reg reg) const { return names_[reg]; }
  void SetName(Reg reg, const Word& name) { names_[reg] = name; }

  void WriteBlocks(const Dialect& dialect);
  // Computes the address of an access, unless the last one differed only in its displacement.
  Address WriteAddress(const Instruction& access);
  void Expand(std::string_view pattern, const Instruction& instruction,
              std::initializer_list<Word> words = {});
  // Inline, so that copying a literal is a few stores.
  template <typename... Parts>
  void Write(const Parts&... parts) {
    char* out = Reserve((std::string_view(parts).size() + ...) + sizeof(Word));
    ((out = Copy(parts, out)), ...);
    size_ = static_cast<size_t>(out - text_.data());
  }
  std::string Finish();

 private:
  // What the dialect's address register holds.
  struct Indexed {
    Reg base = kNoReg;
    Reg index = kNoReg;
    int size = 0;

    friend bool operator==(const Indexed&, const Indexed&) = default;
  };

  static char* Copy(std::string_view text, char* out) {
    std::memcpy(out, text.data(), text.size());
    return out + text.size();
  }
  static char* Copy(const Word& word, char* out) {
    std::memcpy(out, &word, sizeof word);
    return out + word.view().size();
  }
  template <size_t kSize>
  static char* Copy(const char (&literal)[kSize], char* out) {
    return Copy(std::string_view(literal, kSize - 1), out);
  }
  char* Reserve(size_t bytes) {
    if (size_ + bytes > text_.size()) text_.resize(2 * (size_ + bytes));
    return text_.data() + size_;
  }

  void WriteBody(BlockId block, bool has_opposite_test);
  void Mark(PositionId position) {
    if (marks_ != nullptr) marks_->push_back({size_, position});
  }
  void Locate(PositionId position);
  const Word& Placeholder(char letter, const Instruction& instruction, const Word* words) const;

  const Function& function_;
  CodeMarks* const marks_;
  const Dialect* dialect_ = nullptr;
  std::vector<Word> names_;
  std::string text_;  // Longer than size_.
  size_t size_ = 0;

  Indexed indexed_;
  Position located_;
  size_t file_ = 0;
  std::vector<std::string> files_;
};

}  // namespace sunda::lir

#endif  // SUNDA_LIR_EMIT_TEXT_ASSEMBLER_H_
