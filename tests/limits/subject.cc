#include "tests/limits/subject.h"

#include <numeric>
#include <span>

#include "base/status.h"
#include "runtime/discovery.h"
#include "runtime/external_method.h"
#include "runtime/plain_host.h"
#include "tests/limits/shapes.h"

namespace sunda {
namespace {

absl::StatusOr<std::vector<int32_t>> RunKernel(TextProgram& program, std::string_view device_name) {
  SUNDA_ASSIGN_OR_RETURN(const auto device, OpenDevice(device_name));
  SUNDA_ASSIGN_OR_RETURN(
      const auto kernel,
      ExternalMethod::Install(program, **program.Find("kernel"), device, {.dimensions = 1}));
  std::vector<int32_t> data(kShapeItems);
  std::vector<int32_t> out(kShapeItems);
  std::iota(data.begin(), data.end(), 123'456);
  PlainHost host;
  const Value arguments[] = {host.Wrap(std::span(data)), host.Wrap(std::span(out)), Value::I32(1)};
  SUNDA_ASSIGN_OR_RETURN(const Outcome outcome,
                         kernel->Launch(host, arguments, {kShapeItems, 1, 1}));
  SUNDA_RETURN_IF_ERROR(outcome.interruption);
  if (outcome.threw()) return absl::InternalError(host.ExceptionOf(outcome.exception).ToString());
  if (device->target() && outcome.host_items > 0) return absl::InternalError("items left");
  return out;
}

}  // namespace

Subject::Subject(const std::string& text)
    : parsing_(Meter([&] { program_ = TextProgram::Parse(text, "shape.sir"); })) {}

absl::StatusOr<CompilationResult> Subject::Compile(Architecture architecture, Usage& usage) {
  SUNDA_RETURN_IF_ERROR(program_.status());
  TextProgram& program = **program_;
  absl::StatusOr<CompilationResult> result;
  usage = Meter([&] {
    result = sunda::Compile(program, **program.Find("kernel"), {architecture},
                            {.dimensions = 1, .time_phases = true});
  });
  return result;
}

absl::StatusOr<std::vector<int32_t>> Subject::Run(std::string_view device) {
  SUNDA_RETURN_IF_ERROR(program_.status());
  absl::StatusOr<std::vector<int32_t>> out;
  Meter([&] { out = RunKernel(**program_, device); });
  return out;
}

}  // namespace sunda
