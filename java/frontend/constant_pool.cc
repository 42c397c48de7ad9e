#include "java/frontend/constant_pool.h"

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "java/frontend/byte_reader.h"

namespace sunda::jvm {
namespace {

// The bytes after the tag, not counting a kUtf8's text. Zero for an unknown tag.
size_t FixedSize(Tag tag) {
  switch (tag) {
    case Tag::kUtf8:
    case Tag::kClass:
    case Tag::kString:
    case Tag::kMethodType:
    case Tag::kModule:
    case Tag::kPackage: return 2;
    case Tag::kMethodHandle: return 3;
    case Tag::kInteger:
    case Tag::kFloat:
    case Tag::kField:
    case Tag::kMethod:
    case Tag::kInterfaceMethod:
    case Tag::kNameAndType:
    case Tag::kDynamic:
    case Tag::kInvokeDynamic: return 4;
    case Tag::kLong:
    case Tag::kDouble: return 8;
    default: return 0;
  }
}

absl::Status BadEntry(size_t index, size_t offset, const char* what) {
  return absl::InvalidArgumentError(
      absl::StrCat("constant pool entry ", index, " at byte ", offset, " ", what));
}

// The UTF-16 surrogate that `text` starts with, or 0.
uint32_t LeadingSurrogate(std::string_view text) {
  const auto byte = [&](size_t i) -> uint32_t { return static_cast<uint8_t>(text[i]); };
  if (text.size() < 3 || byte(0) != 0xED || byte(1) < 0xA0) return 0;
  return 0xD000 | (byte(1) & 0x3F) << 6 | (byte(2) & 0x3F);
}

}  // namespace

absl::StatusOr<ConstantPool> ConstantPool::Parse(Bytes bytes, uint16_t count, size_t offset) {
  ConstantPool pool;
  pool.bytes_ = bytes;
  pool.start_ = offset;
  pool.offsets_.resize(count);
  ByteReader in(bytes, offset);
  for (size_t index = 1; index < count; ++index) {
    const size_t start = in.offset();
    const auto tag = static_cast<Tag>(in.U1());
    in.Take(tag == Tag::kUtf8 ? in.U2() : FixedSize(tag));
    if (in.overran()) return BadEntry(index, start, "is cut short");
    if (FixedSize(tag) == 0) return BadEntry(index, start, "has an unknown tag");
    pool.offsets_[index] = static_cast<uint32_t>(start + 1);
    if (tag == Tag::kLong || tag == Tag::kDouble) ++index;
  }
  pool.end_ = in.offset();
  for (PoolIndex index = 1; index < count; ++index) {
    if (!pool.RefersCorrectly(index)) {
      return BadEntry(index, pool.offsets_[index] - 1, "refers to the wrong kind of entry");
    }
  }
  return pool;
}

bool ConstantPool::RefersCorrectly(PoolIndex index) const {
  const auto tag_at = [&](size_t at) { return tag(U2(index, at)); };
  switch (tag(index)) {
    case Tag::kClass:
    case Tag::kString:
    case Tag::kMethodType:
    case Tag::kModule:
    case Tag::kPackage: return tag_at(0) == Tag::kUtf8;
    case Tag::kField:
    case Tag::kMethod:
    case Tag::kInterfaceMethod: return tag_at(0) == Tag::kClass && tag_at(2) == Tag::kNameAndType;
    case Tag::kNameAndType: return tag_at(0) == Tag::kUtf8 && tag_at(2) == Tag::kUtf8;
    case Tag::kMethodHandle: return Tag::kField <= tag_at(1) && tag_at(1) <= Tag::kInterfaceMethod;
    case Tag::kDynamic:
    case Tag::kInvokeDynamic: return tag_at(2) == Tag::kNameAndType;
    default: return true;
  }
}

uint16_t ConstantPool::U2(PoolIndex index, size_t at) const {
  const uint8_t* bytes = &bytes_[offsets_[index] + at];
  return static_cast<uint16_t>(bytes[0] << 8 | bytes[1]);
}

std::string_view ConstantPool::Utf8(PoolIndex index) const {
  return {reinterpret_cast<const char*>(bytes_.data()) + offsets_[index] + 2, U2(index, 0)};
}

std::string_view ConstantPool::Text(PoolIndex index) const { return Utf8(U2(index, 0)); }

Value ConstantPool::Number(PoolIndex index) const {
  ByteReader in(bytes_, offsets_[index]);
  switch (tag(index)) {
    case Tag::kInteger: return Value::I32(in.S4());
    case Tag::kFloat: return {in.U4()};
    default: return {in.U8()};
  }
}

MemberRef ConstantPool::Member(PoolIndex index) const {
  const PoolIndex holder = U2(index, 0);
  const PoolIndex name_and_type = U2(index, 2);
  return {holder, Text(holder), Utf8(U2(name_and_type, 0)), Utf8(U2(name_and_type, 2))};
}

MethodHandleRef ConstantPool::MethodHandle(PoolIndex index) const {
  return {bytes_[offsets_[index]], U2(index, 1)};
}

DynamicRef ConstantPool::Dynamic(PoolIndex index) const {
  const PoolIndex name_and_type = U2(index, 2);
  return {U2(index, 0), Utf8(U2(name_and_type, 0)), Utf8(U2(name_and_type, 2))};
}

std::string ToUtf8(std::string_view modified) {
  std::string text;
  while (!modified.empty()) {
    const uint32_t high = LeadingSurrogate(modified);
    size_t length = 1;
    if (high != 0) {
      const uint32_t low = LeadingSurrogate(modified.substr(3));
      const bool is_pair = high < 0xDC00 && low >= 0xDC00;
      length = is_pair ? 6 : 3;
      if (is_pair) {
        const uint32_t code = 0x10000 + ((high & 0x3FF) << 10 | (low & 0x3FF));
        text += static_cast<char>(0xF0 | code >> 18);
        for (const int shift : {12, 6, 0}) text += static_cast<char>(0x80 | (code >> shift & 0x3F));
      } else {
        text += "\xEF\xBF\xBD";
      }
    } else if (modified.starts_with("\xC0\x80")) {
      length = 2;
      text += '\0';
    } else {
      text += modified[0];
    }
    modified.remove_prefix(length);
  }
  return text;
}

}  // namespace sunda::jvm
