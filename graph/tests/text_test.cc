#include "graph/text.h"

#include <gtest/gtest.h>

#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "graph/builder.h"
#include "graph/tests/support.h"
#include "graph/text/words.h"

namespace sunda {
namespace {

// The function and those it calls, printed; or the error.
std::string Reprint(std::string_view source, std::string_view function) {
  const auto program = TextProgram::Parse(source, "bad.sir");
  if (!program.ok()) return std::string(program.status().message());
  const auto method = (*program)->Find(function);
  return method.ok() ? PrintText(**program, **method) : std::string(method.status().message());
}

std::string EveryOp() { return ReadData("graph/tests/every_op.sir"); }

TEST(Text, PrintsWhatItParsed) {
  const std::string source = EveryOp();
  const size_t compiled = source.find("compiled func");
  EXPECT_EQ(Reprint(source, "objects"),
            source.substr(0, compiled) + "func lowered(p0: i32) -> f64\n");

  const auto program = TextProgram::Parse(source, "a.sir").value();
  const Method& lowered = *program->Find("lowered").value();
  EXPECT_EQ(PrintText(*program->GraphOf(lowered)),
            "sir 1\nclass Point extends Shape\nclass Shape\nstatic field größe: i16\nfield x: f32 "
            "in Point\n\n" +
                source.substr(compiled));
  EXPECT_EQ(program->Body(lowered).status().message(), "is already compiled");
}

TEST(Text, KeepsResumePoints) {
  const auto program = TextProgram::Parse(EveryOp(), "a.sir").value();
  const std::vector<ResumePoint>& points =
      program->GraphOf(*program->Find("lowered").value())->origins().resume_points;
  ASSERT_EQ(points.size(), 5);
  EXPECT_EQ(points[0].sort, ResumePoint::kStart);
  EXPECT_EQ(points[1].value_count, 2);
  EXPECT_EQ(points[2].type, program->classes()[0]);
  EXPECT_EQ(points[2].fields, std::vector{program->fields()[0]});
  EXPECT_EQ(points[3].value_count, 1);
  EXPECT_EQ(points[4].sort, ResumePoint::kStack);
}

TEST(Text, DispatchesToTheNearestOverride) {
  const auto program = TextProgram::Parse(R"(
    class A
    class B extends A
    class C extends B
    class D extends C
    class Unrelated
    func a(this: ref) in A
    func b(this: ref) in B overrides a { Return }
    func d(this: ref) in D overrides a { Return }
    func free(this: ref) { Return })",
                                          "a.sir")
                           .value();
  const auto targets = [&](std::string_view name) {
    std::string names;
    for (const Class* type : program->classes()) {
      const Method* target = program->Dispatch(*program->Find(name).value(), *type);
      names += target != nullptr ? target->name[0] : '-';
    }
    return names;
  };
  EXPECT_EQ(targets("a"), "-bbd-");
  EXPECT_EQ(targets("b"), "-bbd-");
  EXPECT_EQ(targets("free"), "fffff");
  EXPECT_TRUE(program->IsSubtype(*program->classes()[3], *program->classes()[0]));
  EXPECT_FALSE(program->IsSubtype(*program->classes()[0], *program->classes()[3]));
}

TEST(Text, InfersTypesAndOrdersBlocks) {
  EXPECT_EQ(Reprint(R"(
    func sum(a: f32[], n: i32) -> f32 {  ; A comment.
    start:
      half: f32 = 0.5
      wide: i64 = Add 1, 2
      Goto loop(0, 0)
    done:
      Return total
    body:
      x = a[i]
      more = Fma x, half, total
      next = Add i, 1
      skip = Lt x, 0
      If skip, loop(next, total), loop(next, more)
    loop(i, total: f32):
      again = Lt i, n
      If again, body, done
    })",
                    "sum"),
            R"(sir 1

func sum(p0: f32[], p1: i32) -> f32 {
  v0: i64 = Add 1:i64, 2:i64
  Goto b1(0, 0.0:f32)
b1(v1: i32, v2: f32):
  v3: bool = Lt v1, p1
  If v3, b2, b4
b2:
  v4: bool = Ne p0, null
  Check NullPointer, v4
  v5: i32 = ArrayLength p0
  v6: bool = Below v1, v5
  Check OutOfBounds, v6, v1, v5
  v7: f32 = Load f32, p0, v1
  v8: f32 = Fma v7, 0.5:f32, v2
  v9: i32 = Add v1, 1
  v10: bool = Lt v7, 0.0:f32
  If v10, b3(v2), b3(v8)
b3(v11: f32):
  Goto b1(v9, v11)
b4:
  Return v2
}
)");
}

TEST(Text, PrintsAFoldedGraphAsScheduled) {
  const Method first{.name = "g"};
  const Method overload{.name = "g"};
  const Method method{.name = "f", .parameters = {{Kind::kI32}}, .result = {Kind::kI32}};
  Builder b(method, std::make_shared<Origins>(), 0);
  const NodeId x = b.Param(0);
  const NodeId square = b.Binary(Op::kMul, x, x);
  b.Unary(Op::kNot, x);
  for (const Method* g : {&first, &overload}) b.Fixed(Op::kCall, Type::kVoid, {}, ToPayload(*g));
  const Label negative = b.NewLabel();
  const Label positive = b.NewLabel();
  b.If(b.Compare(Op::kLt, x, b.I32(0)), negative, positive);
  if (b.Bind(negative)) b.Return(square);
  if (b.Bind(positive)) b.Return(x);

  const std::string printed = PrintText(b.Finish());
  EXPECT_EQ(printed, R"(sir 1

compiled func f(p0: i32) -> i32 {
  Call g()
  Call g#2()
  v0: bool = Lt p0, 0
  If v0, b1, b2
b1:
  v1: i32 = Mul p0, p0
  Return v1
b2:
  Return p0
}

func g()

func g#2()
)");
  EXPECT_TRUE(TextProgram::Parse(printed, "a.sir").ok());
}

