// The part of the HSA 1.0 Runtime API that Sunda calls, found through dlopen. Later runtimes keep
// the 1.0 names, and those with a finalizer have no others.

#ifndef SUNDA_RUNTIME_HSA_API_H_
#define SUNDA_RUNTIME_HSA_API_H_

#include <hsa/hsa.h>
#include <hsa/hsa_ext_finalize.h>

#include <bit>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/statusor.h"
#include "runtime/gpu/shared_library.h"

#define SUNDA_HSA_FUNCTIONS(F)         \
  F(hsa_init)                          \
  F(hsa_shut_down)                     \
  F(hsa_status_string)                 \
  F(hsa_system_get_extension_table)    \
  F(hsa_iterate_agents)                \
  F(hsa_agent_get_info)                \
  F(hsa_agent_extension_supported)     \
  F(hsa_agent_iterate_regions)         \
  F(hsa_region_get_info)               \
  F(hsa_memory_allocate)               \
  F(hsa_memory_free)                   \
  F(hsa_signal_create)                 \
  F(hsa_signal_destroy)                \
  F(hsa_signal_store_release)          \
  F(hsa_signal_wait_acquire)           \
  F(hsa_queue_create)                  \
  F(hsa_queue_inactivate)              \
  F(hsa_queue_load_read_index_acquire) \
  F(hsa_queue_destroy)                 \
  F(hsa_queue_add_write_index_relaxed) \
  F(hsa_code_object_destroy)           \
  F(hsa_executable_create)             \
  F(hsa_executable_destroy)            \
  F(hsa_executable_load_code_object)   \
  F(hsa_executable_freeze)             \
  F(hsa_executable_get_symbol)         \
  F(hsa_executable_symbol_get_info)

#define SUNDA_HSA_FINALIZER_FUNCTIONS(F) \
  F(hsa_ext_program_create)              \
  F(hsa_ext_program_destroy)             \
  F(hsa_ext_program_add_module)          \
  F(hsa_ext_program_finalize)

// Calls a function of `api`, and gives its result as an absl::Status.
#define SUNDA_HSA_CALL(api, function, ...) (api).ToStatus((api).function(__VA_ARGS__), #function)

// The same for one whose last argument receives a new object, which `owned` then has.
#define SUNDA_HSA_CREATE(owned, api, function, ...) \
  (api).ToStatus((owned).Create((api).function, __VA_ARGS__), #function)

namespace sunda::hsa {

// An initialized runtime, which is shut down on destruction.
class Api {
 public:
  // Errors are kUnavailable.
  static absl::StatusOr<std::unique_ptr<Api>> Open(const std::string& library);
  Api(const Api&) = delete;
  Api& operator=(const Api&) = delete;
  ~Api();

  // Once an agent has said that it has a finalizer, finds the finalizer's functions.
  absl::Status LoadFinalizer();
  absl::Status ToStatus(hsa_status_t status, std::string_view what) const;

// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is the name being declared.
#define SUNDA_DECLARE(function) decltype(&::function) function = nullptr;
  SUNDA_HSA_FUNCTIONS(SUNDA_DECLARE)
  SUNDA_HSA_FINALIZER_FUNCTIONS(SUNDA_DECLARE)
#undef SUNDA_DECLARE

 private:
  explicit Api(SharedLibrary library) : library_(std::move(library)) {}

  SharedLibrary library_;
  bool initialized_ = false;
};

// Destroys an object of the runtime, if it was created.
template <typename Handle>
class Owned {
 public:
  explicit Owned(hsa_status_t (*destroy)(Handle)) : destroy_(destroy) {}
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
  ~Owned() { Reset(); }

  void Reset() {
    if (exists()) destroy_(std::exchange(handle_, {}));
  }
  bool exists() const { return std::bit_cast<uint64_t>(handle_) != 0; }
  Handle get() const { return handle_; }

  // What a function that fails leaves in its output is undefined.
  template <typename... Parameters>
  hsa_status_t Create(hsa_status_t (*create)(Parameters...), auto... arguments) {
    Reset();
    Handle created{};
    const hsa_status_t status = create(arguments..., &created);
    if (status == HSA_STATUS_SUCCESS) handle_ = created;
    return status;
  }

 private:
  hsa_status_t (*destroy_)(Handle);
  Handle handle_{};
};

}  // namespace sunda::hsa

#endif  // SUNDA_RUNTIME_HSA_API_H_
