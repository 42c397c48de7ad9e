// A class's constant pool (JVMS 4.4), read in place.
//
// Parse finds where each entry starts and checks that every entry refers to entries of the right
// tags, so the accessors cannot fail. Text stays in modified UTF-8, which is what JNI takes.

#ifndef SUNDA_JAVA_FRONTEND_CONSTANT_POOL_H_
#define SUNDA_JAVA_FRONTEND_CONSTANT_POOL_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "graph/types.h"

namespace sunda::jvm {

using Bytes = std::span<const uint8_t>;
using PoolIndex = uint16_t;

enum class Tag : uint8_t {
  kNone = 0,  // Index 0, the slot after a long or double, or an index past the end.
  kUtf8 = 1,
  kInteger = 3,
  kFloat = 4,
  kLong = 5,
  kDouble = 6,
  kClass = 7,
  kString = 8,
  kField = 9,
  kMethod = 10,
  kInterfaceMethod = 11,
  kNameAndType = 12,
  kMethodHandle = 15,
  kMethodType = 16,
  kDynamic = 17,
  kInvokeDynamic = 18,
  kModule = 19,
  kPackage = 20,
};

struct MemberRef {
  PoolIndex class_index;
  std::string_view class_name;  // Such as "java/lang/Math" or "[I".
  std::string_view name;
  std::string_view descriptor;
};

struct MethodHandleRef {
  uint8_t reference_kind;  // From 1, REF_getField, to 9, REF_invokeInterface.
  PoolIndex member;
};

struct DynamicRef {
  uint16_t bootstrap;  // Indexes ClassFile::bootstrap_methods().
  std::string_view name;
  std::string_view descriptor;
};

class ConstantPool {
 public:
  // Reads entries 1 to count - 1 from `bytes`, starting at `offset`. The bytes must outlive the
  // pool. JVMTI's GetConstantPool gives just such a count and bytes.
  static absl::StatusOr<ConstantPool> Parse(Bytes bytes, uint16_t count, size_t offset = 0);

  // The offset of the first byte after the pool.
  size_t end() const { return end_; }
  // The entries as they are written.
  Bytes entries() const { return bytes_.first(end_).subspan(start_); }
  size_t count() const { return offsets_.size(); }
  Tag tag(PoolIndex index) const {
    return index < offsets_.size() && offsets_[index] != 0
               ? static_cast<Tag>(bytes_[offsets_[index] - 1])
               : Tag::kNone;
  }

  // Each accessor takes an entry with one of the tags that it lists.
  std::string_view Utf8(PoolIndex index) const;         // kUtf8
  std::string_view Text(PoolIndex index) const;         // kClass, kString, kMethodType
  Value Number(PoolIndex index) const;                  // kInteger, kFloat, kLong, kDouble
  MemberRef Member(PoolIndex index) const;              // kField, kMethod, kInterfaceMethod
  MethodHandleRef MethodHandle(PoolIndex index) const;  // kMethodHandle
  DynamicRef Dynamic(PoolIndex index) const;            // kDynamic, kInvokeDynamic

 private:
  uint16_t U2(PoolIndex index, size_t at) const;
  bool RefersCorrectly(PoolIndex index) const;

  Bytes bytes_;
  size_t start_ = 0;
  size_t end_ = 0;
  std::vector<uint32_t> offsets_;  // Of the byte after each entry's tag; 0 for no entry.
};

// Modified UTF-8 as standard UTF-8, for messages. A lone surrogate becomes U+FFFD.
std::string ToUtf8(std::string_view modified);

}  // namespace sunda::jvm

#endif  // SUNDA_JAVA_FRONTEND_CONSTANT_POOL_H_
