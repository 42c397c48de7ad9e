#ifndef SUNDA_TESTS_SELECTED_DEVICE_H_
#define SUNDA_TESTS_SELECTED_DEVICE_H_

#include <cstdlib>
#include <string_view>

#include "runtime/discovery.h"

namespace sunda {

// The one device that a test should use in place of its usual ones, or null. The GPU bundle sets
// it.
inline const char* SelectedDevice() { return std::getenv("SUNDA_TEST_DEVICE"); }

// Whether it would only run the same code as another device does.
inline bool IsRedundantDevice(std::string_view name) {
  return name == "cpu-avx2" && OpenDevice("cpu").value()->target()->level == amd64::Level::kAvx2;
}

}  // namespace sunda

#endif  // SUNDA_TESTS_SELECTED_DEVICE_H_
