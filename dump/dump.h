// Writes what each phase of a compilation did to a directory. docs/dumps.md describes the files.
//
//   InstallOptions options;  // Or CompileOptions.
//   SUNDA_ASSIGN_OR_RETURN(options.observer, OpenDump({.directory = "out", .filter = "Blur.*"}));

#ifndef SUNDA_DUMP_DUMP_H_
#define SUNDA_DUMP_DUMP_H_

#include <string>

#include "absl/status/statusor.h"
#include "compiler/observer.h"

namespace sunda {

struct DumpOptions {
  // It is made if it is missing. A dump that is already there is added to.
  std::string directory;

  // Patterns, separated by commas, in which `*` stands for any text. A compilation is dumped if one
  // matches the name of its method or of an inlined one, whole or from just after a dot. An empty
  // filter matches all.
  std::string filter;

  // The folders, separated by colons, whose source files the page may show. Empty means ".".
  std::string source_path;
};

// Any number of methods, threads and processes may share the result or its directory. An error,
// here or from the observer, is kInvalidArgument and names the file that cannot be written.
absl::StatusOr<Observer> OpenDump(const DumpOptions& options);

}  // namespace sunda

#endif  // SUNDA_DUMP_DUMP_H_
