// What the host does through the JDK's internal Unsafe, in sunda/Table.java: atomic updates, and
// object tables that cross into Java once for each batch. JNI would take a call for each field of
// each object, and several for its identity.

#ifndef SUNDA_JAVA_HOST_RAW_HEAP_H_
#define SUNDA_JAVA_HOST_RAW_HEAP_H_

#include <jni.h>

#include <cstdint>
#include <memory>
#include <optional>

#include "java/vm/symbol_table.h"
#include "runtime/host.h"
#include "runtime/object_table.h"

namespace sunda::java {

class RawHeap {
 public:
  // If the JVM has no memory or stack to spare, all of these leave an exception pending.
  static std::optional<RawHeap> Open(SymbolTable& symbols);

  Value UpdateElement(Value array, int32_t index, Kind kind, AtomicUpdate update) const;
  Value UpdateField(Value object, const JavaField& field, AtomicUpdate update) const;
  std::unique_ptr<ObjectTable> NewTable() const;

 private:
  class Table;

  explicit RawHeap(SymbolTable& symbols) : symbols_(&symbols) {}

  bool FindMembers(const LocalFrame& frame);
  // If it fails, an exception is pending.
  jlong OffsetOf(const JavaField& field) const;
  jlong BaseOf(Kind element) const { return array_bases_[static_cast<int>(element)]; }
  jlong ScaleOf(Kind element) const {
    return element == Kind::kRef ? reference_bytes_ : SizeOf(element);
  }
  Value Update(jobject object, jlong offset, Kind kind, AtomicUpdate update) const;

  SymbolTable* symbols_;
  jclass class_ = nullptr;
  jfieldID objects_ = nullptr;
  jfieldID size_ = nullptr;
  jfieldID may_collect_ = nullptr;
  bool pins_in_place_ = false;
  struct {
    jmethodID constant, offset_by_name, offset_of_field, update_number, update_reference;
    jmethodID construct, intern, describe, allocate, has_room;
    jmethodID read_field, write_field, read_elements, write_elements;
    jmethodID replace_field, replace_elements;
  } methods_ = {};
  jlong array_bases_[static_cast<int>(Kind::kRef) + 1] = {};
  jlong reference_bytes_ = 0;
};

}  // namespace sunda::java

#endif  // SUNDA_JAVA_HOST_RAW_HEAP_H_
