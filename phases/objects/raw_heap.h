// Builds accesses of the launch heap by offset, for the phases that lower objects and calls.

#pragma once

#include <bit>
#include <cstdint>

#include "abi/heap_layout.h"
#include "graph/builder.h"

namespace sunda {

// The alias classes below these are for the arrays that the prologue knows.
enum HeapAliasClass : uint32_t {
  kHeaderClass = 128,
  kClassTableClass,  // And whatever else only the runtime writes.
  kArenaTopClass,
  kScratchTopClass,
  kStackClass,
  kReferenceElementsClass,
  kOnlyReadElementsClass,  // See HeapLayout::reads_apart_from_writes.
  kFirstFieldClass,
};

class RawHeap {
 public:
  explicit RawHeap(Builder& builder) : b_(builder) {}

  NodeId Base() { return b_.Floating(Op::kHeapBase, Type::kI64); }

  // Of the `kind` at `offset + displacement`, both of which are aligned for it.
  NodeId Index(Kind kind, NodeId offset, uint32_t displacement) {
    const int shift = std::countr_zero(static_cast<unsigned>(SizeOf(kind)));
    return b_.Binary(Op::kAdd, b_.Binary(Op::kUShr, offset, b_.I32(shift)),
                     b_.Integer(Type::kI32, displacement >> shift));
  }

  NodeId Load(Access access, NodeId offset, uint32_t displacement) {
    return b_.Fixed(Op::kLoad, TypeOf(access.kind),
                    {{Base(), Index(access.kind, offset, displacement)}}, ToPayload(access));
  }

  void Store(Access access, NodeId offset, uint32_t displacement, NodeId value) {
    b_.Fixed(Op::kStore, Type::kVoid, {{Base(), Index(access.kind, offset, displacement), value}},
             ToPayload(access));
  }

  NodeId ScratchStart() { return b_.Floating(Op::kScratchStart, Type::kI32); }
  NodeId ScratchEnd() { return b_.Binary(Op::kAdd, ScratchStart(), ScratchBytes()); }

  // The lowest offset that the stack may reach.
  NodeId StackLimit() {
    const NodeId half = b_.Binary(Op::kUShr, ScratchBytes(), b_.I32(1));
    return b_.Binary(Op::kSub, ScratchEnd(), b_.Binary(Op::kMin, half, b_.I32(kMaxStackBytes)));
  }

 private:
  NodeId ScratchBytes() { return b_.Floating(Op::kScratchBytes, Type::kI32); }

  Builder& b_;
};

}  // namespace sunda
