#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <system_error>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "base/status.h"
#include "tools/commands.h"

namespace sunda::tools {
namespace {

namespace fs = std::filesystem;

absl::StatusOr<std::string> FindJar() {
  std::error_code error;
  const fs::path folder = fs::read_symlink("/proc/self/exe", error).parent_path();
  const fs::path installed = folder.parent_path() / "share/java/sunda.jar";
  for (const fs::path& jar : {installed, folder / "sunda.jar"}) {
    if (!fs::is_regular_file(jar, error)) continue;
    if (jar.string().find('=') == std::string::npos) return jar.string();
    return absl::FailedPreconditionError("the JVM cannot load an agent whose path has '=' in it: " +
                                         jar.string());
  }
  return absl::NotFoundError(installed.string() + " is missing; install Sunda again");
}

std::string JavaExecutable() {
  const char* home = std::getenv("JAVA_HOME");
  return home != nullptr && *home != '\0' ? absl::StrCat(home, "/bin/java") : "java";
}

}  // namespace

absl::Status JavaCommand(const Flags& flags) {
  SUNDA_ASSIGN_OR_RETURN(const std::string jar, FindJar());
  // From Java 24 on, the JVM warns of a native library that was not announced.
  std::vector<std::string> words = {JavaExecutable(), "-javaagent:" + jar,
                                    "--enable-native-access=ALL-UNNAMED"};
  if (flags.device != "auto") words.push_back("-Dsunda.device=" + flags.device);
  if (flags.require) words.emplace_back("-Dsunda.require=true");
  if (flags.relaxed) words.emplace_back("-Dsunda.relaxed=true");
  if (flags.verbose) words.emplace_back("-Dsunda.verbose=true");
  if (flags.report) words.push_back("-Dsunda.report=" + *flags.report);
  if (flags.dump) {
    words.push_back("-Dsunda.dump=" + flags.dump->directory);
    words.push_back("-Dsunda.dump.filter=" + flags.dump->filter);
    words.push_back("-Dsunda.dump.sources=" + flags.dump->source_path);
  }
  words.insert(words.end(), flags.arguments.begin(), flags.arguments.end());

  std::vector<char*> argv(words.size() + 1);
  for (size_t i = 0; i < words.size(); ++i) argv[i] = words[i].data();
  execvp(argv.front(), argv.data());
  return absl::FailedPreconditionError(
      absl::StrCat("cannot run ", words.front(), ": ", std::generic_category().message(errno),
                   "; set JAVA_HOME to the folder of Java 17 or later"));
}

}  // namespace sunda::tools
