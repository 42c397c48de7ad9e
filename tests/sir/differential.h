// Holds a device to what the interpreter does with the same items, one at a time and in order.
// The items must not depend on one another, though they may add to one counter.

#ifndef SUNDA_TESTS_SIR_DIFFERENTIAL_H_
#define SUNDA_TESTS_SIR_DIFFERENTIAL_H_

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "graph/profile.h"
#include "runtime/external_method.h"
#include "runtime/interpreter/interpreter.h"
#include "runtime/plain_host.h"
#include "tests/sir/heap_image.h"
#include "tests/sir/invocation.h"

namespace sunda::sir {

// Any device, or `graph` or `graph-avx2`: those execute the last graph of a compilation for AVX-512
// or for AVX2, on any machine.
absl::StatusOr<std::shared_ptr<Device>> OpenTestDevice(std::string_view name);
// All of those that this machine has, the simulators included; or else the SelectedDevice.
std::vector<std::shared_ptr<Device>> OpenAllDevices();

// An invocation's arguments in memory. Each array that it spells out ends at a page that cannot be
// touched.
class LiveArguments {
 public:
  LiveArguments(TextProgram& program, const Invocation& invocation,
                std::unique_ptr<PlainHost> host = std::make_unique<PlainHost>());
  ~LiveArguments();

  PlainHost& host() { return *host_; }
  const std::vector<Value>& values() const { return values_; }
  HeapImage ReadHeap(Value result = {}) { return camera_->Take(result); }
  Completion Interpret(int item);

 private:
  Value Make(const Argument& argument, Kind element);

  const Invocation& invocation_;
  std::unique_ptr<PlainHost> host_;
  Interpreter interpreter_;
  std::vector<Value> values_;
  std::vector<std::span<std::byte>> mappings_;
  std::map<uint64_t, std::byte*> elements_;  // By array.
  std::optional<HeapCamera> camera_;
};

struct Observation {
  std::optional<PlainException> exception;
  HeapImage heap;
  Outcome outcome;  // Its handles are gone.
};

// An invocation's method on a device. It keeps its variants from one invocation to the next.
class Installed {
 public:
  Installed(TextProgram& program, const Invocation& invocation, std::shared_ptr<Device> device,
            const Settings& settings);

  absl::StatusOr<Observation> Observe(const Invocation& invocation);
  const ExternalMethod& method() const { return *method_; }
  // Of the latest compilation.
  uint32_t forced_exit_count() const;

 private:
  TextProgram& program_;
  const LaunchOptions options_;
  Profile profile_;
  std::unique_ptr<ExternalMethod> method_;
};

class Reference {
 public:
  Reference(TextProgram& program, const Invocation& invocation);

  // As the first item to throw leaves things, or the last item.
  const Observation& expected() const { return expected_; }
  // The first thing that the launch contract does not allow; empty if there is none.
  std::string Objection(const absl::StatusOr<Observation>& actual) const;

 private:
  using Place = std::pair<std::string, size_t>;  // An object's label, and one of its cells.

  // What an item does, if it runs after another has thrown.
  struct Effects {
    std::vector<std::pair<Place, HeapImage::Cell>> writes;
    std::map<std::string, HeapImage::Object> new_objects;
  };

  void NoteLaterItem(const HeapImage& before, const HeapImage& after);
  // A counter that several of them add to depends on which have run, and is not compared.
  bool IsContended(const Place& place) const;

  Observation expected_;
  std::vector<Effects> later_items_;
  std::map<Place, int> later_writers_;
};

// For an invocation that went wrong on a device with that target: a sentence that names the first
// phase whose graph does not agree with `reference`, or says that all do.
std::string BlamePhase(TextProgram& program, const Invocation& invocation, const Settings& settings,
                       const Target& target, const Reference& reference);

}  // namespace sunda::sir

#endif  // SUNDA_TESTS_SIR_DIFFERENTIAL_H_
