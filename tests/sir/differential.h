// Holds a device to what the interpreter does with the same items, one at a time and in order.
// The items must not depend on one another.

#ifndef SUNDA_TESTS_SIR_DIFFERENTIAL_H_
#define SUNDA_TESTS_SIR_DIFFERENTIAL_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "runtime/external_method.h"
#include "runtime/plain_host.h"
#include "tests/sir/invocation.h"

namespace sunda {

// Every device that this machine has, the simulators included; or else the SelectedDevice.
std::vector<std::shared_ptr<Device>> OpenAllDevices();

// An invocation's arguments in memory. Each array ends at a page that cannot be touched.
class LiveArguments {
 public:
  explicit LiveArguments(const Invocation& invocation);
  ~LiveArguments();

  PlainHost& host() { return host_; }
  const std::vector<Value>& values() const { return values_; }
  // By argument; empty for one that brings no array of its own.
  std::vector<Elements> ReadArrays();

 private:
  const Invocation& invocation_;
  PlainHost host_;
  std::vector<Value> values_;
  std::vector<std::span<std::byte>> mappings_;
};

struct Observation {
  Value result;
  std::optional<PlainException> exception;
  std::vector<Elements> arrays;
  uint64_t host_items = 0;
};

absl::StatusOr<Observation> Observe(ExternalMethod& method, const Invocation& invocation);

class Reference {
 public:
  Reference(Program& program, const Invocation& invocation);

  // As the first item to throw leaves things, or the last item.
  const Observation& expected() const { return expected_; }
  // The first thing that the launch contract does not allow; empty if there is none.
  std::string Objection(const Observation& actual) const;

 private:
  struct Write {
    size_t argument;
    size_t index;
    Value value;
  };

  bool Shows(const std::vector<Elements>& arrays, const Write& write) const;

  const Method& method_;
  Observation expected_;
  std::vector<std::vector<Write>> later_items_;  // What each changes, if it runs after a throw.
};

}  // namespace sunda

#endif  // SUNDA_TESTS_SIR_DIFFERENTIAL_H_
