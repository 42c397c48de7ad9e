#include "graph/types.h"

#include <string_view>

namespace sunda {

std::string_view NameOf(Type type) {
  constexpr std::string_view kNames[] = {"void", "bool", "i32", "i64", "f32", "f64", "ref"};
  return kNames[static_cast<int>(type)];
}

std::string_view NameOf(Kind kind) {
  constexpr std::string_view kNames[] = {"void", "boolean", "i8",  "u8",  "i16", "u16",
                                         "i32",  "i64",     "f32", "f64", "ref"};
  return kNames[static_cast<int>(kind)];
}

}  // namespace sunda