TEST(Text, KeepsEveryBitOfALiteral) {
  Random random(1);
  for (const Type type : {Type::kBool, Type::kI32, Type::kI64, Type::kF32, Type::kF64}) {
    for (int i = 0; i < 20000; ++i) {
      const Value value = RandomValue(type, random);
      const std::string literal = text::PrintLiteral(value, type);
      ASSERT_TRUE(text::TypeOfLiteral(literal) && text::ParseLiteral(literal, type) == value)
          << literal;
    }
  }
}

TEST(Text, KeepsAnyName) {
  for (const std::string& name : std::vector<std::string>{"",
                                                          "a b",
                                                          "->",
                                                          "-x",
                                                          "7",
                                                          "nan",
                                                          "null",
                                                          "func",
                                                          "Add",
                                                          "λ$0",
                                                          "no\u00A0break",
                                                          "\xff\n\\\"",
                                                          {"a\0b", 3}}) {
    const std::string source = "sir 1\n\nfunc " + text::Spell(name) + "()\n";
    EXPECT_EQ(Reprint(source, name), source);
  }
}

TEST(Text, ReadsFilesAsEditorsSaveThem) {
  const std::string clean = EveryOp();
  for (const std::string& saved :
       {"\xEF\xBB\xBF" + clean, absl::StrReplaceAll(clean, {{"\n", "\r\n"}}),
        absl::StrReplaceAll(clean, {{"\n", "\r"}}),
        absl::StrReplaceAll(clean, {{"  ", "\t"}, {" = ", "\t=\t"}, {"\n", " ; é\n"}}),
        clean.substr(0, clean.size() - 1), clean.substr(clean.find('\n'))}) {
    EXPECT_EQ(Reprint(saved, "objects"), Reprint(clean, "objects"));
  }
  EXPECT_EQ(Reprint("\r\n\r\nfunc f() { Oops }\r\n", "f"), "bad.sir:3: there is no op Oops");
  EXPECT_EQ(Reprint({"\xFF\xFEs\0", 4}, "f"), "bad.sir:1: the file is UTF-16; save it as UTF-8");
  EXPECT_EQ(Reprint({"\n\0", 2}, "f"), "bad.sir:2: the control character 0x00 is not text");
}

TEST(Text, ListsTheFunctionsWhenOneIsMissing) {
  EXPECT_EQ(Reprint("func a()\nfunc b()", "c"), "bad.sir has no function c; it has:\n  a\n  b");
  EXPECT_EQ(Reprint("", "c"), "bad.sir has no function c; it has none");
}

TEST(Text, NamesTheLineAndCauseOfEachMistake) {
  const std::vector<std::string> lines =
      absl::StrSplit(ReadData("graph/tests/malformed.txt"), '\n', absl::SkipEmpty());
  for (const std::string& line : lines) {
    if (line.starts_with('#')) continue;
    const std::pair<std::string, std::string> parts = absl::StrSplit(line, " => ");
    const std::string error = Reprint(absl::StrReplaceAll(parts.first, {{"|", "\n"}}), "f");
    EXPECT_TRUE(error.starts_with("bad.sir:" + parts.second)) << line << "\ngave " << error;
  }
}

TEST(Text, SurvivesDamage) {
  const std::string clean = EveryOp();
  const std::vector<std::string> words = absl::StrSplit(clean, absl::ByAnyChar(" ,\n"));
  Random random(2);
  for (size_t round = 0; round < 20000; ++round) {
    std::string damaged = clean.substr(0, round);
    if (round >= clean.size()) {
      const size_t at = damaged.find_first_of(" \n", random() % damaged.size());
      const size_t end = damaged.find_first_of(round % 2 == 0 ? " ,\n" : "\n", at + 1);
      damaged.replace(at + 1, end - at - 1, Pick(words, random));
    }
    const std::string result = Reprint(damaged, "objects");
    ASSERT_TRUE(result.starts_with("bad.sir") || Reprint(result, "objects") == result) << damaged;
  }
}

TEST(Text, TakesLongAndDeepFunctions) {
  constexpr int kDepth = 20000;
  std::string source = "func f(x: i32) {\nc = Lt x, 0\nGoto h0\n";
  for (int i = 0; i < kDepth; ++i) {
    absl::StrAppendFormat(&source, "h%d:\nGoto h%d\nt%d:\nIf c, h%d, t%d\n", i, i + 1, i + 1, i, i);
  }
  absl::StrAppendFormat(&source, "h%d:\nGoto t%d\nt0:\nReturn\n}", kDepth, kDepth);
  EXPECT_TRUE(Reprint(source, "f").starts_with("sir 1"));

  std::string wide = "func f(x: i32) -> i32 {\nc = Lt x, 0\nGoto b0\n";
  for (int i = 0; i <= Node::kMaxInputs; ++i) {
    absl::StrAppendFormat(&wide, "b%d:\nIf c, done(%d), b%d\n", i, i, i + 1);
  }
  wide += "b65536:\nGoto done(x)\ndone(y):\nReturn y\n}";
  EXPECT_TRUE(Reprint(wide, "f").ends_with("more than 65535 edges or inputs meet here"));
}

}  // namespace
}  // namespace sunda
