// setp. On floats the plain comparisons, `ne` included, are false if either side is NaN, and those
// that end in `u` are true.

#include <cmath>

#include "simulators/cuda/instructions/instruction_set.h"

namespace sunda::cuda_sim {

void DefineComparisons(InstructionSet& set) {
  ForEachType<B16, B32, B64>([&]<typename T> {
    set.Define<T>("setp.eq", [](T a, T b) { return a == b; });
    set.Define<T>("setp.ne", [](T a, T b) { return a != b; });
  });
  ForEachType<int16_t, int32_t, int64_t, uint16_t, uint32_t, uint64_t, float, double>(
      [&]<typename T> {
        set.Define<T>("setp.eq", [](T a, T b) { return a == b; });
        set.Define<T>("setp.ne", [](T a, T b) { return a < b || a > b; });
        set.Define<T>("setp.lt", [](T a, T b) { return a < b; });
        set.Define<T>("setp.le", [](T a, T b) { return a <= b; });
        set.Define<T>("setp.gt", [](T a, T b) { return a > b; });
        set.Define<T>("setp.ge", [](T a, T b) { return a >= b; });
      });
  ForEachType<uint16_t, uint32_t, uint64_t>([&]<typename T> {
    set.Define<T>("setp.lo", [](T a, T b) { return a < b; });
    set.Define<T>("setp.ls", [](T a, T b) { return a <= b; });
    set.Define<T>("setp.hi", [](T a, T b) { return a > b; });
    set.Define<T>("setp.hs", [](T a, T b) { return a >= b; });
  });
  ForEachType<float, double>([&]<typename T> {
    set.Define<T>("setp.equ", [](T a, T b) { return !std::islessgreater(a, b); });
    set.Define<T>("setp.neu", [](T a, T b) { return a != b; });
    set.Define<T>("setp.ltu", [](T a, T b) { return !(a >= b); });
    set.Define<T>("setp.leu", [](T a, T b) { return !(a > b); });
    set.Define<T>("setp.gtu", [](T a, T b) { return !(a <= b); });
    set.Define<T>("setp.geu", [](T a, T b) { return !(a < b); });
    set.Define<T>("setp.num", [](T a, T b) { return !std::isunordered(a, b); });
    set.Define<T>("setp.nan", [](T a, T b) { return std::isunordered(a, b); });
  });
}

}  // namespace sunda::cuda_sim
