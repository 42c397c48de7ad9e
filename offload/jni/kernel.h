// The native half of Kernel.java: a method, fused steps or a reduction, which is surveyed, then
// installed on one device, and then launched. Several threads may do each of those at once.

#ifndef SUNDA_OFFLOAD_JNI_KERNEL_H_
#define SUNDA_OFFLOAD_JNI_KERNEL_H_

#include <memory>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "embed/java/java_program.h"
#include "embed/java/symbol_table.h"
#include "offload/jni/fused_kernel.h"
#include "offload/jni/survey.h"
#include "runtime/external_method.h"
#include "runtime/reduction.h"

namespace sunda::offload {

class JavaKernel {
 public:
  JavaKernel(java::JavaProgram& program, const Method& method, InstallOptions options);
  // `function` is the class of the operator, if the fold has one.
  JavaKernel(java::JavaProgram& program, const std::vector<Step>& steps, Fold fold,
             const Class* function, InstallOptions options);

  // Without the indices.
  std::span<const Declared> parameters() const;
  // Of the words of an outcome.
  const std::vector<Kind>& word_kinds() const { return word_kinds_; }

  absl::StatusOr<Survey> TakeSurvey(Host& host, std::span<const Value> arguments, Extent extent);
  absl::Status Install(const std::shared_ptr<Device>& device, uint32_t warm_up_items);
  // The result of a plain call is its one word.
  absl::StatusOr<ReductionOutcome> Launch(Host& host, std::span<const Value> arguments,
                                          Extent extent, const LaunchOptions& options);

 private:
  struct Installed {
    std::unique_ptr<ExternalMethod> method;
    std::unique_ptr<Reduction> reduction;
  };

  Program& program() { return fused_ != nullptr ? static_cast<Program&>(*fused_) : java_; }
  const Class& ArrayClassOf(Kind element) const;

  java::JavaProgram& java_;
  const std::unique_ptr<FusedKernel> fused_;
  const Method& method_;
  const InstallOptions options_;
  std::vector<Kind> word_kinds_;
  bool has_commutative_operator_ = false;
  java::Lazy<Installed> installed_;
};

}  // namespace sunda::offload

#endif  // SUNDA_OFFLOAD_JNI_KERNEL_H_
