// Classes that change or go while Sunda has symbols and graphs for them.

#include <algorithm>
#include <cstring>
#include <vector>

#include "gmock/gmock.h"
#include "java/tests/fixture.h"
#include "runtime/interpreter/interpreter.h"

namespace sunda::java {
namespace {

using testing::HasSubstr;

// Turns `sipush 0x5A01` into `sipush 0x5A02`.
void JNICALL Patch(jvmtiEnv* jvmti, JNIEnv* /*env*/, jclass /*redefined*/, jobject /*loader*/,
                   const char* /*name*/, jobject /*domain*/, jint size, const unsigned char* bytes,
                   jint* new_size, unsigned char** new_bytes) {
  constexpr unsigned char kPush[] = {0x11, 0x5A, 0x01};
  const auto found = std::ranges::search(std::span(bytes, size), kPush);
  if (found.empty()) return;
  jvmti->Allocate(*new_size = size, new_bytes);
  std::memcpy(*new_bytes, bytes, size);
  (*new_bytes)[&found.back() - bytes] = 0x02;
}

class ClassesTest : public JavaTest {
 protected:
  static JavaProgram& program() { return java().program(); }
  static Jvm& jvm() { return program().symbols().jvm(); }

  // As an agent that takes its transformer away afterwards.
  static void Retransform(jclass type) {
    JavaVM* vm = nullptr;
    void* environment = nullptr;
    jvm().env()->GetJavaVM(&vm);
    vm->GetEnv(&environment, JVMTI_VERSION_11);
    auto* jvmti = static_cast<jvmtiEnv*>(environment);
    const jvmtiCapabilities capabilities = {.can_retransform_classes = 1};
    const jvmtiEventCallbacks callbacks = {.ClassFileLoadHook = Patch};
    jvmti->AddCapabilities(&capabilities);
    jvmti->SetEventCallbacks(&callbacks, sizeof callbacks);
    jvmti->SetEventNotificationMode(JVMTI_ENABLE, JVMTI_EVENT_CLASS_FILE_LOAD_HOOK, nullptr);
    EXPECT_EQ(jvmti->RetransformClasses(1, &type), JVMTI_ERROR_NONE);
    jvmti->DisposeEnvironment();
  }
};

TEST_F(ClassesTest, RetransformingWithdrawsTheAssumptionAndKeepsOldGraphs) {
  const Method& length = Entry("Subjects.Patched.length");
  const Assumption* assumption = program().AssumptionAbout(length);
  const Assumption* unrelated = program().AssumptionAbout(Entry("Subjects.count"));
  const StructuredGraph& old = *program().Body(length).value();
  EXPECT_EQ(Interpret(length, {Ints({})}).result.value, Value::I32(0x5A01));
  ASSERT_TRUE(assumption->holds());

  Retransform(AsJava(length).holder->ref);
  EXPECT_FALSE(assumption->holds());
  EXPECT_TRUE(unrelated->holds());
  EXPECT_EQ(Interpret(length, {Ints({})}).result.value, Value::I32(0x5A02));
  EXPECT_TRUE(program().AssumptionAbout(length)->holds());
  EXPECT_EQ(program().Body(Entry("Subjects.Patched.guarded")).status().message(),
            "has exception handlers that the JVM hides");

  NodeId check = 0;
  while (old[check].op != Op::kCheck) ++check;
  EXPECT_THAT(java().DescribeException(host().MakeException(length, old[check].trap(), {})).summary,
              HasSubstr("because \"array\" is null"));
}

TEST_F(ClassesTest, SymbolsAndGraphsDoNotKeepALoaderAlive) {
  SymbolTable& symbols = program().symbols();
  const Value handle = java().RunReference(Entry("Subjects.loadAgain"), {}).value;
  const JavaClass& type = symbols.ClassOf(static_cast<jclass>(ObjectOf(handle)));
  const auto method = [&](std::string_view name) -> const JavaMethod& {
    return *std::ranges::find(symbols.MembersOf(type)->methods, name, &JavaMethod::simple_name);
  };
  for (const char* name : {"lambdas", "dispatch", "classConstant", "enumSwitch"}) {
    jvm().jvmti()->ForceGarbageCollection();
    EXPECT_EQ(FindDifference(Interpret(method(name)), RunOnJvm(method(name))), std::nullopt);
  }

  host().Release(handle);
  jvm().jvmti()->ForceGarbageCollection();
  ASSERT_TRUE(LiveClass(jvm().env(), type).is_unloaded());
  EXPECT_THAT(std::string(program().Body(method("monitors")).status().message()),
              HasSubstr("unloaded"));
  EXPECT_TRUE(program().Body(method("lambdas")).ok());
  EXPECT_FALSE(host().InstanceOf(Ints({}), type));
  EXPECT_FALSE(program().IsSubtype(symbols.ObjectClass(), type));
  EXPECT_EQ(host().LoadStatic(type.mirror), Value());
  EXPECT_TRUE(host().New(type).threw());
  EXPECT_TRUE(host().Call(method("lambdas"), {}).threw());
}

TEST_F(ClassesTest, DispatchGivesNothingWhereTheJvmWouldThrow) {
  const Method& name = Entry("Operations.Named.name");
  const Class& base = *Entry("Operations.Base.size").owner;
  EXPECT_EQ(program().Dispatch(name, base), &Entry("Operations.Renamed.name"));
  EXPECT_EQ(program().Dispatch(name, program().symbols().ObjectClass()), nullptr);
  const Method& get = Entry("java.util.List.get");
  EXPECT_EQ(program().Dispatch(get, *Entry("java.util.AbstractList.get").owner), nullptr);
}

}  // namespace
}  // namespace sunda::java
