#include "runtime/hsa/api.h"

#include "absl/strings/str_cat.h"
#include "base/status.h"

namespace sunda::hsa {

absl::StatusOr<std::unique_ptr<Api>> Api::Open(const std::string& library) {
  SUNDA_ASSIGN_OR_RETURN(SharedLibrary loaded, SharedLibrary::Open(library));
  std::unique_ptr<Api> api(new Api(std::move(loaded)));
#define SUNDA_FIND(function) SUNDA_RETURN_IF_ERROR(api->library_.Find(#function, api->function));
  SUNDA_HSA_FUNCTIONS(SUNDA_FIND)
#undef SUNDA_FIND

  const hsa_status_t status = api->hsa_init();
  if (status == HSA_STATUS_ERROR_OUT_OF_RESOURCES) {
    return absl::UnavailableError(absl::StrCat(
        "no driver: hsa_init in ", library, " failed as it does when /dev/kfd cannot be opened"));
  }
  if (status != HSA_STATUS_SUCCESS) {
    return absl::UnavailableError(api->ToStatus(status, "hsa_init").message());
  }
  api->initialized_ = true;
  return api;
}

Api::~Api() {
  if (initialized_) hsa_shut_down();
}

absl::Status Api::LoadFinalizer() {
  hsa_ext_finalizer_1_00_pfn_t table = {};
  SUNDA_RETURN_IF_ERROR(
      SUNDA_HSA_CALL(*this, hsa_system_get_extension_table, HSA_EXTENSION_FINALIZER, 1, 0, &table));
  // Some runtimes leave the table empty and export the functions.
#define SUNDA_FIND(function)   \
  (function) = table.function; \
  if ((function) == nullptr) SUNDA_RETURN_IF_ERROR(library_.Find(#function, function));
  SUNDA_HSA_FINALIZER_FUNCTIONS(SUNDA_FIND)
#undef SUNDA_FIND
  return absl::OkStatus();
}

absl::Status Api::ToStatus(hsa_status_t status, std::string_view what) const {
  if (status == HSA_STATUS_SUCCESS) return absl::OkStatus();
  std::string message = absl::StrCat(std::string(what), " failed with 0x", absl::Hex(status));
  const char* meaning = nullptr;
  // Until hsa_init has succeeded, any other call is undefined.
  if (initialized_ && hsa_status_string(status, &meaning) == HSA_STATUS_SUCCESS) {
    absl::StrAppend(&message, ": ", meaning);
  }
  return {status == HSA_STATUS_ERROR_OUT_OF_RESOURCES ? absl::StatusCode::kResourceExhausted
                                                      : absl::StatusCode::kInternal,
          message};
}

}  // namespace sunda::hsa
