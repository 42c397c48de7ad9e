#include "java/vm/vm_structs.h"

#include <dlfcn.h>

#include <cstring>
#include <string>

namespace sunda::java {
namespace {

// An array of entries that ends with one whose type name is null. The array's address, its stride
// and the offset of each column are exported variables.
class Table {
 public:
  Table(void* library, std::string_view entry_kind)
      : library_(library), prefix_("gHotSpotVM" + std::string(entry_kind)) {}

  // The first entry of that type which `matches`, or null.
  const char* Find(std::string_view type, auto matches) const {
    const std::optional<const char*> first = Variable<const char*>("s");
    const std::optional<uint64_t> stride = Variable<uint64_t>("EntryArrayStride");
    const std::optional<uint64_t> name_offset = Variable<uint64_t>("EntryTypeNameOffset");
    if (!first || *first == nullptr || !stride || !name_offset) return nullptr;
    for (const char* entry = *first;; entry += *stride) {
      const char* name = Read<const char*>(entry + *name_offset);
      if (name == nullptr) return nullptr;
      if (name == type && matches(entry)) return entry;
    }
  }

  template <typename T>
  std::optional<T> Column(const char* entry, const std::string& name) const {
    const std::optional<uint64_t> offset = Variable<uint64_t>("Entry" + name + "Offset");
    if (entry == nullptr || !offset) return std::nullopt;
    return Read<T>(entry + *offset);
  }

 private:
  template <typename T>
  static T Read(const void* address) {
    T value;
    std::memcpy(static_cast<void*>(&value), address, sizeof(T));
    return value;
  }

  template <typename T>
  std::optional<T> Variable(const std::string& suffix) const {
    const void* address =
        library_ != nullptr ? dlsym(library_, (prefix_ + suffix).c_str()) : nullptr;
    if (address == nullptr) return std::nullopt;
    return Read<T>(address);
  }

  void* library_;
  std::string prefix_;
};

const char* FindField(const Table& fields, std::string_view type, std::string_view field,
                      bool is_static) {
  return fields.Find(type, [&](const char* entry) {
    const char* name = fields.Column<const char*>(entry, "FieldName").value_or(nullptr);
    return name != nullptr && name == field &&
           fields.Column<int32_t>(entry, "IsStatic") == (is_static ? 1 : 0);
  });
}

}  // namespace

// The host may have loaded the VM with RTLD_LOCAL, so it is found by one of its functions.
VmStructs::VmStructs(JavaVM* vm) {
  Dl_info info;
  if (dladdr(reinterpret_cast<void*>(vm->functions->GetEnv), &info) != 0) {
    library_ = dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  }
}

void* VmStructs::AddressOf(std::string_view type, std::string_view static_field) const {
  const Table fields(library_, "Struct");
  const char* entry = FindField(fields, type, static_field, /*is_static=*/true);
  return fields.Column<void*>(entry, "Address").value_or(nullptr);
}

std::optional<uint64_t> VmStructs::OffsetOf(std::string_view type, std::string_view field) const {
  const Table fields(library_, "Struct");
  return fields.Column<uint64_t>(FindField(fields, type, field, /*is_static=*/false), "Offset");
}

std::optional<uint64_t> VmStructs::SizeOf(std::string_view type) const {
  const Table types(library_, "Type");
  return types.Column<uint64_t>(types.Find(type, [](const char*) { return true; }), "Size");
}

}  // namespace sunda::java
