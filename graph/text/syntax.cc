#include "graph/text/syntax.h"
#include "graph/limits.h"

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_format.h"
#include "graph/text/words.h"

namespace sunda::text {
namespace {

struct Token {
  enum class Sort : uint8_t { kWord, kQuoted, kMark, kNewline, kEnd };

  Sort sort = Sort::kNewline;
  std::string text;
  int line = 1;
};

// Reads one token ahead. The first error is kept and ends the input, so that no rule needs to test
// for one.
class Scanner {
 public:
  Scanner(std::string_view text, std::string_view file_name) : rest_(text), file_name_(file_name) {
    if (rest_.starts_with("\xFF\xFE") || rest_.starts_with("\xFE\xFF")) {
      Fail("the file is UTF-16; save it as UTF-8");
    }
    if (rest_.starts_with("\xEF\xBB\xBF")) rest_.remove_prefix(3);
    Take();
  }

  const absl::Status& status() const { return status_; }
  int line() const { return next_.line; }
  const std::string& next_text() const { return next_.text; }
  bool At(Token::Sort sort) const { return next_.sort == sort; }
  bool At(std::string_view text) const { return !At(Token::Sort::kQuoted) && next_.text == text; }

  bool Accept(std::string_view text) {
    if (!At(text)) return false;
    Take();
    return true;
  }
  void Expect(std::string_view text) {
    if (!Accept(text)) Expected(absl::StrFormat("`%s`", text));
  }
  Token Take() {
    Token taken = std::exchange(next_, {Token::Sort::kEnd, "", line_});
    if (status_.ok()) Scan();
    return taken;
  }

  void Expected(std::string_view what) {
    Fail(absl::StrFormat("expected %s, found %s", what,
                         At(Token::Sort::kEnd)       ? "the end of the file"
                         : At(Token::Sort::kNewline) ? "the end of the line"
                                                     : "`" + next_.text + "`"));
  }
  void Fail(std::string_view message) { Fail(line(), message); }
  void Fail(int line, std::string_view message) {
    status_.Update(ErrorAt(file_name_, line, message));
    next_ = {Token::Sort::kEnd, "", line};
  }

 private:
  void Skip(size_t count) { rest_.remove_prefix(std::min(count, rest_.size())); }
  void Cut(Token::Sort sort, size_t length) {
    next_ = {sort, std::string(rest_.substr(0, length)), line_};
    Skip(length);
  }

  void Scan() {
    Skip(rest_.find_first_not_of(" \t"));
    if (rest_.starts_with(';')) Skip(rest_.find_first_of("\r\n"));
    if (rest_.empty()) return;
    const char c = rest_[0];
    if (c == '\r' || c == '\n') {
      Cut(Token::Sort::kNewline, rest_.starts_with("\r\n") ? 2 : 1);
      if (!rest_.empty()) ++line_;
    } else if (c == '"') {
      ScanQuoted();
    } else if (rest_.starts_with("->")) {
      Cut(Token::Sort::kMark, 2);
    } else if (IsWordCharacter(c)) {
      Cut(Token::Sort::kWord, std::ranges::find_if_not(rest_, IsWordCharacter) - rest_.begin());
      if (next_.text.find(kNoBreakSpace) != std::string::npos) {
        Fail("this line has a no-break space (U+00A0); type a plain one");
      }
    } else if (c > ' ' && c <= '~') {
      Cut(Token::Sort::kMark, 1);
    } else {
      Fail(absl::StrFormat("the control character 0x%02x is not text", c));
    }
  }

  void ScanQuoted() {
    size_t end = 1;
    while (end < rest_.size() && rest_[end] != '"' && rest_[end] != '\n' && rest_[end] != '\r') {
      end += rest_[end] == '\\' ? 2 : 1;
    }
    if (end >= rest_.size() || rest_[end] != '"') {
      Fail("a quoted name has no closing quote");
    } else if (std::string why; !absl::CUnescape({&rest_[1], end - 1}, &next_.text, &why)) {
      Fail("a quoted name has a bad escape: " + why);
    } else {
      next_.sort = Token::Sort::kQuoted;
      Skip(end + 1);
    }
  }

  std::string_view rest_;
  std::string_view file_name_;
  int line_ = 1;
  Token next_;
  absl::Status status_;
};

class Reader : Scanner {
 public:
  using Scanner::Scanner;

