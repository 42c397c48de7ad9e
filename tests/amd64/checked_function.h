// Writes a block of LIR in lanes, and works out what each register and byte should hold as it goes.
// So a test can reach any op, element and number of lanes, whatever the vectorizer would choose.

#ifndef SUNDA_TESTS_AMD64_CHECKED_FUNCTION_H_
#define SUNDA_TESTS_AMD64_CHECKED_FUNCTION_H_

#include <cstdint>
#include <random>
#include <span>
#include <string>
#include <vector>

#include "backends/amd64/level.h"
#include "lir/function_writer.h"

namespace sunda {

class CheckedFunction {
 public:
  using Reg = lir::Reg;
  using Lanes = std::vector<Value>;

  // Inaccessible pages lie on both sides. Load and Store may use a quarter at either end.
  static constexpr int32_t kMemoryBytes = 1 << 17;

  CheckedFunction(int lanes, uint64_t seed);

  int Below(int bound) { return static_cast<int>(random_() % bound); }
  Type type(Reg reg) const { return function_.type(reg); }
  const Lanes& values(Reg reg) const { return values_[reg]; }

  Value RandomValue(Type type);
  Reg Input(Type type);
  Reg Input(Type type, const Lanes& values);
  Reg Constant(Type type, Value value);
  Reg Broadcast(Type type, int32_t stride = 0);
  // A register with one lane, which stands for first + n * stride.
  Reg Strided(int32_t first, int32_t stride);
  // The memory's address, plus an offset for each lane.
  Reg Bases(const Lanes& offsets);
  Reg Apply(Op op, Type type, Reg a, Reg b = lir::kNoReg, Reg c = lir::kNoReg);
  // A register that is written twice, and ends as a copy.
  Reg Variable(Reg from);
  // The operands are the LIR's. Without a base, it is the memory's address.
  Reg Load(Type type, Kind kind, Reg base, Reg index, int32_t offset, Reg mask);
  void Store(Kind kind, Reg base, Reg index, int32_t offset, Reg value, Reg mask);
  // A mask is checked by all the ops that take one.
  void Check(Reg reg);

  // Gives what went wrong, if anything, and leaves the listing of the code.
  std::string Run(amd64::Level level);
  const std::string& listing() const { return listing_; }

 private:
  Reg Define(Type type, lir::Instruction instruction, Lanes values, int lanes);
  int32_t Allocate(Kind kind);
  size_t OffsetOf(Kind kind, Reg base, Reg index, int32_t offset, int lane) const;
  void CheckScalar(lir::Opcode opcode, Type type, Reg mask, uint64_t expected);

  const int lanes_;
  std::mt19937_64 random_;
  lir::Function function_;
  lir::FunctionWriter out_{function_};
  std::vector<Lanes> values_;  // By register. An address is an offset into the memory.
  std::string before_;
  std::string after_;
  std::vector<std::pair<int32_t, Kind>> nans_;  // Where any NaN will do.
  int32_t next_free_ = kMemoryBytes / 4;
  Reg memory_;
  Reg consecutive_;
  std::string listing_;
};

}  // namespace sunda

#endif  // SUNDA_TESTS_AMD64_CHECKED_FUNCTION_H_
