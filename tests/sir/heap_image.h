// A copy of all that a call's arguments, its result and the static fields reach.
//
// An object is labelled with the first path that leads to it, such as `$2[5].next`. One that was
// there before the call keeps its label whatever happens, and a new one's ends in `'`. So two
// images are equal only if identities are, and one work item's labels do not depend on another's.

#ifndef SUNDA_TESTS_SIR_HEAP_IMAGE_H_
#define SUNDA_TESTS_SIR_HEAP_IMAGE_H_

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "graph/text.h"
#include "runtime/plain_host.h"

namespace sunda::sir {

struct HeapImage {
  // An element, a field or a root.
  struct Cell {
    Kind kind;
    Value value;         // Of a reference, a hash of its object's `shape`.
    std::string target;  // Of a reference, its object's label.

    bool operator==(const Cell& other) const;
  };

  struct Object {
    std::string shape;               // Its class, and its length if it is an array.
    std::vector<std::string> names;  // Of the cells, unless they are elements.
    std::vector<Cell> cells;

    std::string NameOf(size_t cell) const;
  };

  // The cell at the end of any path, or null.
  const Cell* Find(std::string_view path) const;
  std::string Show(const Cell& cell) const;

  // By label. The roots are the cells of the object "": `$0` and so on, `result`, and each static
  // field.
  std::map<std::string, Object> objects;
};

// Keeps a handle to each object that it meets.
class HeapCamera {
 public:
  // What there is now counts as there before the call.
  HeapCamera(const TextProgram& program, PlainHost& host, const Method& method,
             std::span<const Value> arguments);

  HeapImage Take(Value result = {});

 private:
  std::vector<const Field*> fields_;
  PlainHost& host_;
  const Method& method_;
  std::vector<Value> arguments_;
  std::vector<std::pair<Value, std::string>> old_objects_;
  bool has_started_ = false;
};

}  // namespace sunda::sir

#endif  // SUNDA_TESTS_SIR_HEAP_IMAGE_H_
