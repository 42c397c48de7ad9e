// HotSpot's description of its own C++ types, which it exports for debuggers. Each release has
// other entries, and another VM has none, so every answer may be absent.

#ifndef SUNDA_JAVA_VM_VM_STRUCTS_H_
#define SUNDA_JAVA_VM_VM_STRUCTS_H_

#include <jni.h>

#include <cstdint>
#include <optional>
#include <string_view>

namespace sunda::java {

// Each question is a linear search, of some microseconds. `type` is the class that declares the
// field, and not one that inherits it.
class VmStructs {
 public:
  explicit VmStructs(JavaVM* vm);

  // Null if absent.
  void* AddressOf(std::string_view type, std::string_view static_field) const;
  std::optional<uint64_t> OffsetOf(std::string_view type, std::string_view field) const;
  std::optional<uint64_t> SizeOf(std::string_view type) const;

 private:
  void* library_ = nullptr;  // The VM's, which is never unloaded.
};

}  // namespace sunda::java

#endif  // SUNDA_JAVA_VM_VM_STRUCTS_H_
