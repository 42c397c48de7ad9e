// The native half of Code.java: a method, fused steps or a reduction, installed on one device.
// Several threads may prepare and launch it at once.

#ifndef SUNDA_JAVA_OFFLOAD_JNI_KERNEL_H_
#define SUNDA_JAVA_OFFLOAD_JNI_KERNEL_H_

#include <atomic>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "java/offload/jni/callers.h"
#include "java/offload/jni/fused_kernel.h"
#include "java/program/java_program.h"
#include "java/vm/symbol_table.h"
#include "runtime/external_method.h"
#include "runtime/reduction.h"

namespace sunda::offload {

struct Definition {
  std::vector<Step> steps;  // Unless they are fused, just the method that is the kernel.
  bool is_fused = false;
  Fold fold = Fold::kNone;
  bool is_order_free = false;  // Of the fold's operator.
};

class JavaKernel {
 public:
  static absl::StatusOr<std::unique_ptr<JavaKernel>> Install(java::JavaProgram& program,
                                                             const Definition& definition,
                                                             const std::shared_ptr<Device>& device,
                                                             const InstallOptions& options);

  // Without the indices.
  std::span<const Declared> parameters() const { return parameters_; }
  // Of the words of an outcome.
  const std::vector<Kind>& word_kinds() const { return word_kinds_; }

  // Gives whether the kernel makes atomic updates, which other threads may be waiting to see.
  absl::StatusOr<bool> Prepare(Host& host, std::span<const Value> arguments, Extent extent,
                               const LaunchOptions& options);
  // The result of a plain call is its one word.
  absl::StatusOr<ReductionOutcome> Launch(Host& host, std::span<const Value> arguments,
                                          Extent extent, LaunchOptions options);

 private:
  JavaKernel(java::JavaProgram& program, bool hides_interpreter)
      : java_(program), callers_(program, program), hides_interpreter_(hides_interpreter) {}

  absl::Status InstallReduction(bool is_order_free, const std::shared_ptr<Device>& device,
                                const InstallOptions& options);
  void ExamineNewCode();
  absl::StatusOr<ReductionOutcome> Run(Host& host, std::span<const Value> arguments, Extent extent,
                                       const LaunchOptions& options);

  java::JavaProgram& java_;
  RecordingProgram callers_;
  const bool hides_interpreter_;  // From the program's code.
  std::unique_ptr<FusedKernel> fused_;
  std::span<const Declared> parameters_;
  std::vector<Kind> word_kinds_;
  // One of these two.
  std::unique_ptr<ExternalMethod> method_;
  std::unique_ptr<Reduction> reduction_;
  std::atomic<int> examined_compilations_ = 0;
  std::atomic<bool> synchronizes_ = false;
  std::atomic<bool> has_flag_ = false;  // As in Findings.
  // Set once the kernel's code is seen to have a call that would notice the interpreter.
  java::Lazy<std::string> caller_sensitive_call_;
};

}  // namespace sunda::offload

#endif  // SUNDA_JAVA_OFFLOAD_JNI_KERNEL_H_
