#include "runtime/interpreter/host_operations.h"

#include <atomic>
#include <span>

#include "base/check.h"

namespace sunda {
namespace {

// From the inputs of an atomic op that follow its array and index, or its object.
AtomicUpdate UpdateOf(Op op, std::span<const Value> inputs) {
  if (inputs.size() == 2) return {AtomicUpdate::kCompareExchange, inputs[0], inputs[1]};
  const bool adds = op == Op::kFetchAdd || op == Op::kFetchAddField;
  return {adds ? AtomicUpdate::kAdd : AtomicUpdate::kExchange, inputs[0]};
}

void Fence(Access access) {
  if (access.order != Order::kPlain) std::atomic_thread_fence(std::memory_order_seq_cst);
}

}  // namespace

Completion PerformOnHost(Host& host, const Node& node, std::span<const Value> in) {
  switch (node.op) {
    case Op::kInstanceOf:
      return {Value::Bool(in[0].bits != 0 && host.InstanceOf(in[0], node.class_operand()))};
    case Op::kHasClass:
      return {Value::Bool(in[0].bits != 0 && &host.ClassOf(in[0]) == &node.class_operand())};
    case Op::kLoad: {
      const Value value = host.LoadElement(in[0], in[1].i32(), node.access().kind);
      Fence(node.access());
      return {value};
    }
    case Op::kStore: {
      Fence(node.access());
      const Completion stored = host.StoreElement(in[0], in[1].i32(), node.access().kind, in[2]);
      Fence(node.access());
      return stored;
    }
    case Op::kFetchAdd:
    case Op::kExchange:
    case Op::kCompareExchange:
      return host.UpdateElement(in[0], in[1].i32(), node.access().kind,
                                UpdateOf(node.op, in.subspan(2)));
    case Op::kFetchAddField:
    case Op::kExchangeField:
    case Op::kCompareExchangeField:
      if (node.field().is_static) return host.UpdateField({}, node.field(), UpdateOf(node.op, in));
      return host.UpdateField(in[0], node.field(), UpdateOf(node.op, in.subspan(1)));
    case Op::kLoadField:
      return {in.empty() ? host.LoadStatic(node.field()) : host.LoadField(in[0], node.field())};
    case Op::kStoreField:
      if (node.field().is_static) {
        host.StoreStatic(node.field(), in[0]);
      } else {
        host.StoreField(in[0], node.field(), in[1]);
      }
      return {};
    case Op::kNew: return host.New(node.class_operand());
    case Op::kNewArray: return host.NewArray(node.class_operand(), in);
    case Op::kMonitorEnter: host.MonitorEnter(in[0]); return {};
    case Op::kMonitorExit: return host.MonitorExit(in[0]);
    default: SUNDA_UNREACHABLE();
  }
}

}  // namespace sunda
