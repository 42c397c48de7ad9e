// Builds messages. The simulator stands where a system library would, so it links only libstdc++.

#ifndef SUNDA_SIMULATORS_CUDA_MACHINE_TEXT_H_
#define SUNDA_SIMULATORS_CUDA_MACHINE_TEXT_H_

#include <array>
#include <charconv>
#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>

namespace sunda::cuda_sim {

inline void Append(std::string& text, std::string_view piece) { text += piece; }
void Append(std::string& text, std::integral auto number) { text += std::to_string(number); }

template <typename... Pieces>
std::string Concat(const Pieces&... pieces) {
  std::string text;
  (Append(text, pieces), ...);
  return text;
}

inline std::string Hex(uint64_t number) {
  std::array<char, 16> digits{};
  return "0x" +
         std::string(digits.begin(), std::to_chars(digits.begin(), digits.end(), number, 16).ptr);
}

}  // namespace sunda::cuda_sim

#endif  // SUNDA_SIMULATORS_CUDA_MACHINE_TEXT_H_
