// Runs other people's programs. A tool gets an argument vector, never a shell, and works in a
// private folder.

#ifndef SUNDA_BASE_EXTERNAL_TOOL_H_
#define SUNDA_BASE_EXTERNAL_TOOL_H_

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace sunda {

// The absolute path of the program `name` on PATH.
std::optional<std::string> FindTool(std::string_view name);

// A new folder under TMPDIR that only this user can enter, removed with all it holds on
// destruction.
class ToolFolder {
 public:
  static absl::StatusOr<ToolFolder> Create();
  ToolFolder(ToolFolder&& other) noexcept : path_(std::exchange(other.path_, {})) {}
  ~ToolFolder();

  std::string PathOf(std::string_view file) const;
  absl::Status Write(std::string_view file, std::string_view bytes) const;
  absl::StatusOr<std::string> Read(std::string_view file) const;

  // Runs the program at the absolute path arguments[0], with this folder as its working and
  // temporary folder. Returns what it printed; if it fails, that is in the error's message.
  absl::StatusOr<std::string> Run(std::vector<std::string> arguments) const;

 private:
  explicit ToolFolder(std::string path) : path_(std::move(path)) {}

  std::string path_;
};

}  // namespace sunda

#endif  // SUNDA_BASE_EXTERNAL_TOOL_H_
