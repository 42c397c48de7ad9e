// A short vector as a set that keeps its order.

#ifndef SUNDA_BASE_ADD_ONCE_H_
#define SUNDA_BASE_ADD_ONCE_H_

#include <algorithm>
#include <type_traits>
#include <vector>

namespace sunda {

// Returns whether the item is new.
template <typename T>
bool AddOnce(std::vector<T>& list, const std::type_identity_t<T>& item) {
  if (std::ranges::find(list, item) != list.end()) return false;
  list.push_back(item);
  return true;
}

}  // namespace sunda

#endif  // SUNDA_BASE_ADD_ONCE_H_
