// The launch prologue: what is the same for all of a launch's items, worked out once on the host.
//
// It computes the kernel's parameters, and checks everything that the kernel was compiled to
// assume: that an argument has a certain value, that two arrays do not overlap, that a guard cannot
// fail. The last is range analysis run at launch time: the stamps of the item indices, loop
// counters and whatever is computed from them follow from the actual arguments, by the compiler's
// own rules.

#ifndef SUNDA_ABI_PROLOGUE_H_
#define SUNDA_ABI_PROLOGUE_H_

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "graph/heap_view.h"
#include "graph/ops.h"
#include "graph/stamp.h"
#include "graph/types.h"

namespace sunda {

// How many items a launch has in each dimension: 1 in those that it does not use.
using Extent = std::array<int32_t, 3>;

struct Launch {
  std::span<const Value> arguments;  // Without the indices.
  Extent extent = {1, 1, 1};         // None is zero.
  HeapView* heap = nullptr;
};

// Null overlaps nothing.
bool AreDisjoint(HeapView& heap, Value array, Value other);

struct Prologue {
  // A launch-invariant node. Inputs are earlier steps.
  struct Step {
    Op op;
    Type type;
    Type operand;
    uint32_t in[3];
    uint64_t payload;
  };

  // Computes a stamp. Inputs are earlier bounds, unless said otherwise.
  struct Bound {
    enum Rule : uint8_t {
      kFixed,       // `stamp`
      kStep,        // Exactly the value of step in[0].
      kItemIndex,   // Any index in dimension in[0].
      kArithmetic,  // StampOf(op, in...), within `stamp`.
      kUnion,
      kRefine,   // in[0], given that comparing it by `op` with in[1] gave `outcome`.
      kCounter,  // Starts at in[0] and adds in[1] whenever it is within in[2].
    };

    Rule rule;
    Op op = Op::kConstant;
    Type type = Type::kVoid;
    Type operand = Type::kVoid;
    bool is_left = false;
    bool outcome = false;
    uint32_t in[3] = {0, 0, 0};
    Stamp stamp;
  };

  struct Expectation {
    uint32_t step;
    Value value;
  };

  struct Facts {
    std::vector<Expectation> expected_values;
    std::vector<std::array<uint32_t, 2>> disjoint_arrays;  // Pairs of steps.
    std::vector<uint32_t> true_bounds;                     // Conditions that are never false.
  };

  // Reused from launch to launch, so that a warm one does not allocate.
  struct Workspace {
    std::vector<Value> values;  // By step.
    std::vector<Stamp> stamps;  // By bound.
  };

  // Fills `workspace.values`, and returns whether the kernel may run this launch. It never throws,
  // and may be called from several threads with a workspace each.
  bool Run(const Launch& launch, Workspace& workspace) const;

  // After Run has accepted the launch: whether a kernel compiled for it would assume more.
  bool CouldAssumeMore(const Launch& launch, const Workspace& workspace) const;

  // Bring the workspace up to date with the steps or bounds that it does not cover yet.
  void RunSteps(const Launch& launch, Workspace& workspace) const;
  void RunBounds(const Launch& launch, Workspace& workspace) const;

  std::vector<Step> steps;
  std::vector<Bound> bounds;

  Facts assumed;
  Facts declined;  // The compiler asked for these too, but they did not hold for its sample.
};

}  // namespace sunda

#endif  // SUNDA_ABI_PROLOGUE_H_
