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
};

struct Method {
  std::string name;                  // As messages show it, such as "Blur.run".
  std::string source_file;           // Such as "Blur.java"; may be empty.
  std::vector<Declared> parameters;  // The receiver, if any, comes first.
  Declared result;
};

}  // namespace sunda

#endif  // SUNDA_GRAPH_SYMBOLS_H_
