#include <memory>
#include <utility>

#include "base/status.h"
#include "benchmarks/groups.h"
#include "runtime/discovery.h"
#include "runtime/external_method.h"

namespace sunda::bench {
namespace {

// One call is too short for the clock.
Trial MeanOfMany(Runner call) {
  return [call = std::move(call)]() -> absl::StatusOr<Seconds> {
    constexpr int kCalls = 1000;
    SUNDA_ASSIGN_OR_RETURN(const Seconds total, Time([&] {
                             for (int i = 0; i < kCalls; ++i) SUNDA_RETURN_IF_ERROR(call());
                             return absl::OkStatus();
                           }));
    return total / kCalls;
  };
}

absl::StatusOr<Trial> PlainCall(java::JavaEmbedding& java, std::shared_ptr<Device> device) {
  SUNDA_ASSIGN_OR_RETURN(const Method* const method, java.FindEntry("Workloads.add"));
  SUNDA_ASSIGN_OR_RETURN(const std::shared_ptr<ExternalMethod> add,
                         ExternalMethod::Install(java.program(), *method, std::move(device)));
  // The arguments change, so that no variant has the answer as a constant.
  return MeanOfMany([&java, add, a = 0]() mutable {
    a = (a + 1) & 0xffff;
    const Value arguments[] = {Value::I32(a), Value::I32(2 * a)};
    const absl::StatusOr<Outcome> outcome = add->Call(java.host(), arguments);
    if (!outcome.ok()) return outcome.status();
    return outcome->result.i32() == 3 * a ? absl::OkStatus() : absl::InternalError("wrong sum");
  });
}

absl::StatusOr<Trial> TinyLaunch(Suite& suite, std::shared_ptr<Device> device) {
  SUNDA_ASSIGN_OR_RETURN(Workload* const saxpy, suite.WorkloadOf("saxpy", Workload::Size::kSmall));
  SUNDA_ASSIGN_OR_RETURN(Runner launch, saxpy->OnDevice(std::move(device)));
  SUNDA_RETURN_IF_ERROR(saxpy->Check(launch));
  return MeanOfMany(std::move(launch));
}

}  // namespace

absl::Status AddCallGroup(Suite& suite) {
  Table& table = suite.report().Add({
      .group = "call",
      .title = "A warm call: `add` takes two ints, and `saxpy` is a launch over 67 items.",
      .unit = "us",
  });
  for (const std::string_view name : {"cpu", "cuda"}) {
    const absl::StatusOr<std::shared_ptr<Device>> device = OpenDevice(name);
    if (absl::IsUnavailable(device.status())) continue;
    SUNDA_RETURN_IF_ERROR(device.status());
    table.columns.push_back(name);
    suite.report().Measure(table, "add", name,
                           [=, &suite] { return PlainCall(suite.java(), *device); });
    suite.report().Measure(table, "saxpy", name,
                           [=, &suite] { return TinyLaunch(suite, *device); });
  }
  return absl::OkStatus();
}

}  // namespace sunda::bench
