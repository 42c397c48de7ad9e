// The C API: devices, buffers and launches.

#include <future>
#include <memory>
#include <string>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "sunda/executable.h"
#include "sunda/impl/c_handles.h"

using sunda::Executable;
using sunda::library::ScalarType;
using sunda::library::Text;
using sunda::library::ToError;
using sunda::library::Unwrap;

// NOLINTBEGIN(readability-identifier-naming): c.h gives the names.

struct sunda_device {
  std::shared_ptr<sunda::Device> device;
  std::string name;
};

struct sunda_executable {
  std::shared_ptr<sunda_module> module;
  Executable executable;
};

struct sunda_launch {
  std::shared_ptr<sunda_module> module;
  std::future<absl::StatusOr<sunda::Result>> result;
};

// NOLINTEND(readability-identifier-naming)

namespace {

sunda::Options Import(const sunda_options* given) {
  sunda::Options options;
  if (given == nullptr) return options;
  options.dump.directory = Text(given->dump_directory);
  options.dump.filter = Text(given->dump_filter);
  options.warm_up_items = given->warm_up_items;
  options.policy.inline_everything = given->inline_everything;
  options.verify = given->verify;
  return options;
}

template <typename Data>
Data Import(sunda_module& module, const sunda_datum* arguments, size_t count) {
  Data data;
  for (const sunda_datum& given : std::span(arguments, count)) data.push_back(module.Import(given));
  return data;
}

sunda_error* Give(const absl::StatusOr<sunda::AnyBuffer>& buffer, sunda_buffer** out) {
  if (buffer.ok()) *out = new sunda_buffer{*buffer};
  return ToError(buffer.status());
}

sunda_error* Give(const absl::StatusOr<Executable>& installed, sunda_executable** out) {
  if (installed.ok()) {
    *out = new sunda_executable{sunda_module::Of(installed->function()).shared_from_this(),
                                *installed};
  }
  return ToError(installed.status());
}

sunda_error* Give(sunda_module& module, const absl::StatusOr<sunda::Result>& result,
                  sunda_result* out) {
  if (result.ok() && out != nullptr) {
    *out = {module.Export(result->value), result->host_items, ToError(result->interruption)};
  }
  return ToError(result.status());
}

}  // namespace

sunda_error* sunda_device_open(const char* name, sunda_device** device) {
  const auto opened = sunda::OpenDevice(Text(name));
  if (opened.ok()) *device = new sunda_device{*opened, std::string((*opened)->name())};
  return ToError(opened.status());
}

void sunda_device_free(sunda_device* device) { delete device; }
const char* sunda_device_name(const sunda_device* device) { return device->name.c_str(); }

sunda_error* sunda_buffer_new(sunda_device* device, sunda_type element, size_t length,
                              sunda_buffer** buffer) {
  return Give(sunda::AnyBuffer::Allocate(device->device, ScalarType(element), length), buffer);
}

sunda_error* sunda_buffer_borrow(sunda_device* device, sunda_type element, uint64_t address,
                                 size_t length, void* stream, sunda_buffer** buffer) {
  return Give(
      sunda::AnyBuffer::Borrow(device->device, ScalarType(element), {address, length, stream}),
      buffer);
}

void sunda_buffer_free(sunda_buffer* buffer) { delete buffer; }
uint64_t sunda_buffer_address(const sunda_buffer* buffer) { return buffer->buffer.address(); }

sunda_error* sunda_buffer_read(const sunda_buffer* buffer, size_t first, size_t count, void* to) {
  return ToError(buffer->buffer.ReadElements(first, count, to));
}

sunda_error* sunda_buffer_write(sunda_buffer* buffer, size_t first, size_t count,
                                const void* from) {
  return ToError(buffer->buffer.WriteElements(first, count, from));
}

sunda_error* sunda_install(const sunda_function* function, sunda_device* device, int dimensions,
                           const sunda_options* options, sunda_executable** executable) {
  return Give(Executable::Install(Unwrap(function), device->device, dimensions, Import(options)),
              executable);
}

sunda_error* sunda_install_reduction(const sunda_function* item, const sunda_function* combine,
                                     bool commutes, sunda_device* device,
                                     const sunda_options* options, sunda_executable** executable) {
  return Give(Executable::InstallReduction(Unwrap(item), Unwrap(combine),
                                           static_cast<sunda::Commutes>(commutes), device->device,
                                           Import(options)),
              executable);
}

void sunda_executable_free(sunda_executable* executable) { delete executable; }

sunda_error* sunda_run(const sunda_executable* executable, const sunda_datum* arguments,
                       size_t count, sunda_range range, sunda_result* result) {
  sunda_module& module = *executable->module;
  const auto data = Import<absl::InlinedVector<sunda::Datum, 8>>(module, arguments, count);
  return Give(module, executable->executable.Run(data, {range.x, range.y, range.z}), result);
}

sunda_launch* sunda_start(const sunda_executable* executable, const sunda_datum* arguments,
                          size_t count, sunda_range range) {
  return new sunda_launch{executable->module,
                          executable->executable.Start(Import<std::vector<sunda::Datum>>(
                                                           *executable->module, arguments, count),
                                                       {range.x, range.y, range.z})};
}

sunda_error* sunda_wait(sunda_launch* launch, sunda_result* result) {
  const std::unique_ptr<sunda_launch> owned(launch);
  return Give(*owned->module, owned->result.get(), result);
}
