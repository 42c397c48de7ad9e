// The names that a graph refers to. A language owns them, keeps them alive as long as its graphs,
// and may derive from them to add what it needs. Sunda compares them by address.

#ifndef SUNDA_GRAPH_SYMBOLS_H_
#define SUNDA_GRAPH_SYMBOLS_H_

#include <string>
#include <vector>

#include "graph/types.h"

namespace sunda {

struct Class {
  std::string name;
  Kind element = Kind::kVoid;  // Of an array class; kVoid for any other.
  // Of an array of references, the class that its elements must be instances of; null for any.
  const Class* element_class = nullptr;
  const Class* base = nullptr;  // The class whose fields its objects have too.

  // Whether its objects have the fields of `owner`. All objects have those of null.
  bool HasFieldsOf(const Class* owner) const {
    const Class* type = this;
    while (type != nullptr && type != owner) type = type->base;
    return type == owner;
  }
};

// The declared type of a parameter, result or field.
struct Declared {
  Kind kind = Kind::kVoid;
  Kind element = Kind::kVoid;  // For a reference that is declared as an array.

  friend bool operator==(Declared, Declared) = default;
};

struct Field {
  std::string name;
  Declared type;
  bool is_static = false;
  bool is_volatile = false;
  const Class* owner = nullptr;  // The class that declares it. If null, any object may have it.
};

struct Method {
  std::string name;                  // As messages show it, such as "Blur.run".
  std::string source_file;           // Such as "Blur.java"; may be empty.
  std::vector<Declared> parameters;  // The receiver, if any, comes first.
  Declared result;
  const Class* owner = nullptr;  // The class that declares it, if any.
  // It only notes in its receiver, an exception, where that was made, and returns the receiver or
  // nothing. A kernel skips the call if the exception is caught and goes no farther.
  bool records_stack_trace = false;
};

}  // namespace sunda

#endif  // SUNDA_GRAPH_SYMBOLS_H_
