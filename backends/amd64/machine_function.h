// A function of x86 instructions over virtual registers, and the means to write one.
//
// A register has the type kI64 if it is a general one and kF64 if it is a vector one, whatever it
// holds. The upper half of a general register is zero beside a 32-bit value that is not negative,
// and undefined beside any other. A general constant is an immediate, and a vector constant's value
// indexes the pool.

#ifndef SUNDA_BACKENDS_AMD64_MACHINE_FUNCTION_H_
#define SUNDA_BACKENDS_AMD64_MACHINE_FUNCTION_H_

#include <array>
#include <cstdint>
#include <initializer_list>
#include <map>
#include <optional>
#include <vector>

#include "backends/amd64/machine_ops.h"
#include "lir/function_writer.h"
#include "lir/lir.h"

namespace sunda::amd64 {

using lir::kNoReg;
using lir::Reg;

inline constexpr Type kGeneral = Type::kI64;
inline constexpr Type kVector = Type::kF64;
inline constexpr int kVectorBytes = 32;
inline constexpr int kHalfBytes = kVectorBytes / 2;
inline constexpr int kMaxLanes = 32;

using VectorBits = std::array<int32_t, 8>;

// Stack space for what AVX2 can only do one lane at a time: three arrays with an entry for each
// lane. The ops for each lane find their indices, values and, if they have no base, bases there.
struct ScratchArea {
  static constexpr int32_t kIndices = 0;
  static constexpr int32_t kValues = 8 * kMaxLanes;
  static constexpr int32_t kBases = 16 * kMaxLanes;
  static constexpr int32_t kBytes = 24 * kMaxLanes;
};

struct MachineFunction {
  lir::Function function;
  std::vector<VectorBits> pool;
  std::vector<int32_t> poll_costs;  // What each Poll, in order, takes off Poller::countdown.
};

struct Address {
  Reg base = kNoReg;  // The scratch area, if absent.
  Reg index = kNoReg;
  Kind kind = Kind::kU8;  // Scales the index.
  int32_t displacement = 0;

  Address operator+(int32_t bytes) const { return {base, index, kind, displacement + bytes}; }
};

class MachineWriter : public lir::FunctionWriter {
 public:
  explicit MachineWriter(MachineFunction& machine)
      : FunctionWriter(machine.function), pool_(machine.pool), poll_costs_(machine.poll_costs) {}

  Reg Immediate(int64_t value) { return Constant(kGeneral, value); }
  Reg Pooled(const VectorBits& bits);
  // The value in every lane of that width.
  Reg Splat(uint64_t value, bool is_64_bit);
  // The first long of a vector, if that is a constant.
  std::optional<int64_t> LongIn(Reg vector);

  // Each gives a new register of the class `result`, and first loads any constant that x86 cannot
  // take.
  Reg Emit(Type result, MachineOp op, std::initializer_list<Reg> inputs, int32_t immediate = 0);
  Reg Load(Type result, MachineOp op, const Address& address, Reg mask = kNoReg);
  void Store(MachineOp op, const Address& address, Reg value, Reg mask = kNoReg);
  // An atomic one, which gives the old value.
  Reg Update(MachineOp op, const Address& address, Reg value, Reg expected = kNoReg);

  // For the back edge to `header`. It changes the flags.
  void Poll(lir::BlockId header);

  Reg InRegister(Reg reg);
  // Drops the instructions whose results nothing reads.
  void RemoveDeadCode();

 private:
  bool TakesConstant(MachineOp op, Reg constant);

  std::vector<VectorBits>& pool_;
  std::vector<int32_t>& poll_costs_;
  std::map<VectorBits, Reg> pooled_;
};

}  // namespace sunda::amd64

#endif  // SUNDA_BACKENDS_AMD64_MACHINE_FUNCTION_H_
