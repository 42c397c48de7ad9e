#ifndef SUNDA_TESTS_SELECTED_DEVICE_H_
#define SUNDA_TESTS_SELECTED_DEVICE_H_

#include <cstdlib>

namespace sunda {

// The one device that a test should use in place of its usual ones, or null. The GPU bundle sets
// it.
inline const char* SelectedDevice() { return std::getenv("SUNDA_TEST_DEVICE"); }

}  // namespace sunda

#endif  // SUNDA_TESTS_SELECTED_DEVICE_H_