  absl::StatusOr<FileSyntax> ReadFile() {
    SkipBlankLines();
    if (Accept("sir")) {
      if (const Atom version = ReadAtom(); version.text != kVersion) {
        Fail(absl::StrFormat("this is version %s of the format; only %s is known", version.text,
                             kVersion));
      }
      EndLine();
    }
    for (SkipBlankLines(); !At(Token::Sort::kEnd); SkipBlankLines()) {
      ReadDeclaration();
      EndLine();
    }
    if (!status().ok()) return status();
    return std::move(file_);
  }

 private:
  void SkipBlankLines() {
    while (At(Token::Sort::kNewline)) Take();
  }
  bool AtLineEnd() const { return At(Token::Sort::kNewline) || At(Token::Sort::kEnd) || At("}"); }
  void EndLine() {
    if (!AtLineEnd()) Expected("the end of the line");
  }

  // `(item, item)`, if there is one.
  template <typename ReadItem>
  void ReadList(ReadItem read_item) {
    if (!Accept("(") || Accept(")")) return;
    do {
      SkipBlankLines();
      read_item();
    } while (Accept(","));
    Expect(")");
  }

  Atom ReadWord(std::string_view what) {
    if (!At(Token::Sort::kWord) && !At(Token::Sort::kQuoted)) Expected(what);
    const Token token = Take();
    return {token.text, token.sort == Token::Sort::kWord && TypeOfLiteral(token.text)};
  }

  std::string NameFrom(Atom atom) {
    if (atom.is_literal) Fail("expected a name, found the literal " + atom.text);
    return std::move(atom.text);
  }
  std::string ReadName() { return NameFrom(ReadWord("a name")); }

  std::string ReadNewName(const std::string& what) {
    std::string name = ReadName();
    if (!declared_.emplace(what, name).second) {
      Fail(what + " " + Spell(name) + " is declared twice");
    }
    return name;
  }

  Atom ReadAtom() {
    Atom atom = ReadWord("a name or a literal");
    if (Accept(":")) atom.suffix = ReadWord("a suffix").text;
    return atom;
  }

  Declared ReadDeclared() {
    const std::string name = ReadWord("a type").text;
    const std::optional<Kind> kind = KindNamed(name);
    if (!kind) {
      Fail(Spell(name) +
           " is no type here; use boolean, i8, u8, i16, u16, i32, i64, f32, f64 or ref");
    }
    Declared declared{kind.value_or(Kind::kVoid)};
    while (Accept("[")) {
      Expect("]");
      declared = {Kind::kRef, declared.kind};
    }
    return declared;
  }

  void ReadTypeOf(Variable& variable) {
    if (const Type type = TypeNamed(next_text()).value_or(Type::kVoid);
        (type == Type::kBool || IsVector(type)) && Accept(NameOf(type))) {
      variable.type = type;
      return;
    }
    const auto [kind, element] = ReadDeclared();
    variable.type = TypeOf(kind);
    variable.element = element;
    if (KindOf(variable.type) != kind) {
      Fail(absl::StrFormat("only storage can be %s; a value is i32", NameOf(kind)));
    }
  }

  std::optional<std::string> ReadNameAfter(std::string_view keyword) {
    return Accept(keyword) ? std::optional(ReadName()) : std::nullopt;
  }

  void ReadDeclaration() {
    if (Accept("class")) {
      ClassSyntax& c = file_.classes.emplace_back(ClassSyntax{line(), {ReadNewName("class")}});
      if (Accept(":")) {
        c.type.element = ReadDeclared().element;
        if (c.type.element == Kind::kVoid) Fail("a class's type is an array's, such as f32[]");
        if (c.type.element == Kind::kRef) c.element_class = ReadNameAfter("of");
      }
      c.base = ReadNameAfter("extends");
    } else if (At("static") || At("volatile") || At("field")) {
      auto& [at, field, owner] = file_.fields.emplace_back();
      at = line();
      field.is_static = Accept("static");
      field.is_volatile = Accept("volatile");
      Expect("field");
      field.name = ReadNewName("field");
      Expect(":");
      field.type = ReadDeclared();
      owner = ReadNameAfter("in");
    } else if (At("func") || At("compiled")) {
      ReadFunction(file_.functions.emplace_back());
    } else {
      Expected("`func`, `class` or `field`");
    }
  }

