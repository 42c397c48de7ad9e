#include "runtime/external_method.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "base/float_mode.h"
#include "base/status.h"
#include "compiler/compiler.h"
#include "runtime/launch/arguments.h"
#include "runtime/launch/invocation.h"

namespace sunda {

absl::StatusOr<std::unique_ptr<ExternalMethod>> ExternalMethod::Install(
    Program& program, const Method& method, std::shared_ptr<Device> device,
    const InstallOptions& options) {
  if (device == nullptr) return absl::InvalidArgumentError("there is no device to install on");
  SUNDA_RETURN_IF_ERROR(CheckDimensions(method, options.dimensions));
  if (const auto body = program.Body(method); !body.ok() && !device->HasCodeFor(method)) {
    return absl::UnimplementedError(
        absl::StrCat("cannot offload ", method.name, ", which ", body.status().message()));
  }
  return std::unique_ptr<ExternalMethod>(new ExternalMethod(
      std::make_unique<InstalledMethod>(program, method, std::move(device), options)));
}

ExternalMethod::ExternalMethod(std::unique_ptr<InstalledMethod> installed)
    : installed_(std::move(installed)) {}
ExternalMethod::~ExternalMethod() = default;

absl::StatusOr<uint64_t> ExternalMethod::Check(Host& host, std::span<const Value> arguments,
                                               Extent extent, const LaunchOptions& options) const {
  SUNDA_RETURN_IF_ERROR(CheckArguments(method(), dimensions(), arguments, host));
  SUNDA_ASSIGN_OR_RETURN(const uint64_t items, CountItems(method(), dimensions(), extent));
  if (options.first_item > items) {
    return absl::InvalidArgumentError(
        absl::StrCat(method().name, ": cannot start at item ", options.first_item, " of ", items));
  }
  if (options.max_threads < 0) {
    return absl::InvalidArgumentError(
        absl::StrCat(method().name, ": cannot run on ", options.max_threads, " threads"));
  }
  const uint64_t most = options.sharing.max_items;
  return most != 0 && most < items - options.first_item ? options.first_item + most : items;
}

absl::StatusOr<Outcome> ExternalMethod::Launch(Host& host, std::span<const Value> arguments,
                                               Extent extent, const LaunchOptions& options) {
  const StandardFloatMode mode;
  SUNDA_ASSIGN_OR_RETURN(const uint64_t end, Check(host, arguments, extent, options));
  absl::StatusOr<Outcome> outcome(absl::in_place);
  absl::Status status =
      Invocation(*installed_, host, arguments, extent, end, options, *outcome).Run();
  if (!status.ok()) outcome = std::move(status);
  return outcome;
}

absl::Status ExternalMethod::Prepare(Host& host, std::span<const Value> arguments, Extent extent,
                                     const LaunchOptions& options) {
  const StandardFloatMode mode;
  SUNDA_ASSIGN_OR_RETURN(const uint64_t end, Check(host, arguments, extent, options));
  Outcome unused;
  return Invocation(*installed_, host, arguments, extent, end, options, unused).Prepare();
}

const Method& ExternalMethod::method() const { return installed_->method; }
int ExternalMethod::dimensions() const { return installed_->dimensions; }
Device& ExternalMethod::device() const { return *installed_->device; }

int ExternalMethod::compilation_count() const {
  return installed_->variants ? installed_->variants->compilation_count() : 0;
}

std::shared_ptr<const CompilationResult> ExternalMethod::latest_compilation() const {
  return installed_->variants ? installed_->variants->latest_compilation() : nullptr;
}

}  // namespace sunda
