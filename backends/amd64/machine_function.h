// A function of x86 instructions over virtual registers, and the means to write one.
//
// A register's type gives its bank, whatever it holds: a general one is an i64, a mask register is
// a condition, and a vector one is 16, 32 or 64 lanes of i8. The upper half of a general register
// is zero beside a 32-bit value that is not negative, and undefined beside any other. So is
// whatever lies beyond a value's lanes in the other banks. A general constant is an immediate, and
// the value of any other indexes the pool.
//
// An instruction with a kind is an access, and has the operands of the LIR's. In a load, in[2] is
// the op's first input, if it has two.

#ifndef SUNDA_BACKENDS_AMD64_MACHINE_FUNCTION_H_
#define SUNDA_BACKENDS_AMD64_MACHINE_FUNCTION_H_

#include <array>
#include <cstdint>
#include <initializer_list>
#include <map>
#include <optional>
#include <vector>

#include "backends/amd64/level.h"
#include "backends/amd64/machine_ops.h"
#include "lir/function_writer.h"
#include "lir/lir.h"

namespace sunda::amd64 {

using lir::kNoReg;
using lir::Reg;

enum class Bank : uint8_t { kGeneral, kVector, kMask, kNone };

constexpr Bank BankOf(const lir::Register& reg) {
  return reg.type == Type::kI64  ? Bank::kGeneral
         : reg.type == Type::kI8 ? Bank::kVector
                                 : Bank::kMask;
}

inline constexpr int kBlockBytes = 16;  // The least vector. Most shuffles stay within such blocks.
inline constexpr int kMaxVectorBytes = 64;

using VectorBits = std::array<uint64_t, kMaxVectorBytes / 8>;

// `value_of` is asked for each element that fits in `bytes`.
template <typename ValueOf>
VectorBits EachElement(int element, int bytes, ValueOf value_of) {
  VectorBits bits{};
  for (int at = 0; at < bytes; at += element) {
    const auto value = static_cast<uint64_t>(value_of(at / element));
    bits[at / 8] |= (value & UINT64_MAX >> (64 - 8 * element)) << 8 * (at % 8);
  }
  return bits;
}

// Stack space for what can only be done one lane at a time: three arrays with an entry for each
// lane. The ops for each lane find their indices, values and, if they have no base, bases there.
struct LaneBuffer {
  static constexpr int32_t kIndices = 0;
  static constexpr int32_t kValues = 8 * kMaxLanes;
  static constexpr int32_t kBases = 16 * kMaxLanes;
  static constexpr int32_t kBytes = 24 * kMaxLanes;
};

struct MachineFunction {
  const InstructionSet& set;
  lir::Function function;
  std::vector<VectorBits> pool;     // Only InstructionSet::vector_bytes of each count.
  std::vector<int32_t> poll_costs;  // What each Poll, in order, takes off Poller::countdown.

  bool IsZeroVector(Reg reg) const {
    const lir::Register& info = function.registers[reg];
    return info.is_constant && BankOf(info) == Bank::kVector &&
           pool[info.value.bits] == VectorBits{};
  }
};

struct Address {
  Reg base = kNoReg;  // The LaneBuffer, if absent.
  Reg index = kNoReg;
  Kind kind = Kind::kU8;  // Scales the index.
  int32_t displacement = 0;

  Address operator+(int32_t bytes) const { return {base, index, kind, displacement + bytes}; }
};

class MachineWriter : public lir::FunctionWriter {
 public:
  explicit MachineWriter(MachineFunction& machine)
      : FunctionWriter(machine.function), machine_(machine) {}

  const MachineFunction& machine() const { return machine_; }
  // `bytes` matters only to a vector register.
  Reg NewRegister(Bank bank, int bytes = 0);

  Reg Immediate(int64_t value) { return Constant(Type::kI64, value); }
  Reg Pooled(const VectorBits& bits);
  // The value in every element of that size.
  Reg Splat(uint64_t value, int element);
  Reg MaskConstant(uint64_t lane_bits);
  // The first long of a vector, if that is a constant.
  std::optional<int64_t> LongIn(Reg vector);

  // Each gives a new register of the bank `result`, and first loads any constant that x86 cannot
  // take.
  Reg Emit(Bank result, MachineOp op, std::initializer_list<Reg> inputs, int32_t immediate = 0);
  Reg Load(Bank result, MachineOp op, const Address& address, Reg mask = kNoReg,
           Reg first = kNoReg);
  void Store(MachineOp op, const Address& address, Reg value, Reg mask = kNoReg);
  // An atomic one, which gives the old value.
  Reg Update(MachineOp op, const Address& address, Reg value, Reg expected = kNoReg);

  // For the back edge to `header`. It changes the flags.
  void Poll(lir::BlockId header);

  Reg InRegister(Reg reg, int bytes = 0);
  // Drops the instructions whose results nothing reads.
  void RemoveDeadCode();

 private:
  bool TakesConstant(MachineOp op, Reg constant);
  Reg AppendWithResult(lir::Instruction instruction, Bank result, int bytes);

  MachineFunction& machine_;
  std::map<VectorBits, Reg> pooled_;
};

}  // namespace sunda::amd64

#endif  // SUNDA_BACKENDS_AMD64_MACHINE_FUNCTION_H_
