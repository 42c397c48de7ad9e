// A call's arguments and outcome, and all that they reach, copied out of a language's heap.
// harness/embedding.h takes snapshots and restores them.

#ifndef SUNDA_HARNESS_SNAPSHOT_H_
#define SUNDA_HARNESS_SNAPSHOT_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "graph/types.h"

namespace sunda {

// A reference is 0 for null, or else one more than an index into Snapshot::objects.
struct Datum {
  Kind kind = Kind::kVoid;
  Value value;

  bool is_object() const { return kind == Kind::kRef && value.bits != 0; }
};

struct ObjectImage {
  std::string type;                 // Such as "int[][]"; empty for an array of primitives.
  Kind element = Kind::kVoid;       // kVoid if it is not an array.
  std::vector<std::byte> elements;  // Of an array of primitives.
  std::vector<Datum> parts;         // The elements of any other array, or an object's fields.
  std::vector<std::string> field_names;
  std::optional<std::string> text;  // Stands for an object that is not taken apart: a string.
  uint64_t original = 0;            // Which object of the checkpoint it is; 0 if it is newer.

  bool has_primitives() const { return element != Kind::kVoid && element != Kind::kRef; }
  // How many elements or fields it has, and each of them.
  size_t size() const;
  Datum operator[](size_t index) const;
  void Append(Datum datum);
};

struct ExceptionImage {
  std::string summary;  // Its class and message.
  std::string trace;    // As the language prints it, with the summary and no final newline.
};

struct Checkpoint;

// How much a snapshot holds. By default that is what the arguments and the result reach, and of an
// object of the language's own library only its text.
struct Scope {
  // Adds the static fields of the classes whose names start so, and takes collections apart.
  std::optional<std::string> classes;
  std::shared_ptr<const Checkpoint> checkpoint;  // See Embedding::Remember.
};

struct Snapshot {
  std::vector<Datum> arguments;  // Without the indices.
  Datum result;                  // Void for a launch, and for a call that threw.
  std::optional<ExceptionImage> exception;
  std::map<std::string, Datum> statics;  // Such as "p.Counter.total".
  std::vector<ObjectImage> objects;      // Each object once.
  Scope scope;

  const ObjectImage& ObjectOf(Datum reference) const { return objects[reference.value.bits - 1]; }
  Datum Add(ObjectImage object);
};

// A primitive in the fewest digits that give it back: "true", "-7", "0.1", "-0.0", "NaN".
std::string ToString(Datum primitive);
// The same with no allocation. The result may be in `room`.
std::string_view ToChars(Datum primitive, std::array<char, 32>& room);

struct Leeway {
  // A float may be off by this fraction of the largest finite float in the expected snapshot.
  double tolerance = 0;
  // Another right answer for each element and field, taken one by one.
  const Snapshot* alternative = nullptr;
};

// The first difference, such as "argument 2[5] is 1.5, but should be 2.5". Values are compared bit
// for bit, except that all NaNs are alike; exceptions are compared by their summaries, and static
// fields where both have them.
std::optional<std::string> FindDifference(const Snapshot& actual, const Snapshot& expected,
                                          const Leeway& leeway = {});

}  // namespace sunda

#endif  // SUNDA_HARNESS_SNAPSHOT_H_
