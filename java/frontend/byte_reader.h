// Reads the big-endian numbers of which class files are made.

#ifndef SUNDA_JAVA_FRONTEND_BYTE_READER_H_
#define SUNDA_JAVA_FRONTEND_BYTE_READER_H_

#include <cstddef>
#include <cstdint>
#include <span>

namespace sunda::jvm {

// Past the end it reads zeros and remembers that it did, so one test can follow many reads.
class ByteReader {
 public:
  explicit ByteReader(std::span<const uint8_t> bytes, size_t offset = 0)
      : bytes_(bytes), offset_(offset) {}

  size_t size() const { return bytes_.size(); }
  size_t offset() const { return offset_; }
  size_t remaining() const { return overran() ? 0 : bytes_.size() - offset_; }
  bool overran() const { return offset_ > bytes_.size(); }

  std::span<const uint8_t> Take(size_t count) {
    offset_ += count;
    return overran() ? std::span<const uint8_t>() : bytes_.subspan(offset_ - count, count);
  }

  uint8_t U1() { return Read<uint8_t>(); }
  uint16_t U2() { return Read<uint16_t>(); }
  uint32_t U4() { return Read<uint32_t>(); }
  uint64_t U8() { return Read<uint64_t>(); }
  int32_t S1() { return (U1() ^ 0x80) - 0x80; }
  int32_t S2() { return static_cast<int16_t>(U2()); }
  int32_t S4() { return static_cast<int32_t>(U4()); }

 private:
  template <typename T>
  T Read() {
    uint64_t value = 0;
    for (const uint8_t byte : Take(sizeof(T))) value = value << 8 | byte;
    return static_cast<T>(value);
  }

  std::span<const uint8_t> bytes_;
  size_t offset_;
};

}  // namespace sunda::jvm

#endif  // SUNDA_JAVA_FRONTEND_BYTE_READER_H_
