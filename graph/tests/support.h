// What tests of arithmetic share: awkward values, and a way to run graphs that only compute.

#ifndef SUNDA_GRAPH_TESTS_SUPPORT_H_
#define SUNDA_GRAPH_TESTS_SUPPORT_H_

#include <iterator>
#include <random>
#include <span>
#include <string>
#include <vector>

#include "graph/graph.h"
#include "graph/schedule.h"

namespace sunda {

using Random = std::mt19937_64;

// Zeros, limits, powers of two and their neighbours, subnormals, infinities and NaN.
std::vector<Value> EdgeValues(Type type);

// An edge value, a small number or random bits.
Value RandomValue(Type type, Random& random);

// Equal bits, or both NaN.
bool SameValue(Type type, Value a, Value b);

std::string Show(Type type, Value value);

// A file of test data, which must not be missing or empty.
std::string ReadData(const std::string& path);

// An op at one choice of types.
struct Overload {
  Op op;
  Type result;
  std::vector<Type> inputs;
};

// Every way to apply an op that has `trait` to conditions and numbers.
std::vector<Overload> OverloadsWith(Trait trait);

template <typename Items>
auto Pick(const Items& items, Random& random) {
  return std::data(items)[random() % std::size(items)];
}

// Runs a graph of arithmetic and control. Unlike the interpreter it takes folded graphs too, and
// shows every node's value.
class PureRunner {
 public:
  explicit PureRunner(const StructuredGraph& graph)
      : graph_(graph), schedule_(graph), values_(graph.node_count()) {}

  Value Run(std::span<const Value> arguments);
  // As the last run left it.
  Value value(NodeId id) const { return values_[id]; }

 private:
  void RunBlock(BlockId block, std::span<const Value> arguments);

  const StructuredGraph& graph_;
  Schedule schedule_;
  std::vector<Value> values_;
};

}  // namespace sunda

#endif  // SUNDA_GRAPH_TESTS_SUPPORT_H_
