#include "runtime/cuda/context.h"

#include <algorithm>
#include <array>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/status.h"

namespace sunda::cuda {
namespace {

constexpr size_t kMaxPooledBuffers = 64;
constexpr size_t kPooledShareOfMemory = 4;  // A quarter.

absl::StatusOr<Properties> Query(const Driver& driver, Ordinal ordinal) {
  constexpr const char* kAction = "asking about the GPU";
  Properties properties;
  std::array<char, 256> name = {};
  SUNDA_RETURN_IF_ERROR(
      driver.Check(driver.get_device_name(name.data(), name.size() - 1, ordinal), kAction));
  properties.name = name.data();
  SUNDA_RETURN_IF_ERROR(
      driver.Check(driver.get_total_memory(&properties.memory_bytes, ordinal), kAction));
  int major = 0;
  int minor = 0;
  auto& [grid_x, grid_y, grid_z] = properties.max_grid;
  const std::pair<int, int*> attributes[] = {
      {kCapabilityMajor, &major}, {kCapabilityMinor, &minor}, {kMaxGridX, &grid_x},
      {kMaxGridY, &grid_y},       {kMaxGridZ, &grid_z},       {kMaxBlockZ, &properties.max_block_z},
  };
  for (const auto& [attribute, value] : attributes) {
    SUNDA_RETURN_IF_ERROR(driver.Check(driver.get_attribute(value, attribute, ordinal), kAction));
  }
  properties.sm = 10 * major + minor;
  return properties;
}

}  // namespace

Context::Scope::Scope(const Context& context)
    : driver_(context.driver_),
      status_(driver_.Check(driver_.push_context(context.handle_), "entering the CUDA context")) {}

Context::Scope::~Scope() {
  Handle popped = nullptr;
  if (status_.ok()) driver_.pop_context(&popped);
}

absl::StatusOr<std::unique_ptr<Context>> Context::Open(const Driver& driver, int min_sm) {
  SUNDA_RETURN_IF_ERROR(driver.Check(driver.init(0), "starting the CUDA driver"));
  int count = 0;
  SUNDA_RETURN_IF_ERROR(driver.Check(driver.get_device_count(&count), "counting the GPUs"));
  std::string reason = "the CUDA driver sees no GPU";
  for (int index = 0; index < count; ++index) {
    Ordinal ordinal = 0;
    SUNDA_RETURN_IF_ERROR(driver.Check(driver.get_device(&ordinal, index), "finding the GPU"));
    SUNDA_ASSIGN_OR_RETURN(Properties properties, Query(driver, ordinal));
    if (properties.sm < min_sm) {
      reason = absl::StrCat(properties.name, " is sm_", properties.sm, ", older than sm_", min_sm);
      continue;
    }
    Handle handle = nullptr;
    const absl::Status status =
        driver.Check(driver.retain_context(&handle, ordinal), "opening the GPU's context");
    if (!status.ok()) {  // It may be full, prohibited, or another process's alone.
      reason = std::string(status.message());
      continue;
    }
    return std::unique_ptr<Context>(new Context(driver, ordinal, handle, std::move(properties)));
  }
  return absl::UnavailableError(reason);
}

Context::Context(const Driver& driver, Ordinal ordinal, Handle handle, Properties properties)
    : driver_(driver), ordinal_(ordinal), handle_(handle), properties_(std::move(properties)) {}

Context::~Context() {
  if (const Scope scope(*this); scope.status().ok()) ShrinkPool(0, 0);
  driver_.release_context(ordinal_);
}

absl::StatusOr<Buffer> Context::Allocate(size_t bytes) {
  const std::lock_guard lock(mutex_);
  const auto pooled = std::ranges::find_if(pool_, [&](const Buffer& buffer) {
    return bytes <= buffer.bytes && buffer.bytes / 2 < bytes;
  });
  if (pooled != pool_.end()) {
    const Buffer buffer = *pooled;
    pool_.erase(pooled);
    pooled_bytes_ -= buffer.bytes;
    return buffer;
  }
  Buffer buffer = {0, bytes};
  Result result = driver_.allocate(&buffer.address, bytes);
  if (result == kOutOfMemory && !pool_.empty()) {
    ShrinkPool(0, 0);
    result = driver_.allocate(&buffer.address, bytes);
  }
  SUNDA_RETURN_IF_ERROR(
      driver_.Check(result, absl::StrCat("allocating ", bytes, " bytes on the GPU").c_str()));
  return buffer;
}

void Context::Recycle(Buffer buffer) {
  const std::lock_guard lock(mutex_);
  pool_.push_front(buffer);
  pooled_bytes_ += buffer.bytes;
  ShrinkPool(properties_.memory_bytes / kPooledShareOfMemory, kMaxPooledBuffers);
}

void Context::ShrinkPool(size_t max_bytes, size_t max_buffers) {
  for (; pooled_bytes_ > max_bytes || pool_.size() > max_buffers; pool_.pop_back()) {
    driver_.free(pool_.back().address);
    pooled_bytes_ -= pool_.back().bytes;
  }
}

}  // namespace sunda::cuda
