// The shape of the graphs, and what becomes of bad input. tests/java checks what the graphs
// compute.

#include "java/frontend/translator.h"

#include <cstdint>
#include <fstream>
#include <iterator>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "graph/verifier.h"
#include "gtest/gtest.h"
#include "java/frontend/class_file.h"
#include "java/frontend/descriptor.h"
#include "java/frontend/tests/unlinked_resolver.h"

namespace sunda::jvm {
namespace {

using ByteVector = std::vector<uint8_t>;

ByteVector SampleBytes() {
  std::ifstream file("java/frontend/tests/Sample.class", std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

// How many nodes have `op`, once the graph is verified.
absl::StatusOr<int> Count(Op op, const ConstantPool& pool, const Code& code,
                          std::string_view descriptor, bool has_receiver = false) {
  UnlinkedResolver resolver(pool);
  Method method;
  SUNDA_RETURN_IF_ERROR(SetSignature(descriptor, has_receiver, method));
  SUNDA_ASSIGN_OR_RETURN(const StructuredGraph graph, Translate(method, pool, code, resolver));
  // Only the JVM's verifier knows which array a reference is.
  const absl::Status verdict = Verify(graph);
  EXPECT_TRUE(verdict.ok() || verdict.message().find("array") != absl::string_view::npos)
      << verdict;
  SUNDA_RETURN_IF_ERROR(verdict);
  int count = 0;
  for (NodeId id = 0; id < graph.node_count(); ++id) count += graph[id].op == op ? 1 : 0;
  return count;
}

absl::StatusOr<int> Count(Op op, const ClassFile& file, const MemberInfo& method) {
  SUNDA_ASSIGN_OR_RETURN(const Code code, file.CodeOf(method));
  return Count(op, file.pool(), code, method.descriptor, (method.flags & kAccStatic) == 0);
}

// The count, or the error.
std::string Outcome(const absl::StatusOr<int>& count) {
  return count.ok() ? std::to_string(*count) : std::string(count.status().message());
}

std::string InSample(Op op, std::string_view name, std::string_view descriptor) {
  const ClassFile file = ClassFile::Parse(SampleBytes()).value();
  return Outcome(Count(op, file, *file.FindMethod(name, descriptor)));
}

// For a method `static int f(int)`.
std::string InCode(Op op, const ByteVector& bytecodes, uint16_t max_locals = 2) {
  return Outcome(Count(op, {}, {.bytecodes = bytecodes, .max_locals = max_locals}, "(I)I"));
}

TEST(Translator, MakesOnlyTheNodesThatAreNeeded) {
  EXPECT_EQ(InSample(Op::kPhi, "sum", "([III)I"), "2");
  EXPECT_EQ(InSample(Op::kCheck, "sum", "([III)I"), "2");
  EXPECT_EQ(InSample(Op::kLt, "less", "(FF)I"), "1");
  EXPECT_EQ(InSample(Op::kSelect, "less", "(FF)I"), "0");
  EXPECT_EQ(InSample(Op::kIf, "runs", "(I)I"), "2");
  EXPECT_EQ(InSample(Op::kSqrt, "root", "(D)D"), "1");
  EXPECT_EQ(InSample(Op::kMonitorExit, "everything", "(Ljava/lang/Object;J)Ljava/lang/String;"),
            "2");
  EXPECT_EQ(InSample(Op::kCall, "elsewhere", "()V"), "is native");
}

TEST(Translator, SaysWhatIsMalformed) {
  const std::pair<ByteVector, std::string> cases[] = {
      {{}, "no instruction at bytecode 0"},
      {{0x00, 0xFE}, "an unknown opcode at bytecode 1"},
      {{0x11, 0x00}, "an instruction that is cut short at bytecode 0"},
      {{0x1D, 0xAC}, "a bad operand at bytecode 0"},
      {{0x12, 0x01, 0xAC}, "a bad operand at bytecode 0"},
      {{0xA7, 0x00, 0x01}, "a jump to no instruction at bytecode 0"},
      {{0x1A}, "code that runs off the end at bytecode 0"},
      {{0x0B, 0xAC}, "an operand that is missing or of the wrong type at bytecode 1"},
      {{0x09, 0x57, 0xB1}, "an operand that is missing or of the wrong type at bytecode 1"},
      {{0x1B, 0xAC}, "a path on which a local is read before it is set at bytecode 0"},
      {{0x1A, 0xA7, 0xFF, 0xFF}, "paths that meet with stacks of different heights at bytecode 1"},
      {{0xB1}, "a return of the wrong type at bytecode 0"},
  };
  for (const auto& [bytecodes, fault] : cases) {
    EXPECT_EQ(InCode(Op::kReturn, bytecodes), "is malformed: " + fault);
  }
  EXPECT_EQ(InCode(Op::kReturn, {0xA8, 0x00, 0x03, 0xB1}), "uses jsr");
}

TEST(Translator, TakesTheLargestMethodsOrRefusesThemAtOnce) {
  constexpr int kLoops = 9000;
  ByteVector loops;  // Each is `do x--; while (x > 0);`.
  for (int i = 0; i < kLoops; ++i) {
    loops.insert(loops.end(), {0x84, 0, 0xFF, 0x1A, 0x9D, 0xFF, 0xFC});
  }
  loops.insert(loops.end(), {0x1A, 0xAC});
  EXPECT_EQ(InCode(Op::kPhi, loops), std::to_string(kLoops));
  EXPECT_EQ(InCode(Op::kPhi, loops, UINT16_MAX), "is too large to translate");
}

TEST(Translator, LimitsTheDepthOfLoops) {
  const auto nest = [](int depth) {
    ByteVector code(depth, 0x00);  // A nop heads each loop.
    for (int header = depth - 1; header >= 0; --header) {
      const auto offset = static_cast<uint16_t>(header - std::ssize(code) - 1);
      code.insert(code.end(),
                  {0x1A, 0x9A, static_cast<uint8_t>(offset >> 8), static_cast<uint8_t>(offset)});
    }
    code.insert(code.end(), {0x1A, 0xAC});
    return InCode(Op::kIf, code);
  };
  EXPECT_EQ(nest(255), "255");
  EXPECT_EQ(nest(256), "is too large to translate");
}

TEST(ClassFile, NamesThePlaceWhereItIsCutShort) {
  const ByteVector bytes = SampleBytes();
  const ClassFile whole = ClassFile::Parse(bytes).value();
  EXPECT_EQ(whole.name(), "Sample");
  EXPECT_EQ(whole.source_file(), "Sample.java");
  EXPECT_EQ(whole.bootstrap_methods().size(), 1);
  for (auto end = bytes.begin(); end != bytes.end(); ++end) {
    const absl::Status status = ClassFile::Parse({bytes.begin(), end}).status();
    ASSERT_NE(status.message().find(" at byte "), absl::string_view::npos) << status;
  }
  EXPECT_EQ(
      ClassFile::Parse({bytes.begin(), bytes.end() - 1}).status().message(),
      "cut short at byte " + std::to_string(bytes.size() - 1) + ", in the class's attributes");
}

TEST(ClassFile, CorruptBytesGiveAnErrorOrAValidGraph) {
  const ByteVector original = SampleBytes();
  std::seed_seq seed{1};
  std::mt19937 random(seed);
  int unreadable = 0;
  int untranslatable = 0;
  for (int repetition = 0; repetition < 10000; ++repetition) {
    ByteVector bytes = original;
    bytes[random() % bytes.size()] = static_cast<uint8_t>(random());
    const absl::StatusOr<ClassFile> file = ClassFile::Parse(bytes);
    if (!file.ok()) {
      ++unreadable;
      continue;
    }
    for (const MemberInfo& method : file->methods()) {
      if (absl::IsInvalidArgument(Count(Op::kPhi, *file, method).status())) ++untranslatable;
    }
  }
  EXPECT_GT(unreadable, 1000);
  EXPECT_GT(untranslatable, 1000);
}

TEST(Descriptor, ParsesOrRefuses) {
  const MethodDescriptor parsed = ParseMethodDescriptor("(I[[La/B;J)[Z").value();
  EXPECT_EQ(parsed.parameters, (std::vector<std::string_view>{"I", "[[La/B;", "J"}));
  EXPECT_EQ(DeclaredOf(parsed.result), (Declared{Kind::kRef, Kind::kBoolean}));
  EXPECT_EQ(SourceNameOf(parsed.parameters[1]), "a.B[][]");
  for (const char* bad :
       {"", "I", "(", "(I", "()", "(V)V", "([)V", "(L;)V", "(La)V", "()II", "()[V"}) {
    EXPECT_FALSE(ParseMethodDescriptor(bad).ok()) << bad;
  }
}

TEST(ModifiedUtf8, BecomesStandard) {
  EXPECT_EQ(ToUtf8("é한\xED\xA0\xBD\xED\xB8\x80"), "é한\U0001F600");
  EXPECT_EQ(ToUtf8("\xC0\x80"), std::string(1, '\0'));
  EXPECT_EQ(ToUtf8("\xED\xA0\xBDx"), "\uFFFDx");
}

}  // namespace
}  // namespace sunda::jvm
