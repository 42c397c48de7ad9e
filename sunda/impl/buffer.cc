#include "sunda/buffer.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <string>

#include "absl/strings/str_cat.h"
#include "base/status.h"
#include "sunda/impl/buffer_memory.h"

namespace sunda::inline v1 {
namespace {

absl::StatusOr<std::shared_ptr<BufferMemory>> Describe(const std::shared_ptr<Device>& device,
                                                       ValueType element, size_t length) {
  if (device == nullptr) return absl::InvalidArgumentError("a buffer needs a device");
  if (!element.has_values() || element.is_reference()) {
    return absl::InvalidArgumentError("a buffer holds bools or numbers, not " + element.ToString());
  }
  if (length > INT32_MAX) {
    return absl::InvalidArgumentError(
        absl::StrCat("a buffer has at most ", INT32_MAX, " elements, not ", length));
  }
  auto memory = std::make_shared<BufferMemory>();
  memory->device = device;
  memory->element = element;
  memory->length = length;
  return memory;
}

absl::Status CheckCopy(const BufferMemory& memory, size_t first, size_t count, const void* host) {
  if (first > memory.length || count > memory.length - first) {
    return absl::InvalidArgumentError(absl::StrCat(
        "a buffer of ", memory.length, " elements has no ", count, " from number ", first, " on"));
  }
  if (host == nullptr && count > 0) return absl::InvalidArgumentError("cannot copy through null");
  return absl::OkStatus();
}

}  // namespace

absl::Status BufferMemory::Read(size_t first, size_t count, void* to) const {
  SUNDA_RETURN_IF_ERROR(CheckCopy(*this, first, count, to));
  if (count == 0) return absl::OkStatus();
  const std::span target(static_cast<std::byte*>(to), count * element_bytes());
  if (gpu) return gpu->Read(target, first * element_bytes());
  std::memmove(to, &host[first * element_bytes()], target.size());
  return absl::OkStatus();
}

absl::Status BufferMemory::Write(size_t first, size_t count, const void* from) const {
  SUNDA_RETURN_IF_ERROR(CheckCopy(*this, first, count, from));
  if (count == 0) return absl::OkStatus();
  const std::span source(static_cast<const std::byte*>(from), count * element_bytes());
  if (gpu) return gpu->Write(source, first * element_bytes());
  std::memmove(&host[first * element_bytes()], from, source.size());
  return absl::OkStatus();
}

absl::StatusOr<AnyBuffer> AnyBuffer::Allocate(const std::shared_ptr<Device>& device,
                                              ValueType element, size_t length) {
  SUNDA_ASSIGN_OR_RETURN(const auto memory, Describe(device, element, length));
  const size_t bytes = std::max<size_t>(memory->bytes(), 1);
  SUNDA_ASSIGN_OR_RETURN(memory->gpu, device->Allocate(bytes));
  if (memory->gpu) {
    SUNDA_RETURN_IF_ERROR(memory->gpu->Clear());
    return AnyBuffer(memory);
  }
  memory->host.reset(static_cast<std::byte*>(std::calloc(bytes, 1)));
  if (memory->host) return AnyBuffer(memory);
  return absl::ResourceExhaustedError(absl::StrCat("out of memory for ", bytes, " bytes"));
}

absl::StatusOr<AnyBuffer> AnyBuffer::Borrow(const std::shared_ptr<Device>& device,
                                            ValueType element, CudaMemory memory) {
  SUNDA_ASSIGN_OR_RETURN(const auto borrowed, Describe(device, element, memory.length));
  borrowed->gpu = device->Borrow(memory.address, borrowed->bytes(), memory.stream);
  if (borrowed->gpu == nullptr) {
    return absl::InvalidArgumentError(
        absl::StrCat("device ", std::string(device->name()), " cannot use CUDA memory"));
  }
  if (memory.address % borrowed->element_bytes() != 0) {
    return absl::InvalidArgumentError(
        absl::StrCat("the CUDA memory is not aligned to ", borrowed->element_bytes(), " bytes"));
  }
  if (memory.length == 0) return AnyBuffer(borrowed);

  // A kernel that faults ruins the context for every library in the process, and a copy does not.
  for (const size_t index : {size_t{0}, memory.length - 1}) {
    uint64_t unused = 0;
    if (const absl::Status status = borrowed->Read(index, 1, &unused); !status.ok()) {
      return absl::InvalidArgumentError(
          absl::StrCat("cannot reach element ", index, " of the CUDA memory: ", status.message()));
    }
  }
  return AnyBuffer(borrowed);
}

ValueType AnyBuffer::element_type() const { return memory_->element; }
size_t AnyBuffer::length() const { return memory_->length; }
uint64_t AnyBuffer::address() const { return memory_->address(); }

absl::Status AnyBuffer::ReadElements(size_t first, size_t count, void* to) const {
  return memory_->Read(first, count, to);
}

absl::Status AnyBuffer::WriteElements(size_t first, size_t count, const void* from) const {
  return memory_->Write(first, count, from);
}

}  // namespace sunda::inline v1
