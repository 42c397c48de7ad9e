#include "java/frontend/class_file.h"

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "base/status.h"
#include "java/frontend/byte_reader.h"
#include "java/frontend/bytecode.h"

namespace sunda::jvm {

// Reads one part of a file. The first fault is kept, and later reads give harmless values.
class ClassFileReader {
 public:
  ClassFileReader(const ClassFile& file, Bytes part)
      : file_(file.bytes_), pool_(file.pool_), in_(Within(part)) {}

  // Everything after the constant pool.
  absl::Status ReadClass(ClassFile& file) {
    file.flags_ = in_.U2();
    if (const PoolIndex self = Entry(Tag::kClass)) file.name_ = pool_.Text(self);
    in_.U2();                        // The superclass,
    in_.Take(size_t{2} * in_.U2());  // and the interfaces.
    ExpectMore();
    part_ = "the fields";
    ReadMembers(file.fields_);
    part_ = "the methods";
    ReadMembers(file.methods_);
    part_ = "the class's attributes";
    ReadAttributes([&](std::string_view name, Bytes /*body*/) {
      if (name == "SourceFile") file.source_file_ = Utf8();
      if (name == "BootstrapMethods") {
        ReadTable(file.bootstrap_methods_, [&] { return ReadBootstrapMethod(); });
      }
    });
    if (in_.remaining() != 0) Fail("more bytes follow", in_.offset());
    return status_;
  }

  absl::StatusOr<Code> ReadCode(std::string_view descriptor) {
    part_ = "the Code attribute";
    Code code = {.descriptor = descriptor};
    in_.U2();  // max_stack
    code.max_locals = in_.U2();
    code.bytecodes = in_.Take(in_.U4());
    ReadTable(code.handlers, [&] { return Handler{in_.U2(), in_.U2(), in_.U2(), in_.U2()}; });
    ReadAttributes([&](std::string_view name, Bytes /*body*/) {
      if (name == "LineNumberTable") {
        ReadTable(code.lines, [&] { return LineStart{in_.U2(), in_.U2()}; });
      }
      if (name == "LocalVariableTable") ReadTable(code.local_names, [&] { return ReadLocal(); });
    });
    SUNDA_RETURN_IF_ERROR(status_);
    return code;
  }

 private:
  // Offsets count from the start of the file.
  ByteReader Within(Bytes part) const {
    const auto start = static_cast<size_t>(part.data() - file_.data());
    return ByteReader(file_.first(start + part.size()), start);
  }

  void Fail(const char* what, size_t offset) {
    if (!status_.ok()) return;
    status_ = absl::InvalidArgumentError(absl::StrCat(what, " at byte ", offset, ", in ", part_));
  }

  void ExpectMore() {
    if (in_.overran()) Fail("cut short", in_.size());
  }

  // The index of an entry with that tag, or 0.
  PoolIndex Entry(Tag tag) {
    const PoolIndex index = in_.U2();
    ExpectMore();
    if (pool_.tag(index) == tag) return index;
    Fail("a bad constant pool index", in_.offset() - 2);
    return 0;
  }

  std::string_view Utf8() {
    const PoolIndex index = Entry(Tag::kUtf8);
    return index == 0 ? "" : pool_.Utf8(index);
  }

  template <typename Row, typename ReadRow>
  void ReadTable(std::vector<Row>& rows, ReadRow read_row) {
    const uint16_t count = in_.U2();
    if (rows.empty() && count <= in_.remaining()) rows.reserve(count);
    ExpectMore();
    for (size_t i = 0; i < count && status_.ok(); ++i) {
      rows.push_back(read_row());
      ExpectMore();
    }
  }

  // While `visit` runs, reads are confined to that attribute's body.
  template <typename Visit>
  void ReadAttributes(Visit visit) {
    const uint16_t count = in_.U2();
    ExpectMore();
    for (size_t i = 0; i < count && status_.ok(); ++i) {
      const std::string_view name = Utf8();
      const Bytes body = in_.Take(in_.U4());
      ExpectMore();
      if (!status_.ok()) return;
      const ByteReader outer = std::exchange(in_, Within(body));
      visit(name, body);
      in_ = outer;
    }
  }

  void ReadMembers(std::vector<MemberInfo>& members) {
    ReadTable(members, [&] {
      MemberInfo member{in_.U2(), Utf8(), Utf8()};
      ReadAttributes([&](std::string_view name, Bytes body) {
        if (name == "Code") member.code = body;
      });
      return member;
    });
  }

