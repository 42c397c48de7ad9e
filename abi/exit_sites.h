// How the runtime rebuilds the interpreter's frames from what a kernel has saved.

#ifndef SUNDA_ABI_EXIT_SITES_H_
#define SUNDA_ABI_EXIT_SITES_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "graph/graph.h"

namespace sunda {

// Where a value of a rebuilt frame or object comes from.
struct FrameValue {
  enum Source : uint8_t { kConstant, kStep, kSlot, kObject };

  NodeId node;  // In a frame: the node of the method's own graph that has the value.
  Type type;
  Source source;
  // The bits; the prologue's step; the slot of the exit record, counting the indices', or of the
  // stack frame; or an index into SavedState::objects.
  uint64_t payload;
};

struct ExitFrame {
  const StructuredGraph* body;
  NodeId node;  // See ResumePoint.
  std::vector<FrameValue> values;
};

// An object that the kernel never allocated. Such objects may refer to one another in cycles.
struct ExitObject {
  const Class* type;
  std::vector<const Field*> fields;  // The others are zero.
  std::vector<FrameValue> values;    // Of those fields, or of all the elements of an array.
};

struct SavedState {
  // Outermost first. Empty if the item has had no effect yet, and simply starts again.
  std::vector<ExitFrame> frames;
  std::vector<ExitObject> objects;
};

struct ExitSite : SavedState {
  ExitCause cause;
  // Set in a function that was not inlined: the offset in the launch heap of the stack frame of the
  // call that waits for it.
  std::optional<FrameValue> stack;
};

// A call that was not inlined. While it waits, its slots are in a stack frame.
struct CallSite : SavedState {
  uint32_t frame_bytes = 0;   // The frame of the next call outwards starts this much higher...
  bool is_outermost = false;  // ...unless there is none.
};

}  // namespace sunda

#endif  // SUNDA_ABI_EXIT_SITES_H_
