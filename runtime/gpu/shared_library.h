// A driver or a simulator, loaded at run time so that Sunda starts on a machine without it.

#ifndef SUNDA_RUNTIME_GPU_SHARED_LIBRARY_H_
#define SUNDA_RUNTIME_GPU_SHARED_LIBRARY_H_

#include <string>
#include <utility>

#include "absl/status/statusor.h"

namespace sunda {

// A library stays loaded for good, because drivers start threads that outlive their clients.
// Errors are kUnavailable.
class SharedLibrary {
 public:
  // `name` has no directory: the dynamic loader searches, in the binary's RUNPATH too.
  static absl::StatusOr<SharedLibrary> Open(const std::string& name);

  template <typename Function>
  absl::Status Find(const char* symbol, Function*& function) const {
    const absl::StatusOr<void*> address = AddressOf(symbol);
    if (address.ok()) function = reinterpret_cast<Function*>(*address);
    return address.status();
  }

 private:
  SharedLibrary(std::string name, void* handle) : name_(std::move(name)), handle_(handle) {}

  absl::StatusOr<void*> AddressOf(const char* symbol) const;

  std::string name_;
  void* handle_;
};

}  // namespace sunda

#endif  // SUNDA_RUNTIME_GPU_SHARED_LIBRARY_H_
