#include "tools/files.h"

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>

namespace sunda::tools {
namespace {

absl::Status Failure(const std::string& action, int error) {
  return absl::InvalidArgumentError("cannot " + action + ": " + std::strerror(error));
}

absl::Status WriteAndClose(std::FILE* file, const std::string& name, std::string_view text) {
  if (file == nullptr) return Failure("write " + name, errno);
  int error = std::fwrite(text.data(), 1, text.size(), file) == text.size() ? 0 : errno;
  if (std::fclose(file) != 0 && error == 0) error = errno;
  return error == 0 ? absl::OkStatus() : Failure("write " + name, error);
}

}  // namespace

absl::StatusOr<std::string> ReadFile(const std::string& path) {
  std::FILE* file = std::fopen(path.c_str(), "rbe");
  if (file == nullptr) return Failure("read " + path, errno);
  std::string text;
  std::error_code no_size;  // As for a pipe.
  const uintmax_t size = std::filesystem::file_size(path, no_size);
  if (!no_size) text.reserve(size);
  char buffer[1 << 16];
  while (const size_t count = std::fread(buffer, 1, sizeof buffer, file)) {
    text.append(buffer, count);
  }
  const int error = std::ferror(file) != 0 ? errno : 0;
  std::fclose(file);
  if (error != 0) return Failure("read " + path, error);
  return text;
}

absl::Status WriteFile(const std::string& path, std::string_view text) {
  return WriteAndClose(std::fopen(path.c_str(), "wbe"), path, text);
}

absl::Status WriteStandardOutput(int descriptor, std::string_view text) {
  return WriteAndClose(fdopen(descriptor, "wb"), "standard output", text);
}

}  // namespace sunda::tools
