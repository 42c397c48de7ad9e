#include "base/external_tool.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <system_error>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "base/status.h"

namespace sunda {
namespace {

constexpr char kLog[] = "tool.log";

absl::Status SystemError(const std::string& what, int error) {
  return absl::UnavailableError(absl::StrCat(what, ": ", std::generic_category().message(error)));
}

std::vector<char*> NullTerminated(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (std::string& string : strings) pointers.push_back(string.data());
  pointers.push_back(nullptr);
  return pointers;
}

// The child inherits no file and no signal setting: a host such as a JVM has plenty of both.
absl::StatusOr<pid_t> Spawn(std::vector<std::string>& arguments, const std::string& folder) {
  std::vector<std::string> environment = {"TMPDIR=."};
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (!std::string_view(*entry).starts_with("TMPDIR=")) environment.emplace_back(*entry);
  }

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, kLog, O_WRONLY | O_CREAT | O_TRUNC,
                                   S_IRUSR | S_IWUSR);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  pid_t child = 0;
  const int error =
      posix_spawn(&child, arguments[0].c_str(), &actions, &attributes,
                  NullTerminated(arguments).data(), NullTerminated(environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) return SystemError("cannot run " + arguments[0], error);
  return child;
}

}  // namespace

std::optional<std::string> FindTool(std::string_view name) {
  const char* folders = std::getenv("PATH");
  for (const auto folder : absl::StrSplit(folders ? folders : "/usr/bin", ':', absl::SkipEmpty())) {
    std::error_code error;
    const auto path = std::filesystem::absolute(std::string(folder), error) / name;
    if (std::filesystem::is_regular_file(path, error) && access(path.c_str(), X_OK) == 0) {
      return path.string();
    }
  }
  return std::nullopt;
}

absl::StatusOr<ToolFolder> ToolFolder::Create() {
  const char* variable = std::getenv("TMPDIR");
  const std::string parent = variable != nullptr && *variable != '\0' ? variable : P_tmpdir;
  std::error_code ignored;
  std::string path = std::filesystem::absolute(parent, ignored) / "sunda-XXXXXX";
  if (mkdtemp(path.data()) == nullptr) {
    const int error = errno;
    return SystemError("cannot make a temporary folder in " + parent, error);
  }
  return ToolFolder(std::move(path));
}

ToolFolder::~ToolFolder() {
  std::error_code ignored;
  if (!path_.empty()) std::filesystem::remove_all(path_, ignored);
}

std::string ToolFolder::PathOf(std::string_view file) const {
  return std::filesystem::path(path_) / file;
}

absl::Status ToolFolder::Write(std::string_view file, std::string_view bytes) const {
  std::ofstream stream(PathOf(file), std::ios::binary);
  stream << bytes;
  stream.close();
  const int error = errno;
  return stream ? absl::OkStatus() : SystemError("cannot write " + PathOf(file), error);
}

absl::StatusOr<std::string> ToolFolder::Read(std::string_view file) const {
  const std::ifstream stream(PathOf(file), std::ios::binary);
  if (const int error = errno; !stream) return SystemError("cannot read " + PathOf(file), error);
  std::ostringstream bytes;
  bytes << stream.rdbuf();
  return std::move(bytes).str();
}

absl::StatusOr<std::string> ToolFolder::Run(std::vector<std::string> arguments) const {
  SUNDA_ASSIGN_OR_RETURN(const pid_t child, Spawn(arguments, path_));
  // In a process that ignores SIGCHLD, this waits for the child and then learns nothing. A failure
  // then shows as a missing output file.
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  SUNDA_ASSIGN_OR_RETURN(std::string output, Read(kLog));
  if (status == 0) return output;
  return absl::InternalError(
      absl::StrCat(arguments[0],
                   WIFEXITED(status) ? absl::StrCat(" failed with status ", WEXITSTATUS(status))
                                     : absl::StrCat(" was ended by signal ", WTERMSIG(status)),
                   ":\n", output));
}

}  // namespace sunda
