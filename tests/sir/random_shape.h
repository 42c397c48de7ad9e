// What the functions of one random program agree on.

#ifndef SUNDA_TESTS_SIR_RANDOM_SHAPE_H_
#define SUNDA_TESTS_SIR_RANDOM_SHAPE_H_

#include <cstdint>
#include <deque>
#include <utility>
#include <vector>

#include "abi/prologue.h"
#include "graph/symbols.h"
#include "graph/tests/support.h"

namespace sunda::sir {

inline bool Chance(int percent, Random& random) { return std::cmp_less(random() % 100, percent); }

// What a reference names. It is "own" if only one item can reach that, and only then is written
// through. Any other may name an own object too.
enum class Sort : uint8_t {
  kArgumentArray,
  kNode,     // An object of any of the classes.
  kNumbers,  // An array of one or more.
  kNodes,    // Likewise. Its nodes may be null, and are own if it is.
};

enum class Action : uint8_t {
  kAssign,
  kCompute,     // Mixes a number into the checksum.
  kCheckBound,  // Which a value just keeps within, or just does not.
  kTestTwice,
  kBranch,
  kChoose,  // Branches that only pick among values.
  kLoop,
  kCrowd,  // Keeps many values alive.
  kBreak,  // Or continue, or return.
  kCall,
  kFail,
  kLeaveDevice,
  kFollow,  // Gives a variable another object.
  kAllocate,
  kObserve,  // Mixes an object into a variable.
  kUseSubclass,
  kStoreReference,
  kStoreValue,
  kCount,  // In an object: it shows if this is done twice.
  // These are always effects.
  kStore,
  kUpdate,
  kEscape,
};

struct ObjectModel {
  struct Link {
    Field field;
    Sort sort;
    bool is_own;  // In an own node.
  };

  std::deque<Class> classes;  // Each extends one before it.
  Class numbers;
  Class nodes;
  std::vector<Sort> sorts;  // Those in use.
  bool has_nulls = false;   // If not, every link is set.
  int large_arrays = 0;     // The percentage of arrays that may not fit the memory at first.
  int old_nodes = 0;        // The percentage of own nodes that come from an argument.

  std::deque<Field> values;  // The first is an integer of every node.
  std::deque<Link> links;
  Field hits;  // Of every node. Any item may add to it, so none reads it.
  // Static. Only a plain call writes the first two, and the last is like `hits`.
  Field root;
  Field setting;
  Field total;
};

// Of a launch.
struct Sizes {
  int items() const { return extent[0] * extent[1] * extent[2]; }

  Extent extent = {1, 1, 1};
  int width = 1;
  int small = 0;
};

// The functions all have the same parameters:
//
//   self, mine, shared, owned, counters, width, height, small, scalars..., arrays..., indices...
//
// The first four are null unless there are objects: a node, an own node (but for the kernel), an
// array of nodes, and an owned array of own nodes. Any item may add to `counters`.
//
// `width` and `height` are the range's, and `small` is below 12. It shrinks in every call that may
// be recursive. The last array is owned, of integers, and a function mixes its variables into it as
// it returns.
struct ProgramShape {
  enum Parameter : uint8_t {
    kSelf,
    kMine,
    kShared,
    kOwned,
    kCounters,
    kWidth,
    kHeight,
    kSmall,
    kFirstScalar
  };
  // An index that is meant to be in bounds of a shared array is below this plus twice the items.
  static constexpr int kSharedSlack = 48;
  static constexpr int kCounterCount = 8;

  std::vector<Declared> parameters;
  std::vector<bool> is_owned;  // By parameter.
  uint32_t first_array = 0;
  uint32_t first_index = 0;
  int stride = 1;                           // Item n owns that many elements, from n * stride.
  std::vector<Action> actions;              // Each as often as it is likely.
  std::vector<const Overload*> arithmetic;  // All that it has the types for.
  std::vector<const Overload*> overloads;   // Those that it favours.
  std::vector<Type> numbers;
  int idioms = 0;  // The percentage of expressions that are in a form that the compiler looks for.
  Sizes sizes;     // Of the first launch.
  std::vector<Op> atomics;  // On elements.
  const ObjectModel* objects = nullptr;

  bool may_trap = false;
  bool may_throw = false;  // Often, and mostly to a handler.
  // It has few numbers and small launches, so that its objects, effects and exits meet more often.
  bool is_dense = false;
  // Its items mostly touch consecutive elements and stay on the device, so the CPU gives it lanes.
  bool is_regular = false;
  bool may_recurse = false;

  bool is_plain_call() const { return first_index == parameters.size(); }
};

}  // namespace sunda::sir

#endif  // SUNDA_TESTS_SIR_RANDOM_SHAPE_H_
