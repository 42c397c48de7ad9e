#ifndef SUNDA_SUNDA_TESTS_SUPPORT_H_
#define SUNDA_SUNDA_TESTS_SUPPORT_H_

#include <gtest/gtest.h>

#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "sunda/sunda.h"
#include "tests/selected_device.h"

namespace sunda {

// hsa-sim runs a C compiler for each kernel, and is left to the example language's test.
inline std::vector<std::shared_ptr<Device>> TestDevices() {
  if (SelectedDevice() != nullptr) return {OpenDevice(SelectedDevice()).value()};
  return {OpenDevice("interp").value(), OpenDevice("cpu").value(), OpenDevice("cuda-sim").value()};
}

using Write = std::function<void(FunctionBuilder&)>;

// A function "f" at test.lang:1. One without a result returns after `write`.
inline const Function& Define(Module& module, std::vector<ValueType> parameters, ValueType result,
                              const Write& write) {
  const Function& function = module.Declare("f", std::move(parameters), result, {"test.lang", 1});
  FunctionBuilder b(function);
  write(b);
  if (result == kVoid) b.Return();
  EXPECT_EQ(b.Finish(), absl::OkStatus());
  return function;
}

inline const Options kVerified = {.verify = true};

template <typename Signature>
Callable<Signature> Install(const Function& function, const std::shared_ptr<Device>& device,
                            const Options& options = kVerified) {
  return Callable<Signature>::Install(function, device, options).value();
}

inline std::string MessageOf(const absl::Status& status) { return std::string(status.message()); }

}  // namespace sunda

#endif  // SUNDA_SUNDA_TESTS_SUPPORT_H_
