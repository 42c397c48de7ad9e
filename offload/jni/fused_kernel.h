// Joins the steps of a pipeline into one kernel, or into one reduction.
//
// An item has a value, which is at first its index. Each step is a call. It takes its own arguments
// of the launch, and then, as far as it has parameters left, the value and the index. A step that
// gives a boolean drops the item unless that is true; any other result is the new value. So
//
//   Arrays.stream(a).filter(p).forEach(f)   is   v = element(a, 0, i); if (p.test(v)) f.accept(v);
//
// The functions are arguments, whose classes the compiler takes from its sample launch.

#ifndef SUNDA_OFFLOAD_JNI_FUSED_KERNEL_H_
#define SUNDA_OFFLOAD_JNI_FUSED_KERNEL_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "graph/graph.h"
#include "graph/program.h"
#include "runtime/forwarding_program.h"
#include "runtime/reducer.h"

namespace sunda::offload {

struct Step {
  const Method* method;
  size_t argument_count;  // The receiver included.
  bool is_virtual;
};

// What becomes of the values, and the words of the result. In the order of its twin in Recipe.java.
enum class Fold : uint8_t {
  kNone,
  kOperator,    // (value). The last step is the operator, and is not applied to each item.
  kCount,       // (i32 count)
  kIntegerSum,  // (i32 count, i64 sum)
  kDoubleSum,   // (i32 count, f64 sum, f64 its rounding error)
};

// The client's program, and the kernel.
class FusedKernel final : public ForwardingProgram {
 public:
  FusedKernel(Program& client, std::vector<Step> steps, Fold fold);

  // It has one dimension. With a fold it only does the work of an item, for a survey.
  const Method& method() const { return method_; }
  Fold fold() const { return fold_; }

  // With a fold. The result refers to this.
  Reducer AsReducer() const;

 private:
  const StructuredGraph* OwnBody(const Method& method) const override {
    return &method == &method_ ? &body_ : nullptr;
  }

  std::span<const Step> item_steps() const;
  NodeId WriteItem(ReducerWriter& out, NodeId index) const;
  Words WordsOf(Builder& b, NodeId value) const;
  Words Combine(ReducerWriter& out, const Words& x, const Words& y) const;
  StructuredGraph WriteBody() const;

  const std::vector<Step> steps_;
  const Fold fold_;
  Method method_;
  StructuredGraph body_;
};

// Whether the method is seen to be one commutative op on its last two parameters.
bool IsCommutative(Program& program, const Method& method);

}  // namespace sunda::offload

#endif  // SUNDA_OFFLOAD_JNI_FUSED_KERNEL_H_
