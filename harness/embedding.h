// A language as the command, the tests and the benchmarks use it: its Program and Host, and ways to
// move values in and out of its heap.

#ifndef SUNDA_HARNESS_EMBEDDING_H_
#define SUNDA_HARNESS_EMBEDDING_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "abi/prologue.h"
#include "absl/status/statusor.h"
#include "graph/program.h"
#include "harness/snapshot.h"
#include "runtime/host.h"
#include "runtime/plain_host.h"

namespace sunda {

// The items of a launch. The default is a plain call.
struct Range {
  int dimensions = 0;
  Extent extent = {1, 1, 1};
};

// Runs one item, whose indices are the last of the arguments.
using ItemRunner = std::function<Completion(std::span<const Value> arguments)>;
enum class AfterThrow : uint8_t { kStop, kGoOn };

// Makes a plain call, or runs the items one by one in index order. `arguments` are without the
// indices. A launch has no result, and its exception is the first one.
Completion RunInOrder(Host& host, const Method& method, std::span<const Value> arguments,
                      Range range, const ItemRunner& run_item,
                      AfterThrow after_throw = AfterThrow::kStop);

// Values whose references are released when it goes.
class OwnedValues {
 public:
  explicit OwnedValues(Host& host) : host_(&host) {}
  OwnedValues(OwnedValues&&) = default;
  ~OwnedValues();

  void Add(Kind kind, Value value);
  std::span<const Value> values() const { return values_; }

 private:
  Host* host_;
  std::vector<Value> values_;
  std::vector<Value> references_;
};

// `rank` levels of arrays around a leaf.
struct ParameterType {
  int rank = 0;
  Kind leaf = Kind::kVoid;
  std::string leaf_name;  // As the language spells it, such as "int" or "java.lang.String".
  bool leaf_is_text = false;
  bool is_receiver = false;  // It must not be null.

  // Such as "int[][]" for 2.
  std::string NameAtRank(int levels) const;
};

// A reference that is returned is the caller's to give to Host::Release.
class Embedding {
 public:
  virtual ~Embedding() = default;

  virtual Program& program() = 0;
  virtual Host& host() = 0;

  // Runs none of the program. An error is kNotFound or kInvalidArgument, and lists the candidates.
  virtual absl::StatusOr<const Method*> FindMethod(std::string_view name) = 0;
  // Does what must come before a call, such as initializing the method's class. If that throws,
  // the error is kAborted and its message is the exception's trace.
  virtual absl::Status Prepare(const Method& method) = 0;
  // Both of the above.
  absl::StatusOr<const Method*> FindEntry(std::string_view name);
  // The same method, prepared, in a copy of the program whose static fields start afresh. Handles
  // and the Host may not outlive this call.
  virtual absl::StatusOr<const Method*> Reload(const Method& method) = 0;

  virtual ParameterType TypeOfParameter(const Method& method, size_t index) = 0;
  virtual ExceptionImage DescribeException(Value exception) = 0;

  // Calls the method as the language itself does, without Sunda's compiler.
  virtual Completion CallReference(const Method& method, std::span<const Value> arguments) = 0;
  // The method that an op such as kExp stands for, if the language has one of its own.
  virtual const Method* OwnFunction(Op /*op*/) { return nullptr; }
  // RunInOrder with CallReference.
  Completion RunReference(const Method& method, std::span<const Value> arguments, Range range = {});

  // Takes over the references in `completion`. Pass none for the arguments alone.
  Snapshot Capture(const Method& method, std::span<const Value> arguments,
                   const Completion* completion = nullptr, const Scope& scope = {});
  // Captures the arguments and the static fields of those classes as a checkpoint, which keeps the
  // objects themselves. Snapshots with its scope tell them from any others that look the same.
  Snapshot Remember(const Method& method, std::span<const Value> arguments, std::string classes);
  // New arguments like the snapshot's: what was one array there is one array here. So restoring a
  // capture makes a deep copy. Only arrays and strings can be made.
  //
  // What Remember returned is not copied: its own objects and static fields are put back as they
  // were. That works for any object, and keeps every identity.
  absl::StatusOr<OwnedValues> Restore(const Snapshot& snapshot);

  // A new array of primitives with a copy of `elements`.
  absl::StatusOr<Value> NewArray(Kind element, std::span<const std::byte> elements);
  template <typename T>
  absl::StatusOr<Value> NewArray(const std::vector<T>& elements) {
    return NewArray(KindOfElement<T>(), std::as_bytes(std::span(elements)));
  }
  // Copies out an array of primitives, whose elements are as large as T.
  template <typename T>
  std::vector<T> ReadArray(Value array) {
    std::vector<T> elements(host().Length(array));
    ReadElements(array, std::as_writable_bytes(std::span(elements)));
    return elements;
  }

 protected:
  // Sets the image's type, and its text if it has one. Returns the fields that make it up,
  // and sets their names.
  virtual std::vector<const Field*> Inspect(Value object, const Scope& scope,
                                            ObjectImage& image) = 0;
  // By name, those that are initialized in the copy of the program that `method` belongs to.
  virtual std::map<std::string, const Field*> StaticFields(const Method& /*method*/,
                                                           std::string_view /*classes*/) {
    return {};
  }
  // A string with the image's text, or an array of its type with `length` zeros or nulls.
  virtual absl::StatusOr<Value> Allocate(const ObjectImage& image, int32_t length) = 0;

 private:
  class Walk;

  OwnedValues Rewind(const Snapshot& snapshot);
  void ReadElements(Value array, std::span<std::byte> elements);
  absl::Status WriteElements(Value array, std::span<const std::byte> elements);
};

}  // namespace sunda

#endif  // SUNDA_HARNESS_EMBEDDING_H_
