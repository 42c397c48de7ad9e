#include "tests/java/cases.h"

#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "base/status.h"
#include "java/vm/jvm.h"

namespace sunda::java {
namespace {

std::string TextOf(JNIEnv* env, jobject object) {
  auto* string = static_cast<jstring>(object);
  std::string text(env->GetStringUTFLength(string), '\0');
  env->GetStringUTFRegion(string, 0, env->GetStringLength(string), text.data());
  return text;
}

// The elements of the array that a static method of Suite returns.
template <typename... Arguments>
absl::StatusOr<std::vector<jobject>> AskSuite(JNIEnv* env, const char* name, const char* descriptor,
                                              Arguments... arguments) {
  jobjectArray array = nullptr;
  if (jclass suite = env->FindClass("Suite")) {
    array = static_cast<jobjectArray>(env->CallStaticObjectMethod(
        suite, env->GetStaticMethodID(suite, name, descriptor), arguments...));
  }
  if (env->ExceptionCheck()) {
    env->ExceptionDescribe();
    return absl::AbortedError(std::string("Suite.") + name + " threw");
  }
  std::vector<jobject> elements(env->GetArrayLength(array));
  for (jsize i = 0; i < std::ssize(elements); ++i) {
    elements[i] = env->GetObjectArrayElement(array, i);
  }
  return elements;
}

absl::StatusOr<Case> ReadCase(const LocalFrame& env, JavaEmbedding& java, const std::string& suite,
                              jobject object) {
  jclass type = env->GetObjectClass(object);
  const auto flag = [&](const char* name) {
    return env->GetBooleanField(object, env->GetFieldID(type, name, "Z")) != 0;
  };
  const auto number = [&](const char* name) {
    return env->GetLongField(object, env->GetFieldID(type, name, "J"));
  };
  const auto reference = [&](const char* name, const char* descriptor) {
    return env->GetObjectField(object, env->GetFieldID(type, name, descriptor));
  };
  Case read{.name = TextOf(env.env(), reference("method", "Ljava/lang/String;")),
            .options = {.inline_budget = number("inlineBudget"),
                        .inlines_everything = flag("inlinesEverything"),
                        .shares_heap = flag("sharesHeap"),
                        .matches_math = flag("matchesMath"),
                        .warm_up_items = static_cast<uint32_t>(number("warmUpItems")),
                        .forced_exit = number("forcedExit")},
            .fewest_on_host = static_cast<uint64_t>(number("fewestOnHost")),
            .most_on_host = static_cast<uint64_t>(number("mostOnHost")),
            .causes = number("causes"),
            .needs = number("needs"),
            .compilations = number("compilations"),
            .throws = flag("throwsException"),
            .ends_anyhow = flag("endsAnyhow"),
            .reloads = flag("reloads"),
            .refusal = TextOf(env.env(), reference("refusal", "Ljava/lang/String;")),
            .refusal_by_gpu = TextOf(env.env(), reference("refusalByGpu", "Ljava/lang/String;")),
            .is_large = flag("isLarge")};
  if (auto* redefined = static_cast<jclass>(reference("redefined", "Ljava/lang/Class;"))) {
    read.redefined = &java.program().symbols().ClassOf(redefined);
    auto* bytes = static_cast<jbyteArray>(reference("classFile", "[B"));
    read.class_file.resize(env->GetArrayLength(bytes));
    env->GetByteArrayRegion(bytes, 0, env->GetArrayLength(bytes),
                            reinterpret_cast<jbyte*>(read.class_file.data()));
  }
  SUNDA_ASSIGN_OR_RETURN(read.method, java.FindEntry(read.name));

  auto* range = static_cast<jintArray>(reference("range", "[I"));
  read.range.dimensions = env->GetArrayLength(range);
  env->GetIntArrayRegion(range, 0, read.range.dimensions, read.range.extent.data());

  auto* bits = static_cast<jlongArray>(reference("bits", "[J"));
  auto* references = static_cast<jobjectArray>(reference("references", "[Ljava/lang/Object;"));
  const jsize count = env->GetArrayLength(bits);
  if (count + read.range.dimensions != std::ssize(read.method->parameters)) {
    return absl::InvalidArgumentError(read.name + " takes another number of arguments");
  }
  OwnedValues arguments(java.host());
  for (jsize i = 0; i < count; ++i) {
    const Kind kind = read.method->parameters[i].kind;
    jlong raw = 0;
    env->GetLongArrayRegion(bits, i, 1, &raw);
    arguments.Add(kind, kind == Kind::kRef
                            ? HandleOf(env.env(), env->GetObjectArrayElement(references, i))
                            : Value::Stored(kind, raw));
  }
  read.before = java.Remember(*read.method, arguments.values(), suite);
  return read;
}

}  // namespace

absl::StatusOr<std::vector<std::string>> ListTests(JNIEnv* env) {
  const LocalFrame frame(env);
  SUNDA_ASSIGN_OR_RETURN(const auto strings, AskSuite(env, "testNames", "()[Ljava/lang/String;"));
  std::vector<std::string> names;
  names.reserve(strings.size());
  for (jobject string : strings) names.push_back(TextOf(env, string));
  return names;
}

absl::StatusOr<std::vector<Case>> ReadCases(JNIEnv* env, JavaEmbedding& java,
                                            const std::string& test) {
  const LocalFrame frame(env);
  SUNDA_ASSIGN_OR_RETURN(const auto objects, AskSuite(env, "casesOf", "(Ljava/lang/String;)[LCase;",
                                                      env->NewStringUTF(test.c_str())));
  std::vector<Case> cases;
  for (jobject object : objects) {
    SUNDA_ASSIGN_OR_RETURN(cases.emplace_back(),
                           ReadCase(LocalFrame(env), java, test.substr(0, test.find('.')), object));
  }
  return cases;
}

}  // namespace sunda::java
