// Devices whose kernel is a compiled graph, which runtime/graph_device/executor.h runs. A phase can
// then be tested without the machine code that follows it.
//
// All else is as on any device: the prologue, the launch heap, variants and deoptimization. A graph
// that still has objects or calls is put through `lower-objects` and `link-calls` first.

#ifndef SUNDA_RUNTIME_GRAPH_DEVICE_GRAPH_DEVICE_H_
#define SUNDA_RUNTIME_GRAPH_DEVICE_GRAPH_DEVICE_H_

#include <memory>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "compiler/compiler.h"
#include "graph/text.h"
#include "runtime/device.h"

namespace sunda {

// Runs each method's graph as it stands after that phase of its compilation for `target`, or by
// default after the last. A launch whose graph cannot run at that stage fails with
// kFailedPrecondition.
std::shared_ptr<Device> OpenGraphDevice(std::string name, const Target& target,
                                        std::optional<std::string> phase = std::nullopt);

// How to run a `compiled func`: by installing `method` on `device`.
struct CompiledFunc {
  // Nothing if `method` is an ordinary func. An error is kInvalidArgument.
  static absl::StatusOr<std::optional<CompiledFunc>> Find(TextProgram& program,
                                                          const Method& method);

  // The func NAME.source, in which an item that deoptimizes starts again. If the file has none it
  // is the compiled func itself, and the host is asked to run such an item.
  const Method* method;
  bool has_source;
  std::shared_ptr<Device> device;
};

}  // namespace sunda

#endif  // SUNDA_RUNTIME_GRAPH_DEVICE_GRAPH_DEVICE_H_
