// Every instruction that the simulator knows, keyed by its whole spelling ("mul.wide.s32"), so that
// an unknown modifier or an illegal type is rejected by not being there. Control flow is the
// decoder's business.
//
// Most instructions are defined by a lambda on one lane's values, whose C++ signature gives the
// operands' PTX types.

#ifndef SUNDA_SIMULATORS_CUDA_INSTRUCTIONS_INSTRUCTION_SET_H_
#define SUNDA_SIMULATORS_CUDA_INSTRUCTIONS_INSTRUCTION_SET_H_

#include <cmath>
#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "simulators/cuda/instructions/type.h"
#include "simulators/cuda/machine/module.h"
#include "simulators/cuda/machine/warp.h"

namespace sunda::cuda_sim {

enum class Syntax : uint8_t {
  kPlain,    // d, a, b...
  kConvert,  // d, a: the registers may be wider than the types, and a may be special.
  kMove,     // d, a: a may be special or a variable, and either may be a pair in braces.
  kLoad,     // d, [address]
  kStore,    // [address], a
  kAtomic,   // d, [address], b...
};

struct Form {
  Handler handler;
  std::vector<Type> operands;  // In the order written, leaving out the address.
  Syntax syntax = Syntax::kPlain;
  Space space = Space::kGeneric;
};

class InstructionSet {
 public:
  // Null if there is no such instruction.
  static const Form* Find(std::string_view spelling);

  void Add(std::string spelling, Form form);

  // Defines `stem` followed by the names of `Types`, as `Operation` applied to each lane.
  template <typename... Types, typename Operation>
  void Define(std::string_view stem, Operation /*operation*/, Syntax syntax = Syntax::kPlain) {
    Add(Spell(stem, {TypeOf<Types>()...}), FormOf<Operation>(&Operation::operator(), syntax));
  }

  static std::string Spell(std::string_view stem, std::initializer_list<Type> types);

 private:
  template <typename Operation, typename Result, typename... Sources>
  static Form FormOf(Result (Operation::* /*call*/)(Sources...) const, Syntax syntax) {
    const Handler handler = [](const Instruction& instruction, Warp& warp, Mask mask) {
      [&]<size_t... kIndex>(std::index_sequence<kIndex...>) {
        Lanes& result = warp.registers[instruction.operands[0]];
        const std::array sources = {&warp.registers[instruction.operands[kIndex + 1]]...};
        ForEachLane(mask, [&](int lane) {
          result[lane] = ToBits(Operation{}(FromBits<Sources>((*sources[kIndex])[lane])...));
        });
      }(std::index_sequence_for<Sources...>{});
      return true;
    };
    return {handler, {TypeOf<Result>(), TypeOf<Sources>()...}, syntax};
  }

  std::unordered_map<std::string, Form> forms_;
};

template <typename... Types, typename Body>
void ForEachType(Body body) {
  (body.template operator()<Types>(), ...);
}

template <typename T>
inline constexpr uint32_t kBitWidth = 8 * sizeof(T);

// Single-precision instructions return one NaN, whatever went in. Double precision keeps payloads.
inline float Canonical(float value) {
  return std::isnan(value) ? FromBits<float>(0x7fffffff) : value;
}
inline double Canonical(double value) { return value; }

void DefineIntegerInstructions(InstructionSet& set);
void DefineBitInstructions(InstructionSet& set);
void DefineFloatInstructions(InstructionSet& set);
void DefineComparisons(InstructionSet& set);
void DefineConversions(InstructionSet& set);
void DefineMemoryInstructions(InstructionSet& set);

// The forms of mov with a pair in braces, which no source text can spell.
inline constexpr std::string_view kPack = "mov pack";
inline constexpr std::string_view kUnpack = "mov unpack";

// ld.param of a kernel's parameter.
inline constexpr std::string_view kKernelPrefix = "kernel ";

}  // namespace sunda::cuda_sim

#endif  // SUNDA_SIMULATORS_CUDA_INSTRUCTIONS_INSTRUCTION_SET_H_
