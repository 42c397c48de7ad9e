#include "tests/sir/soundness.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <map>
#include <memory>
#include <utility>

namespace sunda::sir {
namespace {

class WatchingHost final : public PlainHost {
 public:
  void BeginItem(int item) { item_ = item; }
  bool is_sound() const { return is_sound_; }

  bool ChecksAccesses() override { return true; }
  // Else a later item's object could have an earlier one's address.
  void Release(Value /*reference*/) override {}

  Value LoadField(Value object, const Field& field) override {
    TouchField(object, field, kReads);
    return PlainHost::LoadField(object, field);
  }
  void StoreField(Value object, const Field& field, Value value) override {
    TouchField(object, field, kWrites);
    PlainHost::StoreField(object, field, value);
  }
  Value LoadStatic(const Field& field) override {
    TouchField({}, field, kReads);
    return PlainHost::LoadStatic(field);
  }
  void StoreStatic(const Field& field, Value value) override {
    TouchField({}, field, kWrites);
    PlainHost::StoreStatic(field, value);
  }
  Completion UpdateField(Value object, const Field& field, AtomicUpdate update) override {
    TouchField(object, field, update.sort == AtomicUpdate::kAdd ? kAdds : kWrites);
    return PlainHost::UpdateField(object, field, update);
  }
  Completion UpdateElement(Value array, int32_t index, Kind kind, AtomicUpdate update) override {
    element_writes_ = update.sort == AtomicUpdate::kAdd ? kAdds : kWrites;
    const Completion old = PlainHost::UpdateElement(array, index, kind, update);
    element_writes_ = kWrites;
    return old;
  }

 private:
  enum Use : uint8_t { kReads = 1, kAdds = 2, kWrites = kReads | kAdds };

  struct Uses {
    int first_item;
    bool is_shared = false;
    int uses = 0;
  };

  void* ElementAt(Value array, int32_t index, Kind kind, bool writes) override {
    void* const element = PlainHost::ElementAt(array, index, kind, writes);
    Touch(std::bit_cast<uint64_t>(element), nullptr, writes ? element_writes_ : kReads);
    return element;
  }

  void TouchField(Value object, const Field& field, Use use) {
    is_sound_ &= field.is_static || ClassOf(object).HasFieldsOf(field.owner);
    Touch(object.bits, &field, use);
  }

  void Touch(uint64_t address, const Field* field, Use use) {
    if (item_ < 0) return;
    Uses& place = places_.try_emplace({address, field}, item_).first->second;
    place.is_shared |= place.first_item != item_;
    place.uses |= use;
    is_sound_ &= !place.is_shared || place.uses != kWrites;
  }

  int item_ = -1;  // While the arguments are made.
  Use element_writes_ = kWrites;
  std::map<std::pair<uint64_t, const Field*>, Uses> places_;
  bool is_sound_ = true;
};

// Bits may be used only as in `x == x ? Bitcast(x) : other`.
bool HidesNaNs(const StructuredGraph& graph) {
  for (NodeId id = 0; id < graph.node_count(); ++id) {
    const Node& user = graph[id];
    for (const NodeId input : graph.inputs(id)) {
      const Node& bits = graph[input];
      if (bits.op != Op::kBitcast || IsFloat(bits.type)) continue;
      if (user.op != Op::kSelect || user.in[2] == input) return false;
      const Node& test = graph[user.in[0]];
      if (test.op != Op::kEq || test.in[0] != bits.in[0] || test.in[1] != bits.in[0]) {
        if (graph[bits.in[0]].op != Op::kConstant) return false;
      }
    }
  }
  return true;
}

}  // namespace

bool IsSound(const Trial& trial) {
  for (const Method* function : trial.program->functions()) {
    const StructuredGraph* graph = trial.program->GraphOf(*function);
    if (graph != nullptr && !HidesNaNs(*graph)) return false;
  }
  return std::ranges::all_of(trial.invocations, [&](const Invocation& invocation) {
    LiveArguments live(*trial.program, invocation, std::make_unique<WatchingHost>());
    auto& host = static_cast<WatchingHost&>(live.host());
    for (int item = 0; item < invocation.items(); ++item) {
      host.BeginItem(item);
      live.Interpret(item);
    }
    return host.is_sound();
  });
}

}  // namespace sunda::sir
