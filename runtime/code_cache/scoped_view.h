// The host as prologues and the compiler see it. They do not release handles, so this does.

#ifndef SUNDA_RUNTIME_CODE_CACHE_SCOPED_VIEW_H_
#define SUNDA_RUNTIME_CODE_CACHE_SCOPED_VIEW_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "runtime/host.h"

namespace sunda {

class ScopedView final : public HeapView {
 public:
  // A reference that was read.
  struct Load {
    Value holder;        // Null for a static field.
    const Field* field;  // Null for an element.
    int32_t index;
    Value value;
  };

  // `loads` is empty, and only lends its memory.
  ScopedView(Host& host, std::vector<Load>& loads) : host_(host), loads_(loads) {}
  ~ScopedView() override {
    for (const Load& load : loads_) {
      if (load.value.bits != 0) host_.Release(load.value);
    }
    loads_.clear();
  }

  std::span<const Load> loads() const { return loads_; }

  int32_t Length(Value array) override { return host_.Length(array); }
  bool SameObject(Value a, Value b) override { return host_.SameObject(a, b); }
  bool Overlap(Value a, Value b) override { return host_.Overlap(a, b); }
  Value LoadStatic(const Field& field) override { return Keep({}, field, host_.LoadStatic(field)); }
  Value LoadField(Value object, const Field& field) override {
    return Keep(object, field, host_.LoadField(object, field));
  }
  Value LoadReference(Value array, int32_t index) override {
    loads_.push_back({array, nullptr, index, host_.LoadReference(array, index)});
    return loads_.back().value;
  }
  const Class& ClassOf(Value object) override {
    last_classed_ = object;
    last_class_ = &host_.ClassOf(object);
    return *last_class_;
  }
  bool InstanceOf(Value object, const Class& type) override {
    return (object == last_classed_ && &type == last_class_) || host_.InstanceOf(object, type);
  }
  size_t IdentityHash(Value object) override { return host_.IdentityHash(object); }

 private:
  Value Keep(Value holder, const Field& field, Value value) {
    if (field.type.kind == Kind::kRef) loads_.push_back({holder, &field, 0, value});
    return value;
  }

  Host& host_;
  std::vector<Load>& loads_;
  // A prologue tests a closure's class, and then asks again for each field. A JVM is slow to say.
  Value last_classed_;
  const Class* last_class_ = nullptr;
};

}  // namespace sunda

#endif  // SUNDA_RUNTIME_CODE_CACHE_SCOPED_VIEW_H_
