// The memory layouts on which compiled code and the runtime agree. Those of the launch heap are in
// abi/heap_layout.h.

#ifndef SUNDA_ABI_LAUNCH_H_
#define SUNDA_ABI_LAUNCH_H_

#include <cstddef>
#include <cstdint>

namespace sunda {

// The start of every kernel's parameters. The kernel's own follow, each naturally aligned.
//
// A kernel runs the items with begin[d] <= index[d] < end[d]. On a GPU each thread takes the item
// at `begin` plus its global id, and idles if that is out of range. On the CPU, `void kernel(const
// void* parameters, Poller* poller)` takes every x in the range, which is not empty, at y =
// begin[1] and z = begin[2]. A plain call is a launch of one item.
struct LaunchHeader {
  uint64_t save_area;  // The device address of a SaveAreaHeader.
  uint64_t heap;       // The device address of the launch heap.
  int32_t begin[3];
  int32_t end[3];
  // If HeapLayout::uses_scratch, the nth item of the range, in index order, has `scratch_bytes` of
  // its own at the offset `scratch + n * scratch_bytes` of the launch heap. Both are multiples
  // of 16.
  uint32_t scratch;
  uint32_t scratch_bytes;
};

// How a CPU kernel gives the runtime control now and then, wherever it is in an item.
struct Poller {
  // Each trip of a loop takes off about as many instructions as the loop has. The kernel keeps it
  // in a register, and stores it when it returns.
  int64_t countdown;
  // Called once the countdown is negative, to set it again. If it stays negative the kernel returns
  // at once, with its items half done. `site` indexes KernelInterface::safepoints.
  void (*poll)(Poller* poller, std::byte* frame, uint32_t site);
};

// Where a kernel leaves what it has to say. Records follow the header, all of one size. The runtime
// provides room for one record for each item that it starts, so the area cannot overflow.
struct SaveAreaHeader {
  // Starts at zero. GPU threads add to it atomically; each CPU thread has an area of its own.
  uint32_t record_count;
  uint32_t unused;
  uint64_t result;  // Of a plain call that returned, in the low bytes.
};

// The work items that left the kernel together. Slots follow, of `8 * lanes` bytes each: one for
// each index of the launch, then the exit site's. A slot holds the lanes' values side by side, 4 or
// 8 bytes each by type; a condition is an i32.
struct ExitRecordHeader {
  uint32_t site;
  uint32_t unused;
  uint64_t lanes;  // A bit for each lane that left.
};

}  // namespace sunda

#endif  // SUNDA_ABI_LAUNCH_H_
