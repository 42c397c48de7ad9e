#include "phases/objects/virtual_heap.h"

#include <set>

#include "graph/fold.h"

namespace sunda {

std::vector<uint32_t> VirtualHeap::Closure(std::vector<uint32_t> from) const {
  std::set<uint32_t> seen;
  std::erase_if(from, [&](uint32_t object) { return !seen.insert(object).second; });
  for (size_t i = 0; i < from.size(); ++i) {
    for (const Slot slot : objects[from[i]].slots) {
      const uint32_t object = Resolve(slot).object;
      if (object != kNoObject && seen.insert(object).second) from.push_back(object);
    }
  }
  return from;
}

// A confined object stays so, since SplitPhis may yet remove what needs it.
void VirtualHeap::Fill(Builder& b, uint32_t index) const {
  const Object& object = objects[index];
  if (object.is_confined) b.Fixed(Op::kConfine, Type::kVoid, {{object.allocated}});
  for (size_t i = 0; i < object.slots.size(); ++i) {
    const NodeId value = Resolve(object.slots[i]).node;
    if (value == kNoNode || (!object.is_confined && IntegerConstant(b.graph(), value) == 0)) {
      continue;
    }
    if (object.fields != nullptr) {
      b.Fixed(Op::kStoreField, Type::kVoid, {{object.allocated, value}},
              ToPayload(*(*object.fields)[i]));
    } else {
      b.Fixed(Op::kStore, Type::kVoid, {{object.allocated, b.I32(static_cast<int32_t>(i)), value}},
              ToPayload(Access{object.type->element}));
    }
  }
}

void VirtualHeap::Flatten(Builder& b, NodeId reference, Slot slot, bool keeps, Shape& shape,
                          std::vector<NodeId>& values, std::map<uint32_t, Token>& seen) const {
  const auto root = static_cast<uint32_t>(shape.roots.size());
  std::vector<Token>& tokens = shape.roots.emplace_back(Root{reference}).tokens;
  std::vector<uint32_t> found;
  const auto visit = [&](Slot each) {
    each = Resolve(each);
    if (each.object == kNoObject) {
      tokens.push_back({Token::kValue});
      values.push_back(each.node);
      return;
    }
    const auto [entry, is_new] = seen.try_emplace(
        each.object, Token{Token::kSeen, false, root, static_cast<uint32_t>(found.size())});
    if (!is_new) {
      tokens.push_back(entry->second);
      return;
    }
    const Object& object = objects[each.object];
    tokens.push_back({Token::kObject, object.is_confined,
                      static_cast<uint32_t>(object.slots.size()), 0, object.type});
    shape.objects.push_back(object);
    found.push_back(each.object);
  };

  if (slot = Resolve(slot); keeps && slot.object == kNoObject) {
    tokens.push_back({.sort = Token::kKept, .first = slot.node});
    return;
  }
  visit(slot);
  // NOLINTNEXTLINE(modernize-loop-convert): visiting adds to it.
  for (size_t next = 0; next < found.size(); ++next) {
    const Object& object = objects[found[next]];
    for (size_t i = 0; i < object.slots.size(); ++i) {
      if (object.slots[i].object != kNoObject || object.slots[i].node != kNoNode) {
        visit(object.slots[i]);
      } else if (object.is_confined) {
        tokens.push_back({Token::kUnset});
      } else {
        visit({.node = b.Constant(TypeOf(object.KindOf(i)), {})});
      }
    }
  }
}

VirtualHeap VirtualHeap::Rebuild(const Shape& shape, std::span<const NodeId> values) {
  VirtualHeap heap{shape.objects};
  std::vector<uint32_t> first_objects;  // By root.
  uint32_t next_object = 0;
  const NodeId* next_value = values.data();
  for (const Root& root : shape.roots) {
    first_objects.push_back(next_object);
    const Token* next_token = root.tokens.data();
    const auto read = [&]() -> Slot {
      const Token& token = *next_token++;
      switch (token.sort) {
        case Token::kValue: return {.node = *next_value++};
        case Token::kKept: return {.node = token.first};
        case Token::kObject: return {next_object++};
        case Token::kSeen: return {first_objects[token.first] + token.second};
        default: return {};
      }
    };
    heap.references[root.reference] = read();
    for (uint32_t object = first_objects.back(); object < next_object; ++object) {
      for (Slot& slot : heap.objects[object].slots) slot = read();
    }
  }
  return heap;
}

}  // namespace sunda
