// A kernel's stack frame, and how a kernel calls C from the middle of its code.
//
// The register allocator knows of no calls. Those that a kernel makes are rare and out of line, so
// they save every register that may be in use.

#ifndef SUNDA_BACKENDS_AMD64_EMIT_FRAME_H_
#define SUNDA_BACKENDS_AMD64_EMIT_FRAME_H_

#include <cstdint>

#include "backends/amd64/emit/assembler.h"
#include "backends/amd64/emit/encoder.h"
#include "backends/amd64/level.h"
#include "backends/amd64/machine_function.h"

namespace sunda::amd64 {

inline constexpr Operand kStack = Operand::General(kRsp);
inline constexpr Operand kCountdown = Operand::General(kRcx);  // See Poller.

// Offsets from the stack pointer, which is aligned to kMaxVectorBytes. The LaneBuffer comes first,
// and the caller's stack pointer follows the spill slots.
struct Frame {
  static constexpr int32_t kPoller = LaneBuffer::kBytes;
  static constexpr int32_t kSavedCountdown = kPoller + 8;
  static constexpr int32_t kSpills = kPoller + kMaxVectorBytes;
};

// Offsets from the stack pointer while registers are saved.
struct SavedRegisters {
  static constexpr int32_t kVectors = 0;
  static constexpr int32_t kMasks = 32 * kMaxVectorBytes;
  static constexpr int32_t kGenerals = kMasks + 8 * 8;
  // Past padding and the return address: where the stack pointer was in the kernel.
  static constexpr int32_t kFrame = kGenerals + 16 * 8 + kMaxVectorBytes;
};

// The routine that calls the Routine in rdx for each lane in rax, of which there is at least one.
// In the LaneBuffer a lane's arguments are its index and its base, and the result is its value.
void EmitCallsForLanes(const InstructionSet& set, Assembler& out);

// The routine that calls Poller::poll, for the site in edx. It reloads kCountdown, and returns with
// the flags of comparing that with zero.
void EmitPollRoutine(const InstructionSet& set, Assembler& out);
// Where a register or a spill slot is, in the `frame` that Poller::poll gets.
uint32_t OffsetAtPoll(const Operand& location);

}  // namespace sunda::amd64

#endif  // SUNDA_BACKENDS_AMD64_EMIT_FRAME_H_