  BootstrapMethod ReadBootstrapMethod() {
    BootstrapMethod method{Entry(Tag::kMethodHandle)};
    ReadTable(method.arguments, [&] { return in_.U2(); });
    return method;
  }

  LocalName ReadLocal() {
    LocalName local{.start = in_.U2(), .length = in_.U2()};
    local.name = Utf8();
    in_.U2();  // The descriptor.
    local.slot = in_.U2();
    return local;
  }

  Bytes file_;
  const ConstantPool& pool_;
  ByteReader in_;
  const char* part_ = "the class's header";
  absl::Status status_;
};

absl::StatusOr<ClassFile> ClassFile::Parse(std::vector<uint8_t> bytes) {
  ClassFile file;
  file.bytes_ = std::move(bytes);
  ByteReader in(file.bytes_);
  if (in.U4() != 0xCAFEBABE) {
    return absl::InvalidArgumentError("not a class file: no CAFEBABE at byte 0");
  }
  in.U4();  // Any version is read: what a later one adds shows as an unknown tag or opcode.
  const uint16_t count = in.U2();
  if (in.overran()) {
    return absl::InvalidArgumentError(
        absl::StrCat("cut short at byte ", in.size(), ", before the constant pool"));
  }
  SUNDA_ASSIGN_OR_RETURN(file.pool_, ConstantPool::Parse(file.bytes_, count, in.offset()));
  ClassFileReader reader(file, Bytes(file.bytes_).subspan(file.pool_.end()));
  SUNDA_RETURN_IF_ERROR(reader.ReadClass(file));
  return file;
}

absl::StatusOr<ClassFile> ClassFile::Assemble(std::vector<uint8_t> pool, uint16_t pool_count,
                                              std::vector<LooseMethod> methods) {
  ClassFile file;
  file.bytes_ = std::move(pool);
  SUNDA_ASSIGN_OR_RETURN(file.pool_, ConstantPool::Parse(file.bytes_, pool_count));
  file.loose_methods_ = std::move(methods);
  for (const LooseMethod& method : file.loose_methods_) {
    file.methods_.emplace_back(method.declaration).code = method.bytecodes;
  }
  return file;
}

// A handler gives itself away as an instruction to which nothing leads.
absl::StatusOr<Code> ClassFile::CodeOf(const LooseMethod& method) const {
  Code code = {.descriptor = method.declaration.descriptor,
               .bytecodes = method.bytecodes,
               .max_locals = method.max_locals,
               .lines = method.lines};
  SUNDA_ASSIGN_OR_RETURN(const Bytecode bytecode, Decode(code, pool_));
  std::vector<bool> is_target(code.bytecodes.size());
  for (const Instruction& instruction : bytecode.instructions) {
    bytecode.ForEachTarget(instruction, [&](size_t bci) {
      if (bci < is_target.size()) is_target[bci] = true;
    });
  }
  bool is_fallen_into = true;
  for (const Instruction& instruction : bytecode.instructions) {
    if (!is_fallen_into && !is_target[instruction.bci]) {
      return absl::UnimplementedError("has exception handlers that the JVM hides");
    }
    if (instruction.action == Action::kInvokeDynamic) {
      return absl::UnimplementedError("has bootstrap methods that the JVM hides");
    }
    is_fallen_into = instruction.falls_through();
  }
  return code;
}

const MemberInfo* ClassFile::FindMethod(std::string_view name, std::string_view descriptor) const {
  for (const MemberInfo& method : methods_) {
    if (method.name == name && method.descriptor == descriptor) return &method;
  }
  return nullptr;
}

absl::StatusOr<Code> ClassFile::CodeOf(const MemberInfo& method) const {
  if ((method.flags & kAccNative) != 0) return absl::UnimplementedError("is native");
  if ((method.flags & kAccSynchronized) != 0) return absl::UnimplementedError("is synchronized");
  if (method.code.empty()) return absl::UnimplementedError("is abstract");
  if (!loose_methods_.empty()) return CodeOf(loose_methods_[&method - methods_.data()]);
  absl::StatusOr<Code> code = ClassFileReader(*this, method.code).ReadCode(method.descriptor);
  if (code.ok()) return code;
  return absl::InvalidArgumentError(absl::StrCat("is malformed: ", code.status().message()));
}

}  // namespace sunda::jvm
