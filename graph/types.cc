#include "graph/types.h"

#include <array>
#include <string>
#include <string_view>

namespace sunda {

std::string_view NameOf(Type type) {
  static const auto* const names = [] {
    constexpr std::string_view kElements[] = {"void", "bool", "i32", "i64", "f32",
                                              "f64",  "ref",  "i8",  "i16"};
    auto* all = new std::array<std::string, UINT8_MAX + 1>;
    for (const std::string_view& name : kElements) {
      for (int lanes = 1; lanes <= kMaxLanes; lanes *= 2) {
        std::string& entry =
            (*all)[static_cast<uint8_t>(VectorOf(static_cast<Type>(&name - kElements), lanes))];
        if (entry.empty())
          entry = std::string(name) + (lanes > 1 ? "x" + std::to_string(lanes) : "");
      }
    }
    return all;
  }();
  return (*names)[static_cast<uint8_t>(type)];
}

std::string_view NameOf(Kind kind) {
  constexpr std::string_view kNames[] = {"void", "boolean", "i8",  "u8",  "i16", "u16",
                                         "i32",  "i64",     "f32", "f64", "ref"};
  return kNames[static_cast<int>(kind)];
}

}  // namespace sunda
