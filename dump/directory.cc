#include "dump/directory.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <filesystem>
#include <fstream>
#include <string_view>
#include <system_error>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "base/status.h"
#include "dump/formats.h"

namespace sunda::dump {
namespace {

namespace fs = std::filesystem;

absl::Status CannotWrite(const fs::path& path, const std::string& why) {
  return absl::InvalidArgumentError("cannot write the dump " + path.string() + ": " + why);
}

std::string LastError() { return std::generic_category().message(errno); }

// A name that means nothing to a shell, a URL or a file system.
std::string AsFileName(const std::string& name) {
  constexpr size_t kMaxLength = 80;
  std::string safe = name.substr(0, kMaxLength);
  std::ranges::replace_if(
      safe, [](unsigned char c) { return !absl::ascii_isalnum(c) && c != '.' && c != '-'; }, '_');
  return safe;
}

// Makes the directory, and keeps all other writers out of it while `action` runs.
template <typename Action>
auto WhileLocked(const fs::path& path, Action action) -> decltype(action()) {
  std::error_code error;
  fs::create_directories(path, error);
  if (error) return CannotWrite(path, error.message());
  const int descriptor = open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0) return CannotWrite(path, LastError());
  const absl::Cleanup unlock = [descriptor] { close(descriptor); };
  while (flock(descriptor, LOCK_EX) != 0) {
    if (errno != EINTR) return CannotWrite(path, LastError());
  }
  return action();
}

// All of it or, so that the file stays readable, nothing.
absl::Status Append(const fs::path& path, std::string_view bytes) {
  std::ofstream file(path, std::ios::binary | std::ios::app | std::ios::ate);
  if (!file) return CannotWrite(path, LastError());
  const std::streamoff size = file.tellp();
  file << bytes;
  file.close();
  if (file) return absl::OkStatus();
  absl::Status failure = CannotWrite(path, LastError());
  std::error_code ignored;
  fs::resize_file(path, size, ignored);
  return failure;
}

// Gives what the file still lacks of `header`: all of it, or nothing.
absl::StatusOr<std::string> MissingHeader(const fs::path& path, std::string_view header) {
  std::string start(header.size(), '\0');
  std::ifstream file(path, std::ios::binary);
  if (file.read(start.data(), std::ssize(start)).gcount() == 0) return std::string(header);
  if (file && start == header) return "";
  return CannotWrite(path,
                     "it was not made by this version of Sunda; remove it, or dump elsewhere");
}

}  // namespace

absl::StatusOr<Directory> Directory::Open(const std::string& path) {
  if (path.empty()) return absl::InvalidArgumentError("a dump needs the name of a directory");
  std::error_code error;
  Directory directory(fs::absolute(path, error));
  if (error) return CannotWrite(path, error.message());
  SUNDA_RETURN_IF_ERROR(directory.AppendToBoth("", ""));
  return directory;
}

absl::Status Directory::Add(const Report& report) const {
  SUNDA_ASSIGN_OR_RETURN(const std::string folder, NewFolder(report.method));
  std::vector<std::string> stems;
  for (const View& view : report.views) {
    stems.push_back(absl::StrFormat("%02d-%s", stems.size(), AsFileName(view.name)));
    const std::string stem = absl::StrCat(path_, "/", folder, "/", stems.back(), ".");
    SUNDA_RETURN_IF_ERROR(Append(stem + std::string(view.extension), view.text));
    SUNDA_RETURN_IF_ERROR(Append(stem + "dot", FormatDot(report, view)));
  }
  return AppendToBoth(FormatPageEntry(report, folder, stems), FormatBgvGroup(report, folder));
}

absl::StatusOr<std::string> Directory::NewFolder(const std::string& method) const {
  return WhileLocked(path_, [&]() -> absl::StatusOr<std::string> {
    std::error_code error;
    uint64_t highest = 0;
    for (fs::directory_iterator entry(path_, error); entry != fs::end(entry);
         entry.increment(error)) {
      const std::string name = entry->path().filename();
      uint32_t number = 0;
      const char* const rest = std::from_chars(name.data(), name.data() + name.size(), number).ptr;
      if (*rest == '-') highest = std::max<uint64_t>(highest, number);
    }
    std::string folder = absl::StrFormat("%03d-%s", highest + 1, AsFileName(method));
    const fs::path path = fs::path(path_) / folder;
    if (!error && fs::create_directory(path, error)) return folder;
    return CannotWrite(path, error ? error.message() : "it exists");
  });
}

absl::Status Directory::AppendToBoth(const std::string& page_entry,
                                     const std::string& bgv_group) const {
  return WhileLocked(path_, [&]() -> absl::Status {
    const fs::path page = fs::path(path_) / "index.html";
    const fs::path bgv = fs::path(path_) / "graphs.bgv";
    SUNDA_ASSIGN_OR_RETURN(const std::string page_header, MissingHeader(page, PageHeader()));
    SUNDA_ASSIGN_OR_RETURN(const std::string bgv_header, MissingHeader(bgv, kBgvHeader));
    SUNDA_RETURN_IF_ERROR(Append(page, page_header + page_entry));
    return Append(bgv, bgv_header + bgv_group);
  });
}

}  // namespace sunda::dump
