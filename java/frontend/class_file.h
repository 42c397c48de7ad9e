// Reads class files (JVMS 4) from javac 8 to 25. A method's code is decoded only when asked for.

#ifndef SUNDA_JAVA_FRONTEND_CLASS_FILE_H_
#define SUNDA_JAVA_FRONTEND_CLASS_FILE_H_

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "java/frontend/constant_pool.h"

namespace sunda::jvm {

enum AccessFlag : uint16_t {
  kAccPublic = 0x0001,
  kAccPrivate = 0x0002,
  kAccProtected = 0x0004,
  kAccStatic = 0x0008,
  kAccFinal = 0x0010,
  kAccSynchronized = 0x0020,
  kAccVolatile = 0x0040,
  kAccNative = 0x0100,
  kAccAbstract = 0x0400,
};

// A row of the exception table. It covers the bytecode indices from `start` up to but not `end`.
struct Handler {
  uint16_t start;
  uint16_t end;
  uint16_t target;
  PoolIndex type;  // 0 catches everything.
};

struct LineStart {
  uint16_t start;
  uint16_t line;
};

struct LocalName {
  uint16_t start;
  uint16_t length;
  uint16_t slot;
  std::string_view name;
};

// A method's Code attribute.
struct Code {
  std::string_view descriptor;  // The method's.
  Bytes bytecodes;
  uint16_t max_locals = 0;
  std::vector<Handler> handlers;
  std::vector<LineStart> lines;  // In any order.
  std::vector<LocalName> local_names;
};

// A field or a method, as its class declares it.
struct MemberInfo {
  uint16_t flags = 0;
  std::string_view name;
  std::string_view descriptor;
  Bytes code;  // The Code attribute, not yet decoded; empty if there is none.
};

struct BootstrapMethod {
  PoolIndex method_handle;
  std::vector<PoolIndex> arguments;
};

// A method as JVMTI shows it, which is without its exception table.
struct LooseMethod {
  MemberInfo declaration;  // Its text must outlive the ClassFile.
  std::vector<uint8_t> bytecodes;
  uint16_t max_locals = 0;
  std::vector<LineStart> lines;
};

class ClassFile {
 public:
  // An error says what is wrong and at which byte.
  static absl::StatusOr<ClassFile> Parse(std::vector<uint8_t> bytes);
  // A class of which only the pool's entries and the methods are known. Those that have handlers
  // or need bootstrap methods have no code.
  static absl::StatusOr<ClassFile> Assemble(std::vector<uint8_t> pool, uint16_t pool_count,
                                            std::vector<LooseMethod> methods);

  // Views into the file stay valid when it is moved.
  ClassFile(ClassFile&&) = default;
  ClassFile& operator=(ClassFile&&) = default;
  ClassFile(const ClassFile&) = delete;
  ClassFile& operator=(const ClassFile&) = delete;
  ~ClassFile() = default;

  const ConstantPool& pool() const { return pool_; }
  uint16_t flags() const { return flags_; }
  std::string_view name() const { return name_; }                // Such as "java/util/Map$Entry".
  std::string_view source_file() const { return source_file_; }  // May be empty.
  std::span<const MemberInfo> fields() const { return fields_; }
  std::span<const MemberInfo> methods() const { return methods_; }
  std::span<const BootstrapMethod> bootstrap_methods() const { return bootstrap_methods_; }

  // Null if this class does not itself declare the method.
  const MemberInfo* FindMethod(std::string_view name, std::string_view descriptor) const;

  // For a method that is native, abstract or synchronized, the error is a reason for
  // Program::Body: "is native".
  absl::StatusOr<Code> CodeOf(const MemberInfo& method) const;

 private:
  friend class ClassFileReader;
  ClassFile() = default;

  absl::StatusOr<Code> CodeOf(const LooseMethod& method) const;

  std::vector<uint8_t> bytes_;
  ConstantPool pool_;
  uint16_t flags_ = 0;
  std::string_view name_;
  std::string_view source_file_;
  std::vector<MemberInfo> fields_;
  std::vector<MemberInfo> methods_;
  std::vector<BootstrapMethod> bootstrap_methods_;
  std::vector<LooseMethod> loose_methods_;  // If it was assembled, one for each of `methods_`.
};

}  // namespace sunda::jvm

#endif  // SUNDA_JAVA_FRONTEND_CLASS_FILE_H_
