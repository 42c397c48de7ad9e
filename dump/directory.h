// A dump's directory, which any number of threads and processes add to at once.
//
//   index.html, graphs.bgv     All compilations. Each is appended whole, under a lock.
//   001-Blur.run/              One compilation. Its number is the next that is free.

#ifndef SUNDA_DUMP_DIRECTORY_H_
#define SUNDA_DUMP_DIRECTORY_H_

#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "dump/report.h"

namespace sunda::dump {

class Directory {
 public:
  // Refuses a directory whose index.html or graphs.bgv is something else's.
  static absl::StatusOr<Directory> Open(const std::string& path);

  absl::Status Add(const Report& report) const;

 private:
  explicit Directory(std::string path) : path_(std::move(path)) {}

  absl::StatusOr<std::string> NewFolder(const std::string& method) const;
  // Starts both files if they are missing.
  absl::Status AppendToBoth(const std::string& page_entry, const std::string& bgv_group) const;

  std::string path_;  // Absolute.
};

}  // namespace sunda::dump

#endif  // SUNDA_DUMP_DIRECTORY_H_
