// The part of a language's live heap that a launch's prologue reads. Nothing here throws, runs the
// language's code or reads the elements of an array of primitives.

#ifndef SUNDA_GRAPH_HEAP_VIEW_H_
#define SUNDA_GRAPH_HEAP_VIEW_H_

#include <cstddef>
#include <cstdint>

#include "graph/symbols.h"
#include "graph/types.h"

namespace sunda {

// No reference passed to these is null.
class HeapView {
 public:
  virtual ~HeapView() = default;

  virtual int32_t Length(Value array) = 0;
  virtual bool SameObject(Value a, Value b) = 0;
  // Whether the two arrays share any element's memory.
  virtual bool Overlap(Value a, Value b) = 0;
  virtual Value LoadStatic(const Field& field) = 0;
  // The object has the field.
  virtual Value LoadField(Value object, const Field& field) = 0;
  virtual Value LoadReference(Value array, int32_t index) = 0;
  virtual const Class& ClassOf(Value object) = 0;
  virtual bool InstanceOf(Value object, const Class& type) = 0;
  // Equal for two handles of one object.
  virtual size_t IdentityHash(Value object) = 0;
};

}  // namespace sunda

#endif  // SUNDA_GRAPH_HEAP_VIEW_H_
