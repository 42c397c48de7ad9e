// Joins the steps of a pipeline into one kernel, or into one reduction.
//
// An item has a value, which is at first its index. Each step is a call. It takes its own arguments
// of the launch, and then, as far as it has parameters left, the value and the index. A step that
// gives a boolean drops the item unless that is true; any other result is the new value. So
//
//   Arrays.stream(a).filter(p).forEach(f)   is   v = element(a, 0, i); if (p.test(v)) f.accept(v);
//
// The functions are arguments, whose classes the compiler takes from its sample launch.

#ifndef SUNDA_JAVA_OFFLOAD_JNI_FUSED_KERNEL_H_
#define SUNDA_JAVA_OFFLOAD_JNI_FUSED_KERNEL_H_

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
  kBuffer,      // The last step stores them in arrays that nobody else sees.
  kOperator,    // (value). The last step is the operator, and is not applied to each item.
  kCount,       // (i32 count)
  kIntegerSum,  // (i32 count, i64 sum)
  kDoubleSum,   // (i32 count, f64 sum, f64 its rounding error)
};

// The client's program, and the kernel.
class FusedKernel final : public ForwardingProgram {
 public:
  FusedKernel(Program& client, std::vector<Step> steps, Fold fold);

  // It has one dimension, and a body unless this is a reduction.
  const Method& method() const { return method_; }
  bool is_reduction() const { return fold_ != Fold::kNone && fold_ != Fold::kBuffer; }
  // How many of the launch's last arguments are LaunchOptions::work_arrays.
  size_t buffer_count() const { return fold_ == Fold::kBuffer ? steps_.back().argument_count : 0; }

  // Of a reduction. The result refers to this.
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

// Whether the method is seen to be one op on its last two parameters, whose result neither the
// order nor the grouping of a reduction's values can change.
bool IsOrderFree(Program& program, const Method& method);

}  // namespace sunda::offload

#endif  // SUNDA_JAVA_OFFLOAD_JNI_FUSED_KERNEL_H_
