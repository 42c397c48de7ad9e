// A file of IR text as a language: its heap is a PlainHost, and the interpreter is its reference.

#ifndef SUNDA_TOOLS_TEXT_EMBEDDING_H_
#define SUNDA_TOOLS_TEXT_EMBEDDING_H_

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "harness/embedding.h"

namespace sunda::tools {

absl::StatusOr<std::unique_ptr<Embedding>> OpenSirFile(const std::string& path);

}  // namespace sunda::tools

#endif  // SUNDA_TOOLS_TEXT_EMBEDDING_H_
