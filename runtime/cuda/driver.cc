#include "runtime/cuda/driver.h"

#include "absl/strings/str_cat.h"
#include "base/status.h"
#include "runtime/gpu/shared_library.h"

namespace sunda::cuda {

absl::StatusOr<Driver> Driver::Load(const std::string& library) {
  SUNDA_ASSIGN_OR_RETURN(const SharedLibrary loaded, SharedLibrary::Open(library));
  Driver driver;
#define SUNDA_FIND(name, symbol, parameters) \
  SUNDA_RETURN_IF_ERROR(loaded.Find(#symbol, driver.name));
  SUNDA_CUDA_FUNCTIONS(SUNDA_FIND)
#undef SUNDA_FIND
  return driver;
}

absl::Status Driver::Check(Result result, const char* action) const {
  if (result == kSuccess) return absl::OkStatus();
  std::string message = absl::StrCat(action, " failed: ");
  const char* name = nullptr;
  const char* text = nullptr;
  if (get_error_name(result, &name) == kSuccess && get_error_string(result, &text) == kSuccess) {
    absl::StrAppend(&message, text, " (", name, ")");
  } else {
    absl::StrAppend(&message, "CUDA error ", result);
  }
  return result == kOutOfMemory ? absl::ResourceExhaustedError(message)
                                : absl::InternalError(message);
}

}  // namespace sunda::cuda
