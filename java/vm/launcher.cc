#include "java/vm/launcher.h"

#include <dlfcn.h>

#include <algorithm>
#include <clocale>
#include <cstdlib>
#include <filesystem>
#include <optional>
#include <system_error>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "base/external_tool.h"
#include "base/status.h"

namespace sunda::java {
namespace {

namespace fs = std::filesystem;

constexpr const char* kOptions[] = {
    // Standard output belongs to the program.
    "-XX:+DisplayVMOutputToStderr",
    "-Xlog:disable",
    "-Xlog:all=warning:stderr",
    // So do the signals that end a process.
    "-Xrs",
    // Each of these would create a file at start-up.
    "-XX:+DisableAttachMechanism",
    "-XX:-UsePerfData",
    // The JVM fences off the starting thread's stack at this size, for native code too.
    "-Xss8m",
    // Else an exception that compiled code has often thrown loses its message.
    "-XX:-OmitStackTraceInFastThrow",
    // So does one from a null char array, once the interpreter has fused `iload` and `caload`.
    "-XX:-RewriteFrequentPairs",
};

// It is the `java` command, and not the JVM, that replaces "dir/*" by the jars in dir.
std::string ExpandWildcards(std::string_view class_path) {
  std::vector<std::string> entries;
  const std::vector<std::string> given = absl::StrSplit(std::string(class_path), ':');
  for (const std::string& entry : given) {
    std::vector<std::string> jars;
    if (fs::path(entry).filename() == "*") {
      std::error_code error;
      for (fs::directory_iterator file(fs::path(entry).replace_filename("."), error), end;
           file != end; file.increment(error)) {
        const fs::path extension = file->path().extension();
        if (extension == ".jar" || extension == ".JAR") jars.push_back(file->path());
      }
      std::ranges::sort(jars);
    }
    if (jars.empty()) entries.push_back(entry);
    entries.insert(entries.end(), jars.begin(), jars.end());
  }
  return absl::StrJoin(entries, ":");
}

}  // namespace

absl::StatusOr<fs::path> FindJavaHome() {
  if (const char* home = std::getenv("JAVA_HOME"); home != nullptr && *home != '\0') return home;
  if (const std::optional<std::string> java = FindTool("java")) {
    std::error_code ignored;
    return fs::canonical(*java, ignored).parent_path().parent_path();
  }
  return absl::FailedPreconditionError(
      "found no JVM: JAVA_HOME is not set and there is no java on PATH; install Java 17 or later");
}

absl::StatusOr<JavaVM*> StartJvm(std::string_view class_path,
                                 const std::vector<std::string>& options) {
  SUNDA_ASSIGN_OR_RETURN(const fs::path home, FindJavaHome());
  void* library = dlopen((home / "lib/server/libjvm.so").c_str(), RTLD_NOW | RTLD_GLOBAL);
  void* create = library != nullptr ? dlsym(library, "JNI_CreateJavaVM") : nullptr;
  if (create == nullptr) {
    return absl::FailedPreconditionError(
        absl::StrCat("cannot load the JVM of ", home.string(), ": ", dlerror(),
                     "; set JAVA_HOME to the folder of Java 17 or later"));
  }

  std::vector<std::string> texts(std::begin(kOptions), std::end(kOptions));
  texts.push_back("-Djava.class.path=" + ExpandWildcards(class_path));
  texts.insert(texts.end(), options.begin(), options.end());
  std::vector<JavaVMOption> jvm_options;
  jvm_options.reserve(texts.size());
  for (std::string& text : texts) jvm_options.push_back({.optionString = text.data()});
  JavaVMInitArgs arguments = {.version = JNI_VERSION_10,
                              .nOptions = static_cast<jint>(jvm_options.size()),
                              .options = jvm_options.data()};

  JavaVM* vm = nullptr;
  void* env = nullptr;
  const jint error = reinterpret_cast<decltype(&JNI_CreateJavaVM)>(create)(&vm, &env, &arguments);
  // The JVM adopts the user's locale, in which C's number conversions may use a decimal comma.
  std::setlocale(LC_NUMERIC, "C");
  if (error == JNI_EEXIST) return absl::FailedPreconditionError("this process already has a JVM");
  if (error != JNI_OK) {
    return absl::FailedPreconditionError(
        absl::StrCat("the JVM of ", home.string(), " did not start (JNI error ", error, ")"));
  }
  return vm;
}

}  // namespace sunda::java
