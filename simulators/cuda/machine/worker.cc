#include "simulators/cuda/machine/worker.h"

#include <algorithm>
#include <bit>

#include "simulators/cuda/machine/text.h"

namespace sunda::cuda_sim {
namespace {

constexpr uint64_t kFrameAlignment = 16;

Dim3 IndexOf(uint64_t number, const Dim3& size) {
  return {static_cast<uint32_t>(number % size[0]),
          static_cast<uint32_t>(number / size[0] % size[1]),
          static_cast<uint32_t>(number / size[0] / size[1])};
}

std::string Describe(const Dim3& index) {
  return Concat("(", index[0], ",", index[1], ",", index[2], ")");
}

}  // namespace

Worker::Worker(const Launch& launch, const DeviceMemory& memory)
    : launch_(launch),
      thread_indices_(AlignUp(Volume(launch.block), kWarpSize) / kWarpSize),
      warp_{.parameters = launch.parameters.data(), .global = MemoryView(memory)} {
  for (uint64_t thread = 0; thread < Volume(launch.block); ++thread) {
    const Dim3 index = IndexOf(thread, launch.block);
    for (int axis = 0; axis < 3; ++axis) {
      thread_indices_[thread / kWarpSize][axis][thread % kWarpSize] = index[axis];
    }
  }
  warp_.records_writes = launch.kernel->reads_noncoherently || !launch.kernel->calls.empty();
  frames_.reserve(kMaxCallDepth);  // A call must not move its caller's frame.
}

bool Worker::RunBlock(uint64_t block_number) {
  block_index_ = IndexOf(block_number, launch_.grid);
  for (warp_number_ = 0; warp_number_ < thread_indices_.size(); ++warp_number_) {
    const uint64_t remaining = Volume(launch_.block) - warp_number_ * kWarpSize;
    if (!RunWarp(remaining >= kWarpSize ? kAllLanes : (Mask{1} << remaining) - 1)) return false;
  }
  return true;
}

bool Worker::RunWarp(Mask lanes) {
  if (!Enter(*launch_.kernel, nullptr, lanes)) return false;
  while (depth_ > 0) {
    Frame& frame = frames_[depth_ - 1];
    if (frame.paths.empty()) {
      Leave();
    } else if (!RunPath(frame)) {
      return false;
    }
  }
  return true;
}

void Worker::Frame::Park(Path path) {
  if (path.lanes == 0) return;
  const auto place = std::ranges::find_if(paths, [&](Path other) { return other.pc <= path.pc; });
  if (place != paths.end() && place->pc == path.pc) {
    place->lanes |= path.lanes;
  } else {
    paths.insert(place, path);
  }
}

Mask Worker::Enabled(const Instruction& instruction, Mask lanes) const {
  if (instruction.guard == Guard::kAlways) return lanes;
  const Lanes& predicate = warp_.registers[instruction.predicate];
  Mask holds = 0;
  ForEachLane(lanes, [&](int lane) { holds |= static_cast<Mask>(predicate[lane] & 1) << lane; });
  return instruction.guard == Guard::kIfTrue ? holds : lanes & ~holds;
}

// Runs the hindmost path until it splits, calls, returns or catches up with another.
bool Worker::RunPath(Frame& frame) {
  auto [pc, lanes] = frame.paths.back();
  frame.paths.pop_back();
  const uint32_t next_path = frame.paths.empty() ? UINT32_MAX : frame.paths.back().pc;
  const Instruction* code = frame.function->code.data();
  warp_.registers = frame.registers.data();
  warp_.local_bytes = frame.address + frame.function->frame_bytes;

  while (pc < next_path) {
    const Instruction& instruction = code[pc++];
    const Mask enabled = Enabled(instruction, lanes);
    if (enabled == 0) continue;
    switch (instruction.flow) {
      case Flow::kNext:
        if (!instruction.handler(instruction, warp_, enabled)) return LocateFault(instruction);
        break;
      case Flow::kBranch:
        if (enabled == lanes) {
          pc = instruction.target;
          break;
        }
        frame.Park({instruction.target, enabled});
        [[fallthrough]];
      case Flow::kReturn: frame.Park({pc, lanes & ~enabled}); return true;
      case Flow::kCall: {
        frame.Park({pc, lanes});
        const Call& call = frame.function->calls[instruction.target];
        return Enter(*call.callee, &call, enabled) || LocateFault(instruction);
      }
    }
  }
  frame.Park({pc, lanes});
  return true;
}

bool Worker::Enter(const Function& function, const Call* call, Mask lanes) {
  const uint64_t address = depth_ == 0 ? 0 : AlignUp(warp_.local_bytes, kFrameAlignment);
  const uint64_t end = address + function.frame_bytes;
  if (depth_ == kMaxCallDepth || end > kMaxLocalBytes) {
    return warp_.Fail(CUDA_ERROR_ILLEGAL_ADDRESS, std::countr_zero(lanes), "stack overflow");
  }
  if (end > warp_.local[0].size()) {
    for (std::vector<uint8_t>& bytes : warp_.local) bytes.resize(end);
  }
  if (depth_ == frames_.size()) frames_.emplace_back();
  Frame& frame = frames_[depth_++];
  if (frame.function != &function) {
    frame.function = &function;
    Lanes garbage;
    garbage.fill(Scramble(uint64_t{0}));
    frame.registers.assign(function.slot_count, garbage);
    for (const auto& [slot, bits] : function.constants) frame.registers[slot].fill(bits);
  }
  frame.address = address;
  frame.call = call;
  frame.callers = lanes;
  frame.paths.push_back({0, lanes});
  SetSpecialRegisters(frame);
  if (call != nullptr) {
    CopyVariables(call->arguments.parameters, frames_[depth_ - 2], function.signature.parameters,
                  frame, lanes);
  }
  return true;
}

void Worker::Leave() {
  const Frame& frame = frames_[--depth_];
  if (frame.call == nullptr) return;
  CopyVariables(frame.function->signature.results, frame, frame.call->arguments.results,
                frames_[depth_ - 1], frame.callers);
}

void Worker::SetSpecialRegisters(Frame& frame) const {
  for (const auto& [slot, kind, axis] : frame.function->special_registers) {
    Lanes& lanes = frame.registers[slot];
    switch (kind) {
      case SpecialRegister::kThreadIndex: lanes = thread_indices_[warp_number_][axis]; break;
      case SpecialRegister::kBlockSize: lanes.fill(launch_.block[axis]); break;
      case SpecialRegister::kBlockIndex: lanes.fill(block_index_[axis]); break;
      case SpecialRegister::kGridSize: lanes.fill(launch_.grid[axis]); break;
      case SpecialRegister::kFrameAddress: lanes.fill(frame.address); break;
    }
  }
}

void Worker::CopyVariables(std::span<const Variable> from, const Frame& from_frame,
                           std::span<const Variable> to, const Frame& to_frame, Mask lanes) {
  for (size_t i = 0; i < from.size(); ++i) {
    ForEachLane(lanes, [&](int lane) {
      uint8_t* local = warp_.local[lane].data();
      std::copy_n(local + from_frame.address + from[i].offset, from[i].size,
                  local + to_frame.address + to[i].offset);
    });
  }
}

bool Worker::LocateFault(const Instruction& instruction) {
  Fault& fault = warp_.fault;
  const Dim3 thread = IndexOf(warp_number_ * kWarpSize + fault.lane, launch_.block);
  fault.message = Concat("PTX line ", instruction.line, ", block ", Describe(block_index_),
                         ", thread ", Describe(thread), ": ", fault.message);
  return false;
}

}  // namespace sunda::cuda_sim
