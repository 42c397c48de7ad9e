// What the handles of the C API are, and how its types and values turn into the C++ API's.

#ifndef SUNDA_SUNDA_IMPL_C_HANDLES_H_
#define SUNDA_SUNDA_IMPL_C_HANDLES_H_

#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "absl/status/status.h"
#include "sunda/c.h"
#include "sunda/datum.h"
#include "sunda/module.h"

// NOLINTBEGIN(readability-identifier-naming): c.h gives the names.

struct sunda_error {
  absl::Status status;
  std::string message;
};

// Every handle that refers to its declarations shares it.
struct sunda_module final : sunda::Module, std::enable_shared_from_this<sunda_module> {
  static sunda_module& Of(const sunda::Function& function) {
    return static_cast<sunda_module&>(*function.module);
  }

  sunda_type Add(const sunda::Record& record);
  // Void for a number that is no type.
  sunda::ValueType Decode(sunda_type type);
  sunda_type Encode(sunda::ValueType type);

  sunda::Datum Import(const sunda_datum& datum);
  sunda_datum Export(const sunda::Datum& datum);

  std::shared_ptr<sunda_module> callers_share;

 private:
  std::mutex mutex_;
  std::vector<const sunda::Record*> records_;
  std::unordered_map<const sunda::Record*, sunda_type> record_types_;
};

struct sunda_buffer {
  sunda::AnyBuffer buffer;
};

struct sunda_heap {
  std::shared_ptr<sunda_module> module;
  sunda::Heap heap;
};

struct sunda_object {
  std::shared_ptr<sunda_module> module;
  sunda::Datum datum;
};

// NOLINTEND(readability-identifier-naming)

namespace sunda::library {

// Null for success.
sunda_error* ToError(const absl::Status& status);
// Void unless it is a bool or a number.
ValueType ScalarType(sunda_type type);

inline std::string Text(const char* text) { return text != nullptr ? text : ""; }

inline const Function& Unwrap(const sunda_function* function) {
  return *reinterpret_cast<const Function*>(function);
}
inline const Member& Unwrap(const sunda_field* field) {
  return *reinterpret_cast<const Member*>(field);
}

}  // namespace sunda::library

#endif  // SUNDA_SUNDA_IMPL_C_HANDLES_H_
