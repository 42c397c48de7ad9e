// Programs of any size, in the shapes that make a compiler slow.

#ifndef SUNDA_TESTS_LIMITS_SHAPES_H_
#define SUNDA_TESTS_LIMITS_SHAPES_H_

#include <span>
#include <string>
#include <string_view>

namespace sunda {

struct Shape {
  std::string_view name;
  // A `.sir` file of about that many nodes, with `kernel(data: i32[], out: i32[], once: i32, i)`.
  // It is meant for arrays of kShapeItems elements, and for `once` to be 1.
  std::string (*write)(int nodes);
};

inline constexpr int kShapeItems = 64;

std::span<const Shape> Shapes();

struct Excess {
  std::string_view name;
  std::string (*write)();
  std::string_view limit;  // What the refusal must say.
};

// Files like those above that are past a limit.
std::span<const Excess> Excesses();

}  // namespace sunda

#endif  // SUNDA_TESTS_LIMITS_SHAPES_H_
