// The arguments of a kernel of objects.sir, in a host of their own.

#ifndef SUNDA_RUNTIME_TESTS_WORLD_H_
#define SUNDA_RUNTIME_TESTS_WORLD_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "runtime/tests/harness.h"

namespace sunda {

class World {
 public:
  // `setup` is one of the make_ functions.
  World(TestProgram& program, const char* setup, int items, size_t max_copied_bytes = 64);

  void Interpret(const char* kernel);
  Outcome Launch(ExternalMethod& method);
  Value In(int index) { return host.LoadReference(arguments[0], index); }

  // All that the arguments and the static fields lead to, with objects numbered as they are met.
  std::vector<uint64_t> Describe();

  StrictHost host;
  std::vector<Value> arguments;

 private:
  TestProgram& program_;
  int items_;
};

}  // namespace sunda

#endif  // SUNDA_RUNTIME_TESTS_WORLD_H_