  void ReadFunction(FunctionSyntax& function) {
    function.line = line();
    function.is_compiled = Accept("compiled");
    Expect("func");
    function.method.name = ReadNewName("func");
    if (!At("(")) Expected("`(`");
    ReadList([&] {
      function.parameter_names.push_back(ReadName());
      Expect(":");
      function.method.parameters.push_back(ReadDeclared());
    });
    if (Accept("->")) function.method.result = ReadDeclared();
    function.owner = ReadNameAfter("in");
    if (function.owner) function.overrides = ReadNameAfter("overrides");
    function.method.records_stack_trace = Accept("records_stack_trace");
    if (!Accept("{")) return;

    std::vector<BlockSyntax>& blocks = function.blocks;
    blocks.push_back({.line = function.line});
    size_t lines = 0;
    for (SkipBlankLines(); !At("}") && !At(Token::Sort::kEnd); SkipBlankLines()) {
      if (++lines > kMaxNodes + blocks.size()) {
        Fail(function.line, function.method.name + " " + TooLarge(kMaxNodes, "nodes"));
        return;
      }
      ReadLine(blocks);
      EndLine();
    }
    if (At("}")) EndBlock(blocks.back(), line());
    Expect("}");
  }

  static bool IsClosed(const BlockSyntax& block) {
    return !block.statements.empty() && Has(block.statements.back().op, kTerminator);
  }

  void EndBlock(const BlockSyntax& block, int line) {
    if (!IsClosed(block)) Fail(line, "the block before this ends in no Goto, If, Return or Throw");
  }

  void ReadLine(std::vector<BlockSyntax>& blocks) {
    Statement statement{.line = line()};
    Atom first = ReadWord("a statement or a label");
    if (At("(") || At(":") || At("=")) {
      BlockSyntax block{.line = line(), .name = NameFrom(first)};
      const bool has_list = At("(");
      ReadList([&] {
        Variable& parameter = block.parameters.emplace_back(Variable{ReadName()});
        if (Accept(":")) ReadTypeOf(parameter);
      });
      if (has_list && !At(":")) Expected("`:` after a label");
      const bool has_colon = Accept(":");
      if (has_list || (has_colon && AtLineEnd())) {
        AddBlock(blocks, std::move(block));
        return;
      }
      statement.result = {first.text};
      if (has_colon) ReadTypeOf(*statement.result);
      Expect("=");
      first = ReadWord("an op");
    }
    ReadOperation(statement, std::move(first));
    if (IsClosed(blocks.back())) Fail(statement.line, "nothing can reach this; it needs a label");
    blocks.back().statements.push_back(std::move(statement));
  }

  void AddBlock(std::vector<BlockSyntax>& blocks, BlockSyntax block) {
    if (blocks.size() == 1 && !blocks[0].name && blocks[0].statements.empty()) {
      if (!block.parameters.empty()) Fail("the first block cannot have parameters");
      blocks.clear();
    } else {
      EndBlock(blocks.back(), block.line);
    }
    blocks.push_back(std::move(block));
  }

  void ReadOperation(Statement& statement, Atom first) {
    if (Accept("[")) {
      statement.op = statement.result ? Op::kLoad : Op::kStore;
      statement.is_subscript = true;
      statement.operands = {{std::move(first)}, {ReadAtom()}};
      Expect("]");
      if (statement.result) return;
      Expect("=");
      statement.operands.push_back({ReadAtom()});
    } else if (first.is_literal && statement.result) {
      if (Accept(":")) first.suffix = ReadWord("a type").text;
      statement.operands = {{std::move(first)}};
    } else {
      statement.op = OpNamed(first.text);
      if (AtLineEnd()) return;
      do {
        Operand& operand = statement.operands.emplace_back(Operand{ReadAtom()});
        ReadList([&] { operand.arguments.push_back(ReadAtom()); });
      } while (Accept(","));
    }
  }

  Op OpNamed(const std::string& name) {
    const OpInfo* info = std::ranges::find(kOpTable, name, &OpInfo::name);
    if (info == std::end(kOpTable)) {
      Fail("there is no op " + Spell(name));
      return Op::kReturn;
    }
    const auto op = static_cast<Op>(info - kOpTable);
    if (op == Op::kConstant || op == Op::kParam || op == Op::kPhi) {
      Fail(name + " is not written as an op: use a literal, or a function's or block's parameter");
    }
    return op;
  }

  FileSyntax file_;
  absl::flat_hash_set<std::pair<std::string, std::string>> declared_;
};

}  // namespace

absl::StatusOr<FileSyntax> ReadSyntax(std::string_view text, std::string_view file_name) {
  return Reader(text, file_name).ReadFile();
}

}  // namespace sunda::text
