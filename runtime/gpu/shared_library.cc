#include "runtime/gpu/shared_library.h"

#include <dlfcn.h>

#include "absl/strings/str_cat.h"

namespace sunda {

absl::StatusOr<SharedLibrary> SharedLibrary::Open(const std::string& name) {
  void* handle = dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL);
  // NOLINTNEXTLINE(concurrency-mt-unsafe): glibc keeps the message per thread.
  if (handle == nullptr) return absl::UnavailableError(dlerror());
  return SharedLibrary(name, handle);
}

absl::StatusOr<void*> SharedLibrary::AddressOf(const char* symbol) const {
  void* address = dlsym(handle_, symbol);
  if (address == nullptr) {
    return absl::UnavailableError(absl::StrCat(name_, " has no function ", symbol));
  }
  return address;
}

}  // namespace sunda
