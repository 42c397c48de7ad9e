#include <string>
#include <vector>

#include "gmock/gmock.h"
#include "java/tests/fixture.h"
#include "java/vm/launcher.h"

namespace sunda::java {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::IsEmpty;

class ProgramTest : public JavaTest {
 protected:
  static JavaProgram& program() { return java().program(); }

  static std::vector<Node> NodesOf(const Method& method, Op op) {
    const StructuredGraph& graph = *program().Body(method).value();
    std::vector<Node> nodes;
    for (NodeId id = 0; id < graph.node_count(); ++id) {
      if (graph[id].op == op) nodes.push_back(graph[id]);
    }
    return nodes;
  }

  static std::string WhyNoBody(const Method& method) {
    return std::string(program().Body(method).status().message());
  }

  static std::string WhyNotFound(std::string_view name) {
    return std::string(java().FindMethod(name).status().message());
  }
};

TEST_F(ProgramTest, TranslatingRunsNoInitializer) {
  const Method& uses_late = Entry("Subjects.usesLate");
  const Method& initializers_run = Entry("Subjects.initializersRun");
  const Class& late = NodesOf(uses_late, Op::kInitialize).at(0).class_operand();
  const Field& limit = NodesOf(uses_late, Op::kLoadField).at(0).field();
  const Field& variable = NodesOf(uses_late, Op::kLoadField).at(1).field();
  EXPECT_TRUE(program().Body(*java().FindMethod("Subjects.Late.twice").value()).ok());
  EXPECT_FALSE(program().IsInitialized(late));
  EXPECT_EQ(program().ConstantValue(limit), std::nullopt);
  EXPECT_EQ(RunOnJvm(initializers_run).result.value, Value::I32(0));

  EXPECT_EQ(Interpret(uses_late).result.value, Value::I32(42 + 1 + 85));
  EXPECT_TRUE(program().IsInitialized(late));
  EXPECT_EQ(program().ConstantValue(limit), Value::I32(42));
  EXPECT_EQ(program().ConstantValue(variable), std::nullopt);
  EXPECT_EQ(RunOnJvm(initializers_run).result.value, Value::I32(1));
}

TEST_F(ProgramTest, ClassWithoutInitializerNeedsNoInitializing) {
  EXPECT_THAT(NodesOf(Entry("Subjects.usesHelper"), Op::kInitialize), IsEmpty());
}

TEST_F(ProgramTest, JdkMethodsHaveBodies) {
  const Method& floor_mod = Entry("java.lang.Math.floorMod(II)");
  EXPECT_TRUE(host().PrefersToRun(floor_mod));
  ASSERT_TRUE(program().Body(floor_mod).ok());
  EXPECT_EQ(Interpret(floor_mod, {Value::I32(-7), Value::I32(3)}).result.value, Value::I32(2));
  EXPECT_FALSE(host().PrefersToRun(floor_mod));
  EXPECT_FALSE(host().PrefersToRun(Entry("Subjects.count")));
  EXPECT_EQ(NodesOf(Entry("java.lang.Math.sqrt"), Op::kSqrt).size(), 1);
}

TEST_F(ProgramTest, SaysWhyThereIsNoBody) {
  EXPECT_EQ(WhyNoBody(Entry("Subjects.foreign")), "is native");
  EXPECT_EQ(WhyNoBody(Entry("java.lang.System.loadLibrary")), "asks who called it");
  EXPECT_EQ(WhyNoBody(Entry("java.lang.Thread.interrupted")), "works on the JVM's own state");
  EXPECT_EQ(WhyNoBody(NodesOf(Entry("Subjects.usesGone"), Op::kCall).at(0).method()),
            "does not link: java.lang.NoClassDefFoundError: Gone");
}

TEST_F(ProgramTest, BodyIsKeptButAnUntranslatedViewMakesItsOwn) {
  const Method& method = Entry("Subjects.quotients");
  const StructuredGraph* kept = program().Body(method).value();
  EXPECT_EQ(program().Body(method).value(), kept);
  UntranslatedProgram view(program());
  const StructuredGraph* fresh = view.Body(method).value();
  EXPECT_NE(fresh, kept);
  EXPECT_EQ(fresh->node_count(), kept->node_count());
  EXPECT_GT(view.translation_time().count(), 0);
}

TEST_F(ProgramTest, UntranslatedViewHasTheRulesOfJava) {
  UntranslatedProgram view(program());
  EXPECT_TRUE(view.ChecksArrayStores());
  EXPECT_FALSE(view.HasUncheckedLoads());
}

TEST_F(ProgramTest, FindsMethodsByName) {
  EXPECT_EQ(Entry("Subjects.overloaded(J)I").parameters.at(0).kind, Kind::kI64);
  EXPECT_EQ(Entry("Subjects.overloaded(I)").parameters.at(0).kind, Kind::kI32);
  EXPECT_EQ(Entry("java/lang/Math.sqrt").name, "Math.sqrt");
  EXPECT_EQ(&Entry("Subjects.WithoutInitializer.one"), &Entry("Subjects$WithoutInitializer.one"));
  EXPECT_EQ(Entry("Subjects.instanceMethod").parameters.at(0).kind, Kind::kRef);
  EXPECT_EQ(Entry("Subjects.count").source_file, "Subjects.java");
}

TEST_F(ProgramTest, ListsCandidatesForWhatItCannotFind) {
  EXPECT_THAT(WhyNotFound("Subjects.overloaded"),
              HasSubstr("\n  Subjects.overloaded(I)I\n  Subjects.overloaded(J)I"));
  EXPECT_THAT(WhyNotFound("Subjects.cuont"),
              AllOf(HasSubstr("has no method cuont"), HasSubstr("\n  Subjects.count()I")));
  EXPECT_THAT(WhyNotFound("Subject.count"), HasSubstr("candidates:\n  Subjects\n"));
  EXPECT_THAT(WhyNotFound("count"), HasSubstr("expected CLASS.METHOD"));
}

TEST_F(ProgramTest, SecondJvmIsRefused) {
  EXPECT_THAT(std::string(StartJvm("").status().message()), HasSubstr("already has a JVM"));
}

}  // namespace
}  // namespace sunda::java
